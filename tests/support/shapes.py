"""Driving tests/support/shapejit, and building the MIPS guests that it describes."""
import re
from pathlib import Path

from support.console import mips_tool
from support.tools import built, run

RUNS = 3  # of each block
MIPS_FLAGS = "-g -march=mips2 -msoft-float -fno-pic -mno-abicalls -nostdlib -static".split()
MIPS_MACHINE = "machine 8,1,0"


def shapejit(script):
    return [built("tests/support/shapejit"), *script.split()]


def block(*entries):
    """An entry is a PC, a word of shapejit's, or a PC and its marks."""
    pairs = [(each, "") if isinstance(each, int) else each for each in entries]
    return " block " + ",".join(each if isinstance(each, str) else f"{each[0]:x}{each[1]}"
                                for each in pairs) + " "


def places(script, words="records"):
    """([(function, file's name, line) for each byte of the blocks], the log)"""
    result = run(shapejit(script), JITSYM=words)
    found = re.findall(r"^\w+ is (.*?)(?:\+0x\w+)? at (.*):(\d+)$", result.stdout, re.M)
    return [(name, Path(file).name, int(line)) for name, file, line in found], result.stderr


def names(script, words="records"):
    found, log = places(script, words)
    assert not log
    return [name for name, _, _ in found]


def mips(tool, *arguments):
    return run([mips_tool(tool), *arguments]).stdout


def compile_mips(name, text, flags="-O1"):
    Path(name).write_text(text)
    mips("gcc", *MIPS_FLAGS, *flags.split(), "-c", name)
    return Path(name).with_suffix(".o").name


def link_mips(output, sections, *objects):
    Path("script").write_text(
        f"SECTIONS {{ {sections} /DISCARD/ : {{ *(.MIPS.abiflags .reginfo) }} }}")
    mips("ld", "-N", "-e0", "-T", "script", "-o", output, *objects)
    return output


def mips_functions(file):
    """{name: its instructions' addresses}"""
    found = re.findall(r"^\w*(\w{8}) (\w+) [tT] (.*)$", mips("nm", "-S", file), re.M)
    return {name: range(int(start, 16), int(start, 16) + int(size, 16), 4)
            for start, size, name in found}


def mips_places(file, pcs):
    """What addr2line says, in the form of places(). The file must have no overlays."""
    words = mips("addr2line", "-f", "-e", file, *map(hex, pcs)).splitlines()
    found = [re.match(r"(.*):(\d+)", place) for place in words[1::2]]
    return [(name, Path(place[1]).name, int(place[2])) for name, place in zip(words[::2], found)]
