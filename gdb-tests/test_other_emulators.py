"""Blocks that are not like rvjit's: with a preamble, with cached registers, or with few PCs."""
import re
from pathlib import Path

import pytest

from support.debugger import count_hits, frames, gdb, stops
from support.guests import cached_block, four_steps, write_guest_blocks
from support.tools import need, run, scriptjit


def test_a_preamble_is_no_place_for_a_breakpoint(helper):
    words, lines = cached_block()
    hits, _ = count_hits(["work", f"steps.c:{lines[0]}", f"steps.c:{lines[1]}"],
                         scriptjit(f"{words} run-cached 1-5"), helper=helper)
    assert hits == [5, 5, 5]


def test_a_preamble_has_the_first_instructions_line(helper):
    words, lines = cached_block()
    output = gdb(["break cached_run", "run", "tbreak *jit.executable", "continue", "bt 1",
                  "continue"], scriptjit(f"{words} run-cached 1"), helper)
    assert frames(output) == [("work", "steps.c", lines[0])]


def test_steps_go_through_a_preamble_as_part_of_the_first_line(helper):
    words, lines = cached_block()
    output = gdb(["break cached_run", "run", "break *jit.executable", "continue", "continue",
                  "step", "bt 1"], scriptjit(f"{words} run-cached 1"), helper)
    assert frames(output) == [("work", "steps.c", lines[1])]


def values_of_a0(words, lines, helper):
    commands = [*(f"break steps.c:{line}" for line in lines), "run"]
    output = gdb([*commands, *["print a0", "continue"] * len(lines)],
                 scriptjit(f"{words} run-cached 1"), helper)
    return re.findall(r"^\$\d+ = (.*)", output, re.M)


def test_stale_registers_are_unavailable(helper):
    assert values_of_a0(*cached_block(), helper) == ["10", "10", "<optimized out>", "37"]


def test_an_emulator_can_keep_registers_current_for_a_debugger(helper):
    words, lines = cached_block("add-cached-carefully")
    assert values_of_a0(words, lines, helper) == ["10", "10", "37", "37"]
    output = gdb([f"break steps.c:{lines[2]} if a0 == 37", "run"],
                 scriptjit(f"{words} run-cached 1"), helper)
    assert stops(output) == [("work", lines[2])]
    assert "a debugger is not there" in run(scriptjit(words), JITSYM="gdb").stderr


def count_calls(guest, blocks, helper):
    script = f"guest {guest} guest-blocks {write_guest_blocks(blocks)} run-guest-blocks"
    return count_hits(["work"], scriptjit(script), helper=helper)[0]


def test_one_pc_for_each_block_is_enough_to_break_on_a_function(helper):
    guest, entry, starts = four_steps()
    assert count_calls(guest, [[entry], *([pc] for pc in starts.values())], helper) == [1]


def test_a_block_may_leave_out_the_instruction_after_the_prologue(helper):
    guest, entry, starts = four_steps()
    assert count_calls(guest, [[entry, *list(starts.values())[1:]]], helper) == [1]


def test_a_prologue_may_end_in_a_later_block(helper):
    guest, entry, starts = four_steps()
    assert count_calls(guest, [[entry, entry + 4], [entry + 8], starts.values()], helper) == [1]


@pytest.mark.parametrize("flags", ["-O2", "-O2 -g", "-O0 -g"])
@pytest.mark.parametrize("first_pc_only", [False, True])
def test_a_ppc64_function_stops_once_by_either_of_its_entries(flags, first_pc_only, helper):
    """Calls from its own file skip the two instructions that find its data."""
    Path("work.c").write_text("int total;\nint work(int n)\n{\n    return total += n;\n}\n")
    run([need("powerpc64-linux-gnu-gcc"), "-mabi=elfv2", *flags.split(), "-nostdlib", "-static",
         "-fPIC", "-Wl,-e,work", "-o", "guest", "work.c"])
    listed = run(["nm", "-S", "guest"]).stdout
    start, size = re.search(r"^(\w+) (\w+) T work$", listed, re.M).groups()
    pcs = range(int(start, 16), int(start, 16) + int(size, 16), 4)
    blocks = [pcs[:1], pcs[2:3]] if first_pc_only else [pcs, pcs[2:]]
    assert count_calls("guest", blocks, helper) == [2]
