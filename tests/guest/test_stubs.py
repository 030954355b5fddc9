"""The stubs of procedure linkage tables, against objdump and the calls that lead there."""
import re

import pytest

from support.debugger import frames, gdb
from support.guests import resolve, write_guest_blocks
from support.toolchains import CLANG
from support.tools import GUESTS, need, run, scriptjit

STUBS = ["first@plt", "second@plt", "_ZN5shape4areaEi@plt"]


def build(command):
    compiler, *flags = command.split()
    run([need(compiler), "-O0", "-nostdlib", "-shared", "-fPIC", *flags, "-o", "guest",
         GUESTS / "imports.c"])
    return "guest"


def call_targets(objdump):
    listing = run([need(objdump), "-d", "--disassemble=entry" if "llvm" not in objdump
                   else "--disassemble-symbols=entry", "guest"]).stdout
    return [int(address, 16) for address in re.findall(
        r"\t(?:call[ql]?|blx?|jalr?)\s.*?(?:0x)?(\w+) <(?!entry|__x86)", listing)]


@pytest.mark.parametrize("command, objdump", [
    ("gcc", "objdump"), ("gcc -Wl,-z,now", "objdump"), ("gcc -m32", "objdump"),
    ("gcc -s", "objdump"), ("gcc -fcf-protection -Wl,-z,ibtplt", "objdump"),
    (CLANG, "llvm-objdump"),
    ("riscv64-linux-gnu-gcc", "riscv64-linux-gnu-objdump"),
    (f"{CLANG} --target=i386-linux", "llvm-objdump"),
    (f"{CLANG} --target=aarch64-linux", "llvm-objdump"),
    (f"{CLANG} --target=aarch64-linux -mbranch-protection=standard -Wl,-z,pac-plt", "llvm-objdump"),
    (f"{CLANG} --target=armv7-linux-eabi", "llvm-objdump")])
def test_each_call_leads_to_its_stub(command, objdump):
    build(command)
    targets = call_targets(objdump)
    found, log = resolve(["guest"], [*targets, *(target + 4 for target in targets)])
    assert [name for name, _, _ in found.values()] == [*STUBS, *(f"{name}+0x4" for name in STUBS)]
    assert "error" not in log


def test_gdb_shows_a_stub_and_does_not_take_it_for_its_function(helper):
    build("gcc")
    blocks = write_guest_blocks([[target] for target in call_targets("objdump")])
    output = gdb(["break first@plt", "break second", "run", "bt", "continue"],
                 scriptjit(f"guest guest guest-blocks {blocks} run-guest-blocks"), helper)
    assert frames(output)[0][0] == "first@plt" and "exited normally" in output
