"""A RISC-V program with a shared library and two plug-ins, built in the scratch folder."""
import os

from support.tools import GUESTS, need, run

SYSROOT = "/usr/riscv64-linux-gnu"


def compile_for_riscv(output, *arguments, compiler="gcc"):
    run([need(f"riscv64-linux-gnu-{compiler}"), "-g", "-o", output, *arguments])
    return os.path.abspath(output)


def dynamic_guest(*flags, program_flags=()):
    """The command, which uses the red plug-in, the blue one and the red one again."""
    shared = ["-shared", "-fPIC"]
    compile_for_riscv("libscale.so", *shared, *flags, GUESTS / "dynamic_library.c")
    red, blue = (compile_for_riscv(f"{name}.so", *shared, *flags, f"-DSTEP={name}_step",
                                   f"-DAMOUNT={amount}", GUESTS / "dynamic_plugin.c")
                 for name, amount in [("red", 11), ("blue", 13)])
    program = compile_for_riscv("guest", *flags, *program_flags, GUESTS / "dynamic_main.c",
                                "-L.", "-lscale", "-Wl,-rpath,$ORIGIN")
    return [program, red, blue, red]
