"""Driving the real gdb."""
import re
from pathlib import Path

import pytest

from support.tools import TIMEOUT, jitsym, need, run

# gdb prints its messages in pieces. In one pipe, the program's lines could land between them.
PROGRAM_OUTPUT = Path("program.out")
SETTINGS = ["set breakpoint pending on", "set width 0", "set print thread-events off",
            f"""set exec-wrapper sh -c 'exec "$0" "$@" >>{PROGRAM_OUTPUT} 2>&1'"""]
NEVER_STOP = "ignore $bpnum 1000000000"
TROUBLE = re.compile(r"internal-error|Fatal signal|Error in re-setting|Unable to find JITed|"
                     r"Python Exception|is corrupt|Error in testing|Dwarf Error")


def gdb_command(commands, helper, program="gdb"):
    with open("commands.gdb", "w") as file:
        file.write("\n".join([*SETTINGS, *commands]) + "\n")
    PROGRAM_OUTPUT.write_text("")
    start = [need(program)]
    return ([jitsym(), "gdb"] if helper else start) + ["-q", "-nx", "-batch", "-x", "commands.gdb"]


def gdb_on(commands, program, helper=False):
    return gdb_command(commands, helper) + ["--" if helper else "--args", *program]


def gdb(commands, program, helper=False, words="gdb", status=0, timeout=TIMEOUT):
    """Returns what gdb prints, then what the program does. A command that fails fails the test."""
    result = run(gdb_on(commands, program, helper), None, merge_output=True, timeout=timeout,
                 JITSYM=words)
    if "Couldn't write extended state status" in result.stdout:
        pytest.xfail("before version 14, gdb can call no function on a processor with AMX")
    output = result.stdout + PROGRAM_OUTPUT.read_text(errors="backslashreplace")
    assert status in (None, result.returncode) and not TROUBLE.search(output), output
    return output


def count_hits(locations, program, first=(), **options):
    """Sets the breakpoints, after `first` if that runs the program, and goes on to its end."""
    commands = list(first)
    for location in locations:
        commands += [location if location.startswith("jitsym") else f"break {location}", NEVER_STOP]
    commands += ["continue" if first else "run",
                 "python print('hits', [b.hit_count for b in gdb.breakpoints()])"]
    output = gdb(commands, program, **options)
    assert "exited normally" in output, output
    hits = re.search(r"^hits \[(.*)\]", output, re.M)[1].split(", ")
    return [int(count) for count in hits[-len(locations):]], output


def frames(output):
    """(function, file's name, line) of each line of the backtraces."""
    found = re.findall(r"^#\d+ +(?:0x\w+ in )?(.+?) \((?:.*?)\)(?: at (.+):(\d+))?(?: from .*)?$",
                       output, re.M)
    return [(function, file.rpartition("/")[2], int(line or 0)) for function, file, line in found]


def stops(output):
    """(function, line) of each stop at a breakpoint."""
    found = re.findall(r"reakpoint [\d.]+, (?:0x\w+ in )?(.+?) \(.*\)(?: at .+:(\d+))?", output)
    return [(function, int(line or 0)) for function, line in found]


def runs_in(output):
    """What scriptjit's word `print-runs` printed, in order."""
    return [int(count) for count in re.findall(r"^block_\d+ ran (\d+) times", output, re.M)]


def addresses_in(output):
    return [int(address, 16) for address in re.findall(r"^block_\d+ is at (\w+)", output, re.M)]
