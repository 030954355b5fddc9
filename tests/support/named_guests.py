"""`jitsym debug` on the console example."""
import re

from support.console import console
from support.debugger import TROUBLE, gdb_command
from support.oracle import SETTINGS
from support.tools import jitsym, run


def debug_console(commands, arguments, symbols=()):
    """The commands start before the guest's first instruction. Returns all that is printed."""
    options = gdb_command([*SETTINGS, *commands], False, "gdb-multiarch")[1:]
    output = run([jitsym(), "debug", *options, "--", console(), *arguments], merge_output=True,
                 timeout=20, JITSYM=",".join(f"symbols={file}" for file in symbols)).stdout
    assert not TROUBLE.search(output), output
    return output


def games_own_counts(output, names):
    return [int(re.search(rf"^{name}=(\d+)", output, re.M)[1]) for name in names]
