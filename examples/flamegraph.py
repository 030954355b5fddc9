#!/usr/bin/env python3
"""Draws the call stacks of `perf script -F ip,sym` as an SVG flame graph, from main upwards."""
import sys
import zlib
from html import escape
from itertools import groupby
from typing import Iterator

WIDTH, ROW, CHARACTER = 900, 20, 7.5


def boxes(stacks: list[list[str]], depth: int, left: float, scale: float,
          rows: int) -> Iterator[str]:
    for name, group in groupby(stacks, lambda stack: stack[depth:depth + 1]):
        members = list(group)
        width, top = len(members) * scale, (rows - 1 - depth) * ROW
        if name and width >= 1:
            yield (f'<g><title>{escape(name[0])}: {len(members)} samples</title>'
                   f'<rect x="{left:.1f}" y="{top}" width="{width:.1f}" height="{ROW}" '
                   f'stroke="white" fill="hsl({zlib.crc32(name[0].encode()) % 50},90%,65%)"/>'
                   f'<text x="{left + 3:.1f}" y="{top + ROW - 6}">'
                   f'{escape(name[0][:int((width - 3) / CHARACTER)])}</text></g>')
            yield from boxes(members, depth + 1, left, scale, rows)
        left += width


def main() -> None:
    samples = [[line.strip().partition(" ")[2] for line in reversed(sample.strip().splitlines())]
               for sample in sys.stdin.read().split("\n\n")]
    stacks = sorted(stack[stack.index("main"):] for stack in samples if "main" in stack)
    if not stacks:
        sys.exit("no call stack reaches main; record with -g")
    rows = max(map(len, stacks))
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{rows * ROW}" '
          'font-family="monospace" font-size="12">',
          *boxes(stacks, 0, 0, WIDTH / len(stacks), rows), "</svg>", sep="\n")


if __name__ == "__main__":
    main()
