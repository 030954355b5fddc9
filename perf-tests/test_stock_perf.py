"""The jitdump and the perf map, read by perf alone."""
import os
from collections import Counter

import pytest

from support import jitdump
from support.profiler import (by_function, function_of, generated_samples, record, report, samples,
                              stock_inject)
from support.tools import scriptjit, workload


def share_equal(found, expected):
    return sum((found & expected).values()) / sum(expected.values())


def test_samples_land_on_the_guests_functions_and_lines():
    record(workload(), "jitdump")
    injected = stock_inject()
    loads = jitdump.loads()
    expected = Counter()
    for raw, _ in generated_samples(injected):
        load = jitdump.load_at(loads, raw.address)
        file, line = load.place(raw.address) or ("", 0)
        expected[load.name, f"{os.path.basename(file)}:{line}"] += 1

    found = Counter()
    for count, symbol, line in report(injected, "sym,srcline"):
        found[symbol, line] += count
    assert sum(expected.values()) > 1000
    assert share_equal(found, expected) > 0.99


def test_flushes_leave_no_sample_under_another_name():
    record(workload("--cache-size", "2048"), "jitdump")
    loads = jitdump.loads()
    assert len(loads) > 4 * len({load.name for load in loads}), "too few flushes"
    names = [function_of(after.symbol) for _, after in generated_samples(stock_inject())]

    # The workloads run one after another, so their samples must too.
    phases = {"count_primes": 0, "is_prime": 0, "sort_random_numbers": 1, "next_random": 1,
              "heap_sort": 1, "sift_down": 1, "swap": 1, "longest_collatz_chain": 2,
              "collatz_step": 2}
    seen = [phases[name] for name in names if name in phases]
    assert seen == sorted(seen) and set(seen) == {0, 1, 2}
    assert len(seen) > 0.99 * len(names)


@pytest.mark.parametrize("memory", ["private", "shared", "memfd", "dual", "unlinked"])
def test_each_kind_of_cache_with_reused_addresses(memory):
    record(scriptjit(f"memory {memory} spin 100000000 renamed 1 add-and-run 0-1 flush "
                     "add-and-run 0-1"), "jitdump")
    injected = stock_inject()
    names = [after.symbol for _, after in generated_samples(injected)]
    assert list(dict.fromkeys(names)) == ["block_0_v0", "block_1_v0", "block_0_v1", "block_1_v1"]
    assert names == sorted(names, key=lambda name: (name[-1], name))
    assert {(symbol, line) for _, symbol, line in report(injected, "sym,srcline")[:4]} == {
        (f"block_{number}_v{version}", f"blocks.src:{number * 10 + 3}")
        for number in (0, 1) for version in (0, 1)}


def test_perf_map():
    record(scriptjit("spin 100000000 add-and-run 0-1"), "perfmap", options=())
    named = [sample for sample in samples("raw.data") if sample.dso.startswith("/tmp/perf-")]
    os.remove(named[0].dso)
    assert set(by_function(named)) == {"block_0", "block_1"}
