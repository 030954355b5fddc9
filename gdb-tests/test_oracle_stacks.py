"""A real guest's callers, variables and steps are those that a native debugger shows."""
import itertools

import pytest

from support.oracle import FLUSHING, ROOMY, function_names, sample_size, source_lines
from support.real_guests import calculator, duktape
from support.stacks import Tally, stops_both_ways
from support.steps import agreeing, ends_both_ways

GUESTS = {"duktape": lambda level: duktape(level, orders=15), "calculator": calculator}
BUILD_COUNT = sample_size(2, 4)
HOST_FRAMES = ["<the emulator runs the guest>", "cache_run", "run_guest", "main"]


@pytest.mark.parametrize("name, level, large", [
    ("duktape", "-O2", 500), ("calculator", "-O0", 50), ("duktape", "-O0", 50),
    ("calculator", "-O2", 100)][:BUILD_COUNT])
def test_frames_and_values(name, level, large):
    guest, tally, count = GUESTS[name](level), Tally(), 0
    for seed in itertools.count():
        places = source_lines(guest[0], seed, sample_size(40, 100))
        for truth, ours in stops_both_ways(places, guest, cache=[ROOMY, FLUSHING][seed % 4 == 3]):
            assert (ours.frames, ours.host_frames) == (truth.frames, HOST_FRAMES)
            tally.add(truth, ours)
            count += 1
        if count >= sample_size(10, large):
            break
    print(f"{count} stops: {tally.equal} values are equal, and {len(tally.lost)} are lost")
    assert not tally.wrong and tally.share_that_is_there() >= 0.98


def test_values_at_another_memory_base():
    """Pointer variables show host addresses there, and every other value is the same."""
    guest, tally = duktape("-O2", orders=15), Tally()
    for truth, ours in stops_both_ways(source_lines(guest[0], 1, 30), guest,
                                       options=["--relocate"]):
        assert (ours.frames, ours.host_frames) == (truth.frames, HOST_FRAMES)
        tally.add(truth, ours)
    bases = {int(value.split()[0], 16) - int(true_value.split()[0], 16)
             for _, _, true_value, value in tally.wrong}
    assert len(bases) == 1 and tally.equal > 50
    # Strings inside a struct are a second hop.
    assert all(value.startswith("{") for _, _, _, value in tally.lost)


@pytest.mark.parametrize("name, level, least_share", [
    ("duktape", "-O2", 0.95), ("calculator", "-O0", 1), ("duktape", "-O0", 1),
    ("calculator", "-O2", 0.95)][:BUILD_COUNT])
def test_steps(name, level, least_share):
    """After a difference, both start again from a common stop."""
    guest, agreed, differences = GUESTS[name](level), 0, []
    starts = function_names(guest[0], seed=3, count=200)
    for seed, start in enumerate(starts):
        truth, ours = ends_both_ways(f"'{start}'", seed, 50, guest,
                                     cache=[ROOMY, FLUSHING][seed % 2])
        count = agreeing(truth, ours)
        agreed += count
        differences += [(start, seed, truth[count], ours[count:count + 1])] if truth[count:] else []
        if agreed >= sample_size(60, 500):
            break
    print(f"{agreed} commands agree, and {len(differences)} differ")
    assert agreed >= 60 and agreed / (agreed + len(differences)) >= least_share, differences
