"""Text symbol files, as tools write them and as people save them."""
import pytest

from support.guests import build_guest, functions
from support.symbol_files import names, refusal
from support.tools import need, run

CLEAN = "80001000 1c main\n8000101c c add two numbers\n80002000 a0 Foo::bar(int, char)\n"
NAMES = {0x80001000: "main", 0x80001020: "add two numbers+0x4", 0x80001028: "guest-0x80001028",
         0x8000209F: "Foo::bar(int, char)+0x9f"}
SAVED = {
    "clean": CLEAN.encode(),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "no-break spaces": CLEAN.replace(" ", "\xa0").encode(),
    "no last newline": CLEAN.rstrip().encode(),
    "unsorted": "".join(reversed(CLEAN.splitlines(True))).encode(),
    "comments": ("# map\n\n; of\n  // it\n" + CLEAN.replace("main", "main  # entry")).encode(),
    "tabs, 0x, upper case": b"\t0X80001000\t0x1C\tmain \n0x8000101C  C\tadd two numbers\n"
                            b"80002000 A0 Foo::bar(int, char)\t\n",
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them(data):
    assert names(data, NAMES) == (NAMES, "")


@pytest.mark.parametrize("options", [[], ["-S"], ["-n", "-C"], ["-S", "-r"]])
def test_nm_output(options):
    guest = build_guest("counted.c", "runtime.c")
    wanted = {pcs[1]: f"{name}+0x4" for name, pcs in functions(guest).items()}
    listing = run([need("riscv64-linux-gnu-nm"), *options, guest]).stdout
    assert names(listing.encode(), wanted) == (wanted, "")


@pytest.mark.parametrize("name", [
    "char const (&std::forward<char const (&) [2]>(char const (&) [2])) [2]",
    "int (*handler<int>(int))(int)", "object Table::find<int>(int) const", "A1 make<A1>()"])
def test_a_result_type_is_no_column(name):
    assert names(f"1000 T main\n2000 W {name}\n".encode(), [0x2000]) == ({0x2000: name}, "")


def test_a_system_map_ends_functions_at_data():
    data = (b"0000000000000000 A VDSO\nffffffff81000000 T _text\nffffffff81000000 T startup\n"
            b"                 U missing\nffffffff81000040 t verify\nffffffff81000080 T _etext\n"
            b"ffffffff81000100 W weak\nffffffff81000110 d data\n")
    wanted = {0xFFFFFFFF81000000: "startup", 0xFFFFFFFF8100007F: "verify+0x3f", 0: "guest-0x0",
              0xFFFFFFFF81000090: "guest-0xffffffff81000090", 0xFFFFFFFF81000104: "weak+0x4",
              0xFFFFFFFF81000110: "guest-0xffffffff81000110"}
    assert names(data, wanted) == (wanted, "")


@pytest.mark.parametrize("line, cause", [
    ("2000 face detect", "ambiguous"), ("2000", "name is missing"), ("2000 10", "name is missing"),
    ("\x1b[1m2000 x", "colour code"), ("2000 \x1b[31mx\x1b[0m", "colour code"),
    ("main 2000", "hex address"), ("2000,10,name", "hex address"), ("1" * 17 + " x", "hex address"),
    ("ffffffffffffffff 10 x", "passes the end"), ("2000 " + "x" * 70000, "past the limit")],
    ids=lambda text: text[:20])
def test_a_bad_line_is_named_and_nothing_is_loaded(line, cause):
    found, errors = names(f"1000 main\r\n\r\n{line}\r\n".encode(), [0x1000], status=1)
    assert errors.startswith("symbols.txt:3: ") and cause in errors
    assert found == {0x1000: "guest-0x1000"}


@pytest.mark.parametrize("data, cause", [(b"", "names no function"), (b"\x7fELF\0\0", "not text")])
def test_a_file_of_another_kind(data, cause):
    assert cause in names(data, [0], status=1)[1]


@pytest.mark.parametrize("row", [
    "{address:x} {name} {size:x}", "{address:x} {name} 0x{size:x} FUNC", "{address:x} FUNC {name}",
    "{address:x} {size:x} .text {name}", "{address:x} {name} main.o", "{address:x} {name} (main.o)",
    "{address:x}\t{name}\tgame", "{address:x} {name}    game", "{address:x} {size:x} 4 {name}",
    "{address:x} {name};{size};code", "{address:x} = {name}", '{address:x} "{name}"',
    "{address:08x} {size:08x} T {name} main.o extra", "{index} {address:x} {name}",
    "{address:x} {end:x} {name}", "{address:x} {size} {name}", "{address:x} T {name} global"])
def test_further_columns_never_end_up_in_names(row):
    rows = [(0x80001000, 0x40, "main"), (0x80001040, 0x2C, "draw_frame"), (0x8000106C, 0x94, "run")]
    text = "".join(row.format(index=index, address=address, size=size, end=address + size,
                              name=name) + "\n"
                   for index, (address, size, name) in enumerate(rows, 1))
    assert "column" in refusal(text)


@pytest.mark.parametrize("wanted", [
    ["stage 1", "stage 2", "stage 3"], ["main loop", "draw the screen", "wait"],
    ["operator new(unsigned long)", "Foo::operator,(int)", "void swap<int, char>(int&, char&)"],
    ["non-virtual thunk to Foo::bar()", "f() [clone .cold]", "(anonymous namespace)::g() const"],
    ["-[View drawRect:]", "<T as core::fmt::Debug>::fmt", "runtime.(*mheap).alloc"]])
def test_names_of_several_words_stay_whole(wanted):
    by_pc = {0x1000 * number: name for number, name in enumerate(wanted, 1)}
    text = "".join(f"{pc:x} {name}\n" for pc, name in by_pc.items())
    assert names(text.encode(), by_pc) == (by_pc, "")
