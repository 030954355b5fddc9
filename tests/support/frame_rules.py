"""Compares the frame rules that come from MIPS code with the compiler's, as binutils reads both."""
import bisect
import re
from collections import Counter

from support.console import mips_tool
from support.tools import built, run

SAVED = {f"r{number}": name for number, name in
         [*((16 + i, f"s{i}") for i in range(8)), (30, "s8")]} | {"ra": "ra"}


def write_symbol_file(kind, output, guest, names):
    run([built("tests/support/symbol_file"), kind, output, guest], stdin_text=names)
    return output


class Rules:
    """Each row is a dictionary, such as {"CFA": "r29+32", "ra": "c-4"}."""

    def __init__(self, file):
        listing = run([mips_tool("readelf"), "--debug-dump=frames-interp", file]).stdout
        self.rows = []
        for start, end, table in re.findall(r"FDE .* pc=(\w+)\.\.(\w+)\n((?:.+\n)*)", listing):
            lines = [line.split() for line in table.splitlines() if not line.startswith("  Aug")]
            rows = {int(start, 16): {"CFA": "r29+0"}}
            for address, *rules in lines[1:]:
                rows[int(address, 16)] = {name: rule for name, rule in zip(lines[0][1:], rules)
                                          if rule not in ("u", "s")}
            whole = list(rows.values())
            self.rows += [(address, int(end, 16), row, whole) for address, row in rows.items()
                          if address < int(end, 16)]
        self.rows.sort(key=lambda row: row[0])
        self.starts = [row[0] for row in self.rows]

    def at(self, address):
        """(the row, all rows of its entry), or None."""
        _, end, *found = self.rows[bisect.bisect(self.starts, address) - 1] if self.rows else (0, 0)
        return found if self.rows and self.starts[0] <= address < end else None


def instructions_of(guest):
    listing = run([mips_tool("objdump"), "-dz", "--no-show-raw-insn", "-Mgpr-names=32", guest])
    return {int(address, 16): text.replace("\t", " ")
            for address, text in re.findall(r"^ *(\w+):\t(.*)", listing.stdout, re.M)}


def is_call(text):
    return text.startswith(("jal", "bal"))


def straight_code_before(code, address):
    """The instructions that have just run, from the last, as far as no branch lies between."""
    while (address := address - 4) in code and not re.match(r"b(?!reak)|j", code.get(address - 4, "")):
        yield code[address]


def has_moved_frame(code, address):
    """A compiler's rules follow a prologue late, and clang's do not follow an epilogue at all."""
    return any(re.match(r"(d?addi?u|d?subu|move|l[wd]) (sp|s8),", text)
               for text in straight_code_before(code, address))


def judge(ours, theirs, whole, is_exact):
    """Between a register's save and its reuse, it and its slot are both right."""
    if ours["CFA"] != theirs["CFA"]:
        return "wrong"
    for name in SAVED:
        rule, expected = ours.get(name), theirs.get(name)
        if rule != expected and (is_exact or expected or all(row.get(name) != rule for row in whole)):
            return "wrong"
    return "right"


def compare(guest, names=None):
    """(Counter of verdicts, the wrong and missing places) over each instruction that has rules."""
    names = names or run([mips_tool("nm"), "-nS", guest]).stdout
    ours, theirs = Rules(write_symbol_file("frames", "frames", guest, names)), Rules(guest)
    code = instructions_of(guest)
    verdicts, places = Counter(), []
    for address, text in code.items():
        # gdb looks a caller up by the last byte of the call's delay slot.
        for place in [address, address + 3] if is_call(code.get(address - 4, "")) else [address]:
            found, expected = ours.at(place), theirs.at(place)
            if not expected:
                continue
            verdict = judge(found[0], *expected, place != address) if found else "missing"
            if verdict == "wrong" and place == address and has_moved_frame(code, address):
                verdict = "moving"
            verdicts[verdict] += 1
            if verdict != "right":
                places.append((verdict, hex(place), text, found and found[0], expected[0]))
    return verdicts, places
