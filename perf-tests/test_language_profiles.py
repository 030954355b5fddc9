"""What a language JIT can say, in perf."""
import os
import re
from pathlib import Path

import pytest

from support import jitdump
from support.profiler import inject, jitsym_record, quietly, record, report, stacks
from support.tools import built, run

NOBODY = 65534
LIBRARY = """cube(x) =
  x * x * x * x * x * x * x * x * x * x * x * x;
fib(n) = n < 2
  ? cube(n)
  : fib(n - 1) + fib(n - 2);
unused(n) = fib(n)"""


def calc(expression="fib(33)"):
    return [built("examples/calc"), LIBRARY, expression]


def test_inlined_calls_are_frames_and_frame_pointer_code_unwinds_by_its_tables():
    # perf's buffer holds some 30 of these samples, so they have to come slowly.
    path = jitsym_record(["--call-graph", "dwarf,16384", "-F", "500"], calc("fib(38)"))
    found = [names for names, _ in stacks(path, "--inline") if "fib" in names]
    in_cube = [names for names in found if names[0] == "cube"]
    assert len(in_cube) > len(found) / 10 > 10 and all(names[1] == "fib" for names in in_cube)
    assert [names for names in found if "toplevel" not in names or "main" not in names] == []


def test_a_source_is_annotated_after_the_process_has_ended():
    record(calc(), "jitdump")
    assert inject() == ""
    assert "<eval 1>:2" in [line for _, line in report("out.data", "srcline")[:3]]
    listing = quietly(["perf", "annotate", "-i", "out.data", "--stdio", "fib"])
    assert re.search(r": +(\d+ +)?x \* x \* x", listing), listing


def test_a_declared_function_is_in_no_file():
    run([built("examples/calc"), LIBRARY, "fib(1)"], JITSYM="jitdump")
    assert [load.name for load in jitdump.loads()] == ["toplevel", "fib"]


@pytest.mark.parametrize("options", [[], ["--by-module"]])
def test_inject_keeps_out_of_what_others_can_write(options):
    """The names come from the contents, so another user's run in a shared folder makes the same."""
    record(calc(), "jitdump")
    inject(*options)
    planted = [*Path().glob("jit-source-*"), *Path().glob("jit-code-*")]
    for path in planted:
        for file in [path] if path.is_file() else path.iterdir():
            file.write_text("theirs")
        if os.geteuid() == 0:
            os.chown(path, NOBODY, NOBODY)
        else:
            path.chmod(0o777)
    inject(*options)
    files = [file for path in planted for file in ([path] if path.is_file() else path.iterdir())]
    assert len(files) > 1 and {file.read_bytes() for file in files} == {b"theirs"}
    assert "<eval 1>:2" in [line for _, line in report("out.data", "srcline")[:3]]
