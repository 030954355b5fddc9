"""Assignments: linker scripts, splat's symbol_addrs.txt and decomp-toolkit's symbols.txt."""
import re
from pathlib import Path

import pytest

from support.symbol_files import functions_in, refusal, warnings_for
from support.tools import need, run

SCRIPT = """\
/* one */ first = 0x80001000; second = 0X80001020 ;
/* two
// gone = 0x80001030; */ HIDDEN(third = 2147487808);
"fourth" = ABSOLUTE(0x80001000 + 0x60);
fifth = (later - 0x20);
later = 0x800010a0;
"""


def test_a_script_is_read_as_the_linker_reads_it():
    Path("script.ld").write_text(SCRIPT)
    run([need("cc"), "-c", "-x", "c", "-o", "empty.o", "/dev/null"])
    run([need("ld.bfd"), "-r", "-T", "script.ld", "-o", "linked.o", "empty.o"])
    linked = re.findall(r"^(\w+) [Aa] (\w+)$", run(["nm", "-n", "linked.o"]).stdout, re.M)
    assert len(linked) == 6
    assert [(address, name) for address, _, name in functions_in(SCRIPT)] == [
        (int(address, 16), name) for address, name in linked]


@pytest.mark.parametrize("attributes", ["type:func size:0x20", "size:32 type:func allow_addend:y",
                                        "type: func, size: 0x20; the entry", "size:0x20 ignore:no"])
def test_attributes_as_people_type_them(attributes):
    assert functions_in(f"main = 0x1000; //{attributes}\n") == [(0x1000, 0x20, "main")]


@pytest.mark.parametrize("line", [
    "count = 0x1020; // type:s32", "player = 0x1020; // type:Actor", "D_80001020 = 0x1020;",
    "table = 0x1020; // type:jtbl", "count = .sbss:0x1020; // type:label"])
def test_data_ends_a_function(line):
    assert functions_in(f"main = 0x1000;\n{line}\n") == [(0x1000, 0x20, "main")]


@pytest.mark.parametrize("line", [
    "loop = 0x1010; // type:label", "case1 = 0x1010; // type:jtbl_label", "L80001010 = 0x1010;",
    "hole = 0x1010; // ignore:True size:0x4", "gone = .text:0x1010; // type:function stripped",
    "limit = ABS:0x1010; // type:label", "// old = 0x1010;", "alias = main;"])
def test_what_neither_names_nor_ends_a_function(line):
    assert functions_in(f"main = 0x1000;\n{line}\nnext = 0x1020;\n")[0] == (0x1000, 0x20, "main")


def test_codewarriors_mangled_names_stay_whole():
    name = "@8@__dt__Q23std9_Array<c,-1>Fv"
    assert functions_in(f"{name} = .text:0x1000; // type:function size:0x8") == [(0x1000, 8, name)]


@pytest.mark.parametrize("first, second, has_overlays", [
    ("segment:menu", "segment:race", True), ("rom:0x100", "rom:0x9000", True),
    ("segment:menu", "segment:menu", False), ("rom:0x100", "rom:0x110 segment:menu", False)])
def test_overlays_get_a_warning(first, second, has_overlays):
    text = f"one = 0x1000; // size:0x20 {first}\ntwo = 0x1010; // {second}\n"
    assert ("has overlays" in warnings_for(text)) == has_overlays


@pytest.mark.parametrize("line, cause", [
    ("f = 0x10g0;", "neither a number"), ("f = 8000abcd;", "neither a number"),
    ("f = 0100;", "neither a number"), ("f = 80001000;", "seems to be hex"),
    ("f = abcdef;", "no address here"), ("f = elsewhere + 4;", "no address here"),
    ("f = 0x10 * 2;", "neither a number"), ("f = 0x10 g = 0x20;", "neither a number"),
    ("f = 0x1" + "0" * 16, "neither a number"), ("f 0x2000", "expected NAME = 0xADDRESS"),
    ("main += 4;", "expected NAME"), ("f = 0x2000; // size:big", "no number"),
    ("/* open", "has no end"), ("SECTIONS {", "only a linker"), (". = 0x100;", "only a linker")])
def test_a_bad_line_is_named(line, cause):
    message = refusal(f"main = 0x1000;\n\n{line}\nlast = 0x3000;\n")
    assert "symbols.txt:3: " in message and cause in message
