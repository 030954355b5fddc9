"""Driving the real perf."""
import functools
import re
from collections import Counter, namedtuple

import pytest

from support.tools import jitsym, need, run

# A hardware counter may be missing, and kernel samples need privileges. Unless told not to
# watch for BPF programs, perf waits up to a second at its end for the thread that does so.
SAMPLING = ["-e", "cpu-clock:u", "-F", "4000", "--no-bpf-event"]
# On a busy machine perf may empty its buffer too late. The samples that it kept are still good.
OVERLOAD = re.compile(r"Warning:\nProcessed \d+ (events and lost \d+ chunks|samples and lost \S+%)!"
                      r"\s*(Check IO/CPU overload!\s*)?")
Sample = namedtuple("Sample", "address symbol dso")


@functools.cache
def perf():
    if run([need("perf"), "record", *SAMPLING, "-o", "/dev/null", "true"], None).returncode:
        pytest.skip("perf may not record here: see kernel.perf_event_paranoid")
    return "perf"


def record(program, words, options=("-k", "1"), output="raw.data", status=0):
    return run([perf(), "record", *SAMPLING, *options, "-o", output, "--", *program], status,
               JITSYM=words)


def jitsym_record(options, program, **variables):
    """Returns the recording's path."""
    perf()
    run([jitsym(), "record", *SAMPLING, *options, "--", *program], **variables)
    return "perf.data"


def quietly(command):
    result = run(command)
    assert OVERLOAD.sub("", result.stderr) == "", f"{command}\n{result.stderr}"
    return result.stdout


def stock_inject(output="stock.data"):
    quietly(["perf", "inject", "-j", "-i", "raw.data", "-o", output])
    return output


def inject(*options, status=0, output="out.data"):
    """Returns what it says."""
    return run([jitsym(), "inject", "-i", "raw.data", "-o", output, *options], status).stderr


def stacks(path, *options):
    """Each sample's functions, innermost first, with the file of the innermost."""
    listing = quietly(["perf", "script", "-i", path, "-F", "ip,sym,dso", *options])
    found = [re.findall(r"^\s*\w+ (.*?) \((inlined|[/\[].*)\)$", stack, re.M)
             for stack in listing.split("\n\n")]
    return [([name for name, _ in stack], next(dso for _, dso in stack if dso != "inlined"))
            for stack in found if stack]


def samples(path):
    listing = quietly(["perf", "script", "-i", path, "-G", "-F", "ip,sym,dso"])
    return [Sample(int(address, 16), symbol, dso)
            for address, symbol, dso in re.findall(r"^ *(\w+) (.*?) \(([/\[].*)\)$", listing, re.M)]


def is_generated(raw_sample):
    """Whether a sample of a recording that was not injected is outside every file's code."""
    return re.search(r"/tmp/perf-\d+\.map|memfd:|/dev/zero|\(deleted\)|//anon", raw_sample.dso)


def generated_samples(path, raw="raw.data"):
    """Each sample in generated code, as recorded and as injected."""
    pairs = zip(samples(raw), samples(path), strict=True)
    return [(before, after) for before, after in pairs if is_generated(before)]


def report(path, sort, *options):
    """[(count, columns...)], one a row."""
    listing = quietly(["perf", "report", "-i", path, "--stdio", "--no-children", "-g", "none",
                       "-t", "\t", "-F", f"sample,{sort}", *options])
    rows = [[column.strip().removeprefix("[.] ") for column in line.split("\t")]
            for line in listing.splitlines() if line.strip() and not line.startswith("#")]
    return [(int(count), *columns) for count, *columns in rows]


def function_of(symbol):
    return symbol.partition("+0x")[0]


def by_function(sample_list):
    return Counter(function_of(sample.symbol) for sample in sample_list)
