"""The guest's frames in `jitsym gdb` are those that gdb shows through qemu's own stub."""
import random
from pathlib import Path

import pytest

from support.console import GAME_SOURCE, bare_game, build_mips_guest, console, game, game_file
from support.console import mips_tool
from support.debugger import part, section
from support.examples import example
from support.frame_rules import names_of as symbols_of
from support.guests import counts_in
from support.oracle import FLUSHING, IS_LARGE, from_guests_start, natively, sample_size
from support.oracle import source_lines
from support.real_guests import calculator, duktape
from support.stacks import RVJIT_FRAMES, assert_guest_frames_are_true, frames_in, guest_frames_in
from support.stacks import marked, names_in, names_of
from support.tools import GUESTS, run, rvjit

SHOW_STACK = [section("stop"), "bt full", section("end")]
UNTIL_THE_END = ["continue", "while $_isvoid($_exitcode)", *SHOW_STACK, "continue", "end"]
REAL_GUESTS = {"duktape": lambda level: duktape(level, orders=15), "calculator": calculator}


def stacks_in(output):
    return [text.partition("@end\n")[0] for text in output.split("@stop\n")[1:]]


def compare_stacks(commands, emulator, guest, architecture):
    """Returns our backtraces."""
    truth = stacks_in(natively(commands, guest, architecture))
    ours = stacks_in(from_guests_start(commands, [*emulator, *guest]))
    for stack, true_stack in zip(ours, truth):
        assert_guest_frames_are_true(stack, true_stack)
        assert frames_in(stack)[0].is_guest and names_in(stack)[-1] == "main", stack
    assert len(ours) == len(truth)
    return ours


@pytest.mark.parametrize("name, level, options, large", [
    ("duktape", "-O2", ["--relocate"], 500), ("calculator", "-O0", [], 50),
    ("duktape", "-O0", [], 50), ("calculator", "-O2", [f"--cache-size={FLUSHING}"], 100)
][:sample_size(2, 4)])
def test_random_stops_in_a_real_program(name, level, options, large):
    guest, stacks = REAL_GUESTS[name](level), []
    for seed in range(100):
        places = source_lines(guest[0], seed, sample_size(40, 100))
        stacks += compare_stacks([*(f"tbreak {place}" for place in places), *UNTIL_THE_END],
                                 [rvjit(), *options], guest, "riscv64")
        if len(stacks) >= sample_size(10, large):
            break
    assert len(stacks) >= 10
    for stack in stacks:
        assert names_of(frame for frame in frames_in(stack) if not frame.is_guest) == RVJIT_FRAMES


BUILDS = [("-O0", "c"), ("-O2", "c"), ("-O0", "c++"), ("-O2", "c++")]
# The console has each build here, and rvjit those that the real programs above lack.
SOME_TOURS = [("rvjit --cache-size=2000", "-O0", "c"), ("rvjit --relocate", "-O2", "c++"),
              ("console --keep-cached", "-O0", "c"), ("console --cache-size=2000", "-O2", "c"),
              ("console", "-O0", "c++"), ("console", "-O2", "c++")]
ALL_TOURS = [(mode, *build) for mode in sorted({tour[0] for tour in SOME_TOURS})
             for build in BUILDS]


@pytest.mark.parametrize("mode, level, language", ALL_TOURS if IS_LARGE else SOME_TOURS)
def test_random_stops_on_both_emulators(mode, level, language):
    """The guest never ends. A line that does not run is given up at the end of a round."""
    emulator, seed = example(mode), f"{mode} {level} {language}"
    guest = emulator.build("tour.c", level, language)
    # From a function's brace gdb slides to the next line, and may or may not enter an inlined call.
    # A `break` may be a lone nop, which has no host code, and so stops where the next line does.
    lines = (GUESTS / "tour.c").read_text().splitlines()
    places = [place for place in source_lines(guest, seed, 1000) if place.startswith("tour.c:")
              and lines[int(place.partition(":")[2]) - 1].strip() not in ("{", "break;")]
    commands = ["break end_round", "continue"]
    for place in random.Random(seed).sample(places, min(len(places), sample_size(12, 40))):
        commands += [f"break {place}", "continue", *SHOW_STACK, "delete $bpnum"]
    stacks = compare_stacks(commands, emulator.command(), [guest], emulator.architecture)
    assert len({names_in(stack)[0] for stack in stacks}) >= 3


def test_overlays_that_take_turns_at_one_address():
    """qemu's gdb cannot tell them apart, so the truth is the game's source."""
    commands = ["break forest_gust", "break cave_echo", "continue",
                "while $_isvoid($_exitcode)", section("stop"), "bt", section("end"), "continue",
                "end"]
    output = from_guests_start(commands, [console(), *game(24)])
    found = [guest_frames_in(stack) for stack in stacks_in(output)]
    levels = [stack[0].name.partition("_")[0] for stack in found]
    counts = counts_in(output)
    assert [levels.count("forest"), levels.count("cave")] == \
        [counts["forest_gust"], counts["cave_echo"]]
    assert sum(this != that for this, that in zip(levels, levels[1:])) >= 3
    for level, stack in zip(levels, found):
        assert names_of(stack)[1:] == [f"{level}_update", "play", "main"]
        assert all(f"/{level}.c:" in frame.text for frame in stack[:2])


@pytest.mark.parametrize("has_dwarf", [True, False], ids=["dwarf", "list"])
def test_callers_of_a_function_in_each_mirror(has_dwarf):
    """qemu has no mirrors, so the truth is the game's source."""
    commands = ["break draw", *["continue", section("stop"), "bt", section("end")] * 3]
    output = from_guests_start(commands, [console(), *(game(3) if has_dwarf else bare_game(3))],
                               words="gdb" if has_dwarf else f"gdb,symbols={game_file('sym')}")
    inlined = ["draw_through_mirror"] * has_dwarf
    assert [names_of(guest_frames_in(stack)) for stack in stacks_in(output)] == \
        [["draw", *inlined, "play", "main"]] * 3, output


def test_a_list_of_names_gives_the_callers_that_dwarf_does():
    # A tail call leaves no frame, and only DWARF could tell of one.
    guest = build_mips_guest("mips_frames.c", f"-O2 -fno-var-tracking -T {GAME_SOURCE}/game.ld "
                             "-Wl,--build-id=none")
    Path("names.sym").write_text(symbols_of(guest))
    run([mips_tool("objcopy"), "-Obinary", guest, "bare"])
    commands = ["break leaf", *["continue", section("stop"), "bt", section("end")] * 6]
    truth = stacks_in(natively(commands, [guest], "mips"))
    ours = stacks_in(from_guests_start(commands, [console(), "--bare", "bare"],
                                       words="gdb,symbols=names.sym"))
    assert [names_of(guest_frames_in(stack)) for stack in ours] == list(map(names_in, truth))
    assert len({stack for stack in truth if len(frames_in(stack)) > 2}) > 1


def test_behind_an_mmu_no_value_or_caller_is_made_up():
    commands = ["break move_bat", "continue", section("bt"), "bt", section("end")]
    stack = part(from_guests_start(commands, [console(), "--mmu", *game(1)]), "bt")
    truth = natively(commands, game(1), "mips")
    found = names_of(guest_frames_in(stack))
    assert found == names_in(truth)[:len(found)] and names_in(stack)[-1] == "main", stack
    assert names_in(stack)[0] in ("move_bat", *marked("move_bat"))
