"""Guest names that are mangled, or that the host has too."""
import re

import pytest

from support.debugger import count_hits, frames, gdb, stops
from support.guests import build_guest, line_of
from support.tools import GUESTS, need, run, rvjit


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
    output = gdb(["break shadows.c:main", "run", 'print (int)atoi("42")', "print machine_fetch",
                  "continue"], shadows(), helper)
    assert "$1 = 42\n" in output and "sum=2" in output
    assert re.search(r"\$2 = \{uint32_t \(const struct machine", output)


def test_break_finds_the_guests_malloc(helper):
    output = gdb(["break shadows.c:main", "run", 'break malloc if $_caller_is("cache_run")',
                  "continue", "bt 1"], shadows(), helper)
    assert frames(output)[0][:2] == ("malloc", "shadows.c")


def test_print_refuses_to_call_guest_code():
    output = gdb(["break report", "run", "print report()"], shadows(), status=1)
    assert "does not follow the target calling convention" in output
