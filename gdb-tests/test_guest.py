"""A compiled guest under rvjit: breakpoints, backtraces, stepping and source."""
import re

import pytest

from support.debugger import count_hits, frames, gdb, stops
from support.guests import build_guest, counts_in, line_of
from support.stacks import RVJIT_FRAMES, marked, names_in
from support.tools import rvjit


def counted(flags="-g -O0", cache=None):
    size = ["--cache-size", str(cache)] if cache else []
    return [rvjit(), *size, build_guest("counted.c", "runtime.c", flags=flags)]


def line(marker):
    return line_of("counted.c", marker)


def at(marker):
    return f"counted.c:{line(marker)}"


@pytest.mark.parametrize("cache", [None, 1024], ids=["roomy", "flushing"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_breakpoints_stop_as_often_as_the_guest_counts(level, cache, helper):
    places = {"leaf": "leaf", "inner": "inner", "outer": "outer", "late": "late",
              "odd": at("odd"), "split": at("split")}
    hits, output = count_hits(list(places.values()), counted(f"-g {level}", cache), helper=helper)
    assert dict(zip(places, hits)) == counts_in(output)


def test_backtrace_goes_from_the_guest_to_main(helper):
    output = gdb(["break leaf", "run", "bt", "list"], counted(), helper)
    assert frames(output)[0] == ("leaf", "counted.c", line("leaf first"))
    guest = marked("leaf", "branches", "main") if helper else ["leaf"]
    assert names_in(output) == [*guest, *RVJIT_FRAMES]
    assert "/* leaf last */" in output


def test_every_instruction_of_the_prologue_and_a_block_unwinds():
    output = gdb(["break rvjit_prologue", "run", "delete", *["bt", "stepi"] * 70], counted())
    backtraces = [[frame[0] for frame in frames("#0 " + text)] for text in output.split("#0 ")[1:]]
    assert {"rvjit_prologue", "_start", "cache_run"} <= {names[0] for names in backtraces}
    for names in backtraces:
        assert names[-2:] == ["run_guest", "main"]


def lines_stepped(output):
    return [int(number) for number in re.findall(r"^(\d+)\t", output, re.M)]


def test_next_within_a_block(helper):
    output = gdb(["break leaf", "run", *["next"] * 3], counted(), helper)
    markers = ["leaf first", "after blank", "leaf last", "leaf end"]
    assert lines_stepped(output) == [line(marker) for marker in markers]


def test_next_across_chained_blocks(helper):
    output = gdb([f"break {at('branches first')}", "ignore 1 5", "run", *["next"] * 3], counted(),
                 helper)
    markers = ["branches first", "branches test", "odd", "split"]
    assert lines_stepped(output) == [line(marker) for marker in markers]


def test_a_later_block_of_a_function_shows_the_function(helper):
    output = gdb([f"break {at('odd')}", "run"], counted(), helper)
    assert stops(output) == [("branches", line("odd"))]


def test_a_line_that_is_not_translated_stops_there_and_nowhere_else(helper):
    output = gdb([f"break {at('late')}", "run", "continue"], counted(), helper)
    assert stops(output) == [("late", line("late"))]


def test_a_line_without_code_belongs_to_the_next(helper):
    output = gdb([f"break counted.c:{line('after blank') - 1}", "run"], counted(), helper)
    assert stops(output) == [("leaf", line("after blank"))]


def test_the_catalog_knows_the_guest_before_any_of_it_runs(helper):
    output = gdb(["break cache_open", "run", "list late", f"info line {at('odd')}",
                  "complete break branc"], counted(), helper)
    assert "late_calls++" in output
    assert re.search(rf'Line {line("odd")} of ".*counted.c" starts at', output)
    assert "break branches\n" in output


def test_a_breakpoint_on_existing_code_outlives_flushes(helper):
    hits, output = count_hits(["leaf"], counted(cache=1024), helper=helper,
                              first=[f"tbreak {at('leaf last')}", "run"])
    assert hits == [counts_in(output)["leaf"] - 1]


def test_inlined_functions_are_frames(helper):
    output = gdb([f"break {at('inner first')}", "run", "bt"], counted(), helper)
    assert frames(output)[:3] == [("inner", "counted.c", line("inner first")),
                                  ("outer", "counted.c", line("outer calls")),
                                  ("branches", "counted.c", line("branches calls"))]


def test_registers_can_be_listed_tested_and_set(helper):
    output = gdb(["break leaf if a0 == 7", "run", "print a0", "frame 0", "info locals",
                  "delete", f"break {at('leaf last')}", "continue", "print a5"], counted(), helper)
    assert len(re.findall(r"^(?:ra|sp|gp|tp|[ast]\d+) = -?\d+$", output, re.M)) == 31
    assert "$1 = 7\n" in output
    assert stops(output) == [("leaf", line("leaf first")), ("leaf", line("leaf last"))]
    commands = ["tbreak report", "run", "set var a1 = 1234", "continue"]
    assert counts_in(gdb(commands, counted("-g -O2"), helper))["leaf"] == 1234


def test_registers_are_known_in_inline_frames(helper):
    output = gdb(["break inner", "run", "print sp > 0"], counted("-g -O2"), helper)
    assert stops(output)[0][0] == "inner" and "$1 = 1" in output


def test_a_guest_without_debug_info_has_names(helper):
    hits, output = count_hits(["leaf"], counted("-O0"), helper=helper)
    assert hits == [counts_in(output)["leaf"]]
    found = frames(gdb(["break leaf", "run", "bt"], counted("-O0"), helper))
    assert found[0] == ("leaf", "", 0) and found[-1][0] == "main"
