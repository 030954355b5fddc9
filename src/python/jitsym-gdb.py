"""Loads libjitsym's helper into gdb. `jitsym gdb` runs this script, and so does `source`.

gdb runs every script in one namespace, so this one leaves only its function's name there.
"""


def jitsym_load_helper(script: str) -> None:
    import os
    import re
    import sys

    import gdb

    # Older ones read the host's code to find a prologue's end, and so misplace breakpoints.
    # Distributions put words of their own before the version, as in "Fedora 10.2-3.fc34".
    version = re.search(r"(\d+)\.\d", gdb.VERSION)
    if version and int(version.group(1)) < 13:
        gdb.write("jitsym: the helper needs gdb 13 or later, so this is a plain gdb session\n")
        return
    if "jitsym.helper" in sys.modules:
        return
    sys.path.insert(0, os.path.dirname(os.path.realpath(script)))
    try:
        from jitsym import helper
    finally:
        del sys.path[0]
    helper.install(os.path.dirname(os.path.abspath(script)))


jitsym_load_helper(__file__)
