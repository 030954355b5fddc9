"""What `jitsym report` makes of inputs that are older, foreign, incomplete or damaged."""
import json
import os
import shutil
import struct
from pathlib import Path

import pytest

from support.jitdump import Writer, only_dump
from support.profiler import inject, record, samples, stock_inject
from support.reports import by_name, has_note, json_report, record_split, text_report
from support.tools import SOURCE, built, jitsym, need, run

APPENDIX_END = 16


def splitjit():
    return [built("tests/support/splitjit")]


def without_appendix(data):
    return data[:-APPENDIX_END - struct.unpack_from("=Q", data, len(data) - APPENDIX_END)[0]]


def test_what_a_recording_lacks_is_left_out_with_a_line():
    record(splitjit(), "jitdump")
    report = json_report("-i", "raw.data")
    assert (report["opcodes"], report["helpers"], report["cache"]["flushes"]) == ([], [], 0)
    assert report["functions"][0]["name"] == "slow_function"
    screen = text_report("-i", "raw.data")
    assert "record with -g" in screen and "JITSYM=report" in screen and "without :u" in screen
    assert "Guest opcodes" not in screen and "helpers that it calls" not in screen

    inject()
    assert json_report("-i", "out.data") == report
    run([jitsym(), "inject", "-i", "out.data", "-o", "twice.data"])
    assert json_report("-i", "twice.data") == report

    # As 0.1 and 0.2 injected it, and as perf does.
    Path("old.data").write_bytes(without_appendix(Path("out.data").read_bytes()))
    for path in "old.data", stock_inject():
        older = json_report("-i", path)
        assert older["time"] == report["time"] and "unsampled_bytes" not in older["cache"]
        assert older["functions"][0]["samples"] == report["functions"][0]["samples"]
        assert has_note(older, "known only by function")
    # Unlike perf's, our recording still leads to the dump.
    assert json_report("-i", "old.data")["functions"] == report["functions"]

    only_dump().unlink()
    lost = json_report("-i", "out.data")
    assert lost["time"] == report["time"] and has_note(lost, "cannot be read")
    assert [row["name"] for row in lost["functions"]] == ["[unnamed]"]


def test_stock_perf_passes_over_flushes_and_texts():
    record(splitjit(), "jitdump,report")
    names = {sample.symbol for sample in samples(stock_inject())}
    assert {"slow_function", "fast_function"} <= names
    records = json.loads(run([jitsym(), "dump", "--json", only_dump()]).stdout)["records"]
    assert sum(each.get("flushes", 0) for each in records) == 5
    first = next(each for each in records if each["type"] == "load")
    assert [each["text"] for each in first["instructions"]] == ["enter", "slow r1, r2", "leave"]


def test_a_dump_alone():
    old = SOURCE / "tests/tool/data/0.1.0.dump"
    total = json.loads(old.with_name("0.1.0-summary.json").read_text())["total"]
    report = json_report("-i", old)
    assert 0 < report["cache"]["host_bytes"] <= total["bytes"] and report["samples"] == 0
    assert has_note(report, "no samples") and "%" not in text_report("-i", old)


@pytest.mark.parametrize("order", "<>")
def test_another_runtimes_dump(order):
    writer = Writer(order=order).load(b"twice", 0x1000).load(b"twice+0x10", 0x2000, b"\x90\xc3")
    path = writer.load(b"twice", 0x3000).save()
    report = json_report("-i", path)
    assert [(row["name"], row["translations"], row["host_bytes"])
            for row in report["functions"]] == [("twice", 3, 4)]
    assert "Translated most often" in text_report("-i", path)


def test_another_runtimes_recording():
    script = "function spin() { let x = 0; for (let i = 0; i < 5e8; i++) x ^= i; return x } spin()"
    record([need("node"), "--perf-prof", "-e", script], "")
    report = json_report("-i", "raw.data")
    assert "spin" in report["functions"][0]["name"] and has_note(report, "no opcodes")


def test_names_stay_text():
    name = os.fsdecode(b'evil\x1b[2J\n"\\\xff')
    record_split(arguments=[name])
    assert json_report()["functions"][0]["name"] == 'evil\x1b[2J\n"\\\ufffd'
    for screen in text_report(), text_report(name):
        assert "evil\\x1b[2J\\x0a" in screen and "\x1b" not in screen


def test_a_program_that_was_built_again_gives_no_wrong_names():
    program = shutil.copy(built("tests/support/splitjit"), "./emulator")
    record_split("-g", program=program)
    os.unlink(program)  # as a linker does
    shutil.copy(built("examples/rvjit/rvjit"), program)
    assert json_report()["helpers"][0]["name"] == "busy_helper"  # from perf's own copy
    shutil.rmtree(".debug")
    report = json_report()
    assert report["helpers"][0]["name"] == "emulator" and has_note(report, "has changed")


def test_damage():
    record_split()
    whole = Path("perf.data").read_bytes()
    start = len(without_appendix(whole))
    for data, words in [(b"", "not a perf.data file"), (whole[:start // 2], "cut short"),
                        (whole[:start + 1] + b"\xff" * 20 + whole[start + 21:], "real addresses"),
                        (whole[:-APPENDIX_END] + b"\xff" * 8 + whole[-8:], "real addresses"),
                        (only_dump().read_bytes()[:20], "bad header")]:
        Path("bad.data").write_bytes(data)
        assert words in text_report("-i", "bad.data", status=1)
    assert "No such file" in text_report("-i", "absent.data", status=1)

    only_dump().write_bytes(only_dump().read_bytes() + struct.pack("=IIQ", 0, 1, 0))
    result = run([jitsym(), "report", "--json"], 1)
    assert "damaged at offset" in result.stderr
    assert "slow" in by_name(json.loads(result.stdout)["opcodes"])


@pytest.mark.parametrize("arguments, words", [
    (["--rows", "0"], "a number from 1 on"), (["--table", "x"], "no table"),
    (["a", "b"], "one function"), (["--wrong"], "--wrong")])
def test_wrong_usage(arguments, words):
    assert words in text_report(*arguments, status=2)
