"""The chain of guest calls, against a guest whose call graph is known."""
from collections import Counter

import pytest

from support import jitdump
from support.console import build_mips_guest, console
from support.debugger import gdb
from support.profiler import function_of, inject, jitsym_record, record, stacks, stock_inject
from support.real_guests import build_once, callers, duktape
from support.stacks import names_in
from support.tools import GUESTS, HOST, SLOWNESS, built, run, rvjit

# As callers.cc has it, where `tail_caller` has gone by the time that `work` runs.
CALLEES = {
    "main": {"thrice", "once", "recurse", "above_tail_call", "after_longjmp", "after_plain_jump",
             "after_exception", "use_helper"},
    "thrice": {"work"}, "once": {"work"}, "recurse": {"recurse", "work"},
    "above_tail_call": {"tail_caller", "work"}, "after_longjmp": {"dive", "work"},
    "after_plain_jump": {"dive", "work"}, "after_exception": {"dive", "work"}, "dive": {"dive"},
    "work": set(), "tail_caller": set(), "use_helper": set()}
USERS_OF_LIBRARIES = {"main", "dive", "after_longjmp", "after_exception"}
HOST_FRAMES = ["main", "cache_run", "rvjit_prologue"]
WITH_CALLERS = ["-g", "-F", str(4000 // SLOWNESS)]


def all_stacks(path):
    """Outermost first, each with the file of the innermost."""
    return [([function_of(name) for name in reversed(names)], dso)
            for names, dso in stacks(path, "--no-inline")]


def from_guests_main(names):
    """Empty unless the stack leads from the host's main through the guest's start-up to there."""
    start = names.index("rvjit_prologue") + 1 if "rvjit_prologue" in names else 0
    if names[:start + 1][-len(HOST_FRAMES) - 1:] != [*HOST_FRAMES, "_start"] or \
            "main" not in names[start:]:
        return []
    return names[names.index("main", start):]


def fits(names):
    path = from_guests_main(names)
    own = [name for name in path if name in CALLEES]
    return bool(own) and path[:len(own)] == own and \
        (own == path or own[-1] in USERS_OF_LIBRARIES) and \
        all(callee in CALLEES[caller] for caller, callee in zip(own, own[1:]))


def guest_stacks(path):
    return [names for names, dso in all_stacks(path)
            if "jit-code" in dso and names[-1] != "rvjit_prologue"]


@pytest.mark.parametrize("emulator", ["examples/rvjit/rvjit", "tests/support/fixedjit"])
def test_stacks_fit_the_call_graph_across_flushes(emulator):
    path = jitsym_record(["-g", "-F", str(10000 // SLOWNESS)],
                         [built(emulator), "--cache-size", "65536", *callers(3600)])
    assert Counter(load.name for load in jitdump.loads())["work"] > 10, "too few flushes"
    found = guest_stacks(path)
    print(f"{sum(map(fits, found))} of {len(found)} stacks fit")
    assert sum(map(fits, found)) >= 0.98 * len(found)

    parents = Counter(names[-2] for names in found if names[-1] == "work" and fits(names))
    assert set(parents) == {name for name, callees in CALLEES.items() if "work" in callees}
    share = parents["thrice"] / (parents["thrice"] + parents["once"])
    print(f"the caller of three in four has {share:.1%}")
    assert abs(share - 0.75) <= 0.03
    assert {names.count("recurse") for names in found} >= {1, 2, 3}
    for name in ("after_longjmp", "after_plain_jump", "after_exception"):
        after = [names for names in found if names[-1] == "work" and name in names]
        assert sum(map(fits, after)) >= 0.98 * len(after)


def spinners_callers(command, prologue):
    """Every stack of a function in_*: from the guest's main, or else its outermost function."""
    found = set()
    for names, _ in all_stacks(jitsym_record(WITH_CALLERS, command)):
        if names[-1].startswith("in_"):
            own = names[names.index(prologue) + 1:]
            found.add(" ".join(own[own.index("main"):] if "main" in own else own))
    return found


@pytest.mark.parametrize("way, expected", [
    ("contexts", {"main contexts in_main", "__start_context first_task in_first",
                  "__start_context second_task in_second"}),
    ("jumps", {"main jumps in_main", "__start_context jumping_task in_first"}),
    ("hops", {"main hops in_main", "hop hopping_task in_first"}),
    ("frameless", {"main frameless in_main", "main frameless outer in_second",
                   "main frameless outer inner in_wrapper"}),
    ("arrays", {"main arrays in_main", "main arrays in_array"}),
    ("signals", {"main signals in_main", "main signals in_interrupted",
                 "main signals in_interrupted handler in_handler"})])
def test_no_stack_is_false_when_the_guest_changes_stacks_or_keeps_its_own(way, expected):
    guest = build_once("switches", "gcc", "-O1", [GUESTS / "riscv_switches.c"])
    emulator = built("tests/support/signaljit") if way == "signals" else rvjit()
    found = spinners_callers([emulator, guest, way], "rvjit_prologue")
    # A sample on a return's last instruction has lost its caller already.
    assert expected <= found and all(lacks_only_its_caller(stack, expected)
                                     for stack in found - expected)


def lacks_only_its_caller(stack, expected):
    return any(stack.split() == names[:-2] + names[-1:] for names in map(str.split, expected))


def test_the_consoles_stacks_are_true_with_a_coroutine_and_a_caller_without_a_frame():
    found = spinners_callers([console(), build_mips_guest("mips_switches.c")], "console_trampoline")
    expected = {"main in_main", "main outer in_wrapper", "task task_loop in_first"}
    assert expected <= found and all(lacks_only_its_caller(stack, expected)
                                     for stack in found - expected)


def test_a_helper_stands_under_the_guest_function_that_called_it():
    path = jitsym_record(WITH_CALLERS, [rvjit(), *callers(1200)])
    found = [from_guests_main(names) for names, _ in all_stacks(path)
             if "helper_fused_multiply_add" in names]
    expected = ["main", "use_helper", "helper_fused_multiply_add"]
    assert len(found) > 30 and sum(names[:3] == expected for names in found) > 0.8 * len(found)


def test_duktapes_samples_reach_its_main():
    found = guest_stacks(jitsym_record(WITH_CALLERS, [rvjit(), *duktape("-O2", orders=8000)]))
    reaching = sum(bool(from_guests_main(names)) for names in found)
    print(f"{reaching} of {len(found)} stacks reach main")
    assert len(found) > 300 and reaching >= 0.95 * len(found)


@pytest.mark.parametrize("output", ["jitdump", "perfmap", "image"])
def test_the_word_gives_callers_to_plain_perf(output):
    record([rvjit(), *callers(300)], f"{output},stacks", ["-k", "1", *WITH_CALLERS])
    found = [names for names, _ in all_stacks(stock_inject() if output == "jitdump" else "raw.data")
             if names[-1] == "work"]
    assert len(found) > 100 and sum(map(fits, found)) >= 0.98 * len(found)


def test_nothing_is_emitted_unless_stacks_are_on():
    sizes = {}
    for words in ("jitdump", "jitdump,stacks"):
        run([rvjit(), *callers(1)], JITSYM=words)
        sizes[words] = sum(len(load.code) for load in jitdump.loads() if "recurse" in load.name)
        jitdump.only_dump().unlink()
    assert 0 < sizes["jitdump"] < sizes["jitdump,stacks"] - 32


@pytest.mark.parametrize("emulator", ["examples/rvjit/rvjit", "tests/support/fixedjit"])
def test_dwarf_call_graphs_reach_the_emulators_main(emulator):
    """perf copies one stack, and with the chain an AArch64 block runs on another than main."""
    record([built(emulator), *callers(300)], "jitdump" if HOST == "aarch64" else "jitdump,stacks",
           ["-k", "1", "-F", str(1000 // SLOWNESS), "--call-graph", "dwarf"])
    inject()
    found = [names for names in guest_stacks("out.data") if names[-1] == "work"]
    assert len(found) > 30 and all(names[-2] == "cache_run" for names in found)
    # perf's libunwind cannot get out of any compiled function that signs its return address.
    if "negate_ra_state" not in run(["readelf", "-wf", built(emulator)]).stdout:
        assert all(names[-3] == "main" for names in found)


def test_gdbs_backtraces_and_counts_are_the_same(helper):
    def session(words):
        output = gdb(["break recurse", "ignore $bpnum 2", "run", "bt", "delete",
                      "break callers.cc:once", "ignore $bpnum 100", "continue", "info breakpoints"],
                     [rvjit(), *callers(2)], helper, words)
        assert "already hit 3 times" in output
        return names_in(output)

    shown = session("gdb,stacks")
    assert shown == session("gdb") and shown[-1] == "main"
    assert shown.count("[guest] recurse") == 3 if helper else shown.count("recurse") == 1
