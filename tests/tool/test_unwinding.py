"""The process's own unwinders cross blocks, however the program is linked."""
import re
from pathlib import Path

import pytest

from support.tools import HOST, SOURCE, built, need, run

LLVM = "/usr/lib/llvm-19/lib"
CHECKS = ["trace", "throw", "step", "cancel", "unknown", "churn", "flush", "layouts"]
LINKS = {
    "libgcc_s": [],
    "no-pie": ["-no-pie"],
    "static-libgcc": ["-static-libgcc"],
    "static-libgcc-and-libstdc++": ["-static-libgcc", "-static-libstdc++"],
    "libgcc_s first": ["-Wl,--no-as-needed", "-lgcc_s"],
    "glibc first": ["-Wl,--no-as-needed", "-lc"],
    "llvm": [f"-L{LLVM}", "-Wl,--no-as-needed", "-l:libunwind.so.1"],
}


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    built("examples/hello")
    path = tmp_path_factory.mktemp("unwinding") / "unwinding.o"
    flag = "-mbranch-protection=standard" if HOST == "aarch64" else "-mno-red-zone"
    run([need("g++"), "-std=c++17", "-O2", flag, f"-I{SOURCE}/include", "-c", "-o", path,
         SOURCE / "tests/support/programs/unwinding.cc"])
    return path


def link(compiled, flags):
    folder = Path(built(".libs/libjitsym.so")).parent
    run(["g++", compiled, *flags, f"-L{folder}", f"-Wl,-rpath,{folder}", "-ljitsym", "-pthread"])


def assert_all_right(checks, words, is_registered=False):
    """On AArch64, a libgcc with which the region is registered cannot say where a signal came."""
    if is_registered and HOST == "aarch64":
        checks = [check for check in checks if check not in ("step", "churn")]
    found = re.findall(r"^(\w+) (\d+) of (\d+)$", run(["./a.out", *checks], JITSYM=words).stdout,
                       re.M)
    assert [name for name, _, _ in found] == checks
    assert all(right == tried != "0" for _, right, tried in found), found


@pytest.mark.parametrize("name", LINKS)
def test_every_way_of_unwinding(compiled, name):
    if name == "llvm" and not Path(LLVM, "libunwind.so.1").exists():
        pytest.skip("LLVM's libunwind is not installed")
    link(compiled, LINKS[name])
    if name == "llvm" and HOST == "aarch64":
        assert "jitsym_unwind_region: Operation not supported" in run(["./a.out"], 1).stderr
        return
    # glibc cancels with libgcc_s, whose frames neither of these programs' C++ runtimes can read.
    mixes_unwinders = name in ("llvm", "static-libgcc-and-libstdc++")
    assert_all_right([check for check in CHECKS if check != "cancel" or not mixes_unwinders], "off",
                     is_registered=name == "glibc first")


@pytest.mark.parametrize("name", [name for name in LINKS if name not in ("glibc first", "llvm")])
def test_libgcc_takes_no_lock(compiled, name):
    link(compiled, LINKS[name])
    assert_all_right(["fork", "profile"], "off")


def test_nor_with_the_static_library(compiled):
    run(["g++", compiled, built(".libs/libjitsym.a"), "-ldw", "-lelf", "-lz", "-llzma", "-pthread"])
    assert_all_right(["throw", "fork", "profile"], "off")


def test_a_constructor_may_throw_before_the_librarys_has_run(compiled):
    Path("early.cc").write_text("static int early = [] { try { throw 1; } catch (int n) { return n;"
                                " } }();")
    run(["g++", "-shared", "-fPIC", "-o", "libearly.so", "early.cc"])
    run(["g++", compiled, built(".libs/libjitsym.a"), "-ldw", "-lelf", "-lz", "-llzma", "-pthread",
         "-Wl,--no-as-needed", "./libearly.so"])
    assert_all_right(["throw"], "off")


def test_beside_the_other_outputs(compiled):
    link(compiled, [])
    assert_all_right(CHECKS, "gdb,jitdump")


def test_a_static_program(compiled):
    run(["g++", compiled, "-static", built(".libs/libjitsym.a"), "-ldw", "-lelf", "-lz", "-lzstd",
         "-llzma", "-lbz2", "-pthread"])
    assert_all_right(CHECKS, "", is_registered=True)


def test_a_c_program_without_an_unwinder_of_its_own():
    assert run([built("tests/support/hostunwind")]).stdout == \
        "region 0\nbacktrace is right\ncleaned up\n"
