"""`jitsym gdb` shows the guest of an emulator that has run without a debugger."""
import os
import shutil

import pytest

from support.console import console, mips_guest_of
from support.conversations import Program, status_of, wait_until
from support.debugger import TROUBLE, dump_core, gdb_command, part, section, values
from support.oracle import natively
from support.real_guests import tree
from support.stacks import RVJIT_FRAMES, assert_guest_frames_are_true, names_in
from support.tools import run, rvjit
from support.tree import CALLERS_OF_BOTTOM, WHOLE_STACK


def inspect(commands, *target):
    output = run([*gdb_command(commands, helper=True), *target], None, merge_output=True).stdout
    assert not TROUBLE.search(output), output
    return output


def test_a_core_and_a_guest_that_has_moved_or_changed_since():
    shutil.copy(tree(), "guest")
    dump_core([rvjit(), "--relocate", "guest", "crash"], "gdb")
    output = inspect([section("bt"), "bt", section("end"), "guest up", "guest print node->key",
                      'print $guest("s1")'], rvjit(), "core")
    assert names_in(part(output, "bt")) == WHOLE_STACK and values(output) == ["14", "14"]

    os.rename("guest", "moved")
    commands = [section("lost"), "bt", section("wrong"), f"jitsym guest-file {tree('-Og')}", "bt",
                section("found"), "jitsym guest-file moved", "bt"]
    for is_replaced in False, True:
        if is_replaced:
            shutil.copy(tree("-Og"), "guest")
        output = inspect(commands, rvjit(), "core")
        assert "jitsym guest-file" in output.partition("@wrong")[0], output
        for text in part(output, "lost"), part(output, "wrong"):
            assert "bottom" in text and "n=" not in text and names_in(text)[-3:] == RVJIT_FRAMES
        assert names_in(part(output, "found")) == WHOLE_STACK


def test_a_core_of_the_console():
    guest = mips_guest_of("""
        __attribute__((noipa)) int sum(int *cell, int depth)
        {
            return depth ? sum(cell, depth - 1) / depth : *cell;
        }
        return sum((int *)0x70000000, 2) + 1;""")
    dump_core([console(), guest], "records")
    commands = [section("bt"), "bt 3"]
    assert_guest_frames_are_true(part(inspect(commands, console(), "core"), "bt"),
                                 part(natively(["continue", *commands], [guest], "mips"), "bt"))


def test_after_an_attach():
    with Program([rvjit(), tree(), "wait"], JITSYM="records") as emulator:
        wait_until(lambda: status_of(emulator.pid, "State") == "S")
        output = inspect([section("bt"), "bt", section("end"), "guest print visits", "detach"],
                         "-p", emulator.pid)
        if "ptrace: Operation not permitted" in output:
            pytest.skip("gdb may not attach here: see kernel.yama.ptrace_scope")
        emulator.send("\n")
        assert emulator.finish() == 0 and "total=18 " in emulator.text
    assert names_in(part(output, "bt"))[-8:] == [*CALLERS_OF_BOTTOM, "main"]
    assert values(output) == ["5"]
