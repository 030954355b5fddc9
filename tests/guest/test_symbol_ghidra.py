"""The CSV files of Ghidra's Symbol Table and Functions windows."""
import csv
import io

import pytest

from support.symbol_files import functions_in, refusal, warnings_for

FUNCTIONS = [["Name", "Location", "Function Signature", "Function Size"],
             ['find<char,"a">', "80001000", "void find(int a, char * b)", "28"],
             ["Location", "80001020", "undefined Location(void)", "16"]]
WANTED = [(0x80001000, 28, 'find<char,"a">'), (0x80001020, 16, "Location")]


def as_ghidra_writes(rows):
    def quoted(field):
        return '"' + field.replace('"', '\\"').replace(",", "\\,") + '"'
    return "".join(",".join(map(quoted, row)) + "\n" for row in rows)


def as_a_spreadsheet_writes(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("text", [
    as_ghidra_writes(FUNCTIONS), as_ghidra_writes(row[::-1] for row in FUNCTIONS),
    as_ghidra_writes(FUNCTIONS).replace('"Name"', '"Label"'),
    as_ghidra_writes(FUNCTIONS[:2]) + as_ghidra_writes(row[::-1] for row in FUNCTIONS[::2]),
    *(as_a_spreadsheet_writes(FUNCTIONS, separator) for separator in ",;\t"),
    "My game\n;;;\n" + as_a_spreadsheet_writes([*FUNCTIONS, [""] * 4], ";")])
def test_the_functions_window(text):
    assert functions_in(text) == WANTED


def test_a_row_that_looks_like_a_comment():
    assert functions_in("Tags;Name;Location;Function Size\n;main;1000;8\n") == [(0x1000, 8, "main")]


def test_namespaces_and_aliases():
    text = as_ghidra_writes([["Name", "Location", "Type", "Namespace", "Source"],
                             ["FUN_00001000", "ram:1000", "Function", "Global", "Default"],
                             ["draw", "ram:1000", "Function", "game::Screen", "User Defined"],
                             ["puts", "ram:1020", "Thunk Function", "<EXTERNAL>", "Default"],
                             ["size", "Stack[0x4]:4", "Parameter", "draw", "Default"],
                             ["note", ".comment::1004", "Data Label", "Global", "Default"],
                             ["s_C:\\", "ram:1030", "Data Label", "Global", "Default"]])
    assert functions_in(text) == [(0x1000, 0x20, "game::Screen::draw"), (0x1020, 0x10, "puts")]


def test_a_function_in_several_parts_does_not_cover_the_next():
    assert functions_in("Name,Location,Function Size\nsplit,1000,100\nnext,1020,8\n") == [
        (0x1000, 0x20, "split"), (0x1020, 8, "next")]


def test_overlays_get_a_warning():
    assert "has overlays" in warnings_for("Name,Location\none,menu::1000\ntwo,race::1000\n")


def test_a_signature_in_a_list_is_no_heading():
    name = "move(int, Name, Location, int)"
    assert functions_in(f"0x1000 8 T {name}\n") == [(0x1000, 8, name)]


@pytest.mark.parametrize("row, cause", [
    ("f,4.01E+12,Function,8", "a spreadsheet"), ("f,1000:0010,Function,8", "has a segment"),
    ("f,,Function,8", "no hex address"), ("f,2000,Function,1.234", "no whole number"),
    ('"f,2000,Function,8', "quotes"), ("f", "ends before"), ("f,2000,Fun,8", "none of Ghidra's"),
    ("f,2000,Function,1,234", "more fields"), (",2000,Function,8", "name is missing")])
def test_a_bad_row_is_named(row, cause):
    message = refusal(f"Name,Location,Type,Function Size\nmain,1000,Function,8\n{row}\n")
    assert "symbols.txt:3: " in message and cause in message


def test_a_table_without_addresses():
    assert "needs the columns" in refusal('"Name","Type"\n"main","Function"\n')
