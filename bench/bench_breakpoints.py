"""What breakpoints on real guests cost, against gdb-multiarch on qemu's own stub."""
from measure import cost_of_call, show_ratio
from support.debugger import READ_HOST_DEBUG_FILES
from support.oracle import counting, counts_of, emulated, function_names, natively, source_lines
from support.real_guests import calculator, duktape


def compare(case, places, guest, settings=()):
    script = counting(f"break {place}" for place in places)
    ours = cost_of_call(lambda: emulated(script, guest, settings=settings))
    oracle = cost_of_call(lambda: natively(script, guest))
    assert counts_of(ours.output) == counts_of(oracle.output)
    show_ratio(f"{case}, {sum(counts_of(ours.output))} hits / qemu", ours, oracle, at_most=5)


def main():
    for level in ("-O0", "-O2"):
        for name, guest in [("Duktape", duktape(level, orders=15)), ("C++", calculator(level))]:
            functions = [f"'{function}'" for function in function_names(guest[0], 1, 20)]
            compare(f"{name} {level}, 20 functions", functions, guest)
            compare(f"{name} {level}, 40 lines", source_lines(guest[0], 1, 40), guest)
    guest = calculator("-O2")
    compare("The last with the host's debug files", source_lines(guest[0], 1, 40), guest,
            [READ_HOST_DEBUG_FILES])
