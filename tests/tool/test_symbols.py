"""`jitsym symbols`, and the word of JITSYM that brings a user's own file."""
import shutil
from pathlib import Path

import pytest

from support.debugger import gdb, stops
from support.guests import build_guest, functions
from support.jitdump import loads
from support.symbol_files import listed
from support.toolchains import build, expected
from support.tools import built, jitsym, run, rvjit, workload


@pytest.mark.parametrize("suffix, bias", [("", 0), ("@0x10000", 0x10000), ("@-1000", -0x1000)])
def test_addresses_get_their_names_and_lines(suffix, bias):
    wanted = expected(build("gcc -static"), bias)
    output = run([jitsym(), "symbols", "guest" + suffix, *(f"{pc:x}" for pc in wanted), "0x5"])
    assert output.stdout.splitlines() == [
        "# format: ELF; 3 functions",
        *(f"{pc:#010x} {name} at {file}:{line}" for pc, (name, file, line) in wanted.items()),
        "0x00000005 (no function)"]


def test_its_output_is_a_list_that_reads_the_same():
    guest = build_guest("counted.c", "runtime.c")
    Path("list").write_text(run([jitsym(), "symbols", guest]).stdout)
    assert listed("list")[1] == listed(guest)[1] == sorted(
        (pcs.start, pcs.stop - pcs.start, name) for name, pcs in functions(guest).items())


def test_a_name_cannot_steer_the_terminal():
    Path("list").write_text("1000 10 red\x1b[31m\n")
    output = run([jitsym(), "symbols", "list"]).stdout
    assert "red" in output and "\x1b" not in output


@pytest.mark.parametrize("arguments, status, cause", [
    ([], 2, "give a file"), (["missing"], 1, "No such file"), (["."], 1, "regular file"),
    (["missing", "main"], 2, "no 64-bit hex address")])
def test_mistakes(arguments, status, cause):
    assert cause in run([jitsym(), "symbols", *arguments], status).stderr


def stripped_workload():
    guest = built("examples/rvjit/guest/workload")
    run(["riscv64-linux-gnu-strip", "-o", "stripped", guest])
    return guest, [rvjit(), "stripped"]


def names_in_dump():
    return {load.name.split("+")[0] for load in loads()}


@pytest.mark.parametrize("word, shift", [("game.sym", 0), ("game.sym@0x1000", 0x1000)])
def test_a_user_brings_a_file_to_the_emulator(word, shift):
    guest, command = stripped_workload()
    Path("game.sym").write_text("".join(f"{pcs.start - shift:08X} my_{name},{4 * len(pcs):04X}\n"
                                        for name, pcs in functions(guest).items()))
    assert "game.sym" not in run(command, JITSYM=f"jitdump,symbols={word}").stderr
    assert {"my_main", "my_collatz_step"} <= names_in_dump()
    output = gdb(["break my_collatz_step", "run"], command, True, f"gdb,symbols={word}")
    assert " in my_collatz_step ()" in output


def test_a_users_elf_file_gives_lines_and_variables():
    guest, command = stripped_workload()
    shutil.copy(guest, "full")
    output = gdb(['break collatz_step if $guest("number == 2")', "run", "bt 1"], command, True,
                 "gdb,symbols=full")
    assert stops(output)[0][0] == "collatz_step" and "(number=2)" in output


def test_a_users_names_win_only_where_it_has_any():
    pcs = functions(built("examples/rvjit/guest/workload"))["collatz_step"]
    Path("mine").write_text(f"{pcs.start:x} {4 * len(pcs):#x} my_step\n")
    run(workload(), JITSYM="jitdump,symbols=mine")
    assert {"my_step", "main"} <= names_in_dump() and "collatz_step" not in names_in_dump()


def test_a_bad_file_is_said_and_the_emulator_goes_on():
    result = run(workload(), JITSYM="jitdump,symbols=missing")
    assert "missing: No such file" in result.stderr and "main" in names_in_dump()
