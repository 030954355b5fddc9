"""Each guest architecture, in both debuggers: one gdb script prints the same as under qemu."""
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from support.architectures import NO_NUMBER, ROWS, build, numbered, record, replayjit
from support.debug import debug
from support.debugger import gdb, part, section, values
from support.oracle import IS_LARGE, SETTINGS, natively
from support.stacks import assert_guest_frames_are_true, names_in
from support.tools import GUESTS, SOURCE, need, run


def replayed(commands):
    return debug([*SETTINGS, *commands], replayjit())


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
          "break innermost", "continue", *LOOK, section("stack"), "bt full", section("pc"),
          "output/x (unsigned long)$pc", "echo \\n", section("list"), "print first.next->small",
          section("rest"), "x/6i $pc", "up", *LOOK, "x/3i $pc", "down", "next", "stepi", "bt",
          "finish", "step", *LOOK]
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
    true_output = natively(commands, ["guest"], row.qemu)
    truth = transcript(true_output)
    assert "sum = 11" in truth and "#1  <function called from gdb>" in truth
    assert "scale = 3" in truth or name == "x86_64"
    assert transcript(replayed(commands)) == truth

    output = gdb([f"jitsym break *{part(true_output, 'pc').strip()}", "run", section("stack"),
                  "bt full", section("list"), "guest print first.next->small"], replayjit(), True)
    assert_guest_frames_are_true(part(output, "stack"), part(true_output, "stack"))
    assert values(output) == values(part(true_output, "list")) == ["{3, 4}"]
    assert names_in(output)[-1] == "main"


def test_floats_of_x86_64():
    row = ROWS["x86_64"]._replace(compiler="gcc")
    build(row, "-O2")
    record(row, [], f"{row.registers}, 'the_end'")
    output = replayed(["break innermost", "continue", "info args", "finish", *CALL, "info args"])
    assert re.findall(r"^(?:scale|Value returned is \$1) = (.*)", output, re.M) == \
        ["3", "4.5", "2.5"], output


# Each guest stops in leaf(), below a frame that gdb unwinds in a special way.
LEAF = "__attribute__((noinline)) int leaf(volatile char *a, volatile char *b) { return *a + *b; }"
REALIGNED = LEAF + """
    __attribute__((noinline)) int middle(int n)
    { _Alignas(32) char fixed[32]; char sized[n]; *fixed = *sized = 2; return leaf(fixed, sized); }
    void entry(void) { middle(5); }"""
# Like the kernel's, the code that ends a handler has no frame rules. gdb knows its instructions.
SIGNAL_HANDLER = LEAF + r"""
    static long call(long number, long first, const void *second)
    {
        register long x8 __asm__("x8") = number, x0 __asm__("x0") = first;
        register long x1 __asm__("x1") = (long)second, x2 __asm__("x2") = 0, x3 __asm__("x3") = 8;
        __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
        return x0;
    }
    enum { KILL = 129, SIGACTION = 134, GETPID = 172, SIGALRM = 14, SA_RESTORER = 0x4000000 };
    void __kernel_rt_sigreturn(void);
    __asm__("nop; .globl __kernel_rt_sigreturn; __kernel_rt_sigreturn: mov x8, 139; svc 0");
    static void handler(int number) { leaf("a", "b"); }
    static const void *const action[4] = {handler, (void *)SA_RESTORER, __kernel_rt_sigreturn};
    void middle(void) { call(KILL, call(GETPID, 0, 0), (void *)SIGALRM); }
    void entry(void) { call(SIGACTION, SIGALRM, action); middle(); }"""
PLAIN = LEAF + """
    __attribute__((noinline)) int middle(int n) { char text[40]; return leaf(text, text + n) + n; }
    void __aeabi_unwind_cpp_pr0(void) {}
    void __aeabi_unwind_cpp_pr1(void) {}
    volatile int sink;
    void entry(void) { sink = middle(sink); }"""


@pytest.mark.parametrize("name, source, flags", [
    ("x86_64", REALIGNED, "-O0"), ("aarch64", SIGNAL_HANDLER, "-O0"),
    ("thumb", PLAIN, "-O2 -g0 -funwind-tables")], ids=["realigned", "signal", "exidx"])
def test_unusual_frames_in_jitsym_gdb(name, source, flags):
    row = ROWS[name]
    Path("guest.c").write_text(source)
    build(row, flags, "guest.c")
    truth = record(row, ["python top = value_of('$sp')", "break leaf", "continue", "bt",
                         section("pc"), "output/x (unsigned long)$pc"],
                   f"{row.registers}, 'leaf', stack_top=top")
    assert {"leaf", "middle", "entry"} <= set(names_in(truth))
    output = gdb([f"jitsym break *{part(truth, 'pc').split()[0]}", "run", "bt"], replayjit(), True)
    assert_guest_frames_are_true(output, truth)


@pytest.mark.parametrize("change", ["from memory", "stale"])
def test_a_guest_without_a_file_or_without_registers_in_jitsym_gdb(change):
    row = ROWS["aarch64"]
    build(row, "-O0")
    truth = record(row, ["break innermost", "continue", "bt"], f"{row.registers}, 'innermost'")
    trace = Path("trace").read_text()
    old, new = ("guest", "guest-bytes") if change == "from memory" else ("run", "run-stale")
    Path("trace").write_text(trace.replace(f"\n{old} ", f"\n{new} "))
    pc = trace.split()[-1]
    remove = ["shell rm guest"] * (change == "from memory")
    output = gdb([f"jitsym break *0x{pc}", "run", *remove, "bt"], replayjit(), helper=True)
    if change == "from memory":
        assert_guest_frames_are_true(output, truth)
    else:
        assert "innermost" in names_in(output)[0] and names_in(output)[-1] == "main"
        assert "outer" not in output and "sum=11" not in output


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
    assert values(output) == ["1", "12", "1", "34"], output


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
