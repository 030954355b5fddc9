"""One gdb script, run on a guest under an emulator and on the same file under qemu's own gdb stub.

The second is the oracle: gdb-multiarch debugs the guest natively there, without this project.
"""
import os
import random
import re
import subprocess
import time
from pathlib import Path

from support.debugger import gdb, gdb_command
from support.tools import environment, need, run, rvjit

# `./dev test --all` sets it.
IS_LARGE = bool(os.environ.get("JITSYM_LARGE_SAMPLE"))
TIMEOUT = 600
ROOMY, FLUSHING = 16_000_000, 300_000
# With its cache, malloc would leave a random number in freed memory.
TUNABLES = "glibc.malloc.tcache_count=0"
# gdb's own notices would come between the lines that are compared.
SETTINGS = ["set confirm off", "set print inferior-events off"]
NEVER_STOP_AT_ANY = "python for each in gdb.breakpoints(): each.ignore_count = 10**9"


def sample_size(small, large):
    return large if IS_LARGE else small


def natively(commands, guest, architecture="riscv64"):
    """The commands start before the guest's first instruction. Returns gdb's output."""
    socket = Path("stub")
    socket.unlink(missing_ok=True)
    # With SVE, which qemu has by default, its stub shows other vector registers.
    model = ["-cpu", "cortex-a57"] if architecture.startswith("aarch64") else []
    with subprocess.Popen([need(f"qemu-{architecture}"), *model, "-g", socket, *guest],
                          env=environment(GLIBC_TUNABLES=TUNABLES), stdin=subprocess.DEVNULL,
                          stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as qemu:
        try:
            while not socket.exists() and qemu.poll() is None:
                time.sleep(0.01)
            command = gdb_command([*SETTINGS, f"target remote {socket}", *commands], False,
                                  "gdb-multiarch")
            return run([*command, guest[0]], merge_output=True, timeout=TIMEOUT).stdout
        finally:
            qemu.kill()


def from_guests_start(commands, emulator, helper=True, settings=(), **options):
    """The same in a gdb on one of the example emulators, whose command this takes."""
    return gdb([*SETTINGS, *settings, f"set environment GLIBC_TUNABLES {TUNABLES}",
                "tbreak cache_run", "run", *commands], emulator, helper, timeout=TIMEOUT, **options)


def emulated(commands, guest, cache=ROOMY, helper=True, options=(), settings=()):
    """The same under rvjit."""
    return from_guests_start(commands, [rvjit(), "--cache-size", str(cache), *options, *guest],
                             helper, settings)


def counting(commands):
    """The commands set breakpoints. The script runs to the end, and prints their hits."""
    return [*commands, NEVER_STOP_AT_ANY, "continue", "echo @counts\\n", "info breakpoints"]


def counts_of(output):
    """Of each breakpoint, in order."""
    rows = re.split(r"^\d+ +(?:breakpoint|dprintf) ", output.partition("@counts\n")[2], flags=re.M)
    found = [re.search(r"already hit (\d+) time", row) for row in rows[1:]]
    return [int(hits[1]) if hits else 0 for hits in found]


def source_lines(guest, seed, count):
    """A sample of FILE:LINE among those that the guest's line table names."""
    table = run([need("riscv64-linux-gnu-objdump"), "--dwarf=decodedline", "-w", guest]).stdout
    lines = sorted(set(re.findall(r"^(?!\S*steady)(?:\S*/)?(\S+) +([1-9]\d*) +0x", table, re.M)))
    return [f"{file}:{line}"
            for file, line in random.Random(seed).sample(lines, min(count, len(lines)))]


def typeable(name):
    """gdb's index cannot match a lambda, or a function's type among template arguments."""
    if not re.search(r"<.* \(.*>|{lambda", name):
        return name
    removed = 1
    while removed:
        name, removed = re.subn(r"(?<!operator)<[^<>]*>|{[^{}]*}", "", name)
    return re.findall(r"operator\(\)|[^:(]+(?=\()", name)[0]


def function_names(guest, seed, count):
    """A sample of the functions with DWARF, also those that are only inlined."""
    command = gdb_command(["maint expand-symtabs", "maint print symbols"], False, "gdb-multiarch")
    listing = run([*command, guest]).stdout
    names = sorted(set(re.findall(r"^ *block #\d+, .* function (.*)$", listing, re.M)))
    names = [typeable(name.partition(", ")[2] if name.startswith("_Z") else name) for name in names]
    # gdb's index cannot match an operator's template arguments either, and the host has a main.
    names = [name for name in names if not re.search(r"operator\W+ <|main", name)]
    return random.Random(seed).sample(names, min(count, len(names)))


def both_ways(commands, guest, **options):
    """(the oracle's output, ours), each from the first command on."""
    commands = ["echo @start\\n", *commands]
    return (natively(commands, guest).partition("@start\n")[2],
            emulated(commands, guest, **options).partition("@start\n")[2])
