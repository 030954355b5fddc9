"""Dumps that other runtimes write, and programs other than perf report that read our files."""
import os
import re
import struct
import tarfile
from collections import Counter
from pathlib import Path

import pytest

from support import jitdump
from support.profiler import (by_function, generated_samples, inject, jitsym_record, quietly,
                              record, report, samples)
from support.runtimes import node_script
from support.tools import SOURCE, need, run, scriptjit, workload

BUSY = "spin 100000000 add-and-run 0"


def lines_in_generated_code(path="out.data"):
    """Without --dsos, perf would spend half a minute on the lines of the runtime's own samples."""
    [code] = Path().glob("jit-code-*.so")
    listing = quietly(["perf", "script", "-i", path, "--dsos", code.resolve(), "-F", "ip,srcline"])
    return Counter(re.findall(r"[\w.]+:[1-9]\d*", listing))


def test_node():
    Path("hot.js").write_text("function hot(n) {\n let s = 0;\n for (let i = 0; i < n; i++)\n"
                              "  s = (s + i * i) % 1000003;\n return s;\n}\n"
                              "for (let i = 0; i < 300; i++) hot(300000);\n")
    record([need("node"), "--perf-prof", *node_script("hot.js")], "")
    inject()
    found = by_function(after for _, after in generated_samples("out.data"))
    [(name, count)] = found.most_common(1)
    assert "hot" in name and count > 0.8 * sum(found.values()) and "[unknown]" not in found
    assert lines_in_generated_code().most_common(1)[0][0] in ("hot.js:3", "hot.js:4")


@pytest.mark.parametrize("level", ["-O0", "-O1"])
def test_llvm(level):
    padding = "".join(f" total ^= {number};" for number in range(12))
    Path("hot.c").write_text(f"volatile long total;\nint main(void) {{\n{padding}\n"
                             "for (long i = 0; i < 100000000; i++) total += i;\n"
                             f"{padding}\n}}\n")
    run([need("clang"), "-g", level, "-emit-llvm", "-c", "hot.c"])
    record(["env", f"JITDUMPDIR={os.getcwd()}", need("lli"), "-jit-kind=mcjit", "hot.bc"], "")
    assert inject() == ""
    lines = lines_in_generated_code()
    assert lines["hot.c:4"] > 0.95 * sum(lines.values())


def test_erlang():
    Path("hot.erl").write_text("-module(hot).\n-export([go/0]).\n"
                               "go() -> spin(100000000, 1), halt().\n"
                               "spin(0, Sum) -> Sum;\n"
                               "spin(N, Sum) -> spin(N - 1, (Sum * 3 + N) rem 1000003).\n")
    run([need("erlc"), "hot.erl"])
    record([need("erl"), "+JPperf", "dump", "+S", "1", "-noshell", "-s", "hot", "go"], "")
    try:
        assert inject() == ""
    finally:
        for path in re.findall(r"/tmp/jit-\d+\.dump", quietly(
                ["perf", "script", "-i", "raw.data", "--show-mmap-events", "-F", "pid"])):
            Path(path).unlink(missing_ok=True)
    assert "spin" in report("out.data", "sym")[0][1]
    assert lines_in_generated_code().most_common(1)[0][0] == "hot.erl:5"


def test_a_dump_of_the_first_release():
    record(scriptjit(BUSY), "jitdump")
    path, [block] = jitdump.only_dump(), jitdump.loads()
    old = SOURCE / "tests" / "tool" / "data" / "0.1.0.dump"
    chosen = next(load for load in jitdump.loads(old) if load.name.startswith("twin+"))
    data, shift = bytearray(old.read_bytes()), block.address - chosen.address
    data[:40] = path.read_bytes()[:40]
    for kind, offset, body in jitdump.records(old):
        data[offset + 8:offset + 16] = path.read_bytes()[48:56]
        for at in jitdump.address_offsets(kind, body):
            [address] = struct.unpack_from("=Q", body, at)
            struct.pack_into("=Q", data, offset + 16 + at, address + shift)
    path.write_bytes(data)
    assert inject() == ""
    assert report("out.data", "sym")[0][1] == "twin"
    file, line = chosen.place(chosen.address + 10)
    assert f"{Path(file).name}:{line}" in lines_in_generated_code()


@pytest.mark.parametrize("script, rows", [
    ("name <lambda> file a.py add-and-run 0 file b.py add-and-run 1", 2),
    ("name <lambda> add-and-run 0-1", 2),
    ("name main file a.lua add-and-run 0 file b.lua add-and-run 1", 2),
    ("name twice add-and-run 0-1", 1), ("name <lambda> add-and-run 0 flush add-and-run 0", 1)])
def test_functions_of_one_name(script, rows):
    path = jitsym_record([], scriptjit(f"spin 100000000 {script}"))
    assert [name for _, name in report(path, "sym")].count(script.split()[1]) == rows


@pytest.mark.parametrize("output", ["jitdump", "image"])
def test_elfutils_reads_our_files_and_newer_perfs_find_their_code(output):
    if output == "jitdump":
        jitsym_record([], workload())
    else:
        record(workload(), "image")
    path = max((path for path in Path().glob("jit-*") if path.read_bytes()[:4] == b"\x7fELF"),
               key=lambda path: path.stat().st_size)
    address = re.search(r": (\w+) .* is_prime\b", run(["readelf", "-sW", path]).stdout)[1]
    assert int(address, 16) >= 0x10000
    assert "numbers.c:" in run([need("eu-addr2line"), "-e", path, f"0x{address}"]).stdout
    assert re.search(r"Build ID: (?!0{40})\w{40}", run(["readelf", "-n", path]).stdout)


def test_perf_archive_takes_the_names_to_another_machine():
    jitsym_record([], scriptjit(BUSY))
    run(["perf", "archive"])
    os.mkdir("elsewhere")
    with tarfile.open("perf.data.tar.bz2") as archive:
        archive.extractall("elsewhere/.debug")
    os.rename(".debug", "gone")
    [code] = Path().glob("jit-code-*.so")
    code.unlink()
    assert by_function(samples("perf.data"))["block_0"] == 0
    os.rename("elsewhere/.debug", ".debug")
    assert by_function(samples("perf.data")).most_common(1)[0][0] == "block_0"


def test_no_debug_record_is_empty():
    run([need("riscv64-linux-gnu-strip"), "-o", "stripped", workload()[-1]])
    run([workload()[0], "stripped"], JITSYM="jitdump")
    entries = [jitdump.read_lines(body) for kind, _, body in jitdump.records(jitdump.only_dump())
               if kind == jitdump.DEBUG]
    assert len(entries) > 20 and all(entries)
