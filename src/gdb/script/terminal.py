"""What the helper says to the user."""
from typing import Set

import gdb

said: Set[str] = set()


def printable(text: str) -> str:
    """Keeps a guest's names from steering the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def say_once(message: str) -> None:
    if message not in said:
        said.add(message)
        gdb.write(f"jitsym: {printable(message)}\n")
