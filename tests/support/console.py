"""The console example: its game, other guests for it, and what binutils and qemu-mips say."""
import json
import os
import re
from pathlib import Path

from support.debugger import gdb
from support.oracle import counting, counts_of, natively
from support.tools import GUESTS, SOURCE, built, need, run

GAME_SOURCE = SOURCE / "examples" / "console" / "guest"
MIPS_FLAGS = ["-march=mips32r2", "-msoft-float", "-mno-abicalls", "-fno-pic", "-G0", "-g",
              "-ffreestanding", "-nostdlib", "-static", f"-I{GAME_SOURCE}"]
RAM_SIZE = 16 << 20
MIRRORS = [0, 0x80000000, 0xa0000000]
RUN_AND_COUNT_STOPS = """python
stopped_at = []
gdb.events.stop.connect(lambda event: stopped_at.extend(getattr(event, "breakpoints", [])))
gdb.execute("run")
while gdb.selected_inferior().pid:
    gdb.execute("continue")
print("stops", [stopped_at.count(each) for each in gdb.breakpoints() if each.visible])
end"""


def mips_tool(name):
    return need(f"mips-linux-gnu-{name}")


def console():
    return built("examples/console/console")


def game_file(extension):
    """elf, bin (the bare binary), sym (its names) or disc (the overlays)."""
    return built(f"examples/console/guest/game.{extension}")


def game(frames):
    """The guest's command, for the console or for qemu-mips."""
    return [game_file("elf"), game_file("disc"), str(frames)]


def bare_game(frames):
    return ["--bare", game_file("bin"), game_file("disc"), str(frames)]


def build_mips_guest(source, flags="-O0", output="guest"):
    """Links a file, from here or from support/guests, with the game's BIOS calls and libgcc."""
    source = source if os.path.exists(source) else GUESTS / source
    # libgcc is made for hardware floating point, which its integer functions do not use.
    run([mips_tool("gcc"), *MIPS_FLAGS, *flags.split(), "-o", output, GAME_SOURCE / "start.S",
         GAME_SOURCE / "bios.c", source, "-lgcc", "-Wl,--no-warn-mismatch"])
    return os.path.abspath(output)


def mips_guest_of(code, flags="-O0"):
    """A guest whose main() has this body, which starts on line 2 of guest.c."""
    source = f'#include "bios.h"\nint main(int count, char **words) {{ {code} }}\n'
    Path("guest.c").write_text(source)
    return build_mips_guest("guest.c", flags)


def under_qemu(guest, status=0):
    return run([need("qemu-mips"), *guest], status).stdout


def hits_under_qemu(locations, guest):
    """How often gdb stops at each, through qemu's own stub."""
    commands = counting([f"break {location}" for location in locations])
    return counts_of(natively(commands, guest, "mips"))


def stops_on_console(commands, arguments, words="gdb"):
    """The commands set one breakpoint each. Returns how often `jitsym gdb` stops at each.

    gdb's own hit counts will not do. Natively too, it adds a hit that never stops whenever a signal
    arrives while it steps off a breakpoint, and the console has a timer.
    """
    output = gdb([*commands, RUN_AND_COUNT_STOPS], [console(), *arguments], True, words)
    assert "exited normally" in output, output
    counts = json.loads(re.search(r"^stops (.*)", output, re.M)[1])
    assert len(counts) == len(commands), output
    return counts


def mips_functions(elf, section=".text"):
    """{name: range of addresses}. A compiler's clone, such as f.isra.0, goes by f."""
    listing = run([mips_tool("nm"), "--format=sysv", elf]).stdout
    rows = [[column.strip() for column in line.split("|")] for line in listing.splitlines()]
    return {row[0].partition(".")[0]: range(int(row[1], 16), int(row[1], 16) + int(row[4], 16), 4)
            for row in rows if len(row) == 7 and (row[3], row[6]) == ("FUNC", section)}


def mips_labels(elf):
    """{name: address}"""
    listing = run([mips_tool("nm"), elf]).stdout
    return {name: int(address, 16) for address, _, name in map(str.split, listing.splitlines())}


def mips_instructions(elf, section=".text"):
    """{address: text}, with every instruction by its own name."""
    listing = run([mips_tool("objdump"), "-dz", "-j", section, "--no-show-raw-insn",
                   "-Mno-aliases", elf]).stdout
    return {int(address, 16): text.replace("\t", " ")
            for address, text in re.findall(r"^ *(\w+):\t(.*?)(?: <.*)?$", listing, re.M)}


def mips_lines(elf, addresses, options=()):
    """[(file's name, line)]"""
    listing = run([mips_tool("addr2line"), *options, "-e", elf],
                  stdin_text="".join(f"{address:#x}\n" for address in addresses)).stdout
    return [(os.path.basename(file), int(line))
            for file, line in re.findall(r"^(.*):(\d+)", listing, re.M)]


def game_places(overlay=None):
    """{address: (function, file's name, line)} of the resident code, or of an overlay."""
    elf, section = game_file("elf"), f".{overlay or 'text'}"
    names = {pc: name for name, pcs in mips_functions(elf, section).items() for pc in pcs}
    if overlay:  # addr2line mixes up the overlays of one file, so it gets this one alone
        run([mips_tool("gcc"), *MIPS_FLAGS, "-O2", "-c", GAME_SOURCE / f"{overlay}.c"])
        start = min(names)
        lines = mips_lines(f"{overlay}.o", [pc - start for pc in names], ["-j", section])
    else:
        lines = mips_lines(elf, names)
    return {pc: (name, *line) for (pc, name), line in zip(names.items(), lines, strict=True)}
