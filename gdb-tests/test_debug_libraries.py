"""A position-independent guest with shared libraries, mostly under `jitsym debug`.

QEMU's stub is the truth for stops and stacks. It cannot find thread-local variables, so the truth
for those is what the guest itself prints.
"""
import os
import re
from pathlib import Path

import pytest

from support.debug import debug
from support.debugger import frames, stops, values
from support.dynamic_guests import SYSROOT, dynamic_guest
from support.guests import counts_in, line_of
from support.oracle import emulated, natively
from support.stacks import frames_in, guest_frames_in, names_of, without_addresses
from support.tools import rvjit

SORTED = f"dynamic_main.c:{line_of('dynamic_main.c', 'sorted')}"
CLOSED = f"dynamic_main.c:{line_of('dynamic_main.c', 'closed')}"
STEPS = f"dynamic_plugin.c:{line_of('dynamic_plugin.c', 'steps')}"


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("libraries"))
        return dynamic_guest()


@pytest.fixture(autouse=True)
def sysroot_for_qemu(monkeypatch):
    monkeypatch.setenv("QEMU_LD_PREFIX", SYSROOT)


def debug_rvjit(commands, guest, options=()):
    return debug(["set breakpoint pending on", *commands], [rvjit(), *options, *guest])


def under_qemu(commands, guest):
    """gdb looks for every file under its sysroot, so the guest's own are linked into one."""
    folder = Path(guest[0]).parent
    root = Path("root").absolute()
    (root / folder.relative_to("/")).parent.mkdir(parents=True)
    (root / folder.relative_to("/")).symlink_to(folder)
    (root / "lib").symlink_to(f"{SYSROOT}/lib")
    return natively([f"set sysroot {root}", *commands], guest)


def library_lists(output):
    """For each `info sharedlibrary`, {file's name: (size of its code, its offset in a page)}."""
    return [{os.path.basename(path): (int(end, 16) - int(start, 16), int(start, 16) % 4096)
             for start, end, path in re.findall(r"^(0x\w+) +(0x\w+) +Yes.* (\S+)$", table, re.M)}
            for table in output.split("Shared Object Library")[1:]]


@pytest.mark.parametrize("options", [[], ["--relocate", "--cache-size", "65536"]], ids=" ".join)
def test_breakpoints_set_before_the_run_and_stacks_through_libc(guest, options):
    commands = ["break main", "break scale", "break qsort", *["continue", "bt"] * 4]
    truth, ours = under_qemu(commands, guest), debug_rvjit(commands, guest, options)
    assert [name for name, _ in stops(truth)] == ["main", "qsort", "scale", "scale"]
    assert ("qsort_r", "", 0) in frames(truth)
    assert (stops(ours), frames(ours)) == (stops(truth), frames(truth))


def test_the_list_of_libraries_follows_dlopen_and_dlclose(guest):
    commands = ["break main", "tbreak red_step", f"tbreak {CLOSED}", "tbreak blue_step",
                *["continue", "info sharedlibrary"] * 4]
    truth = library_lists(under_qemu(commands, guest))
    assert [set(each) - set(truth[0]) for each in truth] == [set(), {"red.so"}, set(), {"blue.so"}]
    assert library_lists(debug_rvjit(commands, guest)) == truth


def test_pending_breakpoints_follow_plugins_that_take_turns_at_one_address(guest):
    commands = ["break red_step", "break blue_step if value != 1",
                *["continue", "bt", "print value"] * 8, "continue"]
    truth, ours = under_qemu(commands, guest), debug_rvjit(commands, guest)
    assert [name for name, _ in stops(truth)] == \
        ["red_step"] * 3 + ["blue_step"] * 2 + ["red_step"] * 3
    assert (stops(ours), frames(ours), values(ours)) == \
        (stops(truth), frames(truth), values(truth))
    assert ours.count("the same address") == 2 and "exited with code 07" in ours


def test_step_enters_a_library_and_finish_leaves_it(guest):
    commands = [f"break dynamic_main.c:{line_of('dynamic_main.c', 'compares')}", "continue",
                "continue", "delete", "step", "bt 2", "finish"]
    truth, ours = under_qemu(commands, guest), debug_rvjit(commands, guest)
    assert [name for name, _, _ in frames(truth)] == ["scale", "compare"]
    assert frames(ours) == frames(truth)
    assert re.search("Value returned.*", ours)[0] == re.search("Value returned.*", truth)[0]


def test_jitsym_gdb_shows_the_same_stacks(guest):
    commands = ["break scale", "continue", "bt", "delete", "break blue_step", "continue", "bt"]
    truth = without_addresses(frames_in(under_qemu(commands, guest)))
    assert [name for name in names_of(truth) if name in ("qsort_r", "work")] == ["qsort_r", "work"]
    output = emulated(commands, guest, options=["--relocate"])
    assert without_addresses(guest_frames_in(output)) == truth


def test_catching_loads_and_unloads(guest):
    def events(output):
        return re.findall(r"Inferior (loaded|unloaded) \S*/(\S+)$", output, re.M)

    commands = ["break main", "continue", "catch load", "catch unload", *["continue"] * 6]
    truth = events(under_qemu(commands, guest))
    assert truth == [(event, f"{name}.so") for name in ("red", "blue", "red")
                     for event in ("loaded", "unloaded")]
    assert events(debug_rvjit(commands, guest)) == truth


def test_thread_local_variables_of_the_program_a_library_and_libc(guest):
    output = debug_rvjit([f"break {SORTED}", "continue", "print own_counter", "print (int) errno",
                          "print scalings - 100 + 5", "continue"], guest)
    printed = counts_in(output)
    # Each comparison has counted once in the program, from 5, and once in the library, from 100.
    assert values(output) == [str(printed[name])
                              for name in ("own_counter", "errno", "own_counter")]


def test_thread_local_variables_of_plugins(guest):
    output = debug_rvjit([f"break {STEPS}", *["continue", "print total"] * 9, "continue"], guest)
    totals = re.findall(r"\.so: (\d+)$", output, re.M)
    assert len(totals) == 9 and values(output) == totals


def test_a_thread_local_variable_can_be_set(guest):
    output = debug_rvjit([f"break {SORTED}", "continue", "set var own_counter = 77", "continue"],
                         guest)
    assert counts_in(output)["own_counter"] == 77


def test_a_second_run_finds_the_libraries_again(guest):
    session = ["run", "bt", "continue", "bt", "info sharedlibrary"]
    output = debug_rvjit(["break main", "break blue_step", *session, "echo @again\\n", *session],
                         guest)
    first, second = output.split("@again\n")
    assert [name for name, _ in stops(first)] == ["main", "blue_step"]
    assert (stops(second), frames(second), library_lists(second)) == \
        (stops(first), frames(first), library_lists(first))
