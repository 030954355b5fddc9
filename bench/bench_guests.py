"""What many guests cost, against one."""
from pathlib import Path

from bench_cost import generated_source, link
from measure import cost, figures, medians_in_turn, show, show_ratio
from support.debugger import gdb_on, stops
from support.guests import functions, write_guest_blocks
from support.tools import run, scriptjit

LIBRARY_STRIDE = 1 << 20


def guest_of(function_count):
    Path("guest.c").write_text(generated_source(0, function_count))
    guest = link("guest", "-nostdlib", "-Wl,-e,function_0", "guest.c")
    return guest, f"{functions(guest)['function_1'][0]:x}"


def against_one(layout, count, guest, key):
    return medians_in_turn(
        [lambda copies=copies: figures("guests", layout, copies, *guest, words="gdb")[key]
         for copies in (count, 1)], rounds=7)


def libraries_under_the_helper(count):
    """Each is a file of its own, with its own names. The breakpoint is in the last."""
    Path("library.c").write_text(generated_source(0, 20).replace("function", "library0000"))
    run(["cc", "-g", "-shared", "-fPIC", "-nostdlib", "-o", "library.so", "library.c"])
    model = Path("library.so").read_bytes()
    for number in range(count):
        Path(f"{number}.so").write_bytes(model.replace(b"library0000", b"library%04d" % number))
    pc = functions("library.so")["library0000_1"][0] + (count - 1) * LIBRARY_STRIDE
    loads = " ".join(f"guest {number}.so@{number * LIBRARY_STRIDE:x}" for number in range(count))
    program = scriptjit(f"{loads} guest-blocks {write_guest_blocks([[pc]])} run-guest-blocks")
    result = cost(gdb_on([f"break library{count - 1:04}_1", "run"], program, helper=True))
    assert len(stops(result.output)) == 1, result.output
    return result


def show_tables(case, symbol_size):
    many, few = medians_in_turn(
        [lambda count=count: figures("guests", "tables", count, symbol_size, words="gdb")["cpu"]
         for count in (200000, 20000)], rounds=3)
    show(f"{case}, 200,000 / 20,000", many / few, "times", at_most=20,
         detail=f"{many:.3f} s / {few:.3f} s")


def main():
    many, one = against_one("biases", 2000, guest_of(20), "cpu")
    show("A block among 2,000 guests / one guest", many / one, "times", at_most=1.5,
         detail=f"{many * 1e9:.0f} ns / {one * 1e9:.0f} ns a block")
    many, one = against_one("spaces", 200, guest_of(5000), "memory")
    show("Memory of one file in 200 address spaces / in one", many / one, "times", at_most=1.5,
         detail=f"{many / 2**20:.1f} MB / {one / 2**20:.1f} MB")
    show_ratio("Under jitsym gdb, 1,000 libraries / 100", libraries_under_the_helper(1000),
               libraries_under_the_helper(100), at_most=13)
    show_tables("A table for each function", 16)
    show_tables("The same without sizes, so that they overlap", 0)
