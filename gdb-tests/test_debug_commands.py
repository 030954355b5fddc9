"""Single commands under `jitsym debug`, checked against what the guest's source says."""
import re

import pytest

from support.debug import debug
from support.debugger import part, section, tried, values
from support.examples import CONSOLE, RVJIT, example
from support.guests import build_guest, counts_in, line_of
from support.oracle import IS_LARGE, counting, counts_of
from support.real_guests import build_once
from support.tools import GUESTS

OTHER_MODES = ["rvjit --relocate", "console --mmu", "console --keep-cached"]
on_each = pytest.mark.parametrize(
    "emulator", [RVJIT, CONSOLE, *map(example, OTHER_MODES if IS_LARGE else [])], ids=str)
on_each_console = pytest.mark.parametrize(
    "emulator", [CONSOLE, *map(example, OTHER_MODES[1:] if IS_LARGE else [])], ids=str)
VECTOR_PRINTER = """python
class Vector:
    def __init__(self, value):
        self.parts = value["_M_impl"]
    def to_string(self):
        start = self.parts["_M_start"]
        return str([int(start[i]) for i in range(self.parts["_M_finish"] - start)])
gdb.pretty_printers.append(lambda v: Vector(v) if "std::vector" in str(v.type.tag) else None)
end"""


def frames(text):
    """The functions of a backtrace, with the mark that `emulator bt` gives the guest's."""
    return ["".join(each) for each in
            re.findall(r"^#\d+ +(?:0x\w+ (?:\[PAC\] )?in )?(\[guest\] )?(<.*>|[^ (]+)", text, re.M)]


def on_mishaps(commands, emulator, level="-O0"):
    return debug(commands, emulator.command(emulator.build("mishaps.c", level)))


def on_library_user(commands, *arguments):
    guest = build_once("library_user", "g++", "-O0", [GUESTS / "library_user.cc"])
    return debug(commands, RVJIT.command(guest, *arguments))


def on_watched(commands, emulator):
    return debug(commands, emulator.command(emulator.build("mips_watched.c", "-O2")))


def until_ready():
    return [f"tbreak library_user.cc:{line_of('library_user.cc', 'ready')}", "continue"]


def test_a_printer_and_thread_local_variables():
    output = on_library_user([VECTOR_PRINTER, *until_ready(), "print primes", "print per_thread",
                              "print beside_it", "set var per_thread = 4", "continue",
                              "print $_exitcode"])
    assert values(output) == ["[2, 3, 5]", "42", "7", "8"]


def test_catch_throw_and_catch():
    output = on_library_user(["catch throw", "catch catch", "run", section("throw"), "bt",
                              section("catch"), "continue", "bt"])
    assert frames(part(output, "throw")) == ["__cxa_throw", "checked", "guarded", "main"]
    assert frames(part(output, "catch")) == ["__cxa_begin_catch", "guarded", "main"]


def test_a_throw_inside_a_called_function():
    output = on_library_user([*until_ready(), "print guarded(-5)", tried("print checked(-5)"),
                              section("after"), "bt", "print checked(4)", "continue",
                              "print $_exitcode"])
    assert "entered a std::terminate call" in output
    assert frames(part(output, "after")) == ["main"]
    assert values(output) == ["-1", "8", "46"]


def test_abort_stops_with_its_callers():
    output = on_library_user(["continue", "bt", "print checked(4)", "signal SIGABRT"], "abort")
    assert "received signal SIGABRT" in output and "emulator" not in output
    assert frames(output)[-3:] == ["abort", "give_up", "main"]
    assert values(output) == ["8"]
    assert "terminated with signal SIGABRT" in output


@on_each
def test_a_breakpoint_inside_a_called_function(emulator):
    output = on_mishaps(["break inner", "continue", "break triple", tried("print triple(5)"), "bt",
                         "print n", "delete", "print triple(7)", "continue",
                         "print depth", "continue", "print $_exitcode"], emulator)
    assert frames(output)[:5] == ["triple", "<function called from gdb>", "inner", "outer", "main"]
    assert values(output) == ["5", "21", "2", "3"]


@on_each
def test_a_jump_skips_a_line(emulator):
    line = line_of("mishaps.c", "WILD_STORE")
    output = on_mishaps(["set var mishap = WILD_STORE", f"tbreak mishaps.c:{line}", "continue",
                         f"jump {line + 1}", "print $_exitcode"], emulator)
    assert values(output) == ["3"]


@on_each
def test_start_and_run_again(emulator):
    output = on_mishaps(["start", "print sink", "set var sink = 9", "break inner", "run",
                         "print sink", "continue", "print $_exitcode", "run", "print depth",
                         "start", "bt 1"], emulator)
    assert values(output) == ["0", "0", "3", "2"]
    assert frames(output) == ["main"]


@on_each
@pytest.mark.parametrize("level", ["-O2", *["-O0"] * IS_LARGE])
@pytest.mark.parametrize("mishap", ["WILD_STORE", "JUMP_TO_ZERO", "TRAP",
                                    *["WILD_LOAD", "WILD_UNALIGNED"] * IS_LARGE])
def test_a_crash_stops_with_its_callers(emulator, mishap, level):
    name = "SIGTRAP" if mishap == "TRAP" else "SIGSEGV"
    output = on_mishaps([f"set var mishap = {mishap}", "continue", section("bt"), "bt",
                         section("call"), "print triple(5)", section("again"), "bt",
                         section("end"), f"signal {name}"], emulator, level)
    assert f"received signal {name}" in output and "emulator" not in output
    assert frames(part(output, "bt")) == ["??"] * (mishap == "JUMP_TO_ZERO") + [
        "inner", "outer", "main"]
    assert re.search(rf"inner .*mishaps.c:{line_of('mishaps.c', mishap)}\n", part(output, "bt"))
    assert values(output) == ["15"]
    assert part(output, "again") == part(output, "bt")
    assert re.search(r"terminated with signal|exited with code", part(output, "end"))


@on_each
def test_a_return_from_a_crash_lets_the_guest_go_on(emulator):
    """On the console, this fault comes inside a helper."""
    output = on_mishaps(["set var mishap = WILD_UNALIGNED", "continue", "return", "signal 0",
                         "print $_exitcode"], emulator)
    assert values(output) == ["1"]


@on_each
def test_a_wild_pointer_is_an_error(emulator):
    output = on_mishaps(["start", *map(tried, ["print *wild", "print *(int *)0", "x/i 0x70000000",
                                               "set var *wild = 1", "print *(char *)-1"]),
                         "continue", "print $_exitcode"], emulator)
    assert output.count("error: Cannot access memory") == 5
    assert values(output) == ["3"]


@on_each
def test_a_write_to_translated_code_is_refused(emulator):
    output = on_mishaps(["break inner", "continue", "print *(int *)outer",
                         tried("set var *(int *)outer = 0"), "print *(int *)outer", "continue",
                         "print $_exitcode"], emulator)
    before, after, status = values(output)
    assert "translated already" in output and "error: " in output
    assert (after, status) == (before, "3")


@on_each_console
@pytest.mark.parametrize("cache", [[], ["--cache-size=1024"]], ids=["roomy", "flushing"])
def test_no_hit_is_lost_or_added_under_the_timer(emulator, cache):
    emulator = emulator._replace(options=(*emulator.options, *cache))
    output = on_watched(counting(["break counted"]), emulator)
    assert counts_of(output) == [counts_in(output)["calls"]]


@pytest.mark.parametrize("cache", [256, 2000])
def test_no_hit_is_lost_or_added_while_rvjit_flushes(cache):
    places = {"leaf": "leaf", "inner": "inner", "late": "late",
              "odd": f"counted.c:{line_of('counted.c', 'odd')}"}
    output = debug(counting(f"break {place}" for place in places.values()),
                   RVJIT.command(f"--cache-size={cache}", build_guest("counted.c", "runtime.c")))
    assert counts_of(output) == [counts_in(output)[name] for name in places]


@on_each_console
def test_a_watchpoint_sees_every_kind_of_store(emulator):
    output = on_watched(["watch watched", "continue", "print $pc == &after_slot", "bt 1",
                         *["continue", "bt 1"] * 2, "continue"], emulator)
    assert re.findall(r"New value = (\d+)", output) == ["1", "2", "3"]
    assert values(output) == ["1"]
    # A store in the delay slot of a return ends in the caller.
    assert len(frames(output)) == 3 and "exited normally" in output


@on_each_console
@pytest.mark.parametrize("command, expected", [("rwatch", ["3"]), ("awatch", ["1", "2", "3", "3"])])
def test_watchpoints_for_reads(emulator, command, expected):
    output = on_watched([f"{command} watched", *["continue"] * (len(expected) + 1)], emulator)
    assert re.findall(r"^(?:New value|Value) = (\d+)", output, re.M) == expected
    assert "exited normally" in output


def test_a_watchpoint_sees_a_helpers_store():
    output = on_library_user(["watch *(int *)&by_atomics", "continue", "bt"])
    assert "Old value = 0\nNew value = 5\n" in output
    assert re.search(rf"main .*:{line_of('library_user.cc', 'atomic')}$", output, re.M)


def test_a_refused_watchpoint_names_its_reason():
    output = on_watched(["start", tried("watch large"), tried("continue"), "delete",
                         tried("watch *(int *)0x70000000"), tried("continue"), "delete",
                         "continue"], CONSOLE)
    assert re.search(r"cannot watch 64 bytes .* debug registers", output)
    assert "the guest has no memory there" in output
    assert "exited normally" in output


@on_each
def test_emulator_bt_in_a_block(emulator):
    found = frames(on_mishaps(["break inner", "continue", "emulator bt"], emulator))
    assert found[:3] == ["[guest] inner", "[guest] outer", "[guest] main"]
    assert "cache_run" in found and found[-1] == "main"


def test_emulator_bt_in_a_helper():
    """The console's helper for an unaligned load meets the wild pointer."""
    found = frames(on_mishaps(["set var mishap = WILD_UNALIGNED", "continue", "emulator bt"],
                              CONSOLE))
    first = found.index("[guest] inner")
    assert found[first:first + 3] == ["[guest] inner", "[guest] outer", "[guest] main"]
    assert found[first - 1].startswith("helper") and "cache_run" in found[first:]


def test_emulator_bt_in_a_system_call():
    found = frames(on_library_user(["continue", "emulator bt"], "abort"))
    order = [found.index(name) for name in ("syscalls_run", "[guest] give_up", "[guest] main")]
    assert order == sorted(order) and found[-1] == "main"


def test_emulator_print_reads_and_cannot_write():
    output = on_mishaps(["break inner", "continue", "print/x $sp", "emulator print/x cpu.r[29]",
                         "emulator print cpu.r[29] = 0", "emulator print $pc = 0",
                         "emulator print (int)getpid()", "emulator continue", "emulator kill",
                         "emulator print/x cpu.r[29]", "continue", "print $_exitcode"], CONSOLE)
    stack_pointer, *rest = values(output)
    assert rest == [stack_pointer, stack_pointer, "3"]
