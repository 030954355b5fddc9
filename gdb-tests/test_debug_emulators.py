"""`jitsym debug` on emulators with odd habits. The guest's own count is the truth."""
import re
import shutil

import pytest

from support.debug import debug, debug_target
from support.debugger import gdb, tried, values
from support.tools import GUESTS, Waiting, built, need, run

ROUNDS = 40
COUNT = "*(long *)0x80000"
NEVER_STOP = "ignore $bpnum 1000000"
HITS = "python print('hits', [each.hit_count for each in gdb.breakpoints()])"
# gdb steps RISC-V by breakpoints. This is the step that it asks for on other guests, as lldb does.
HARDWARE_STEP = """python
def step(thread=1):
    connection = gdb.selected_inferior().connection
    reply = connection.send_packet(f"vCont;s:p{gdb.selected_inferior().pid:x}.{thread};c").decode()
    gdb.execute("maint flush register-cache", to_string=True)
    print("stepped", reply[:3], gdb.execute("info symbol $pc", to_string=True).split(" in ")[0])
end"""
LIST_STOPS = """python
while gdb.execute("continue") or gdb.selected_inferior().pid:
    print("thread", gdb.selected_thread().num, "at", gdb.execute("info symbol $pc", to_string=True))
end"""
# A round of the guest's, in the order in which it runs, up to where it changes s0.
LOOP = ["_start + 8", "tick", "tick + 4", "tick + 8", "tick + 12", "_start + 12", "_start + 16",
        "_start + 20"]
SYSTEM_CALL = "_start + 16"


@pytest.fixture(autouse=True)
def guests(scratch_folder):
    """They have the same code at the same addresses, under different names."""
    for file, name in ("guest", "tick"), ("other", "tock"):
        run([need("riscv64-linux-gnu-gcc"), "-g", "-static", "-nostdlib", f"-DTICK={name}", "-o",
             file, GUESTS / "odd.S"])


def oddjit(traits="", rounds=ROUNDS):
    return [built("tests/support/oddjit/oddjit"), "guest", str(rounds), *traits.split()]


def counted(output):
    return [int(count) for count in re.findall(r"^counted (\d+)", output, re.M)]


def hits(output):
    return [int(count) for count in re.search(r"^hits \[(.*)\]", output, re.M)[1].split(", ")]


def steps(output):
    return re.findall(r"^stepped T05 (.*)", output, re.M)


@pytest.mark.parametrize("traits", [
    "", "flush", "move", "patch", "patch plain-writes", "dual patch", "dual move", "faults",
    "timer", "timer faults flush", "fork", "spawn", "anonymous no-pc", "turns", "threads",
    "threads timer"])
def test_each_run_of_an_instruction_is_one_hit(traits):
    output = debug(["break *tick", NEVER_STOP, "break *store", NEVER_STOP,
                    "break *add_one if $t0 % 4 == 0", NEVER_STOP, "continue", HITS], oddjit(traits))
    assert "exited normally" in output and set(counted(output)) == {ROUNDS}, output
    total = sum(counted(output))
    assert hits(output) == [total, total, total // 4]


@pytest.mark.parametrize("traits", ["turns", "threads"])
def test_no_hit_is_lost_while_gdb_steps_another_cpu_out_of_its_block(traits):
    output = debug(["break *store + 4", NEVER_STOP, "break *again + 8", NEVER_STOP, "break *store",
                    NEVER_STOP, "continue", HITS], oddjit(traits))
    assert hits(output) == 3 * [sum(counted(output))] == 3 * [2 * ROUNDS]


@pytest.mark.parametrize("traits, places", [
    ("late", [SYSTEM_CALL]), ("late no-pc", [SYSTEM_CALL]), ("late", [SYSTEM_CALL, "tick"]),
    ("late timer", [SYSTEM_CALL, "_start + 4"]),
    ("late anonymous", [SYSTEM_CALL, "tick"]), ("turns", ["_start + 4"]),
    ("turns", ["_start + 4", "tick"])])
def test_a_cpu_that_comes_while_gdb_steps_past_a_breakpoint_misses_none(traits, places):
    output = debug([*(line for place in places for line in (f"break *{place}", NEVER_STOP)),
                    "continue", HITS], oddjit(traits, 3))
    assert counted(output) == [3, 3], output
    assert hits(output) == [6 if place in LOOP else 2 for place in places], output


@pytest.mark.parametrize("traits", ["late", "late no-pc"])
def test_a_cpu_that_comes_under_scheduler_locking_waits_before_its_first_instruction(traits):
    output = debug(["set scheduler-locking on", "break *last", "continue", "thread 2",
                    "info symbol $pc", "print/d $s0", "delete", "set scheduler-locking off",
                    "continue"], oddjit(traits, 3))
    assert "_start in section" in output and values(output) == ["0"], output
    assert counted(output) == [3, 3]


@pytest.mark.parametrize("traits", ["turns", "turns flush", "turns timer", "threads"])
@pytest.mark.parametrize("condition, rounds", [("", 6), (" if (long)$s0 % 2", 3)])
@pytest.mark.parametrize("places", [LOOP, LOOP[:2], LOOP[4:6]], ids=["all", "call", "return"])
def test_each_cpu_stops_at_neighbouring_breakpoints_in_order(traits, condition, rounds, places):
    output = debug([*(f"break *{place}{condition}" for place in places), LIST_STOPS],
                   oddjit(traits, 6))
    for thread in 1, 2:
        found = re.findall(rf"^thread {thread} at (.*) in section", output, re.M)
        assert found == rounds * places, output
    assert "SIG" not in output and counted(output) == [6, 6]


@pytest.mark.parametrize("second", ["echo", "break *tick thread 1", "break *tick if $t0 == 99",
                                    "set scheduler-locking step"])
def test_a_step_from_a_breakpoint_at_the_end_of_a_turn(second):
    output = debug(["break *again thread 1", second, "continue", "stepi", "info symbol $pc",
                    "stepi", "info symbol $pc", "print $_thread"], oddjit("turns"))
    assert re.findall(r"^(.*) in section", output, re.M) == ["tick", "tick + 4"], output
    assert values(output) == ["1"]


@pytest.mark.parametrize("traits", ["", "flush", "move", "patch", "faults timer", "no-pc",
                                    "anonymous", "turns", "threads", "atomic syscalls", "dual"])
def test_a_step_crosses_helpers_and_the_dispatcher(traits):
    output = debug([HARDWARE_STEP, "tbreak *tick thread 1", "continue",
                    "python for _ in range(18): step()"], oddjit(traits))
    assert steps(output) == 2 * ["tick + 4", "tick + 8", "tick + 12", "_start + 12", "_start + 16",
                                 "_start + 20", "_start + 24", "_start + 8", "tick"]


def test_a_step_needs_no_free_debug_register():
    watches = [f"watch *(long *)({0x90000 + 16 * i})" for i in range(4)]
    output = debug([HARDWARE_STEP, "tbreak *store", "continue", *watches,
                    "python for _ in range(3): step()"], oddjit())
    assert steps(output) == ["tick + 12", "_start + 12", "_start + 16"]


def test_a_condition_on_the_guest_in_jitsym_gdb_outlasts_a_timers_period():
    output = gdb(['break tick if $guest("(long)$s0 == 30")', "run", f"guest print {COUNT}",
                  "continue"], oddjit("timer"), helper=True)
    assert values(output) == [str(ROUNDS - 30)] and counted(output) == [ROUNDS]


def test_a_stripped_emulator_shows_its_guest():
    shutil.copy(oddjit()[0], "stripped")
    run([need("strip"), "stripped"])
    output = debug([f"watch {COUNT}", "continue", "bt"], ["./stripped", *oddjit()[1:]])
    assert "New value = 1" in output and re.search(r"#0  tick .*\n#1 .* _start ", output), output


@pytest.mark.parametrize("traits", ["", "faults", "flush", "threads"])
def test_a_watchpoint_sees_each_write_of_a_helper(traits):
    output = debug([f"watch {COUNT}", *5 * ["continue", "info symbol $pc"]], oddjit(traits))
    assert re.findall(r"^New value = (\d+)", output, re.M) == list("12345")
    assert output.count("tick + 12 in") == 5


def test_a_watchpoint_sees_each_atomic_write():
    output = debug(["watch *(long *)0x90000", *5 * ["continue"], "delete", "continue"],
                   oddjit("atomic"))
    assert re.findall(r"^New value = (\d+)", output, re.M) == list("12345")
    assert counted(output) == [ROUNDS]


def test_each_cpu_that_takes_turns_is_a_thread():
    output = debug(["break *store if $t0 == 3", "continue", "info threads", "print $tp",
                    "thread 2", "print $tp", "print $t0", "delete", "stepi", "print $_thread"],
                   oddjit("turns"))
    assert re.search(r"1 +Thread .*\(on thread \d+\).* tick .*\n +2 +Thread .*\(waits for", output)
    assert values(output) == ["(void *) 0x80000", "(void *) 0x80008", "2", "2"]


def test_breakpoints_and_memory_follow_the_space():
    output = debug(["break tick", NEVER_STOP, "tbreak *store if $t0 == 5", "continue",
                    f"print {COUNT}", "thread 2", f"print {COUNT}", "stepi", "info symbol $pc",
                    "print $_thread", "continue", HITS], oddjit("spaces"))
    assert values(output) == ["4", "0", "2"] and "tick + 4 in" in output
    assert hits(output) == [ROUNDS] and counted(output) == [ROUNDS, ROUNDS]


def test_the_user_chooses_among_programs():
    output = debug_target(["break tock", NEVER_STOP, "print $tp", "continue", HITS],
                          "--guest", "other", "--", *oddjit("spaces"))
    assert values(output) == ["(void *) 0x80008"] and hits(output) == [ROUNDS]


def test_a_long_row_of_files_is_told_before_the_guest_goes_on():
    """On a slow machine they come in several batches."""
    output = debug(["catch load", "python while len(gdb.objfiles()) < 301: gdb.execute('continue')",
                    "print (long)$s0"], oddjit("libraries"))
    assert values(output) == ["2"] and output.count("Inferior loaded") < 100, output


def test_many_lists_that_come_and_go_are_known_at_the_next_stop():
    output = debug(["break *store if $s0 == 1", "continue",
                    *[f"info symbol {number << 20}" for number in (1, 2, 299, 300)]],
                   oddjit("lists"))
    assert re.findall(r"^(listed_\d+|No symbol) ", output, re.M) == \
        ["No symbol", "listed_2", "No symbol", "listed_300"], output


def test_an_exec_brings_the_next_guest():
    output = debug(["break tock", NEVER_STOP, "continue", HITS], oddjit("exec"))
    assert re.search(r"is executing new program: .*/other", output), output
    assert hits(output) == counted(output) == [ROUNDS]


def test_without_leave_a_write_takes_effect_or_is_refused():
    output = debug(["tbreak *tick", "continue", "set $s0 = 3", "stepi", tried("set $t0 = 100"),
                    tried("return"), tried("print (long)twice(4)"), "continue"], oddjit())
    assert len(re.findall(r"^error: .*`leave`", output, re.M)) == 3, output
    assert counted(output) == [3]


def test_half_a_call_leaves_no_register_changed():
    output = debug(["tbreak *tick", "continue", tried("print (long)twice(4)"), "continue"],
                   oddjit())
    assert "`leave`" in output and counted(output) == [ROUNDS]


@pytest.mark.parametrize("traits", ["modern", "modern faults", "modern turns"])
def test_a_call_returns_though_the_emulator_would_end_at_that_jump(traits):
    output = debug(["tbreak *store", "continue", "print (long)twice((long)twice(5))",
                    "set $t0 = 100", "continue"], oddjit(traits))
    assert values(output) == ["20"] and max(counted(output)) == 99 + ROUNDS


def test_a_step_after_a_write_runs_one_instruction():
    output = debug([HARDWARE_STEP, "tbreak *add_one", "continue", "set $t0 = 7", "python step()",
                    "print $t0"], oddjit("modern"))
    assert steps(output) == ["tick + 8"] and values(output) == ["8"]


def test_the_emulators_bytes_are_no_guest_memory():
    output = debug(["print *(char *)0xfffff", tried("print *(char *)0x100000")], oddjit("modern"))
    assert values(output) == ["0 '\\000'"] and "Cannot access memory at address 0x100000" in output


def test_only_the_stale_register_is_unavailable():
    output = debug(["tbreak *store", "continue", "print $s1", "print $t0", "bt",
                    tried("set $t0 = 5")], oddjit("modern stubborn s1-stale"))
    assert values(output) == ["<unavailable>", "1"] and re.search(r"#1 .* _start ", output)
    assert re.search(r"^error: .*stale", output, re.M)


def test_at_a_stale_instruction_no_register_is_wrong():
    output = debug(["tbreak *store", "continue", "print $t0"], oddjit("stubborn all-stale"))
    assert values(output) == ["<unavailable>"]


def test_a_crash_of_the_emulator_says_whose_it_is():
    output = debug(["continue", "info symbol $pc", "emulator bt", "continue"], oddjit("crash"))
    assert re.search(r"emulator itself has crashed.*\n+Program received signal SIGSEGV", output)
    assert re.search(r"#0 .*execute .*\n#1  .*\[guest\] tick .*\n#2  .*\[guest\] _start .*\n"
                     r"(#.*\n)*#\d .*main ", output), output
    assert "tick + 8 in" in output and "terminated with signal SIGSEGV" in output


@pytest.mark.parametrize("traits", ["modern all-stale", "anonymous", "threads"])
def test_an_attach_in_a_chained_loop_has_current_registers(traits):
    with Waiting(oddjit(traits, rounds=0)) as emulator:
        emulator.wait_until_busy()
        output = debug_target(["set $before = $s1", "stepi 4", "print $s1 - $before"],
                              "--pid", emulator.pid)
        assert values(output) == ["2"] and emulator.process.poll() is None


def test_a_core_that_gdb_writes_in_a_helper_shows_that_instruction():
    gdb(["run", "generate-core-file core"], oddjit("crash"), words="records")
    output = debug_target(["info symbol $pc", "print $t0", "bt"], "--core", "core")
    assert "tick + 8 in" in output and values(output) == ["1"]
    assert re.search(r"#1 .* _start ", output) and "emulator itself has crashed" in output


def test_an_attach_in_a_system_call_shows_callers_and_refuses_writes():
    with Waiting(oddjit("modern wait", rounds=2)) as emulator:
        output = debug_target(["info symbol $pc", f"print {COUNT}", tried("set $s0 = 9"),
                               "emulator bt"], "--pid", emulator.pid)
        rest = emulator.process.communicate("\n\n", timeout=60)[0]
    assert "_start + 16 in" in output and values(output) == ["1"] and "in a system call" in output
    assert re.search(r"between_rounds .*\n(#.*\n)*#\d+ .*\[guest\] _start .*\n#.* main ", output)
    assert counted(rest) == [2]
