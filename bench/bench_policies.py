"""What a block costs with gdb on, under each way of using a cache, against the hook."""
from measure import cost, figures, medians_in_turn, show, show_ratio
from support.debugger import gdb_on, stops
from support.tools import scriptjit

POLICIES = {
    "append": "Appending",
    "ring": "Ring (remove one, add one)",
    "random-replacement": "Random replacement",
    "one-slot": "Replacing one slot over and over",
    "random-addresses": "Adding at random addresses",
    "pages-apart": "The same, with blocks pages apart",
    "regions": "64 threads' regions, interleaved",
    "compaction": "Compaction by jitsym_move",
}


def without_a_debugger(slots):
    hook, *ours = medians_in_turn(
        [lambda: figures("cost/cost", "stdio", slots, 1, words="")["cpu"] / slots,
         *(lambda name=name: figures("policies", name, slots, words="gdb")["cpu"]
           for name in POLICIES)], rounds=7)
    for case, seconds in zip(POLICIES.values(), ours):
        show(f"{case}, {slots:,} slots", seconds / hook, "times", at_most=15,
             detail=f"{seconds * 1e9:.0f} ns / {hook * 1e9:.0f} ns a block")


def memory_under_churn(slots):
    full = figures("policies", "append", slots, words="records")["memory"]
    for name, case, most in [("ring", "three laps of a ring", 1.1),
                             ("random-replacement", "three of random replacement", 1.1),
                             ("flush", "a flush", 0.4)]:
        left = figures("policies", name, slots, words="records")["memory"]
        show(f"The records' memory after {case}", left / full, "times", at_most=most,
             detail=f"{left >> 10} KB / {full >> 10} KB")


def under_the_helper(script, last):
    """Ends at a pending breakpoint, where gdb reads every live block."""
    result = cost(gdb_on([f"break block_{last}", "run"], scriptjit(f"{script} add-and-run {last}"),
                         helper=True))
    assert len(stops(result.output)) == 1, result.output
    return result


def ring_under_the_helper(slots):
    script = f"add 0-{slots - 1} wrap {slots} replace {slots}-{2 * slots - 1} wrap 0"
    return under_the_helper(script, 2 * slots)


def main():
    for slots in (10000, 100000):
        without_a_debugger(slots)
    memory_under_churn(100000)
    small, large = ring_under_the_helper(10000), ring_under_the_helper(100000)
    for slots, ring in [(10000, small), (100000, large)]:
        show_ratio(f"Under jitsym gdb, a ring of {slots:,} / appending as many", ring,
                   under_the_helper(f"add 0-{2 * slots - 1}", 2 * slots), at_most=10)
    show_ratio("Under jitsym gdb, a ring of 100,000 / of 10,000", large, small, at_most=13)
