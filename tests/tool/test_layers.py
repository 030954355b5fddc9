"""Includes point one way, as docs/architecture.md draws it."""
from pathlib import Path

import pytest

from support.tools import SOURCE, run

CHECK = SOURCE / "tests" / "check-layers.sh"


def test_the_source_keeps_to_its_layers():
    assert run([CHECK]).stdout == ""


@pytest.mark.parametrize("folder, header", [
    ("util", "block/block.h"), ("guest/formats", "output/output.h"), ("gdb", "perf/image.h"),
    ("perf", "gdb/entry.h"), ("gdb", "api/context.h"), ("elf", "../api/context.h"),
    ("new", "util/log.h")])
def test_the_check_notices_a_wrong_include(folder, header):
    Path(folder).mkdir(parents=True)
    Path(folder, "file.c").write_text(f'#include "jitsym.h"\n#include "{header}"\n')
    assert run([CHECK, "."], 1).stdout.startswith(f"{folder}/file.c:2: ")
