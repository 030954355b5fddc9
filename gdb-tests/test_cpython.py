"""CPython's trampolines in `jitsym gdb`. JITSYM_CPYTHON names version 3.13 or later."""
import os
from pathlib import Path

import pytest

from support.debugger import gdb, part, section
from support.runtimes import NOTE_PIDS, in_order


@pytest.mark.parametrize("option", ["perf", "perf_jit"])
def test_callers_and_a_breakpoint(option):
    python = os.environ.get("JITSYM_CPYTHON") or pytest.skip("JITSYM_CPYTHON is not set")
    Path("work.py").write_text("""import os, signal
def inner(n):
    for i in range(200 * n):  # pushes this function out of the jitdump's buffer
        eval(str(i))
    if n: os.kill(os.getpid(), signal.SIGTRAP)
def outer(n): inner(n)
outer(1)
outer(0)
""")
    output = gdb([NOTE_PIDS, "run", "bt", "break inner", "continue", section("hit"), "bt"],
                 [python, "-X", option, "work.py"], helper=True)
    wanted = ["py::inner", "py::outer", "py::<module>", "Py_BytesMain"]
    assert in_order(output, *wanted) == in_order(part(output, "hit"), *wanted) == wanted
