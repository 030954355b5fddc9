"""lldb reads the same interface."""
import re
from pathlib import Path

import pytest

from support.guests import build_guest, counts_in, line_of
from support.tools import SOURCE, built, need, run, rvjit


def lldb(commands, cache="1000000", words="gdb"):
    guest = build_guest("counted.c", "runtime.c")
    arguments = [word for command in commands for word in ("-o", command)]
    return run([need("lldb-19"), "--no-lldbinit", "--batch", *arguments, "--",
                rvjit(), "--cache-size", cache, guest], merge_output=True, JITSYM=words).stdout


@pytest.mark.parametrize("cache", ["1024", "1000000"])
def test_breakpoints_stop_as_often_as_the_guest_counts(cache):
    output = lldb(["breakpoint set -n leaf -G true", "breakpoint set -n branches -G true",
                   f"breakpoint set -f counted.c -l {line_of('counted.c', 'odd')} -G true",
                   "run", "breakpoint list -b"], cache)
    hits = [int(count) for count in re.findall(r"^\d: .*hit count = (\d+)", output, re.M)]
    counts = counts_in(output.replace("\r", ""))
    assert hits == [counts["leaf"], counts["split"], counts["odd"]]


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
    output = run(["lldb-19", "--no-lldbinit", "--batch", "-o", "breakpoint set -n countdown",
                  "-o", "run", "./a.out"], merge_output=True).stdout
    assert re.search(r"frame #0: .*countdown at hello.c:", output)
