"""Each kind of client breaks, steps and shows a variable. docs/ide.md has their commands."""
import json
import os
import re
from pathlib import Path

import pytest
from support.console import console, mips_guest_of
from support.conversations import RESULT, Adapter, MachineInterface, Program, Server
from support.debugger import values
from support.guests import line_of
from support.tools import GUESTS, SOURCE, jitsym, need, run, rvjit

ADDING = line_of("errands.c", "adding")
MI_RECORD = re.compile(r'\d*[\^*=+][a-z-]+(,.*)?|[~@&]".*"|\(gdb\) ')


class Machine(MachineInterface):
    def leave(self):
        """Returns what the emulator has written."""
        self.ask("-gdb-exit", "exit")
        assert self.finish() == 0
        assert all(map(MI_RECORD.fullmatch, self.text.splitlines())), self.text
        return "".join(json.loads(each) for each in re.findall(r"^@(.*)", self.text, re.M))

    def break_step_and_show(self, start):
        self.ask(f"-break-insert -t -f -c number==7 errands.c:{ADDING}")
        assert f'line="{ADDING}"' in self.until_stop(start)
        assert 'func="square"' in self.until_stop("-exec-step")
        self.until_stop("-exec-next")
        assert 'name="product",value="49"' in self.ask("-stack-list-variables --all-values")
        assert 'func="main"' in self.ask("-stack-list-frames")


def debug_by_mi(*words):
    need("gdb-multiarch")
    return Machine([jitsym(), "debug", "-q", "-nx", *words])


@pytest.mark.parametrize("options, start", [([], "-exec-continue"), ([], "-exec-run"),
                                            (["--wait-for-run"], "-exec-run")])
def test_mi(errands, options, start):
    emulator = ["sh", "-c", 'echo once; echo >>starts; exec "$@"', "sh", rvjit(), errands, "spin"]
    with debug_by_mi("--interpreter=mi2", *options, "--", *emulator) as gdb:
        gdb.ask("-gdb-set mi-async on")
        gdb.break_step_and_show(start)
        for _ in range(3):
            gdb.ask("-exec-continue", "running")
            assert 'value="42"' in gdb.ask("-data-evaluate-expression 6*7")
            assert 'signal-name="SIGINT"' in gdb.until_stop("-exec-interrupt", "done")
        Path("enough").touch()
        assert "exited-normally" in gdb.until_stop("-exec-continue")
        assert gdb.leave() == f"once\nspinning\n{RESULT}\n"
    assert Path("starts").read_text() == "\n"


def test_mi_on_a_running_emulator(errands):
    with Program([rvjit(), errands, "spin"]) as emulator:
        emulator.expect("spinning")
        with debug_by_mi("-i=mi", "--pid", emulator.pid) as gdb:
            gdb.ask("-gdb-set mi-async on")
            gdb.break_step_and_show("-exec-continue")
            gdb.ask("-exec-continue", "running")
            assert 'signal-name="SIGINT"' in gdb.until_stop("-exec-interrupt", "done")
            assert gdb.leave() == ""


def test_the_emulator_takes_none_of_the_input_of_mi(errands):
    with debug_by_mi("-i", "mi", "--", rvjit(), errands, "read") as gdb:
        gdb.send("-exec-run\n8-data-evaluate-expression 6*7\n")
        gdb.expect(r'^8\^done,value="42"')
        assert gdb.leave() == f"reading\ngot nothing\n{RESULT}\n"


@pytest.mark.parametrize("by_option", [False, True])
def test_the_emulator_gets_the_terminal_that_an_ide_names(errands, by_option):
    ours, its = os.openpty()
    options = ["--tty", os.ttyname(its)] if by_option else []
    with debug_by_mi("-i=mi", *options, "--", rvjit(), errands, "read") as gdb:
        if not by_option:
            gdb.ask(f"-inferior-tty-set {os.ttyname(its)}")
        os.write(ours, b"typed\n")
        assert "exited-normally" in gdb.until_stop("-exec-run")
        assert gdb.leave() == ""
    shown = b""
    os.close(its)
    while RESULT.encode() not in shown:
        shown += os.read(ours, 1000)
    os.close(ours)
    assert b"got typed" in shown


@pytest.mark.parametrize("kind", ["remote", "extended-remote"])
@pytest.mark.parametrize("where", ["a socket", "0"], ids=["socket", "port"])
def test_plain_gdb(errands, kind, where):
    commands = ["break square if number == 7", "continue", "next", "print product", "delete",
                "continue"]
    if kind == "extended-remote":
        commands += ["break square", "run", "print number"]
    with Server(where, "--", rvjit(), errands, "show", "kept") as server:
        output = run([need("gdb-multiarch"), "-q", "-nx", "-batch", "-ex", "set sysroot /", "-ex",
                      "set remotetimeout 600", "-ex", f"target {kind} {server.address}",
                      *(f"-ex={each}" for each in commands)], merge_output=True).stdout
        assert values(output) == ["49", "1"][:1 + ("run" in commands)], output
        assert server.finish() == 0 and RESULT in server.text
        assert server.text.count("[kept]") == 1 + ("run" in commands)


def documented(name, **texts):
    """The configuration of that name in the manual's launch.json."""
    text = re.search(r"```json\n(.*?)```", (SOURCE / "docs" / "ide.md").read_text(), re.S)[1]
    for old, new in {"${workspaceFolder}/guest": texts["guest"], "2345": texts["port"],
                     "${workspaceFolder}": os.getcwd()}.items():
        text = text.replace(old, new)
    [found] = [each for each in json.loads(text)["configurations"] if each["type"] == name]
    return found


def port_of(server):
    return server.address.partition(":")[2]


def test_the_commands_of_the_c_extension_for_vs_code(errands):
    """They follow DebuggedProcess.cs of MIEngine, on which that extension is built."""
    with Server("0", "--", rvjit(), errands) as server:
        settings = documented("cppdbg", guest=errands, port=port_of(server))
        with Machine([need(Path(settings["miDebuggerPath"]).name), "-q", "-nx", "-i=mi"]) as gdb:
            gdb.ask("-gdb-set mi-async on")
            for each in settings["setupCommands"]:
                gdb.ask(each["text"])
            gdb.ask(f"-environment-cd {settings['cwd']}")
            gdb.ask(f"-file-exec-and-symbols {settings['program']}")
            gdb.ask("-break-insert main")
            gdb.ask(f"-target-select remote {settings['miDebuggerServerAddress']}", "connected")
            assert 'func="main"' in gdb.until_stop("-exec-continue")
            gdb.break_step_and_show("-exec-continue")
            assert "exited-normally" in gdb.until_stop("-exec-continue")
            gdb.leave()
        assert server.finish() == 0 and RESULT in server.text


@pytest.fixture(params=["rvjit", "console"])
def case(request, errands):
    """The emulator's command, and the file and line that set `addend` to `number` squared."""
    if request.param == "rvjit":
        return [rvjit(), errands], GUESTS / "errands.c", ADDING
    guest = mips_guest_of("int sum = 0; for (int number = 1; number <= 100; number++) {\n"
                          "int addend = number * number;\nsum += addend; }\n"
                          "return sum != 338350;")
    return [console(), guest], Path("guest.c").absolute(), 3


@pytest.mark.parametrize("where", ["socket", "0"], ids=["socket", "port"])
def test_lldb(case, where):
    emulator, source, line = case
    with Server(where, "--", *emulator) as server:
        connect = (f"gdb-remote {server.address}" if where == "0" else
                   f"process connect unix-connect://{os.path.abspath(where)}")
        commands = ["platform select remote-linux", f"target create {emulator[1]}", connect,
                    f"breakpoint set -f {source.name} -l {line} -i 6", "continue", "next",
                    "frame variable addend", "bt", "breakpoint delete 1", "continue"]
        output = run([need("lldb-19"), "-x", "-b", *(w for each in commands for w in ("-o", each))],
                     merge_output=True).stdout
        assert "addend = 49" in output and "`main" in output, output
        assert "exited with status = 0" in output and server.finish() == 0


def await_stop(adapter, reason):
    """On a busy machine lldb-dap tells of the stop at its attach late, and with no reason."""
    while (stop := adapter.take(event="stopped")["body"]).get("reason") != reason:
        pass
    return stop


def break_step_and_show(adapter, source, line, request, arguments):
    adapter.ask("initialize", adapterID="test", linesStartAt1=True, columnsStartAt1=True)
    started = adapter.post(request, **arguments)
    adapter.take(event="initialized")
    place = {"path": str(source)}
    adapter.ask("setBreakpoints", source=place,
                breakpoints=[{"line": line, "condition": "number == 7"}])
    adapter.ask("configurationDone")
    adapter.answer_to(started)
    if "target" in arguments:  # gdb stays stopped after it has attached, and lldb goes on.
        adapter.ask("continue", threadId=1)
    stop = await_stop(adapter, "breakpoint")
    adapter.ask("next", threadId=stop["threadId"])
    await_stop(adapter, "step")
    frame = adapter.ask("stackTrace", threadId=stop["threadId"])["stackFrames"][0]
    assert frame["line"] == line + 1
    [scope] = [each for each in adapter.ask("scopes", frameId=frame["id"])["scopes"]
               if each["name"] == "Locals"]
    variables = adapter.ask("variables", variablesReference=scope["variablesReference"])
    assert ("addend", "49") in [(each["name"], each["value"]) for each in variables["variables"]]
    adapter.ask("setBreakpoints", source=place, breakpoints=[])
    adapter.ask("continue", threadId=stop["threadId"])
    assert adapter.take(event="exited")["body"]["exitCode"] == 0


def test_lldb_dap(case):
    emulator, source, line = case
    with Server("0", "--", *emulator) as server, Adapter([need("lldb-dap-19")]) as adapter:
        settings = documented("lldb-dap", guest=emulator[1], port=port_of(server))
        break_step_and_show(adapter, source, line, settings["request"], settings)


# gdb 13 has no DAP, so these exist only where a newer gdb-multiarch is named.
if NEWER_GDB := os.environ.get("JITSYM_NEWER_GDB"):
    def test_gdb_dap_on_the_server(case):
        emulator, source, line = case
        with Server("0", "--", *emulator) as server:
            with Adapter([NEWER_GDB, "-q", "-nx", "-i=dap"]) as adapter:
                break_step_and_show(adapter, source, line, "attach",
                                    {"program": emulator[1], "target": server.address})

    def test_gdb_dap_in_jitsym_debug(case):
        emulator, source, line = case
        with Adapter([jitsym(), "debug", "-q", "-nx", "-i=dap", "--", *emulator],
                     GDB=NEWER_GDB) as adapter:
            break_step_and_show(adapter, source, line, "launch", {})
