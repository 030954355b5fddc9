"""Breakpoints in the code of a runtime that talks only to perf."""
import re

import pytest

from support.debugger import gdb, stops
from support.runtimes import CACHE, NOTE_PIDS, Script, assembled, remarks
from support.tools import HOST

RETURNS_1 = "mov $1, %eax; ret"
RETURNS_2 = "xor %eax, %eax; " + "nop; " * 14 + "add $2, %al; ret"
if HOST == "aarch64":
    RETURNS_1, RETURNS_2 = "mov w0, 1; ret", "mov w0, 0; " + "nop; " * 4 + "add w0, w0, 2; ret"


def session(script, *commands):
    return gdb([NOTE_PIDS, "break stopped", "run", *commands], script.words, helper=True)


def test_by_short_and_whole_names():
    names = {"JS:*Queue.push /app/queue.js:7:5": "Queue.push", "LazyCompile:~take x.js:1": "take",
             "py::Stack.pop:/app/stack.py": "pop", "$lists:reverse/2": "reverse",
             "void app.Tree.grow(int, long)": "grow", "wasm[0]::function[7]::mix": "mix",
             "int32 [app] App.Tree::Fell(int32)[Tier1]": "Fell", "JIT_PPC_80003100": None,
             "JS:^whole /app/queue.js:9:1": "'JS:^whole /app/queue.js:9:1'"}
    script, code = Script(), assembled(RETURNS_1)
    for number, name in enumerate(names):
        script.function("map", name, CACHE + 16 * number, code)
    script.add("stop")
    for number in range(len(names)):
        script.call(CACHE + 16 * number)
    output = session(script, *(f"break {short or name}" for name, short in names.items()),
                     *["continue"] * len(names))
    assert re.findall(r"^Breakpoint \d+, 0x\w+ in (.*) \(\)$", output, re.M) == list(names)


def test_one_on_code_to_come_waits_for_a_stop():
    script = Script().map(f"{CACHE + 64:x} 1 other\n").add("stop")
    script.function("map", "later", CACHE, assembled(RETURNS_1)).call(CACHE).add("stop").call(CACHE)
    output = session(script, "break later", "continue", "continue", "continue")
    assert [name for name, _ in stops(output)] == ["stopped", "stopped", "later"]
    assert re.match(r"breakpoint 2 \(later\) has no code yet.*still to come", remarks(output)[0])


def test_a_run_without_any_stop_is_explained():
    script = Script().function("map", "missed", CACHE, assembled(RETURNS_1)).call(CACHE)
    output = gdb([NOTE_PIDS, "break missed", "run"], script.words, helper=True)
    assert "(missed) has no code yet" in remarks(output)[0]


@pytest.mark.parametrize("kind", ["map", "dump"])
@pytest.mark.parametrize("is_told", [True, False])
def test_new_code_over_a_trap_is_not_harmed(kind, is_told):
    script = Script().function(kind, "old", CACHE, assembled(RETURNS_1)).add("stop").call(CACHE)
    if is_told:
        script.function(kind, "new", CACHE, assembled(RETURNS_2))
    else:
        script.put(CACHE, assembled(RETURNS_2))
    script.add("stop").call(CACHE).add("stop")
    script.function(kind, "old", CACHE + 64, assembled(RETURNS_1)).add("stop").call(CACHE + 64)
    output = session(script, "break old", *["continue"] * 6, "show breakpoint always-inserted")
    assert [name for name, _ in stops(output)] == ["stopped", "old", *["stopped"] * 3, "old"]
    assert re.findall(r"returned (-?\d+)", output) == ["1", "2", "1"]
    assert "inserted breakpoint mode is off" in output


def test_hits_are_counted_while_neighbours_come():
    script, code = Script(), assembled(RETURNS_1)
    for address in (CACHE, CACHE + 0x1000):
        script.function("map", "twice", address, code)
    script.add("stop")
    for number in range(1, 6):
        script.function("map", f"new{number}", CACHE + 16 * number, code).call(CACHE)
    output = session(script, "break twice", "commands\necho ran\\n\ncontinue\nend", "continue",
                     "info breakpoints")
    assert output.count("ran\n") == 5 and "already hit 5 times" in output
    output = session(script, "break twice", *["continue", "bt"] * 5)
    assert len(stops(output)) == 6 and "warning" not in output.partition("Breakpoint 2 at")[2]
