"""What `jitsym record --gdb-objects` costs a JIT, by the JIT's own readings of the wall clock."""
import re

from measure import TIME_LIMIT, Cost, medians_in_turn, show_ratio
from support.debugger import gdb
from support.gdb_only import HOOK, build_jit, build_object
from support.profiler import SAMPLING, perf
from support.tools import jitsym, run

ROUNDS = 7
FEW, MANY = 1000, 10000


def seconds_in(output):
    return float(re.search(r"^seconds (\S+)", output, re.M)[1])


def jit(script):
    return ["./jit", "load", "loop.o", *script.split()]


def recorded(script, *options):
    command = [jitsym(), "record", *SAMPLING, "-N", *options, *jit(script)]
    return lambda: seconds_in(run(command, timeout=TIME_LIMIT).stdout)


def debugged(script):
    return lambda: seconds_in(gdb(["run"], jit(script), timeout=TIME_LIMIT))


def compare(case, first, second, **target):
    show_ratio(case, *(Cost(seconds, "") for seconds in medians_in_turn([first, second], ROUNDS)),
               **target)


def main():
    perf()
    build_object("loop")
    build_jit("jit", HOOK)
    few = recorded(f"churn {FEW}", "--gdb-objects")
    compare(f"{FEW:,} objects come and go / under plain gdb", few, debugged(f"churn {FEW}"),
            at_most=0.5)
    compare(f"{MANY:,} objects / {FEW:,}", recorded(f"churn {MANY}", "--gdb-objects"), few,
            at_most=15)
    loop = "time 1000000000"
    compare("code between registrations / under plain record", recorded(loop, "--gdb-objects"),
            recorded(loop), at_most=1.05)
