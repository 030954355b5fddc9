"""The guest architectures, and traces that let replayjit stand for an emulator of each.

The guest is stepped under qemu, and what each instruction changes is written to a trace.
replayjit plays that back as an emulator would.
"""
from typing import NamedTuple

from support.oracle import natively
from support.tools import GUESTS, SOURCE, built, need, run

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


def build(row, level, source=GUESTS / "few_calls.c"):
    compiler, *options = row.compiler.split()
    run([need(compiler), *options, "-g", *level.split(), "-static", "-nostdlib", "-Wl,-e,entry",
         "-fno-pie", "-fno-stack-protector", "-o", "guest", source])


def record(row, first_commands, arguments):
    """Writes the file `trace`, and returns what gdb has printed. See record_trace.py."""
    recorder = SOURCE / "tests" / "support" / "record_trace.py"
    return natively([f"source {recorder}", *first_commands, f"python record({arguments})"],
                    ["guest"], row.qemu)


def replayjit():
    return [built("tests/support/replayjit"), "trace", f"{BASE:x}"]
