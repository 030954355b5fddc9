"""jitsym inject beside perf inject -j, and jitsym report beside that, on the same recordings."""
from pathlib import Path

from measure import cost, peak_megabytes, show, show_ratio
from support.profiler import by_function, generated_samples, inject, record, stacks
from support.real_guests import duktape
from support.tools import jitsym, rvjit, scriptjit, workload


def clean():
    for path in Path().glob("jit*"):
        path.unlink()


def inject_cost(count, spin, layout=""):
    """Its time, and its memory in megabytes."""
    clean()
    record(scriptjit(f"{layout} spin {spin} add-and-run 0-{count - 1}"), "jitdump")
    command = [jitsym(), "inject", "-i", "raw.data", "-o", "out.data"]
    return cost(command, rounds=15), peak_megabytes(command)


def counts(path):
    return by_function(after for _, after in generated_samples(path))


def show_stacks(case, path, dso_part):
    found = [names for names, dso in stacks(path) if dso_part in dso]
    show(case, 100 * sum("main" in names[1:] for names in found) / len(found), "%", at_least=99,
         detail=f"of {len(found)}")


def report_cost(case, options, program):
    """Returns its time."""
    clean()
    record(program, "jitdump,no-unwinding,mapped,report,stacks", ["-k", "1", *options])
    injecting = cost([jitsym(), "inject", "-i", "raw.data", "-o", "perf.data"], rounds=5)
    reporting = cost([jitsym(), "report"], rounds=5)
    show_ratio(f"jitsym report / inject, {case}, {reporting.output.splitlines()[0]}", reporting,
               injecting, at_most=2)
    return reporting


def reports():
    report_cost("Duktape with -g", ["-g"], [rvjit(), *duktape("-O2", 3000)])
    report_cost("1,000,000 blocks", [], scriptjit("spin 100 add-and-run 0-999999"))
    few, many = (report_cost(f"{count:,} blocks", ["-g", "-F", "100000"],
                             scriptjit(f"spin 20000 add-and-run 0-{count - 1}"))
                 for count in (100000, 1000000))
    show_ratio("jitsym report, ten times the blocks and samples", many, few, at_most=13)


def main():
    reports()
    ours, _ = inject_cost(20000, 100000)
    show("ELF files that jitsym inject writes", len(list(Path().glob("*.so"))), "", at_most=1)
    stock = cost(["perf", "inject", "-j", "-i", "raw.data", "-o", "stock.data"], rounds=1)
    show_ratio("20,000 blocks: perf inject -j / jitsym inject", stock, ours, at_least=100)
    expected, found = counts("stock.data"), counts("out.data")
    show("Functions whose counts differ", len((expected - found) + (found - expected)), "",
         at_most=0, detail=f"of {len(expected)}")

    for name, layout in [("", ""), (", reused addresses", "wrap 1000")]:
        few, small = inject_cost(100000, 5000, layout)
        many, large = inject_cost(1000000, 5000, layout)
        show_ratio(f"1,000,000 blocks / 100,000{name}: time", many, few, at_most=12)
        show(f"1,000,000 blocks / 100,000{name}: memory", large / small, "times", at_most=12,
             detail=f"{large:.0f} MB / {small:.0f} MB")

    clean()
    record(workload("--cache-size", "2048"), "jitdump",
           ["-k", "1", "-F", "1000", "--call-graph", "dwarf"])
    inject()
    show_stacks("DWARF stacks that reach main, by inject", "out.data", "jit-code")
    record(workload("--cache-size", "2048"), "image", ["-F", "1000", "--call-graph", "dwarf"])
    show_stacks("DWARF stacks that reach main, by image", "raw.data", "jit-image")
