"""Breakpoints that could miss, or stop in a namesake, without a word."""
import os
import re
from pathlib import Path

import pytest

from support.debugger import READ_HOST_DEBUG_FILES, count_hits, gdb, gdb_command, runs_in, stops
from support.guests import write_guest_blocks
from support.install import CONSUMERS
from support.tools import GUESTS, SOURCE, Waiting, built, need, run, rvjit, scriptjit

SHARED_LIBRARY = ".libs/libjitsym.so"
INCLUDES = [f"-I{SOURCE}/include", f"-I{CONSUMERS}"]


@pytest.mark.parametrize("microseconds", [16667, 1000])
def test_a_timer_signal_loses_no_hit(microseconds, helper):
    rounds = "flush shift 0 add-and-run 5 flush shift 64 add-and-run 5 " * 25
    hits, output = count_hits(["block_5"], scriptjit(f"timer {microseconds} {rounds} print-runs 5"),
                              helper=helper)
    # In any program, gdb counts a hit again if a signal comes while it steps over that.
    assert hits[0] >= runs_in(output)[0] == 50


@pytest.mark.parametrize("first", [[], ["tbreak checkpoint", "run"]], ids=["pending", "existing"])
def test_a_dual_mapped_cache(first, helper):
    hits, _ = count_hits(["block_300"], scriptjit("memory dual add 0-399 checkpoint run 0-399"),
                         first=first, helper=helper)
    assert hits == [1]


def protections_of_cache(pid):
    return set(re.findall(r"^\S+ (\S+) .*memfd:cache", Path(f"/proc/{pid}/maps").read_text(), re.M))


def test_after_an_attach_it_is_writable_from_the_next_block_until_the_detach():
    with Waiting(scriptjit("memory dual add 0-9 wait run 3 add 10 run 3 add 11 wait"),
                 JITSYM="gdb") as jit:
        commands = [f"attach {jit.pid}", "break block_3", f"shell echo >/proc/{jit.pid}/fd/0",
                    "continue", "detach"]
        output = run(gdb_command(commands, helper=True), merge_output=True).stdout
        assert "only `hbreak` stops there" in output and stops(output) == [("block_3", 31)]
        assert jit.process.stdout.readline().startswith("waiting")
        assert protections_of_cache(jit.pid) == {"rw-s", "r-xs"}


def test_a_cache_that_cannot_be_made_writable_gets_a_warning(helper):
    output = gdb(["break block_1", "run"], scriptjit("memory sealed add-and-run 0-2"), helper)
    assert output.count("only `hbreak` can stop in the shared mapping") == 1


def guest_from(text, *flags):
    Path("names.c").write_text(text)
    run([need("riscv64-linux-gnu-gcc"), "-g", "-static", *flags, "-o", "guest", "names.c"])
    return [rvjit(), "guest"]


NAMESAKES = """
static inline __attribute__((always_inline)) int translate(int n) { return n + 1; }
static int __attribute__((noinline)) cache_run(int n) { return translate(n) * 2; }
int other_name(int n) __attribute__((alias("show")));
int show(int n) { return n; }
int main(void) { return show(cache_run(-1)); }
"""


@pytest.mark.parametrize("name", ["main", "cache_run", "translate", "other_name"])
def test_the_guests_scope_has_every_function(name, helper):
    hits, _ = count_hits([f"guest::{name}"], guest_from(NAMESAKES), helper=helper)
    assert hits == [1]


def test_and_those_that_the_emulator_names_itself(helper):
    output = gdb(["break guest::main", "run"], scriptjit("name main add-and-run 4"), helper)
    assert stops(output) == [("main", 41)]


def test_the_guests_scope_takes_cxx_names(helper):
    Path("names.cc").write_text("""namespace geo { int area(int n) { return n; } }
        int main() { return geo::area(0); }""")
    run([need("riscv64-linux-gnu-g++"), "-g", "-static", "-o", "guest", "names.cc"])
    hits, _ = count_hits(["guest::geo::area", "guest::main"], [rvjit(), "guest"], helper=helper)
    assert hits == [1, 1]


def host_with(text, *link):
    """A JIT of one block, `show` at set.c:60, beside some C of its own."""
    Path("extra.c").write_text("#include <stdint.h>\n" + text)
    source = (CONSUMERS / "plain.c").read_text()
    Path("host.c").write_text(re.sub(r'"\w+\.src", \d+', '"set.c", 60',
                                     source.replace('"generated"', '"show"')))
    folder = Path(built(SHARED_LIBRARY)).parent
    run([need("cc"), "-g", *INCLUDES, "host.c", "extra.c", f"-Wl,-rpath,{folder}",
         *(link or [built(SHARED_LIBRARY)])])
    return ["./a.out"]


@pytest.mark.parametrize("place", ["show", "set.c:60"])
@pytest.mark.parametrize("form", ["shared", "static"])
def test_no_breakpoint_stops_in_the_librarys_own_code(form, place):
    static = [built(".libs/libjitsym.a"), "-ldw", "-lelf", "-lz", "-llzma"]
    link = static if form == "static" else []
    output = gdb(["break set_up", "break add_block", f"break {place}", "run", "bt 1", "continue"],
                 host_with("", *link), helper=True)
    assert stops(output) == [("show", 60)] and "exited normally" in output


def test_unless_it_names_the_library():
    output = gdb(["break jitsym_add_block", f"break {SOURCE}/src/output/output_set.c:show", "run",
                  "continue"], host_with(""), helper=True)
    assert [function for function, _ in stops(output)] == ["jitsym_add_block", "show"]


@pytest.mark.parametrize("declaration", ["uint32_t show = 1;", "typedef int show; show used;"])
def test_a_typedef_of_the_hosts_hides_no_function(declaration):
    output = gdb([READ_HOST_DEBUG_FILES, "tbreak show if 1", "commands", "echo commands ran\\n",
                  "end", "run"], host_with(declaration), helper=True)
    assert stops(output) == [("show", 60)] and "Temporary breakpoint" in output
    assert "commands ran" in output


@pytest.mark.parametrize("jit_has_demangler", [False, True])
def test_a_cxx_function_does_not_stop_in_its_stub(jit_has_demangler, helper):
    run([need("gcc"), "-O0", "-nostdlib", "-shared", "-fPIC", "-o", "guest", GUESTS / "imports.c"])
    listing = run([need("objdump"), "-d", "guest"]).stdout
    stub = int(re.search(r"^(\w+) <_ZN5shape4areaEi@plt>:", listing, re.M)[1], 16)
    blocks = write_guest_blocks([[stub], [stub + 6]])
    preload = ["set environment LD_PRELOAD libstdc++.so.6"] * jit_has_demangler
    output = gdb([*preload, "break shape::area", "break area", "break checkpoint", "run",
                  "tbreak *jit.executable", "continue", "bt 1",
                  "continue"],
                 scriptjit(f"guest guest guest-blocks {blocks} checkpoint run-guest-blocks"),
                 helper)
    assert len(stops(output)) == 2 and "exited normally" in output
    assert re.search(r"^#0 .*area", output, re.M)


def test_the_helper_works_in_a_rust_frame():
    Path("host.rs").write_text("""extern "C" { fn c_main() -> i32; }
        fn main() {
            let status = unsafe { c_main() };
            println!("{}", status);
        }""")
    source = (CONSUMERS / "plain.c").read_text()
    Path("part.c").write_text(source.replace("jitsym_close(js);", "").replace("main(", "c_main("))
    run([need("cc"), "-g", "-c", "-fPIC", *INCLUDES, "part.c"])
    folder = Path(built(SHARED_LIBRARY)).parent
    run([need("rustc"), "-g", "host.rs", "-C",
         f"link-args=part.o {built(SHARED_LIBRARY)} -lc -Wl,-rpath,{folder}"],
        RUSTUP_HOME=os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup")))
    output = gdb(["break generated", "break host.rs:4", "commands", "echo commands ran\\n", "end",
                  "run", "continue", "jitsym blocks", "jitsym break *0x1234", "show language",
                  "continue"], ["./host"], helper=True)
    assert [function for function, _ in stops(output)] == ["generated", "host::main"]
    assert re.search(r"^0x\w+ .* generated$", output, re.M) and output.count("commands ran") == 1
    assert "auto; currently rust" in output and "exited normally" in output
