"""The version, and programs that were written for a released one."""
import re
from pathlib import Path

import pytest

from support.debugger import frames, gdb
from support.install import declared_calls, version
from support.tools import SOURCE, built, need, run

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("header", [RELEASED / "jitsym.h", SOURCE / "include/jitsym.h"],
                         ids=["as it was built", "built again"])
def test_a_program_of_the_first_release(install, header):
    built("examples/hello")
    Path("jitsym.h").write_text(header.read_text())
    Path("old.c").write_text((RELEASED / "every_call.c").read_text())
    run([need("cc"), "-g", "-no-pie", "-Wall", "-Werror", "-o", "old", "old.c", *install.flags(),
         f"-Wl,-rpath,{install.lib}"])
    # These are all that the loader asks of the library for a program that was linked with 0.1.0.
    assert "[libjitsym.so.0]" in run(["readelf", "-d", "old"]).stdout
    assert set(re.findall(r"U (jitsym_\w+)@JITSYM_0.1$", run(["nm", "-D", "old"]).stdout,
                          re.M)) == declared_calls(RELEASED / "jitsym.h")

    added = run(["./old"]).stdout.split()
    assert re.fullmatch(r"print_added:[1-9]\d+", added[0])
    assert added[1:5] == ["listed:0", "given:0", "resolved:7", "generated:3"]
    output = gdb(["break generated", "run", "bt", "print accumulator", "continue"], ["./old"])
    assert [frame[:2] for frame in frames(output)] == [("generated", "old.src"), ("main", "old.c")]
    assert "$1 = 42\n" in output and "exited normally" in output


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
