"""gdb's table of breakpoints, from its text: Python sees no dprintf and no tracepoint."""
import functools
import re
from typing import Dict, List, NamedTuple, Optional

import gdb

from jitsym.terminal import output_of

BREAKPOINT_ROW = (r"(?P<number>\d+) +(?P<kind>\S.*?) +(?:keep|del|dis|dstp) +(?P<on>[yn]) +"
                  r"(?P<only>0x\w+)?")
LOCATION_ROW = r"(?P<name>\d+\.\d+) +(?P<enabled>[ynN])\S* +(?P<address>0x\w+)"
MOST_REMEMBERED_ROWS = 1 << 14


class Location(NamedTuple):
    name: str  # as `disable` takes it
    address: int
    is_disabled: bool  # by a command, not by a condition that is invalid there


class Listed(NamedTuple):
    number: int
    kind: str
    is_enabled: bool
    locations: List[Location]

    def writes_traps(self) -> bool:
        return self.is_enabled and self.kind in ("breakpoint", "dprintf")


@functools.lru_cache(maxsize=MOST_REMEMBERED_ROWS)
def location_in(line: str) -> Optional[Location]:
    """The table is read at each new block with a breakpoint, and few of its rows have changed."""
    row = re.match(LOCATION_ROW, line)
    return Location(row["name"], int(row["address"], 16), row["enabled"] == "n") if row else None


def breakpoint_table() -> List[Listed]:
    table: List[Listed] = []
    for line in output_of("with print address on -- info breakpoints").split("\n"):
        location = location_in(line)
        row = None if location else re.match(BREAKPOINT_ROW, line)
        if location and table:
            table[-1].locations.append(location)
        elif row:
            table.append(Listed(int(row["number"]), row["kind"], row["on"] == "y", []))
            if row["only"]:
                table[-1].locations.append(
                    Location(row["number"] + ".1", int(row["only"], 16), False))
    return table


def typed_places() -> Dict[int, str]:
    """By number: where the user has asked for each breakpoint."""
    return {each.number: each.location for each in gdb.breakpoints()
            if each.visible and each.location}
