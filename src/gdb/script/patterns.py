"""Turns breakpoints into patterns, by which the library picks the blocks that gdb must know."""
import re
from typing import List, NamedTuple, Optional, Set

import gdb

SITE_FUNCTION = "jitsym_pc_0x"


class Unmatchable(Exception):
    """A breakpoint that could be in any block."""


class Pattern(NamedTuple):
    line: int
    text: bytes


def function_pattern(name: str) -> Pattern:
    """The last word of the name, without parameters, template arguments and tags."""
    if re.search(r"\boperator\b|\+0x", name):
        raise Unmatchable(name)
    removed = 1
    while removed:
        name, removed = re.subn(r"\([^()]*\)( const| volatile)*|<[^<>]*>|\[[^][]*\]", "", name)
    words = re.findall(r"\w+", name, re.ASCII)
    if not words:
        raise Unmatchable(name)
    return Pattern(0, words[-1].encode())


def explicit_options(location: str) -> "dict[str, str]":
    pieces = re.split(r"(?:^| )-(source|function|line|label|qualified)\b", location)
    if pieces[0]:
        raise Unmatchable(location)
    return {option: value.strip() for option, value in zip(pieces[1::2], pieces[2::2])}


def pattern_for(location: str) -> Optional[Pattern]:
    """None for a breakpoint that needs no symbols of blocks."""
    if location.startswith("*") or SITE_FUNCTION in location:
        return None
    location = re.sub(r"^-qualified (?!-)", "", location)
    if location.startswith("-"):
        options = explicit_options(location)
        if "line" not in options:
            return function_pattern(options.get("function", ""))
        location = options.get("source", "") + ":" + options["line"]
    file, _, line = (part.strip("'\" ") for part in location.rpartition(":"))
    if not re.fullmatch(r"[+-]?\d+", line):
        return function_pattern(location)
    if not file or not line.isdigit() or not 0 < int(line) < 2**32:
        raise Unmatchable(location)
    return Pattern(int(line), file.encode(errors="surrogateescape"))


def locations() -> List[str]:
    return [breakpoint.location for breakpoint in gdb.breakpoints() if breakpoint.location]


def current_patterns(most: int, text_size: int) -> Set[Pattern]:
    # Python sees no dprintf and no tracepoint.
    hidden = re.search(r"^\d+ +(dprintf|(?:fast |static )?tracepoint)",
                       gdb.execute("info breakpoints", to_string=True), re.MULTILINE)
    if hidden:
        raise Unmatchable(f"made by {hidden[1]}")
    patterns = set()
    for location in locations():
        try:
            pattern = pattern_for(location)
        except Unmatchable:
            raise Unmatchable(f"at {location}") from None
        if pattern and len(pattern.text) >= text_size:
            raise Unmatchable(f"at {location}")
        if pattern:
            patterns.add(pattern)
    if len(patterns) > most:
        raise Unmatchable(f"beyond the first {most}")
    return patterns
