"""Which gdb runs the helper."""
import re

import gdb

OLDEST_GDB = 11  # before it, frames have no level, and the helper's unwinder can crash gdb
OLDEST_EXACT_GDB = 13  # before it, gdb reads a function's code to find its prologue's end


def gdb_is_before(wanted: int) -> bool:
    """Distributions put words of their own before the version, as in "Fedora 10.2-3.fc34"."""
    version = re.search(r"(\d+)\.\d", gdb.VERSION)
    return version is not None and int(version[1]) < wanted
