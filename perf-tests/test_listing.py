"""The listing of guest instructions, in perf and in gdb, against objdump."""
import re
from collections import Counter
from pathlib import Path

import pytest

from support.debugger import gdb
from support.guests import build_guest, functions, instructions
from support.profiler import by_function, jitsym_record, record, report, samples, stock_inject
from support.real_guests import callers, hosted
from support.stacks import frames_in
from support.tools import run, rvjit, workload

LINE = re.compile(r"^(?:\d+\t)?(0x\w+) <(.*)\+(\d+)>:  (.*)$", re.M)


def listing():
    [path] = Path().glob("jit-source*/**/guest-listing.s")
    return path.read_text().splitlines()


def comparable(text):
    """Without what objdump alone shows: rounding modes, orderings, and CSRs' names."""
    text = re.sub(r"\.(aq|rl|aqrl)\b|,(rne|rtz|rdn|rup|rmm)$|(?<=^fence) .*", "", text)
    for number, name in enumerate(["fflags", "frm", "fcsr"], 1):
        text = text.replace(f",{name},", f",{number:#x},")
    return text.replace("0x", "")


def extensions():
    return build_guest("riscv_extensions.c", "runtime.c", flags="-O1 -march=rv64g -mabi=lp64d")


@pytest.mark.parametrize("make_guest, share_run", [(extensions, 1), (lambda: hosted("-O2"), 0.25)])
def test_each_line_is_one_instruction_that_ran_as_objdump_reads_it(make_guest, share_run):
    guest = make_guest()
    run([rvjit(), "--cache-size", "8192", guest], None, JITSYM="jitdump,listing,source-files")
    lines = [LINE.fullmatch(line) for line in listing()]
    shown = {int(line[1], 16): comparable(line[4]) for line in lines}
    truth = instructions(guest)
    assert 1000 < len(shown) == len(lines) < share_run * len(truth)
    whole = {pc: comparable(truth[pc]) for pc in shown if not truth[pc].startswith("c.")}
    assert {pc: shown[pc] for pc in whole} == whole
    assert "(unknown)" not in shown.values()


@pytest.mark.parametrize("way", ["record", "stock", "image"])
def test_perf_shows_the_hot_instruction(way):
    if way == "record":
        path = jitsym_record([], workload(), JITSYM="listing")
    else:
        record(workload(), ("image" if way == "image" else "jitdump") + ",listing,source-files")
        path = "raw.data" if way == "image" else stock_inject()
    counts = Counter()
    for count, place in report(path, "srcline"):
        if place.startswith("guest-listing.s:"):
            counts[LINE.fullmatch(listing()[int(place.partition(":")[2]) - 1])[2]] += count
    symbols = by_function(samples(path))
    assert all(counts[name] == symbols[name] > 0 for name in ("is_prime", "collatz_step"))
    if way == "record":
        shown = run(["perf", "annotate", "-i", path, "--stdio", "-s", "is_prime"]).stdout
        assert re.search(r"0x\w+ <is_prime\+\d+>:  remu ", shown)


def test_gdb_lists_it_and_shows_the_guests_frames_below():
    guest, *arguments = callers(1)
    once = functions(guest)["once"].start
    output = gdb(["break once", "run", "step", "bt", "echo listed\\n", "list"],
                 [rvjit(), guest, *arguments], True, "listing")
    stepped, listed = output.split("listed\n")
    visited = [int(line[0], 16) for line in LINE.findall(stepped)]
    assert visited == [pc for pc in instructions(guest) if pc >= once][:2]
    own, guests = frames_in(stepped)[:2]
    assert (own.name, own.is_guest) == ("once", False) and "guest-listing.s:" in own.text
    assert (guests.name, guests.is_guest) == ("once", True) and "callers.cc:" in guests.text
    assert set(visited) < {int(line[0], 16) for line in LINE.findall(listed)}


def test_plain_gdb_lists_it_from_its_file():
    guest = build_guest("counted.c", "runtime.c")
    output = gdb(["break leaf", "run", "step"], [rvjit(), guest], words="gdb,listing,source-files")
    start = functions(guest)["leaf"].start
    assert [int(line[0], 16) for line in LINE.findall(output)] == [start, start + 4]
