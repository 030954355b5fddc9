"""Turns breakpoints into patterns, by which the library picks the blocks that gdb must know."""
import re
from typing import List, NamedTuple, Optional, Set

import gdb

from jitsym.breakpoints.table import Listed
from jitsym.terminal import output_of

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


class Wishes(NamedTuple):
    patterns: Set[Pattern]
    unmatchable: Optional[str]  # describes a breakpoint that has no pattern
    leaves_no_trap: bool  # a catalog does not show some breakpoint


def current_wishes(table: List[Listed], most: int, text_size: int) -> Wishes:
    patterns = set()
    unmatchable = [f"made by {each.kind}" for each in table
                   if each.kind == "dprintf" or each.kind.endswith("tracepoint")]
    for location in locations():
        try:
            pattern = pattern_for(location)
            if pattern and len(pattern.text) >= text_size:
                raise Unmatchable(location)
        except Unmatchable:
            unmatchable.append(f"at {location}")
            continue
        if pattern:
            patterns.add(pattern)
    if len(patterns) > most:
        patterns, unmatchable = set(), [f"beyond the first {most}"]
    leaves_no_trap = any("+0x" in location for location in locations()) or any(
        each.kind == "hw breakpoint" or each.kind.endswith("tracepoint") for each in table)
    return Wishes(patterns, unmatchable[0] if unmatchable else None, leaves_no_trap)


def evaluates_at_hits(table: List[Listed]) -> bool:
    """Whether gdb may read a block's variables at a hit, before the helper hears of any stop."""
    # gdb has not parsed a pending breakpoint's condition, and shows it only in this list.
    return (any(each.kind == "dprintf" for each in table) or
            bool(re.search(r"<PENDING>.* if\b", output_of("info breakpoints"))) or
            any(each.condition or hasattr(each, "stop") for each in gdb.breakpoints()
                if each.visible))
