"""The child gdb, as this one sees it. Its other half is in_child.py."""
import json
import os
import select
import shutil
import tempfile
from typing import IO, Any, List, NamedTuple

from jitsym.guest.server import Failure, Peer, Server

SCRIPT = os.path.join(os.path.dirname(__file__), "in_child.py")


class Answer(NamedTuple):
    value: Any
    error: str  # empty if the request has worked
    output: str
    warnings: str


def take_text(file: IO[bytes]) -> str:
    file.seek(0)
    text = file.read().decode(errors="surrogateescape")
    file.truncate(0)
    file.seek(0)  # the child shares this position
    return text


class Child(Peer):
    def __init__(self, program: str, settings: List[str]) -> None:
        """Takes the guest's file, and the commands that let gdb find its other files."""
        name = os.environ.get("JITSYM_GUEST_GDB") or "gdb-multiarch"
        if not shutil.which(name):
            raise Failure(f"{name} is not installed, or not on PATH (Debian: apt install "
                          "gdb-multiarch); JITSYM_GUEST_GDB can name another gdb for the guest")
        self.program, self.settings = program, settings
        try:
            # gdb's Python cannot capture output that is not UTF-8, so it goes through files.
            self.output, self.warnings = (tempfile.TemporaryFile("w+b", 0) for _ in range(2))
        except OSError as error:
            raise Failure(f"TMPDIR cannot hold the output of {name}: {error.strerror}") from None
        super().__init__(name, [name, "-q", "-nx", "-batch", *(f"-iex={each}" for each in settings),
                                "-x", SCRIPT, f"--se={program}"],
                         self.output, self.warnings)

    def ask(self, server: Server, request: str, *arguments: object) -> Answer:
        """Runs a method of in_child.py's Requests, and serves the server's reads meanwhile."""
        self.send(json.dumps([request, *arguments]).encode() + b"\n")
        replies: List[bytes] = []
        while not replies:
            readable = select.select([server, self], [], [])[0]
            if server in readable:
                server.serve()
            else:
                replies = self.receive_replies()
        value, error = json.loads(replies[0])
        return Answer(value, error, take_text(self.output), take_text(self.warnings))

    def receive_replies(self) -> List[bytes]:
        try:
            return self.receive_lines()
        except Failure as failure:
            first_words = take_text(self.warnings).strip().partition("\n")[0]
            raise Failure(f"{failure}: {first_words}" if first_words else str(failure)) from None

    def close(self) -> None:
        """It has nothing to save, and may be too busy to notice the end of its socket."""
        self.process.kill()
        self.process.wait()
        self.socket.close()
        self.output.close()
        self.warnings.close()
