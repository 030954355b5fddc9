"""The script that the child gdb runs: it answers the requests of child.py until that has gone.

A request is a line of JSON with a method of Requests and its arguments. The reply has the method's
value and its error. What gdb prints meanwhile goes to its own streams, which the parent reads.
"""
import json
import os
import re
from typing import Any, Dict, Union

import gdb

READ_ONLY = "The guest is shown read-only here. `jitsym debug` can change it, run it and stop it."
REFUSALS = re.compile(r"Writing to \w+ is not allowed|Cannot call functions")
SETTINGS = ("may-write-memory off", "may-write-registers off", "may-call-functions off",
            "breakpoint pending off", "remotetimeout 86400", "width 0")
NUMBER_CODES = (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_CHAR, gdb.TYPE_CODE_ENUM,
                gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_FLAGS)


# Frames go by gdb's commands here. Python gets no object for one whose caller cannot be found.
def select(level: int) -> None:
    gdb.execute("select-frame level 0")
    gdb.execute(f"up-silently {level}")


def selected_level() -> int:
    line = gdb.execute("with print frame-info short-location -- "
                       "with print frame-arguments none -- frame", to_string=True)
    return int(line[1:].split()[0])


class Requests:
    def __init__(self) -> None:
        self.connection_key = ""  # says which program of which process the server was showing
        self.libraries_key = ""
        self.has_resumed = False
        gdb.events.cont.connect(self.note_resumption)

    def note_resumption(self, _event: object) -> None:
        self.has_resumed = True

    def refresh(self, address: str, connection_key: str, libraries_key: str,
                parameters: Dict[str, Any]) -> int:
        """Forgets what gdb has read of the guest. Returns the count of inlined calls at its PC."""
        for name, value in parameters.items():
            gdb.set_parameter(name, value)
        if connection_key != self.connection_key or not gdb.selected_thread():
            if gdb.selected_inferior().connection:
                gdb.execute("disconnect")
            gdb.execute(f"target remote {address}")
        else:
            gdb.execute("maintenance flush dcache")
            gdb.execute("maintenance flush register-cache")
            if libraries_key != self.libraries_key:
                gdb.execute("sharedlibrary")
        self.connection_key, self.libraries_key = connection_key, libraries_key
        frame = gdb.newest_frame()
        while frame.type() == gdb.INLINE_FRAME:
            frame = frame.older()
        return int(frame.level())

    @staticmethod
    def run(command: str) -> None:
        gdb.execute(command)

    @staticmethod
    def print_stack(count: int) -> None:
        """Prints the innermost frames without their arguments, a zero byte, and the same with them.

        To print one frame at a time would take quadratic time, since gdb counts its way to each.
        """
        arguments = "all" if gdb.parameter("print frame-arguments") == "all" else "scalars"
        select(0)
        for each in "presence", arguments:
            try:
                gdb.execute(f"bt -no-filters -frame-info location -frame-arguments {each} {count}")
            except gdb.error as error:
                gdb.write(f"Backtrace stopped: {error}\n")
            gdb.flush(gdb.STDOUT)
            os.write(1, b"\0")

    def run_for_user(self, command: str, level: int) -> int:
        """Starts in the frame at that level, and returns the level that is selected afterwards."""
        if selected_level() != level:
            select(level)
        self.has_resumed = False
        try:
            gdb.execute(command)
        except gdb.error as error:
            raise gdb.GdbError(READ_ONLY) if REFUSALS.match(str(error)) else error
        finally:
            self.refuse_run_control()
        return selected_level() if gdb.selected_thread() else level

    def refuse_run_control(self) -> None:
        """The server never runs the guest, so a breakpoint or a step would quietly do nothing."""
        breakpoints = gdb.breakpoints()
        if not breakpoints and not self.has_resumed:
            return
        gdb.execute("delete")
        self.connection_key = ""
        gdb.flush(gdb.STDOUT)
        gdb.flush(gdb.STDERR)
        for descriptor in (1, 2):
            os.ftruncate(descriptor, 0)
            os.lseek(descriptor, 0, os.SEEK_SET)
        raise gdb.GdbError(READ_ONLY)

    def evaluate(self, expression: str, level: int) -> Union[int, float, str]:
        select(level)
        value = gdb.parse_and_eval(expression)
        if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
            value = value.referenced_value()
        kind = value.type.strip_typedefs()
        if kind.code in NUMBER_CODES:
            return int(value)
        if kind.code == gdb.TYPE_CODE_ARRAY and kind.target().sizeof == 1:
            text = value.string("utf-8", "surrogateescape", kind.sizeof)
            return str(text.partition("\0")[0])
        return float(value) if kind.code == gdb.TYPE_CODE_FLT else str(value)

    @staticmethod
    def line_at(pc: int) -> str:
        place = gdb.find_pc_line(pc)
        return f"{place.symtab.filename}:{place.line}" if place.symtab and place.line else ""


def serve_parent() -> None:
    # The socket leaves our standard input, where a user's `shell` command could read from it.
    socket = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for setting in SETTINGS:
        gdb.execute(f"set {setting}")
    requests = Requests()
    with open(socket, "rb") as lines, open(socket, "wb", closefd=False) as replies:
        for line in lines:
            name, *arguments = json.loads(line)
            try:
                reply = [getattr(requests, name)(*arguments), ""]
            except (gdb.error, gdb.GdbError, UnicodeError) as error:
                reply = [None, str(error) or "The guest's gdb has failed."]
            gdb.flush(gdb.STDOUT)
            gdb.flush(gdb.STDERR)
            replies.write(json.dumps(reply).encode() + b"\n")
            replies.flush()


serve_parent()
