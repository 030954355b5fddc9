"""Guests without symbols get a row for each function, as the same guests with symbols have."""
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


@pytest.mark.parametrize("command, emulator_options, least", [
    (lambda: workload()[1:], [], 0.999), (lambda: workload()[1:], ["--cache-size", "2048"], 0.999),
    (lambda: duktape("-O2", orders=8000), [], 0.95)], ids=["workload", "flushes", "duktape"])
def test_a_stripped_guests_samples_are_in_their_functions_rows(command, emulator_options, least):
    guest = record_stripped(command(), emulator_options=emulator_options)
    listing = run([need("riscv64-linux-gnu-nm"), guest]).stdout
    starts = defaultdict(set)
    for address, *_, name in map(str.split, listing.splitlines()):
        starts[name.partition(".")[0]].add(f"guest-0x{address.lstrip('0')}")
    found = rows_and_names(guest)
    right = sum(count for (row, name), count in found.items()
                if row in starts[name.partition(".")[0]])
    print(f"{right} of {found.total()} samples are in the row of their function's start")
    assert found.total() > 300 and right >= least * found.total()


def test_a_bare_game_has_a_row_for_each_function_in_any_mirror():
    record([console(), *bare_game(20000)], "jitdump")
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
