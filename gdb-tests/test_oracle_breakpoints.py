"""Breakpoints on real guests stop where those of a native debugger do, and as often."""
import re
from pathlib import Path

import pytest

from support.debugger import count_hits, stops
from support.guests import write_guest_blocks
from support.oracle import FLUSHING, IS_LARGE, ROOMY, both_ways, counting, counts_of, emulated
from support.oracle import function_names, natively, sample_size, source_lines
from support.real_guests import calculator, duktape
from support.tools import need, run, scriptjit

GUESTS = {"duktape": lambda level: duktape(level, orders=15), "calculator": calculator}
LEVELS = ["-O0", "-O2"]
BUILDS = [(name, level) for name in GUESTS for level in LEVELS] if IS_LARGE else \
    [("duktape", "-O2"), ("calculator", "-O0")]
# gdb looks up every breakpoint for each block that holds one, so a sample goes in batches.
BATCH = 25
WAYS_TO_NAME_A_PLACE = [
    "break numbers::Fraction::operator+", "break operator/", "break Fraction::Fraction",
    "break numbers::Fraction::Fraction(long, long)", "break calculator::StackMachine<double>::pop",
    "break StackMachine<numbers::Fraction>::pop()", "break pop", "break calculator.cc:obey",
    "break calculator.cc:numbers::operator<<", "break -source calculator.cc -function pop",
    "break -qualified calculator::StackMachine<double>::run", "break std::gcd<long, long>",
    "break gcd", 'dprintf obey,"obeyed\\n"', "rbreak calculator.cc:^numbers::",
    # These have no DWARF.
    "break __cxa_throw", "break strtol", "break std::ostream::operator<<(int)",
    "break std::ios_base::ios_base"]


@pytest.fixture(params=BUILDS, ids="".join)
def guest(request):
    name, level = request.param
    return GUESTS[name](level)


def differences(commands, guest):
    """{(command, cache): (the oracle's count, ours)}. The small sample flushes for a few only."""
    found, ran = {}, 0
    for first in range(0, len(commands), BATCH):
        batch = commands[first:first + BATCH]
        truth = counts_of(natively(counting(batch), guest))
        ran += sum(map(bool, truth))
        for cache, count in [(ROOMY, len(batch)), (FLUSHING, len(batch) if IS_LARGE else 5)]:
            ours = counts_of(emulated(counting(batch[:count]), guest, cache))
            found |= {(command, cache): pair for command, pair in
                      zip(batch, zip(truth[:count], ours, strict=True)) if pair[0] != pair[1]}
    assert ran >= len(commands) // 10
    return found


def test_functions(guest):
    names = function_names(guest[0], seed=1, count=sample_size(10, 50))
    assert differences([f"break '{name}'" for name in names], guest) == {}


def test_lines(guest):
    lines = source_lines(guest[0], seed=1, count=sample_size(20, 300))
    assert differences([f"break {line}" for line in lines], guest) == {}


@pytest.mark.parametrize("level", LEVELS)
def test_every_way_to_name_a_place(level):
    truth, ours = both_ways(counting(WAYS_TO_NAME_A_PLACE), calculator(level))
    assert counts_of(ours) == counts_of(truth) and sum(map(bool, counts_of(truth))) >= 15
    assert ours.count("obeyed\n") == truth.count("obeyed\n") > 0
    assert "announcing every block" not in ours


def test_plain_gdb_counts_functions_too():
    script = counting(["break numbers::Fraction::operator+", "break pop", "break gcd"])
    truth, ours = both_ways(script, calculator("-O2")[:2], helper=False)
    assert counts_of(ours) == counts_of(truth) and all(counts_of(truth))


@pytest.mark.parametrize("level", LEVELS)
def test_temporary_and_relative_breakpoints(level):
    commands = ["tbreak Fraction::operator/", "continue", "tbreak calculator.cc:95", "continue",
                "break +2", "tbreak -1", *["continue"] * 4]
    truth, ours = both_ways(commands, calculator(level), cache=FLUSHING)
    assert stops(ours) == stops(truth) and len(stops(truth)) == 6
    assert "warning" not in ours


SHOW_INLINE_FRAMES = """python
def show():
    frames = [gdb.newest_frame()]
    while frames[-1].type() == gdb.INLINE_FRAME:
        frames.append(frames[-1].older())
    print("@frames", ", inlined into ".join(frame.name() for frame in frames))
    if gdb.execute("complete jitsym", to_string=True):
        gdb.execute("jitsym where")
gdb.events.stop.connect(lambda event: show())
end"""


def test_frames_and_where_have_the_oracles_names(guest):
    names = function_names(guest[0], seed=2, count=sample_size(10, 25))
    script = [SHOW_INLINE_FRAMES, *(f"tbreak '{name}'" for name in names),
              "while $_isvoid($_exitcode)", "continue", "end"]
    truth, ours = both_ways(script, guest)
    expected = re.findall(r"^@frames (.*)", truth, re.M)
    assert re.findall(r"^@frames (.*)", ours, re.M) == expected and len(expected) >= 3
    assert re.findall(r" is in (.*), in the block at ", ours) == expected


@pytest.mark.parametrize("options", [[], ["-C"]], ids=["mangled", "demangled"])
def test_names_from_a_text_list(options, helper):
    guest = calculator("-O0")[0]
    Path("list").write_text(run([need("riscv64-linux-gnu-nm"), "-S", *options, guest]).stdout)
    listing = run(["riscv64-linux-gnu-nm", "-C", guest]).stdout
    names = ["numbers::Fraction::operator+(", "calculator::StackMachine<double>::pop(",
             "std::gcd<long, long>(", "numbers::Fraction::Fraction("]
    pcs = [int(re.search(rf"^(\w+) W (\S+ )*{re.escape(name)}", listing, re.M)[1], 16)
           for name in names]
    places = ["numbers::Fraction::operator+",
              "numbers::Fraction::operator+(numbers::Fraction const&) const",
              "StackMachine<double>::pop", "pop", "calculator::StackMachine<double>::pop()",
              "gcd<long, long>", "numbers::Fraction::Fraction(long, long)"]
    places += [] if options else ["operator+(numbers::Fraction const&) const"]
    script = f"list list guest-blocks {write_guest_blocks([pc] for pc in pcs)} run-guest-blocks"
    assert count_hits(places, scriptjit(script), helper=helper)[0] == [1] * len(places)
