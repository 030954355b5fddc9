"""The console example: it computes what qemu-mips does, and profilers get its guest's names."""
import os
import re
import signal
from pathlib import Path

import pytest

from support.console import MIRRORS, RAM_SIZE, bare_game, build_mips_guest, console, game
from support.console import game_file, game_places, mips_functions, mips_guest_of
from support.console import mips_instructions, mips_tool, under_qemu
from support.guests import counts_in
from support.jitdump import loads, only_dump
from support.profiler import inject, jitsym_record, record, report
from support.tools import run

EMULATOR_ERROR = 125
SETUPS = [[], ["--mmu"], ["--cache-size", "1024"], ["--mmu", "--cache-size", "4096"]]
with_and_without_mmu = pytest.mark.parametrize("mmu", [[], ["--mmu"]], ids=["direct", "mmu"])


@pytest.mark.parametrize("form", [game, bare_game])
def test_the_game_prints_what_it_does_under_qemu(form):
    truth = under_qemu(game(60))
    assert len(counts_in(truth)) == 7 and all(counts_in(truth).values())
    for options in SETUPS:
        result = run([console(), *options, *form(60)])
        assert (result.stdout, result.stderr) == (truth, ""), options


@pytest.mark.parametrize("level", ["-O0", "-O2", "-Os"])
@pytest.mark.parametrize("source, status", [
    ("mips_algorithms.c", 42), ("mips_instructions.c", 0), ("counted.c", 0)])
def test_programs_print_what_they_do_under_qemu(source, status, level):
    guest = [build_mips_guest(source, level), "abcdefg"]
    truth = under_qemu(guest, status)
    assert len(counts_in(truth)) >= 5
    for options in SETUPS:
        assert run([console(), *options, *guest], status).stdout == truth, options


@with_and_without_mmu
def test_a_guest_can_be_linked_for_a_mirror(mmu):
    truth = under_qemu([build_mips_guest("counted.c")])
    guest = build_mips_guest("counted.c", "-Wl,-Ttext-segment=0x80010000")
    assert run([console(), *mmu, guest]).stdout == truth


@with_and_without_mmu
def test_data_shows_through_each_mirror(mmu):
    guest = mips_guest_of("""
        static volatile int cell;
        *(volatile int *)((uintptr_t)&cell | 0x80000000) = 20;
        *(volatile int *)((uintptr_t)&cell | 0xa0000000) += 3;
        return cell;""")
    run([console(), *mmu, guest], 23)


@with_and_without_mmu
def test_loaded_code_replaces_a_block_that_others_are_linked_to(mmu):
    # Each version is `jr ra; li v0, N`. The disc is read over the end of a page.
    Path("disc").write_bytes(b"".join(bytes.fromhex(f"03e00008 2402{n:04x}") for n in range(3)))
    guest = mips_guest_of("""
        extern int loaded(void);
        open_disc("disc");
        for (int version = 0; version < 3; version++) {
            load_code((void *)((uintptr_t)loaded | 0xa0000000), 8 * version, 8);
            for (int call = 0; call < 3; call++)
                report("version", loaded());
        }
        return 0;""", "-Wl,--defsym,loaded=0x600ffc")
    assert re.findall(r"\d", run([console(), *mmu, guest]).stdout) == list("000111222")


def test_the_timer_interrupts_a_linked_loop():
    guest = mips_guest_of("""
        static volatile uint32_t ticks;
        count_ticks(&ticks);
        while (ticks < 3) {}
        return 7;""", "-O2")
    run([console(), guest], 7)


@pytest.mark.parametrize("trap", ["tge", "tgeu", "tlt", "tltu", "teq", "tne"])
def test_traps_spring_when_they_do_under_qemu(trap):
    guest = mips_guest_of(f"""
        int value = words[1][0] - '2';
        if (count == 2)
            __asm__ volatile("{trap} %0, %1" : : "r"(value), "r"(1));
        else
            __asm__ volatile("{trap} %0, 1" : : "r"(value));
        return 0;""")
    springs = {}
    for arguments in [[digit, *immediate] for digit in "1234" for immediate in ([], ["immediate"])]:
        truth = without_core(["qemu-mips", guest, *arguments], None).returncode != 0
        result = run([console(), guest, *arguments], EMULATOR_ERROR if truth else 0)
        springs[truth] = "trap instruction" in result.stderr
    assert springs == {True: True, False: False}


@pytest.mark.parametrize("words", [[0x46020800], [0xfc000000], [0x10000001, 0x10000001]],
                         ids=["floating point", "64-bit", "branch in a delay slot"])
def test_an_unknown_instruction_is_named_with_its_pc(words):
    guest = mips_guest_of(f'__asm__(".word {", ".join(map(str, words))}"); return 0;')
    pc = int(re.search(rf"^ *(\w+):\t{words[0]:08x}", run(
        [mips_tool("objdump"), "--disassemble=main", guest]).stdout, re.M)[1], 16)
    assert run([console(), guest], EMULATOR_ERROR).stderr == (
        f"console: unsupported instruction {words[-1]:#010x} "
        f"at guest PC {pc + 4 * (len(words) - 1):#010x}\n")


def without_core(command, status, **variables):
    return run(["sh", "-c", 'ulimit -c 0; exec "$@"', "sh", *command], status, **variables)


@with_and_without_mmu
@pytest.mark.parametrize("code, message", [
    ("return *(volatile int *)0;", r"0x00000000 at PC 0x\w+ in main, .*guest.c:2"),
    ("*(volatile char *)0x81000000 = 1;", r"0x81000000 at PC 0x\w+ in main, .*guest.c:2"),
    ('__asm__("lwl $2, -4($0)");', r"0xfffffffc near PC 0x004\w+"),
    ("((void (*)(void))0x7000000)();", "0x07000000 near PC 0x07000000"),
], ids=["load", "store", "helper", "jump"])
def test_a_wild_pointer_is_reported(code, message, mmu):
    result = without_core([console(), *mmu, mips_guest_of(code)], -signal.SIGSEGV)
    assert re.fullmatch(f"console: the guest used the wild address {message}\n", result.stderr)


@pytest.mark.parametrize("arguments, status, message", [
    ([], 2, "usage:"),
    (["--cache-size", "4k", "guest"], 2, "--cache-size takes a number of bytes"),
    (["missing"], EMULATOR_ERROR, "missing: No such file"),
    (["/bin/sh"], EMULATOR_ERROR, "not a big-endian 32-bit MIPS executable"),
    (["empty"], EMULATOR_ERROR, "a bare binary needs --bare"),
    (["--bare", "empty"], EMULATOR_ERROR, "the file is empty"),
    (["short"], EMULATOR_ERROR, "short: the file is cut short"),
])
def test_bad_arguments(arguments, status, message):
    Path("empty").touch()
    Path("short").write_bytes(Path(game_file("elf")).read_bytes()[:300])
    assert message in run([console(), *arguments], status).stderr


def test_a_segment_outside_ram_is_refused():
    guest = mips_guest_of("return 0;", "-Wl,-Ttext-segment=0x20000000")
    assert "segment at 0x20000000 is not in RAM" in run([console(), guest], EMULATOR_ERROR).stderr


def blocks_of(guest, words=""):
    run([console(), *guest], JITSYM=f"jitdump,{words}")
    blocks = [load for load in loads() if load.name != "console_trampoline"]
    only_dump().unlink()
    return blocks


def listed_instructions(guest):
    """For each block that a run translates, {host offset: (guest PC, text)}."""
    blocks = blocks_of(guest, "listing,source-files")
    listing = Path(blocks[0].lines[0][1]).read_text().splitlines()
    found = [re.fullmatch(r"(0x\w+)[^:]*: +(.*)", line) for line in listing]
    return [{address - block.address: (int(found[line - 1][1], 16), found[line - 1][2])
             for address, _, line in block.lines if address < block.address + len(block.code)}
            for block in blocks]


def described_places(guest, words=""):
    """[(guest PC, (function, file's name, line))], in the order of translation.

    The guest is deterministic, so a run with the listing tells the PCs of a run without.
    """
    places = []
    for block, listed in zip(blocks_of(guest, words), listed_instructions(guest), strict=True):
        for offset, (pc, _) in listed.items():
            file, line = block.place(block.address + offset) or ("", 0)
            places.append((pc, (re.split(r"[.+]", block.name)[0], os.path.basename(file), line)))
    return places


def test_the_listing_names_instructions_as_objdump_does():
    guest = build_mips_guest("mips_instructions.c", "-O2")
    truth = {pc: text.replace("sll zero,zero,0x0", "nop").split()[0]
             for pc, text in mips_instructions(guest).items()}
    shown = {pc: text.split()[0] for block in listed_instructions([guest])
             for pc, text in block.values()}
    assert len(set(shown.values())) > 60
    assert shown == {pc: truth[pc] for pc in shown}


@with_and_without_mmu
def test_names_and_lines_hold_through_each_mirror(mmu):
    truth = game_places()
    resident = [(pc, place) for pc, place in described_places([*mmu, *game(3)])
                if pc % RAM_SIZE in truth]
    assert resident == [(pc, truth[pc % RAM_SIZE]) for pc, _ in resident]
    assert {pc - pc % RAM_SIZE for pc, place in resident if place[0] == "draw"} == set(MIRRORS)


def test_a_list_names_the_bare_binary_through_each_mirror():
    truth = game_places()
    places = described_places(bare_game(3), f"symbols={game_file('sym')}")
    names = {pc: name for pc, (name, _, _) in places if pc % RAM_SIZE in truth}
    assert names == {pc: truth[pc % RAM_SIZE][0] for pc in names}
    assert {pc - pc % RAM_SIZE for pc in names if names[pc] == "draw"} == set(MIRRORS)


@with_and_without_mmu
def test_names_and_lines_are_those_of_the_loaded_overlay(mmu):
    forest, cave = game_places("forest"), game_places("cave")
    # The first frame is in the forest, and the second in the cave.
    first, both = ([(pc, place) for pc, place in described_places([*mmu, *game(frames)])
                    if pc in forest or pc in cave] for frames in (1, 2))
    for places, truth in [(both[:len(first)], forest), (both[len(first):], cave)]:
        assert places == [(pc, truth[pc]) for pc, _ in places]
        assert {place[0] for _, place in places} == {place[0] for place in truth.values()}


def test_an_overlay_leaves_the_other_blocks_in_the_cache():
    starts = [block[0] for block in listed_instructions(game(60))]

    def translations(name, section):
        """The instruction's text tells it from another overlay's at that PC."""
        entry = mips_functions(game_file("elf"), section)[name][0]
        return starts.count(next(start for start in starts if start[0] == entry))

    assert translations("move_bat", ".text") == 1
    assert translations("forest_update", ".forest") == 3  # the game enters the forest three times


def test_a_function_that_runs_through_mirrors_is_one_row_of_a_profile():
    recording = jitsym_record([], [console(), *game(12000)])
    rows = report(recording, "sym")
    assert [name for _, name in rows if name.startswith(("draw", "guest-"))] == ["draw"]
    assert rows[0][1] == "draw"


def test_a_list_names_a_recording_afterwards_also_through_mirrors():
    record([console(), *bare_game(12000)], "jitdump")
    inject("--symbols", game_file("sym"))
    rows = report("out.data", "sym")
    start, size = (int(number, 16) for number in re.search(
        r"(\w+) (\w+) . draw$", Path(game_file("sym")).read_text(), re.M).groups())
    unnamed = [int(name.partition("-")[2], 16) for _, name in rows if name.startswith("guest-0x")]
    assert rows[0][1] == "draw" and not any(0 <= pc - start < size for pc in unnamed)
    inject()
    assert rows[0][0] == sum(count for count, name in report("out.data", "sym")
                             if name.startswith("guest-0x") and
                             0 <= int(name.partition("-")[2], 16) - start < size)
