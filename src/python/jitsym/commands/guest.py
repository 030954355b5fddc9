"""The commands that ask the child gdb: `guest`, `$guest()`, `jitsym bt` and `jitsym guest-file`."""
import contextlib
import os
import re
from typing import Any, Dict, Iterator, Tuple

import gdb

from jitsym.commands.base import Command, require_library
from jitsym.guest.debugger import GuestDebugger, NoGuest, View
from jitsym.guest.host_place import selected_place
from jitsym.guest.server import Failure
from jitsym.terminal import in_charsets_of_gdb, printable, printable_lines


@contextlib.contextmanager
def selected_view(guest: GuestDebugger) -> Iterator[View]:
    """The guest as the selected thread runs it. Any failure becomes the command's error."""
    library = require_library()
    try:
        yield guest.view(library, selected_place(library))
    except (Failure, NoGuest) as cause:
        raise gdb.GdbError(f"The guest cannot be shown: {printable(str(cause))}.") from None
    except gdb.error as error:
        raise gdb.GdbError(printable_lines(str(error))) from None


class Guest(Command):
    """Run a read-only gdb command on the guest, as the selected thread runs it.
    Usage: guest COMMAND
    Examples: guest print *list, guest info locals, guest x/3i $pc.
    The frame that `guest up` or `guest frame N` selects lasts until the program runs.
    To change the guest or to step it, use `jitsym debug` in place of `jitsym gdb`."""

    def __init__(self, guest: GuestDebugger) -> None:
        super().__init__("guest", gdb.COMMAND_STACK, gdb.COMPLETE_COMMAND)
        self.guest = guest

    def invoke(self, argument: str, _from_tty: bool) -> None:
        if not argument:
            raise gdb.GdbError("Give a command, as in `guest info locals`.")
        with selected_view(self.guest) as view:
            answer = view.run_for_user(argument)
        gdb.write(printable_lines(answer.warnings), gdb.STDERR)
        gdb.write(printable_lines(answer.output))
        if answer.error:
            raise gdb.GdbError(printable_lines(answer.error))


def is_back_from_signal() -> bool:
    """If a signal comes before gdb has stepped off a breakpoint, it meets that one again."""
    own_breakpoints = gdb.execute("maint info breakpoints 0", to_string=True)
    places = re.findall(r"high-priority step resume .*?(0x\w+).*?only in thread (?:\d+\.)?(\d+)",
                        own_breakpoints, re.S)
    return any((int(pc, 16), int(thread)) == (gdb.newest_frame().pc(), gdb.selected_thread().num)
               for pc, thread in places)


class GuestFunction(gdb.Function):  # type: ignore[misc]
    """Evaluate an expression in the guest's innermost frame.
Usage: $guest("EXPRESSION")
The result is a number, or text for any other type: break f if $guest("n == 4")"""

    def __init__(self, guest: GuestDebugger) -> None:
        super().__init__("guest")
        self.guest = guest
        self.last_answers: Dict[str, Tuple[int, Any]] = {}  # the stack pointer, and the value

    def invoke(self, expression: Any) -> Any:
        text = expression.string("utf-8", "surrogateescape")
        require_library()
        place = int(gdb.newest_frame().read_register("sp"))
        last_place, value = self.last_answers.get(text, (None, None))
        # To ask again could take until a timer's next signal, and gdb would never get any further.
        if place != last_place or not is_back_from_signal():
            with selected_view(self.guest) as view:
                value = view.evaluate(text)
            self.last_answers[text] = place, value
        return in_charsets_of_gdb(value) if isinstance(value, str) else value


class Backtrace(Command):
    """Show the stack with the guest's frames as bt does, or say why the guest has none.
    Usage: jitsym bt [ARGUMENTS OF bt]"""

    def __init__(self, guest: GuestDebugger) -> None:
        super().__init__("jitsym bt", gdb.COMMAND_STACK)
        self.guest = guest

    def invoke(self, argument: str, from_tty: bool) -> None:
        with selected_view(self.guest) as view:
            view.first_level()
            gdb.execute(f"backtrace {argument}", from_tty)


class GuestFile(Command):
    """Say where a guest's file is now, as for a core file from another machine.
    Usage: jitsym guest-file PATH
    It serves the guest that was loaded from a file with the very same contents."""

    def __init__(self, guest: GuestDebugger) -> None:
        super().__init__("jitsym guest-file", gdb.COMMAND_FILES, gdb.COMPLETE_FILENAME)
        self.guest = guest

    def invoke(self, argument: str, _from_tty: bool) -> None:
        words = [argument] if os.path.exists(argument) else gdb.string_to_argv(argument)
        if len(words) != 1:
            raise gdb.GdbError("Usage: jitsym guest-file PATH")
        path = os.path.abspath(os.path.expanduser(words[0]))
        if not os.path.isfile(path):
            raise gdb.GdbError(f"{printable(path)} is not a file.")
        self.guest.add_file(path)
