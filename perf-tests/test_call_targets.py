"""Guests without symbols get a row for each function, as the same guests with symbols have."""
import re
from collections import Counter, defaultdict

import pytest

from support.console import bare_game, console, game_file, mips_functions
from support.guests import functions
from support.profiler import generated_samples, inject, record, stacks
from support.real_guests import callers, duktape
from support.tools import need, run, rvjit, workload


def rows_and_names(symbols):
    """{(row without symbols, row with them): samples} of one recording."""
    assert inject() == inject("--symbols", symbols, output="named.data") == ""
    pairs = zip(generated_samples("out.data"), generated_samples("named.data"), strict=True)
    return Counter((bare.symbol, named.symbol) for (_, bare), (_, named) in pairs
                   if bare.symbol.startswith("guest-0x"))


def record_stripped(command, words="jitdump", options=("-k", "1"), emulator_options=()):
    guest, *arguments = command
    run([need("riscv64-linux-gnu-strip"), "-o", "game", guest])
    record([rvjit(), *emulator_options, "game", *arguments], words, options)
    return guest


def reached_by_plain_jumps(guest):
    """The functions that some code jumps to without dropping a frame, as a loop might."""
    listing = run([need("riscv64-linux-gnu-objdump"), "-d", "--no-show-raw-insn", guest]).stdout
    targets, has_dropped_frame = set(), False
    for mnemonic, operands in re.findall(r"^ *\w+:\t(\S+)\t?(.*)", listing, re.M):
        if mnemonic.startswith(("j", "b", "ret")):
            if mnemonic != "jal" and not has_dropped_frame:
                targets.update(re.findall(r"^[\w,]*?(\w+) <[\w.]+>$", operands))
            has_dropped_frame = False
        elif re.fullmatch(r"sp,sp,\d+", operands):
            has_dropped_frame = True
    return {f"guest-0x{address}" for address in targets}


@pytest.mark.parametrize("command, emulator_options, least", [
    (lambda: workload()[1:], [], 0.999), (lambda: workload()[1:], ["--cache-size", "2048"], 0.999),
    (lambda: duktape("-O2", orders=8000), [], 0.9)], ids=["workload", "flushes", "duktape"])
def test_a_stripped_guests_samples_are_in_their_functions_rows(command, emulator_options, least):
    guest = record_stripped(command(), emulator_options=emulator_options)
    listing = run([need("riscv64-linux-gnu-nm"), guest]).stdout
    starts = defaultdict(set)
    for address, *_, name in map(str.split, listing.splitlines()):
        starts[name.partition(".")[0]].add(f"guest-0x{address.lstrip('0')}")
    found = rows_and_names(guest)
    misplaced = Counter()
    for (row, name), count in found.items():
        if row not in starts[name.partition(".")[0]]:
            misplaced[name.partition(".")[0]] += count
    print(f"{misplaced.total()} of {found.total()} samples are in another function's row")
    # Their share of the time differs from run to run, so it is checked which functions they are.
    unmarked = reached_by_plain_jumps(guest)
    assert {name for name in misplaced if not starts[name] & unmarked} == set()
    assert found.total() > 300 and misplaced.total() < (1 - least) * found.total()


def test_a_bare_game_has_a_row_for_each_function_in_any_mirror():
    record([console(), *bare_game(80000)], "jitdump")
    starts = mips_functions(game_file("elf"))
    found = {pair for pair in rows_and_names(game_file("sym")) if pair[1] in starts}
    assert {"draw", "move_bat"} <= {name for _, name in found}
    assert found == {(f"guest-{starts[name][0]:#x}", name) for _, name in found}


def test_callers_are_grouped_too_and_by_block_is_not():
    guest = record_stripped(callers(300), "jitdump,stacks", ["-k", "1", "-g"])
    assert inject() == inject("--by-block", output="blocks.data") == ""
    path = [f"guest-{functions(guest)[name][0]:#x}" for name in ("work", "thrice", "main")]
    assert sum(names[:3] == path for names, _ in stacks("out.data")) > 30
    assert not any(names[:3] == path for names, _ in stacks("blocks.data"))
