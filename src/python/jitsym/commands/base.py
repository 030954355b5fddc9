"""What the commands share."""
import inspect

import gdb

from jitsym.process.library import Library


def require_library() -> Library:
    library = Library.find()
    if not library:
        raise gdb.GdbError("No process that uses libjitsym is running.")
    return library


def address_of(expression: str) -> int:
    try:
        value = gdb.parse_and_eval(expression)
        if value.type.code == gdb.TYPE_CODE_FUNC:
            value = value.address
        return int(value) % 2**64
    except gdb.error as error:
        raise gdb.GdbError(str(error)) from None


class Command(gdb.Command):  # type: ignore[misc]
    def __init__(self, name: str, *arguments: int, **options: bool) -> None:
        self.__doc__ = inspect.cleandoc(self.__doc__ or "")
        super().__init__(name, *arguments, **options)


class Prefix(Command):
    """Inspect generated code that libjitsym describes."""

    def __init__(self) -> None:
        super().__init__("jitsym", gdb.COMMAND_STATUS, prefix=True)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        if argument:
            raise gdb.GdbError(f'Undefined jitsym command: "{argument}".  Try "help jitsym".')
        gdb.execute("help jitsym")
