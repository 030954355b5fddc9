"""`jitsym debug` on a guest whose code shares addresses."""
import re
from pathlib import Path

import pytest

from support.console import GAME_SOURCE, MIPS_FLAGS, bare_game, game, game_file, mips_tool
from support.debugger import TROUBLE, frames, gdb_command
from support.named_guests import debug_console, games_own_counts
from support.oracle import IS_LARGE, counting, counts_of, natively
from support.tools import GUESTS, built, need, run

SOURCE = GUESTS / "mips_overlays.c"
LEVELS = ["forest", "cave"]
GCC, CLANG = "mips-linux-gnu-gcc", "clang --target=mips-linux-gnu"
BUILDS = [f"{GCC} -O2 -gz", f"{CLANG} -O0 -gdwarf-5", *IS_LARGE * [
    f"{GCC} -O0", f"{GCC} -O2 -gdwarf-4 -gz=zlib-gnu", f"{GCC} -O1 -gdwarf-2",
    f"{GCC} -O2 -gdwarf64", f"{GCC} -O2 -fasynchronous-unwind-tables",
    f"{GCC} -O2 -ffunction-sections -fdebug-types-section", f"{CLANG} -O2 -gdwarf-4",
    f"{CLANG} -O2 -gdwarf-5 -ffunction-sections"]]


def line_of(comment):
    lines = SOURCE.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"{comment}'s line" in line)


def build_twins(build):
    """Returns the guest's command."""
    compiler, *flags = build.split()
    units = {"forest.o": ["-DLEVEL=forest", "-DNUMBER=1"],
             "cave.o": ["-DLEVEL=cave", "-DNUMBER=2"], "main.o": []}
    for output, defines in units.items():
        run([need(compiler), *MIPS_FLAGS, *flags, *defines, "-c", "-o", output, SOURCE])
    run([mips_tool("gcc"), *MIPS_FLAGS, *(flag for flag in flags if flag.startswith("-gz")), "-O2",
         "-T", GAME_SOURCE / "game.ld", "-Wl,--build-id=none", "-o", "guest",
         GAME_SOURCE / "start.S", GAME_SOURCE / "bios.c", *units])
    run([mips_tool("objcopy"), "-O", "binary", "-j.forest", "-j.cave", "guest", "disc"])
    return ["guest", "disc"]


def write_parts(guest):
    """Into files called resident, forest and cave."""
    listing = run([mips_tool("readelf"), "-SW", guest]).stdout
    numbers = [re.search(rf"(\d+)\] \.{level} ", listing)[1] for level in LEVELS]
    for name, wanted in zip(["resident", *LEVELS], [0, *numbers]):
        run([built("tests/support/symbol_file"), "overlay", name, guest, wanted, *numbers])


def visit(level):
    """gdb's commands, from the level's loading to its return."""
    return [f"echo @{level}\\n", f"tbreak {SOURCE.name}:{line_of(level)}", "continue",
            f"tbreak {SOURCE.name}:{line_of('step')}", "continue", "print visits",
            "print sizeof marks", "tbreak note", "continue", "backtrace", "up 3", "info args",
            "frame 0", "finish", "finish"]


def check_visits(output):
    assert not TROUBLE.search(output), output
    assert not re.search("warning(?!: Temporarily disabling)|locations", output), output
    visits = re.findall(r"^@(\w+)\n([^@]*)", output, re.M)
    assert [level for level, _ in visits] == LEVELS * 2, output
    for level, text in visits:
        number = LEVELS.index(level) + 1
        shown = frames(text)[:5]
        assert [function for function, _, _ in shown] == [
            "note", "step", f"{level}_enter", f"{level}_play", "main"], text
        assert [shown[1][2], shown[3][2]] == [line_of("step"), line_of(level)], text
        assert re.findall(r"^\$\d+ = (\d+)", text, re.M) == [f"{number}00", f"{number * 16}"], text
        assert re.search(rf"^{['trees', 'rocks'][number - 1]} = ", text, re.M), text
        first, second = map(int, re.findall(r"Value returned is \$\d+ = (\d+)", text))
        assert (first // 100, second) == (number, first + 1), text


@pytest.mark.parametrize("build", BUILDS)
def test_each_part_has_its_own_debug_info(build):
    """gdb gets the parts by hand here, under qemu's stub."""
    guest = build_twins(build)
    write_parts(guest[0])
    commands = ["file resident"]
    for level in LEVELS * 2:
        commands += ["tbreak load_code", "continue", "finish", f"add-symbol-file {level}",
                     *visit(level), "echo @\\n", f"remove-symbol-file {Path(level).resolve()}"]
    check_visits(natively(commands, guest, "mips"))


@pytest.mark.parametrize("build", BUILDS)
def test_no_function_or_global_is_in_two_parts(build):
    write_parts(build_twins(build)[0])
    for part, expected in [("resident", ["main", "note", "noted"]),
                           *((level, [f"{level}_enter", f"{level}_play", "step"])
                             for level in LEVELS)]:
        pattern = r"^\(main\|noted\?\|step\|.*_enter\|.*_play\)$"
        commands = [f"info functions {pattern}", f"info variables {pattern}"]
        output = run([*gdb_command(commands, False, "gdb-multiarch"), part]).stdout
        found = re.findall(r"^(?:\d+:\t.*?|0x\w+ +)(\w+)(?:\(.*\))?;?$", output, re.M)
        assert sorted(found) == expected, output


COUNTED = {"forest_update": "forest_update", "forest_gust": "forest_gust",
           "cave_update": "cave_update", "cave.c:10": "cave_echo", "move_bat": "move_bat"}


def check_hits(arguments, symbols=()):
    output = debug_console(counting([f"break {place}" for place in COUNTED]), arguments, symbols)
    assert counts_of(output) == games_own_counts(output, COUNTED.values()), output


@pytest.mark.parametrize("options", [[], ["--mmu"]])
def test_breakpoints_in_sections_stop_as_often_as_the_game_counts(options):
    check_hits([*options, *game(12)])


def test_breakpoints_in_rival_files_stop_as_often_as_the_game_counts():
    for level in LEVELS:
        run([mips_tool("gcc"), *MIPS_FLAGS, "-O2", "-c", GAME_SOURCE / f"{level}.c"])
        Path("script").write_text(f"SECTIONS {{ .text 0x500000 : {{ *(.{level}) }} }}")
        run([mips_tool("ld"), "-Tscript", "-e0", "-o", f"{level}.elf", f"{level}.o",
             f"--just-symbols={game_file('elf')}", "--allow-multiple-definition"])
    check_hits(bare_game(12), [game_file("sym"), *(f"{level}.elf" for level in LEVELS)])


def test_gdb_follows_the_overlays_as_they_take_turns():
    commands = ["tbreak main", "continue"]
    for level in LEVELS * 2:
        commands += visit(level)
    check_visits(debug_console(commands, build_twins(BUILDS[0])))


def test_a_function_keeps_its_name_and_callers_in_a_mirror_above_2_gib():
    commands = ["break draw", "continue", "continue", "continue", "stepi",
                "print/x (unsigned)$pc >> 28", "bt"]
    output = debug_console(commands, game(3))
    assert "$1 = 0xa" in output, output
    assert [name for name, _, _ in frames(output)] == [
        "draw", "draw_through_mirror", "play", "main"]


def test_overlays_of_a_game_that_is_linked_above_2_gib():
    script = (GAME_SOURCE / "game.ld").read_text()
    Path("high.ld").write_text(re.sub(r"0x([45]00000)", r"0x80\1", script))
    run([mips_tool("gcc"), *MIPS_FLAGS, "-O2", "-T", "high.ld", "-Wl,--no-warn-mismatch", "-o",
         "high.elf", *(GAME_SOURCE / name for name in ("start.S", "bios.c", "game.c", "forest.c",
                                                       "cave.c")), "-lgcc"])
    run([mips_tool("objcopy"), "-Obinary", "-j.forest", "-j.cave", "high.elf", "high.disc"])
    check_hits(["high.elf", "high.disc", "12"])
