"""The two example emulators in each of their modes, and guests that build for both."""
import os
from collections import namedtuple

from support.console import MIPS_FLAGS, build_mips_guest, console
from support.guests import build_guest
from support.tools import GUESTS, need, run, rvjit

CXX_FLAGS = ["-x", "c++", "-fno-exceptions", "-fno-rtti"]


class Example(namedtuple("Example", "name options")):
    @property
    def is_mips(self):
        return self.name == "console"

    @property
    def architecture(self):
        return "mips" if self.is_mips else "riscv64"

    def __str__(self):
        return "".join([self.name, *self.options])

    def command(self, *guest):
        return [console() if self.is_mips else rvjit(), *self.options, *guest]

    def build(self, source, level="-O0", language="c"):
        """A freestanding guest from support/guests, whose stack is at a fixed address."""
        flags = ["-g", level, *(CXX_FLAGS if language == "c++" else []), "-c", GUESTS / source]
        if not self.is_mips:
            run([need("riscv64-linux-gnu-gcc"), "-march=rv64imc", "-mabi=lp64", "-ffreestanding",
                 "-fno-pic", *flags, "-o", "g.o"])
            return build_guest("riscv_start.S", os.path.abspath("g.o"))
        # Debian's gcc for MIPS has its C++ compiler in another package.
        compiler = ([need("clang++"), "--target=mips-linux-gnu", "-w"] if language == "c++"
                    else [need("mips-linux-gnu-gcc")])
        run([*compiler, *MIPS_FLAGS, *flags, "-o", "g.o"])
        return build_mips_guest("g.o")


def example(words):
    name, *options = words.split()
    return Example(name, tuple(options))


RVJIT, CONSOLE = example("rvjit"), example("console")
