"""Talking to a debugger or to `jitsym serve` while it runs. Every wait has a time-out."""
import json
import os
import re
import select
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

from support.real_guests import build_once
from support.tools import GUESTS, environment, jitsym, need, run

PATIENCE = 60
RESULT = f"result {sum(number * number for number in range(1, 101))}"


def build_with_libc(source, output):
    run([need("riscv64-linux-gnu-gcc"), "-g", "-static", "-o", output, source])
    return str(output)


@pytest.fixture(scope="session")
def errands():
    return build_once("errands", "gcc", "-O0", [GUESTS / "errands.c"])


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it has not come about"
        time.sleep(0.01)


def status_of(pid, field):
    """None once the process has gone."""
    try:
        return re.search(rf"^{field}:\s*(\S+)", Path(f"/proc/{pid}/status").read_text(), re.M)[1]
    except (FileNotFoundError, ProcessLookupError):
        return None


def has_ended(pid):
    return status_of(pid, "State") in (None, "Z", "X")


def only_child(pid):
    """gdb leaves a zombie where it finds no `iconv` to run."""
    children = map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())
    [child] = [each for each in children if not has_ended(each)]
    return child


def descendants(pid):
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, listing.read_text().split()):
            yield child
            yield from descendants(child)


class Program:
    """A program on pipes or on a terminal of its own. Its temporary files go to ./tmp."""

    def __init__(self, command, on_terminal=False, **variables):
        Path("tmp").mkdir(exist_ok=True)
        variables = environment(**{"TMPDIR": os.path.abspath("tmp"), "TERM": "dumb", **variables})
        if on_terminal:
            self.input, its_input = os.openpty()
            self.output, its_output = os.dup(self.input), os.dup(its_input)
            # A new terminal ignores no signal, even if the tests run under nohup.
            command = ["env", "--default-signal", need("setsid"), "--ctty", *command]
        else:
            its_input, self.input = os.pipe()
            self.output, its_output = os.pipe()
        self.process = subprocess.Popen(list(map(str, command)), stdin=its_input, stdout=its_output,
                                        stderr=its_output, env=variables)
        os.close(its_input)
        os.close(its_output)
        self.pid = self.process.pid
        self.text, self.position = "", 0

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        os.close(self.input)
        os.close(self.output)

    def send(self, text):
        os.write(self.input, text.encode())

    def read_more(self):
        """False at the end. Each byte becomes one character."""
        assert select.select([self.output], [], [], PATIENCE)[0], f"silence after:\n{self.text}"
        try:
            data = os.read(self.output, 1 << 16)
        except OSError:  # A terminal ends in this way.
            data = b""
        self.text += data.decode("latin-1")
        return bool(data)

    def expect(self, pattern):
        """The next match after the last one."""
        while not (match := re.compile(pattern, re.M).search(self.text, self.position)):
            assert self.read_more(), f"no {pattern!r} in:\n{self.text}"
        self.position = match.end()
        return match

    def finish(self):
        """Its status, once it and all that share its output have ended."""
        while self.read_more():
            pass
        return self.process.wait(PATIENCE)


class Console(Program):
    """`jitsym debug` or `jitsym gdb` on a terminal, at gdb's prompt."""

    def __init__(self, *target, command="debug", **variables):
        need("gdb-multiarch")
        super().__init__([jitsym(), command, "-q", "-nx", "-iex", "set height 0", "-iex",
                          "set width 0", *target], on_terminal=True, **variables)
        self.greeting = self.until_prompt()

    def until_prompt(self):
        return self.expect(r"(?s)(.*?)\(gdb\) ")[1].replace("\r", "")

    def ask(self, command):
        self.send(command + "\n")
        return self.until_prompt()

    def interrupt(self):
        self.send("\x03")
        return self.until_prompt()


class MachineInterface(Program):
    """A gdb that speaks MI."""

    def ask(self, command, outcome="done"):
        self.send(f"7{command}\n")
        result = self.expect(r"^7\^(.*)\n")[1]
        assert result.startswith(outcome), self.text
        return result

    def until_stop(self, command, outcome="running"):
        self.ask(command, outcome)
        return self.expect(r"^\*stopped(.*)\n")[1]


class Server(Program):
    """`jitsym serve`, once it listens."""

    def __init__(self, where, *target, **variables):
        super().__init__([jitsym(), "serve", "--listen", where, *target], **variables)
        self.address = self.expect(r"serving .* at (.*)\n")[1]

    def connect(self):
        host, is_port, port = self.address.partition(":")
        connection = socket.socket(socket.AF_INET if is_port else socket.AF_UNIX)
        connection.settimeout(PATIENCE)
        connection.connect((host, int(port)) if is_port else self.address)
        return connection

    def __exit__(self, *exception):
        self.process.send_signal(signal.SIGTERM)
        super().__exit__()


def packet(contents):
    return b"$%s#%02x" % (contents, sum(contents) % 256)


def reply_on(connection):
    received = b""
    while not (match := re.search(rb"\$(.*)#..", received, re.S)):
        byte = connection.recv(1)
        assert byte, f"the server has hung up after {received!r}"
        received += byte
    return match[1].decode("latin-1")


def exchange(connection, contents):
    connection.sendall(packet(contents))
    return reply_on(connection)


class Adapter(Program):
    """A debugger that speaks the Debug Adapter Protocol."""

    def __init__(self, command, **variables):
        super().__init__(command, **variables)
        self.count, self.unread = 0, []

    def take(self, **fields):
        """The oldest message with these fields that has not been taken."""
        while True:
            for message in self.unread:
                if fields.items() <= message.items():
                    self.unread.remove(message)
                    return message
            size = int(self.expect(r"Content-Length: (\d+)\r\n\r\n")[1])
            self.unread.append(json.loads(self.expect(f"(?s).{{{size}}}")[0].encode("latin-1")))

    def post(self, command, **arguments):
        self.count += 1
        body = json.dumps({"seq": self.count, "type": "request", "command": command,
                           "arguments": arguments})
        self.send(f"Content-Length: {len(body)}\r\n\r\n{body}")
        return self.count

    def answer_to(self, number):
        response = self.take(request_seq=number)
        assert response["success"], self.text
        return response.get("body")

    def ask(self, command, **arguments):
        return self.answer_to(self.post(command, **arguments))
