"""Breakpoints through merges, removals and flushes, against the blocks' own counts."""
import pytest

from support import jitdump
from support.debugger import addresses_in, count_hits, frames, gdb, runs_in, stops
from support.tools import scriptjit

AT_CHECKPOINT = ["tbreak checkpoint", "run"]
COUNT_ENTRIES = "python print('entries', sum('in-memory' in o.filename for o in gdb.objfiles()))"
LAYOUTS = {
    "packed": "stride 21",
    "gaps": "stride 200",
    "pages apart": "stride 12288",
    "threads' regions": "regions 4",
    "shuffled": "shuffled 1",
}


def entries_in(output):
    return [int(line.split()[1]) for line in output.splitlines() if line.startswith("entries ")]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_merging_loses_no_hit(layout, helper):
    script = f"{layout} add-and-run 0-599 run 0-599 print-runs 3 print-runs 300 print-runs 599"
    # Without a catalog, a pending line is exact only if no later line comes before it.
    middle = "block_300" if "shuffled" in layout else "blocks.src:3003"
    hits, output = count_hits(["block_3", middle, "block_599"], scriptjit(script), helper=helper)
    assert hits == runs_in(output) == [2, 2, 2]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_entries_stay_few(layout):
    output = gdb([*AT_CHECKPOINT, COUNT_ENTRIES, "info line block_777"],
                 scriptjit(f"{layout} add 0-999 checkpoint"))
    assert entries_in(output)[0] < 60
    assert 'Line 7771 of "blocks.src"' in output


def test_merging_can_be_switched_off():
    output = gdb([*AT_CHECKPOINT, COUNT_ENTRIES], scriptjit("add 0-99 checkpoint"),
                 words="gdb,no-merge")
    assert entries_in(output)[0] >= 100


def test_a_block_that_begins_like_a_prologue_stops_at_its_entry(helper):
    output = gdb(["break block_1", "run", "print/x $pc", "bt"],
                 scriptjit("add 0-2 print-address 1 run 1"), helper)
    assert f"$1 = {addresses_in(output)[0]:#x}" in output
    assert frames(output)[0] == ("block_1", "blocks.src", 11) and frames(output)[-1][0] == "main"


def test_removal_takes_just_that_block(helper):
    commands = [f"info symbol jit.executable + {32 * number}" for number in (299, 300, 301)]
    output = gdb([*AT_CHECKPOINT, *commands], scriptjit("add 0-599 remove 300 checkpoint"), helper)
    assert [line.split()[0] for line in output.splitlines()[-3:]] == ["block_299", "No",
                                                                      "block_301"]


def test_removals_beside_a_breakpoint_keep_it(helper):
    script = "add 0-599 checkpoint run 300 shuffled 1 remove 0-299 run 300 remove 301-599 run 300"
    hits, _ = count_hits(["block_300"], scriptjit(script), first=AT_CHECKPOINT, helper=helper)
    assert hits == [3]


@pytest.mark.parametrize("change", ["flush", "remove 0-9 generation 1", "generation 1"],
                         ids=["flush", "remove", "evict"])
def test_a_breakpoint_corrupts_neither_new_code_nor_the_jitdump(change, helper):
    script = f"renamed 1 add-and-run 0-9 {change} add-and-run 0-9 checkpoint run 0-9"
    output = gdb(["break block_5_v0", "break checkpoint", "run", "continue", "delete", "continue"],
                 scriptjit(script), helper, words="gdb,jitdump")
    assert [function for function, _ in stops(output)] == ["block_5_v0", "checkpoint"]
    assert "script done" in output
    assert [load.code[0] for load in jitdump.loads()] == [0x55] * 10 + [0x48] * 10


@pytest.mark.parametrize("place", ["block_5", "blocks.src:53"])
def test_a_breakpoint_on_existing_code_stops_again_elsewhere(place, helper):
    script = "add 0-9 checkpoint run 5 flush add 20-29 shift 4096 add-and-run 0-9 flush " \
             "shift 96 add-and-run 0-9 print-runs 5"
    hits, output = count_hits([place], scriptjit(script), first=AT_CHECKPOINT, helper=helper)
    assert hits == runs_in(output) == [3]


@pytest.mark.parametrize("distance", [4096, 8])
def test_breakpoints_move_with_their_block(distance, helper):
    script = f"stride 64 add 0-9 checkpoint run 5 shift {distance} move 5 run 5 run 5"
    hits, _ = count_hits(["block_5", "blocks.src:55"], scriptjit(script), first=AT_CHECKPOINT,
                         helper=helper)
    assert hits == [3, 3]


@pytest.mark.parametrize("step", ["delete 2", "echo"], ids=["deleted", "returned"])
def test_a_stand_in_goes_when_it_has_served(step):
    again = "add 7" if step == "delete 2" else "add 5"
    output = gdb(["break checkpoint", "run", "break block_5", "continue", COUNT_ENTRIES, step,
                  "continue", COUNT_ENTRIES],
                 scriptjit(f"add 5 checkpoint flush checkpoint {again} checkpoint"))
    with_stand_in, with_block = entries_in(output)
    assert with_stand_in == with_block


def test_merging_loses_no_hit_in_another_thread(helper):
    script = "add 0 start-runner 0 add 1-400 remove 100-199 join-runner print-runs 0"
    hits, output = count_hits(["block_0"], scriptjit(script), helper=helper)
    assert hits == runs_in(output)


def test_removal_beside_a_breakpoint_loses_no_hit_in_another_thread(helper):
    script = "add 0-599 checkpoint start-runner 300 shuffled 1 remove 250-299 remove 301-350 " \
             "join-runner print-runs 300"
    hits, output = count_hits(["block_300"], scriptjit(script), first=AT_CHECKPOINT, helper=helper)
    assert hits == runs_in(output)
