"""What a throw costs among many blocks, and what a region adds to describing them."""
import random
import statistics

from measure import figures, show

ROUNDS = 15


def medians(*cases):
    """For each list of arguments, the median of each figure. The cases take turns."""
    rounds = {case: [] for case in cases}
    for _ in range(ROUNDS):
        for case in random.sample(cases, len(cases)):
            rounds[case].append(figures("unwinding", *case, words="gdb"))
    return [{name: statistics.median(each[name] for each in rounds[case])
             for name in rounds[case][0]} for case in cases]


def compare(case, first, second, name, **target):
    show(case, first[name] / second[name], "times", **target,
         detail=f"{first[name] * 1e9:.0f} ns / {second[name] * 1e9:.0f} ns")


def main():
    for frames in ("context-frames", "own-frames"):
        few, many, without = medians((10, "with-region", frames), (100000, "with-region", frames),
                                     (100000, "without-region", frames))
        compare(f"{frames}: a throw among 100,000 blocks / 10", many, few, "through", at_most=1.5)
        compare(f"{frames}: one that crosses none, likewise", many, few, "beside", at_most=1.5)
        compare(f"{frames}: one that crosses none / without a region", many, without, "beside")
        compare(f"{frames}: adding a block / without a region", many, without, "add", at_most=1.2)
        compare(f"{frames}: removing one / without a region", many, without, "remove", at_most=1.2)
    show("jitsym_where among 100,000 blocks", many["where"] * 1e6, "µs")
