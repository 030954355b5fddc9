"""What `make install` gives, used from outside the tree."""
import re
from pathlib import Path

import pytest

from support.debugger import frames, gdb, stops
from support.install import (CONSUMERS, FOR_TOOLS, STRICT, declared_calls, defined_symbols,
                             expect_in_gdb, make)
from support.profiler import record, report, stock_inject
from support.tools import HOST, SOURCE, built, need, on_x86_64, run

FIRST_INSTRUCTION, LOOP = ("mov w1", "subs w1") if HOST == "aarch64" else ("mov ecx", "dec ecx")


def hello_line(text):
    lines = (SOURCE / "examples/hello.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def test_hello_in_gdb(install):
    output = gdb(["break countdown", "run", "bt", "next", "delete", "continue"], install.hello())
    assert [frame[0] for frame in frames(output)] == ["countdown", "main"]
    assert frames(output)[0][1:] == ("hello.c", hello_line(FIRST_INSTRUCTION))
    assert LOOP in output and "\n42\n" in output


def test_hello_in_perf(install):
    record(install.hello(), "jitdump")
    rows = report(stock_inject(), "sym,srcline")
    assert rows[0][1:] == ("countdown", f"hello.c:{hello_line(LOOP)}")
    assert rows[0][0] > 0.95 * sum(row[0] for row in rows)


def test_the_installed_command_finds_its_helper(install):
    need("gdb")
    [command] = install.root.rglob("bin/jitsym")
    output = run([command, "gdb", "-nx", "-batch", "-ex", "break countdown", "-ex", "run",
                  "-ex", "jitsym where", "--", *install.hello()]).stdout
    assert "is in countdown" in output


@pytest.mark.parametrize("compiler", [
    f"cc -std=c99 {STRICT}", f"c++ -std=c++11 {STRICT} -x c++", "cc -s",
    "cc -static -O2 -flto -ffunction-sections -Wl,--gc-sections"])
def test_consumers(install, compiler):
    built("examples/hello")
    program, *options = compiler.split()
    flags = install.flags("--static", "--libs") if "-static" in options else install.flags()
    run([need(program), *options, CONSUMERS / "plain.c", "-o", "plain", *flags])
    expect_in_gdb("generated", ["./plain"], install)


@pytest.mark.parametrize("option, helper", [("-pie", False), ("-no-pie", False),
                                            ("-static-pie", False), ("-static", True)])
def test_a_stripped_program_with_the_static_library(install, option, helper):
    built("examples/hello")
    flags = [flag.replace("-ljitsym", "-l:libjitsym.a")
             for flag in install.flags("--static", "--libs")]
    run([need("cc"), "-s", option, "-Wl,--gc-sections", CONSUMERS / "plain.c", "-o", "plain",
         *flags])
    assert stops(gdb(["break generated", "run"], ["./plain"], helper)) == [("generated", 1)]


def debug_static_cache(install, place, helper, *options):
    built("examples/hello")
    run([need("cc"), "-g", f"-DPLACE={place}", *options, CONSUMERS / "static_cache.c",
         "-o", "array", *install.flags(), f"-Wl,-rpath,{install.lib}"])
    if options:
        run(["cc", "-o", "loader", "./array"])
    return gdb(["break generated", "run", "bt", "print counter", "continue"],
               ["./loader" if options else "./array"], helper)


@pytest.mark.parametrize("place, options", [
    ("", []), ("= {1}", []), ('__attribute__((section(".jitcache")))', []),
    ("", ["-shared", "-fPIC"])], ids=["bss", "data", "own section", "library"])
def test_a_cache_in_a_static_array(install, place, options, helper):
    output = debug_static_cache(install, place, helper, *options)
    assert [frame[:2] for frame in frames(output)] == [("generated", "array.src"),
                                                       ("main", "static_cache.c")]
    assert "$1 = 50\n" in output and "jitsym:" not in output and "exited normally" in output


@on_x86_64("its assembler's comment sign hides the section's flags")
def test_a_cache_in_text_gets_one_warning_with_the_way_round(install):
    output = debug_static_cache(install, '__attribute__((section(".text#")))', helper=False)
    assert len(re.findall(r'^jitsym: .* own \.text, .*section\(".jitcache"\)', output, re.M)) == 1


@pytest.mark.parametrize("words", ["gdb", "gdb,jitdump,mapped"])
def test_dlopen_and_dlclose_leave_nothing_dangling(install, words):
    built("examples/hello")
    run([need("cc"), CONSUMERS / "loader.c", "-o", "loader", "-ldl",
         *install.flags("--libs-only-L")])
    output = gdb(["break generated", "run", "continue"], ["./loader", install.lib / "libjitsym.so"],
                 words=words)
    assert stops(output) == [("generated", 1)] and "exited normally" in output


@pytest.mark.parametrize("link", ["-ljitsym", "-l:libjitsym.a -ldw -lelf -lz -llzma"])
def test_a_second_jit_in_the_process(install, link):
    built("examples/hello")
    run([need("cc"), "-g", "-DWITH_SECOND_JIT", CONSUMERS / "plain.c", CONSUMERS / "second_jit.c",
         "-o", "two", *install.flags("--libs-only-L"), *link.split(),
         f"-Wl,-rpath,{install.lib}"])
    Path("theirs.s").write_text(".globl theirs\n.type theirs, @function\ntheirs: ret\n")
    run(["cc", "-nostdlib", "-static", "-Wl,-e,theirs,-Ttext=0x70000000", "-o", "theirs",
         "theirs.s"])
    output = gdb(["break generated", "break theirs", "run", "continue", "continue"], ["./two"])
    assert [function for function, _ in stops(output)] == ["generated", "theirs"]
    assert "exited normally" in output


def test_every_call_has_a_manual_page(install):
    pages = {path.name for path in install.root.rglob("man?/*")}
    names = declared_calls() | {"JITSYM_INIT", "jitsym_gdb_link", "__jit_debug_register_code"}
    assert pages == {f"{name}.3" for name in names} | {"jitsym.1", "libjitsym.7"}
    need("groff")
    for page in install.root.rglob("man?/*"):
        plain_text = 'cd "$1" && groff -t -man -ww -Tutf8 -P-cbou "$2"'
        result = run(["sh", "-c", plain_text, "sh", page.parent.parent, page])
        assert result.stderr == "" and page.stem in result.stdout


def test_bash_completion(install):
    [script] = install.root.rglob("completions/jitsym")
    complete = f'. {script}; COMP_WORDS=(jitsym dump --s); COMP_CWORD=2; _jitsym; echo "$COMPREPLY"'
    assert run([need("bash"), "-c", complete]).stdout == "--summary\n"


def code_in(document):
    return "".join(re.findall(r"^```c\n(.*?)^```", (SOURCE / document).read_text(), re.M | re.S))


def test_the_manuals_code_compiles_and_works(install):
    built("examples/hello")
    assert code_in("README.md") in (SOURCE / "examples/hello.c").read_text()
    pages = ("docs/integrating.md", "docs/call-chain.md", "docs/translators.md")
    Path("manual.c").write_text("".join(map(code_in, pages)))
    run([need("cc"), "-g", "-Wall", "-Wextra", "-Werror", "manual.c", CONSUMERS / "manual_main.c",
         "-no-pie", "-o", "manual", *install.flags()])
    expect_in_gdb("guest_function", ["./manual"], install)


@on_x86_64("the page describes a frame of that host")
def test_the_code_of_the_page_on_languages_works(install):
    Path("page.c").write_text(code_in("docs/languages.md") +
                              (CONSUMERS / "language_main.c").read_text())
    run([need("cc"), "-g", "-Wall", "-Wextra", "-Werror", "-DAFTER_THE_PAGE", "page.c",
         "-o", "page", *install.flags(), f"-Wl,-rpath,{install.lib}"])
    output = gdb(["break square if x == 6", "break -function 'py::f:/x.py'", "run", "bt",
                  "continue", "continue"], ["./page"], helper=True)
    assert stops(output) == [("square", 7), ("py::f:/x.py", 11)]
    assert "7\treturn x * x\n" in output and "area (n=6) at a.js:3" in output
    assert "\nsquare" in output and "exited normally" in output


def test_only_the_interface_is_exported(install):
    assert defined_symbols("-D", install.lib / "libjitsym.so") == declared_calls() | FOR_TOOLS


def test_the_static_library_keeps_to_its_prefix(install):
    symbols = defined_symbols(install.lib / "libjitsym.a")
    assert {name for name in symbols if not name.startswith("jitsym_")} <= FOR_TOOLS


def test_uninstall_leaves_nothing():
    root = Path("root").resolve()
    make("install", root)
    assert any(path.is_file() for path in root.rglob("*"))
    make("uninstall", root)
    assert [path for path in root.rglob("*") if not path.is_dir()] == []
