"""The example emulator."""
import os
import re
from pathlib import Path

import pytest

from support.guests import build_guest, functions
from support.tools import GUESTS, built, need, run, rvjit


@pytest.mark.parametrize("cache", ["256", "4096", "1000000"])
@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-O3", "-Os"])
def test_results_equal_a_native_builds(level, cache):
    run([need("cc"), "-o", "native", GUESTS / "arithmetic.c"])
    guest = build_guest("arithmetic.c", "runtime.c", flags=level)
    result = run([rvjit(), "--cache-size", cache, guest], 42)
    assert (result.stdout, result.stderr) == (run(["./native"], 42).stdout, "")


def test_the_shipped_guest():
    output = run([rvjit(), built("examples/rvjit/guest/workload")]).stdout
    assert "primes below 2000000: 148933\n" in output and "below 500000: 449\n" in output


@pytest.mark.parametrize("code, message", [
    (".word 0x00b5352f", r"unsupported instruction 0x00b5352f \(atomic\)"),
    ("ebreak", r"unsupported instruction 0x00100073 \(ebreak\)"),
    ("ecall", "unsupported system call 214"),
])
def test_what_it_lacks_is_named_with_the_guest_pc(code, message):
    Path("start.s").write_text(f".globl _start\n_start: li a7, 214\n{code}\n.size _start, 8\n")
    guest = build_guest("start.s")
    pc = functions(guest)["_start"][1]
    assert re.search(f"{message} at guest PC {pc:#x}\n", run([rvjit(), guest], 125).stderr)


@pytest.mark.parametrize("arguments, status, message", [
    ([], 2, "usage:"),
    (["--cache-size", "4k", "guest"], 2, "--cache-size takes a number of bytes"),
    (["missing"], 125, "missing: No such file"),
    (["/bin/sh"], 125, "not a static 64-bit RISC-V executable"),
])
def test_bad_arguments(arguments, status, message):
    assert message in run([rvjit(), *arguments], status).stderr


def test_with_every_output_off_the_library_opens_nothing():
    guest = build_guest("counted.c", "runtime.c")
    trace = [need("strace"), "-e", "trace=%file", rvjit(), guest]
    assert run(trace).stderr.count(f'"{guest}", O_RDONLY') == 1
    assert os.listdir() == ["guest"]
    assert run(trace, JITSYM="gdb").stderr.count(f'"{guest}", O_RDONLY') == 2
