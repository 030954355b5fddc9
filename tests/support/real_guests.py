"""Ordinary programs for RISC-V, with glibc. Each is built once, and kept in the build folder."""
import fcntl
from pathlib import Path

import pytest

from support.tools import BUILD, GUESTS, SLOWNESS, need, run

DUKTAPE = Path("/usr/share/duktape")  # where Debian's duktape-dev has the source
STEADY, STEADY_FLAG = GUESTS / "riscv_steady.c", "-Wl,--wrap=main"


def build_once(name, compiler, level, sources, flags=()):
    folder = BUILD / "real-guests"
    folder.mkdir(exist_ok=True)
    guest = folder / f"{name}{level}"
    with open(f"{guest}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        newest = max(path.stat().st_mtime for path in [*sources, Path(__file__)])
        if not guest.exists() or guest.stat().st_mtime < newest:
            run([need(f"riscv64-linux-gnu-{compiler}"), "-static", "-g", level, *flags,
                 "-o", f"{guest}.new", *sources, "-lm"], timeout=900)
            Path(f"{guest}.new").replace(guest)
    return str(guest)


def hosted(level):
    return build_once("hosted", "gcc", level, [GUESTS / "hosted.c"])


def duktape(level, orders=400):
    """The command, with a script."""
    if not DUKTAPE.exists():
        pytest.skip("Duktape's source is not installed")
    sources = [GUESTS / "javascript.c", DUKTAPE / "duktape.c", STEADY]
    return [build_once("duktape", "gcc", level, sources, [f"-I{DUKTAPE}", STEADY_FLAG]),
            f"var count = {orders};" + (GUESTS / "orders.js").read_text()]


def calculator(level):
    """The command, with sums of which some throw."""
    return [build_once("calculator", "g++", level, [GUESTS / "calculator.cc", STEADY],
                       [STEADY_FLAG]),
            "1 3 / 1 6 / +", "1 0 /", "2 +", "two", "22 7 /"]


def tree(level="-O0"):
    return build_once("tree", "gcc", level, [GUESTS / "tree.c"])


def callers(rounds):
    return [build_once("callers", "g++", "-O2", [GUESTS / "callers.cc"], ["-fomit-frame-pointer"]),
            str(max(rounds // SLOWNESS, min(rounds, 2)))]


if __name__ == "__main__":  # Builds those that take longest, ahead of the tests.
    duktape("-O2")
    duktape("-O0")
