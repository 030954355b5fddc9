"""What inject says when it cannot do its job, and what it leaves behind."""
import os
import re
import struct
import subprocess
from pathlib import Path

import pytest

from support import jitdump
from support.profiler import SAMPLING, by_function, generated_samples, inject, perf, record, samples
from support.tools import Waiting, environment, jitsym, run, scriptjit

BUSY = "spin 100000000 add-and-run 0-1"


def expect_unnamed(message, cause, fix):
    unnamed = sum(after.symbol == "[unknown]" for _, after in generated_samples("out.data"))
    assert re.fullmatch(rf"jitsym: {unnamed} samples .* unnamed: .*{cause}.*{fix}.*\n", message)


@pytest.mark.parametrize("clock, cause", [
    ([], "without -k 1"), (["-k", "realtime"], "another clock"),
    (["-k", "monotonic_raw"], "another clock")])
def test_the_wrong_clock(clock, cause):
    record(scriptjit(BUSY), "jitdump", clock)
    expect_unnamed(inject(status=3), cause, "perf record -k 1")


def test_samples_without_times_are_not_blamed_on_the_clock():
    # perf cannot sort several processors' events without times, and would miss the cache's mapping.
    record(scriptjit(BUSY), "jitdump", ["-k", "1", "--no-timestamp", "--per-thread"])
    expect_unnamed(inject(status=3), "have no times", "-T")


def test_a_child_lacks_names_because_its_parents_dump_is_gone():
    record(scriptjit("add 0 fork add 1 spin 100000000 run 0"), "jitdump,no-inherit")
    max(Path().glob("*.dump"), key=lambda path: path.stat().st_size).unlink()
    assert inject(status=3).count("missing or was moved") == 2


def test_a_dump_that_was_moved():
    record(scriptjit(BUSY), "jitdump")
    os.renames(jitdump.only_dump(), Path("elsewhere") / jitdump.only_dump())
    expect_unnamed(inject(status=3), "missing or was moved", "--dump-dir")
    assert inject("--dump-dir", "elsewhere") == ""


@pytest.mark.parametrize("same_pid", [False, True])
def test_a_dump_from_another_run(same_pid):
    run(scriptjit(BUSY), JITSYM="jitdump")
    older = bytearray(jitdump.only_dump().read_bytes())
    jitdump.only_dump().unlink()
    record(scriptjit(BUSY), "jitdump")
    if same_pid:
        older[20:24] = jitdump.only_dump().read_bytes()[20:24]
    jitdump.only_dump().write_bytes(older)
    expect_unnamed(inject(status=3), "from another run", "record again")


def test_no_output_switched_on():
    record(scriptjit(BUSY), "")
    expect_unnamed(inject(), "no output was switched on", "JITSYM=jitdump")


def test_code_that_was_never_registered():
    record(scriptjit("spin 100000000 add-and-run 0 close add-and-run 1"), "jitdump")
    expect_unnamed(inject(), "never registered", "must add every block")


@pytest.mark.parametrize("script, cause", [
    (BUSY, None), (f"memory memfd {BUSY}", "perf reads no map"),
    ("spin 100000000 add-and-run 0 close add-and-run 1", "no line for it")])
def test_only_what_the_perf_map_does_not_name_is_counted(script, cause):
    record(scriptjit(script), "perfmap")
    if cause:
        expect_unnamed(inject(), cause, "")
    else:
        assert inject() == ""


def test_a_runtime_that_has_not_flushed_its_dump():
    with Waiting(scriptjit("add 0 start-runner 0 wait"), JITSYM="jitdump") as process:
        run([perf(), "record", *SAMPLING, "-k", "1", "-o", "raw.data", "-p", process.pid,
             "sleep", "0.3"])
        os.truncate(jitdump.only_dump(), 0)
        expect_unnamed(inject(), "still running, and may not have flushed", "inject again")


def test_damage_costs_only_what_follows_it():
    record(scriptjit(BUSY), "jitdump")
    path = jitdump.only_dump()
    offset = [offset for _, offset, _ in jitdump.records(path)][3]
    data = bytearray(path.read_bytes())
    struct.pack_into("=I", data, offset + 4, 7)
    path.write_bytes(data)
    assert f"damaged at offset {offset} " in inject(status=1)
    assert {"block_0", "[unknown]"} <= set(by_function(samples("out.data"))) - {"block_1"}


def test_bad_lines_cost_only_the_lines():
    record(scriptjit(BUSY), "jitdump")
    data = bytearray(jitdump.only_dump().read_bytes())
    struct.pack_into("=Q", data, 40 + 24, 1 << 60)
    jitdump.only_dump().write_bytes(data)
    assert inject().count("\n") == 1
    assert {"block_0", "block_1"} <= set(by_function(samples("out.data")))


@pytest.mark.parametrize("kind, cause", [("-z", "compressed"), ("--threads", "--threads"),
                                         ("pipe", "pipe mode"), ("cut", "cut short"),
                                         ("text", "not a perf.data file")])
def test_unusable_recordings_are_refused(kind, cause):
    if kind == "pipe":
        with open("raw.data", "wb") as file:
            subprocess.run([perf(), "record", *SAMPLING, "-o", "-", "true"], stdout=file,
                           env=environment(), timeout=60, check=True)
    else:
        record(["true"], "", ["-k", "1", *([kind] if kind.startswith("-") else [])])
    if kind == "cut":
        os.truncate("raw.data", 300)
    if kind == "text":
        Path("raw.data").write_text("hello\n" * 100)
    message = inject(status=1)
    assert cause in message and (kind == "cut" or "perf record -k 1" in message)
    assert not Path("out.data").exists()


def test_the_input_is_never_the_output():
    record(["true"], "")
    os.symlink("raw.data", "alias")
    assert "same file" in inject(status=2, output="alias")


def test_perfs_own_spelling():
    record(scriptjit(BUSY), "jitdump", output="perf.data")
    run([jitsym(), "inject", "-j", "--input", "perf.data", "--output=a.data"])
    run([jitsym(), "inject", "--jit", "-ob.data"])
    assert Path("a.data").read_bytes() == Path("b.data").read_bytes()


def test_a_failed_write_leaves_no_partial_output():
    record(scriptjit(BUSY), "jitdump", ["-k", "1", "--call-graph", "dwarf"])
    Path("out.data").write_text("older")
    result = run(["sh", "-c", 'ulimit -f 400; exec "$@"', "sh", jitsym(), "inject", "-i",
                  "raw.data",
                  "-o", "out.data"], 1)
    assert "cannot write out.data: File too large" in result.stderr
    assert Path("out.data").read_text() == "older" and not list(Path().glob(".jitsym*"))
