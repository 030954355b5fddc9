"""What the chain of guest calls costs rvjit's guests."""
from pathlib import Path

from measure import cost_once, medians_in_turn, show
from support.guests import build_guest
from support.real_guests import duktape
from support.tools import rvjit, workload

ROUNDS = 9
FIBONACCI = """long fibonacci(long n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
int main(void) { return fibonacci(39) == 0; }"""


def compare(case, command, **target):
    on, off = medians_in_turn(
        [lambda words=words: cost_once(command, JITSYM=words).seconds
         for words in ("jitdump,mapped,stacks", "jitdump,mapped")], ROUNDS)
    show(f"{case} with stacks / without", on / off, "times", **target,
         detail=f"{on:.3f} s / {off:.3f} s")


def main():
    compare("Duktape -O2", [rvjit(), *duktape("-O2", orders=20000)], at_most=1.2)
    compare("rvjit's workload", workload())
    Path("calls.c").write_text(FIBONACCI)
    compare("Nothing but calls", [rvjit(), build_guest("calls.c", "runtime.c", flags="-O1")])
