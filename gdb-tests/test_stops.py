"""At every kind of stop and in every mode, the helper gives what plain gdb gives."""
import re

import pytest

from support.debugger import gdb, stops
from support.tools import scriptjit

CHDIR = 80  # by its number, since a gdb without XML support knows no names
LOOK = ["info line block_7", "bt 1"]
TO_CHECKPOINT = ["break checkpoint", "run"]
FOLLOW_CHILD = ["set follow-fork-mode child"]

# Each is the commands, and what scriptjit does once it has added its blocks.
SESSIONS = {
    "system call": ([f"catch syscall {CHDIR}", "run", *LOOK, "continue", *LOOK, "continue"],
                    "syscall"),
    "fork": (["catch fork", "run", *LOOK, "continue"], "fork add-and-run 100"),
    "vfork": (["catch vfork", "run", *LOOK, "continue"], "vfork"),
    "exec": (["catch exec", *TO_CHECKPOINT, "continue", "continue", *LOOK, "continue"],
             "checkpoint exec shift 64 add 0-19 checkpoint"),
    "signal": (["run", *LOOK, "print $_siginfo.si_code", "info program", "continue"], "signal"),
    "caught signal": (["catch signal SIGUSR1", "run", *LOOK, "continue"], "signal"),
    "crash": (["run", *LOOK, "continue"], "crash-in 12"),
    "crash beside a thread": (["run", *LOOK], "start-runner 3 crash-in 12"),
    "full stack": (["run", *LOOK, "continue"], "overflow-in 12"),
    "watchpoint": (["watch jit.runs[12]", "run", *LOOK], "run 12"),
    "breakpoints in the library": ([*TO_CHECKPOINT, "break __jit_debug_register_code", *LOOK,
                                    "delete", "continue"], "checkpoint"),
    "finish": ([*TO_CHECKPOINT, "finish", *LOOK, "info program", "continue"], "checkpoint run 7"),
    "the user's hook": (["define hook-stop", "echo hooked\\n", "end", *TO_CHECKPOINT, "continue",
                         "continue"], "checkpoint add 50 crash-in 50"),
    "no calls": (["set may-call-functions off", *TO_CHECKPOINT, *LOOK, "break block_3", "continue"],
                 "checkpoint run 3"),
    "the user's call": ([*TO_CHECKPOINT, "call jitsym_remove(jit.js, jit.executable, 1)", *LOOK,
                         "info symbol jit.executable", "continue"], "checkpoint run 3"),
    "recording": ([*TO_CHECKPOINT, "record full", *["stepi"] * 3, "info record", "reverse-stepi",
                   "reverse-continue", *LOOK, "continue", "info record"], "checkpoint run 3"),
    "followed child": ([*FOLLOW_CHILD, *TO_CHECKPOINT, "break block_7", "continue", *LOOK,
                        "continue", "info symbol jit.executable", "delete", "continue"],
                       "checkpoint add 60-69 fork run 7 flush checkpoint"),
    "both processes": ([*FOLLOW_CHILD, "set detach-on-fork off", *TO_CHECKPOINT, "continue", *LOOK,
                        "continue", "inferior 1", "continue", *LOOK, "continue"],
                       "checkpoint add 60-69 fork add 70-79 remove 65 checkpoint"),
    "non-stop": (["set non-stop on", "run", *LOOK], "crash-in 12"),
    "second run": ([*TO_CHECKPOINT, *LOOK, "run", *LOOK, "kill"], "checkpoint"),
}


def transcript(commands, script, helper):
    """What gdb and the program print, without what differs from one run to the next."""
    output = gdb(["set print inferior-events off", *commands], scriptjit(f"add 0-49 {script}"),
                 helper)
    output = re.sub(r"^jitsym: .*announcing every block.*\n", "", output, flags=re.M)
    return re.sub(r"0x[0-9a-f]+|(process|LWP) \d+", "N", output)


@pytest.mark.parametrize("commands, script", SESSIONS.values(), ids=SESSIONS)
def test_the_same_as_plain_gdb(commands, script):
    output = transcript(commands, script, helper=True)
    assert output == transcript(commands, script, helper=False)
    assert re.search(r"block_\d+", output)
    assert not re.search(r"\?\? \(\)(?! from /lib)", output)  # the C library is stripped
    assert set(re.findall(r"^(?:chdir|vfork|signal): (.*)", output, re.M)) <= {"worked"}


def test_a_breakpoint_on_existing_code_follows_an_exec():
    output = gdb([*TO_CHECKPOINT, "break block_7", "continue", "continue"],
                 scriptjit("add 0-49 checkpoint exec shift 64 add-and-run 0-19"), helper=True)
    assert stops(output)[1:] == [("block_7", 71)] and "exited normally" in output


def test_it_neither_calls_nor_writes_where_writing_is_forbidden():
    watch = ["python gdb.events.inferior_call.connect(lambda event: print('called'))",
             "python gdb.events.memory_changed.connect(lambda event: print('wrote'))"]
    output = gdb([*watch, *TO_CHECKPOINT, "echo forbidden\\n", "delete", "set may-write-memory off",
                  "break block_60", "continue"], scriptjit("add 0-49 checkpoint add-and-run 50-69"),
                 helper=True, status=None)
    allowed, _, forbidden = output.partition("forbidden\n")
    assert "wrote" in allowed and "wrote" not in forbidden and "called" not in output
    assert stops(allowed) == [("checkpoint", stops(allowed)[0][1])] and "jitsym" not in forbidden
