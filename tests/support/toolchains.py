"""One small guest as any toolchain builds it, and what llvm-nm and llvm-addr2line say of it."""
import re

from support.guests import resolve
from support.tools import GUESTS, need, run

CLANG = "clang -fuse-ld=lld"


def build(command, output="guest", **variables):
    compiler, *flags = command.split()
    run([need(compiler), "-g", "-O1", "-nostdlib", "-Wl,-e,entry", *flags, "-o", output,
         GUESTS / "portable.c"], **variables)
    return output


def expected(guest, bias=0, dynamic=False):
    """{pc: (name, file, line)} for every byte of every function."""
    listing = run([need("llvm-nm"), "-S", *(["-D"] if dynamic else []), guest]).stdout
    names = {}
    for start, size, name in re.findall(r"^(\w+) (\w+) [tT] (\w+)$", listing, re.M):
        for offset in range(int(size, 16)):
            names[(int(start, 16) & ~1 if "thumb" in guest else int(start, 16)) + offset] = (
                f"{name}+{offset:#x}" if offset else name)
    assert "entry" in names.values()
    places = run([need("llvm-addr2line"), "-e", guest],
                 stdin_text="".join(f"{pc:#x}\n" for pc in names)).stdout
    found = re.findall(r"^(.*):(\d+)", places, re.M)
    return {pc + bias: (name, file if int(line) else "", int(line))
            for (pc, name), (file, line) in zip(names.items(), found, strict=True)}


def compare(guest, wanted=None, *arguments, **variables):
    wanted = wanted or expected(guest)
    assert resolve([guest, *arguments], wanted, **variables) == (wanted, "")
