"""jitsym dump, and the command's own options."""
import json
import re
import struct

import pytest

from support import jitdump
from support.guests import build_guest, functions, instructions
from support.jitdump import Writer
from support.tools import SOURCE, jitsym, run, rvjit, scriptjit


def dump(*arguments, status=0):
    return run([jitsym(), "dump", *arguments], status)


def loads_in(path, status=0):
    result = dump("--json", path, status=status)
    records = json.loads(result.stdout)["records"]
    return [record for record in records if record["type"] == "load"], result.stderr


def two_blocks(order="="):
    return (Writer(order=order).lines(0x1000, [(0x1000, b"a.c", 7)]).load(b"first", 0x1000)
            .load(b"second", 0x2000))


def test_every_block_has_its_guest_pc():
    guest = build_guest("counted.c", "runtime.c")
    run([rvjit(), guest], JITSYM="jitdump")
    loads, _ = loads_in(jitdump.only_dump())
    assert [load["name"] for load in loads] == [load.name for load in jitdump.loads()]
    for load in loads[1:]:
        function, _, offset = load["name"].partition("+")
        assert int(load["guest_pc"], 16) == functions(guest)[function][0] + int(offset or "0", 16)
    text = dump(jitdump.only_dump()).stdout
    assert f"guest_pc={functions(guest)['leaf'][0]:#x} name=leaf\n" in text


def test_every_instruction_has_its_guest_pc_and_module():
    guest = build_guest("counted.c", "runtime.c")
    run([rvjit(), guest], JITSYM="jitdump")
    known = instructions(guest)
    for load in loads_in(jitdump.only_dump())[0][1:]:
        assert load["module"] == {"file": "guest", "bias": "0x0"}
        pcs = [int(each["guest_pc"], 16) for each in load["instructions"]]
        assert pcs == list(range(int(load["guest_pc"], 16), pcs[-1] + 4, 4)) and pcs[-1] in known
        addresses = [int(each["address"], 16) for each in load["instructions"]]
        assert addresses == sorted(addresses) and addresses[0] == int(load["address"], 16)


@pytest.mark.parametrize("options, stored", [([], "0.1.0.json"),
                                             (["--summary"], "0.1.0-summary.json")])
def test_a_dump_of_the_first_release_reads_as_it_did(options, stored):
    data = SOURCE / "tests" / "tool" / "data"
    assert json.loads(dump("--json", *options, data / "0.1.0.dump").stdout) == \
        json.loads((data / stored).read_text())


def test_the_summary_shows_a_cache_that_thrashes():
    guest = build_guest("counted.c", "runtime.c")
    run([rvjit(), "--cache-size", "1024", guest], JITSYM="jitdump")
    loads = [load for load in jitdump.loads() if load.name.startswith("branches")]
    expected = {"name": "branches", "blocks": len(loads), "bytes": sum(len(x.code) for x in loads),
                "retranslations": len(loads) - len({load.name for load in loads})}
    summary = json.loads(dump("--summary", "--json", jitdump.only_dump()).stdout)
    assert summary["functions"][0] == expected
    assert dump("--summary", jitdump.only_dump()).stdout.splitlines()[1].split() == [
        str(expected[key]) for key in ("blocks", "bytes", "retranslations", "name")]


def test_either_byte_order():
    little, _ = loads_in(two_blocks("<").save())
    assert loads_in(two_blocks(">").save()) == (little, "")
    assert little[0]["lines"] == [{"address": "0x1000", "line": 7, "file": "a.c"}]


def test_every_cut_and_trailing_zeros_are_no_error():
    writer = two_blocks()
    whole = writer.data
    for writer.data in [whole + bytes(5000), *(whole[:size] for size in range(40, len(whole), 7))]:
        loads, errors = loads_in(writer.save())
        assert errors == "" and (len(loads) == 2) == (len(writer.data) > len(whole))


@pytest.mark.parametrize("size", [0, 15, 40, 0xFFFFFFFF])
def test_an_impossible_size_is_damage(size):
    writer = two_blocks()
    offset = len(writer.data)
    writer.data += struct.pack("=IIQ", jitdump.LOAD, size, 1) + b"\1" * 100
    loads, errors = loads_in(writer.save(), status=1)
    assert len(loads) == 2 and f"offset {offset} " in errors


@pytest.mark.parametrize("data", [b"", b"DTiJ", b"#!/bin/sh\n" * 9, b"DTiJ\2" + bytes(60)])
def test_a_bad_header_is_damage(data):
    writer = Writer()
    writer.data = data
    assert "offset 0 (0x0): bad header" in dump(writer.save(), status=1).stderr


def test_bad_lines_give_one_warning():
    writer = Writer().lines(16, [(16, b"a.c", 1)], count=9).load(b"overrun", 16)
    writer.lines(32, [(1 << 50, b"a.c", 1)]).load(b"outside", 32)
    loads, errors = loads_in(writer.lines(48, [(48, b"a.c", 1)]).load(b"fine", 48).save())
    assert [len(load["lines"]) for load in loads] == [0, 0, 1]
    assert re.fullmatch(r"jitsym: .*warning.* 2 blocks .*\n", errors)


def test_names_stay_text():
    path = Writer().lines(16, [(16, b"\x1b[2J", 1)]).load(b'a"\\\n\x1b\xff\xc3\xa9', 16).save()
    assert loads_in(path)[0][0]["name"] == 'a"\\\n\x1b\ufffd\xe9'
    for options in ([], ["--summary"], ["--json"]):
        assert "\x1b" not in dump(*options, path).stdout


def test_a_callers_name_is_a_function_of_its_own():
    run(scriptjit("add 0-1"), JITSYM="jitdump")
    summary = json.loads(dump("--summary", "--json", jitdump.only_dump()).stdout)
    assert summary["total"] == {"blocks": 2, "bytes": 42, "retranslations": 0}


@pytest.mark.parametrize("command", [[], ["dump"], ["inject"], ["record"], ["gdb"]])
def test_help(command):
    assert run([jitsym(), *command, "--help"]).stdout.startswith("usage: jitsym")


@pytest.mark.parametrize("arguments", [
    [], ["dumb"], ["dump"], ["dump", "--sumary", "x"], ["record"], ["inject"], ["inject", "-o"],
    ["gdb", "--"]])
def test_usage_errors(arguments):
    result = run([jitsym(), *arguments], 2)
    assert result.stdout == "" and "jitsym" in result.stderr


def test_version():
    assert re.fullmatch(r"jitsym \d+\.\d+\.\d+\n", run([jitsym(), "--version"]).stdout)
