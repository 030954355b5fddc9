"""`jitsym debug` on a guest that has no DWARF: with a list of names, or with nothing at all."""
import re
from pathlib import Path

import pytest

from support.console import (GAME_SOURCE, bare_game, build_mips_guest, game_file,
                             mips_instructions, mips_labels, mips_tool)
from support.debugger import gdb_command
from support.frame_rules import (CHECK_EACH_STEP, Rules, compare_with_compiler, names_of,
                                 write_symbol_file)
from support.named_guests import debug_console, games_own_counts
from support.oracle import IS_LARGE, counting, counts_of, natively, sample_size
from support.real_guests import DUKTAPE
from support.tools import GUESTS, need, run

GCC, CLANG = ["mips-linux-gnu-gcc"], ["clang", "-fuse-ld=lld"]
# Each has the qemu that runs it.
COMPILERS = {
    "gcc": ("mips", [*GCC, "-mno-abicalls", "-fno-pic"]),
    "gcc-likely": ("mips", [*GCC, "-march=mips2", "-mfp32", "-mbranch-likely"]),
    "gcc-64": ("mips64el", [*GCC, "-mabi=64", "-march=mips64r2", "-EL"]),
    "clang": ("mipsel", [*CLANG, "--target=mipsel-linux-gnu"]),
    "clang-64": ("mips64", [*CLANG, "--target=mips64-linux-gnuabi64"]),
    "powerpc-gcc": ("ppc", ["powerpc64-linux-gnu-gcc", "-m32", "-mmultiple", "-fno-pic"]),
    "powerpc-gcc-64": ("ppc64le", ["powerpc64-linux-gnu-gcc", "-mlittle", "-mabi=elfv2"]),
    "powerpc-clang": ("ppc", [*CLANG, "--target=powerpc-linux-gnu"]),
    "powerpc-clang-64": ("ppc64le", [*CLANG, "--target=powerpc64le-linux-gnu"]),
}
LEVELS = ["-O0", "-O2", "-Os"]
# For PowerPC, gcc's -Os saves registers in routines of libgcc's, which are not followed.
BUILDS = [(compiler, level) for compiler in COMPILERS for level in LEVELS
          if "powerpc-gcc" not in compiler or level != "-Os"]
MIPS_BUILDS = [build for build in BUILDS if "powerpc" not in build[0]]
STEPPED_BUILDS = [(compiler, level) for compiler, level in BUILDS
                  if level == "-O2" or level == "-O0" and "64" not in compiler]
FREESTANDING = ["-g", "-ffreestanding", "-nostdlib", "-static", "-Wl,-emain", f"-I{GAME_SOURCE}"]


def build_frames_guest(command, *flags, source=GUESTS / "mips_frames.c"):
    run([need(command[0]), *command[1:], *FREESTANDING, *flags, "-o", "guest", source])
    return "guest"


def with_names_alone(commands, guest, architecture):
    """Under qemu's stub, gdb gets only the file of names."""
    names = write_symbol_file("names", guest, names_of(guest))
    return natively([f"file {names}", "echo @start\\n", *commands], [guest], architecture)


def wrong_steps(guest, architecture, first):
    """The instructions at which gdb's callers are not the true ones."""
    output = with_names_alone([*first, CHECK_EACH_STEP], guest, architecture)
    steps, wrong = re.search(r"^steps (\d+) wrong(.*)", output, re.M).groups()
    assert int(steps) > 500
    return wrong.split()


def check_each_step(guest, architecture, first=()):
    frames = write_symbol_file("frames", guest, names_of(guest))
    # Position-independent code expects its own address in a register.
    own_address = "set $t9 = $pc" if "mips" in architecture else "set $r12 = $pc"
    assert not wrong_steps(guest, architecture, [f"add-symbol-file {frames}", own_address, *first])


@pytest.mark.parametrize("compiler, level", MIPS_BUILDS if IS_LARGE else
                         [("gcc-likely", "-Os"), ("gcc-64", "-O0"), ("clang", "-O2")])
def test_frame_rules_equal_the_compilers_at_every_instruction(compiler, level):
    guest = build_frames_guest(COMPILERS[compiler][1], level)
    verdicts, places = compare_with_compiler(guest, names_of(guest))
    assert verdicts["right"] > 250 and set(verdicts) <= {"right", "moving"}, places


@pytest.mark.parametrize("compiler, level", STEPPED_BUILDS if IS_LARGE else
                         [("gcc", "-O2"), ("powerpc-gcc", "-O2")])
def test_frame_rules_give_the_true_callers_at_every_step(compiler, level):
    architecture, command = COMPILERS[compiler]
    check_each_step(build_frames_guest(command, level), architecture)


if IS_LARGE:
    @pytest.mark.parametrize("compiler", ["gcc", "powerpc-gcc"])
    def test_gdbs_own_guess_fails_that_check(compiler):
        architecture, command = COMPILERS[compiler]
        assert wrong_steps(build_frames_guest(command, "-O2"), architecture, [])

    def test_32_bit_code_on_a_64_bit_processor():
        """It saves only half of each register, as most games for the Nintendo 64 do."""
        build_frames_guest(COMPILERS["gcc"][1], "-O2", "-S", "-g0", "-msoft-float")
        text = re.sub(r"\.(module|section \.mdebug|previous).*", "", Path("guest").read_text())
        Path("guest.s").write_text(text + ".comm stack, 0x40000, 64\n")
        guest = build_frames_guest(GCC, "-mabi=64", "-march=mips64r2", "-msym32", "-mno-abicalls",
                                   "-fno-pic", "-Wl,-Ttext-segment=0x400000", source="guest.s")
        check_each_step(guest, "mips64", ["set $sp = (long)&stack + 0x3ff00"])

    @pytest.mark.parametrize("compiler", [GCC, [*CLANG, "--target=mips-linux-gnu"]])
    def test_frame_rules_of_a_large_program(compiler):
        """The few differences are in dead code, or where clang's own rules miss a late prologue."""
        if not DUKTAPE.exists():
            pytest.skip("Duktape's source is not installed")
        run([need(compiler[0]), *compiler[1:], "-Os", "-g1", "-nostdlib", "-static", "-o", "guest",
             "-Wl,--unresolved-symbols=ignore-all", DUKTAPE / "duktape.c"], timeout=600)
        verdicts, places = compare_with_compiler("guest", names_of("guest"))
        assert verdicts["right"] > 0.99 * verdicts.total() > 50000, verdicts
        assert verdicts["wrong"] <= 20 and not verdicts["wrong in a call"], places


def test_a_list_that_lacks_names_or_has_labels_gives_no_wrong_rule():
    guest = build_frames_guest(COMPILERS["gcc"][1], "-O2")
    starts = sorted(int(line.split()[0], 16) for line in names_of(guest).splitlines()
                    if " T " in line)
    end = mips_labels(guest)["recursive"] + 8
    sparse, labelled = starts[::3], sorted({*starts, *(start + 24 for start in starts[1:-1])})
    for listed in sparse, labelled:
        names = "".join(f"{start:08x} {after - start:08x} T name\n"
                        for start, after in zip(listed, [*listed[1:], end]) if start < after)
        verdicts, places = compare_with_compiler(guest, names)
        assert verdicts["right"] > 50 and set(verdicts) <= {"right", "moving", "missing"}, places


def test_code_that_is_not_there_gets_no_rule():
    Path("guest.s").write_text(".globl main\nmain: .space 64\n.word -1, 0x7bffffff\n")
    guest = build_frames_guest(GCC, source="guest.s")
    start = mips_labels(guest)["main"]
    names = "".join(f"{address:08x} {size:08x} T name\n"
                    for address, size in [(start, 64), (start + 64, 8), (0x900000, 64)])
    assert Rules(write_symbol_file("frames", guest, names)).rows == []


def test_gdb_takes_any_text_as_a_name():
    guest = build_frames_guest(COMPILERS["gcc"][1], "-O0")
    shown = {"Bat::move(int)": "Bat::move(int)", "draw__all": "draw__all", "twin": "twin",
             "_ZN3Cat3runEv": "Cat::run()", "höhle 2": "höhle 2"}
    names = "".join(f"{0x80001000 + 16 * i:08x} 00000010 T {name}\n"
                    for i, name in enumerate([*shown, "twin"]))
    commands = [*(f"info symbol {0x80001004 + 16 * i:#x}" for i in range(len(shown))),
                "break Bat::move", "break draw__all", "break Cat::run", "break twin"]
    output = run([*gdb_command(commands, False, "gdb-multiarch"),
                  write_symbol_file("names", guest, names)]).stdout
    assert re.findall(r"^(.*) \+ 4 in section", output, re.M) == list(shown.values())
    assert re.findall(r"^Breakpoint \d at (\w+)", output, re.M) == [
        "0x80001000", "0x80001010", "0x80001030", "0x80001020"]
    assert "2 locations" in output


@pytest.mark.parametrize("stripping", ["--strip-debug", "--remove-comment", "--strip-sections"])
def test_a_list_wins_over_the_names_of_a_file(stripping):
    """The first leaves the symbols, the second the sections, and the third only the segments."""
    guest = build_frames_guest(COMPILERS["gcc"][1], "-O0", "-g0")
    names = names_of(guest).replace(" leaf", " renamed")
    run([need("eu-strip"), stripping, "-o", "stripped", guest])
    copy = write_symbol_file("copy", "stripped", names)
    output = natively([f"file {copy}", "break renamed", "continue", "backtrace 2",
                       "info symbol &total", "info functions leaf"], [guest], "mips")
    assert re.findall(r"^#\d .* in (\w+)", output, re.M) == ["renamed", "fill"], output
    assert "total in section" in output and not re.search(r"^0x\w+ +leaf", output, re.M), output


def callers_in(output):
    """(return address, function) of each frame above the first."""
    return re.findall(r"^#[1-9]\d* +(0x\w+) in (\w+)", output, re.M)


def test_a_game_without_any_names():
    labels, code = mips_labels(game_file("elf")), mips_instructions(game_file("elf"))
    start = labels["move_bat"]
    output = debug_console([f"break *{start:#x}", "continue", "x/i $pc", "stepi", "print/x $pc",
                            "delete", f"watch *(int *){labels['counts']:#x}", "continue",
                            "continue"], bare_game(6))
    assert re.search(rf"=> {start:#x}:\t{code[start].split()[0]}\t", output), output
    assert f"$1 = {start + 4:#x}" in output, output
    assert re.findall(r"New value = (\d+)", output) == ["1", "2"], output


def test_a_list_gives_breakpoints_by_name():
    names = ["move_bat", "draw"]
    output = debug_console(counting([f"break {name}" for name in names]), bare_game(6),
                           [game_file("sym")])
    assert counts_of(output) == games_own_counts(output, names)


def test_a_list_gives_finish_and_callers_through_each_mirror():
    commands = ["break draw", *["continue", "backtrace", "finish", "info symbol $pc"] * 3]
    output = debug_console(commands, bare_game(6), [game_file("sym")])
    assert [name for _, name in callers_in(output)] == ["play", "main"] * 3, output
    assert len(re.findall(r"^play \+ \d+ in section", output, re.M)) == 3, output


@pytest.mark.parametrize("kind", ["bare", "stripped"])
def test_a_list_gives_the_callers_that_dwarf_does(kind):
    # A tail call leaves no frame, and only DWARF could tell of one.
    script = ["-T", str(GAME_SOURCE / "game.ld"), "-Wl,--build-id=none"]
    guest = build_mips_guest("mips_frames.c", " ".join(["-O2 -fno-var-tracking", *script]))
    Path("names.sym").write_text(names_of(guest))
    run([mips_tool("objcopy"), *(["-Obinary"] if kind == "bare" else ["-S"]), guest, kind])
    commands = ["tbreak *main", "continue", *["stepi 3", "backtrace"] * sample_size(80, 240)]
    ours = debug_console(commands, [*["--bare"] * (kind == "bare"), kind], ["names.sym"])
    theirs = natively(commands, [guest], "mips")
    assert callers_in(ours) == callers_in(theirs) and len(callers_in(ours)) > 150
