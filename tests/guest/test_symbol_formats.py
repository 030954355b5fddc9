"""The symbol files of emulators, console linkers and the kernel. The samples are our own."""
from pathlib import Path

import pytest

from support.symbol_files import listed, names, refusal
from support.tools import jitsym, run

SAMPLES = {path.stem: path.read_text() for path in (Path(__file__).parent / "samples").iterdir()}
WAYS_TO_SAVE = {
    "clean": str.encode,
    "crlf and a mark": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "joined from indented parts": lambda text: text.replace("\n", "\n\ufeff  ").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "tabs expanded": lambda text: text.expandtabs().encode(),
    "blanks at the ends": lambda text: text.replace("\n", " \n\n").encode() + b"\x1a",
}


@pytest.mark.parametrize("save", WAYS_TO_SAVE.values(), ids=WAYS_TO_SAVE)
@pytest.mark.parametrize("format_name", sorted(SAMPLES))
def test_each_format(format_name, save):
    wanted = {0x800030FF: "guest-0x800030ff", 0x8000313C: "draw_frame+0x3c",
              0x80003140: "wait_line", 0x8000315C: "guest-0x8000315c"}
    assert names(save(SAMPLES[format_name]), wanted) == (wanted, "")
    heading, rows = listed("symbols.txt")
    assert format_name in heading.lower()
    assert rows == [(0x80003100, 0x40, "draw_frame"), (0x80003140, 0x1C, "wait_line")]


def test_a_dolphin_map_cut_down_to_its_rows():
    Path("rows.map").write_text("".join(SAMPLES["dolphin"].splitlines(True)[1:3]))
    assert listed("rows.map")[1] == [(0x80003100, 0x40, "draw_frame"),
                                     (0x80003140, 0x1C, "wait_line")]


def test_the_last_line_can_decide_the_format():
    labels = "".join(f"{0x1000 + 16 * number:08x} label{number}\n" for number in range(5000))
    wanted = {0x1000: "label0", 0x90003: "last+0x3", 0x90004: "guest-0x90004"}
    assert names(f"{labels}00090000 last,0004\n".encode(), wanted) == (wanted, "")


def test_a_kernel_modules_last_function_does_not_reach_the_next_module():
    data = b"ffffffffc0001000 t read\t[disk]\nffffffffc9000000 t send\t[net]\n"
    wanted = {0xFFFFFFFFC0001010: "read+0x10", 0xFFFFFFFFC8000000: "guest-0xffffffffc8000000"}
    assert names(data, wanted) == (wanted, "")


@pytest.mark.parametrize("text, cause", [
    (SAMPLES["dolphin"].replace("80003140 0", "what"),
     "symbols.txt:3: expected a Dolphin map's"),
    (SAMPLES["ppsspp"] + "80003200 third,big\n", "symbols.txt:3: no hex size"),
    (SAMPLES["armips"] + "main\n", "symbols.txt:10: it does not start with a hex address"),
    ("00:0150 Start\n01:4000 Music\n", "has a bank"),
    (".module 1 08804000 00001000 game\n00000000 00000040 1 0 main\n", "save a .sym file"),
    ("0000000000000000 T _text\n0000000000000000 t verify\t[disk]\n", "as root")])
def test_refusals(text, cause):
    assert cause in refusal(text)


def test_a_file_that_claims_to_be_empty_is_read():
    assert Path("/proc/self/comm").stat().st_size == 0
    Path("1000 main").symlink_to(jitsym())  # the file holds the name that the program ran under
    assert "main+0x4" in run(["./1000 main", "symbols", "/proc/self/comm", "1004"]).stdout
