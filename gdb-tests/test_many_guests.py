"""The catalogs of many guests share entries, and each still comes and goes alone."""
from pathlib import Path

import pytest

from support.debugger import gdb, stops
from support.guests import functions, write_guest_blocks
from support.tools import need, run, scriptjit

STRIDE = 1 << 20


def build_libraries(count):
    """Each has its own function, in its own source file."""
    Path("unit000.c").write_text("int function000(int x)\n{\n    return x + 1;\n}\n")
    run([need("cc"), "-g", "-shared", "-fPIC", "-nostdlib", "-o", "model.so", "unit000.c"])
    model = Path("model.so").read_bytes()
    for number in range(count):
        Path(f"{number}.so").write_bytes(model.replace(b"function000", b"function%03d" % number)
                                         .replace(b"unit000", b"unit%03d" % number))
    pcs = functions("model.so")["function000"]
    return range(pcs[0], pcs[-1])


def load_libraries(count):
    return " ".join(f"guest {number}.so@{number * STRIDE:x}" for number in range(count))


@pytest.mark.parametrize("command, answer", [
    ("info line function003", 'unit003.c" starts at'), ("break unit005.c:3", "Breakpoint 2 at "),
    ("rbreak ^function00[12]$", "Breakpoint 3 at "), ('dprintf function007,"x"', "Dprintf 2 at ")])
def test_a_stop_in_the_last_of_many_knows_the_others_and_has_no_warning(command, answer):
    """So many that their catalogs lie on both sides of the code cache."""
    pcs = build_libraries(900)
    blocks = write_guest_blocks([[pc + 899 * STRIDE for pc in pcs]])
    output = gdb(["break function899", "run", "bt", command, "bt"],
                 scriptjit(f"{load_libraries(900)} guest-blocks {blocks} run-guest-blocks"), True)
    assert stops(output) == [("function899", 3)] and "warning" not in output
    assert answer in output


def test_one_of_twenty_is_replaced(helper):
    pcs = build_libraries(21)
    loads = load_libraries(20)
    blocks = write_guest_blocks([[pc + place * STRIDE for pc in pcs] for place in (2, 3, 4, 19)])
    script = f"{loads} guest 20.so@{3 * STRIDE:x} checkpoint guest-blocks {blocks} run-guest-blocks"
    output = gdb(["break unit002.c:3", "break unit020.c:3", "break checkpoint", "run",
                  "info functions ^function[0-9]", "break unit004.c:3", "break function019",
                  *["continue"] * 5], scriptjit(script), helper)
    assert [function for function, _ in stops(output)][1:] == [
        "function002", "function020", "function004", "function019"]
    assert {number for number in range(21) if f"function{number:03}" not in output} == {3}
