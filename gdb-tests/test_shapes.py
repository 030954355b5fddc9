"""A breakpoint stops once each time that its instruction runs, however that is translated."""
import re
from pathlib import Path

import pytest

from support.debugger import count_hits, frames, gdb, values
from support.shapes import (MIPS_MACHINE, RUNS, block, compile_mips, link_mips, mips, shapejit)
from support.tools import built, need, run

START = 0x80010000
# Each instruction has a line of its own, so that addresses and lines go together.
SOURCE = """.set noreorder; .text; .globl leaf, thunk, last
.type leaf, @function; leaf: lui $2, 0x8001
 lw $2, 4($2)
 beqz $2, leaf
 nop
 jr $31
 nop; .size leaf, . - leaf
.type thunk, @function; thunk: j last
 nop; .size thunk, . - thunk
.type last, @function; last: jr $31
 li $2, 1; .size last, . - last
.data; .type score, @object; .size score, 8; score: .word 1, 2
"""
LUI, LOAD, BRANCH, SLOT, RETURN, LAST_SLOT, JUMP, JUMP_SLOT, LAST, RESULT = \
    range(START, START + 40, 4)

# The entries of a block, and how often each instruction starts in it.
SHAPES = {
    "no-code": ([(LUI, "-"), LOAD, BRANCH, (SLOT, "-"), "n"], {LUI: 1, LOAD: 1, SLOT: 1}),
    "slot-inside": ([LUI, BRANCH, SLOT, BRANCH], {LUI: 1, BRANCH: 1, SLOT: 1}),
    "empty-slot-inside": ([LAST, (RESULT, "-"), LAST], {LAST: 1, RESULT: 1}),
    "slot-first": ([RESULT, LAST], {LAST: 1, RESULT: 1}),
    "slot-on-both-paths": ([LOAD, BRANCH, SLOT, BRANCH, SLOT, BRANCH], {BRANCH: 1, SLOT: 2}),
    "slot-at-the-end": ([LUI, RETURN, (LAST_SLOT, "-")], {RETURN: 1, LAST_SLOT: 1}),
    "around-a-slow-path": ([LUI, "n", LUI, LOAD], {LUI: 1, LOAD: 1}),
    "marked-far-part": ([LUI, LOAD, BRANCH, SLOT, (LUI, "+")], {LUI: 1, SLOT: 1}),
    "unrolled": ([LUI, LOAD, BRANCH, SLOT] * 2, {LUI: 2, LOAD: 2, SLOT: 2}),
    "into-another-function": ([JUMP, (JUMP_SLOT, "-"), LAST, RESULT],
                              {JUMP: 1, JUMP_SLOT: 1, LAST: 1, RESULT: 1}),
    "function-without-code": ([RETURN, (JUMP, "-"), (JUMP_SLOT, "-"), LAST, RESULT],
                              {JUMP: 1, JUMP_SLOT: 1, LAST: 1}),
}
NAMES = {LUI: "leaf", JUMP: "thunk", LAST: "last"}


@pytest.fixture
def game():
    return link_mips("game.elf", f".text {START:#x} : {{ *(.text) }} .data : {{ *(.data) }}",
                     compile_mips("game.s", SOURCE))


def line_at(pc):
    return f"game.s:{2 + (pc - START) // 4}"


@pytest.mark.parametrize("entries, starts", SHAPES.values(), ids=SHAPES)
def test_a_shape(game, entries, starts, helper):
    wanted = {line_at(pc): count for pc, count in starts.items()}
    wanted.update({NAMES[pc]: count for pc, count in starts.items() if pc in NAMES})
    if helper:
        wanted.update({f"jitsym break *{pc:#x}": count for pc, count in starts.items()})
    hits, _ = count_hits(wanted, shapejit(f"elf {game}" + block(*entries)), helper=helper)
    assert dict(zip(wanted, hits)) == {place: RUNS * count for place, count in wanted.items()}


@pytest.mark.parametrize("shape, place", [("into-another-function", line_at(JUMP_SLOT)),
                                          ("function-without-code", "thunk"),
                                          ("slot-at-the-end", line_at(LAST_SLOT)),
                                          ("no-code", line_at(SLOT))])
def test_one_breakpoint_is_enough_to_announce_the_block(game, shape, place):
    hits, _ = count_hits([place], shapejit(f"elf {game}" + block(*SHAPES[shape][0])), helper=True)
    assert hits == [RUNS]


def test_a_line_of_the_listing_needs_no_code():
    program = shapejit(block((LUI, "-"), LOAD, BRANCH, LOAD, (SLOT, "-")))
    places = [f"guest-listing.s:{line}" for line in (1, 2, 4)]
    assert count_hits(places, program, helper=True, words="gdb,listing")[0] == [RUNS] * 3


def test_a_loop_of_two_instructions_is_no_delay_slot_where_there_are_none():
    Path("names.sym").write_text("1000 8 spin\n")
    program = shapejit("machine f3,2,0 list names.sym" + block(0x1000, 0x1004, 0x1000, 0x1004))
    assert count_hits(["spin"], program)[0] == [2 * RUNS]


@pytest.mark.parametrize("first", [[], ["tbreak last", "run"]], ids=["pending", "existing"])
def test_mirrors_and_sign_extension_share_breakpoints(game, first):
    shifts = [0, -0x80000000, 0x20000000, 0xffffffff00000000, 0xffffffff20000000]
    program = shapejit(f"mirror 80000000,200000,0 mirror a0000000,200000,0 elf {game}" +
                       block(LAST) + "".join(block(LUI + each, LOAD + each) for each in shifts))
    places = ["leaf", line_at(LOAD), *(f"jitsym break *{LOAD + each:#x}" for each in shifts)]
    assert count_hits(places, program, first, helper=True)[0] == [RUNS * len(shifts)] * len(places)


@pytest.mark.parametrize("guests", [f"{MIPS_MACHINE} elf both.elf",
                                    f"{MIPS_MACHINE} elf day.elf elf night.elf",
                                    f"elf day.elf elf night.elf {MIPS_MACHINE}"],
                         ids=["sections", "files", "late-machine"])
def test_a_breakpoint_stops_in_its_own_overlay(guests, helper):
    for name, factor in ("day", 3), ("night", 77):
        source = f"int {name}(int n) {{\n  return n * {factor};\n}}\n"
        link_mips(f"{name}.elf", f".text {START:#x} : {{ *(.text) }}",
                  compile_mips(f"{name}.c", source))
        mips("objcopy", "-O", "binary", "-j", ".text", f"{name}.elf", f"{name}.bin")
    link_mips("both.elf", f"OVERLAY {START:#x} : {{ .day {{ day.o(.text) }} "
              ".night { night.o(.text) } }")
    turns = "".join(f" copy {START:x},{name}.bin" + block(START, START + 4, START + 8)
                    for name in ("day", "night", "day"))
    program = shapejit(guests + turns)
    assert count_hits(["day", "night", "day.c:2", "night.c:2"], program, helper=helper)[0] == \
        [2 * RUNS, RUNS] * 2
    if helper:
        output = gdb(["break checkpoint", "run", f"jitsym symbol {START + 4:#x}"], program, True)
        assert re.search(r"is (day|night) \+ 4 in \S*\1\S*, or (day|night) \+ 4 in \S*\2", output)


@pytest.mark.parametrize("guest", ["elf game.elf", "list game.sym"])
def test_data_has_its_name_at_each_of_its_addresses(game, guest):
    Path("game.sym").write_text(mips("nm", "-S", game))
    score = int(re.search(r"(\w{8}) \w+ d score", Path("game.sym").read_text())[1], 16)
    asked = [f"jitsym symbol {score + offset:#x}" for offset in (0, 4, 0x20000004)]
    output = gdb(["break checkpoint", "run", *asked, f"jitsym symbol {LOAD:#x}"],
                 shapejit(f"mirror a0000000,200000,80000000 {guest}"), helper=True)
    assert re.findall(r"^0x\w+ is (.*)", output, re.M) == \
        ["score", "score + 4", "score + 4", "leaf + 4"]


def test_a_debugger_follows_a_machine_that_comes_late_and_moves():
    Path("game.c").write_text("int score = 1;\nint boot(void) { return score; }\n")
    run([need("cc"), "-g", "-O1", "-nostdlib", "-static", "-Wl,-e,boot", "-o", "game", "game.c"])
    boot, score = (int(re.search(rf"(\w+) . {name}", run(["nm", "game"]).stdout)[1], 16)
                   for name in ("boot", "score"))
    turns = ""
    for base, value in (0x1000000, 11), (0x2000000, 22):
        Path(f"{value}.bin").write_bytes(value.to_bytes(4, "little"))
        turns += f"copy {base + score:x},{value}.bin machine 3e,2,0,{base:x}"
        turns += block(boot, boot + 6)
    output = gdb(["break boot", "run", "guest print score", f"continue {RUNS}",
                  "guest print score"], shapejit(f"elf game {turns}"), helper=True)
    assert values(output) == ["11", "22"]


@pytest.mark.parametrize("owner", ["context", "block"])
@pytest.mark.parametrize("depth", [1, 50])
def test_a_frame_of_no_fixed_depth(depth, owner, helper):
    program = [built("tests/support/deepjit"), str(depth), owner]
    assert run(program).stdout == "main is reached\n"
    for words, name in ("gdb", "recursion"), ("records", None):
        output = gdb(["break deepest_helper", "run", "bt"], program, helper, words)
        found = [function.partition(".")[0] for function, _, _ in frames(output)]
        assert found == ["deepest_helper", name or found[1], "run_guest", "main"]
