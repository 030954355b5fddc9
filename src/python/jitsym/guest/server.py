"""Starts the server, and answers its reads of the emulator.

The two talk in lines of words, with numbers and texts in hex. src/tool/process/parent_gdb.h
lists the server's requests, and src/tool/serve/for_gdb.h ours. The reader of a runtime's files
(src/tool/runtime/for_helper.h) is a server of the same kind.
"""
import contextlib
import os
import select
import shutil
import socket
import subprocess
from typing import Any, List, Optional, Sequence

import gdb

from jitsym.guest.host_place import vector_register
from jitsym.guest.protections import unreadable_ranges
from jitsym.process.library import read_bytes
from jitsym.terminal import say_once

# From the folder of jitsym-gdb.py: where the command is once installed, and in a build tree.
COMMAND_FOLDERS = ("../../bin", "../tool")
SERVE = ("serve", "--for-gdb", "--")  # further paths at which guests' files may be can follow


class Failure(Exception):
    """Why the server or the child gdb cannot show what is there."""


def text_in(word: str) -> str:
    return os.fsdecode(bytes.fromhex(word))


class Peer:
    """A program that we have started, with a socket for lines of text as its standard input."""

    def __init__(self, name: str, command: Sequence[str], output: Any = None,
                 warnings: Any = None, descriptors: Sequence[int] = ()) -> None:
        """Its other two streams go to the socket too, unless it is given files for them."""
        self.name = name
        self.socket, theirs = socket.socketpair()
        self.received = b""
        try:
            # In a session of its own, the terminal's Ctrl-C reaches only our gdb.
            self.process = subprocess.Popen(command, stdin=theirs.fileno(), start_new_session=True,
                                            stdout=output or theirs.fileno(),
                                            stderr=warnings or theirs.fileno(),
                                            pass_fds=descriptors)
        except OSError as error:
            self.socket.close()
            raise Failure(f"{name} cannot be started: {error.strerror}") from None
        finally:
            theirs.close()

    def fileno(self) -> int:
        return self.socket.fileno()

    def send(self, data: bytes) -> None:
        try:
            self.socket.sendall(data, socket.MSG_NOSIGNAL)
        except OSError:
            raise Failure(f"{self.name} has ended") from None

    def receive_lines(self) -> List[bytes]:
        """Those that are whole by now. Call it only when the socket is readable."""
        data = b""
        with contextlib.suppress(OSError):
            data = self.socket.recv(1 << 16)
        if not data:
            raise Failure(f"{self.name} has ended")
        *lines, self.received = (self.received + data).split(b"\n")
        return lines


class Server(Peer):
    def __init__(self, script_folder: str, words: Sequence[str],
                 descriptors: Sequence[int] = ()) -> None:
        """The words follow `jitsym` on its command line."""
        folders = [os.path.join(script_folder, each) for each in COMMAND_FOLDERS]
        command = shutil.which("jitsym", path=os.pathsep.join([*folders, *os.get_exec_path()]))
        if not command:
            raise Failure("the jitsym command is not on PATH")
        super().__init__(f"`jitsym {words[0]}`", [command, *words], descriptors=descriptors)
        self.unreadable: Optional[List[range]] = None  # found at its first use after each request

    def ask(self, name: str, numbers: Sequence[int]) -> List[str]:
        """Returns the words of the reply."""
        self.unreadable = None
        self.send(" ".join([name, *(f"{each:x}" for each in numbers)]).encode() + b"\n")
        while True:
            select.select([self], [], [])
            reply = self.serve()
            if reply:
                return reply

    def serve(self) -> List[str]:
        """Deals with what the server has sent. Returns the words of its reply, if that has come."""
        for line in self.receive_lines():
            text = line.decode(errors="surrogateescape")
            name, *words = text.split(" ")
            if name == "reply":
                return words
            if name in ("read", "read-as-guest"):
                self.send_bytes(self.read(int(words[0], 16), int(words[1], 16), name != "read"))
            elif name == "vector":
                self.send_bytes(vector_register(int(words[0], 16))[:int(words[1], 16)])
            else:
                say_once(text.partition("jitsym: ")[2] or text)
        return []

    def send_bytes(self, data: bytes) -> None:
        self.send(f"{len(data):x}\n".encode() + data)

    def read(self, address: int, size: int, as_guest: bool) -> bytes:
        if as_guest:
            self.unreadable = unreadable_ranges() if self.unreadable is None else self.unreadable
            if any(each.start < address + size and address < each.stop for each in self.unreadable):
                return b""
        with contextlib.suppress(gdb.error):
            return read_bytes(address, size)
        return b""

    def close(self) -> None:
        """The server removes its files and exits once its socket is closed."""
        self.socket.close()
        self.process.wait()
