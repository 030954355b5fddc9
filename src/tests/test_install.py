"""What `make install` gives, used from outside the tree."""
import re
from pathlib import Path

import pytest

from testlib.debugger import frames, gdb
from testlib.profiler import record, report, stock_inject
from testlib.tools import BUILD, SOURCE, built, need, run


def make(target, root):
    run(["make", "-C", BUILD, target, f"DESTDIR={root}"], MAKEFLAGS="")


class Install:
    def __init__(self, root):
        make("install", root)
        self.root = root
        [self.pc_file] = root.rglob("libjitsym.pc")
        self.lib = self.pc_file.parent.parent

    def flags(self, *options):
        return run([need("pkg-config"), "--define-prefix", "--cflags", "--libs", *options,
                    self.pc_file]).stdout.split()

    def hello(self):
        built("examples/hello")
        run([need("cc"), "-g", "-o", "hello", SOURCE / "examples/hello.c", *self.flags(),
             f"-Wl,-rpath,{self.lib}"])
        return ["./hello"]


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    return Install(tmp_path_factory.mktemp("root"))


def hello_line(text):
    lines = (SOURCE / "examples/hello.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def test_hello_in_gdb(install):
    output = gdb(["break countdown", "run", "bt", "next", "delete", "continue"], install.hello(),
                 words="")
    assert [frame[0] for frame in frames(output)] == ["countdown", "main"]
    assert frames(output)[0][1:] == ("hello.c", hello_line("mov ecx, edi"))
    assert "dec ecx" in output and "\n42\n" in output


def test_hello_in_perf(install):
    record(install.hello(), "jitdump")
    rows = report(stock_inject(), "sym,srcline")
    assert rows[0][1:] == ("countdown", f"hello.c:{hello_line('dec ecx')}")
    assert rows[0][0] > 0.95 * sum(row[0] for row in rows)


def test_the_installed_command_finds_its_helper(install):
    need("gdb")
    [command] = install.root.rglob("bin/jitsym")
    output = run([command, "gdb", "-nx", "-batch", "-ex", "break countdown", "-ex", "run",
                  "-ex", "jitsym where", "--", *install.hello()]).stdout
    assert "is in countdown" in output


def defined_symbols(*arguments):
    listing = run([need("nm"), "--defined-only", *arguments]).stdout
    return set(re.findall(r"^\w+ [B-Z] (\w+)", listing, re.M))


def test_only_the_interface_is_exported(install):
    declared = set(re.findall(r"^\w.*\b(jitsym_\w+)\(", (SOURCE / "include/jitsym.h").read_text(),
                              re.M))
    assert defined_symbols("-D", install.lib / "libjitsym.so") == declared | {
        "jitsym_gdb_link", "__jit_debug_descriptor", "__jit_debug_register_code"}


def test_the_static_library_keeps_to_its_prefix(install):
    symbols = defined_symbols(install.lib / "libjitsym.a")
    assert {name for name in symbols if not name.startswith("jitsym_")} == {
        "__jit_debug_descriptor", "__jit_debug_register_code"}


def test_uninstall_leaves_nothing():
    root = Path("root").resolve()
    make("install", root)
    assert any(path.is_file() for path in root.rglob("*"))
    make("uninstall", root)
    assert [path for path in root.rglob("*") if not path.is_dir()] == []
