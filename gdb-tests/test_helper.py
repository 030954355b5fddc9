"""The helper script: what it announces, and its commands."""
import re
from pathlib import Path

import pytest

from support.debugger import count_hits, frames, gdb, gdb_command, gdb_on, runs_in, stops
from support.guests import addr2line, build_guest, counts_in, functions, line_of
from support.tools import built, jitsym, run, rvjit, scriptjit

COUNT_ARRIVALS = ["python arrivals = []", "python gdb.events.new_objfile.connect(arrivals.append)"]
PRINT_ARRIVALS = "python print('arrivals', len(arrivals))"


def arrivals_in(output):
    return int(re.search(r"^arrivals (\d+)", output, re.M)[1])


@pytest.mark.parametrize("place", ["block_99999", "blocks.src:999991", "blocks.src:999990",
                                   "-function block_99999", "-source blocks.src -line 999991"])
def test_100000_blocks_take_few_notifications(place):
    output = gdb([*COUNT_ARRIVALS, f"break {place}", "run", PRINT_ARRIVALS, "info line block_5"],
                 scriptjit("add-and-run 0-99999"), helper=True)
    assert stops(output) == [("block_99999", 999991)]
    assert arrivals_in(output) < 100
    assert 'Line 51 of "blocks.src"' in output
    # Newer gdbs call it a warning that the source file does not exist.
    assert "warning" not in output.replace("warning: 999991\tblocks.src: No such file", "")


def test_a_ring_takes_few_notifications():
    output = gdb([*COUNT_ARRIVALS, "break block_29999", "run", PRINT_ARRIVALS,
                  "info line block_20000", "info functions ^block_1....$"],
                 scriptjit("wrap 10000 add 0-9999 replace 10000-29999 run 29999"), helper=True)
    assert stops(output) == [("block_29999", 299991)]
    assert arrivals_in(output) < 100
    assert "Line 200001 " in output and "block_19999" not in output


def test_the_script_can_be_sourced_twice():
    source = f"source {built('src/python/jitsym-gdb.py')}"
    output = gdb([source, source, *COUNT_ARRIVALS, "break block_4999", "run", PRINT_ARRIVALS],
                 scriptjit("add-and-run 0-4999"))
    assert stops(output) == [("block_4999", 49991)] and arrivals_in(output) < 100


@pytest.mark.parametrize("version", ["12.1", "Red Hat Enterprise Linux 8.2-20.el8"])
def test_an_old_gdb_is_left_plain(version):
    source = f"source {built('src/python/jitsym-gdb.py')}"
    output = gdb([f"python gdb.VERSION = '{version}'", source, *COUNT_ARRIVALS,
                  "break block_199", "run", PRINT_ARRIVALS, "bt"], scriptjit("add-and-run 0-199"))
    assert output.count("jitsym: the helper needs gdb 13") == 1
    assert stops(output) == [("block_199", 1991)] and arrivals_in(output) >= 200
    assert frames(output)[-1][0] == "main"


def test_breakpoints_added_at_a_stop(helper):
    output = gdb(["tbreak block_300", "run", "break block_7", "break block_400",
                  "break block_8 if $rsi == 2", *["continue"] * 5],
                 scriptjit("add-and-run 0-499 run 0-300 spin 2 run 7-9"), helper)
    assert [function for function, _ in stops(output)] == [
        "block_300", "block_400", "block_7", "block_7", "block_8"]


def test_a_crash_in_a_block_that_was_never_announced(helper):
    output = gdb(["run", "bt", "continue"], scriptjit("add 0-499 crash-in 321"), helper)
    assert re.search(r"block_321 \(\) at blocks.src:3211\n(.*\n)+#0", output)
    assert frames(output)[-1][0] == "main"
    assert "terminated with signal SIGSEGV" in output


def test_breakpoint_commands_see_every_block_and_run_once(helper):
    script = "add 0 start-runner 0 add 1-99 checkpoint add 100-199 checkpoint join-runner"
    output = gdb(["tbreak checkpoint", "commands", "info line block_99", "break checkpoint",
                  "continue", "end", "run", "info line block_199", "show scheduler-locking"],
                 scriptjit(script), helper)
    assert re.findall(r"^Line (\d+) of", output, re.M) == ["991", "1991"]
    assert 'execution is "replay"' in output


def test_other_threads_stay_stopped_while_it_loads_blocks():
    output = gdb(["break checkpoint", "define hook-stop", "set $before = jit.runs[0]", "end", "run",
                  "print jit.runs[0] == $before", "info line block_999"],
                 scriptjit("add 0 start-runner 0 add 1-999 checkpoint"), helper=True)
    assert "$1 = 1\n" in output and "Line 9991" in output


def test_a_breakpoint_that_it_cannot_match_makes_it_announce_everything():
    output = gdb(['dprintf block_40,"passed\\n"', "break checkpoint", "run", "continue"],
                 scriptjit("add-and-run 0-49 checkpoint run 40"), helper=True)
    assert output.count("passed\n") == 2
    assert output.count("announcing every block") == 1


def test_without_a_temporary_folder_it_says_so_and_announces_everything():
    commands = ["python import tempfile; tempfile.tempdir = 'missing'", "break checkpoint", "run",
                "break block_3", "continue"]
    output = gdb(commands, scriptjit("add 0-9 checkpoint add 10 run 3"), helper=True)
    assert "TMPDIR cannot hold them" in output
    assert stops(output)[-1] == ("block_3", 31)


def test_its_temporary_files_go_and_their_folder_stays_text():
    folder = Path("a 'b\\ \"$(touch made)")
    folder.mkdir()
    commands = ["break checkpoint", "run", "info line block_9", "continue", "info line block_8"]
    output = run(gdb_on(commands, scriptjit("add 0-9 checkpoint flush add 8 checkpoint"), True),
                 TMPDIR=str(folder.resolve())).stdout
    assert "Line 91 " in output and "Line 81 " in output
    assert not list(folder.iterdir()) and not Path("made").exists()


def test_a_second_run_and_a_forked_child():
    hits, output = count_hits(["block_70"], scriptjit("add 0-49 fork add-and-run 50-99 "
                                                      "print-runs 70"),
                              first=["tbreak block_60", "run", "starti"], helper=True)
    assert hits == [1] and runs_in(output)[-2:] == [1, 1]


def test_breakpoints_on_existing_code_stop_in_a_second_run():
    commands = ["tbreak leaf", "run", "break late", "break report", "break branches", "disable 4",
                "enable once 3", "continue", "continue", "run", "continue"]
    command = gdb_command(commands, helper=True)
    guest = build_guest("counted.c", "runtime.c")
    output = run([*command, "--", rvjit(), guest], merge_output=True).stdout
    assert [function for function, _ in stops(output)] == ["leaf", "late", "report", "late"]


def test_blocks_and_where():
    guest = build_guest("counted.c", "runtime.c")
    leaf = functions(guest)["leaf"]
    output = gdb(["tbreak leaf", "run", "set $leaf = $pc", "break late", "continue",
                  "jitsym blocks leaf", "echo all\\n", "jitsym blocks", "jitsym where",
                  "jitsym where $leaf"], [rvjit(), guest], helper=True)
    only_leaf, _, everything = output.partition("all\n")
    assert re.findall(r"^0x\w+ +\d+ +(\w+) +(\S+)$", only_leaf, re.M) == [(hex(leaf[0]), "leaf")]
    assert "rvjit_prologue (permanent)" in everything and "branches+0x" in everything
    found = re.findall(r"is in (\w+), .* guest PC (\w+), .*:(\d+)$", output, re.M)
    assert [(name, int(line)) for name, _, line in found] == [
        ("late", line_of("counted.c", "late")), ("leaf", line_of("counted.c", "leaf first"))]
    for name, pc, line in found:
        assert int(pc, 16) in functions(guest)[name]
        assert addr2line(guest, [int(pc, 16)])[int(pc, 16)][1] == int(line)


def test_names_stay_text():
    program = [*scriptjit("name"), "a\x1b[2J\nshell touch made", *"add 0 checkpoint".split()]
    output = gdb(["break checkpoint", "run", "echo asked\\n", "jitsym blocks",
                  "jitsym where jit.executable"], program, helper=True).partition("asked\n")[2]
    assert output.count(r"a\x1b[2J\x0ashell touch made") == 2 and "\x1b" not in output


def test_where_outside_every_block():
    output = gdb(["break checkpoint", "run", "jitsym where"], scriptjit("add 0 checkpoint"),
                 helper=True, status=1)
    assert "No live block holds 0x" in output


@pytest.mark.parametrize("cache", ["1024", "1000000"])
@pytest.mark.parametrize("first", [[], ["tbreak rvjit_prologue", "run"]],
                         ids=["pending", "running"])
def test_break_at_a_guest_pc_without_symbols(first, cache):
    pc = functions(build_guest("counted.c", "runtime.c"))["leaf"][3]
    guest = build_guest("counted.c", "runtime.c", flags="-O0 -s")
    hits, output = count_hits([f"jitsym break *{pc:#x}"], [rvjit(), "--cache-size", cache, guest],
                              first=first, helper=True)
    assert hits == [counts_in(output)["leaf"]]


def test_break_at_a_translated_guest_pc_with_a_condition():
    guest = build_guest("counted.c", "runtime.c")
    pc = functions(guest)["leaf"][1]
    output = gdb([f"jitsym break *{pc:#x} if a0 == 5", "run", "print a0", "delete",
                  f"jitsym break *{pc:#x} + 4 if a0 == 9", "continue", "print a0", "jitsym where"],
                 [rvjit(), guest], helper=True)
    assert "$1 = 5\n" in output and "$2 = 9\n" in output
    assert f"guest PC {pc + 4:#x}," in output


def test_help():
    commands = ["guest", *(f"jitsym {name}" for name in "blocks where break bt symbol".split()),
                "jitsym guest-file"]
    output = gdb([f"help {command}" for command in commands], ["true"], helper=True)
    assert [command for command in commands if f"Usage: {command} " not in output] == []


def test_a_missing_gdb_is_named():
    result = run([jitsym(), "gdb", "--", "true"], 127, GDB="no-such-gdb")
    assert "no-such-gdb is not installed" in result.stderr


def test_breakpoints_stay_enabled_when_the_program_ends():
    commands = ["tbreak leaf", "run", "break late", "tbreak syscalls_run",
                *["continue"] * 3, "run"]
    command = gdb_command(commands, helper=True)
    output = run([*command, "--", rvjit(), build_guest("counted.c", "runtime.c")],
                 merge_output=True).stdout
    assert "exited normally" in output
    assert stops(output)[-1][0] == "late"


def test_no_warning_follows_a_stop_among_several_locations():
    commands = ["break leaf", "run", "print 1", "break late", "info line branches", "bt",
                "delete 1", "continue", "print 2"]
    output = gdb(commands, [rvjit(), build_guest("counted.c", "runtime.c")], helper=True)
    assert [function for function, _ in stops(output)] == ["leaf", "late"]
    assert "warning" not in output
