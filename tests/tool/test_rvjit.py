"""The example emulator."""
import errno
import os
import signal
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


def guest_of(code):
    Path("start.s").write_text(f".globl _start\n_start: li a7, 220\n{code}\n.size _start, 8\n")
    return build_guest("start.s")


@pytest.mark.parametrize("word", [0x00000000, 0x02000057, 0xc0002573, 0x06000053, 0x2800302f],
                         ids=["illegal", "vector", "cycle counter", "quad", "no atomic"])
def test_what_it_lacks_is_named_with_the_guest_pc(word):
    guest = guest_of(f".word {word}")
    pc = functions(guest)["_start"][1]
    message = f"unsupported instruction {word:#010x} at guest PC {pc:#x}\n"
    assert run([rvjit(), guest], 125).stderr.endswith(message)


def test_other_system_calls_return_enosys():
    run([rvjit(), guest_of("ecall; neg a0, a0; li a7, 93; ecall")], errno.ENOSYS)


def test_a_trap_is_a_signal():
    run(["sh", "-c", 'ulimit -c 0; exec "$@"', "sh", rvjit(), guest_of("ebreak")], -signal.SIGTRAP)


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
    assert run(trace, JITSYM="off").stderr.count(f'"{guest}", O_RDONLY') == 1
    assert os.listdir() == ["guest"]
    assert run(trace, JITSYM="gdb").stderr.count(f'"{guest}", O_RDONLY') == 2
