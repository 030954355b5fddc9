"""Driving the real gdb."""
import re
from pathlib import Path

import pytest

from support.tools import TIMEOUT, jitsym, need, run

# gdb prints its messages in pieces. In one pipe, the program's lines could land between them.
PROGRAM_OUTPUT = Path("program.out")
SETTINGS = ["set breakpoint pending on", "set width 0", "set print thread-events off",
            f"""set exec-wrapper sh -c 'exec "$0" "$@" >>{PROGRAM_OUTPUT} 2>&1'"""]
# Where the C library's debug files are installed, reading them doubles the cost of a short session.
# So only the tests about names that the host has too start with this command.
READ_HOST_DEBUG_FILES = "set debug-file-directory /usr/lib/debug"
SKIP_HOST_DEBUG_FILES = "set debug-file-directory"
NEVER_STOP = "ignore $bpnum 1000000000"
TROUBLE = re.compile(r"internal-error|Fatal signal|Error in re-setting|Unable to find JITed|"
                     r"Python Exception|is corrupt|Error in testing|Dwarf Error")


def gdb_command(commands, helper, program="gdb"):
    with open("commands.gdb", "w") as file:
        file.write("\n".join([*SETTINGS, *commands]) + "\n")
    PROGRAM_OUTPUT.write_text("")
    start = [jitsym(), "gdb"] if helper else [need(program)]
    return [*start, "-q", "-nx", "-batch", "-iex", SKIP_HOST_DEBUG_FILES, "-x", "commands.gdb"]


def gdb_on(commands, program, helper=False):
    return gdb_command(commands, helper) + ["--" if helper else "--args", *program]


def gdb(commands, program, helper=False, words="gdb", status=0, timeout=TIMEOUT, **variables):
    """Returns what gdb prints, then what the program does. A command that fails fails the test."""
    result = run(gdb_on(commands, program, helper), None, merge_output=True, timeout=timeout,
                 JITSYM=words, **variables)
    if "Couldn't write extended state status" in result.stdout:
        pytest.xfail("before version 14, gdb can call no function on a processor with AMX")
    output = result.stdout + PROGRAM_OUTPUT.read_text(errors="backslashreplace")
    assert status in (None, result.returncode) and not TROUBLE.search(output), output
    return output


def tried(command):
    """The same command, which prints its error and lets the script go on."""
    return (f"python\ntry:\n    gdb.execute({command!r})\n"
            "except gdb.error as error:\n    print('error:', error)\nend")


def section(name):
    """A command that starts a part of the output, for part()."""
    return f"echo @{name}\\n"


def part(output, name):
    assert f"@{name}\n" in output, output
    return re.split(r"^@", output.partition(f"@{name}\n")[2], flags=re.M)[0]


def values(output):
    """What each `print` has shown."""
    return re.findall(r"^\$\d+ = (.*)", output, re.M)


def dump_core(command, words):
    """Runs a program that crashes, and leaves the file `core`.

    gdb writes it only where the kernel will not, since gdb also writes out all reserved memory.
    """
    if Path("/proc/sys/kernel/core_pattern").read_text().strip() == "core":
        run(["sh", "-c", 'ulimit -c unlimited; timeout 60 "$@"; mv core.* core', "sh", *command],
            None, JITSYM=words)
    if not Path("core").exists():
        gdb(["run", "generate-core-file core"], command, words=words)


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
    """(function, file's name, line) of each numbered line of the backtraces."""
    found = re.findall(r"^#\d+ +(?:0x\w+ (?:\[PAC\] )?in )?(?:\[guest\] )?(.+?) \((?:.*?)\)"
                       r"(?: at (.+):(\d+))?(?: from .*)?$", output, re.M)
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
