#!/usr/bin/env python3
"""Draws the call stacks of `perf script -F ip,sym` as an SVG flame graph, from main upwards.

A stack that does not reach main stands whole on a box of its own. It is another thread's or a
coroutine's, or deeper than the 127 frames that the kernel keeps.
"""
import re
import sys
import zlib
from html import escape
from itertools import groupby
from typing import Iterator

WIDTH, ROW, CHARACTER = 900, 20, 7.5
WITHOUT_MAIN = "[stacks that do not reach main]"
NOT_IN_XML = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


def box(name: str, count: int, left: float, top: int, width: float) -> str:
    return (f'<g><title>{escape(name)}: {count} samples</title>'
            f'<rect x="{left:.1f}" y="{top}" width="{width:.1f}" height="{ROW}" '
            f'stroke="white" fill="hsl({zlib.crc32(name.encode()) % 50},90%,65%)"/>'
            f'<text x="{left + 3:.1f}" y="{top + ROW - 6}">'
            f'{escape(name[:max(0, int((width - 3) / CHARACTER))])}</text></g>')


def boxes(stacks: list[list[str]], rows: int) -> Iterator[str]:
    """Keeps a list of work, since a stack may be deeper than Python lets a function recurse."""
    scale = WIDTH / len(stacks)
    pending = [(stacks, 0, 0.0)]
    while pending:
        above, depth, left = pending.pop()
        for name, group in groupby(above, lambda stack: stack[depth:depth + 1]):
            members = list(group)
            width = len(members) * scale
            if name and width >= 1:
                yield box(name[0], len(members), left, (rows - 1 - depth) * ROW, width)
                pending.append((members, depth + 1, left))
            left += width


def name_in(line: str) -> str:
    return NOT_IN_XML.sub(lambda match: ascii(match[0])[1:-1], line.strip().partition(" ")[2])


def main() -> None:
    text = sys.stdin.buffer.read().decode(errors="backslashreplace")
    if text.strip() and "\t" not in text and "\n\n" not in text:
        sys.exit("the samples have no call stacks; record with -g")
    samples = [[name_in(line) for line in reversed(sample.strip().split("\n"))]
               for sample in text.split("\n\n") if sample.strip()]
    if not samples:
        sys.exit("there are no samples; give it the output of `perf script -F ip,sym`")
    stacks = sorted(stack[stack.index("main"):] if "main" in stack else [WITHOUT_MAIN, *stack]
                    for stack in samples)
    rows = max(map(len, stacks))
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{rows * ROW}" '
             'font-family="monospace" font-size="12">', *boxes(stacks, rows), "</svg>\n"]
    sys.stdout.buffer.write("\n".join(lines).encode())


if __name__ == "__main__":
    main()
