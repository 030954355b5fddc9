"""What a language JIT can say, in gdb: inlined calls, variables, sources and declarations."""
import re
from pathlib import Path

import pytest

from support.debugger import count_hits, frames, gdb, gdb_command, stops, values
from support.tools import built, run, scriptjit

LIBRARY = """square(x) =
  x * x;
fib(n) = n < 2
  ? square(n)
  : fib(n - 1) + fib(n - 2)"""
LATER = "\n" * 48 + "double(n) =\n  fib(n) * 2"


def calc(*programs):
    return [built("examples/calc"), *programs]


def langjit(*arguments):
    return [built("tests/support/langjit"), *arguments]


def test_inlined_calls_are_frames_with_variables_of_their_own(helper):
    output = gdb(["break square", "run", "bt", "print x", "up", "print n", "list"],
                 calc(LIBRARY, "fib(3)"), helper)
    assert frames(output)[:5] == [("square", "<eval 1>", 2), ("fib", "<eval 1>", 4),
                                  ("fib", "<eval 1>", 5), ("fib", "<eval 1>", 5),
                                  ("toplevel", "<eval 2>", 1)]
    assert re.findall(r"^#\d.* fib \(n=(\d)\)", output, re.M)[:3] == ["1", "2", "3"]
    assert values(output) == ["1", "1"] and "main (" in output


def test_breakpoints_and_conditions_count_exactly(helper):
    """fib(6) makes 25 calls, of which 13 are leaves and 5 have n == 2."""
    hits, _ = count_hits(["fib", "square", "fib if n == 2", "'<eval 1>':5"],
                         calc(LIBRARY, "fib(6)"), helper=helper)
    assert hits == [25, 13, 5, 12]


def test_a_pending_line_waits_for_its_own_function(helper):
    """The function at line 50 is compiled and run first."""
    program = calc("first(n) =\n\n  last(n) + 1;" + "\n" * 46 + "last(n) =\n  n ? last(0) : 7",
                   "last(1)", "first(0)")
    output = gdb(["break '<eval 1>':3", "run", "continue"], program, helper)
    assert stops(output) == [("first", 3)] and "exited normally" in output


def test_declared_functions_are_no_blocks():
    output = gdb(["break fib", "run", "jitsym blocks"], calc(LIBRARY + ";" + LATER, "fib(1)"), True)
    assert sorted(re.findall(r"^0x\w+ +\d+ +\S+ +(\w+)$", output, re.M)) == ["fib", "toplevel"]


def test_a_later_part_of_an_inlined_call_is_no_entry(helper):
    hits, _ = count_hits(["middle", "inner"], langjit("inlines"), helper=helper)
    assert hits == [5, 5]
    output = gdb(["break helper", "run", "bt"], langjit("inlines"), helper)
    assert frames(output)[1:4] == [("inner", "script", 4), ("middle", "script", 20),
                                   ("outer", "script", 10)]


def locals_in(output):
    return [sorted(re.findall(r"^(\w+) = (?:0x\w+ )?(.*)", part, re.M))
            for part in output.split("reakpoint ") if "ratio = " in part]


def test_variables_of_each_type_follow_their_places(helper):
    look = ["info args", "info locals"]
    output = gdb(["break script:2 if moving == 3", "break script:3 if late == 4", "run", *look,
                  "continue", *look], langjit("variables"), helper)
    same = {"moving": "3", "text": '"hello"', "ratio": "2.5", "truth": "true", "r0": "100"}
    assert locals_in(output) == [
        sorted({**same, "late": "<optimized out>", "dynamic": "3", "r1": "200"}.items()),
        sorted({**same, "late": "4", "dynamic": "2.5", "r1": "4"}.items())]


def test_a_stale_variable_or_register_has_no_value_and_the_others_keep_theirs(helper):
    look = ["print moving", "print r0", "print r1", "continue"]
    output = gdb([*(f"break script:{line}" for line in (2, 3, 4)), "run", *look * 3],
                 langjit("stale"), helper)
    gone = "<optimized out>"
    assert values(output) == ["1", "100", "200", gone, "100", gone, "1", "100", "200"]


def test_a_variable_can_be_set(helper):
    output = gdb(["break square", "run", "set var x = 9", "continue"],
                 calc(LIBRARY, "square(2)"), helper)
    assert "\n81\n" in output


def test_a_source_is_listed_at_a_stop_and_after_the_end():
    output = gdb(["break square", "run", "delete", "continue", "list '<eval 1>':3,4"],
                 calc(LIBRARY, "fib(3)"), helper=True)
    assert "2\t  x * x;\n" in output
    assert "3\tfib(n) = n < 2\n4\t  ? square(n)\n" in output.partition("exited normally")[2]
    assert sorted(path.name for path in Path().iterdir()) == ["commands.gdb", "program.out"]


def test_a_source_is_listed_from_a_core_file():
    program = calc(LIBRARY, "fib(3)")
    gdb(["break square", "run", "generate-core-file core"], program)
    output = run([*gdb_command(["bt", "list"], helper=True), program[0], "core"]).stdout
    assert "square (x=1) at <eval 1>:2" in output and "4\t  ? square(n)\n" in output


def test_plain_gdb_lists_the_files_that_the_user_asked_for():
    output = gdb(["break square", "run"], calc(LIBRARY, "fib(3)"), words="gdb,source-files")
    assert "2\t  x * x;\n" in output


@pytest.mark.parametrize("words", ["gdb", "gdb,source-files"])
@pytest.mark.parametrize("name", ["../x", "./../../x", "a b\"; shell touch x; \"", "-x", "$HOME"])
def test_a_sources_name_chooses_no_file(name, words, monkeypatch):
    Path("outer/inner").mkdir(parents=True)
    top = Path.cwd()
    monkeypatch.chdir("outer/inner")
    Path("text").write_text("first line\n")
    program = [*scriptjit("file"), name, "source", "text", "add-and-run", "0"]
    assert "1\tfirst line\n" in gdb(["break block_0", "run"], program, True, words)
    written = [path.relative_to(top) for path in top.rglob("*") if path.is_file()]
    assert sorted(path.name for path in written if "jit-sources-" not in str(path)) == \
        ["commands.gdb", "program.out", "text"]


@pytest.mark.parametrize("case", ["", "unknown", "all-unknown"])
def test_frame_pointer_code_has_its_callers_without_steps(case):
    output = gdb(["break helper", "run", "bt"], langjit(case or "plain"))
    assert [name for name, _, _ in frames(output)] == ["helper", "outer", "call_generated", "main"]


@pytest.mark.parametrize("case, words, name", [
    ("plain", "off", "generated_code"), ("undescribed", "off", "generated_code"),
    ("switched", "gdb", "generated_code"), ("switched", "off", "outer")])
def test_a_region_gives_gdb_its_frames_while_the_output_is_off(case, words, name):
    output = gdb(["break helper", "run", "bt", "delete", "continue"], langjit(case), words=words)
    assert [each for each, _, _ in frames(output)] == ["helper", name, "call_generated", "main"]
    assert "exited normally" in output


def test_a_name_that_gdb_would_split(helper):
    output = gdb(["break -function 'py::f:/x.py'", "run"], langjit("plain", "py::f:/x.py"), helper)
    assert stops(output) == [("py::f:/x.py", 1)]


def test_a_source_whose_name_begins_anothers_or_a_real_files():
    Path("app").mkdir()
    Path("app/real").write_text("real text\n" * 99)
    program = scriptjit("")
    for number, name in enumerate(["app", "app/util", "app/util/more", "bell\a"]):
        Path(f"text{number}").write_text(f"text {number}\n" * 99)
        program += ["file", name, "source", f"text{number}", "add", str(number), "checkpoint"]
    output = gdb(["break checkpoint", "run", *["continue"] * 4,
                  *(f"list *(jit.executable + {32 * number})" for number in range(5))],
                 [*program, "file", "app/real", "add", "4", "checkpoint"], helper=True)
    assert re.findall(r"^\d*1\t(text \d|real text)$", output, re.M) == [
        "text 0", "text 1", "text 2", "text 3", "real text"]
