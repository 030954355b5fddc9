"""Includes point one way, as docs/architecture.md draws it."""
from pathlib import Path

import pytest

from support.tools import SOURCE, run

CHECK = SOURCE / "tests" / "check-layers.sh"


def write_includer(path, header):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f'#include "jitsym.h"\n#include "{header}"\n')


def test_the_source_keeps_to_its_layers():
    assert run([CHECK]).stdout == ""


@pytest.mark.parametrize("folder, header", [
    ("util", "block/block.h"), ("guest/formats", "output/output.h"), ("elf", "dwarf/info.h"),
    ("gdb", "perf/held_file.h"), ("perf/image", "gdb/symfile/growing_elf.h"),
    ("gdb", "api/context.h"), ("elf", "../api/context.h"), ("new", "util/log.h"),
    ("gdb/list", "gdb/breakpoints/helper.h"), ("gdb/update", "gdb/gdb_output.h"),
    ("perf/image", "perf/jitdump/spool.h"), ("perf", "perf/image/image_file.h"),
    ("tool/process", "tool/serve/target.h"), ("tool/new", "tool/common/tool.h")])
def test_the_check_notices_a_wrong_include(folder, header):
    write_includer(f"{folder}/file.c", header)
    assert run([CHECK, "."], 1).stdout.startswith(f"{folder}/file.c:2: ")


@pytest.mark.parametrize("names", [["a", "b"], ["a", "b", "c"]])
def test_the_check_notices_a_circle_inside_a_folder(names):
    for name, included in zip(names, names[1:]):
        write_includer(f"util/{name}.c", f"util/{included}.h")
    assert run([CHECK, "."]).stdout == ""

    write_includer(f"util/{names[-1]}.h", "util/a.h")
    complaint = run([CHECK, "."], 1).stdout
    assert all(f"util/{name}\n" in complaint for name in names), complaint
