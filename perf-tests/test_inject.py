"""jitsym inject, beside perf's own."""
import os
import re
import struct
from collections import Counter
from pathlib import Path

import pytest

from support import jitdump
from support.guests import cached_block, build_guest
from support.profiler import (by_function, function_of, generated_samples, inject, quietly, record,
                              report, samples, stacks, stock_inject)
from support.real_guests import callers
from support.tools import in_namespaces, need, run, rvjit, scriptjit, workload

SPIN = "spin 100000000"
SAMPLE, DEFERRED_CHAIN = 9, 22


def names_in_order(path="out.data"):
    names = [after.symbol for _, after in generated_samples(path)]
    return [name for name, previous in zip(names, [None] + names) if name != previous]


def perf_events(data):
    """(kind, offset, size) of each event in a recording."""
    offset, total = struct.unpack_from("=QQ", data, 40)
    end = offset + total
    while offset < end:
        kind, _, size = struct.unpack_from("=IHH", data, offset)
        yield kind, offset, size
        offset += size


def generated(path):
    return [after for _, after in generated_samples(path)]


def test_counts_equal_stock_perfs_with_one_row_a_function():
    record(workload("--cache-size", "2048"), "jitdump")
    before = Path("raw.data").read_bytes()
    assert inject() == ""
    assert Path("raw.data").read_bytes() == before
    [code] = Path().glob("*.so")
    assert run([need("eu-elflint"), code]).stdout == "No errors\n"

    expected = by_function(generated(stock_inject()))
    rows = [(symbol, count) for count, dso, symbol in report("out.data", "dso,sym")
            if dso == code.name]
    assert sorted(rows) == sorted(expected.items())


def test_lines_blocks_and_annotation_equal_stock_perfs():
    record(workload(), "jitdump")
    inject()
    inject("--by-block", output="blocks.data")
    stock = stock_inject()
    assert [sample.symbol for sample in generated("blocks.data")] == [
        sample.symbol for sample in generated(stock)]

    def guest_lines(path):
        return {line: count for count, line in report(path, "srcline")
                if line.startswith(("sort.c", "numbers.c"))}
    assert guest_lines("out.data") == guest_lines(stock) != {}
    listing = run(["perf", "annotate", "-i", "out.data", "--stdio", "-s", "is_prime"]).stdout
    assert "number % divisor" in listing and re.search(r"[1-9]\d*\.\d\d +: +\w+: +\w+", listing)


@pytest.mark.parametrize("method, words", [("dwarf", "jitdump"), ("fp", "jitdump"),
                                           ("dwarf", "jitdump,no-unwinding")])
def test_call_graphs_reach_main(method, words):
    record(workload("--cache-size", "2048"), words,
           ["-k", "1", "-F", "300", "--call-graph", method])
    kinds = {kind for kind, _, _ in jitdump.records(jitdump.only_dump())}
    assert (jitdump.UNWINDING in kinds) == (words == "jitdump")
    inject()
    found = [names for names, dso in stacks("out.data") if "jit-code" in dso]
    assert len(found) > 100
    assert sum("main" in names[1:] and "cache_run" in names for names in found) > 0.99 * len(found)


def test_inline_frames_and_static_functions_of_one_name():
    guest = build_guest("busy.c", "busy_twin.c", "runtime.c", flags="-g -O1")
    record([rvjit(), guest], "jitdump", ["-k", "1", "-F", "500", "--call-graph", "dwarf"])
    inject()
    assert [symbol for _, symbol in report("out.data", "sym")[:2]] == ["twin", "twin"]
    tops = Counter(tuple(names[:2]) for names, _ in stacks("out.data"))
    assert {top for top, _ in tops.most_common(2)} == {("inlined_loop", "twin"),
                                                       ("twin", "cache_run")}


@pytest.mark.parametrize("memory", ["private", "shared", "memfd", "dual", "unlinked"])
@pytest.mark.parametrize("flip", ["", "mprotect"])
def test_every_kind_of_cache_before_and_after_mprotect(memory, flip):
    record(scriptjit(f"memory {memory} {SPIN} renamed 1 add-and-run 0 {flip} add-and-run 1 {flip} "
                     f"run 0 flush {flip} add-and-run 0"), "jitdump")
    assert inject() == ""
    assert names_in_order() == ["block_0_v0", "block_1_v0", "block_0_v0", "block_0_v1"]


def test_one_row_across_threads_and_processes():
    script = f"{SPIN} add 0 start-runner 0 run 0 join-runner fork run 0 add-and-run 1"
    record(["sh", "-c", '"$@"; "$@"', "sh", *scriptjit(script)], "jitdump")
    assert inject() == ""
    assert len(list(Path().glob("*.dump"))) == 4 and len(list(Path().glob("*.so"))) == 1
    rows = {symbol: count for count, symbol in report("out.data", "sym")
            if symbol.startswith("block_")}
    assert rows == by_function(generated("out.data")) and set(rows) == {"block_0", "block_1"}


@pytest.mark.parametrize("events", [["-e", "task-clock/call-graph=dwarf/u", "-F", "500"],
                                    ["-d", "--sample-cpu"],
                                    ["-e", "{cpu-clock,page-faults}:Su", "-g"]])
def test_other_sample_layouts(events):
    record(scriptjit(f"{SPIN} add-and-run 0-1"), "jitdump", ["-k", "1", *events])
    assert inject() == ""
    assert names_in_order() == ["block_0", "block_1"]
    assert "cmdline" in quietly(["perf", "report", "-i", "out.data", "--header-only"])


def test_thousands_of_sampled_blocks():
    record(scriptjit("spin 3000000 add-and-run 0-2999"), "jitdump")
    inject()
    found = generated_samples("out.data")
    loads = {load.address: load.name for load in jitdump.loads()}
    assert len({after.symbol for _, after in found}) > 2000
    assert all(loads[before.address & ~31] == after.symbol for before, after in found)
    assert sum(line.startswith("blocks.src") for _, line in report("out.data", "srcline")) > 2000


def test_moves_and_another_writers_names():
    record(scriptjit(f"{SPIN} add 0-1 run 0-1"), "jitdump")
    path, (first, second) = jitdump.only_dump(), jitdump.loads()
    writer = jitdump.Writer(int(path.stem[4:]))
    [writer.time] = struct.unpack_from("=Q", path.read_bytes(), 48)
    writer.load(b"fn", first.address, first.code).load(b"fn+0x18", 0x1000, second.code)
    writer.move(2, 0x1000, second.address, len(second.code)).save(path)
    assert inject() == inject("--by-block", output="blocks.data") == ""
    assert names_in_order() == ["fn"] and names_in_order("blocks.data") == ["fn", "fn+0x18"]


@pytest.mark.parametrize("name", ["jit-7-{}.dump", "jit-7-{}-a1B2c3.dump"])
def test_the_dump_of_javascriptcore_has_a_thread_in_its_name(name):
    record(scriptjit(f"{SPIN} add-and-run 0"), "jitdump")
    path = jitdump.only_dump()
    # The name must fit into the recorded one's place, so it moves up to a shorter folder.
    old, new = bytes(path.resolve()), b"/" + name.format(path.stem[4:]).encode()
    Path("raw.data").write_bytes(Path("raw.data").read_bytes().replace(
        old, new.ljust(len(old), b"\0")))
    path.rename("elsewhere")
    assert f"its dump {new.decode()} cannot be read" in inject(status=3)
    os.rename("elsewhere", new[1:])
    assert inject() == "" and names_in_order() == ["block_0"]


def code_size_of(function):
    [code] = Path().glob("jit-code-*.so")
    [size] = re.findall(rf"^\w+ (\w+) t {function}$", run(["nm", "-S", code]).stdout, re.M)
    return int(size, 16)


def test_translations_at_other_addresses_and_with_other_links_are_one_copy():
    record([rvjit(), "--cache-size", "65536", *callers(1200)], "jitdump")
    assert inject() == ""
    loads = [load for load in jitdump.loads() if function_of(load.name) == "work"]
    assert len({load.address for load in loads}) > 20 and len({load.code for load in loads}) > 20
    shapes = {(load.name, len(load.code)) for load in loads}
    assert code_size_of("work") <= sum(size for _, size in shapes)


@pytest.mark.parametrize("machine, first, second, copies", [
    (62, "b801000000", "b801000000", 1), (62, "b801000000", "b802000000", 2),
    (62, "e900000000", "e912345600", 1), (62, "0f1f440000", "e912345600", 1),
    (62, "0f8410000000", "0f8420010000", 1), (62, "0f8410000000", "0f8510000000", 2),
    (62, "48b8001032547f7f0000", "48b8009078567e7f0000", 1),
    (62, "48b80100000000000000", "48b80200000000000000", 2),
    (183, "01000014", "20100014", 1), (183, "1f2003d5", "20100014", 1),
    (183, "200080d2", "400080d2", 2)])
def test_only_addresses_may_differ_between_merged_translations(machine, first, second, copies):
    record(scriptjit(f"{SPIN} add 0-1 run 0-1"), "jitdump")
    path, loads = jitdump.only_dump(), jitdump.loads()
    writer = jitdump.Writer(int(path.stem[4:]))
    writer.data = writer.data[:12] + struct.pack("=I", machine) + writer.data[16:]
    [writer.time] = struct.unpack_from("=Q", path.read_bytes(), 48)
    size = len(loads[0].code)
    for load, code in zip(loads, (first, second), strict=True):
        writer.load(b"fn", load.address, bytes.fromhex(code).ljust(size, b"\0"))
    writer.save(path)
    assert inject() == "" and names_in_order() == ["fn"]
    assert code_size_of("fn") == copies * size


def test_each_run_of_a_container():
    os.mkdir("volume")
    setup = "mount --bind volume /mnt; cd /mnt; export JITDUMPDIR=/mnt"
    for number in (0, 1):
        record(in_namespaces(setup, scriptjit(f"{SPIN} add-and-run {number}"),
                             ["--mount", "--pid", "--fork"]), "jitdump", output=f"{number}.data")
    assert [path.name for path in Path("volume").rglob("*.dump")] == ["jit-1.dump"] * 2
    for number in (0, 1):
        os.replace(f"{number}.data", "raw.data")
        assert inject("--dump-dir", "volume") == ""
        assert by_function(samples("out.data")).most_common(1)[0][0] == f"block_{number}"


@pytest.mark.parametrize("offset", ["100000", "-1"])
def test_a_process_in_a_time_namespace(offset):
    record(in_namespaces("true", scriptjit(f"{SPIN} renamed 1 add-and-run 0 flush add-and-run 0"),
                         ["--time", f"--monotonic={offset}", "--fork"]), "jitdump")
    assert inject() == ""
    assert names_in_order() == ["block_0_v0", "block_0_v1"]


def test_deferred_call_chains():
    """Only newer kernels defer them, so the last sample of a real recording becomes one."""
    record(scriptjit(f"{SPIN} add 1 add-and-run 0"), "jitdump", ["-k", "1", "-g"])
    data = bytearray(Path("raw.data").read_bytes())
    *_, (offset, size) = ((offset, size) for kind, offset, size in perf_events(data)
                          if kind == SAMPLE and size >= 80)
    pid_and_time, cookie = data[offset + 16:offset + 32], jitdump.loads()[1].address
    event = struct.pack("=IHH4Q", DEFERRED_CHAIN, 0, size, cookie, 2, 1, jitdump.loads()[0].address)
    data[offset:offset + size] = event.ljust(size - 16, b"\0") + pid_and_time
    Path("raw.data").write_bytes(data)
    assert inject() == ""

    data = Path("out.data").read_bytes()
    [offset] = [offset for kind, offset, _ in perf_events(data) if kind == DEFERRED_CHAIN]
    *head, address = struct.unpack_from("=4Q", data, offset + 8)
    [code] = Path().glob("jit-code-*.so")
    [base] = struct.unpack_from("=Q", data, data.index(bytes(code.resolve())) - 56)
    assert head == [cookie, 2, 1]
    assert run(["addr2line", "-fe", code, hex(address - base)]).stdout.startswith("block_1\n")


def test_samples_in_a_preamble_have_the_first_instructions_line():
    words, lines = cached_block()
    record(scriptjit(f"{words} spin 100000000 run-cached 1-3"), "jitdump")
    inject()
    for path in ("out.data", stock_inject()):
        assert report(path, "srcline")[0][1] == f"steps.c:{lines[0]}"
