"""What the guest's frames add to a backtrace in `jitsym gdb`.

The times are those of the wall clock, since a second gdb and the server do most of the work.
"""
import re
import statistics
from pathlib import Path

from measure import ROUNDS, TIME_LIMIT, Cost, show, show_ratio
from support.debugger import gdb
from support.guests import build_guest, line_of
from support.real_guests import duktape, tree
from support.tools import rvjit

LATER_STOPS = 20
MANY_BLOCKS = 110_000
TIMED = """python
import time
def timed(command):
    start = time.perf_counter()
    text = gdb.execute(command, to_string=True)
    print("@seconds", time.perf_counter() - start, "[guest]" in text)
end"""


def seconds_at_each_stop(command, start, guest, stop_count):
    commands = [TIMED, *start, "run", f"python timed({command!r})",
                *["continue", f"python timed({command!r})"] * (stop_count - 1)]
    output = gdb(commands, [rvjit(), *guest], helper=True, timeout=TIME_LIMIT)
    found = re.findall(r"^@seconds (\S+) (\w+)", output, re.M)
    assert [has_guest for _, has_guest in found] == [str("-no-filters" not in command)] * stop_count
    return [float(seconds) for seconds, _ in found]


def first_and_later(command, start, guest):
    rounds = [seconds_at_each_stop(command, start, guest, 1 + LATER_STOPS) for _ in range(ROUNDS)]
    return (statistics.median(each[0] for each in rounds),
            statistics.median(seconds for each in rounds for seconds in each[1:]))


def compare(case, start, guest, count=""):
    first, later = first_and_later(f"bt {count}", start, guest)
    hosts_first, hosts_later = first_and_later(f"bt -no-filters {count}", start, guest)
    show(f"{case}: the first stack takes more by", first - hosts_first, "s", at_most=0.5)
    show(f"{case}: a later one", 1000 * (later - hosts_later), "ms", at_most=50)


def guest_with_many_blocks():
    """A branch ends a block, whether it is taken or not."""
    Path("many.c").write_text(f"""volatile int sink;
        void leaf(int turn) {{ sink = turn; }}
        int main(void)
        {{
            __asm__(".rept {MANY_BLOCKS}\\n bnez zero, 1f\\n 1:\\n .endr");
            for (int turn = 0; turn < 1000; turn++)
                leaf(turn);
        }}""")
    return ["--cache-size", str(64 << 20), build_guest("many.c", "riscv_start.S")]


def whole_stack(depth):
    [seconds] = seconds_at_each_stop("bt", ["break bottom"], [tree(), "plain", str(depth)], 1)
    return Cost(seconds, "")


def main():
    for level in ("-O0", "-O2"):
        compare(f"Duktape {level}", ["break duk_hobject_getprop"], duktape(level))
    compare("bt 10 of 30,000 frames", [f"break tree.c:{line_of('tree.c', 'add')}"],
            [tree(), "plain", "30000"], count=10)
    compare(f"{MANY_BLOCKS:,} blocks", ["break leaf"], guest_with_many_blocks())
    show_ratio("bt of 10,000 guest frames / 1,000", whole_stack(10000), whole_stack(1000),
               at_most=13)
