"""jitsym_add_object() in gdb."""
import re

import pytest

from support.debugger import (count_hits, frames, gdb, gdb_command, part, section,
                              tried, values)
from support.guests import line_of
from support.objects import ENTRY_RESULT, compile_object, link_object, llvm_example, objectjit
from support.tools import Waiting, run


def at(marker):
    return line_of("compiled.c", marker)


IN_SQUARE = [("square", "compiled.c", at("in square")),
             ("middle", "compiled.c", at("calls square")),
             ("entry", "compiled.c", at("calls middle"))]
TO_SQUARE = [f"break compiled.c:{at('in square')}", "run", "bt"]
SECTIONS = "gcc -g -O2 -ffunction-sections"
# An object's functions are in one entry of the library, or in one each if they lie far apart.
LAYOUTS = pytest.mark.parametrize("layout", ["", "spread"])


def assert_in_square(output):
    found = frames(output)
    assert found[:3] == IN_SQUARE and "main" in [name for name, _, _ in found], output


@pytest.mark.parametrize("compiler, script", [
    ("gcc -g -O2", ""), (SECTIONS, "spread apply"), ("clang++ -x c++ -gdwarf-4 -O2", ""),
    ("gcc -gdwarf-2 -O0 -fno-asynchronous-unwind-tables", "")])
def test_frames_types_and_variables(compiler, script):
    compile_object(compiler)
    output = gdb([*TO_SQUARE, "continue", "up 2", "print tally", "print sink"],
                 objectjit(f"{script} load code.o call entry"))
    assert_in_square(output)
    assert values(output) == ["{sum = 1, calls = 1}", "1"]


def test_a_linked_object():
    link_object(compile_object())
    assert_in_square(gdb(TO_SQUARE, objectjit("load linked call entry")))


def test_the_example_on_llvm(helper):
    output = gdb([*TO_SQUARE, "up", "print *tally", "delete", "continue"], llvm_example("-O1"),
                 helper)
    assert_in_square(output)
    assert values(output) == ["{sum = 0, calls = 0}"] and "exited normally" in output


@LAYOUTS
def test_the_rest_keeps_its_names_and_breakpoints_when_a_function_goes(helper, layout):
    compile_object(SECTIONS)
    script = f"{layout} load code.o call entry remove crash pause call entry"
    output = gdb(["break leaf", "ignore 1 100", "break middle", "ignore 2 100", "break pause_here",
                  "run", section("gone"), tried("print &crash"),
                  "info breakpoints", section("rest"), *TO_SQUARE[:1], "continue", "bt", "delete 4",
                  "continue", section("hits"), "info breakpoints"], objectjit(script), helper)
    assert 'No symbol "crash"' in part(output, "gone") and "MULTIPLE" not in part(output, "gone")
    assert_in_square(part(output, "rest"))
    assert re.findall(r"already hit (\d+)", part(output, "hits")) == ["10", "10", "1"]
    assert output.count(ENTRY_RESULT) == 2


@LAYOUTS
def test_a_function_that_moves_takes_its_breakpoint_along(helper, layout):
    compile_object(SECTIONS)
    hits, output = count_hits(["leaf"], objectjit(f"{layout} load code.o call leaf move leaf "
                                                  "call leaf call leaf"), helper=helper)
    assert hits == [3] and output.count("leaf gives 16") == 3


@pytest.mark.parametrize("between", ["flush", ""], ids=["flushed", "evicted"])
def test_other_code_in_the_same_place_is_not_damaged(helper, between):
    compile_object("gcc -g -O2")
    compile_object("gcc -g -O0", output="other.o")
    script = f"load code.o call entry {between} back load other.o call entry " \
        f"{between} back load code.o call entry"
    hits, output = count_hits(["leaf", "middle", "entry"], objectjit(script), helper=helper)
    assert hits == [15, 15, 3] and output.count(ENTRY_RESULT) == 3


@LAYOUTS
def test_a_patch_over_a_breakpoint(helper, layout):
    compile_object(SECTIONS)
    hits, output = count_hits(["leaf"], objectjit(f"{layout} load code.o call leaf patch leaf "
                                                  "call leaf"), helper=helper)
    assert "leaf gives 16\nleaf gives 42" in output and hits[0] >= 1


def test_an_object_between_the_blocks_of_one_entry(helper):
    compile_object()
    script = "stub " * 4 + "skip " + "stub " * 12 + "back load code.o call stub_0 call stub_1"
    hits, _ = count_hits(["stub_0", "stub_1"], objectjit(script), helper=helper)
    assert hits == [1, 1]
    output = gdb([*TO_SQUARE, "info symbol $pc"], objectjit(f"{script} call entry"), helper)
    assert_in_square(output)
    assert re.search(r"^middle \+ \d+ in section", output, re.M)


@pytest.mark.parametrize("script, with_helper", [("gdb-on", False), ("", True)])
def test_a_gdb_output_that_comes_on_later(script, with_helper):
    compile_object()
    compile_object("gcc -g -O2 -Dentry=first -Dmiddle=second -Dleaf=third", output="other.o")
    program = objectjit(f"load other.o remove first load code.o {script} wait stub call entry")
    with Waiting(program, JITSYM="records") as jit:
        commands = [f"attach {jit.pid}", f"shell echo >/proc/{jit.pid}/fd/0", "break middle",
                    "continue", "print *tally", "print &second", tried("print &first")]
        output = run(gdb_command(commands, with_helper), merge_output=True).stdout
    assert values(output)[0] == "{sum = 0, calls = 0}", output
    assert "<second>" in values(output)[1] and 'No symbol "first"' in output


@pytest.mark.parametrize("words, with_helper", [("gdb", False), ("records", True)])
def test_a_core_of_a_forked_child(words, with_helper):
    compile_object()
    program = objectjit("load code.o fork call crash")
    gdb(["set follow-fork-mode child", "run", "generate-core-file core"], program, words=words)
    output = run([*gdb_command([section("bt"), "bt"], with_helper), program[0], "core"],
                 merge_output=True).stdout
    found = [name for name, _, _ in frames(part(output, "bt"))]
    assert found[:2] == ["middle", "crash"] and found[-1] == "main", output


def test_a_name_that_only_the_object_has(helper):
    compile_object()
    run(["objcopy", "--redefine-sym", "leaf=symbol_7", "code.o"])
    assert count_hits(["leaf"], objectjit("load code.o call entry"), helper=helper)[0] == [5]


@LAYOUTS
def test_breakpoints_that_were_never_pending_stay_enabled(helper, layout):
    compile_object(SECTIONS)
    script = f"{layout} load code.o pause call entry remove crash call entry " \
        "flush load code.o call entry exit"
    hits, output = count_hits(["leaf", f"compiled.c:{at('in square')}"], objectjit(script),
                              ["tbreak pause_here", "run"], helper=helper)
    assert hits == [15, 15] and output.count(ENTRY_RESULT) == 3
