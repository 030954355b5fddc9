"""The second gdb, which `jitsym gdb` asks about the guest: its life, its work and its failures."""
import os
import re
import signal
from pathlib import Path

import pytest

from support.conversations import Console, descendants, has_ended, wait_until
from support.debugger import part, section, tried, values
from support.real_guests import tree
from support.stacks import RVJIT_FRAMES, marked, names_in
from support.tools import need, rvjit
from support.tree import WHOLE_STACK, on_tree

BLOCKS_OWN_STACK = ["bottom", *RVJIT_FRAMES]
# gdb offers each frame to this unwinder, which takes none.
SPY = """import os, time
import gdb.unwinder

class Spy(gdb.unwinder.Unwinder):
    def __call__(self, pending_frame):
        {action}

gdb.unwinder.register_unwinder(None, Spy("spy"))
"""


def child_gdb(at_each_frame="pass"):
    """A real gdb for $JITSYM_GUEST_GDB, which notes its process in the file `children`."""
    folder = Path.cwd()
    Path("spy.py").write_text(SPY.format(action=at_each_frame))
    Path("child").write_text(f"#!/bin/sh\ncd '{folder}'\necho $$ >>children\n"
                             f'exec {need("gdb-multiarch")} -ix spy.py "$@"\n')
    Path("child").chmod(0o755)
    Path("children").touch()
    return str(folder / "child")


def children():
    return [int(pid) for pid in Path("children").read_text().split()]


def complaints(output):
    return re.findall(r"jitsym: .*", output)


def test_one_child_serves_every_stop_and_a_second_run():
    commands = ["break depth", "break bottom", "run", "info locals", "bt -no-filters",
                "shell wc -l <children", *["continue", "guest print n"] * 2, "delete 1", "run",
                section("again"), "bt"]
    output = on_tree(commands, JITSYM_GUEST_GDB=child_gdb())
    assert "\n0\n" in output, "it has started before anything needed it"
    assert values(output) == ["1", "2"] and names_in(part(output, "again")) == WHOLE_STACK
    assert len(children()) == 1 and not complaints(output)


def test_a_second_run_may_have_another_guest():
    output = on_tree(["break bottom", "run", "bt", f"set args {tree('-Og')} plain 2", "run",
                      section("other"), "bt", "guest print s1"])
    assert names_in(part(output, "other")) == \
        [*marked("bottom", "depth", "depth", "main"), *RVJIT_FRAMES]
    assert values(output) == ["11"]


def test_a_short_backtrace_of_a_deep_stack_unwinds_few_frames():
    """The list stands for a library that is not on the stack."""
    depth = 500
    Path("library.sym").write_text("0x7000000 0x10 in_a_library\n")
    child = child_gdb('with open("unwound", "a") as file: file.write("x")')
    count = "shell wc -c <unwound"
    output = on_tree(["break bottom", "run", section("short"), "bt 3", count, section("whole"),
                      "bt", count], "plain", str(depth), words="gdb,symbols=library.sym",
                     JITSYM_GUEST_GDB=child)
    for_short, for_whole = map(int, re.findall(r"^\d+$", output, re.M))
    assert names_in(part(output, "short")) == marked("bottom", "depth", "depth")
    assert names_in(part(output, "whole")).count("[guest] depth") == depth
    assert for_short < depth // 10 and for_whole >= depth


@pytest.mark.parametrize("failure", ["missing", "ends at once", "dies in a backtrace"])
def test_a_failure_is_said_once_and_the_blocks_own_frame_shows(failure):
    program = {"missing": "no-such-gdb", "ends at once": need("false"),
               "dies in a backtrace": child_gdb("os._exit(3)")}[failure]
    output = on_tree(["break bottom", "run", section("first"), "bt", section("second"), "bt",
                      section("next run"), "run", "bt", section("asked"), tried("guest print s1"),
                      "continue"], JITSYM_GUEST_GDB=program)
    for name in "first", "second", "next run":
        assert names_in(part(output, name)) == BLOCKS_OWN_STACK
    assert len(complaints(output.partition("@asked")[0])) == 1, output
    assert failure != "missing" or "no-such-gdb" in complaints(output)[0]
    assert "error: " in part(output, "asked") and "total=18 8 9\n" in output


def test_a_child_that_was_killed_between_stops_is_replaced():
    output = on_tree(["break depth", "run", "bt", "shell kill -9 $(cat children)", "delete",
                      "break bottom", "continue", "bt", section("later"), "guest print s1", "bt"],
                     JITSYM_GUEST_GDB=child_gdb())
    assert names_in(part(output, "later")) == WHOLE_STACK and values(output) == ["14"]
    assert len(children()) == 2 and len(complaints(output)) <= 1


def on_a_terminal(child):
    gdb = Console("--", rvjit(), tree(), command="gdb", JITSYM_GUEST_GDB=child)
    gdb.ask("set confirm off")
    gdb.ask("break bottom")
    gdb.ask("run")
    return gdb


def test_ctrl_c_ends_the_wait_for_a_child_that_hangs():
    hang = 'if not os.path.exists("hangs"): open("hangs", "w").close(); time.sleep(600)'
    with on_a_terminal(child_gdb(hang)) as gdb:
        gdb.send("bt\n")
        wait_until(Path("hangs").exists)
        output = gdb.interrupt()
        assert len(complaints(output)) == 1 and names_in(output) == BLOCKS_OWN_STACK, output
        assert values(gdb.ask("guest print s1")) == ["14"]
        assert "total=18 8 9" in gdb.ask("continue")


def test_ctrl_c_at_the_prompt_leaves_the_child_alone():
    with on_a_terminal(child_gdb()) as gdb:
        assert names_in(gdb.ask("bt")) == WHOLE_STACK
        assert "Quit" in gdb.interrupt()
        assert names_in(gdb.ask("bt")) == WHOLE_STACK and len(children()) == 1


@pytest.mark.parametrize("way", ["quit", signal.SIGTERM, signal.SIGKILL], ids=str)
def test_nothing_is_left_when_gdb_ends(way):
    with on_a_terminal(child_gdb()) as gdb:
        assert names_in(gdb.ask("bt")) == WHOLE_STACK
        processes = {*descendants(gdb.pid), *children()}
        assert len(processes) >= 2
        if way == "quit":
            gdb.send("quit\n")
        else:
            os.kill(gdb.pid, way)
        wait_until(lambda: all(map(has_ended, [gdb.pid, *processes])))
    # A gdb that is killed cannot remove its own files.
    assert way == signal.SIGKILL or not os.listdir("tmp")
