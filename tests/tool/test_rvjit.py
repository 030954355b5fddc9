"""The example emulator."""
import errno
import os
import shutil
import signal
from pathlib import Path

import pytest

from support.dynamic_guests import SYSROOT, compile_for_riscv, dynamic_guest
from support.guests import build_guest, functions
from support.jitdump import loads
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
    (["/bin/sh"], 125, "not a 64-bit RISC-V executable"),
])
def test_bad_arguments(arguments, status, message):
    assert message in run([rvjit(), *arguments], status).stderr


def test_with_every_output_off_the_library_opens_nothing():
    guest = build_guest("counted.c", "runtime.c")
    trace = [need("strace"), "-e", "trace=%file", rvjit(), guest]
    assert run(trace, JITSYM="off").stderr.count(f'"{guest}", O_RDONLY') == 1
    assert os.listdir() == ["guest"]
    assert run(trace, JITSYM="gdb").stderr.count(f'"{guest}", O_RDONLY') == 2


def as_under_qemu(command, status, options=(), **variables):
    truth = run([need("qemu-riscv64"), "-L", SYSROOT, *command], status, **variables)
    ours = run([rvjit(), *options, *command], status, **variables)
    assert (ours.stdout, ours.stderr) == (truth.stdout, truth.stderr)
    return ours.stdout


@pytest.mark.parametrize("flags, program_flags, options", [
    ([], [], []),
    (["-O2"], ["-no-pie"], ["--relocate", "--cache-size", "4096"]),
    (["-Wl,-z,separate-code,-z,now"], [], ["--sysroot", SYSROOT]),
], ids=["position-independent", "fixed", "separate code"])
def test_shared_libraries_and_plugins_that_take_turns(flags, program_flags, options):
    command = dynamic_guest(*flags, program_flags=program_flags)
    lines = run([rvjit(), *options, *command], 7).stdout.splitlines()
    assert lines.count("the same address") == 2
    # QEMU does not use an address again so soon.
    truth = run([need("qemu-riscv64"), "-L", SYSROOT, *command], 7).stdout.splitlines()
    assert lines == [line.replace("another", "the same") for line in truth]


def test_code_is_named_by_the_library_that_is_there_now():
    run([rvjit(), *dynamic_guest()], 7, JITSYM="jitdump")
    names = [load.name for load in loads()]
    assert [name for name in names if name.endswith("_step")] == \
        ["red_step", "blue_step", "red_step"]
    assert {"main", "scale", "qsort_r", "_dl_debug_state"} <= set(names)


def test_cxx_with_the_shared_standard_library():
    Path("guest.cc").write_text("""
        #include <cstdio>
        #include <stdexcept>
        #include <string>
        thread_local int calls = 40;
        int main() {
            try { calls++, std::stoi("none"); }
            catch (const std::logic_error &error) { std::puts(error.what()); }
            return calls;
        }""")
    assert as_under_qemu([compile_for_riscv("guest", "guest.cc", compiler="g++")], 41) == "stoi\n"


def test_a_position_independent_guest_without_an_interpreter():
    """The dynamic linker is one, and it runs the program that it is given."""
    guest = compile_for_riscv("guest", GUESTS / "hosted.c", "-lm")
    command = [f"{SYSROOT}/lib/ld-linux-riscv64-lp64d.so.1", guest, "word"]
    output = as_under_qemu(command, 2, ["--sysroot", SYSROOT], stdin_text="typed\n", GREETING="hi")
    assert "argument word\nhi 7 typed\n" in output


def test_a_sysroot_hides_the_hosts_files_and_must_have_the_interpreter():
    Path("guest.c").write_text("""
        #include <errno.h>
        #include <fcntl.h>
        #include <unistd.h>
        int main(void) {
            return access("/only-in-root", R_OK) == 0 && access("/dev/null", R_OK) == 0 &&
                   open((char *)8, O_RDONLY) < 0 ? errno : 0;
        }""")
    command = [rvjit(), "--sysroot", "root", compile_for_riscv("guest", "guest.c")]
    assert "needs /lib/ld-linux-riscv64-lp64d.so.1, which" in run(command, 125).stderr
    os.makedirs("root/lib")
    for name in ["ld-linux-riscv64-lp64d.so.1", "libc.so.6"]:
        shutil.copy(f"{SYSROOT}/lib/{name}", "root/lib")
    Path("root/only-in-root").touch()
    run(command, errno.EFAULT)


@pytest.mark.parametrize("ending", ["munmap(code, 4096)", "mprotect(code, 4096, PROT_READ)"])
def test_a_guests_own_code_runs_as_it_is_now_and_only_while_it_is_there(ending):
    Path("guest.c").write_text(f"""
        #include <stdio.h>
        #include <sys/mman.h>
        int main(void) {{
            unsigned *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            for (unsigned i = 1; ; i++) {{
                if (i <= 3) {{
                    code[0] = i << 20 | 0x513, code[1] = 0x8067; /* li a0, i; ret */
                    __builtin___clear_cache(code, code + 2);
                }} else if (i > 4 || {ending} != 0) {{
                    return 0;
                }}
                dprintf(1, "%d", ((int (*)(void))code)());
            }}
        }}""")
    result = run([rvjit(), compile_for_riscv("guest", "guest.c")], 125)
    assert result.stdout == "123" and "no instruction at guest PC" in result.stderr
