"""Each row of the table of ABIs, on a guest that qemu has stopped."""
import re
import struct
from pathlib import Path

import pytest

from support.debugger import gdb
from support.guests import line_of
from support.oracle import IS_LARGE, natively
from support.stacks import SHOW_STOP, Tally, stops_in
from support.tools import GUESTS, built, need, run


def numbered(prefix, first_number, count, size=8, suffix=""):
    return [(f"{prefix}{index}{suffix}", first_number + index, size) for index in range(count)]


X86 = "rax rdx rcx rbx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15".split()
# The target, and each register's expression in gdb, DWARF number and size.
ARCHITECTURES = {
    "riscv64": ("riscv64-linux-gnu",
                [*numbered("x", 0, 32), *numbered("f", 32, 32, suffix=".double")]),
    "aarch64": ("aarch64-linux-gnu", [*numbered("x", 0, 31), ("sp", 31, 8),
                                      *numbered("v", 64, 32, suffix=".d.u[0]")]),
    "x86_64": ("x86_64-linux-gnu", [*((name, number, 8) for number, name in enumerate(X86)),
                                    *numbered("xmm", 17, 16, suffix=".v2_int64[0]")]),
    "arm": ("arm-linux-gnueabihf",
            [*numbered("r", 0, 15, 4), *numbered("d", 256, 16, suffix=".u64")])}
SNAPSHOTS = """python
import struct
def save_memory(file, name):
    start = int(gdb.parse_and_eval("(unsigned long)" + name)) // 4096 * 4096
    with open(f"memory-{start:x}", "wb") as pages:
        try:
            for page in range(2):
                pages.write(gdb.selected_inferior().read_memory(start + 4096 * page, 4096))
        except gdb.MemoryError:
            pass
    print("memory", f"{start:x} memory-{start:x}", file=file)

def snapshot(number, registers):
    with open(f"snapshot-{number}", "w") as file:
        for name, dwarf_number, size in registers:
            value = gdb.parse_and_eval("$" + name)
            if name.endswith("double"):
                value, = struct.unpack("Q", struct.pack("d", float(value)))
            bits = int(value) % 2**(8 * size)
            print(f"register own_{dwarf_number} {dwarf_number} {size} {bits:x}", file=file)
        # On x86-64, a leaf function's variables lie up to 128 bytes below the stack pointer.
        for name in () if number else ("$sp - 128", "&first"):
            save_memory(file, name)
        print("pc", f"{gdb.selected_frame().pc():x}", file=file)
end"""
LOOK = ["python show_stop()", "print first.number", "print first.next != 0"]


def build(compiler, target, level):
    command = [need("clang"), f"--target={target}", "-fuse-ld=lld"] if compiler == "clang" \
        else [need(f"{target}-gcc")]
    run([*command, "-g", *level.split(), "-static", "-nostdlib", "-Wl,-e,entry", "-fno-pie", "-o",
         "guest",
         *(["-mno-relax"] if "riscv" in target else []), "-fno-stack-protector",
         GUESTS / "chain.c"])


def stop_natively(architecture, finishes=0):
    registers = ARCHITECTURES[architecture][1]
    commands = [SHOW_STOP, SNAPSHOTS, f"break chain.c:{line_of('chain.c', 'innermost')}",
                "continue",
                f"python snapshot(0, {registers})", *(LOOK if not finishes else ())]
    for number in range(1, finishes + 1):
        # gdb 13 crashes on `finish` with a double under qemu-x86_64.
        commands += ["up", "tbreak *$pc", "continue", f"python snapshot({number}, {registers})"]
    return natively(commands, ["guest"], architecture)


def frozen(commands, base=0, *words):
    program = [built("tests/support/frozenjit"), "guest", hex(base), *words]
    return gdb([SHOW_STOP, "run", *commands], program, helper=True)


def values_in(output):
    return re.findall(r"^\$\d = (.*)", output, re.M)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", ["clang", "gcc"] if IS_LARGE else ["clang"])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_callers_and_values(architecture, compiler, level):
    build(compiler, ARCHITECTURES[architecture][0], level)
    true_output, output = stop_natively(architecture), frozen(LOOK)
    [truth], [ours], tally = stops_in(true_output), stops_in(output), Tally()
    assert [name for name, _ in ours.frames] == ["innermost", "walk", "walk", "entry"]
    assert ours.frames == truth.frames[:4] and ours.host_frames[-1] == "main"
    assert ("scale", "3") in ours.values[0]
    # Under qemu's stub, gdb reads x86-64's vector registers as zero.
    for values in [*truth.values, *ours.values] if architecture == "x86_64" else ():
        values[:] = [(name, value) for name, value in values if name not in ("scale", "narrow")]
    tally.add(truth, ours)
    assert not tally.wrong and not tally.lost and tally.equal >= 8
    assert values_in(output) == values_in(true_output) == ["11", "1"]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_results(architecture):
    build("clang", ARCHITECTURES[architecture][0], "-O0")
    stop_natively(architecture, finishes=2)
    output = frozen(["finish", "finish"])
    assert re.findall(r"^Value returned is \$\d = (.*)", output, re.M) == ["-33.5", "65"]


@pytest.mark.parametrize("architecture", ["aarch64", "arm"])
def test_pointers_at_another_base(architecture):
    build("clang", ARCHITECTURES[architecture][0], "-O0")
    stop_natively(architecture)
    output = frozen(["print record->number", "up 2", "print *record",
                     "print $host(record->next)->letter",
                     "print record->small[1]"], 2**40)
    values = values_in(output)
    assert (values[0], *values[2:]) == ("-22", "98 'b'", "2") and "number = 11," in values[1]


@pytest.mark.parametrize("word, message", [
    ("mmu", "no callers or variables for guest: guests with an MMU are not supported"),
    ("stale", "<guest stack ends: the registers are not current here>")])
def test_what_cannot_be_right_is_not_shown(word, message):
    build("clang", "aarch64-linux-gnu", "-O0")
    stop_natively("aarch64")
    output = frozen(["bt", "info args"], 0, word)
    assert message in output and "walk" not in output and "sum = -11" not in output
    assert re.search(r"^#\d+ .* main \(", output, re.M)


@pytest.mark.parametrize("target, reason", [
    ("aarch64_be-linux-gnu", "big-endian guests are not supported"),
    ("i686-linux-gnu", "the ABI of ELF machine 3 with 32 bits is not known")])
def test_other_guests_are_refused(target, reason):
    build("clang", target, "-O0")
    header = Path("guest").read_bytes()
    [entry] = struct.unpack_from(">Q" if "_be" in target else "<I", header, 24)
    Path("snapshot-0").write_text(f"register sp 31 8 0\npc {entry:x}\n")
    output = frozen(["bt", "bt"])
    assert output.count(reason) == 1 and \
        re.search(r"^#0 .*entry \(\) at .*\n#1 .* run_block", output, re.M)


def test_a_guest_that_was_loaded_from_memory():
    build("clang", "aarch64-linux-gnu", "-O0")
    stop_natively("aarch64")
    assert values_in(frozen(["shell rm guest", "up", "print own"], 0, "bytes")) == ["-4"]


def test_split_dwarf():
    build("clang", "aarch64-linux-gnu", "-O0 -gsplit-dwarf")
    stop_natively("aarch64")
    assert list(Path().glob("*.dwo")) and values_in(frozen(["up", "print own"])) == ["-4"]
