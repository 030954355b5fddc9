"""Checks the frame rules that come from code, against the compiler's and against a run."""
import bisect
import re
from collections import Counter

from support.console import mips_tool
from support.tools import built, need, run

SAVED = [*(f"r{number}" for number in range(16, 24)), "r30", "ra"]
# In gdb. It steps through main(), keeps a stack of the calls that it sees, and compares gdb's
# callers with that at each instruction. gdb steps over a delay slot together with its branch.
CHECK_EACH_STEP = """python
is_mips = "mips" in gdb.newest_frame().architecture().name()
names = ["sp", "s8", *(f"s{number}" for number in range(8))] if is_mips else \
    ["r1", *(f"r{number}" for number in range(24, 32))]
def state_of(frame):
    values = map(frame.read_register, names)
    return [None if value.is_optimized_out else int(value) for value in values]
def agrees(shown, true):
    # clang saves registers in an aligned PowerPC frame by an address that cannot be followed.
    return shown[0] == true[0] and all(value == expected or value is None and not is_mips
                                       for value, expected in zip(shown[1], true[1]))
calls, steps, wrong = [], 0, []
while True:
    frame = caller = gdb.newest_frame()
    pc, shown = frame.pc(), []
    if calls and calls[-1][0] == pc and has_returned:
        calls.pop()
    while len(shown) < len(calls) and (caller := caller.older()):
        shown.insert(0, (caller.pc(), state_of(caller)))
    words = frame.architecture().disassemble(pc)[0]["asm"].split()
    steps += 1
    if len(shown) != len(calls) or not all(map(agrees, shown, calls)):
        wrong.append(hex(pc))
    has_returned = words == ["jr", "ra"] or words[0].startswith("b") and "lr" in words[0]
    if has_returned and not calls:
        break
    gdb.execute("stepi", to_string=True)
    if words[0] in ("jal", "jalr", "bal", "bl", "bctrl") and gdb.newest_frame().pc() != pc + 4:
        calls.append((pc + (8 if is_mips else 4), state_of(gdb.newest_frame())))
print("steps", steps, "wrong", *wrong)
end"""


def names_of(guest):
    return run([need("nm"), "-nS", guest]).stdout


def write_symbol_file(kind, guest, names):
    """kind is names, copy or frames, and also the new file's name."""
    run([built("tests/support/symbol_file"), kind, kind, guest], stdin_text=names)
    return kind


class Rules:
    """As binutils reads them. A row is a dictionary, such as {"CFA": "r29+32", "ra": "c-4"}."""

    def __init__(self, file, unchanged="s"):
        listing = run([mips_tool("readelf"), "--debug-dump=frames-interp", file]).stdout
        self.rows = []
        for start, end, table in re.findall(r"FDE .* pc=(\w+)\.\.(\w+)\n((?:.+\n)*)", listing):
            lines = [line.split() for line in table.splitlines()]
            rows = {int(start, 16): {"CFA": "r29+0"}}
            for address, *rules in lines[1:]:
                rows[int(address, 16)] = {name: rule for name, rule in zip(lines[0][1:], rules)
                                          if rule not in unchanged}
            whole = list(rows.values())
            self.rows += [(address, int(end, 16), row, whole) for address, row in rows.items()
                          if address < int(end, 16)]
        self.rows.sort(key=lambda row: row[0])
        self.starts = [row[0] for row in self.rows]

    def at(self, address):
        """(the row, all rows of its entry), or None."""
        index = bisect.bisect(self.starts, address) - 1
        return self.rows[index][2:] if index >= 0 and address < self.rows[index][1] else None


def instructions_of(guest):
    listing = run([mips_tool("objdump"), "-dz", "--no-show-raw-insn", "-Mgpr-names=32", guest])
    return {int(address, 16): text.replace("\t", " ")
            for address, text in re.findall(r"^ *(\w+):\t(.*)", listing.stdout, re.M)}


def has_moved_frame(code, address):
    """Whether sp or the frame pointer has changed since the last branch."""
    while (address := address - 4) in code and not code.get(address - 4, "").startswith(("b", "j")):
        if re.match(r"(d?addi?u|d?subu|move|l[wd]) (sp|s8),", code[address]):
            return True
    return False


def is_padding(code, address):
    while code.get(address) == "nop":
        address -= 4
        if code.get(address - 4, "").startswith(("b ", "j ", "jr ")):
            return True
    return False


def judge(ours, theirs, whole, is_exact):
    """From a register's save to its reuse, and after its reload, it and its slot are both right."""
    if ours["CFA"] != theirs["CFA"]:
        return "wrong"
    for name in SAVED:
        rule, expected = ours.get(name), theirs.get(name)
        is_own_slot = not is_exact and not expected and any(row.get(name) == rule for row in whole)
        if rule != expected and not is_own_slot:
            return "missing" if rule == "u" else "wrong"
    return "right"


def compare_with_compiler(guest, names):
    """(Counter of verdicts, the places that are not right), over all code that it has rules for.

    A compiler's rules are exact only during calls. They follow a prologue late, and clang's do not
    follow an epilogue at all. A difference there is called "moving", and only a run can judge it.
    """
    ours, theirs = Rules(write_symbol_file("frames", guest, names)), Rules(guest, ["s", "u"])
    code = instructions_of(guest)
    verdicts, places = Counter(), []
    for address, text in code.items():
        # gdb looks a caller up by the last byte of the call's delay slot.
        is_call = code.get(address - 4, "").startswith(("jal", "bal"))
        for place in [address, address + 3] if is_call else [address]:
            found, expected = ours.at(place), theirs.at(place)
            if not expected or is_padding(code, address):
                continue
            verdict = judge(found[0], *expected, place != address) if found else "missing"
            if verdict == "wrong" and place != address:
                verdict = "wrong in a call"
            elif verdict == "wrong" and has_moved_frame(code, address):
                verdict = "moving"
            verdicts[verdict] += 1
            if verdict != "right":
                places.append((verdict, hex(place), text, found and found[0], expected[0]))
    return verdicts, places
