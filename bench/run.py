"""Runs the named benchmarks, or all: `run.py gdb`.

Each prints its figures beside their targets. The exit status is 1 if any target is missed.
"""
import importlib
import os
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main():
    sys.path.append(str(HERE.parent / "tests"))
    known = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    if set(sys.argv[1:]) - set(known):
        sys.exit(f"the benchmarks are: {' '.join(known)}")
    for name in sys.argv[1:] or known:
        benchmark = importlib.import_module(f"bench_{name}")
        with tempfile.TemporaryDirectory(prefix="jitsym-bench-") as scratch:
            os.chdir(scratch)
            benchmark.main()
            os.chdir(HERE)
    missed = importlib.import_module("measure").missed
    if missed:
        sys.exit("missed: " + "; ".join(missed))


if __name__ == "__main__":
    main()
