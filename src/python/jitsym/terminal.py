"""What the helper says to the user."""
from typing import Set

import gdb

said: Set[str] = set()


def printable(text: str) -> str:
    """Keeps a guest's names from steering the terminal. It spells them as the library does."""
    return "".join(c if c.isprintable() else
                   "".join(f"\\x{byte:02x}" for byte in c.encode(errors="surrogateescape"))
                   for c in text)


def say_once(message: str) -> None:
    if message not in said:
        said.add(message)
        gdb.write(f"jitsym: {printable(message)}\n")
