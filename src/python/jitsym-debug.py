"""What `jitsym debug` adds to gdb: the command `emulator`.

A client of `jitsym serve` may source it too. Every other command is gdb's own.
"""
import os
import re
from typing import Callable, List, Optional

import gdb

MARK = "<output of the command>\n"
LIST_GENERATED = """python
frame = gdb.newest_frame()
while frame:
    where = gdb.execute(f"info symbol {frame.pc()}", to_string=True)
    if "<in-memory" in where or "/generated-code" in where:
        print("generated", frame.level())
    frame = frame.older()
"""


def ask_server(packet: str) -> Optional[str]:
    """None without a remote target."""
    connection = gdb.selected_inferior().connection
    if not isinstance(connection, gdb.RemoteTargetConnection):
        return None
    return str(connection.send_packet(packet), "utf-8")


def ask_emulator(commands: List[str]) -> List[str]:
    """What each command prints in a second gdb, which the server shows the emulator to.

    A second inferior would do too, but gdb 13 often crashes when it connects one.
    """
    import subprocess  # Only here, since it would slow the start of every gdb.

    thread = gdb.selected_thread()
    reply = thread and ask_server(f"qjitsym.emulator:{thread.ptid[1] or thread.ptid[2]:x}")
    if not reply or reply.count(";") != 4:
        raise gdb.GdbError("There is no emulator to show, since no guest is being debugged.")
    address, root, program, blocks, _ = (os.fsdecode(bytes.fromhex(each))
                                         for each in reply.split(";"))
    script = ["set width 0", "set confirm off", "set may-call-functions off", f"set sysroot {root}",
              f"target remote {address}"]
    if blocks:
        script.append('add-symbol-file "{}"'.format(re.sub(r'["\\]', r"\\\g<0>", blocks)))
    for command in commands:
        script += ["echo " + MARK.replace("\n", r"\n"), command]
    script.append("echo " + MARK.replace("\n", r"\n"))
    child = subprocess.run([os.readlink("/proc/self/exe"), "-q", "-nx", "-batch", f"--se={program}",
                            *(f"-ex={each}" for each in script)],
                           stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                           stderr=subprocess.STDOUT, errors="backslashreplace")
    parts = child.stdout.split(MARK)
    if len(parts) != len(commands) + 2:
        raise gdb.GdbError(f"The gdb for the emulator has failed:\n{child.stdout.rstrip()}")
    return parts[1:-1]


def frames_in(backtrace: str) -> List[str]:
    """Each without its number, and with the lines that follow it, as under `bt full`."""
    return re.split(r"^#\d+ +", backtrace, flags=re.M)[1:]


def whole_stack(options: str) -> List[str]:
    """The guest's frames stand in the place of the blocks that run it."""
    host_text, marks = ask_emulator([f"backtrace {options}", LIST_GENERATED])
    host = frames_in(host_text)
    if not host:
        raise gdb.GdbError(host_text.strip())
    guest = frames_in(gdb.execute(f"backtrace {options}", to_string=True) or "")
    generated = {int(level) for level in re.findall(r"^generated (\d+)", marks, re.M)}
    # Outside a block, as in a system call, all but the outermost frame work for the guest.
    first = end = min(generated, default=len(host) - 1)
    while end in generated:
        end += 1
    marked = (re.sub(r"^(0x\w+ in )?", r"\g<0>[guest] ", frame) for frame in guest)
    return [*host[:first], *marked, *host[end:]]


class Emulator(gdb.Command):  # type: ignore[misc]
    """Run a read-only gdb command on the emulator itself, at this stop.
Usage: emulator COMMAND

`emulator bt` shows one stack: the emulator's helpers, the guest's frames, and
the emulator's callers. Each command starts in the innermost frame, so write
`emulator frame apply level 3 info locals` to look at another."""

    def __init__(self) -> None:
        super().__init__("emulator", gdb.COMMAND_STACK, gdb.COMPLETE_COMMAND)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        if not argument:
            raise gdb.GdbError("Give a command, as in `emulator bt`.")
        backtrace = re.fullmatch(r"(?:bt|backtrace|where)\b(.*?)(?:\s(-?\d+))?\s*", argument)
        if not backtrace:
            gdb.write(ask_emulator([argument])[0])
            return
        frames = list(enumerate(whole_stack(backtrace[1])))
        count = int(backtrace[2] or len(frames))
        for level, frame in frames[count:] if count < 0 else frames[:count]:
            gdb.write(f"#{level:<2} {frame}")


def setting(name: str) -> str:
    """In gdb 13, gdb.parameter() misses a value that an option, MI or `run` has set."""
    try:
        shown = gdb.execute(f"show {name}", to_string=True) or ""
    except UnicodeError:
        return ""
    return shown.partition('"')[2].rpartition('"')[0]


def in_hex(*texts: str) -> str:
    return ";".join(os.fsencode(text).hex() for text in texts)


def before_run() -> None:
    """Tells the server what gdb's own packets leave out.

    It also spares the user gdb's question whether to restart a guest that has not begun.
    """
    arguments = setting("args")
    ask_server(f"Qjitsym.arguments:{in_hex(arguments, *gdb.string_to_argv(arguments))}")
    if ask_server(f"Qjitsym.run:{in_hex(setting('inferior-tty'))}") == "untouched":
        gdb.execute("with confirm off -- kill", to_string=True)


address_to_return_to: Optional[str] = None


def before_mi_async() -> None:
    """An IDE sets this first of all, and gdb refuses it while there is a process."""
    global address_to_return_to
    inferior = gdb.selected_inferior()
    address = inferior.connection.details if inferior.pid else None
    if address and address.startswith("/proc/") and ask_server("Qjitsym.return") == "OK":
        address_to_return_to = address
        gdb.execute("disconnect", to_string=True)


def after_mi_async() -> None:
    global address_to_return_to
    if address_to_return_to:
        gdb.execute(f"target extended-remote {address_to_return_to}", to_string=True)
    address_to_return_to = None


def define_hook(name: str, function: Callable[[], None]) -> None:
    """A hook that the user has defined stays."""
    if name not in (gdb.execute(f"complete {name}", to_string=True) or "").splitlines():
        gdb.execute(f"define {name}\npython {function.__name__}()\nend")


Emulator()
for each in ("run", "start", "starti"):
    define_hook(f"hook-{each}", before_run)
define_hook("set hook-mi-async", before_mi_async)
define_hook("set hookpost-mi-async", after_mi_async)
