"""What the helper says to the user."""
from typing import Callable, Set

import gdb

said: Set[str] = set()


def escaped(character: str) -> str:
    """As the library spells a byte that is no text."""
    return "".join(f"\\x{byte:02x}" for byte in character.encode(errors="surrogateescape"))


def printable(text: str) -> str:
    """Keeps a guest's names from steering the terminal."""
    return "".join(each if each.isprintable() else escaped(each) for each in text)


def printable_lines(text: str) -> str:
    """The same for a command's output, whose line breaks and tabs stay."""
    return "".join(each if each.isprintable() or each in "\n\t" else escaped(each) for each in text)


def in_charsets_of_gdb(text: str) -> str:
    """gdb converts the texts of a frame filter, and fails on a character that its locale lacks."""
    charsets = (gdb.host_charset(), gdb.target_charset())
    return "".join(each if each.isascii() or all(each.encode(name, "ignore") for name in charsets)
                   else escaped(each) for each in printable_lines(text))


def text_from_gdb(getter: Callable[[], str]) -> str:
    """A name from gdb, also where its bytes are not valid in gdb's locale."""
    try:
        return getter()
    except UnicodeDecodeError as error:
        return bytes(error.object).decode(errors="surrogateescape")


def output_of(command: str) -> str:
    return text_from_gdb(lambda: str(gdb.execute(command, to_string=True)))


def say_once(message: str) -> None:
    if message not in said:
        said.add(message)
        gdb.write(f"jitsym: {printable(message)}\n")
