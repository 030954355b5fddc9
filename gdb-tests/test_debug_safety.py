"""Who may connect to the server, what it leaves when it ends, and what it says when it cannot."""
import os
import re
import shutil
import signal
import stat
import struct
import sys
from pathlib import Path

import pytest
from support.conversations import (PATIENCE, RESULT, Console, Program, Server, exchange, has_ended,
                                   only_child, packet, reply_on, status_of, wait_until)
from support.debug import debug_target
from support.oracle import IS_LARGE
from support.tools import HOST, Waiting, built, jitsym, need, run, rvjit, scriptjit

LARGEST_PACKET = 64 << 10
NOBODY = 65534
both_kinds = pytest.mark.parametrize("where", ["socket", "0"], ids=["socket", "port"])


def is_hung_up(connection):
    try:
        return connection.recv(100) == b""
    except ConnectionResetError:
        return True


def serves(server):
    with server.connect() as connection:
        return exchange(connection, b"?").startswith("T05")


# Who may connect


def test_a_socket_is_its_owners_alone_whatever_the_umask(errands):
    mask = os.umask(0)
    try:
        with Server("socket", "--", rvjit(), errands) as server:
            assert stat.filemode(os.stat("socket").st_mode) == "srw-------"
            assert "is there already" in refusal("serve", "--listen", "socket", "--", rvjit())
            assert serves(server) and server.finish() == 0
    finally:
        os.umask(mask)
    assert not os.path.exists("socket")


def test_a_port_is_on_the_loopback_only(errands):
    with Server("0", "--", rvjit(), errands) as server:
        port = int(server.address.partition(":")[2])
        listening = re.findall(rf"^ *\d+: (\w+):{port:04X} \S+ 0A ",
                               Path("/proc/net/tcp").read_text(), re.M)
        assert [struct.pack("=I", int(each, 16)) for each in listening] == [bytes([127, 0, 0, 1])]
    assert "loopback only" in refusal("serve", "--listen", "0.0.0.0:1", "--", rvjit(), errands)


def connect_as_stranger(server):
    """The kernel notes whose a socket is when it is made, and who connects it."""
    os.seteuid(NOBODY)
    try:
        return server.connect()
    finally:
        os.seteuid(0)


@both_kinds
def test_another_user_is_refused(errands, where):
    """Only root can be another user. Anyone else makes the server believe that it is one."""
    is_root = os.geteuid() == 0
    if not is_root:
        Path("stranger.c").write_text(f"unsigned geteuid(void) {{ return {NOBODY}; }}\n")
        run([need("gcc"), "-shared", "-fPIC", "-o", "stranger.so", "stranger.c"])
    variables = {} if is_root else {"LD_PRELOAD": os.path.abspath("stranger.so")}
    with Server(where, "--", rvjit(), errands, **variables) as server:
        os.chmod(".", 0o755)
        if where == "socket":
            os.chmod("socket", 0o666)
        with connect_as_stranger(server) if is_root else server.connect() as connection:
            assert is_hung_up(connection)
        server.expect("refused a connection")
        assert not is_root or serves(server)


@pytest.mark.parametrize("start", [b"POST / HTTP/1.1\r\nHost: localhost\r\n\r\n",
                                   b"GET /$k#6b HTTP/1.1\r\n\r\n", b"\x16\x03\x01"],
                         ids=["post", "get", "tls"])
def test_a_browser_is_dropped_and_the_next_connection_served(errands, start):
    with Server("0", "--", rvjit(), errands) as server:
        with server.connect() as browser:
            browser.sendall(start + b"+" + packet(b"vCont;c") + packet(b"k"))
            assert is_hung_up(browser)
        assert serves(server) and server.finish() == 0 and RESULT not in server.text


@both_kinds
def test_silent_connections_block_nobody(errands, where):
    with Server(where, "--", rvjit(), errands) as server:
        silent = []
        for count in range(24):
            silent.append(server.connect())
            # The answer to a corrupt packet shows that the server has taken this one.
            silent[-1].sendall(b"$?#00$half a pack"[:5 + count % 2 * 20])
            assert silent[-1].recv(1) == b"-"
        assert serves(server)
        assert all(map(is_hung_up, silent))


BAD_PACKETS = [b"m", b"m0", b"mzz,1", b"m0,ffffffffffffffff", b"m11111111111111111,1", b"M0,2:00",
               b"M0,1:0", b"X0,ffffffff:", b"X0,1:}", b"p", b"pffff", b"P0", b"P1=00", b"Pffff=00",
               b"Z0", b"Z0,1", b"Z0,10000,4;Xffffffff,00", b"Z2,0,ffffffffffffffff", b"z0,",
               b"vCont;", b"vCont;x", b"vCont;r1", b"vCont;c:p1.99", b"C", b"Hg99", b"Tzz",
               b"vAttach;0", b"vRun;6", b"vRun;;00", b"qXfer:features:read:target.xml",
               b"qXfer:auxv:read::0", b"qGetTLSAddr:", b"QPassSignals:x", b"QSetWorkingDir:6",
               b"QEnvironmentHexEncoded:00", b"m" + b"0" * LARGEST_PACKET, b"X" * (1 << 20)]


def test_bad_packets_get_errors_and_change_nothing(errands):
    with Server("socket", "--", rvjit(), errands, "show", "kept") as server:
        with server.connect() as connection:
            registers = exchange(connection, b"g")
            for contents in BAD_PACKETS:
                assert exchange(connection, contents).startswith("E"), contents[:50]
            assert exchange(connection, b"") == exchange(connection, b"qNoSuchThing") == ""
            assert exchange(connection, b"QStartNoAckMode") == "OK"
            connection.sendall(b"$g#00")
            assert reply_on(connection).startswith("E")
            assert exchange(connection, b"g") == registers
            assert exchange(connection, b"vRun;").startswith("T05")
            assert exchange(connection, b"c") == "W00"
        assert server.finish() == 0 and "[kept]" in server.text and RESULT in server.text


# How it ends


def spinning(errands):
    emulator = Program([rvjit(), errands, "spin"])
    emulator.expect("spinning")
    return emulator


def set_traps(gdb, state):
    """Each would end the emulator if it stayed: two breakpoints, and a debug register."""
    gdb.ask("set confirm off")
    gdb.ask("break square")
    assert "Breakpoint 1, square" in gdb.ask("continue")
    assert "Hardware watchpoint" in gdb.ask("watch result")
    gdb.ask("break conclude")
    gdb.ask("condition 1 number == 1000")
    if state == "running":
        gdb.send("continue\n")
        gdb.expect("Continuing")


def await_hits(pid):
    before = int(status_of(pid, "voluntary_ctxt_switches"))
    wait_until(lambda: int(status_of(pid, "voluntary_ctxt_switches")) > before + 100)


def end(gdb, way):
    if isinstance(way, str):
        gdb.send(f"{way}\n" + "quit\n" * (way != "quit"))
    else:
        os.kill(gdb.pid, way)


def runs_on(emulator):
    wait_until(lambda: status_of(emulator.pid, "TracerPid") == "0")
    Path("enough").touch()
    return emulator.finish() == 0 and RESULT in emulator.text


ENDS = [("stopped", "quit"), ("stopped", "detach"), ("stopped", "disconnect"),
        *((state, way) for state in ("stopped", "running")
          for way in (signal.SIGTERM, signal.SIGKILL, *[signal.SIGHUP] * IS_LARGE))]


@pytest.mark.parametrize("state, way", ENDS)
def test_an_attached_emulator_runs_on_however_gdb_ends(errands, state, way):
    with spinning(errands) as emulator, Console("--pid", emulator.pid) as gdb:
        server = only_child(gdb.pid)
        set_traps(gdb, state)
        if state == "running":
            await_hits(emulator.pid)
        end(gdb, way)
        wait_until(lambda: has_ended(server))
        assert runs_on(emulator) and not os.listdir("tmp")


@pytest.mark.parametrize("state, way", [each for each in ENDS if each[1] != "detach"]
                         if IS_LARGE else [("stopped", "disconnect"), ("running", signal.SIGKILL)])
def test_a_launched_emulator_ends_with_gdb(errands, state, way):
    with Console("--", rvjit(), errands, "spin") as gdb:
        server = only_child(gdb.pid)
        emulator = only_child(server)
        if way == signal.SIGKILL:
            assert "[guest]" in gdb.ask("emulator bt")  # It makes temporary files.
        set_traps(gdb, state)
        if state == "running":
            await_hits(emulator)
        end(gdb, way)
        wait_until(lambda: has_ended(server) and has_ended(emulator))
        assert not os.listdir("tmp")


def test_a_launched_emulator_runs_on_after_a_detach(errands):
    with Server("socket", "--", rvjit(), errands, "spin") as server:
        with Client(server, errands) as gdb:
            set_traps(gdb, "stopped")
            assert "detached" in gdb.ask("detach")
            assert server.process.wait(PATIENCE) == 0
            Path("enough").touch()
            server.expect(RESULT)


class Client(Console):
    """A plain gdb on `jitsym serve`."""

    def __init__(self, server, guest):
        Program.__init__(self, [need("gdb-multiarch"), "-q", "-nx", guest, "-ex",
                                f"target remote {server.address}"], on_terminal=True)
        self.until_prompt()


@pytest.mark.parametrize("state", ["stopped", "running"])
@pytest.mark.parametrize("way", [signal.SIGINT, signal.SIGKILL])
def test_an_attached_emulator_runs_on_however_the_command_ends(errands, state, way):
    with spinning(errands) as emulator, Server("./socket", "--pid", emulator.pid) as server:
        with Client(server, errands) as gdb:
            set_traps(gdb, state)
            if state == "running":
                await_hits(emulator.pid)
            os.kill(server.pid, way)
            server.finish()
            assert runs_on(emulator) and not os.listdir("tmp") and not os.path.exists("socket")


@pytest.mark.parametrize("victim", ["command", "tracer"])
def test_a_launched_emulator_ends_with_the_server(errands, victim):
    with Server("socket", "--", rvjit(), errands, "spin") as server:
        tracer = only_child(server.pid)
        emulator = only_child(tracer)
        os.kill(tracer if victim == "tracer" else server.pid, signal.SIGKILL)
        server.finish()
        wait_until(lambda: has_ended(emulator))
        assert not os.path.exists("socket") and not os.listdir("tmp")


def is_idle(tracer):
    """It then waits with no time-out, which is the third argument of poll() and of ppoll()."""
    number, endless = ("73", "0x0") if HOST == "aarch64" else ("7", "ffffffff")
    call = Path(f"/proc/{tracer}/syscall").read_text().split()
    return call[0] == number and call[3].endswith(endless)


@pytest.mark.parametrize("last", ["frame", "stepi", "next"] if IS_LARGE else ["next"])
def test_an_attached_emulator_survives_the_death_of_an_idle_tracer(errands, last):
    with spinning(errands) as emulator, Console("--pid", emulator.pid) as gdb:
        tracer = only_child(gdb.pid)
        set_traps(gdb, "stopped")
        gdb.ask(last)
        assert "[guest]" in gdb.ask("emulator bt") and os.listdir("tmp")
        wait_until(lambda: is_idle(tracer))
        os.kill(tracer, signal.SIGKILL)
        assert runs_on(emulator)
        wait_until(lambda: not os.listdir("tmp"))


# What it says


def refusal(*words, before=(), **variables):
    result = run([*before, jitsym(), *words], None, **variables)
    assert result.returncode > 0 and result.stderr.count("\n") == 1, result.stderr
    return result.stderr


def test_a_missing_gdb(errands):
    assert "apt install gdb-multiarch" in refusal("debug", "--", rvjit(), errands, PATH="/missing")


def test_a_refused_ptrace(errands):
    with spinning(errands) as emulator, Server("socket", "--pid", emulator.pid):
        assert "under no other debugger" in refusal("debug", "--pid", emulator.pid)
    assert "there is no process" in refusal("debug", "--pid", emulator.pid)


def test_an_emulator_without_a_machine():
    with Waiting(scriptjit("add 0 wait"), JITSYM="records") as emulator:
        assert "man jitsym_set_machine" in refusal("debug", "--pid", emulator.pid)


def test_a_program_without_the_library():
    assert "has not loaded libjitsym; name the emulator" in refusal("debug", "--", "true")
    assert "/%s%n: No such file" in refusal("debug", "--", "./%s%n")
    with Program([sys.executable, "-uc", "print('ready'); input()"]) as program:
        program.expect("ready")
        assert "has not loaded libjitsym" in refusal("debug", "--pid", program.pid)
        program.send("\n")
        assert program.finish() == 0


def test_an_emulator_that_refuses_its_arguments():
    result = run([jitsym(), "debug", "--", rvjit()], 1)
    assert "usage: rvjit" in result.stderr
    assert "the emulator has exited with status 2 before" in result.stderr


def test_an_emulator_with_its_outputs_off():
    with Waiting(scriptjit("add 0 wait")) as emulator:
        assert "run it with JITSYM=records" in refusal("debug", "--pid", emulator.pid)


def test_a_library_of_another_version(errands):
    shutil.copy(rvjit(), "other")
    run([need("gdb"), "-q", "-nx", "-batch", "--write", "other", "-ex",
         "set var jitsym_gdb_link.version += 1"])
    assert "another version of libjitsym" in refusal("debug", "--", "./other", errands)


def test_bad_cores(errands):
    with Waiting(scriptjit("add 0 wait"), JITSYM="records") as emulator:
        run([need("gdb"), "-q", "-nx", "-batch", "-p", emulator.pid, "-ex", "gcore whole"])
    assert "declared no machine" in refusal("debug", "--core", "whole")
    assert "No such file" in refusal("debug", "--core", "missing")
    assert "not a core" in refusal("debug", "--core", errands)
    for size in os.path.getsize("whole") // 2, 5000, 100, 10, 0:
        os.truncate("whole", size)
        assert re.search("cut short|not a core|empty", refusal("debug", "--core", "whole"))


def test_a_registers_name_is_never_markup(errands):
    name = "a'/><reg&\"%n"
    Path("trace").write_text(f"register {name} ffff 8\nguest {errands} 0\n"
                             "set 0 2a00000000000000\nrun 10000\n")
    output = debug_target(["info all-registers"], "--", built("tests/support/replayjit"), "trace",
                          "0")
    assert re.search(rf"^{re.escape(name)} +0x2a\s", output, re.M), output


def test_a_path_is_never_a_command(errands):
    """A redirection goes through a shell, and paths go into commands for gdb."""
    folder = Path("a\nshell touch ran\n`touch ran` $(touch ran) '\" %n").absolute()
    folder.mkdir()
    shutil.copy(errands, folder / "guest")
    emulator = shutil.copy(rvjit(), "`touch ran`;'$(touch ran)")
    output = debug_target(["break square", "run", "emulator bt", "delete", f"run {errands} > out"],
                          "--", f"./{emulator}", folder / "guest")
    assert "[guest] square (number=1)" in output and RESULT in Path("out").read_text()
    assert not os.path.exists("ran")
