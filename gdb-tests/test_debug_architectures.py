"""Each guest architecture of `jitsym debug`, against qemu's stub.

The guest is stepped under qemu, and what each instruction changes is written to a trace.
replayjit plays that back as an emulator would. One gdb script must then print the same on both.
"""
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from support.debugger import gdb_command
from support.oracle import IS_LARGE, SETTINGS, natively
from support.tools import GUESTS, SOURCE, built, jitsym, need, run

NO_NUMBER = 0xffff
BASE = 2**40


def numbered(names, first):
    """These get names that mean nothing, so only their DWARF numbers can identify them."""
    return [(name, f"own_{number}", number) for number, name in enumerate(names.split(), first)]


def bank(prefix, count, first_number, first_index=0):
    return numbered(" ".join(f"{prefix}{first_index + i}" for i in range(count)), first_number)


def named(**names):
    """The stub's name, and the emulator's. These have no number."""
    return [(stubs, ours, NO_NUMBER) for stubs, ours in names.items()]


# Like many emulators, these declare few registers besides those that hold variables.
RISCV = [*numbered("ra sp gp tp t0 t1 t2 fp s1 a0 a1 a2 a3 a4 a5 a6 a7", 1), *bank("s", 10, 18, 2),
         *named(t3="x28", t4="T4"), *bank("ft", 8, 32), *bank("fs", 2, 40), *bank("fa", 8, 42)]
AARCH64 = [*bank("x", 30, 0), *named(x30="LR"), *numbered("sp", 31), *bank("v", 10, 64)]
ARM = [*bank("r", 13, 0), *named(sp="r13"), *numbered("lr", 14), *bank("d", 18, 256)]
X86_64 = [*numbered("rax rdx rcx rbx rsi rdi rbp rsp", 0), *bank("r", 7, 8, 8), *named(r15="R15"),
          *bank("xmm", 16, 17)]
I386 = [*numbered("eax ecx edx ebx esp ebp esi", 0), *named(edi="EDI"), *bank("st", 8, 11),
        *bank("xmm", 8, 21)]
MIPS = [*bank("raw", 31, 0), *named(raw31="ra"), *numbered("raw34 raw33", 64),
        *bank("raw", 32, 32, 38), *named(raw70="FCR31")]
POWERPC = [*bank("r", 32, 0), *bank("f", 32, 32), *numbered("lr ctr", 108), *named(cr="CR")]
SH = [*bank("r", 16, 0), *numbered("pr", 17), *named(macl="MACL"), *numbered("fpul", 23),
      *bank("fr", 16, 25)]


class Row(NamedTuple):
    qemu: str
    compiler: str
    registers: list
    is_default: bool = False


def clang(target, options=""):
    return f"clang --target={target} -fuse-ld=lld {options}"


ARMV7 = "-march=armv7-a -mfpu=neon"
ROWS = {
    "riscv64": Row("riscv64", clang("riscv64-linux-gnu", "-mno-relax"), RISCV, True),
    "riscv32": Row("riscv32", "riscv64-linux-gnu-gcc -march=rv32gc -mabi=ilp32d -mno-relax", RISCV),
    "aarch64": Row("aarch64", clang("aarch64-linux-gnu"), AARCH64, True),
    "aarch64_be": Row("aarch64_be", clang("aarch64_be-linux-gnu"), AARCH64),
    "arm": Row("arm", clang("arm-linux-gnueabihf", ARMV7), ARM),
    "thumb": Row("arm", clang("arm-linux-gnueabihf", f"{ARMV7} -mthumb"), ARM),
    "mixed": Row("arm", clang("arm-linux-gnueabihf", f"{ARMV7} -DMIXED"), ARM, True),
    "armeb": Row("armeb", f"arm-linux-gnueabihf-gcc -mbig-endian {ARMV7}", ARM),
    # gdb cannot use the vector registers as qemu's stub describes them. See test_floats_of_x86_64.
    "x86_64": Row("x86_64", "gcc -Ddouble=long", X86_64, True),
    "i386": Row("i386", "gcc -m32", I386),
    "mips": Row("mips", "mips-linux-gnu-gcc -mfp32", MIPS, True),
    "mipsel": Row("mipsel", "mips-linux-gnu-gcc -EL -mfp32", MIPS),
    "mipsn32": Row("mipsn32", "mips-linux-gnu-gcc -march=mips3 -mabi=n32", MIPS),
    "mipsn32el": Row("mipsn32el", "mips-linux-gnu-gcc -EL -march=mips64r2 -mabi=n32", MIPS),
    "mips64": Row("mips64", "mips-linux-gnu-gcc -march=mips64r2 -mabi=64 -mno-abicalls", MIPS),
    "mips64el": Row("mips64el", "mips-linux-gnu-gcc -EL -march=mips3 -mabi=64 -mno-abicalls", MIPS),
    "ppc": Row("ppc", "powerpc64-linux-gnu-gcc -m32", POWERPC, True),
    "ppc64": Row("ppc64", "powerpc64-linux-gnu-gcc", POWERPC),
    "ppc64le": Row("ppc64le", clang("powerpc64le-linux-gnu"), POWERPC),
    "sh4": Row("sh4", "sh4-linux-gnu-gcc", SH),
    "sh4eb": Row("sh4eb", "sh4-linux-gnu-gcc -mb -Wl,-EB,-m,shlelf_linux", SH)}


@pytest.fixture(autouse=True)
def plain_processor(request, monkeypatch):
    """With SVE, which qemu has by default, its stub shows other vector registers."""
    if "aarch64" in request.node.name:
        monkeypatch.setenv("QEMU_CPU", "cortex-a57")


def build(row, level):
    compiler, *options = row.compiler.split()
    run([need(compiler), *options, "-g", level, "-static", "-nostdlib", "-Wl,-e,entry", "-fno-pie",
         "-fno-stack-protector", "-o", "guest", GUESTS / "portable.c"])


def record(row, first_commands, arguments):
    recorder = SOURCE / "tests" / "support" / "record_trace.py"
    natively([f"source {recorder}", *first_commands, f"python record({arguments})"], ["guest"],
             row.qemu)


def replayed(commands, base=BASE):
    options = gdb_command([*SETTINGS, *commands], False, "gdb-multiarch")[1:]
    return run([jitsym(), "debug", *options, "--", built("tests/support/replayjit"), "trace",
                f"{base:x}"], merge_output=True).stdout


def command_to_show(name):
    if name.startswith("raw"):
        number = int(name[3:])
        name = {33: "lo", 34: "hi", 70: "fsr"}.get(number) or \
            (f"r{number}" if number < 32 else f"f{number - 38}")
    # Descriptions differ in which members a vector has, and in the name of MIPS's fsr.
    member = {"xmm": ".uint128", "v": ".d.u", "fsr": ""}.get(name.rstrip("0123456789"))
    return f"info registers {name}" if member is None else f"print/x ${name}{member}"


def shown(registers):
    return [command_to_show(name) for name, _, _ in registers]


LOOK = ["bt", "info args", "info locals"]
SCRIPT = ["echo @start\\n", "break outer", "continue", *LOOK, "print *record->next",
          "break innermost", "continue", *LOOK, "x/6i $pc", "up", *LOOK, "x/3i $pc", "down", "next",
          "stepi", "bt", "finish", "step", *LOOK]
# The replay cannot run a call. It shows that gdb can set one up, and take it back.
CALL = ["delete", "set print frame-arguments none", "break *innermost", """python
try:
    gdb.execute("call innermost(&first, 77, 2.5)")
except gdb.error as error:
    print(error)
end""", "bt"]
TAKE_BACK = ["up", "return", "bt"]


def transcript(output):
    assert "@start\n" in output and "@end\n" in output, output
    return output.partition("@start\n")[2].partition("@end\n")[0].splitlines()


@pytest.mark.parametrize("level", ["-O0", "-O2"] if IS_LARGE else ["-O2"])
@pytest.mark.parametrize("name", [name for name, row in ROWS.items() if row.is_default or IS_LARGE])
def test_the_same_as_the_stub(name, level):
    row = ROWS[name]
    build(row, level)
    record(row, [], f"{row.registers}, 'the_end'")
    # qemu 7.2's stub loses writes to SuperH's r0 to r7, and reverses those to armeb's floats.
    arguments = [] if name in ("sh4", "sh4eb", "armeb") else shown(row.registers)
    commands = [*SCRIPT, *shown(row.registers), *CALL, *arguments, *TAKE_BACK, "echo @end\\n"]
    truth = transcript(natively(commands, ["guest"], row.qemu))
    assert "sum = 11" in truth and "#1  <function called from gdb>" in truth
    assert "scale = 3" in truth or name == "x86_64"
    assert transcript(replayed(commands)) == truth


def test_floats_of_x86_64():
    row = ROWS["x86_64"]._replace(compiler="gcc")
    build(row, "-O2")
    record(row, [], f"{row.registers}, 'the_end'")
    output = replayed(["break innermost", "continue", "info args", "finish", *CALL, "info args"])
    assert re.findall(r"^(?:scale|Value returned is \$1) = (.*)", output, re.M) == \
        ["3", "4.5", "2.5"], output


class Threaded(NamedTuple):
    row: str
    compiler: str
    pointer: list  # what to declare besides the row's registers
    is_default: bool = False


# Most of qemu's stubs lack the thread pointer, so the guest keeps a copy of it.
POINTER = "*thread_pointer"
THREADED = [
    Threaded("riscv64", "riscv64-linux-gnu-gcc", [], True),
    Threaded("x86_64", "gcc", numbered(POINTER, 58), True),
    Threaded("i386", "i686-linux-gnu-gcc", [(POINTER, "gs_base", NO_NUMBER)]),
    Threaded("aarch64", "aarch64-linux-gnu-gcc", [(POINTER, "TPIDR_EL0", NO_NUMBER)]),
    Threaded("arm", "arm-linux-gnueabihf-gcc", [(POINTER, "tpidruro", NO_NUMBER)]),
    Threaded("mips", "mips-linux-gnu-gcc", [(POINTER, "UserLocal", NO_NUMBER)]),
    Threaded("mips64el", "mips64el-linux-gnuabi64-gcc", [(POINTER, "tls", NO_NUMBER)]),
    Threaded("ppc", "powerpc-linux-gnu-gcc", []),
    Threaded("ppc64", "powerpc64-linux-gnu-gcc", [])]


@pytest.mark.parametrize("case", [case for case in THREADED if case.is_default or IS_LARGE],
                         ids=lambda case: case.row)
def test_thread_local_variables(case, monkeypatch):
    """qemu's stub cannot find them, so the truth is where the guest itself says that they are."""
    row, compiler, source = ROWS[case.row], need(case.compiler), GUESTS / "thread_local.c"
    run([compiler, "-g", "-DLIBRARY", "-shared", "-fpic", "-o", "library.so", source])
    run([compiler, "-g", "-no-pie", "-o", "guest", source, Path("library.so").resolve()])
    root = Path(run([compiler, "-print-file-name=libc.so.6"]).stdout.strip()).resolve().parents[1]
    monkeypatch.setenv("QEMU_LD_PREFIX", "/" if case.compiler == "gcc" else str(root))
    monkeypatch.setenv("QEMU_SET_ENV", f"LD_LIBRARY_PATH={root}/lib")
    record(row, ["break the_end", "continue"],
           f"{row.registers + case.pointer}, 'the_end', 'maps'")
    output = replayed(["print &in_program == program_address", "print in_program",
                       "print &in_library == library_address", "print in_library"])
    assert re.findall(r"^\$\d = (.*)", output, re.M) == ["1", "12", "1", "34"], output


DECODER = """
#include "tool/serve/architectures/rows.h"
#include <stdio.h>
int main(int argc, char **argv)
{
    unsigned char code[4];
    while (fread(code, sizeof code, 1, stdin))
        printf("%zu\\n", ROWS[0].delayed_branch_size(code, argv[1][0] == 'b'));
}"""
# Every opcode, with every value of each field that can make it a branch.
MIPS_WORDS = [opcode << 26 | field for opcode in range(64) for value in range(32)
              for field in (value << 21, value << 16, value, value + 32)]
SH_WORDS = [word << 16 | word for word in range(2**16)]
DELAYED = {"mips": (MIPS_WORDS, "mips-linux-gnu", "mips:4000", 4, r"j.*|b(?!reak).*"),
           "sh": (SH_WORDS, "sh4-linux-gnu", "sh4", 2, r"b[rs][ar]f?|b[tf]\.s|jmp|jsr|rt[se]")}


@pytest.mark.parametrize("order", ["big", "little"])
@pytest.mark.parametrize("family", DELAYED if IS_LARGE else ["mips"])
def test_delay_slots_follow_the_branches_that_objdump_sees(family, order):
    words, target, machine, size, branches = DELAYED[family]
    Path("code").write_bytes(b"".join(word.to_bytes(4, order) for word in words))
    run([need("gcc"), f"-DROWS={family}_rows", f"-I{SOURCE}/src", f"-I{SOURCE}/include", "-o",
         "decoder", SOURCE / f"src/tool/serve/architectures/{family}.c", "-xc", "-"],
        stdin_text=DECODER)
    sizes = run(["sh", "-c", f"./decoder {order} <code"]).stdout.split()
    listing = run([need(f"{target}-objdump"), "-Dz", "-bbinary", f"-m{machine}",
                   f"--endian={order}", "--no-show-raw-insn", "code"]).stdout
    names = re.findall(r"^ *[0-9a-f]*[048c]:\t(\S+)", listing, re.M)
    assert len(names) == len(sizes) == len(words)
    # What objdump knows only as a word, or as some coprocessor's, is no valid instruction.
    wrong = {name for name, found in zip(names, sizes) if not re.fullmatch(r"\.word|c\d", name) and
             int(found) != (size if re.fullmatch(branches, name) else 0)}
    assert not wrong and str(size) in sizes
