"""A process that ran without a debugger shows every live block, and no removed one."""
import re

import pytest

from support.debugger import TROUBLE, frames, gdb_command, stops
from support.guests import build_guest, functions, line_of, write_guest_blocks
from support.tools import Waiting, need, run, scriptjit

SCRIPT = "add 0-99 flush regions 2 add 0-9999 remove 5000-5009 remove 77"
LIVE = set(range(10000)) - {77, *range(5000, 5010)}


def inspect(commands, target, helper=False):
    output = run(gdb_command(commands, helper) + target, None, merge_output=True).stdout
    if "ptrace: Operation not permitted" in output:
        pytest.skip("gdb may not attach here: see kernel.yama.ptrace_scope")
    assert not TROUBLE.search(output), output
    return output


def blocks_listed(output):
    return sorted(int(number) for number in re.findall(r"\bblock_(\d+)\b", output))


def test_attach():
    with Waiting(scriptjit(f"{SCRIPT} wait"), JITSYM="gdb") as process:
        output = inspect(["info functions ^block_"], ["-p", str(process.pid)])
    assert blocks_listed(output) == sorted(LIVE)


@pytest.mark.parametrize("command", ["info functions ^block_", "jitsym blocks"])
def test_core_file(command):
    program = scriptjit(f"{SCRIPT} crash-in 4242")
    run(["sh", "-c", 'ulimit -c unlimited; exec "$@"', "sh", *program], None, JITSYM="gdb")
    cores = run(["sh", "-c", "ls core*"], None).stdout.split()
    if not cores:
        pytest.skip("core files go elsewhere here: see kernel.core_pattern")
    output = inspect(["bt", "echo listing\\n", command], [program[0], cores[0]],
                     helper=command.startswith("jitsym"))
    assert ("block_4242", "blocks.src", 42421) in frames(output)
    assert frames(output)[-1][0] == "main"
    assert blocks_listed(output.partition("listing\n")[2]) == sorted(LIVE)


def test_the_catalog_appears_at_the_first_call_after_an_attach():
    guest = build_guest("counted.c", "runtime.c")
    blocks = write_guest_blocks([functions(guest)["main"], functions(guest)["late"]])
    late = line_of("counted.c", "late")
    script = f"guest {guest} wait guest-blocks {blocks} run-guest-blocks"
    with Waiting(scriptjit(script), JITSYM="gdb") as process:
        release = f"shell echo > /proc/{process.pid}/fd/0"
        output = inspect([f"break counted.c:{late}", release, "continue", "continue"],
                         ["-p", str(process.pid)])
    assert stops(output) == [("late", late)]


def test_a_detached_helper_leaves_the_process_announcing():
    need("gdb")
    with Waiting(scriptjit("wait add 0-99 checkpoint wait add-and-run 100-199"),
                 JITSYM="gdb") as process:
        release = f"shell echo > /proc/{process.pid}/fd/0"
        target = ["-p", str(process.pid)]
        inspect(["break checkpoint", release, "continue", "detach"], target, helper=True)
        # The byte comes after the attach, so the library meets the second gdb at its next call.
        output = inspect(["break block_150", release, "continue"], target)
    assert stops(output) == [("block_150", 1501)]
