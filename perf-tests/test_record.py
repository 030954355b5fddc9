"""jitsym record."""
import os
import pty
import signal
import subprocess
import time
from pathlib import Path

import pytest

from testlib.profiler import SAMPLING, perf, report
from testlib.tools import Waiting, environment, in_namespaces, jitsym, run, scriptjit

BUSY = "spin 100000000 add-and-run 0"
RUNS_ON = "add 0 spin 100000000 run 0 start-runner 0 wait"


def record_command(*arguments):
    perf()
    return [jitsym(), "record", *SAMPLING, *map(str, arguments)]


def top_symbol(path="perf.data"):
    return report(path, "sym")[0][1]


def test_one_command_gives_a_named_profile():
    result = run(record_command("--", *scriptjit(BUSY)))
    assert result.stdout == "script done\n" and "jitsym:" not in result.stderr
    assert top_symbol() == "block_0"


@pytest.mark.parametrize("option", [["-o", "a b.data"], ["--output=a b.data"], ["-go", "a b.data"]])
def test_another_output(option):
    run(record_command(*option, "--", *scriptjit(BUSY)))
    assert top_symbol("a b.data") == "block_0" and not Path("perf.data").exists()


def test_an_older_recording_keeps_its_names():
    run(record_command("--", *scriptjit(BUSY)))
    run(record_command("--", *scriptjit("spin 100000000 add-and-run 7")))
    assert (top_symbol("perf.data.old"), top_symbol()) == ("block_0", "block_7")


def test_the_programs_status_and_options_pass_through():
    assert run(record_command("--", "sh", "-c", 'echo "$@"; exit 7', "sh", "-o", "-z"),
               7).stdout == "-o -z\n"


@pytest.mark.parametrize("end, number", [("crash-in 0", signal.SIGSEGV), ("kill", signal.SIGKILL)])
def test_a_program_that_dies(end, number):
    run(record_command("--", *scriptjit(f"{BUSY} {end}")), 128 + number)
    assert top_symbol() == "block_0"


@pytest.mark.parametrize("to_group", [False, True])
def test_ctrl_c(to_group):
    with Waiting(record_command("--", *scriptjit(RUNS_ON)), own_group=True) as recorder:
        (os.killpg if to_group else os.kill)(recorder.process.pid, signal.SIGINT)
        assert recorder.process.wait(60) in (128 + signal.SIGINT, 128 + signal.SIGTERM)
    assert top_symbol() == "block_0"


@pytest.mark.parametrize("words", ["jitdump", "jitdump,mapped"])
def test_a_running_process(words):
    with Waiting(scriptjit(RUNS_ON), JITSYM=words) as process:
        run(record_command("-p", process.pid, "--", "sleep", "0.3"))
    assert top_symbol() == "block_0"


def test_a_running_process_without_a_dump():
    with Waiting(scriptjit("wait")) as process:
        assert "start it with JITSYM=jitdump" in run(record_command("-p", process.pid), 1).stderr


def test_a_noexec_folder():
    os.mkdir("dumps")
    run(in_namespaces("mount -t tmpfs -o noexec none dumps",
                      record_command("--", *scriptjit(BUSY))),
        JITSYM="dir=dumps")
    assert top_symbol() == "block_0"


@pytest.mark.parametrize("option", ["-z", "--threads", "-krealtime", "-o-"])
def test_options_that_cannot_work_are_refused_at_once(option):
    run(record_command(option, "--", "touch", "ran"), 2)
    assert os.listdir() in ([], [".debug"])


def test_perf_is_missing_or_not_permitted():
    assert "not installed" in run([jitsym(), "record", "true"], 127, PERF="no-such-perf").stderr
    run(record_command("--", "true"))
    assert "perf_event_paranoid" in run([jitsym(), "record", "true"], 1, PERF="false").stderr


def test_progress_shows_on_a_terminal_only():
    run(scriptjit("add 0-199999"), JITSYM="jitdump,mapped")
    command = [jitsym(), "dump", "--summary", *Path().glob("*.dump")]
    terminal, its_end = pty.openpty()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=its_end,
                          env=environment()) as process:
        # Long work, however fast the machine.
        for _ in range(12):
            time.sleep(0.002)
            process.send_signal(signal.SIGSTOP)
            time.sleep(0.2)
            process.send_signal(signal.SIGCONT)
    os.write(its_end, b"end")
    assert b"reading the dump: " in os.read(terminal, 4096)
    assert subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE).stderr == b""
    command[-1].unlink()
