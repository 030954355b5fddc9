"""Guests without debug info: a file for each module, and names that come afterwards."""
import json
from bisect import bisect
from collections import Counter
from pathlib import Path

import pytest

from support import jitdump
from support.guests import addr2line, functions, write_guest_blocks
from support.profiler import (by_function, generated_samples, inject, jitsym_record, record, report,
                              stacks)
from support.real_guests import callers
from support.toolchains import build, expected
from support.tools import jitsym, need, run, rvjit, scriptjit


def guest_rows(path, sort="dso,sym"):
    return {tuple(columns): count for count, *columns in report(path, sort)
            if columns[0].startswith(("guest-", "jit-code"))}


def record_stripped(rounds=300):
    """Returns the guest with its symbols."""
    guest, *arguments = callers(rounds)
    run([need("riscv64-linux-gnu-strip"), "-o", "game", guest])
    record([rvjit(), "game", *arguments], "jitdump,stacks", ["-k", "1", "-g"])
    return guest


def two_libraries(bias):
    """scriptjit's words that run two blocks of one static function in each."""
    named = build("gcc -shared -fPIC", "named.so")
    local = [pc for pc, (name, _, _) in expected(named).items() if name.startswith("local")]
    run([need("strip"), "-o", "libone.so", named])
    build("gcc -shared -fPIC -s -Wl,-soname,two", "libtwo.so")
    blocks = write_guest_blocks([[base + pc] * 200 for base in (bias, 2 * bias)
                                 for pc in (local[0], local[4])])
    return (f"guest libone.so@{bias:x} guest libtwo.so@{2 * bias:x} guest-blocks {blocks} "
            "spin 3000000 run-guest-blocks"), local[0]


@pytest.mark.parametrize("bias", [0x100000, 0x7f0000000000])
def test_each_module_has_a_file_and_names_that_no_load_address_changes(bias):
    words, address = two_libraries(bias)
    rows = guest_rows(jitsym_record(["--by-module"], scriptjit(words)))
    assert set(rows) == {(f"guest-{name}", f"{name}:{address:#x}")
                         for name in ("libone.so", "libtwo.so")}
    for path in Path().glob("jit-code-*/*"):
        assert run([need("eu-elflint"), path]).stdout == "No errors\n"


def test_eh_frame_bounds_the_functions_that_the_symbols_would():
    # `use_helper` spends most of its time in the emulator, and gets a sample in some 50 rounds.
    guest = record_stripped(rounds=2400)
    assert inject("--by-module") == inject("--symbols", guest, output="named.data") == ""
    rows = guest_rows("out.data")
    named = by_function(after for _, after in generated_samples("named.data"))
    for function in ("work", "use_helper"):
        assert rows["guest-game", f"game:{functions(guest)[function][0]:#x}"] == named[function] > 0


def test_lines_that_come_afterwards_are_those_of_addr2line():
    guest = record_stripped()
    inject("--symbols", guest)
    records = json.loads(run([jitsym(), "dump", "--json", jitdump.only_dump()]).stdout)["records"]
    starts = sorted((int(each["address"], 16), int(each["guest_pc"], 16))
                    for load in records for each in load.get("instructions", ()))
    pcs = [starts[bisect(starts, (before.address, 2**64)) - 1][1]
           for before, after in generated_samples("out.data") if after.symbol == "work"]
    places = addr2line(guest, sorted(set(pcs)))
    wanted = Counter(f"callers.cc:{places[pc][1]}" for pc in pcs)
    assert {line: count for count, symbol, line in report("out.data", "sym,srcline")
            if symbol == "work"} == wanted
    assert Counter(tuple(names[:3]) for names, _ in stacks("out.data")).most_common(1)[0][0] == (
        "work", "thrice", "main")


@pytest.mark.parametrize("name", ["game.sym", "anything"])
def test_a_list_names_a_recording(name):
    Path(name).write_text(run([need("riscv64-linux-gnu-nm"), "-S", record_stripped()]).stdout)
    assert inject("--symbols", name) == ""
    assert report("out.data", "sym")[0][1] == "work"


def test_a_file_names_only_its_own_module_at_any_bias():
    words, address = two_libraries(0x100000)
    record(scriptjit(words), "jitdump")
    Path("libtwo.so.sym").write_text(f"{address:x} 40 T from_list\n")
    assert inject("--by-module", "--symbols", "libtwo.so.sym") == ""
    assert set(guest_rows("out.data")) == {("guest-libone.so", f"libone.so:{address:#x}"),
                                           ("guest-libtwo.so", "from_list")}
    assert inject("--by-module", "--symbols", "named.so@0x100000") == ""
    assert ("guest-libone.so", "local") in guest_rows("out.data")


def test_a_file_that_names_nothing_says_why():
    words, _ = two_libraries(0x100000)
    record(scriptjit(words), "jitdump")
    Path("far.sym").write_text("99990000 40 T far\n")
    assert "no symbol for any sampled guest PC" in inject("--symbols", "far.sym")
    assert "another build" in inject("--symbols", build("gcc -shared -fPIC -O2", "libone.so"))


def test_a_bad_file_is_refused_before_the_program_starts():
    result = run([jitsym(), "record", "--symbols", "missing.sym", "touch", "ran"], 1)
    assert "missing.sym" in result.stderr and "No such file" in result.stderr
    assert not Path("ran").exists()
