"""Breakpoints in code that the guest translates again and again, while the old blocks stay."""
import re

import pytest

from support.debugger import NEVER_STOP, count_hits, gdb, runs_in
from support.guests import build_guest, functions, line_of, write_guest_blocks
from support.oracle import IS_LARGE
from support.tools import scriptjit

COUNT = 1200 if IS_LARGE else 60
AT_CHECKPOINT = ["tbreak checkpoint", "run"]
PRINT_COUNTS = ("python print('counts', sum('in-memory' in o.filename for o in gdb.objfiles()), "
                "[b.hit_count for b in gdb.breakpoints()])")


def test_hits_are_exact_and_entries_few():
    guest = build_guest("counted.c", "runtime.c")
    late, main = functions(guest)["late"], functions(guest)["main"]
    blocks = write_guest_blocks([late, main] * COUNT)
    places = [f"jitsym break *{late.start:#x}", "break late",
              f"break counted.c:{line_of('counted.c', 'late')}"]
    output = gdb([*(each for place in places for each in (place, NEVER_STOP)), *AT_CHECKPOINT,
                  PRINT_COUNTS],
                 scriptjit(f"guest {guest} guest-blocks {blocks} run-guest-blocks checkpoint"),
                 helper=True, timeout=600)
    entries, hits = re.search(r"^counts (\d+) (.*)", output, re.M).groups()
    assert hits == str([COUNT] * 3) and int(entries) < 40


def test_a_guest_pc_with_old_and_new_translations_through_a_flush():
    blocks = write_guest_blocks([range(0x1000, 0x1008)] * 20)
    script = f"guest-blocks {blocks} checkpoint guest-blocks {blocks} run-guest-blocks flush " \
             "add-and-run 0-99"
    hits, _ = count_hits(["jitsym break *0x1004"], scriptjit(script), first=AT_CHECKPOINT,
                         helper=True)
    assert hits == [40]


@pytest.mark.parametrize("condition", ["", " if $pc"], ids=["plain", "condition"])
def test_another_thread_loses_no_hit(condition):
    script = "name again add 0 start-runner 0 add 1-40 join-runner print-runs 0"
    hits, output = count_hits([f"again{condition}"], scriptjit(script), helper=True)
    assert hits == runs_in(output)
