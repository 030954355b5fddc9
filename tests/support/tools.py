"""Finding and running programs. Every run has a time-out, in the test's scratch folder."""
import os
import platform
import shutil
import subprocess
import time
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("JITSYM_BUILD", SOURCE / "build" / "default")).resolve()
GUESTS = SOURCE / "tests" / "support" / "guests"
# An emulated machine sets this to say how much longer everything may take there.
SLOWNESS = int(os.environ.get("JITSYM_SLOWNESS", 1))
TIMEOUT = 120 * SLOWNESS
HOST = platform.machine()


def need(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def on_x86_64(reason):
    """A mark for a test that other hosts leave out."""
    return pytest.mark.skipif(HOST != "x86_64", reason=reason)


def built(path):
    if not (BUILD / path).exists():
        pytest.skip(f"{path} is not built on this host")
    return str(BUILD / path)


def jitsym():
    return built("src/tool/jitsym")


def rvjit():
    return built("examples/rvjit/rvjit")


def workload(*options):
    return [rvjit(), *options, built("examples/rvjit/guest/workload")]


def scriptjit(script):
    return [built("tests/support/scriptjit/scriptjit"), *script.split()]


def environment(**variables):
    inherited = {name: value for name, value in os.environ.items()
                 if name not in ("JITSYM", "JITDUMPDIR", "PERF", "GDB")}
    return {**inherited, "DEBUGINFOD_URLS": "", "LC_ALL": "C.UTF-8", "HOME": os.getcwd(),
            **variables}


def run(command, status=0, merge_output=False, stdin_text="", timeout=TIMEOUT, **variables):
    """status=None takes any."""
    result = subprocess.run(
        [str(word) for word in command], input=stdin_text, stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if merge_output else subprocess.PIPE, text=True,
        errors="backslashreplace", env=environment(**variables), timeout=timeout)
    assert status in (None, result.returncode), f"{command}\n{result.stdout}\n{result.stderr}"
    return result


class Waiting:
    """A scriptjit that has reached the word `wait`."""

    def __init__(self, command, own_group=False, **variables):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        text=True, start_new_session=own_group,
                                        env=environment(**variables))
        self.output = ""

    def __enter__(self):
        for line in self.process.stdout:
            self.output += line
            if line.startswith("waiting as"):
                self.pid = int(line.split()[-1])
                return self
        raise AssertionError(f"it never waited:\n{self.output}")

    def wait_until_busy(self):
        """Until it has run for three more clock ticks, and so has reached its endless loop."""
        def ticks():
            return int(Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11])
        goal, deadline = ticks() + 3, time.monotonic() + TIMEOUT
        while ticks() < goal:
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def resume(self):
        self.process.stdin.write("\n")
        self.process.stdin.flush()

    def __exit__(self, *exception):
        self.process.kill()
        self.process.communicate()


def in_namespaces(setup, command, options=("--mount",)):
    """The command in namespaces of its own, after a shell command that prepares them."""
    start = [need("unshare"), *(["--map-root-user"] if os.geteuid() else []), *options]
    if run([*start, "true"], None).returncode:
        pytest.skip("namespaces cannot be made here")
    return [*start, "sh", "-ec", f'{setup}; exec "$@"', "sh", *map(str, command)]
