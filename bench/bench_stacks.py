"""What the guest's callers, variables and steps cost under `jitsym gdb`."""
import re

from measure import Cost, cost, show, show_ratio
from support.debugger import gdb, gdb_on
from support.oracle import both_ways
from support.real_guests import duktape, tree
from support.tools import rvjit

# The debugger's own time, and the wall clock for what its emulator adds.
TIMED = """python
import time
def timed(command, count=1):
    start = time.{clock}()
    for _ in range(count):
        gdb.execute(command, to_string=True)
    print("@seconds", (time.{clock}() - start) / count)
end"""
WITHOUT_SHADOWS = "python jitsym_helper.guests.machines = lambda library: []"


def seconds_in(output):
    return Cost(float(re.search(r"@seconds (\S+)", output)[1]), output)


def first_stop(level, first=()):
    commands = [*first, "break duk_js_compile", "run", "bt"]
    return cost(gdb_on(commands, [rvjit(), *duktape(level)], helper=True), rounds=5)


def backtrace(depth):
    commands = [TIMED.format(clock="process_time"), "break bottom", "run", "python timed('bt')"]
    return seconds_in(gdb(commands, [rvjit(), tree(), "plain", str(depth)], helper=True))


def main():
    for level in ("-O0", "-O2"):
        show_ratio(f"First stop in Duktape {level} / without callers and variables",
                   first_stop(level),
                   first_stop(level, [WITHOUT_SHADOWS]), at_most=2)
    thousand = backtrace(1000)
    show("bt of 1,000 guest frames", thousand.seconds, "s", at_most=1)
    show_ratio("bt of 10,000 / 1,000", backtrace(10000), thousand, at_most=13)
    for level in ("-O0", "-O2"):
        script = [TIMED.format(clock="perf_counter"), "tbreak duk__parse_func_body", "continue",
                  "python timed('next', 40)"]
        oracle, ours = map(seconds_in, both_ways(script, duktape(level)))
        show_ratio(f"next in Duktape {level} / qemu", ours, oracle, at_most=10)
