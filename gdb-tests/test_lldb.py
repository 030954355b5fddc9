"""lldb reads the same interface."""
import re
from pathlib import Path

import pytest

from support.debugger import PROGRAM_OUTPUT
from support.guests import build_guest, counts_in, line_of
from support.objects import llvm_example
from support.tools import SOURCE, built, need, run, rvjit

SKIP_HOST_DEBUG_FILES = "settings set symbols.enable-external-lookup false"


def lldb_on(commands, program, words="gdb"):
    """Returns what lldb prints, then what the program does."""
    PROGRAM_OUTPUT.write_text("")
    commands = [f"settings set target.output-path {PROGRAM_OUTPUT}", *commands]
    arguments = [word for command in commands for word in ("-o", command)]
    return run([need("lldb-19"), "--no-lldbinit", "--batch", "-O", SKIP_HOST_DEBUG_FILES,
                *arguments, "--", *program],
               merge_output=True, JITSYM=words).stdout + PROGRAM_OUTPUT.read_text()


def lldb(commands, cache="1000000", words="gdb"):
    guest = build_guest("counted.c", "runtime.c")
    return lldb_on(commands, [rvjit(), "--cache-size", cache, guest], words)


@pytest.mark.parametrize("cache", ["1024", "1000000"])
def test_breakpoints_stop_as_often_as_the_guest_counts(cache):
    output = lldb(["breakpoint set -n leaf -G true", "breakpoint set -n branches -G true",
                   f"breakpoint set -f counted.c -l {line_of('counted.c', 'odd')} -G true",
                   "run", "breakpoint list -b"], cache)
    hits = [int(count) for count in re.findall(r"^\d: .*hit count = (\d+)", output, re.M)]
    counts = counts_in(output)
    assert hits[:2] == [counts["leaf"], counts["split"]]
    # A full cache may cut a line in two, and lldb stops in each block that has a part of it.
    assert counts["odd"] <= hits[2] <= counts["odd"] * (2 if cache == "1024" else 1)


@pytest.mark.parametrize("words", ["gdb", "gdb,lldb"])
def test_backtrace(words):
    inner = line_of("counted.c", "inner last")
    output = lldb([f"breakpoint set -f counted.c -l {inner}", "run", "bt"], words=words)
    backtrace = output.partition("(lldb) bt")[2]
    assert re.search(rf"frame #0: .*inner\S* at counted.c:{inner}", backtrace)
    assert re.search(r"frame #2: .*branches\S* at counted.c", backtrace)
    assert re.search(r"frame #3: .*`cache_run", backtrace) and "`main" in backtrace


def test_blocks_are_seen_when_libllvm_is_loaded_first():
    """It has its own copy of the JIT interface. lldb-19 itself depends on it."""
    [llvm] = re.findall(r"=> (\S*/libLLVM\S*)", run(["ldd", need("lldb-19")]).stdout)
    folder = Path(built(".libs/libjitsym.so")).parent
    run([need("cc"), "-g", f"-I{SOURCE}/include", SOURCE / "examples/hello.c",
         "-Wl,--no-as-needed", llvm, f"-L{folder}", f"-Wl,-rpath,{folder}", "-ljitsym"])
    output = lldb_on(["breakpoint set -n countdown", "run"], ["./a.out"])
    assert re.search(r"frame #0: .*countdown at hello.c:", output)


def test_a_language_jits_inlined_calls_variables_and_source():
    program = [built("examples/calc"), "square(x) = x * x", "f(n) = square(n + 1)", "f(4)"]
    output = lldb_on(["breakpoint set -n square", "run", "bt", "frame variable"], program,
                     "gdb,source-files")
    assert re.search(r"frame #0: .*\[inlined\] square\(x=5\) at .*eval 1>:1", output), output
    assert re.search(r"frame #1: .*f\(n=4\) at .*eval 2>:1\s+frame #2: .*toplevel", output)
    assert re.search(r"-> 1\s+square\(x\) = x \* x", output)


def test_variables_that_move_or_change_their_type():
    output = lldb_on(["breakpoint set -f script -l 3", "run", "frame variable"],
                     [built("tests/support/langjit"), "variables"])
    values = dict(re.findall(r"^\(.*\) (\w+) = (?:0x\w+ )?(.*?)\r?$", output, re.M))
    assert values == {"moving": "1", "text": '"hello"', "ratio": "2.5", "truth": "true",
                      "late": "2", "dynamic": "2.5", "r1": "2"}


def test_a_region_gives_lldb_its_frames():
    output = lldb_on(["breakpoint set -n helper", "run", "bt"],
                     [built("tests/support/langjit"), "plain"], "off")
    assert re.search(r"frame #1: .*generated_code.*\n.*call_generated.*\n.*`main", output), output


def test_a_jits_own_object():
    line = line_of("compiled.c", "in square")
    output = lldb_on([f"breakpoint set -f compiled.c -l {line}", "run", "bt", "up",
                      "frame variable *tally"], llvm_example("-O1"))
    assert re.search(rf"frame #0: .*square\(side=1\) at compiled.c:{line}", output), output
    assert re.search(r"frame #1: .*middle.*\s+frame #2: .*entry", output) and "llvm.c" in output
    assert re.search(r"\*tally = [({]\s*sum = 0,?\s+calls = 0", output)
