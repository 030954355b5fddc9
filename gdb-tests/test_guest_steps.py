"""Stepping stays in the guest."""
import os
import re
import select
import subprocess

import pytest

from support.debugger import gdb, stops
from support.guests import line_of
from support.real_guests import tree
from support.stacks import frames_in
from support.tools import TIMEOUT, environment, jitsym, rvjit


def line(marker):
    return line_of("tree.c", marker)


def debug(commands, cache="1000000", options=(), **settings):
    return gdb(commands, [rvjit(), "--cache-size", cache, *options, tree()], helper=True,
               **settings)


def lines_in(output):
    return [int(number) for number in re.findall(r"^(\d+)\t", output, re.M)]


@pytest.mark.parametrize("cache", ["400", "1000000"], ids=["flushing", "roomy"])
def test_next_goes_over_recursion_and_step_into_it(cache):
    output = debug([f"tbreak tree.c:{line('recurse')}", "run", "step", "next", "next", "next",
                    "print n", "print below", "display n", "next", "next"], cache)
    assert lines_in(output) == [line("recurse"), line("visit"), line("visit") + 1, line("recurse"),
                                line("add"), line("add") + 1, line("add")]
    assert "$1 = 1\n$2 = 16\n" in output and re.findall(r"1: n = (\d)", output) == list("10")
    assert re.search(r"^depth \(node=0x\w+, n=1\) at ", output, re.M)


@pytest.mark.parametrize("options", [[], ["--relocate"]], ids=["base 0", "another base"])
def test_finish_shows_the_value(options):
    output = debug(["tbreak bottom", "tbreak split", "tbreak half", "run", "up 2", "finish",
                    "print n",
                    *["continue", "finish"] * 2], options=options)
    assert re.findall(r"Value returned is \$\d = (.*)", output) == \
        ["15", "{low = 8, high = 1}", "9"]
    assert "$2 = 2\n" in output


def test_a_breakpoint_on_the_way_stops_it_and_is_named():
    output = debug([f"tbreak tree.c:{line('start')}", "run", "break depth if n == 2", "break half",
                    "ignore $bpnum 1", 'dprintf split,"splitting\\n"', "next", "print n",
                    "delete 2",
                    "up 3", "tbreak split", "continue", "finish", "next", "next"])
    assert stops(output)[1] == ("depth", line("visit")) and "$1 = 2\n" in output
    assert "splitting\n" in output and lines_in(output)[-1] == line("print") + 1


def test_commands_with_arguments():
    output = debug(["tbreak tree.c:main", "run", "jitsym next 3", f"until {line('start')}",
                    "advance bottom", "up", f"jitsym advance {line('add')}", "print n",
                    "jitsym step 2", "next 1000"])
    first = lines_in(output)[0]
    assert lines_in(output)[:5] == [first, first + 1, first + 2, first + 3, line("start")]
    assert re.search(r"^bottom \(s1=14\)", output, re.M) and "$1 = 3\n" in output
    assert lines_in(output)[-3:] == [line("add"), line("add") + 1, line("add")]


def test_into_the_emulator_and_back():
    output = debug([f"tbreak tree.c:{line('divide')}", "run", "jitsym enter", "next", "next",
                    "echo @helper\\n", "bt 2", "finish", "next"])
    assert [name for name, _ in frames_in(output.partition("@helper")[2])][:2] == \
        ["helper_float", "bottom"]
    assert lines_in(output)[-1] == line("divide") + 1


def test_next_in_the_guests_frame_below_a_helper():
    output = debug([f"tbreak tree.c:{line('divide')}", "run", "tbreak helper_float", "continue",
                    "up",
                    "next"])
    assert lines_in(output)[-1] == line("divide") + 1


def test_stepi_stays_with_the_hosts_instructions():
    output = debug(["tbreak bottom", "run", "stepi", "x/i $pc", "next", "print s1"])
    assert re.search(r"^=> 0x\w+ <bottom", output, re.M) and "$1 = 14\n" in output


def test_next_over_the_programs_end():
    assert "exited normally" in debug([f"tbreak tree.c:{line('print')}", "run", *["next"] * 5])


def test_break_without_an_argument_is_at_the_guests_place():
    output = debug([f"tbreak tree.c:{line('visit')}", "run", "next", "break", "continue",
                    "print n"])
    assert stops(output)[-1] == ("depth", line("visit") + 1) and "$1 = 1\n" in output


def test_at_a_terminal():
    """There gdb returns from a command before the thread has stopped, and Enter repeats it."""
    ours, theirs = os.openpty()
    with subprocess.Popen([jitsym(), "gdb", "-q", "-nx", "-iex", "set style enabled off", "--",
                           rvjit(), tree()], stdin=theirs, stdout=theirs, stderr=theirs,
                          env=environment(TERM="dumb"), start_new_session=True) as process:
        try:
            output = ""
            for count, command in enumerate([f"tbreak tree.c:{line('start')}", "run", "n", "", "s",
                                             "finish", "print 1"], 1):
                while output.count("(gdb) ") < count and select.select([ours], [], [], TIMEOUT)[0]:
                    output += os.read(ours, 4096).decode().replace("\r", "")
                os.write(ours, command.encode() + b"\n")
        finally:
            process.kill()
    assert lines_in(output) == [line("start"), line("start") + 1, line("print"), line("start") - 10,
                                line("print")]
    assert "Run till exit from" in output and "Value returned is $1 = 9\n" in output


def test_after_jitsym_bt_only_the_emulators_frames_step():
    start = ["tbreak half", "run", "tbreak syscalls_run", "continue", "jitsym bt"]
    assert "No block is running" in debug([*start, "finish"], status=1)
    output = debug([*start, "frame function syscalls_run", "finish", "echo @after\\n", "bt 1"])
    assert frames_in(output.partition("@after")[2])[0][0] == "run_guest"


def test_while_gdb_records_stepping_is_its_own_and_has_every_block():
    output = debug(["break bottom", "run", "record", "next", "next", "echo @after\\n", "bt"])
    assert frames_in(output.partition("@after")[2])[-1][0] == "main" and "??" not in output
