"""`jitsym report` against a JIT that times its own parts, and against perf on both examples."""
import re
from collections import Counter

import pytest

from support.console import bare_game, console, game, game_file
from support.jitdump import loads
from support.profiler import by_function, inject, jitsym_record, record, samples
from support.real_guests import duktape
from support.reports import by_name, has_note, json_report, record_split, text_report
from support.tools import HOST, need, run, rvjit

ROUNDS = 5  # of splitjit
ENTER, LOOP, CALL, LEAVE = (8, 8, 4, 8) if HOST == "aarch64" else (4, 4, 2, 2)  # its code's sizes
PUSH, DECREMENT, BRANCH, POP = ("stp subs b.ne ldp" if HOST == "aarch64" else
                                "push dec jne pop").split()
FRAMES = 10000  # of the game


def share_of(count, report):
    return pytest.approx(count / report["samples"], abs=0.06)


def test_a_known_split_of_time():
    seconds = record_split("-g")
    truth = {part: time / sum(seconds.values()) for part, time in seconds.items()}
    report = json_report()
    time, opcodes = report["time"], by_name(report["opcodes"])
    assert report["samples"] == len(samples("perf.data"))
    assert truth["slow"] + truth["fast"] == share_of(time["generated"], report)
    assert truth["helpers"] == share_of(time["helpers"], report)
    # The library's calls of libc have no frames that lead back to it.
    assert truth["emulator"] + truth["library"] == share_of(time["emulator"] + time["library"],
                                                            report)
    assert truth["library"] / 2 < time["library"] / report["samples"] < truth["library"] + 0.06
    assert truth["slow"] == share_of(opcodes["slow"]["samples"], report)
    assert truth["fast"] == share_of(opcodes["fast"]["samples"], report)
    assert truth["helpers"] == share_of(opcodes["syscall"]["helper_samples"], report)
    assert {name: (row["translations"], row["host_bytes"] // ROUNDS)
            for name, row in opcodes.items()} == {
        "enter": (3 * ROUNDS, 3 * ENTER), "leave": (3 * ROUNDS, 3 * LEAVE), "slow": (ROUNDS, LOOP),
        "fast": (ROUNDS, LOOP), "syscall": (ROUNDS, CALL)}

    blocks = report["blocks"]
    assert [(row["function"], row["guest_pc"], row["translations"]) for row in blocks] == [
        ("slow_function", "0x1000", ROUNDS), ("calling_function", "0x3000", ROUNDS),
        ("fast_function", "0x2000", ROUNDS)]
    helper = report["helpers"][0]
    assert helper["name"] == "busy_helper"
    assert [(caller["guest_pc"], caller["text"], caller["samples"])
            for caller in helper["callers"]] == [("0x3004", "syscall 7", helper["samples"])]
    cache = report["cache"]
    assert (cache["flushes"], cache["host_bytes"], cache["unsampled_bytes"]) == \
        (ROUNDS, ROUNDS * (3 * ENTER + 2 * LOOP + CALL + 3 * LEAVE), 0)
    assert [bool(part["flushes"]) for part in cache["slices"]].count(True) == ROUNDS

    screen = text_report()
    assert len(screen.splitlines()) <= 50 and max(map(len, screen.splitlines())) <= 100
    assert re.search(rf"^ *\d+\.\d% #+ +\d+ +0 +5 +{5 * LOOP}  slow$", screen, re.M)
    assert re.search(r"busy_helper\n +\d+ +from 0x3004 calling_function\+0x4: syscall 7$", screen,
                     re.M)
    assert re.findall(r"  (\w+)$", text_report("--table", "opcodes", "--rows", "2"), re.M) == [
        "slow", "syscall"]

    need("objdump")
    assert text_report("0x1004") == text_report("slow_function")
    assert [(row["text"], [line.split()[1] for line in row["host_code"]])
            for row in json_report("slow_function")["instructions"]] == [
        ("enter", [PUSH, "mov"]), ("slow r1, r2", [DECREMENT, BRANCH]), ("leave", [POP, "ret"])]
    assert "no-such-objdump is missing" in text_report("slow_function", OBJDUMP="no-such-objdump")
    assert "no translated code has the name" in text_report("absent", status=1)


def test_the_kernels_share_is_perfs():
    if run(["perf", "record", "-e", "cpu-clock:k", "-o", "/dev/null", "true"], None).returncode:
        pytest.skip("perf may not sample the kernel here")
    run([need("perf"), "record", "-e", "cpu-clock", "--no-bpf-event", "-o", "perf.data", "--", "dd",
         "if=/dev/zero", "of=/dev/null", "bs=1M", "count=3000"])
    modes = run(["perf", "script", "-i", "perf.data", "-F", "misc"]).stdout.split()
    report = json_report()
    assert report["time"]["kernel"] == modes.count("K") > 10
    assert not has_note(report, "kernel")


def generated_counts():
    return by_function(sample for sample in samples("perf.data") if "jit-code" in sample.dso)


def mnemonics_of(guest, objdump, *options):
    listing = run([need(objdump), "-d", "--no-show-raw-insn", *options, guest]).stdout
    return {int(pc, 16): word for pc, word in re.findall(r"^ *(\w+):\t(\S+)", listing, re.M)}


def expect_perfs_counts(report):
    counts = Counter()
    for row in report["functions"]:
        counts[row["name"]] += row["samples"]
    assert +counts == generated_counts()
    assert sum(row["samples"] for row in report["blocks"]) == report["time"]["generated"] > 100
    assert sum(row["samples"] for row in report["opcodes"]) > 0.8 * report["time"]["generated"]


def test_rvjit_on_an_optimised_program_with_flushes():
    guest = duktape("-O2", 1500)
    jitsym_record(["-g"], [rvjit(), "--cache-size", "1000000", *guest])
    report = json_report()
    expect_perfs_counts(report)
    assert report["cache"]["flushes"] > 0
    assert 0 < report["cache"]["unsampled_bytes"] < report["cache"]["host_bytes"]
    tokens = sum(len(load.code) for load in loads()) - report["cache"]["host_bytes"]
    assert 0 <= tokens < report["cache"]["host_bytes"] / 5

    # objdump spells a compressed instruction in its own way, but never a float's or an atomic.
    words = mnemonics_of(guest[0], "riscv64-linux-gnu-objdump", "-M", "no-aliases")
    callers = by_name(report["helpers"])["helper_float"]["callers"]
    assert callers and all(caller["text"].split()[0] == words[int(caller["guest_pc"], 16)]
                           and caller["text"].startswith("f") for caller in callers)


def test_the_console():
    jitsym_record(["-g"], [console(), *game(FRAMES)])
    report = json_report()
    expect_perfs_counts(report)
    hottest = report["functions"][0]
    view = json_report(hottest["name"])["instructions"]
    for count in "samples", "host_bytes":
        assert sum(row[count] for row in view) == hottest[count]
    assert {"lw", "addiu"} <= set(by_name(report["opcodes"]))


def test_names_that_were_given_to_the_injection_last():
    record([console(), *bare_game(FRAMES)], "jitdump,report")
    before = json_report("-i", "raw.data")
    inject(output="perf.data")
    expect_perfs_counts(json_report())  # by the functions that the guest's calls mark
    inject("--symbols", game_file("elf"), output="perf.data")
    after = json_report()
    expect_perfs_counts(after)
    assert after["opcodes"] == before["opcodes"]
    assert after == json_report("-i", "raw.data", "--symbols", game_file("elf"))
