"""Folders that cannot hold the jitdump. Mounting them takes a namespace."""
import os

import pytest

from support import jitdump
from support.tools import in_namespaces, run, scriptjit


@pytest.fixture(params=["no-mapped", "mapped"])
def words(request):
    return f"jitdump,gdb,dir=dumps,{request.param}"


def run_in(mount_options, words):
    os.mkdir("dumps")
    command = ["sh", "-c", '"$@" && cp -r dumps/. .', "sh", *scriptjit("add-and-run 0-29999")]
    result = run(in_namespaces(f"mount -t tmpfs -o {mount_options} none dumps", command),
                 JITSYM=words)
    assert result.stdout == "script done\n" and result.stderr.count("\n") == 1
    return result.stderr


@pytest.mark.parametrize("size", [64 << 10, 5 << 20])
def test_a_full_disk_takes_every_record_that_fits(size, words):
    assert "the jitdump is off" in run_in(f"size={size}", words)
    loads = jitdump.loads()
    assert [load.name for load in loads] == [f"block_{number}" for number in range(len(loads))]
    assert size - 400 < jitdump.only_dump().stat().st_size <= size


def test_a_read_only_folder(words):
    assert "Read-only file system" in run_in("ro", words)


def test_a_noexec_folder_still_gets_the_dump(words):
    assert "perf record -d" in run_in("noexec", words)
    assert len(jitdump.loads()) == 30000
