"""What a language JIT can say, in perf."""
import re

from support import jitdump
from support.profiler import inject, jitsym_record, quietly, record, report, stacks
from support.tools import built, run

LIBRARY = """cube(x) =
  x * x * x * x * x * x * x * x * x * x * x * x;
fib(n) = n < 2
  ? cube(n)
  : fib(n - 1) + fib(n - 2);
unused(n) = fib(n)"""


def calc():
    return [built("examples/calc"), LIBRARY, "fib(33)"]


def test_inlined_calls_are_frames_and_frame_pointer_code_unwinds_by_its_tables():
    path = jitsym_record(["--call-graph", "dwarf,16384"], calc())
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
