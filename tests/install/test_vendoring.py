"""A copy of the library in another project's tree: the amalgamation, and the header's stubs."""
import re
from pathlib import Path

import pytest

from support.debugger import frames, gdb, stops
from support.install import CONSUMERS, FOR_TOOLS, STRICT, declared_calls, defined_symbols, make
from support.toolchains import build, expected
from support.tools import BUILD, SOURCE, built, need, run

FOLDER = BUILD / "amalgamation"
WITH_ALL = "-DJITSYM_WITH_LIBDW -DJITSYM_WITH_LZMA"


@pytest.fixture(scope="module", autouse=True)
def amalgamation():
    make("amalgamation")


def compile_quietly(command, source=FOLDER / "jitsym.c", output="jitsym.o"):
    compiler, *flags = command.split()
    assert run([need(compiler), *flags, "-c", source, "-o", output]).stderr == ""
    return output


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_it_needs_no_flags(compiler):
    built("examples/hello")
    run([compiler, f"-I{FOLDER}", SOURCE / "examples/hello.c", compile_quietly(compiler)])
    for helper in (False, True):
        output = gdb(["break countdown", "run", "bt"], ["./a.out"], helper)
        assert frames(output)[0][:2] == ("countdown", "hello.c")


# In one file, two variables of the same name and type would silently be one.
@pytest.mark.parametrize("command", ["gcc -O2 -Wredundant-decls -std=c11", "clang"])
def test_with_libdw_and_more_warnings(command):
    library = compile_quietly(f"{command} -Wall -Wextra -Wshadow {WITH_ALL}")
    run(["cc", f"-I{FOLDER}", SOURCE / "tests/support/resolve.c", library, "-ldw", "-lelf", "-lz",
         "-llzma"])
    wanted = expected(build("gcc -static"))
    output = run(["./a.out", "guest"], stdin_text="".join(f"{pc:x}\n" for pc in wanted)).stdout
    assert output.splitlines() == ["\t".join(map(str, place)) for place in wanted.values()]


def test_a_plugin_exports_only_the_interface():
    built("examples/hello")
    run(["cc", "-shared", "-o", "plugin.so", compile_quietly("gcc -fPIC"), "-Wl,-z,nodelete"])
    assert defined_symbols("-D", "plugin.so") == declared_calls() | FOR_TOOLS
    run(["cc", f"-I{FOLDER}", CONSUMERS / "loader.c"])
    assert stops(gdb(["break generated", "run"], ["./a.out", "./plugin.so"])) == [("generated", 1)]


@pytest.mark.parametrize("compiler", ["cc -std=c99", "clang -std=c99", "c++ -std=c++11 -x c++"])
def test_the_stubs_results(compiler):
    program = compile_quietly(f"{compiler} {STRICT} -DJITSYM_DISABLE -I{FOLDER}",
                              CONSUMERS / "portable.c", "portable.o")
    run(["cc", program])
    results = dict(re.findall(r"^(\w+).* (\w+)$", run(["./a.out"]).stdout, re.M))
    relied_on = ["cache_map", "cache_unmap", "where", "unwind_region", "unwind_region_with",
                 "unwind_region_for", "forget_region", "call_room"]
    assert {call: result for call, result in results.items() if result != "0"} == {
        f"jitsym_{call}": "ENOSYS" for call in relied_on}


def test_each_call_has_a_stub_of_the_same_type():
    header = (FOLDER / "jitsym.h").read_text()
    declarations = re.search(r"^#ifndef JITSYM_DISABLE$(.*)^#else /\* JITSYM_DISABLE", header,
                             re.M | re.S)[1]
    Path("both.c").write_text(header + declarations)
    compile_quietly("cc -DJITSYM_DISABLE", "both.c")
    assert declared_calls() <= set(re.findall(r"\w+", (CONSUMERS / "portable.c").read_text()))


@pytest.mark.parametrize("compiler", ["gcc -std=c99", "g++ -std=c++11 -x c++"])
def test_windows(compiler):
    program = compile_quietly(f"x86_64-w64-mingw32-{compiler} {STRICT} -I{FOLDER}",
                              CONSUMERS / "portable.c", "portable.o")
    library = compile_quietly(f"x86_64-w64-mingw32-gcc {STRICT} {WITH_ALL}")
    assert defined_symbols(library) == set()
    run(["x86_64-w64-mingw32-g++", "-o", "portable.exe", program, library])
