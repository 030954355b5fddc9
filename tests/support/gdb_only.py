"""programs/gdb_only.c, a JIT that talks only to gdb, and objects for it to load."""
from pathlib import Path

from support.tools import SOURCE, need, run

PROGRAMS = SOURCE / "tests" / "support" / "programs"
HOOK = PROGRAMS / "gdb_hook.c"
LOOP_LINE = 3
LOOP = """static inline __attribute__((always_inline)) void count(long turns)
{
    for (volatile long turn = 0; turn < turns; turn++) {}
}
void NAME(long turns)
{
    volatile char frame[200];
    frame[0] = 0;
    count(turns);
}
"""


def build_object(name):
    """NAME.o, whose function spends its time in an inlined call, and has no frame pointer."""
    Path(f"{name}.c").write_text(LOOP.replace("NAME", name))
    run([need("cc"), "-g", "-O2", "-fno-stack-protector", "-fomit-frame-pointer", "-c",
         f"{name}.c"])


def build_jit(output, *flags):
    """One of the flags must bring the hook."""
    run([need("cc"), "-g", "-O1", "-D_GNU_SOURCE", "-pthread", "-o", output,
         PROGRAMS / "gdb_only.c", *flags, "-ldl"])


def build_hook_library(output, *flags):
    """Stripped, so the hook is only in .dynsym."""
    run([need("cc"), "-O1", "-shared", "-fPIC", "-s", "-o", output, HOOK, *flags])
