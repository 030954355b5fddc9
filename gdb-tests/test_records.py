"""`jitsym gdb` shows and stops in the blocks of a process whose gdb output was off."""
import re
from pathlib import Path

import pytest

from support.conversations import Program, status_of, wait_until
from support.debugger import NEVER_STOP, TROUBLE, dump_core, frames, gdb, gdb_command, part
from support.debugger import section, stops, values
from support.guests import line_of
from support.oracle import IS_LARGE
from support.real_guests import tree
from support.stacks import names_in
from support.tools import SOURCE, Waiting, built, need, run, rvjit, scriptjit
from support.tree import WHOLE_STACK

PRINT_HITS = "python print('hits', [b.hit_count for b in gdb.breakpoints()])"
CORES_IN_A_RUN = 30  # so that a run ends in time on a busy machine
DUMP_CORES_IN_TWO_CALLS = f"""python
for call in range(2):
    gdb.execute("continue")
    top, step = int(gdb.parse_and_eval("$sp")), 0
    while int(gdb.parse_and_eval("$sp")) <= top:
        gdb.execute(f"generate-core-file core-{{call}}-{{step}}", to_string=True)
        for step in range(step + 1, step + 1 + {1 if IS_LARGE else 60}):
            if int(gdb.parse_and_eval("$sp")) <= top:
                gdb.execute("stepi", to_string=True)
end"""


def inspect(commands, *target, helper=True, **variables):
    output = run([*gdb_command(commands, helper), *target], None, merge_output=True,
                 **variables).stdout
    if "ptrace: Operation not permitted" in output:
        pytest.skip("gdb may not attach here: see kernel.yama.ptrace_scope")
    assert not TROUBLE.search(output), output
    return output


def release(process):
    return f"shell echo > /proc/{process.pid}/fd/0"


def blocks_listed(output):
    return sorted(int(number) for number in re.findall(r"\bblock_(\d+)\b", output))


def build_contexts():
    run([need("cc"), "-g", f"-I{SOURCE}/include", SOURCE / "tests/support/programs/contexts.c",
         built(".libs/libjitsym.a"), "-ldw", "-lelf", "-lz", "-llzma"])


def test_a_core_of_a_stripped_rvjit_shows_what_the_gdb_output_would():
    run([need("strip"), "-o", "emulator", rvjit()])
    commands = [section("shown"), "bt 8", "info locals", "guest up", "guest print node->key",
                "jitsym where", "jitsym blocks", "jitsym symbol ra", "x/2i $pc"]
    shown = []
    for words in "gdb,gdb", "records":  # of one length, since the guest reads its environment
        dump_core([need("setarch"), "-R", "./emulator", tree(), "crash"], words)
        shown.append(part(inspect(commands, "emulator", "core"), "shown"))
    assert names_in(shown[1])[:3] == WHOLE_STACK[:3] and values(shown[1]) == ["14"]
    assert shown[0] == shown[1]


@pytest.mark.parametrize("output", ["jitdump", "perfmap"] if IS_LARGE else ["jitdump"])
def test_a_core_with_many_blocks_and_another_output(output):
    count = 200000 if IS_LARGE else 5000
    program = scriptjit(f"add 0-99 flush regions 2 add 0-{count - 1} remove 77 crash-in 4242")
    dump_core(program, output)
    shown = inspect(["bt", section("gdb"), "info functions ^block_.*77$",
                     section("ours"), "jitsym blocks"], program[0], "core")
    assert frames(shown)[0] == ("block_4242", "blocks.src", 42421)
    assert frames(shown)[-1][0] == "main"
    assert blocks_listed(part(shown, "ours")) == sorted(set(range(count)) - {77})
    assert blocks_listed(part(shown, "gdb").partition("\n")[2]) == [*range(177, count, 100)]


@pytest.mark.parametrize("words", ["20", "4 mixed", "1 region", "1 static"])
def test_a_core_with_several_contexts_or_an_unusual_cache(words):
    build_contexts()
    dump_core(["./a.out", *words.split()], "")
    numbers = range(4 * int(words.split()[0]))
    shown = inspect(["bt", section("where"),
                     *(f"jitsym where cache + {16 * number}" for number in numbers),
                     section("source"), "list blocks.src:1"],
                    "a.out", "core")
    assert frames(shown)[-2:] == [(f"block_{numbers[-1]}", "blocks.src", len(numbers)),
                                  ("main", "contexts.c", frames(shown)[-1][2])], shown
    assert "1\tthe first line" in shown
    assert re.findall(r"in block_(\d+), .*:(\d+)$", part(shown, "where"), re.M) == [
        (str(number), str(number + 1)) for number in numbers]


def test_cores_from_the_middle_of_a_change():
    """Block 1 goes and comes again. While the index moves its neighbours, one may be missing."""
    build_contexts()
    gdb(["break checkpoint", "run", "break *jitsym__index_apply", DUMP_CORES_IN_TWO_CALLS],
        ["./a.out", "1", "change"], words="")
    cores = sorted(Path().glob("core-*"))
    output = "".join(
        inspect([each for core in cores[first:first + CORES_IN_A_RUN] for each in (
            f"core-file {core}", section(core), "jitsym blocks", "echo gdb has\\n",
            "info functions ^block_")] + [section("end")], "a.out")
        for first in range(0, len(cores), CORES_IN_A_RUN))
    assert len(cores) > 3
    for core in cores:
        ours, gdbs = map(blocks_listed, part(output, core).split("gdb has"))
        assert ours == gdbs == sorted(set(ours)) and 0 in ours and {*ours} <= {0, 1, 2, 3}
        assert {*ours} & {2, 3}


@pytest.mark.parametrize("change", ["flush", "shift 4096 move 0-9 shift 0 generation 1"],
                         ids=["flush", "move"])
def test_breakpoints_after_an_attach_and_the_output_after_a_detach(change):
    script = f"add 0-9 wait run 5 {change} add-and-run 0-19 checkpoint remove 7 run 5 wait run 15"
    with Waiting(scriptjit(script), JITSYM="records") as process:
        commands = [each for place in ("block_5", "blocks.src:55", "block_15")
                    for each in (f"break {place}", NEVER_STOP)]
        output = inspect([*commands, "break checkpoint", release(process), "continue", PRINT_HITS,
                          section("blocks"), "info functions ^block_1.$", section("end"), "detach"],
                         "-p", process.pid)
        assert "hits [2, 2, 1, 1]" in output, output
        assert blocks_listed(part(output, "blocks").partition("\n")[2]) == [*range(10, 20)]
        assert process.process.stdout.readline().startswith("waiting")
        plain = inspect(["info functions ^block_"], "-p", process.pid, helper=False)
        assert not blocks_listed(plain)
        process.resume()
        assert process.process.wait(60) == 0


def test_the_switch_loses_no_hit_in_another_thread():
    script = "add 0-9999 wait start-runner 5000 add 10000 join-runner print-runs 5000"
    with Waiting(scriptjit(script), JITSYM="records") as process:
        output = inspect(["break block_5000", NEVER_STOP, release(process), "continue", PRINT_HITS],
                         "-p", process.pid)
        runs = re.search(r"ran (\d+) times", process.process.stdout.read())[1]
    assert f"hits [{runs}]" in output


def test_breakpoints_in_an_attached_rvjit():
    """`bottom` is in the middle of a call, and `half` has no code yet."""
    with Program([rvjit(), tree(), "wait"], JITSYM="") as emulator:
        wait_until(lambda: status_of(emulator.pid, "State") == "S")
        output = inspect([f"break tree.c:{line_of('tree.c', 'add')}", NEVER_STOP, "break half",
                          release(emulator), "continue", PRINT_HITS, "detach"], "-p", emulator.pid)
        assert emulator.finish() == 0 and "total=18 " in emulator.text
    assert "hits [4, 1]" in output, output


@pytest.mark.parametrize("way", ["patch", "handler", "reread"])
def test_a_patch_as_the_first_call_keeps_the_breakpoint(way):
    commands = ["break checkpoint", "run", f"source {built('src/python/jitsym-gdb.py')}",
                "break thunk", "break target",
                "python while gdb.selected_inferior().pid: gdb.execute('continue')"]
    output = gdb(commands, [built("tests/support/patchjit"), way, "start"], words="no-gdb,records")
    assert "results: 1 42 42\n" in output, output
    assert [function for function, _ in stops(output) if function != "checkpoint"] == [
        "thunk", "thunk", "target", "thunk", "target"]


def test_two_runs_of_a_stripped_program_without_the_gdb_output():
    program, *script = scriptjit("add-and-run 0-9")
    run([need("strip"), "-o", "stripped", program])
    output = gdb(["set environment JITSYM=records", "set disable-randomization off",
                  "break block_5", "run", "continue", "run", "run"],
                 ["./stripped", *script], helper=True)
    assert stops(output) == [("block_5", 51)] * 3
