"""The catalogs of many guests share entries, and each still comes and goes alone."""
from pathlib import Path

from support.debugger import gdb, stops
from support.guests import functions, write_guest_blocks
from support.tools import need, run, scriptjit

STRIDE = 1 << 20


def build_libraries(count):
    """Each has its own function, in its own source file."""
    Path("unit00.c").write_text("int function00(int x)\n{\n    return x + 1;\n}\n")
    run([need("cc"), "-g", "-shared", "-fPIC", "-nostdlib", "-o", "model.so", "unit00.c"])
    model = Path("model.so").read_bytes()
    for number in range(count):
        Path(f"{number}.so").write_bytes(model.replace(b"function00", b"function%02d" % number)
                                         .replace(b"unit00", b"unit%02d" % number))
    pcs = functions("model.so")["function00"]
    return range(pcs[0], pcs[-1])


def test_one_of_twenty_is_replaced(helper):
    pcs = build_libraries(21)
    loads = " ".join(f"guest {number}.so@{number * STRIDE:x}" for number in range(20))
    blocks = write_guest_blocks([[pc + place * STRIDE for pc in pcs] for place in (2, 3, 4, 19)])
    script = f"{loads} guest 20.so@{3 * STRIDE:x} checkpoint guest-blocks {blocks} run-guest-blocks"
    output = gdb(["break unit02.c:3", "break unit20.c:3", "break checkpoint", "run",
                  "info functions ^function[0-9]", "break unit04.c:3", "break function19",
                  *["continue"] * 5], scriptjit(script), helper)
    assert [function for function, _ in stops(output)][1:] == [
        "function02", "function20", "function04", "function19"]
    assert {number for number in range(21) if f"function{number:02}" not in output} == {3}
