"""The other hosts, cross-built without libdw. Slow, so only `./dev test --all` runs this."""
import re
import struct
import subprocess
import time
from pathlib import Path

import pytest

from support import jitdump
from support.debugger import frames, gdb, gdb_command
from support.tools import SOURCE, environment, need, run

MACHINES = {"i686": 3, "aarch64": 183, "riscv64": 243, "powerpc64": 21}
UNWOUND = "region 0\nbacktrace is right\ncleaned up\n"
COMMANDS = ["break answer", "continue", "bt", "next", "continue"]


def triple(cpu):
    return f"{cpu}-linux-gnu" + ("eabihf" if cpu == "arm" else "")


def cross_build(cpu):
    need(f"{triple(cpu)}-gcc")
    run([SOURCE / "configure", f"--host={triple(cpu)}", "--without-libdw", "--enable-werror"],
        timeout=300)
    run(["make", "-j2", "all", "tests/support/hostjit", "tests/support/hostunwind"], timeout=600,
        MAKEFLAGS="")
    needed = run([f"{triple(cpu)}-readelf", "-d", ".libs/libjitsym.so"]).stdout
    assert "libdw" not in needed and "libelf" not in needed
    Path("header.c").write_text("#include <jitsym.h>\n")
    run([f"{triple(cpu)}-gcc", "-Wpadded", "-Werror", f"-I{SOURCE}/include", "-c", "header.c"])
    return "tests/support/hostjit"


def emulated(cpu):
    return [need("qemu-" + cpu.replace("powerpc", "ppc")), "-L", f"/usr/{triple(cpu)}"]


def debug_emulated(cpu, program, commands):
    with subprocess.Popen([*emulated(cpu), "-g", "socket", program], stdout=subprocess.PIPE,
                          text=True,
                          env=environment(JITSYM="gdb,jitdump,catalog,no-merge")) as process:
        try:
            while not Path("socket").exists() and process.poll() is None:
                time.sleep(0.05)
            commands = [f"set sysroot /usr/{triple(cpu)}", "target remote ./socket", *commands]
            output = run([*gdb_command(commands, False, "gdb-multiarch"), program],
                         merge_output=True)
            return output.stdout + process.communicate(timeout=60)[0]
        finally:
            process.kill()


def check_unwinding(cpu):
    output = run([*([] if cpu == "i686" else emulated(cpu)), "tests/support/hostunwind"])
    assert output.stdout == ("region -95\n" if cpu == "riscv64" else UNWOUND)


def check_signed_return_addresses():
    program = "tests/support/hostunwind"
    for model in ("cortex-a57", "max"):  # without and with pointer authentication
        for way in ([], ["steps"], ["cfi"]):
            assert run([*emulated("aarch64"), "-cpu", model, program, *way]).stdout == UNWOUND
    Path("socket").unlink(missing_ok=True)
    output = debug_emulated("aarch64", program, ["break leave_thread", "continue", "bt 4", "kill"])
    assert [frame[0] for frame in frames(output)] == [
        "leave_thread", "function", "call_generated", "run_thread"]


@pytest.mark.parametrize("cpu", ["i686", "aarch64", "riscv64"])
def test_breakpoint_backtrace_and_jitdump(cpu):
    program = cross_build(cpu)
    if cpu == "i686":
        output = gdb(["starti", *COMMANDS], [program], words="gdb,jitdump")
    else:
        output = debug_emulated(cpu, program, COMMANDS)
    assert frames(output)[0] == ("answer", "answer.src", 1)
    assert [frame[0] for frame in frames(output)[1:]] == ["call_generated", "main"]
    assert "\n2\t" in output and "added 0, result 42, load_elf -95" in output
    assert struct.unpack_from("<I", jitdump.only_dump().read_bytes(), 12) == (MACHINES[cpu],)
    assert jitdump.loads()[1].lines[1][1:] == ("answer.src", 2)
    check_unwinding(cpu)
    if cpu == "aarch64":
        check_signed_return_addresses()


def test_the_helper_reads_a_32_bit_host():
    """ARM aligns 64-bit fields to 8 bytes, as i686 does not."""
    program = cross_build("arm")
    commands = ["source src/python/jitsym-gdb.py", "break answer", "continue", "jitsym blocks",
                "jitsym where $pc + 64", "continue"]
    output = debug_emulated("arm", program, commands)
    assert re.search(r"^0x\w+ +4 +0x123456789 +guest-0x123456789$", output, re.M), output
    assert "guest PC 0x123456789 in address space 7" in output
    assert "added 0, result 42" in output


def test_a_host_without_a_row_gives_names_and_lines():
    cross_build("powerpc64")
    run(["make", "tests/support/resolve"], MAKEFLAGS="")
    Path("symbols").write_text("100 8 function\n")
    output = run([*emulated("powerpc64"), "tests/support/resolve", "symbols", "text"],
                 stdin_text="104\n", JITSYM="gdb,jitdump").stdout
    assert output == "function+0x4\t\t0\n"
    listing = run([*emulated("powerpc64"), "src/tool/jitsym", "dump", jitdump.only_dump()]).stdout
    assert f"byte_order=big elf_machine={MACHINES['powerpc64']}" in listing
    assert "name=function+0x4" in listing


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("cpu", ["x86_64", "i686", "aarch64", "arm", "riscv64", "powerpc64"])
def test_the_stack_switch(cpu, level):
    run([need(f"{triple(cpu)}-gcc"), level, "-static", "-fstack-protector-all", "-D_GNU_SOURCE",
         f"-I{SOURCE}/src", SOURCE / "tests/support/programs/stack_switch.c"])
    qemu = need("qemu-" + cpu.replace("i686", "i386").replace("powerpc", "ppc"))
    assert run([qemu, "./a.out"]).stdout == \
        "called 1, on the other stack 1, blocked inside 1, blocked after 0\n"
    # Where the processor may have a shadow stack, that function would leak one each time.
    assert ("makecontext" in run(["nm", "a.out"]).stdout) == (cpu == "powerpc64")
