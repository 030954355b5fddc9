"""jitsym record."""
import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import jitdump
from support.profiler import SAMPLING, perf, report
from support.tools import Waiting, environment, in_namespaces, jitsym, need, run, scriptjit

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


@pytest.mark.parametrize("dashes", [["--"], []])
def test_the_programs_status_and_options_pass_through(dashes):
    Path("own").write_text("precious")
    words = ["-o", "own", "-z", "--by-block", "--help", "--", "-p", "1"]
    result = run(record_command(*dashes, "sh", "-c", 'echo "$@"; exit 7', "sh", *words), 7)
    assert result.stdout.split() == words and Path("own").read_text() == "precious"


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


def test_a_running_thread():
    with Waiting(scriptjit(RUNS_ON), JITSYM="jitdump") as process:
        runner = max(map(int, os.listdir(f"/proc/{process.pid}/task")), key=process.pid.__ne__)
        assert "--synth" in run(record_command("-t", runner, "--synth=task"), 2).stderr
        run(record_command("-t", runner, "sleep", "0.3"))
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


@pytest.mark.parametrize("option", [
    "-z", "-qz", "--threads", "--kcore", "-krealtime", "--no-clockid", "-o-", "-o/dev/null", "-o.",
    "--switch-output=1s", "--switch-output-event=dummy", "--timestamp-filename", "--timestamp-f",
    "--no-timestamp", "--overwrite", "--tail-synthesize", "--off-cpu", "-S", "--aux-sample",
    "-ecpu-clock/time=0/", "-ecpu-clock/overwrite/", "-eintel_pt//",
    "--unheard-of", "-X"])
def test_options_that_cannot_work_are_refused_at_once(option):
    assert run(record_command(option, "touch", "ran"), 2).stderr.startswith("jitsym: record: ")
    assert os.listdir() in ([], [".debug"])


@pytest.mark.parametrize("options", [
    "--per-thread", "--no-inherit", "--delay 1", "--buildid-mmap", "--buildid-all", "--aio",
    "--synth no", "--sample-identifier --sample-cpu", "-d --data-page-size --code-page-size",
    "-I --user-regs", "-R -W --transaction", "--no-period", "-s", "--switch-events",
    "--timestamp-boundary --running-time", "-m 64 --max-size 100M --by-block"])
def test_options_that_change_the_samples(options):
    assert "jitsym:" not in run(record_command(*options.split(), *scriptjit(BUSY))).stderr
    assert top_symbol() == "block_0"


@pytest.mark.parametrize("options, has_stacks", [
    ([], False), (["-g"], True), (["--call-graph", "fp"], True), (["--call-graph=dwarf"], False),
    (["--call-graph=fp,defer"], False)])
def test_it_asks_for_guest_callers_where_perf_can_record_them(options, has_stacks):
    result = run(record_command(*options, "sh", "-c", "echo $JITSYM"))
    assert ("stacks" in result.stdout) == has_stacks
    assert ("no guest callers" in result.stderr) == ("defer" in "".join(options))


def test_it_knows_which_of_perfs_options_take_a_value():
    """Each either passes, and the program's -o stays the program's, or is refused by name."""
    listing = run([perf(), "record", "-h"], None).stderr
    found = re.findall(r"^ +(?:(-\w),? )?(--[\w-]+)?( <)?", listing, re.M)
    words = [[name, *(["all"] if value else [])]
             for *names, value in found for name in names if name]
    assert len(words) > 90
    for option in words:
        result = run([jitsym(), "record", *option, "program", "-o", "own"], None, PERF="echo")
        passed = result.stdout.endswith(f" {' '.join(option)} -- program -o own\n")
        assert passed or re.search("leave|another clock|process all", result.stderr), option


def test_a_dry_run_is_no_failure():
    assert "jitsym:" not in run(record_command("--dry-run", "true")).stderr


def test_an_output_that_is_a_link_stays_one():
    os.symlink("real.data", "perf.data")
    run(record_command(*scriptjit(BUSY)))
    assert Path("perf.data").is_symlink() and top_symbol("real.data") == "block_0"


def test_signals_that_were_ignored_reach_the_program_as_under_perf():
    ignoring = ["env", "--ignore-signal=HUP,INT,QUIT,USR1,PIPE,CHLD"]
    # The missing file gives an exit status, which must arrive although SIGCHLD is ignored.
    program = ["grep", "-h", "^Sig[IB]", "/proc/self/status", "missing"]
    plain = run([*ignoring, perf(), "record", *SAMPLING, "-o", "plain.data", *program], 2).stdout
    ours = run([*ignoring, *record_command(*program)], 2).stdout
    standard_signals = [[int(mask, 16) & 0x7FFFFFFF for mask in text.split()[1::2]]
                        for text in (ours, plain)]
    assert standard_signals[0] == standard_signals[1] != [0, 0]


def test_under_nohup_a_hang_up_ends_nothing():
    command = ["nohup", *record_command(*scriptjit(f"wait {BUSY}"))]
    with Waiting(command, own_group=True) as recorder:
        os.killpg(recorder.process.pid, signal.SIGHUP)
        recorder.resume()
        assert recorder.process.wait(60) == 0
    assert top_symbol() == "block_0"


def test_children_write_only_their_own_blocks_and_keep_every_name():
    # Each process runs what its parent added, which its parent then replaces.
    script = "renamed 1 add 0-9999 fork spin 50000000 run 0 add 10000 fork run 10000 " \
             "generation 1 add-and-run 0"
    assert "jitsym:" not in run(record_command(*scriptjit(script))).stderr.replace(
        "jitsym: block_0_v1 at", "")
    counts = sorted(len(jitdump.loads(path)) for path in Path().glob("*.dump"))
    assert counts == [1, 1, 2, 10002]
    rows = report("perf.data", "pid,sym")
    processes = {name: {pid for _, pid, symbol in rows if symbol == name}
                 for name in ("block_0_v0", "block_10000_v0", "block_0_v1")}
    assert [len(pids) for pids in processes.values()] == [2, 4, 4]


def test_a_grandchild_of_a_child_without_a_dump_keeps_its_names():
    run(record_command(*scriptjit("add 0 fork fork spin 50000000 run 0")))
    assert len(list(Path().glob("*.dump"))) == 1
    assert sum(symbol == "block_0" for *_, symbol in report("perf.data", "pid,sym")) == 4


def test_perf_is_missing_or_fails():
    assert "not installed" in run([jitsym(), "record", "true"], 127, PERF="no-such-perf").stderr
    run(record_command("--", "true"))
    assert run([jitsym(), "record", "true"], 1, PERF="false").stderr == \
        "jitsym: perf made no recording, and ended with status 1\n"


def test_perf_is_not_permitted():
    forbidding = [need("strace"), "-o", "trace", "-e", "inject=perf_event_open:error=EACCES"]
    result = run([*forbidding, jitsym(), "record", "true"], 1, PERF="false")
    assert "perf_event_paranoid" in result.stderr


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


def names_in(dump):
    return [load.name for load in jitdump.loads(dump)]


def blocks(first, end):
    return [f"block_{number}" for number in range(first, end)]


def test_a_kill_loses_no_block():
    run(record_command("--", *scriptjit(f"add 1-4999 {BUSY} kill")), 128 + signal.SIGKILL)
    assert names_in(jitdump.only_dump()) == [*blocks(1, 5000), "block_0"]
    assert top_symbol() == "block_0"


def test_nor_do_execs_and_killed_children_that_share_the_memory_in_turn():
    killed = " ".join(scriptjit("add 0-9 exec add 10-19 kill"))
    run(record_command("sh", "-c", f"{killed} & {killed}; wait; {killed}; exit 0"))
    assert sorted(map(names_in, Path().rglob("jit-*.dump"))) == \
        [blocks(0, 10)] * 3 + [blocks(10, 20)] * 3


def test_blocks_are_written_in_large_pieces():
    run(record_command(need("strace"), "-o", "calls", *scriptjit("add 0-9999")))
    assert len(names_in(jitdump.only_dump())) == 10000
    assert len(Path("calls").read_text().splitlines()) < 500


def test_the_program_outlives_a_dump_that_is_emptied(capfd):
    with Waiting(record_command("--", *scriptjit("add 0-1999 wait add 2000-9999"))) as recording:
        jitdump.only_dump().write_bytes(b"")
        recording.resume()
        assert recording.process.stdout.read() == "script done\n"
        assert recording.process.wait(60) == 0
    assert re.search("the jitdump is off: .* has cut it short", capfd.readouterr().err)


def test_the_program_outlives_a_full_disk():
    os.mkdir("dumps")
    command = record_command("--", *scriptjit(f"{BUSY} add 1-29999"))
    result = run(in_namespaces("mount -t tmpfs -o size=1m none dumps", command), JITSYM="dir=dumps")
    assert result.stdout == "script done\n" and result.stderr.count("the jitdump is off") == 1
    assert top_symbol() == "block_0"


def test_a_process_that_outlives_the_recording_goes_on_writing():
    os.mkfifo("go")
    daemon = " ".join(scriptjit("add 0-9 wait add 10-19 kill"))
    run(record_command("sh", "-c", f"({daemon}; touch ended) 0<>go >said 2>&1 & "
                                   "until grep -qs waiting said; do sleep 0.05; done"))
    assert names_in(jitdump.only_dump()) == blocks(0, 10)
    Path("go").write_text("\n")
    run(["sh", "-c", "until [ -e ended ]; do sleep 0.05; done"])
    assert names_in(jitdump.only_dump()) == blocks(0, 20)
