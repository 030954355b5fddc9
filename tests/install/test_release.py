"""The version, and programs that were written for a released one."""
import re
import shutil
from pathlib import Path

import pytest

from support.debugger import frames, gdb
from support.install import declared_calls, make, version
from support.tools import BUILD, SOURCE, need, on_x86_64, run

RELEASED = Path(__file__).parent / "released"
RUNS_OLD_PROGRAMS = on_x86_64("the programs make code for that host")


def build_program(release, header, libraries):
    Path("old").mkdir()
    shutil.copy(RELEASED / "fence.h", ".")
    shutil.copy(header, "old")
    shutil.copy(RELEASED / release / "every_call.c", "old")
    run([need("cc"), "-g", "-no-pie", "-Wall", "-Werror", "old/every_call.c", *libraries])


def check_first_release():
    added = run(["./a.out"]).stdout.split()
    assert re.fullmatch(r"print_added:[1-9]\d+", added[0])
    assert added[1:5] == ["listed:0", "given:0", "resolved:7", "generated:3"]
    output = gdb(["break generated", "run", "bt", "print accumulator", "continue"], ["./a.out"])
    assert [frame[:2] for frame in frames(output)] == [("generated", "old.src"),
                                                       ("main", "every_call.c")]
    assert "$1 = 42\n" in output and "exited normally" in output


def check_second_release():
    assert run(["./a.out"]).stdout == "inner at depth 2 of generated; chain 1; debugger 0\n"
    output = gdb(["break generated", "run", "print first", "print (int)second", "continue"],
                 ["./a.out"])
    assert "$1 = -1\n$2 = 255\n" in output and "debugger 1" in output


CHECKS = {"0.1.0": check_first_release, "0.2.0": check_second_release}


@RUNS_OLD_PROGRAMS
@pytest.mark.parametrize("is_built_again", [False, True], ids=["as it was built", "built again"])
@pytest.mark.parametrize("release", CHECKS)
def test_a_program_of_a_release(install, release, is_built_again):
    header = RELEASED / release / "jitsym.h"
    build_program(release, SOURCE / "include/jitsym.h" if is_built_again else header,
                  [*install.flags(), f"-Wl,-rpath,{install.lib}"])
    CHECKS[release]()
    # The loader must find each call under the version that it was released with.
    assert "[libjitsym.so.0]" in run(["readelf", "-d", "a.out"]).stdout
    older = [declared_calls(RELEASED / each / "jitsym.h") for each in CHECKS if each < release]
    assert is_built_again or declared_calls(header).difference(*older) == set(re.findall(
        rf"U (jitsym_\w+)@JITSYM_{release[:3]}$", run(["nm", "-D", "a.out"]).stdout, re.M))


@pytest.fixture(scope="module")
def grown_library(tmp_path_factory):
    """As a later release could be: with one more field in each struct that may grow."""
    def grow(struct):
        may_grow = "struct_size" in struct[2] or struct[1] in ("inline", "variable")
        return struct[0][:-2] + "    void *later;\n" * may_grow + "};"

    make("amalgamated.c")
    folder = tmp_path_factory.mktemp("grown")
    header = re.sub(r"^struct jitsym_(\w+) {$(.*?)^};", grow,
                    (SOURCE / "include/jitsym.h").read_text(), flags=re.M | re.S)
    assert header.count("void *later;") > 10
    (folder / "jitsym.h").write_text(header)
    source = shutil.copy(BUILD / "amalgamated.c", folder)
    run([need("cc"), "-DJITSYM_WITH_LIBDW", "-c", source, "-o", folder / "jitsym.o"])
    return [folder / "jitsym.o", "-ldw", "-lelf", "-lz"]


@RUNS_OLD_PROGRAMS
@pytest.mark.parametrize("release", CHECKS)
def test_it_still_runs_once_the_structs_have_grown(grown_library, release):
    build_program(release, RELEASED / release / "jitsym.h", grown_library)
    CHECKS[release]()


def test_all_agree_on_the_version(install):
    Path("version.c").write_text("""#include <jitsym.h>
        #include <stdio.h>
        int main(void) {
            printf("%d.%d.%d %s %d", JITSYM_VERSION_MAJOR, JITSYM_VERSION_MINOR,
                   JITSYM_VERSION_PATCH, JITSYM_VERSION_STRING, JITSYM_VERSION);
        }""")
    run([need("cc"), "-o", "version", "version.c", *install.flags("--libs-only-L")])
    major, minor, patch = map(int, version().split("."))
    assert run(["./version"]).stdout.split() == [version(), version(),
                                                 str(major * 10000 + minor * 100 + patch)]
    assert f"Version: {version()}\n" in install.pc_file.read_text()
    assert (SOURCE / "NEWS").read_text().startswith(f"libjitsym {version()}\n")
