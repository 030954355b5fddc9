"""`jitsym debug` on a real terminal, and what it hands to the emulator that it starts."""
import os
import re
import shutil
import termios
from pathlib import Path

import pytest
from support.conversations import (RESULT, Console, Server, build_with_libc, exchange, only_child,
                                   packet, reply_on, status_of, wait_until)
from support.debug import debug
from support.debugger import tried, values
from support.guests import line_of
from support.oracle import IS_LARGE
from support.tools import jitsym, run, rvjit

ODD_WORDS = ["two words", "", "it's", '"quoted"', "back\\slash", "$HOME", "*", ">file", "<", "a;b",
             "tab\there", "new\nline", "żółć", "--", "-ex", ""]


def after_shell(command, *emulator):
    return ["sh", "-c", f'{command}; exec "$@"', "sh", *emulator]


def arguments_in(output):
    return re.findall(r"^argument \[(.*?)\]$", output, re.M | re.S)


def test_the_emulator_gets_the_input_and_ctrl_c_stops_a_read(errands):
    with Console("--", rvjit(), errands, "read") as gdb:
        gdb.send("continue\n")
        gdb.expect("reading")
        emulator = only_child(only_child(gdb.pid))
        wait_until(lambda: status_of(emulator, "State") == "S")
        assert "SIGINT" in gdb.interrupt()
        assert "repeat_line" in gdb.ask("bt")
        gdb.send("continue\n")
        gdb.expect("Continuing")
        output = gdb.ask("a line for the guest")
        assert "got a line for the guest" in output and "exited normally" in output


def test_ctrl_c_stops_a_loop_and_never_reaches_the_emulator(errands):
    with Console("--", rvjit(), errands, "spin") as gdb:
        gdb.send("continue\n")
        gdb.expect("spinning")
        assert "SIGINT" in gdb.interrupt()
        assert " spin ()" in gdb.ask("bt")
        assert "Quit" in gdb.interrupt()
        Path("enough").touch()
        output = gdb.ask("continue")
        assert RESULT in output and "exited normally" in output


def test_ctrl_c_stops_a_long_next(errands):
    with Console("--", rvjit(), errands, "linger") as gdb:
        gdb.ask(f"tbreak {line_of('errands.c', 'one line')}")
        gdb.ask("continue")
        emulator = only_child(only_child(gdb.pid))
        for _ in range(5):
            gdb.ask("frame function linger")
            before = int(status_of(emulator, "voluntary_ctxt_switches"))
            gdb.send("next 1000000\n")
            wait_until(lambda: int(status_of(emulator, "voluntary_ctxt_switches")) > before + 200)
            assert re.search("SIGINT|Quit", gdb.interrupt())
            assert "SIGINT" not in gdb.ask("stepi")


@pytest.mark.parametrize("is_shown", [False, True])
def test_a_ctrl_c_that_crosses_a_stop_counts_unless_the_user_sees_that_stop(errands, is_shown):
    """gdb reads the list of threads when it shows a stop, and not between steps of its own."""
    with Server("socket", "--", rvjit(), errands) as server, server.connect() as connection:
        assert exchange(connection, b"vCont;s").startswith("T05")
        connection.sendall(b"\x03")
        if is_shown:
            exchange(connection, b"qXfer:threads:read::0,1000")
        connection.sendall(packet(b"vCont;c"))
        assert reply_on(connection)[:3] == ("W00" if is_shown else "T02")


def is_raw(gdb):
    return not termios.tcgetattr(gdb.input)[1] & termios.OPOST


def test_the_emulator_and_gdb_each_keep_their_modes(errands):
    with Console("--", *after_shell("stty raw -echo", rvjit(), errands, "spin")) as gdb:
        for _ in range(2):
            assert not is_raw(gdb)
            assert "print 6 * 7\n$" in gdb.ask("print 6 * 7")
            gdb.send("continue\n")
            wait_until(lambda: is_raw(gdb) and termios.tcgetattr(gdb.input)[3] & termios.ISIG)
            assert "SIGINT" in gdb.interrupt()


@pytest.mark.parametrize("command", ["run", "start"])
def test_the_first_run_asks_nothing_and_starts_nothing(errands, command):
    with Console("--", *after_shell("echo >>starts", rvjit(), errands)) as gdb:
        gdb.ask("break conclude")
        assert re.search(r"reakpoint \d, (conclude|main)", gdb.ask(command))
        assert Path("starts").read_text() == "\n"
        gdb.send("run\n")
        gdb.expect(r"from the beginning\? \(y or n\) ")
        assert "Breakpoint 1, conclude" in gdb.ask("y")
        assert Path("starts").read_text() == "\n\n"


if IS_LARGE:
    def test_a_run_waits_for_an_emulator_that_is_slow_to_start(errands):
        """gdb's own patience is three times two seconds."""
        slow_again = "test ! -e started || sleep 7; touch started"
        assert debug(["run", "run"], after_shell(slow_again, rvjit(), errands)).count(RESULT) == 2


def test_odd_arguments_survive_each_run(errands):
    output = debug(["run", "run"], [rvjit(), errands, "show", *ODD_WORDS])
    assert arguments_in(output) == ODD_WORDS * 2
    assert not Path("file").exists()


def test_settings_apply_to_the_emulator(errands):
    Path("a földer").mkdir()
    Path("a földer/marker").touch()
    output = debug([f"set args {errands} show 'a b' \"\" c", "run",
                    "set environment ERRAND=x = y", "set cwd a földer", f"run {errands} show d",
                    "unset environment ERRAND", "set cwd", "run"],
                   [os.path.relpath(rvjit()), errands], ERRAND="inherited")
    assert arguments_in(output) == ["a b", "", "c", "d", "d"]
    assert re.findall(r"variable \[(.*)\]", output) == ["inherited", "x = y", "unset"]
    assert re.findall(r"marker \[(.*)\]", output) == ["absent", "present", "absent"]


def test_run_redirects(errands):
    Path("in put").write_text("from a file\n")
    shutil.copy("in put", "input")
    output = debug([f"run {errands} read < 'in put' > out", f"run {errands} read <input >>out",
                    tried(f"run {errands} read < missing"), tried("set cwd missing"), tried("run"),
                    "set cwd", f"run {errands} show > 'o u t' 2>&1"], [rvjit(), errands])
    assert Path("out").read_text() == f"reading\ngot from a file\n{RESULT}\n" * 2
    assert RESULT in Path("o u t").read_text() and RESULT not in output
    assert "cannot open missing" in output and "cannot enter missing" in output


def test_a_shell_reads_the_arguments_that_were_set(errands):
    Path("one.txt").touch()
    output = debug([f"set args {errands} show *.txt '>kept' $((6 * 7)) >out", "run"],
                   [rvjit(), errands])
    assert all(word in Path("out").read_text() for word in ("one.txt", ">kept", "42")), output
    assert not Path("kept").exists()


def test_an_argument_that_has_lost_its_quotes_overwrites_no_file(errands):
    Path("kept").write_text("precious")
    output = debug([tried(f"run {errands} show '>kept'"), "echo @again\\n", "run"],
                   [rvjit(), errands])
    refusal, _, second_run = output.partition("@again")
    assert "not clear that kept is to be overwritten" in refusal and ">kept" in second_run
    assert Path("kept").read_text() == "precious"


def test_a_guest_that_is_rebuilt_before_the_first_run():
    for name, lines in ("guest", ""), ("newer", "int other(void) { return 2; }\n"):
        Path(f"{name}.c").write_text(f'{lines}const char *word = "{name}";\nint main(void) {{}}\n')
        build_with_libc(f"{name}.c", name)
    # gdb compares the times of a file in whole seconds.
    os.utime("guest", (1, 1))
    output = debug(["break main", "shell mv newer guest", "run", "print word"], [rvjit(), "guest"])
    assert values(output)[0].endswith('"newer"') and "newer.c:3" in output


def test_paths_with_spaces_and_other_letters(errands):
    folder = Path("a 'földer' $(x) \"&<").absolute()
    folder.mkdir()
    shutil.copy(errands, folder / "güest 1")
    shutil.copy(rvjit(), folder / "emu lator")
    output = debug(["break square", "run", "emulator bt", "run", "print number"],
                   [folder / "emu lator", folder / "güest 1"])
    assert values(output) == ["1"] and re.search(r"\[guest\] square(.|\n)* main \(argc", output)


def batch(*words, status=0, **variables):
    return run([jitsym(), "debug", "-q", "-nx", "-batch", *words], status, merge_output=True,
               **variables).stdout


@pytest.mark.parametrize("name", ["long " * 40, "missing"], ids=["long", "missing"])
def test_any_tmpdir_will_do(errands, name):
    Path("long " * 40).mkdir()
    output = batch("-ex", "break square", "-ex", "continue", "-ex", "emulator bt", "--", rvjit(),
                   errands, TMPDIR=os.path.abspath(name))
    assert "[guest] square (number=1)" in output
    assert not os.listdir("long " * 40)


def test_options_reach_gdb_in_all_their_spellings(errands):
    Path("--pid").write_text("print 7\n")
    Path("-c").mkdir()
    output = batch("--init-eval-command=print 1", "-iex", "print 2", "-ex", "print 3",
                   "--ex=print 4", "-eval-command", "print 5", "--eval", "print 6", "-x", "--pid",
                   "--command=--pid", "-d", "-c", "--directory", "-c", "-l", "10", "--nh",
                   "-ex", "show directories", "-ex", "continue", "--args", rvjit(), errands)
    assert values(output) == list("12345677") and "/-c:" in output and RESULT in output


def test_gdbs_exit_status_is_ours(errands):
    batch("-ex", "quit 3", "--", rvjit(), errands, status=3)
    assert "unrecognized option" in batch("--no-such", "--", rvjit(), errands, status=1)
