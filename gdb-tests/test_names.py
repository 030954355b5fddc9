"""Guest names that are mangled, or that the host has too."""
import os
import re
from pathlib import Path

import pytest

from support.debugger import READ_HOST_DEBUG_FILES, count_hits, frames, gdb, stops
from support.guests import build_guest, line_of, write_guest_blocks
from support.tools import GUESTS, need, run, rvjit, scriptjit


@pytest.fixture(params=["c", "c++"])
def shapes(request):
    """Under an emulator with a C++ runtime, and one without."""
    run([need("riscv64-linux-gnu-gcc"), "-march=rv64im", "-mabi=lp64", "-c",
         GUESTS / "runtime.c"])
    guest = build_guest("shapes.cc", "runtime.o", flags="-g -O0 -fno-exceptions")
    preload = ["set environment LD_PRELOAD libstdc++.so.6"] if request.param == "c++" else []
    return preload, [rvjit(), guest]


def test_cxx_breakpoints(shapes, helper):
    preload, program = shapes
    places = ["shapes::Square::area", "area", "shapes::Square::area(int) const", "twice<long>",
              "shapes::Square::doubled"]
    hits, _ = count_hits(places, program, first=[*preload, "starti"], helper=helper)
    assert hits == [3, 3, 3, 3, 2]


def test_cxx_frames_are_demangled(shapes, helper):
    preload, program = shapes
    output = gdb([*preload, f"break shapes.cc:{line_of('shapes.cc', 'doubled')}", "run", "bt"],
                 program, helper)
    names = [function.partition("(")[0] for function, _, _ in frames(output)]
    assert names[:2] == ["shapes::Square::doubled", "shapes::Square::area"]


def shadows():
    return [rvjit(), build_guest("shadows.c", "runtime.c")]


def test_break_stops_in_the_hosts_main_and_the_guests(helper):
    output = gdb(["break main", "run", "continue", "bt"], shadows(), helper)
    assert [function for function, _ in stops(output)] == ["main", "main"]
    assert frames(output)[0][:2] == ("main", "shadows.c")
    assert frames(output)[-1][:2] == ("main", "main.c")


def test_print_calls_the_hosts_functions(helper):
    output = gdb([READ_HOST_DEBUG_FILES, "break shadows.c:main", "run", 'print (int)atoi("42")',
                  "print memory_fetch", "continue"], shadows(), helper)
    assert "$1 = 42\n" in output and "sum=2" in output
    assert re.search(r"\$2 = \{uint32_t \(const struct machine", output)


def test_break_finds_the_guests_malloc(helper):
    output = gdb([READ_HOST_DEBUG_FILES, "break shadows.c:main", "run",
                  'break malloc if $_caller_is("cache_run")', "continue", "bt 1"], shadows(),
                 helper)
    assert frames(output)[0][:2] == ("malloc", "shadows.c")


def test_print_refuses_to_call_guest_code():
    output = gdb(["break report", "run", "print report()"], shadows(), status=1)
    assert "does not follow the target calling convention" in output


@pytest.mark.parametrize("place", ["guest::malloc", "shadows.c:malloc"])
def test_the_guests_malloc_can_be_broken_on_alone(place, helper):
    assert count_hits([place], shadows(), helper=helper)[0] == [2]


def test_the_guests_malloc_without_dwarf_can_be_too(helper):
    guest = build_guest("shadows.c", "runtime.c", flags="-O0")
    assert count_hits(["guest::malloc"], [rvjit(), guest], helper=helper)[0] == [2]


@pytest.mark.parametrize("place", ["shapes::area", "shapes::Square::doubled", "shapes.rs:1"])
def test_rust_paths(place, helper):
    Path("shapes.rs").write_text("""fn area(side: usize) -> usize { side * side }
        struct Square(usize);
        impl Square { fn doubled(&self) -> usize { area(self.0) * 2 } }
        fn main() { println!("{}", Square(std::env::args().count()).doubled()); }""")
    run([need("rustc"), "-g", "shapes.rs"], HOME=os.environ["HOME"])
    listing = run([need("nm"), "shapes"]).stdout
    pcs = [[int(pc, 16)] for pc in re.findall(r"^(\w+) t .*shapes.*(?:area|doub)", listing, re.M)]
    program = scriptjit(f"guest shapes guest-blocks {write_guest_blocks(pcs)} run-guest-blocks")
    output = gdb([f"break {place}", "run"], program, helper)
    assert stops(output) == [("shapes::Square::doubled", 3) if "doubled" in place
                             else ("shapes::area", 1)]


def test_a_function_that_is_named_like_a_static_variable_of_the_host(helper):
    """scriptjit's `runner` has a typedef's type."""
    hits, _ = count_hits(["runner"], scriptjit("name runner add-and-run 0-2"), helper=helper)
    assert hits == [3]


@pytest.mark.parametrize("name", ["lower", "Upper"])
def test_the_gap_after_a_block_has_no_name(name, helper):
    output = gdb(["break checkpoint", "run", f"info symbol (char *)&{name} + 100"],
                 scriptjit(f"stride 200 name {name} add 0 name other add 1-20 checkpoint"), helper)
    assert "No symbol matches" in output


def test_control_characters_stay_text(helper):
    forged = "a\033]0;title\a\n#1  forged\x9b"
    output = gdb(["run", "bt", "info symbol $pc", "x/i $pc", "info source", "info functions title"],
                 [*scriptjit("name"), forged, "file", forged, "add", "0", "crash-in", "0"], helper)
    assert r"a\x1b]0;title\x07\x0a#1  forged\xc2\x9b () at a\x1b" in output
    assert not re.search("[\033\a\x9b]|^#1  forged", output, re.M)
