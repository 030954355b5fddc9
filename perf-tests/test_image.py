"""JITSYM=image, read by plain perf."""
import os
import re
import signal
from pathlib import Path

import pytest

from support.debugger import count_hits
from support.guests import build_guest, counts_in
from support.profiler import SAMPLING, function_of, perf, record, report, samples, stacks
from support.tools import Waiting, in_namespaces, need, run, rvjit, scriptjit, workload

SPIN = "spin 100000000"


def names_in_order():
    names = [sample.symbol for sample in samples("raw.data") if "jit-image" in sample.dso]
    return [name for name, previous in zip(names, [None] + names) if name != previous]


def test_names_lines_and_annotation_across_flushes():
    record(workload("--cache-size", "2048"), "image", options=())
    rows = report("raw.data", "dso,sym,srcline")
    in_image = [row for row in rows if row[1].startswith("jit-image")]
    assert len({row[1] for row in in_image}) > 5
    assert sum(count for count, *_, line in in_image if re.fullmatch(r"\w+\.c:\d+", line)) > \
        0.99 * sum(row[0] for row in in_image)
    assert {function_of(symbol) for _, _, symbol, line in in_image if line == "numbers.c:6"} == {
        "is_prime"}
    listing = run(["perf", "annotate", "-i", "raw.data", "--stdio", "-s", "collatz_step"]).stdout
    assert "number % 2" in listing
    for file in {row[1] for row in in_image}:
        assert run([need("eu-elflint"), file]).stdout == "No errors\n"


@pytest.mark.parametrize("method", ["dwarf", "fp"])
def test_call_graphs_reach_main(method):
    record(workload("--cache-size", "2048"), "image", ["-F", "300", "--call-graph", method])
    found = [names for names, dso in stacks("raw.data") if "jit-image" in dso]
    assert len(found) > 100
    assert sum("main" in names[1:] for names in found) > 0.99 * len(found)


@pytest.mark.parametrize("memory", ["library", "library-fixed"])
def test_mprotect_flush_and_removal(memory):
    record(scriptjit(f"memory {memory} {SPIN} renamed 1 add-and-run 0 mprotect add-and-run 1 "
                     "remove 1 flush add-and-run 0 mprotect run 0"), "image",
           ["--call-graph", "dwarf", "-F", "500"])
    assert names_in_order() == ["block_0_v0", "block_1_v0", "block_0_v1"]
    found = [names for names, dso in stacks("raw.data") if "jit-image" in dso]
    assert sum("main" in names for names in found) > 0.9 * len(found)


def test_a_forked_child_gets_its_own_image():
    record(scriptjit(f"memory library {SPIN} add 0 fork run 0 add-and-run 1 run 0"), "image", ())
    assert names_in_order() == ["block_0", "block_1"] * 2 + ["block_0"]
    assert len({path.name.split("-")[2] for path in Path().glob("jit-image-*")}) == 2


# What comes before block 7 runs. Each leaves the growing file in another state.
BEFORE_A_KILL = {
    "few blocks": "add 0-9",
    "many, out of order": "shuffled 1 add 0-9999",
    "a flush": "add 20-29 flush add 0-9",
    "reused addresses": "wrap 10 add 10-2999 shift 8 add 0-9",
    "a sync": "add 0-4 sync add 5-9",
    "an mprotect": "add 0-4 sync add 5-9 mprotect",
}


@pytest.mark.parametrize("script", BEFORE_A_KILL.values(), ids=BEFORE_A_KILL)
def test_a_killed_process_has_names_lines_callers_and_code(script):
    record(scriptjit(f"memory library {script} {SPIN} run 7 run 7 kill"), "image",
           ["--call-graph", "dwarf", "-F", "500"], status=-signal.SIGKILL)
    assert names_in_order() == ["block_7"]
    found = [names for names, dso in stacks("raw.data") if "jit-image" in dso]
    assert sum("main" in names for names in found) > 0.9 * len(found)
    [image] = {sample.dso for sample in samples("raw.data") if sample.symbol == "block_7"}
    assert [line for _, symbol, line in report("raw.data", "sym,srcline")
            if symbol == "block_7"][0] == "blocks.src:73"
    listing = run(["perf", "annotate", "-i", "raw.data", "--stdio", "-s", "block_7"]).stdout
    assert re.search(r"dec +%ecx", listing)
    # Many symbols are in a .dynsym that is not loaded, to keep addr2line fast.
    assert re.fullmatch(r"No errors\n|.*'.dynsym' has wrong flags.*\n",
                        run([need("eu-elflint"), image], None).stdout)


def test_a_killed_parent_has_the_names_of_blocks_from_after_its_fork():
    record(scriptjit(f"memory library add 0 fork-and-exit {SPIN} add-and-run 1 kill"), "image", (),
           status=-signal.SIGKILL)
    assert names_in_order() == ["block_1"]
    assert report("raw.data", "srcline")[0][1] == "blocks.src:13"


def test_a_running_process():
    with Waiting(scriptjit("memory library add 0 start-runner 0 wait join-runner"),
                 JITSYM="image") as process:
        run([perf(), "record", *SAMPLING, "-o", "raw.data", "-p", process.pid, "sleep", "0.3"])
        process.resume()
        assert process.process.wait(60) == 0
    assert names_in_order() == ["block_0"]


def test_breakpoints_outlive_the_change_of_file():
    program = [rvjit(), "--cache-size", "2048", build_guest("counted.c", "runtime.c")]
    hits, output = count_hits(["leaf", "rvjit_prologue"], program, words="gdb,image")
    assert hits[0] == counts_in(output)["leaf"] and hits[1] > 40


@pytest.mark.parametrize("option, cause", [("noexec", "noexec"), ("ro", "Read-only"),
                                           ("size=64k", "No space")])
def test_a_folder_that_cannot_hold_it(option, cause):
    os.mkdir("images")
    result = run(in_namespaces(f"mount -t tmpfs -o {option} none images",
                               scriptjit("memory library add-and-run 0-9999 flush add-and-run 0")),
                 JITSYM="image,dir=images")
    assert result.stdout == "script done\n"
    assert re.fullmatch(f"jitsym: the image is off: .*{cause}.*\n", result.stderr)
