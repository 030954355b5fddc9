"""jitsym record --gdb-objects."""
import contextlib
import json
import os
import pty
import re
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

from support import jitdump
from support.gdb_only import HOOK, LOOP_LINE, build_hook_library, build_jit, build_object
from support.profiler import SAMPLING, perf, quietly, report, samples
from support.tools import TIMEOUT, Waiting, environment, jitsym, need, run, scriptjit

NAMES = ("first", "second", "third")
ENOUGH = 40  # samples, of the 120 that `run 30` should get


@pytest.fixture(scope="module")
def built_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gdb_only")
    with contextlib.chdir(folder):
        for name in NAMES:
            build_object(name)
        build_jit("jit", HOOK)
        build_hook_library("libhook.so")
    return folder


@pytest.fixture(autouse=True)
def with_built_files(scratch_folder, built_files):
    shutil.copytree(built_files, ".", dirs_exist_ok=True)


def jit(script):
    return ["./jit", *script.split()]


def plainly(*arguments):
    perf()
    return [jitsym(), "record", *SAMPLING, "-N", *map(str, arguments)]


def watching(*arguments):
    return plainly("--gdb-objects", *arguments)


def record(script, *options):
    """Returns the program's output, once the command has found nothing to complain of."""
    result = run(watching(*options, *jit(script)))
    assert "jitsym:" not in result.stderr
    return result.stdout


def history():
    """The names that the generated code had, in order of time, with "?" for none."""
    names = []
    for sample in samples("perf.data"):
        if re.search(r"jit-code|/tmp/perf-", sample.dso):
            name = sample.symbol if "jit-code" in sample.dso else "?"
            names += [name] if names[-1:] != [name] else []
    return names


def hot_names():
    counts = Counter(sample.symbol for sample in samples("perf.data"))
    return [name for name in NAMES if counts[name] >= ENOUGH]


def dumped_names():
    return [load.name for path in sorted(Path().glob("*.dump")) for load in jitdump.loads(path)]


def status_of(pid, field):
    return re.search(rf"^{field}:\s*(\S+)", Path(f"/proc/{pid}/status").read_text(), re.M)[1]


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_names_and_lines():
    record("load first.o run 30", "-g")
    assert report("perf.data", "sym,srcline")[0][1:] == ("first", f"first.c:{LOOP_LINE}")


def generated_stacks():
    """Each sample's functions, innermost first, if the innermost is generated."""
    listing = quietly(["perf", "script", "-i", "perf.data", "-F", "ip,sym"])
    found = [re.findall(r"^\s*\w+ (\S+)", stack, re.M) for stack in listing.split("\n\n")]
    return [stack for stack in found if stack and stack[0] in ("count", "first")]


def test_dwarf_stacks_have_inlined_calls_and_cross_the_code():
    # At the usual rate, an emulated machine misses most of these large samples.
    record("load first.o run 240", "--call-graph", "dwarf", "-F500")
    found = generated_stacks()
    assert all("main" in stack for stack in found)
    assert sum(stack[:2] == ["count", "first"] for stack in found) >= ENOUGH


def test_the_report_reads_it():
    record("load first.o run 30 withdraw load second.o run 30")
    result = run([jitsym(), "report", "--json"])
    assert json.loads(result.stdout)["time"]["generated"] == sum(
        sample.symbol in NAMES for sample in samples("perf.data")) >= 2 * ENOUGH


def test_code_that_comes_and_goes_at_one_address():
    script = "place third.o run 9 load first.o run 9 withdraw load second.o run 9 withdraw " \
             "place third.o run 9 announce run 9"
    assert "no object that it had registered" in run(watching(*jit(script))).stderr
    assert history() == ["?", "first", "second", "?", "third"]


def test_a_late_withdrawal_spares_the_code_that_has_taken_its_place():
    record("load first.o run 9 slot 1 place-over-previous second.o announce slot 0 withdraw run 9")
    assert history() == ["first", "second"]


@pytest.mark.parametrize("flags", [
    [HOOK, "-no-pie"], [HOOK, "-static"], [HOOK, "-rdynamic", "-s"], ["./libhook.so"],
    ["./libhook.so", "-DREADS_DESCRIPTOR", "-fno-pie", "-no-pie"]],
    ids=["fixed", "static", "stripped", "library", "copied descriptor"])
def test_where_the_hook_is(flags):
    build_jit("jit", *flags)
    record("load first.o run 30")
    assert hot_names() == ["first"]


@pytest.mark.parametrize("flags", [[], ["-Wl,-Bsymbolic-functions"], ["-Wl,-Bsymbolic"]],
                         ids=["both", "the descriptor", "neither"])
def test_a_library_that_takes_symbols_from_the_program(flags):
    build_jit("jit", HOOK, "-rdynamic")
    build_hook_library("libhook.so", *flags)
    record("load first.o run 9 open ./libhook.so slot 1 load second.o run 9")
    assert history() == ["first", "second"]


def test_a_hook_that_only_a_debug_file_names():
    for options in (["--only-keep-debug", "jit", "jit.debug"],
                    ["--strip-all", "--add-gnu-debuglink=jit.debug", "jit"]):
        run([need("objcopy"), *options])
    record("load first.o run 30")
    assert hot_names() == ["first"]


def copies_of_the_library(count):
    return [shutil.copy("libhook.so", f"./libhook{number}.so") for number in range(count)]


def test_several_hooks_that_come_and_go():
    passing = " ".join(f"open {copy} close" for copy in copies_of_the_library(6))
    record(f"load first.o {passing} open ./libhook0.so slot 1 load second.o open ./libhook1.so "
           "slot 2 load third.o run 30 slot 1 run 30 slot 0 run 30")
    assert history() == ["third", "second", "first"]


def test_more_hooks_than_the_processor_can_watch():
    opening = " ".join(f"open {copy}" for copy in copies_of_the_library(17))
    result = run(watching(*jit(f"load first.o {opening} run 30")))
    assert result.stderr.count("too few hardware breakpoints") == 1 and hot_names() == ["first"]


def test_a_call_of_the_hook_without_news():
    record("open ./libhook.so call-hook load first.o call-hook call-hook "
           "withdraw call-hook announce")
    assert dumped_names() == ["first"] * 2


def test_threads_that_register_at_once():
    record("block 1 threads 8 load first.o churn 100 withdraw load second.o run 9")
    assert Counter(dumped_names()) == {"first": 8 * 101, "second": 8}
    assert history() == ["second"]


def test_a_forked_child_has_its_parents_code_and_its_own():
    result = run(watching(*jit("load first.o fork run 9 withdraw run 9 load second.o run 9")))
    assert history() == ["first", "?", "second"] * 2 and result.stderr.count("unnamed") == 2


@pytest.mark.parametrize("command", [
    ["sh", "-c", "./jit load first.o run 30 && ./jit load second.o run 30; exit $?"],
    jit("load first.o run 30 exec ./jit load second.o run 30"),
    jit("threads 1 load first.o run 30 exec ./jit load second.o run 30")],
    ids=["shell", "exec", "exec in a thread"])
def test_programs_that_start_programs(command):
    assert "jitsym:" not in run(watching(*command)).stderr
    assert history() == ["first", "second"]


def test_a_daemon_outlives_the_recording():
    script = "./jit daemon load first.o pid churn-until over churn 100 say alive; read line"
    with Waiting(watching("sh", "-c", script)) as recording:
        recording.resume()
        try:
            assert recording.process.wait(TIMEOUT) == 0
            assert status_of(recording.pid, "TracerPid") == "0"
            Path("over").touch()
            assert recording.process.communicate(timeout=TIMEOUT)[0].endswith("alive\n")
        except BaseException:
            os.kill(recording.pid, signal.SIGKILL)  # or it would hold our pipe for ever
            raise


def test_the_programs_signals_are_its_own():
    caught = [signal.SIGTRAP, signal.SIGSEGV, signal.SIGCONT, signal.SIGRTMIN]
    script = " ".join([*(f"catch {number:d}" for number in caught), "block 1 load first.o signals",
                       "block 0", *(f"raise {number:d}" for number in caught), "withdraw signals"])
    output = record(script)
    assert output == run(plainly(*jit(script))).stdout and output.count("caught") == len(caught)


def test_the_program_starts_as_it_would_without():
    script = "env | grep -v ^JITSYM; ls /proc/self/fd | wc -l; cat /proc/self/personality; " \
             "ulimit -n; cut -d' ' -f6 /proc/self/stat; read line; echo $line $0"
    outputs = [run(command("sh", "-c", script), stdin_text="input\n").stdout
               for command in (watching, plainly)]
    assert outputs[0] == outputs[1] and "input sh" in outputs[0]


@pytest.mark.parametrize("end, status", [("exec false", 1), ("raise 11", 128 + 11),
                                         ("raise 5", 128 + 5), ("raise 9", 128 + 9)])
def test_the_programs_status(end, status):
    run(watching(*jit(f"load first.o run 30 {end}")), status)
    assert hot_names() == ["first"]


def test_a_program_that_does_not_exist():
    assert "cannot run ./missing" in run(watching("./missing"), 127).stderr


def test_a_stopped_program_stays_so_until_it_is_continued():
    """Under a shell, since perf ends its recording when its own child stops."""
    script = "./jit load first.o pid raise 19 churn 9 run 30; exit $?"
    with Waiting(watching("sh", "-c", script)) as recording:
        wait_until(lambda: status_of(recording.pid, "State") in "Tt")
        with pytest.raises(subprocess.TimeoutExpired):
            recording.process.wait(0.3)
        while recording.process.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(recording.pid, signal.SIGCONT)
            time.sleep(0.1)
        assert recording.process.returncode == 0
    assert hot_names() == ["first"] and len(dumped_names()) == 10


def test_stops_by_job_control_lose_no_registration():
    with Waiting(watching(*jit("load first.o pid churn 2000 wait"))) as recording:
        for _ in range(100):
            os.kill(recording.pid, signal.SIGSTOP)
            time.sleep(0.0005)
            os.kill(recording.pid, signal.SIGCONT)
            time.sleep(0.0005)
        recording.resume()
        assert recording.process.wait(TIMEOUT) == 0
    assert len(dumped_names()) == 2001


def test_ctrl_z_and_ctrl_c_at_a_terminal():
    """The program's handler of Ctrl-Z must run while the command is stopped."""
    terminal, its_end = pty.openpty()
    command = watching(*jit(f"catch {signal.SIGTSTP:d} load first.o run 30 pid run 100000"))
    shell = ["setsid", "--ctty", "bash", "-mc", '"$@"; echo stopped; read; fg', "bash", *command]

    def expect(text, seen=""):
        while text not in seen:
            seen += os.read(terminal, 4096).decode()
        return seen

    with subprocess.Popen(["timeout", "--foreground", str(TIMEOUT), *shell], stdin=its_end,
                          stdout=its_end, stderr=its_end, env=environment()) as process:
        os.close(its_end)
        pid = int(re.search(r"waiting as (\d+)", expect("\n", expect("waiting as")))[1])
        os.write(terminal, b"\x1a")
        expect("caught", expect("stopped"))
        os.write(terminal, b"\n")
        wait_until(lambda: status_of(status_of(pid, "PPid"), "State") != "T")
        os.write(terminal, b"\x03")
        process.wait(TIMEOUT)
    os.close(terminal)
    assert hot_names() == ["first"]


@pytest.mark.parametrize("victims", ["command", "watcher", "command watcher"])
def test_the_program_outlives_us_in_the_middle_of_its_registrations(victims):
    script = "load first.o churn 9 pid churn-until over churn 100 say alive"
    with Waiting(watching(*jit(script))) as recording:
        pids = {"command": recording.process.pid,
                "watcher": int(status_of(recording.pid, "TracerPid"))}
        assert pids["watcher"]
        for victim in victims.split():
            os.kill(pids[victim], signal.SIGKILL)
        Path("over").touch()
        assert recording.process.communicate(timeout=TIMEOUT)[0].endswith("alive\n")


@contextlib.contextmanager
def attached_to(process):
    with Waiting(watching("-p", process.pid, "sh", "-c", "echo waiting as $$; read line")) as it:
        yield
        it.resume()
        assert it.process.wait(TIMEOUT) == 0
    assert status_of(process.pid, "TracerPid") == "0"


def test_a_running_process():
    script = "load third.o slot 1 place-over-previous first.o announce " \
             "slot 2 open ./libhook.so load second.o wait run 30 withdraw load third.o run 30 " \
             "slot 0 run 30 wait slot 2 churn 9"
    with Waiting(jit(script)) as program:
        with attached_to(program):
            program.resume()
            program.process.stdout.readline()
        program.resume()
        assert program.process.wait(TIMEOUT) == 0
    assert history() == ["second", "third", "first"]


def test_a_running_process_is_left_unharmed_in_the_middle_of_its_registrations():
    script = f"catch {signal.SIGCONT:d} pid threads 3 load first.o churn-until over"
    with Waiting(jit(script)) as program:
        for _ in range(3):
            with attached_to(program):
                pass
        Path("over").touch()
        assert program.process.communicate(timeout=TIMEOUT)[0] == ""
        assert program.process.returncode == 0 and "first" in dumped_names()


def test_a_process_that_is_traced_already():
    with Waiting([need("strace"), "-o", "trace", *jit("wait")]) as program:
        assert "under no other debugger" in run(watching("-p", program.pid), 1).stderr
    assert not Path("perf.data").exists()


def test_a_program_that_would_have_privileges():
    shutil.copy("jit", "privileged")
    os.chmod("privileged", 0o4755)
    as_user = [] if os.geteuid() else [need("unshare"), "--map-user=1", "--map-group=1"]
    assert "gets no privileges" in run([*as_user, *watching("./privileged")]).stderr


def test_a_kernel_that_gives_no_breakpoint():
    forbidding = [need("strace"), "-o", "trace", "-e", "inject=perf_event_open:error=EACCES"]
    assert "perf_event_paranoid" in run([*forbidding, *watching("touch", "ran")], 1).stderr
    assert not Path("ran").exists()


@pytest.mark.parametrize("size, cause", [(0, "cannot be read"), (200, "cut short"),
                                         (1 << 29, "cannot be read"), (1 << 40, "larger than")])
def test_a_bad_object_costs_only_its_own_names(size, cause):
    script = f"load first.o slot 1 place second.o size {size} announce withdraw slot 0 run 30"
    [line] = re.findall("jitsym: .*", run(watching(*jit(script))).stderr)
    assert cause in line and hot_names() == ["first"]


def test_a_flood_of_bad_objects_is_counted():
    result = run(watching(*jit("place first.o size 200 announce churn 99")))
    assert result.stderr.count("jitsym:") == 11 and "90 more" in result.stderr


def test_a_dump_that_cannot_be_written():
    result = run(watching(*jit("load first.o churn 9 say alive")), JITSYM="dir=missing")
    assert result.stdout.endswith("alive\n") and result.stderr.count("cannot write") == 1


def test_the_librarys_blocks_do_not_come_twice():
    run(watching(*scriptjit("add 0-9")), JITSYM="gdb")
    assert len(dumped_names()) == 10


def test_nor_do_they_in_a_running_process():
    with Waiting(scriptjit("add 0-9 wait add 10-19 wait"), JITSYM="gdb,jitdump") as program:
        with attached_to(program):
            program.resume()
            program.process.stdout.readline()
    assert len(dumped_names()) == 20


def test_the_option_is_suggested_where_it_could_help():
    assert "--gdb-objects" in run(plainly(*jit("load first.o fork run 30"))).stderr
    result = run(plainly(*scriptjit("spin 50000000 add-and-run 0")), JITSYM="no-such-word",
                 JITDUMPDIR="missing")
    assert "unnamed" in result.stderr and "--gdb-objects" not in result.stderr


def test_it_says_so_if_it_has_had_nothing_to_do():
    assert "found no JIT hook" in run(watching("true")).stderr
    assert "no object was registered" in run(watching("./jit")).stderr
    assert "give a program" in run(watching("-a"), 2).stderr


@pytest.mark.parametrize("kind", ["mcjit", "orc"])
def test_lli(kind):
    Path("guest.c").write_text(Path("first.c").read_text() + "int main(void) { first(1e8); }")
    run([need("clang"), "-g", "-O1", "-fno-inline-functions", "-emit-llvm", "-c", "guest.c"])
    run(watching("--call-graph=dwarf", "-F500", need("lli"), f"--jit-kind={kind}", "guest.bc"))
    assert report("perf.data", "sym,srcline")[0][1:] == ("first", f"guest.c:{LOOP_LINE}")
    [(commonest, _)] = Counter(map(tuple, generated_stacks())).most_common(1)
    assert commonest[:3] == ("count", "first", "main") and "main" in commonest[3:]
    # Debian's MCJIT writes a jitdump too, which has neither inlined calls nor frames.
    functions = json.loads(run([jitsym(), "report", "--json"]).stdout)["functions"]
    assert {function["translations"] for function in functions} == {1}
