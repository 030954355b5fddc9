"""`jitsym debug --core`: a crashed emulator's core shows the guest as qemu's stub does."""
import re
from pathlib import Path

import pytest

from support.console import build_mips_guest, console
from support.debug import debug_target
from support.debugger import dump_core, frames, tried, values
from support.oracle import natively
from support.tools import need, run, rvjit

GUEST = """struct node { int value; struct node *next; };
static struct node second = {22, (struct node *)8}, first = {11, &second};
__attribute__((noinline)) int sum(struct node *list, int depth)
{
    int own = list->value;
    return list->next ? own + sum(list->next, depth + 1) / own : own;
}
int main(void) { return sum(&first, 0) + 1; }
"""
LOOK = ["bt", "print first.next->value", "up", "print own"]


def crashing(emulator, level):
    """The emulator's command, and qemu's name for the architecture."""
    Path("guest.c").write_text(GUEST)
    if emulator == "console":
        return [console(), build_mips_guest("guest.c", level)], "mips"
    run([need("riscv64-linux-gnu-gcc"), "-g", level, "-static", "-o", "guest", "guest.c"])
    return [rvjit(), "--relocate", "guest"], "riscv64"


@pytest.mark.parametrize("emulator, level", [("rvjit", "-O2"), ("rvjit", "-O0"),
                                             ("console", "-O2")])
def test_a_core_has_the_guests_callers_and_variables(emulator, level):
    command, architecture = crashing(emulator, level)
    dump_core(command, "records")
    ours = debug_target([*LOOK, "emulator bt", tried("set var first.value = 1")], "--core", "core")
    theirs = natively(["continue", *LOOK], ["guest"], architecture)
    assert frames(ours)[:5] == frames(theirs) and values(ours) == values(theirs) == ["22", "22"]
    assert re.search(r"\[guest\] .*main .*\n(#.*\n)*#\d+ .*main \(argc", ours), ours
    assert "a core cannot be changed" in ours


def test_a_guest_that_was_rebuilt_keeps_its_old_names_and_gets_no_wrong_lines():
    command, _ = crashing("rvjit", "-O0")
    dump_core(command, "records")
    crashing("rvjit", "-O2")
    output = debug_target(["bt 1"], "--core", "core")
    assert "has changed or gone" in output and frames(output) == [("sum", "", 0)]
