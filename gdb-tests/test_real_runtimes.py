"""Unchanged runtimes that talk only to perf, in `jitsym gdb`."""
import os
import re
from pathlib import Path

from support.debugger import frames, gdb, gdb_command, part, section, stops
from support.runtimes import NOTE_PIDS, in_order, node_script, note_pid, remarks
from support.tools import Waiting, need, run

NODE_PROGRAM = """\
function inner(n) { return n % 7 }
function outer(n) { return inner(n) + 1 }
function pause() { process.kill(process.pid, 'SIGTRAP') }
let total = 0;
for (let i = 0; i < 3; i++) total += outer(i);
pause();
for (let i = 0; i < 5; i++) total += outer(i);
console.log('total', total);
"""
# It cannot be inlined into its caller, and is compiled while it runs.
NODE_LOOP = """\
function spin(n) { let s = 0; for (let i = 0; i < n; i++) s = (s + i * i) % 1000003; return s }
function middle(n) { return [n].map(spin)[0] }
function outer() { for (let i = 0; ; i++) {
    middle(20000); if (i == 2000) console.log('waiting as', process.pid) } }
outer();
"""


def attached(pid, *commands):
    note_pid(pid)
    options = [word for command in commands for word in ("-ex", command)]
    return run([*gdb_command([], helper=True), "-p", str(pid), *options], merge_output=True).stdout


def test_node_with_a_breakpoint():
    Path("work.js").write_text(NODE_PROGRAM)
    output = gdb([NOTE_PIDS, "run", "break inner", "continue", "bt", "ignore 1 100", "continue",
                  "info breakpoints"],
                 [need("node"), "--perf-basic-prof", "--interpreted-frames-native-stack",
                  "work.js"], helper=True)
    wanted = ["inner", "outer", "JSEntry", "node::Start"]
    assert in_order(output, *wanted) == wanted and "?? ()\n" not in output
    assert "already hit 5 times" in output and "total 21" in output


def test_node_at_any_instruction_of_its_optimised_code():
    """The steps pass through compiled functions, builtins, and their prologues and epilogues."""
    Path("loop.js").write_text(NODE_LOOP.replace("20000", "3").replace("2000", "3000000"))
    count = 600 if os.environ.get("JITSYM_LARGE_SAMPLE") else 80
    with Waiting([need("node"), "--perf-basic-prof", "--interpreted-frames-native-stack",
                  "--no-turbo-inlining", "loop.js"]) as node:
        node.wait_until_busy()
        Path("steps.gdb").write_text("".join(f"{section(n)}\nbt\nstepi\n" for n in range(count)))
        output = attached(node.pid, "tbreak spin", "continue", "source steps.gdb")
    stacks = [in_order(part(output, n), r"\bspin", "middle", "outer", "node::Start")
              for n in range(count)]
    whole = ["spin", "middle", "outer", "node::Start"]
    for number, stack in enumerate(stacks):
        assert stack in [whole[start:end] for start in range(4) for end in range(start, 5)], \
            part(output, number)
    assert sum("node::Start" in stack for stack in stacks) > 0.9 * count
    assert stacks[0] == whole and "?? ()\n" not in output


def test_nodes_jitdump_has_lines_and_lags():
    """The many functions push the hot one out of V8's buffer."""
    Path("loop.js").write_text(NODE_LOOP.replace(
        "console.log(", "flush(), console.log(").replace("\nouter();", """
function flush() { for (let i = 0; i < 12000; i++) new Function('return ' + i)() }
outer();"""))
    with Waiting([need("node"), "--perf-prof", "--interpreted-frames-native-stack",
                  "--no-opt", "--always-sparkplug", *node_script("loop.js")]) as node:
        output = attached(node.pid, "thread 1", "break spin", "continue", "bt")
    assert re.search(r"middle .*loop.js:2\S* \(\) at \S*loop.js:2$", output, re.M), output
    assert in_order(output, "middle", "node::Start") == ["middle", "node::Start"]
    assert "has not flushed its buffer" in remarks(output)[0]


def test_erlang():
    Path("hot.erl").write_text("""-module(hot).
-export([go/0]).
go() -> io:format("waiting as ~s~n", [os:getpid()]), halt(outer(1)).
outer(N) -> spin(1 bsl 50, N) + 1.
spin(0, Sum) -> Sum;
spin(N, Sum) -> spin(N - 1, (Sum * 3 + N) rem 1000003).
""")
    run([need("erlc"), "hot.erl"])
    with Waiting([need("erl"), "+JPperf", "true", "+S", "1", "-noshell", "-s", "hot", "go"]) as erl:
        output = attached(erl.pid, "break spin", "continue", "bt")
    assert [name for name, _, _ in frames(output)][:3] == ["hot:spin/2", "hot:outer/1", "hot:go/0"]
    assert [file for _, file, _ in frames(output)][:3] == ["hot.erl"] * 3
    assert "??" not in [name for name, _, _ in frames(output)]


def test_lli_which_tells_gdb_too():
    Path("hot.c").write_text("int square(int n) { return n * n; }\n"
                             "int main(void) { return square(square(1)) - 1; }\n")
    run([need("clang"), "-g", "-emit-llvm", "-c", "hot.c"])
    output = gdb(["break square", "run", "bt 2", "print n", "continue", "info breakpoints"],
                 [need("lli"), "-jit-kind=mcjit", "hot.bc"], helper=True, JITDUMPDIR=os.getcwd())
    assert list(Path().glob(".debug/jit/*/jit-*.dump")) and not remarks(output)
    assert stops(output) == [("square", 1)] * 2 and "$1 = 1" in output and "MULTIPLE" not in output
