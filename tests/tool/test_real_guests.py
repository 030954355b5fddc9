"""rvjit runs ordinary programs, with the results that qemu-riscv64 gives."""
import signal

import pytest

from support.guests import build_guest
from support.oracle import sample_size
from support.real_guests import calculator, duktape, hosted
from support.tools import need, run, rvjit

CACHES = ["65536", "16000000"]


def as_under_qemu(command, status, cache=CACHES[-1], words="", **options):
    """Returns the output. No core is dumped."""
    limited = ["sh", "-c", 'ulimit -c 0; exec "$@"', "sh"]
    truth = run([*limited, need("qemu-riscv64"), *command], status, **options)
    ours = run([*limited, rvjit(), "--cache-size", cache, *command], status, JITSYM=words,
               **options)
    assert ours.stdout == truth.stdout
    assert ours.stderr.splitlines() == [line for line in truth.stderr.splitlines()
                                        if not line.startswith("qemu: ")]
    return ours.stdout + ours.stderr


def test_floating_point_and_atomics():
    guest = build_guest("riscv_extensions.c", "runtime.c", flags="-O1 -march=rv64gc")
    assert "fnmsub.d ft0, ft0, ft1, ft2=" in as_under_qemu([guest], 0)


@pytest.mark.parametrize("level", ["-O0", "-O2", "-Os"])
def test_glibc(level):
    output = as_under_qemu([hosted(level), "--help", "", "two words"], 4, stdin_text="typed\n",
                           GREETING="hello")
    assert "argument two words\nhello 7 typed\n" in output and "memory: 400" in output


def test_a_failed_assertion_aborts():
    output = as_under_qemu([hosted("-O2")], -signal.SIGABRT, stdin_text="\n", GREETING="")
    assert "Assertion `argc > 1' failed" in output


@pytest.mark.parametrize("cache", CACHES)
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_duktape(level, cache):
    # The small cache is flushed all the time, which makes each order cost far more.
    orders = sample_size(40, 400) if cache == CACHES[0] else 400
    output = as_under_qemu(duktape(level, orders), 0, cache, words="gdb")
    assert output.endswith("#388\n2001-09-09T01:46:40.000Z\n")


@pytest.mark.parametrize("cache", CACHES)
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_cxx(level, cache):
    output = as_under_qemu(calculator(level), 5, cache, words="gdb")
    assert output.startswith("1/2\n0.5\nfailed: division by zero\ninf\n")
