"""What `jitsym debug` costs, against gdb-multiarch on qemu's own stub and the emulator alone."""
import ctypes
import os
import random
import re
import resource
import socket
import statistics
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from measure import ROUNDS, TIME_LIMIT, Cost, show_ratio
from support.debug import SETTINGS, debug
from support.debugger import values
from support.examples import CONSOLE, RVJIT
from support.guests import build_guest, functions
from support.oracle import counting, counts_of, natively, source_lines
from support.real_guests import calculator
from support.tools import environment, jitsym, run

PR_SET_CHILD_SUBREAPER = 36
RISCV_PC = 32
GROWTH, LINEAR = 4, 6  # four times the work may take up to six times as long


def seconds_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost_with_orphans(call):
    """The server is a child that gdb never waits for, so its time counts only if we adopt it."""
    prctl = ctypes.CDLL(None).prctl
    before = seconds_of_children()
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    output = call()
    with suppress(ChildProcessError):
        while True:
            os.wait()
    prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
    return Cost(seconds_of_children() - before, output)


def in_turn(*calls, rounds=ROUNDS):
    costs = zip(*[[cost_with_orphans(call) for call in calls] for _ in range(rounds)])
    return [Cost(statistics.median(each.seconds for each in column), column[-1].output)
            for column in costs]


def against_stub(case, commands, emulator, guest, result, at_most, rounds=ROUNDS):
    """`result` takes from each output what must be the same."""
    ours, stub = in_turn(lambda: debug(commands, emulator.command(*guest), timeout=TIME_LIMIT),
                         lambda: natively([*SETTINGS, *commands], guest, emulator.architecture),
                         rounds=rounds)
    assert result(ours.output) == result(stub.output) != [], ours.output
    show_ratio(f"{emulator}: {case.format(hits=sum(counts_of(ours.output)))} / qemu", ours, stub,
               at_most=at_most)


def short_session():
    guest = calculator("-O0")
    commands = counting(f"break {place}" for place in source_lines(guest[0], 1, 40))
    against_stub("C++, start, 40 breakpoints, {hits} hits", commands, RVJIT, guest, counts_of, 1.2)


def many_stops(emulator):
    guest = [emulator.build("tour.c")]
    end = ["print rounds", "print sink", "kill"]
    against_stub("9,000 hits", ["break end_round", "ignore 1 8999", "continue", *end],
                 emulator, guest, values, 0.5, rounds=1)
    against_stub("200 times next", ["tbreak play", "continue", *["next"] * 200, *end],
                 emulator, guest, values, 1.0)
    against_stub("a condition, false 10,000 times",
                 ["break end_round if rounds == 10000", "continue", *end],
                 emulator, guest, values, 0.1, rounds=1)


def beside_hot_loop(emulator):
    """gdb's start is part of the cost, so the guest runs for some seconds."""
    command = emulator.command(emulator.build("hot_loop.c", "-O2"))
    alone, with_breakpoint, with_watchpoint = in_turn(
        lambda: run(command).stdout,
        lambda: debug(["break rarely", "continue", "continue"], command),
        lambda: debug(["watch rare", "continue", "continue"], command))
    for case, cost in ("a breakpoint", with_breakpoint), ("a watchpoint", with_watchpoint):
        assert re.search(r"(Breakpoint 1,|New value)(.|\n)*exited normally", cost.output)
        show_ratio(f"{emulator}: {case} beside a hot loop / alone", cost, alone, at_most=1.1)


class Client:
    """gdb itself is quadratic in breakpoints, so this speaks its protocol."""

    def __init__(self, connection, server_id):
        self.connection, self.server_id = connection, server_id
        self.ask("qSupported:swbreak+")
        self.ask("QStartNoAckMode", "OK")

    def ask(self, packet, expected=""):
        self.connection.sendall(f"+${packet}#{sum(packet.encode()) % 256:02x}".encode())
        reply = b""
        while reply[-3:-2] != b"#":
            part = self.connection.recv(1 << 16)
            assert part, f"the server has gone at {packet}"
            reply += part
        assert reply.lstrip(b"+$").startswith(expected.encode()), (packet, reply)
        return reply.decode()

    def run_to_and_remove(self, address):
        reply = self.ask("vCont;c", "T05")
        assert f";{RISCV_PC:x}:{address.to_bytes(8, 'little').hex()};" in reply, reply
        self.ask(f"z0,{address:x},4", "OK")

    def cost_of_server(self):
        nanoseconds = Path(f"/proc/{self.server_id}/schedstat").read_text().split()[0]
        return Cost(int(nanoseconds) / 1e9, "")


@contextmanager
def served(command):
    path = Path("socket")
    path.unlink(missing_ok=True)
    with subprocess.Popen([jitsym(), "serve", "--listen", "./socket", "--", *command],
                          env=environment(), stdin=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as parent:
        try:
            with socket.socket(socket.AF_UNIX) as connection:
                while connection.connect_ex(str(path)):
                    assert parent.poll() is None, "the server has not started"
                    time.sleep(0.01)
                connection.settimeout(TIME_LIMIT)
                children = Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text()
                yield Client(connection, int(children))
        finally:
            parent.terminate()


def chain_of_blocks(count):
    """(a command whose guest runs twice through that many blocks, their addresses)"""
    Path("blocks.S").write_text(
        f".globl main\nmain: li t1, 2\n.type chain, @function\nchain: .rept {count}\n"
        "j .+4\n.endr\n.size chain, .-chain\n"
        "addi t1, t1, -1\nbeqz t1, 1f\njump chain, t2\n1: li a0, 0\nret\n")
    guest = build_guest("riscv_start.S", "blocks.S", flags="")
    return RVJIT.command("--cache-size=200000000", guest), functions(guest)["chain"]


def with_breakpoints(count):
    """All are set before their code is translated, and again after, and each is hit both times."""
    command, addresses = chain_of_blocks(count)
    with served(command) as client:
        for _ in range(2):
            for address in random.Random(1).sample(addresses, count):
                client.ask(f"Z0,{address:x},4", "OK")
            for address in addresses:
                client.run_to_and_remove(address)
            client.ask("vCont;s", "T05")
        return client.cost_of_server()


def with_blocks(count):
    """It stops once all are translated, and then at a hundred of them, with a step after each."""
    command, addresses = chain_of_blocks(count)
    with served(command) as client:
        for address in [addresses[-1], *addresses[::count // 100]]:
            client.ask(f"Z0,{address:x},4", "OK")
            client.run_to_and_remove(address)
            client.ask("vCont;s", "T05")
        return client.cost_of_server()


def main():
    short_session()
    for emulator in RVJIT, CONSOLE:
        many_stops(emulator)
        beside_hot_loop(emulator)
    for name, cost, count in (("breakpoints", with_breakpoints, 10_000),
                              ("blocks", with_blocks, 1_000_000)):
        show_ratio(f"The server alone: {count:,} {name} / {count // GROWTH:,}", cost(count),
                   cost(count // GROWTH), at_most=LINEAR)
