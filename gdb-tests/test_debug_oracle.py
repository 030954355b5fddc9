"""Seeded random commands must print the same under `jitsym debug` as through qemu's own stub."""
import os
import random
import re

import pytest

from support.debug import SETTINGS, debug
from support.debugger import tried
from support.examples import example
from support.oracle import IS_LARGE, TUNABLES, natively, sample_size, source_lines
from support.real_guests import calculator, duktape, tree
from support.tools import GUESTS

MODES = ["rvjit", "console", "rvjit --relocate --cache-size=2000",
         "console --mmu --cache-size=2000", "console --keep-cached"]
BUILDS = [("-O0", "c"), ("-O2", "c++"), ("-O2", "c"), ("-O0", "c++")]
FUNCTIONS = ["add", "fibonacci", "clamp", "sort_once", "moved", "choose", "straight", "measure",
             "play"]
VALUES = ["sink", "seed", "rounds", "table", "origin", "marks", "n", "total", "action", "(long)$pc",
          "(long)$sp", "*table@3", "&origin", "$_exitcode"]
CONDITIONS = ["rounds % 2 == 1", "seed > 30", "sink != 0", "table[2] < origin.y", "rounds == 2",
              "$a0 > 2", "marks[1] & 2", "is_odd(rounds)", "(long)$sp % 32 == 0"]
CALLS = ["add(seed, 3)", "fibonacci(5)", "choose(rounds)", "sort_once(table)", "moved(origin, 2)",
         "straight()", "measure(4)"]
REGISTERS = {"riscv64": "pc ra sp fp s1 s2 s3 a0 a1 a2 a3 a4 a5 a6 a7 t1 t2",
             "mips": "pc ra sp s8 s0 s1 s2 v0 v1 a0 a1 a2 a3 t0 t1 t9 hi lo"}
FIRST_SEED = int(os.environ.get("JITSYM_FIRST_SEED", 0))


def random_line(chance):
    lines = (GUESTS / "tour.c").read_text().splitlines()
    statements = [n for n, text in enumerate(lines, 1) if re.match(r" +\w.*[;)]$", text)]
    return f"tour.c:{chance.choice(statements)}"


def random_commands(chance, architecture):
    """One thing that a user might do next."""
    pick, number = chance.choice, chance.randint
    place = pick([pick(FUNCTIONS), random_line(chance)])
    weights_and_commands = [
        (3, f"break {place}"), (2, f"tbreak {place}"), (1, "tbreak *$pc"),
        (3, f"break {place} if {pick(CONDITIONS)}"), (1, f"ignore $bpnum {number(1, 4)}"),
        (2, "delete $bpnum"), (1, "delete 3-999"), (1, "info breakpoints"), (8, "continue"),
        (6, "next"), (8, "step"), (5, "stepi"), (3, "nexti"), (4, "finish"), (2, "until"),
        (2, f"{pick(['next', 'step', 'stepi', 'nexti'])} {number(2, 9)}"),
        (2, f"advance {place}"), (1, f"until {random_line(chance)}"),
        (4, "bt"), (1, "bt full"), (2, "up; info locals"), (1, "up 2; down"), (1, "info frame"),
        (2, "info locals"), (2, "info args"), (3, f"print {pick(VALUES)}"), (2, "x/3i $pc"),
        (1, "x/8xw $sp"), (3, f"info registers {REGISTERS[architecture]}"),
        (2, f"set var {pick(['seed', 'sink', 'table[3]', 'origin.x', 'n'])} = {number(0, 40)}"),
        (2, f"frame 0; set var {pick(['first', 'second', 'total', 'swaps'])} = {number(0, 9)}"),
        (2, f"tbreak *add; continue; set var ${pick(['a0', 'a1'])} += $_caller_is(\"add\", 0)"),
        (4, f"print {pick(CALLS)}"),
        (2, f"tbreak {pick(['add', 'choose', 'fibonacci'])}; continue; return_from_leaf"),
        (2, f"tbreak *straight; continue; jump_from_entry {pick(['*measure', '*end_round'])}"),
        (1, f"display {pick(VALUES)}"), (1, "display/i $pc"), (1, "undisplay")]
    weights, commands = zip(*weights_and_commands)
    return chance.choices(commands, weights)[0].split("; ")


# Another breakpoint may have come first, and these two would wreck the guest anywhere else.
# The guest never uses the stack that it starts with, but a pointer into it would be left about.
# Breakpoint 2 ends every run, since no command deletes it or makes it conditional.
PRELUDE = ["define return_from_leaf", 'if $_caller_matches("add|choose|fibonacci", 0)', "return 3",
           "frame", "end", "end",
           "define jump_from_entry", "if (long)$pc == (long)&straight", "jump $arg0", "end", "end",
           "set var $sp = (long)&table", "tbreak play", "break end_round", "continue",
           "break measure"]


def script_of(commands):
    """Each command is echoed, and an error does not end the script."""
    return [line for command in commands
            for line in (f"python print({'@ ' + command!r})", tried(command))]


def transcript(output):
    """A text for each command, up to a crash, or until exit() would print the guest's output."""
    output = re.sub(r"process \d+|Thread [\d.]+|Remote target", "GUEST", output)
    output = re.sub(r" \((host|target|host or target)( evals)?\)", "", output)
    output = output.replace("Hardware watchpoint", "Watchpoint")
    parts = output.partition("@ end\n")[0].split("\n@ ")[1:]
    for index, part in enumerate(parts):
        if "received signal" in part:
            return parts[:index + 1]
        if re.search(r" in exit \(\)", part):
            return parts[:index]
    return parts


def assert_same(script, emulator, guest, for_qemu=()):
    script = [*script, "echo @ end\\n", tried("kill")]
    expected = transcript(natively([*SETTINGS, *for_qemu, *script], guest, emulator.architecture))
    found = transcript(debug(script, emulator.command(*guest), GLIBC_TUNABLES=TUNABLES))
    for index, (theirs, ours) in enumerate(zip(expected, found)):
        assert ours == theirs, "\n@ ".join(["after:", *expected[max(index - 6, 0):index],
                                            f"QEMU {theirs}", f"OURS {ours}"])
    assert len(found) == len(expected) > 5
    return found


def cases():
    """By default each mode gets one of the builds, and each build at least one mode."""
    every = [(mode, *build) for mode in MODES for build in BUILDS]
    some = [(mode, *BUILDS[index % len(BUILDS)]) for index, mode in enumerate(MODES)]
    return [(*case, FIRST_SEED + seed)
            for seed, case in enumerate(every if IS_LARGE else some)]


@pytest.mark.parametrize("mode, level, language, seed", cases())
def test_random_commands(mode, level, language, seed):
    emulator, chance = example(mode), random.Random(seed)
    commands = [command for _ in range(sample_size(100, 250))
                for command in random_commands(chance, emulator.architecture)]
    assert_same([*PRELUDE, *script_of(commands)], emulator,
                [emulator.build("tour.c", level, language)])


@pytest.mark.parametrize("mode, level, language, seed", cases()[:sample_size(2, 10)])
def test_random_commands_with_a_watchpoint(mode, level, language, seed):
    """qemu-user has no watchpoints, so there gdb steps and compares."""
    emulator, chance = example(mode), random.Random(seed)
    commands = [f"watch {chance.choice(['sink', 'seed', 'table[2]', 'marks[1]', 'origin.y'])}",
                *chance.choices(["continue", "continue", "next", "step", "stepi", "nexti", "finish",
                                 "bt", "x/i $pc"], k=30)]
    assert_same([*PRELUDE, *script_of(commands)], emulator,
                [emulator.build("tour.c", level, language)], ["set can-use-hw-watchpoints 0"])


@pytest.mark.parametrize("mode", MODES[:2])
def test_a_false_condition_hides_none_of_gdbs_own_breakpoints(mode):
    """Each address where a step or a finish could end has a breakpoint that must not stop.

    The return has none. gdb 13 uses a freed condition once it has stepped from there to an address
    that has both a conditional breakpoint and one of its own.
    """
    emulator = example(mode)
    everywhere = """python
function = gdb.block_for_pc(int(gdb.parse_and_eval("(long)&fibonacci")))
for each in gdb.selected_inferior().architecture().disassemble(function.start, function.end - 9):
    gdb.execute(f"break *{each['addr']} if rounds < 0", to_string=True)
end"""
    commands = ["tbreak fibonacci", "continue", "set var n = 5", "next", "step", "next 2", "bt",
                "finish", "stepi 9", "advance fibonacci", "advance fibonacci", "bt", "up", "finish",
                "bt", "continue"]
    assert_same([*PRELUDE, everywhere, *script_of(commands)], emulator, [emulator.build("tour.c")])


def test_results_of_each_type_and_dprintf():
    """The guest's stack is elsewhere under each emulator, so no address is shown."""
    commands = [r'dprintf depth,"n is %d\n", n', "tbreak bottom", "continue", "up 2", "finish",
                "up", "set var n = 40", "print n", "down", "next", "break", "continue", "bt",
                "delete", "tbreak split", "tbreak half", "continue", "finish", "continue", "finish",
                "print total", "next", "next"]
    found = assert_same(["set print address off", *script_of(commands)],
                        example("rvjit --relocate --cache-size=400"), [tree()])
    assert re.findall(r"Value returned is \$\d = (.*)", "\n".join(found)) == \
        ["15", "{low = 8, high = 1}", "9"]


REAL_PROGRAMS = [(calculator, "-O0"), (duktape, "-O2"), (calculator, "-O2"), (duktape, "-O0")]


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + sample_size(2, 12)))
def test_random_commands_in_a_real_program(seed):
    program, level = REAL_PROGRAMS[seed % len(REAL_PROGRAMS)]
    guest, chance = program(level), random.Random(seed)
    places = [f"tbreak {place}" for place in source_lines(guest[0], seed, 30)]
    commands = chance.choices(["continue", "next", "next 3", "step", "step 3", "stepi", "finish",
                               "until", "bt", "info locals", "info args", "up"],
                              k=sample_size(60, 200))
    assert_same(["break exit", "tbreak main", "continue", "catch throw", *places,
                 *script_of(commands)],
                example(chance.choice(["rvjit", "rvjit --relocate"])), guest)
