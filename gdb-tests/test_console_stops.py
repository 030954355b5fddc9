"""On the console example, a breakpoint stops once each time that its guest instruction runs."""
import random
import re

import pytest

from support.console import GAME_SOURCE, bare_game, console, game, game_file, hits_under_qemu
from support.console import mips_functions, mips_guest_of, mips_instructions, mips_labels
from support.console import stops_on_console, under_qemu
from support.debugger import frames, gdb, gdb_command, stops
from support.examples import example
from support.guests import counts_in
from support.oracle import sample_size
from support.tools import GUESTS, Waiting, run

FRAMES = 6  # one for each visit to a level, and two for each mirror
NOP = "sll zero,zero,0x0"
RESIDENT = ["move_bat", "draw"]
IN_OVERLAYS = ["forest_update", "forest_gust", "cave_update", "cave_echo"]


def at(locations):
    return [f"break {location}" for location in locations]


def at_pcs(pcs):
    return [f"jitsym break *{pc:#x}" for pc in pcs]


def own_counts(names):
    counts = counts_in(under_qemu(game(FRAMES)))
    assert all(counts[name] for name in names)
    return [counts[name] for name in names]


@pytest.mark.parametrize("options", [[], ["--mmu"], ["--keep-cached"], ["--cache-size", "4096"]],
                         ids=" ".join)
def test_a_plain_and_a_mirrored_function(options):
    assert stops_on_console(at(RESIDENT), [*options, *game(FRAMES)]) == own_counts(RESIDENT)


def test_the_functions_of_a_bare_binary():
    words = f"gdb,symbols={game_file('sym')}"
    assert stops_on_console(at(RESIDENT), bare_game(FRAMES), words) == own_counts(RESIDENT)


def test_the_functions_of_overlays():
    assert stops_on_console(at(IN_OVERLAYS), game(FRAMES)) == own_counts(IN_OVERLAYS)


def counting_line(name):
    """The line on which a function of the game counts its call."""
    [place] = [f"{path.name}:{number}" for path in GAME_SOURCE.glob("*.c")
               for number, line in enumerate(path.read_text().splitlines(), 1)
               if f"counts.{name}++" in line]
    return place


@pytest.mark.parametrize("names", [RESIDENT, IN_OVERLAYS], ids=["resident", "overlays"])
def test_lines(names):
    assert stops_on_console(at(map(counting_line, names)), game(FRAMES)) == own_counts(names)


def test_a_pc_stops_in_every_mirror():
    draw = mips_functions(game_file("elf"))["draw"]
    returning, its_nop = draw[-2:]
    assert mips_instructions(game_file("elf"))[its_nop] == NOP
    stops = stops_on_console(at_pcs([draw[0], returning, its_nop]), game(FRAMES))
    assert stops == own_counts(["draw"] * 3)


@pytest.mark.parametrize("seed", range(sample_size(1, 6)))
def test_a_sample_of_the_games_pcs(seed):
    elf = game_file("elf")
    # draw() loops too often, and play() takes another path where there are no mirrors.
    resident = mips_functions(elf)
    candidates = [pc for name in ("main", "load_code", "move_bat") for pc in resident[name]]
    # A PC stops in both overlays. gdb-multiarch would move it if it were a delay slot in one.
    forest, cave = (mips_instructions(elf, section) for section in (".forest", ".cave"))
    slots = {pc + 4 for code in (forest, cave) for pc, text in code.items() if text[0] in "bj"}
    candidates += sorted({*forest, *cave} - slots)
    pcs = random.Random(seed).sample(candidates, sample_size(8, 30))
    truth = hits_under_qemu([f"*{pc:#x}" for pc in pcs], game(2))
    assert any(truth)
    assert dict(zip(pcs, stops_on_console(at_pcs(pcs), game(2)))) == dict(zip(pcs, truth))


# Each instruction has a label and a line of its own.
SHAPES = """
    __asm__ volatile(".set push; .set noreorder; li $8, 7");
    __asm__ volatile("again: nop");
    __asm__ volatile("to_zero: addu $0, $8, $8");
    __asm__ volatile("after_nothing: andi $9, $8, 1");
    __asm__ volatile("branch: beqz $9, jump");
    __asm__ volatile("slot: addiu $8, -1");
    __asm__ volatile("on_odd_turns: addiu $10, 1");
    __asm__ volatile("jump: b loop");
    __asm__ volatile("empty_slot: nop");
    __asm__ volatile("never: nop");
    __asm__ volatile("loop: bnez $8, again");
    __asm__ volatile("helper_in_slot: clz $10, $8; .set pop");
    return 0;"""
LABELS = re.findall(r'"(\w+): ', SHAPES)
LABEL_LINES = [f"guest.c:{line}" for line in range(4, 4 + len(LABELS))]


@pytest.mark.parametrize("options", [[], ["--keep-cached"]], ids=" ".join)
@pytest.mark.parametrize("way", ["pc", "line"])
def test_branches_delay_slots_and_instructions_without_code(way, options):
    guest = mips_guest_of(SHAPES)
    pcs = [mips_labels(guest)[label] for label in LABELS]
    # gdb-multiarch moves a breakpoint from a delay slot to its branch, which runs as often.
    truth = hits_under_qemu([f"*{pc:#x}" for pc in pcs], [guest])
    assert set(truth) == {0, 4, 7}
    ours = stops_on_console(at_pcs(pcs) if way == "pc" else at(LABEL_LINES), [*options, guest])
    assert dict(zip(LABELS, ours)) == dict(zip(LABELS, truth))


def test_a_function_that_starts_without_code():
    guest = mips_guest_of("""
        __attribute__((noipa)) void starts_with_nop(void) { __asm__ volatile("nop"); }
        __attribute__((noipa)) void only_returns(void) {}
        for (int i = 0; i < 5; i++)
            starts_with_nop(), only_returns();
        return 0;""", "-O2")
    names = ["starts_with_nop", "only_returns"]
    assert stops_on_console(at(names), [guest]) == [5, 5]


def test_the_backtrace_reaches_the_emulators_main():
    output = gdb(["break move_bat", "run", "bt"], [console(), *game(1)])
    names = [name for name, _, _ in frames(output)]
    assert names[0] == "move_bat" and names[1] == "cache_run" and names[-1] == "main"


@pytest.mark.parametrize("options", [[], ["--keep-cached"]], ids=" ".join)
def test_a_cached_register_is_shown_beside_one_in_memory(options):
    guest = mips_guest_of("""
        __asm__ volatile("li $9, 5; b 1f; 1: li $8, 1234");
        __asm__ volatile("addu $8, $9");
        return 0;""")
    output = gdb(["break guest.c:4", "run", "print t0", "print t1"], [console(), *options, guest])
    assert re.findall(r"^\$\d = (.*)", output, re.M) == ["1234", "5"]


def test_every_instruction_on_the_way_in_and_out_has_the_dispatcher_as_its_caller():
    commands = ["handle SIGALRM nopass", "break cache_run", "run", "delete",
                "break *'cache.c'::cache.trampoline.code", "continue", "delete",
                "while !$_caller_is(\"cache_run\", 0)", "bt", "stepi", "end"]
    stacks = gdb(commands, [console(), *game(1)]).split("#0 ")[1:]
    names = [[name for name, _, _ in frames(f"#0 {stack}")] for stack in stacks]
    assert {stack[0] for stack in names} == {"console_trampoline", "__start"}
    assert {(stack[1], stack[-1]) for stack in names} == {("cache_run", "main")}


def test_registers_return_to_memory_once_a_debugger_attaches():
    guest = mips_guest_of("""
        static volatile uint32_t ticks;
        for (count_ticks(&ticks); ; ticks = 0) {
            __asm__ volatile("li $9, 5; b 1f; 1: li $8, 1234");
            __asm__ volatile("addu $8, $9");
            print("waiting as 0\\n"); /* the line that Waiting looks for */
            while (ticks < 2) {}
        }""")
    commands = ["break guest.c:6", "continue", "continue", "print t0", "print &t0"]
    with Waiting([console(), guest], JITSYM="records") as emulator:
        output = run([*gdb_command(commands, True), "-p", emulator.process.pid], None, True).stdout
    if "ptrace: Operation not permitted" in output:
        pytest.skip("gdb may not attach here: see kernel.yama.ptrace_scope")
    # A cached register has no address.
    assert "$1 = 1234\n$2 = (" in output, output


@pytest.mark.parametrize("cache", [2400, 5000])
def test_a_line_in_two_parts_still_stops_after_a_flush(cache):
    """The second part's location is disabled, and gdb passes that on to the last one left."""
    guest = example("console").build("tour.c", "-O2", "c++")
    lines = (GUESTS / "tour.c").read_text().splitlines()
    line = lines.index("    sink = total + measure(n);") + 1
    output = gdb(["break end_round", "run", f"break tour.c:{line}", *6 * ["continue"]],
                 [console(), f"--cache-size={cache}", guest], helper=True)
    assert [name for name, _ in stops(output)] == ["end_round", *3 * ["play", "end_round"]]
