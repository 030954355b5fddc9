"""`jitsym debug` on the console example."""
import re

from support.console import console
from support.debug import debug


def debug_console(commands, arguments, symbols=()):
    """The commands start before the guest's first instruction. Returns all that is printed."""
    return debug(["set breakpoint pending on", *commands], [console(), *arguments], timeout=30,
                 JITSYM=",".join(f"symbols={file}" for file in symbols))


def games_own_counts(output, names):
    return [int(re.search(rf"^{name}=(\d+)", output, re.M)[1]) for name in names]
