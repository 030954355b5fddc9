"""A debugger never changes what the program computes, however its code changes."""
import pytest

from support.debugger import gdb, stops
from support.tools import built, on_x86_64, scriptjit

RIGHT = "results: 1 42 42\n"
TO_THE_END = "python while gdb.selected_inferior().pid: gdb.execute('continue')"
EVENTS = ["none", "stop", "fork", "spawn", "merge"]


def debug(breakpoints, arguments, helper, when="before the run"):
    """Returns the output, and the functions of the stops in blocks."""
    commands = [f"break {place}" for place in breakpoints]
    start = ["break checkpoint", "run"]
    output = gdb([*(commands + start if when == "before the run" else start + commands),
                  TO_THE_END], [built("tests/support/patchjit"), *arguments.split()], helper)
    assert RIGHT in output, output
    return output, [function for function, _ in stops(output) if function != "checkpoint"]


@pytest.mark.parametrize("when", ["before the run", "on existing code"])
@pytest.mark.parametrize("way", ["patch", "handler", "reread"])
def test_a_link_keeps_the_breakpoint(way, when, helper):
    _, found = debug(["thunk", "target"], f"{way} start", helper, when)
    assert found == ["thunk", "thunk", "target", "thunk", "target"]


@pytest.mark.parametrize("event", ["none", "merge"])
@pytest.mark.parametrize("way", ["handler", "reread"])
def test_a_jump_over_another_lines_start_gets_no_trap_inside(way, event, helper):
    _, found = debug(["game.src:2", "target"], f"{way} across {event}", helper)
    assert found == ["thunk", "target", "target"]


@pytest.mark.parametrize("event", EVENTS)
@pytest.mark.parametrize("shape, place", [("start", "thunk"), ("across", "game.src:2")])
def test_with_no_call_the_helper_loses_at_most_a_stop(shape, place, event):
    _, found = debug([place, "filler"], f"silent {shape} {event}", helper=True)
    assert len(found) == (1 if shape == "across" else 2 if event == "none" else 3)


@pytest.mark.parametrize("way", ["patch", "reread", "silent"])
def test_a_breakpoint_at_a_host_address_is_patched_too(way):
    _, found = debug(["*cache"], f"{way} start stop", True, "on existing code")
    assert found == ["thunk"] * 3


@on_x86_64("elsewhere a patch splits no instruction")
def test_a_later_breakpoint_inside_a_jump_is_declined():
    output = gdb(["break checkpoint", "run", "continue", "break game.src:2", TO_THE_END],
                 [built("tests/support/patchjit"), "silent", "across"], helper=True)
    assert RIGHT in output and "inside an instruction" in output


@pytest.mark.parametrize("change", ["flush", "remove 5 generation 1", "generation 1",
                                    "shift 4096 move 5 shift 0 generation 1"])
def test_a_breakpoint_at_a_host_address_ends_with_its_block(change):
    """Offset 1 starts an instruction in generation 0, and is inside one in generation 1."""
    output = gdb(["break checkpoint", "run", "break *(jit.executable + 5 * 32 + 1)", TO_THE_END],
                 scriptjit(f"add 0-9 checkpoint run 5 {change} add-and-run 0-9 checkpoint "
                           "run 0-9 print-runs 5"), helper=True)
    assert [function for function, _ in stops(output)] == ["checkpoint", "block_5", "checkpoint"]
    assert "breakpoint 2 is disabled" in output and "block_5 ran 3 times" in output


def test_nor_does_it_damage_code_that_comes_after_it():
    output = gdb(["break checkpoint", "run", "break *(jit.executable + 5 * 32 + 1)", TO_THE_END],
                 scriptjit("checkpoint generation 1 add-and-run 0-9 checkpoint run 0-9 "
                           "print-runs 5"), helper=True)
    assert "block_5 ran 2 times" in output and "exited normally" in output
