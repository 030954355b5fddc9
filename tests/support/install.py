"""An installed copy of the library, and programs that use one."""
import re

from support.debugger import frames, gdb
from support.tools import BUILD, SOURCE, built, jitsym, need, run

CONSUMERS = SOURCE / "tests" / "install" / "consumers"
# What the library exports beside its calls.
FOR_TOOLS = {"jitsym_gdb_link", "__jit_debug_descriptor", "__jit_debug_register_code",
             "_dl_find_object"}
STRICT = "-Wall -Wextra -pedantic -Werror"


def version():
    return run([jitsym(), "--version"]).stdout.split()[-1]


def make(target, root=""):
    run(["make", "-C", BUILD, target, f"DESTDIR={root}"], MAKEFLAGS="")


class Install:
    def __init__(self, root):
        make("install", root)
        self.root = root
        [self.pc_file] = root.rglob("libjitsym.pc")
        self.lib = self.pc_file.parent.parent

    def flags(self, *options):
        return run([need("pkg-config"), "--define-prefix", "--cflags", *(options or ["--libs"]),
                    self.pc_file]).stdout.split()

    def hello(self):
        built("examples/hello")
        run([need("cc"), "-g", "-o", "hello", SOURCE / "examples/hello.c", *self.flags(),
             f"-Wl,-rpath,{self.lib}"])
        return ["./hello"]


def expect_in_gdb(function, program, install):
    output = gdb([f"set environment LD_LIBRARY_PATH {install.lib}", f"break {function}", "run",
                  "bt"],
                 program)
    assert frames(output)[0][0] == function and frames(output)[0][2]


def declared_calls(header=SOURCE / "include/jitsym.h"):
    return set(re.findall(r"^\w.*\b(jitsym_\w+)\(", header.read_text(), re.M))


def defined_symbols(*arguments):
    listing = run([need("nm"), "--defined-only", *arguments]).stdout
    return set(re.findall(r"^\w+ [B-Z] (\w+)", listing, re.M))
