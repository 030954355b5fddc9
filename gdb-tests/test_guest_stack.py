"""In `jitsym gdb`, `bt` shows one stack: helpers, the guest's frames, and the emulator's."""
import os
import re
from pathlib import Path

import pytest

from support.conversations import build_with_libc
from support.debug import debug
from support.debugger import gdb, gdb_on, part, section, stops, tried, values
from support.examples import CONSOLE, RVJIT
from support.guests import functions, line_of
from support.oracle import natively
from support.real_guests import tree
from support.stacks import RVJIT_FRAMES, frames_in, guest_frames_in, marked, names_in, names_of
from support.tools import GUESTS, built, need, run, rvjit, scriptjit
from support.tree import CALLERS_OF_BOTTOM, WHOLE_STACK, at, on_tree

TO_THE_HELPER = [f"tbreak {at('divide')}", "run", "tbreak helper_float", "continue"]
on_both_emulators = pytest.mark.parametrize("emulator", [RVJIT, CONSOLE], ids=str)


def each_in_a_section(*commands):
    return [line for command in commands for line in (section(command), command)]


@pytest.fixture(scope="module")
def in_a_helper(tmp_path_factory):
    """One session, in which each command has a part of the output to itself."""
    commands = ["bt", "bt -no-filters", "jitsym bt", "bt full", "bt 3", "bt -2", "where",
                "frame apply all -q print/x $pc", *(f"frame {level}" for level in range(5)),
                "down", "guest bt"]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("helper"))
        return on_tree([*TO_THE_HELPER, *each_in_a_section(*commands), section("end")],
                       options=["--relocate"])


def test_from_a_helper_to_the_emulators_main(in_a_helper):
    stack = part(in_a_helper, "bt")
    assert names_in(stack) == ["helper_float", *WHOLE_STACK]
    assert re.search(rf"^#1  0x\w+ in \[guest\] bottom \(s1=14\) at \S*{at('divide')}$", stack,
                     re.M)
    assert re.findall(r"depth \(node=0x\w+, n=(\d)\)", stack) == list("43210")
    assert part(in_a_helper, "jitsym bt") == part(in_a_helper, "where") == stack


def test_without_filters_it_is_the_hosts_alone(in_a_helper):
    assert names_in(part(in_a_helper, "bt -no-filters")) == \
        ["helper_float", "bottom", *RVJIT_FRAMES]


def test_each_number_is_the_one_that_the_command_frame_takes(in_a_helper):
    numbered = [frame for frame in frames_in(part(in_a_helper, "bt")) if frame.level is not None]
    assert [frame.level for frame in numbered] == list(range(5))
    for frame in numbered:
        [selected] = frames_in(part(in_a_helper, f"frame {frame.level}"))
        assert (selected.level, selected.name) == (frame.level, frame.name)
    assert names_in(part(in_a_helper, "down")) == ["run_guest"]


def test_each_address_is_that_of_a_real_frame(in_a_helper):
    hosts = [int(pc, 16) for pc in values(part(in_a_helper, "frame apply all -q print/x $pc"))]
    code = functions(tree())
    for frame in frames_in(part(in_a_helper, "bt")):
        if frame.is_guest and frame.address is not None:
            assert code[frame.name].start < frame.address <= code[frame.name].stop, frame
        elif frame.address is not None:
            assert frame.address == hosts[frame.level], frame


def test_a_count_takes_frames_from_either_end(in_a_helper):
    assert names_in(part(in_a_helper, "bt 3")) == ["helper_float", *CALLERS_OF_BOTTOM[:2]]
    assert names_in(part(in_a_helper, "bt -2")) == RVJIT_FRAMES[-2:]


def test_bt_full_has_the_locals_of_both_sides(in_a_helper):
    frames = frames_in(part(in_a_helper, "bt full"))
    assert names_in(part(in_a_helper, "bt full")) == ["helper_float", *WHOLE_STACK]
    guests_main = [frame for frame in frames if frame.is_guest][-1]
    assert "count = 5" in guests_main.variables and any(
        each.startswith("cache = {start = ") for each in frames[-1].variables)


def test_guest_bt_has_the_guests_frames_alone(in_a_helper):
    assert [frame.text for frame in frames_in(part(in_a_helper, "guest bt"))] == \
        [frame.text for frame in guest_frames_in(part(in_a_helper, "bt"))]


def test_inlined_calls_have_the_numbers_of_the_blocks_inline_frames():
    commands = ["break clamp", "run", *each_in_a_section("bt", "frame 0", "frame 1", "frame 2")]
    output = gdb(commands, RVJIT.command(RVJIT.build("tour.c", "-O2")), helper=True)
    found = [(frame.level, frame.name) for frame in frames_in(part(output, "bt"))]
    assert found[:5] == [(0, "clamp"), (1, "moved"), (None, "play"), (None, "main"),
                         (2, "cache_run")]
    assert [names_in(part(output, f"frame {level}")) for level in range(3)] == \
        [["clamp"], ["moved"], ["cache_run"]]


def test_in_a_system_call():
    output = on_tree(["tbreak half", "run", "tbreak syscalls_run", "continue", "bt"])
    names = names_in(output)
    assert names[:2] == ["syscalls_run", "run_guest"] and names[-2:] == ["[guest] main", "main"]
    assert "[guest] printf" in names and names[2:-1] == marked(*names_of(guest_frames_in(output)))
    assert [frame.level for frame in frames_in(output) if not frame.is_guest] == [0, 1, 2]


def test_after_a_failed_assert():
    """How far gdb gets depends on the unwind tables of the guest's C library."""
    output = on_tree(["run", "bt"], "assert")
    truth = frames_in(natively(["continue", tried("bt")], [tree(), "assert"]))
    assert names_of(guest_frames_in(output)) == names_of(truth) and "abort" in names_of(truth)
    assert "syscalls_run" in names_in(output) and names_in(output)[-1] == "main"


def test_in_the_translator():
    output = on_tree([f"tbreak {at('start')}", "run",
                      f"tbreak jitsym_add_block if $guest(\"$pc\") == "
                      f"{functions(tree())['split'][0]}", "continue", "bt"])
    assert names_in(output)[0] == "jitsym_add_block"
    assert names_in(output)[-4:] == ["run_guest", *marked("split", "main"), "main"]


def after_a_mishap(emulator, mishap, *commands):
    """The guest of mishaps.c, changed so that it has one without a debugger's help."""
    source = (GUESTS / "mishaps.c").read_text().replace("} mishap;", f"}} mishap = {mishap};")
    Path("mishaps.c").write_text(source)
    guest = emulator.build(Path("mishaps.c").absolute(), "-O2")
    return gdb([*commands, "run", "bt"], emulator.command(guest), helper=True)


@on_both_emulators
def test_at_a_crash(emulator):
    frames = guest_frames_in(after_a_mishap(emulator, "WILD_STORE"))
    assert names_of(frames) == ["inner", "outer", "main"]
    assert frames[0].text.endswith(f"mishaps.c:{line_of('mishaps.c', 'WILD_STORE')}")


def test_a_call_through_a_null_pointer_shows_who_made_it():
    frames = guest_frames_in(after_a_mishap(RVJIT, "JUMP_TO_ZERO", "break errx"))
    assert names_of(frames) == ["??", "inner", "outer", "main"]


def test_at_a_crash_in_a_helper_of_the_console():
    names = names_in(after_a_mishap(CONSOLE, "WILD_UNALIGNED"))
    first = names.index("[guest] inner")
    assert names[first - 1].startswith("helper")
    assert names[first:first + 4] == [*marked("inner", "outer", "main"), "cache_run"]


def test_rvjit_says_where_its_guest_crashed():
    said = run([rvjit(), tree(), "crash"], -11).stderr
    assert re.fullmatch(rf"rvjit: the guest crashed at PC 0x\w+ in \w+, \S*{at('crash')}\n", said)


def test_a_wild_stack_ends_with_a_reason_and_the_emulators_frames_follow():
    output = on_tree([f"break {at('divide')}", "run", "set var s0 = 8", "bt"])
    assert names_in(output) == ["[guest] bottom", *RVJIT_FRAMES]
    assert "[guest] Backtrace stopped: Cannot access memory" in output


def test_two_contexts_on_two_threads():
    output = gdb(["break all_have_met", "run", section("outside"), "thread apply all bt",
                  section("inside"), f"break {at('divide')}", "continue", "bt", "continue", "bt"],
                 [built("tests/support/twinjit"), tree()], helper=True)
    for text in part(output, "outside"), part(output, "inside"):
        assert sorted(re.findall(r"\[guest\] .*bottom \(s1=(\d+)\)", text)) == ["14", "15"], text
        assert names_in(text).count("[guest] depth") == 5 + 6
        assert names_in(text).count("run_twin") == 2
    assert "[guest]" not in part(output, "outside").partition("\nThread 1 ")[2]


def test_a_guest_that_calls_into_a_second_file():
    compiler = need("riscv64-linux-gnu-gcc")
    run([compiler, "-shared", "-nostdlib", "-g", "-o", "relay", GUESTS / "relay.c"])
    relay = 0x400000 + functions("relay")["relay"][0]
    run([compiler, "-static", "-g", "-o", "guest", GUESTS / "tree.c",
         f"-Wl,--defsym=relay={relay}"])
    output = gdb(["tbreak bottom", "run", "bt", section("end"), "guest up",
                  "guest print doubled == factor * value", f"jitsym symbol {relay} + 4"],
                 [built("tests/support/twinjit"), "guest", "relay"], helper=True)
    assert names_in(output)[:3] == marked("bottom", "relay", "depth")
    assert "run_twin" in names_in(output) and values(output) == ["1"]
    assert re.search(r"^0x\w+ is relay \+ 4 at .*relay.c:", output, re.M)


def test_a_guest_without_dwarf():
    run([need("riscv64-linux-gnu-gcc"), "-static", "-fasynchronous-unwind-tables", "-o", "guest",
         GUESTS / "tree.c"])
    output = gdb(["break bottom", "run", "print a0", "bt"], [rvjit(), "guest"], helper=True)
    names = names_in(output)
    assert names[:7] == CALLERS_OF_BOTTOM and names[-3:] == RVJIT_FRAMES
    assert values(output) == ["14"]


@pytest.mark.parametrize("flags, afterwards", [
    ("-gdwarf-2", ""), ("-gdwarf-4 -fdebug-types-section", ""), ("-gz", ""), ("-flto", ""),
    ("", "cp guest twin && dwz -m shared guest twin"),
    ("", "riscv64-linux-gnu-objcopy --only-keep-debug guest guest.debug && "
         "riscv64-linux-gnu-objcopy -S --add-gnu-debuglink=guest.debug guest")])
def test_every_form_of_debug_info_in_both_debuggers(flags, afterwards):
    run([need("riscv64-linux-gnu-gcc"), "-static", "-g", *flags.split(), "-o", "guest",
         GUESTS / "tree.c"])
    run(["sh", "-ec", afterwards])
    start = [f"break {at('divide')}", "run", *each_in_a_section("bt"), section("end")]
    output = gdb([*start, "guest up", "guest print node->key + n"], [rvjit(), "guest"], helper=True)
    assert names_in(part(output, "bt")) == WHOLE_STACK and values(output) == ["18"]
    output = debug([*start, "up", "print node->key + n"], [rvjit(), "guest"])
    assert marked(*names_in(part(output, "bt"))) == CALLERS_OF_BOTTOM and values(output) == ["18"]


def test_debug_info_that_gdb_cannot_read_does_not_end_the_session():
    """gdb 13 knows no supplementary files of DWARF 5, and may crash on one."""
    build_with_libc(GUESTS / "tree.c", "guest")
    run(["sh", "-ec", f"cp guest twin; {need('dwz')} -5 -m shared guest twin"])
    output = run(gdb_on(["break bottom", "run", "bt", "print a0"], [rvjit(), "guest"], True),
                 merge_output=True).stdout
    assert names_of(frames_in(output))[0] == "bottom" and names_in(output)[-3:] == RVJIT_FRAMES
    assert values(output) == ["14"]


@pytest.mark.parametrize("name, locale", [(b"caf\xc3\xa9.c", "C"), (b"caf\xe9.c", "C.UTF-8")],
                         ids=["utf-8 without a locale", "latin-1 with one"])
def test_a_sources_name_need_not_suit_the_locale(name, locale):
    source = Path(os.fsdecode(name))
    source.write_text("int twice(int x)\n{\n    return x * 2;\n}\n"
                      "int main(void) { return twice(21); }\n")
    output = gdb(["break twice", "run", "bt", "guest info source"],
                 [rvjit(), build_with_libc(source, "guest")], helper=True, LC_ALL=locale)
    texts = [frame.text for frame in guest_frames_in(output)]
    assert [re.sub(r"caf.+\.c", "FILE", text) for text in texts] == \
        ["twice (x=21) at FILE:3", "main () at FILE:5"]
    assert "Current source file is caf" in output


def test_control_characters_in_the_guests_names_stay_text():
    Path("guest.c").write_text('#line 1 "a\\033]0;title\\a\\n#7  forged () at b.c"\n'
                               "int XXXXXXXX(void) { return 0; }\n"
                               "int YYYYYYYY(void) { return XXXXXXXX(); }\n"
                               "int main(void) { return YYYYYYYY(); }\n")
    guest = Path(build_with_libc("guest.c", "guest"))
    guest.write_bytes(guest.read_bytes().replace(b"YYYYYYYY", b"y\033[2J\ay2"))
    output = gdb(["break XXXXXXXX", "run", "bt", "bt full", "guest bt"], [rvjit(), guest], True)
    assert output.count(r"y\x1b[2J\x07y2 ()") == 3 and not re.search("[\033\a]", output)
    assert not re.search("^#7  forged", output.rpartition("relocates")[0], re.M)


def test_jitsym_bt_says_why_there_are_no_guest_frames():
    output = gdb(["break block_0", "run", *each_in_a_section("bt"), section("why"),
                  tried("jitsym bt")], scriptjit("add-and-run 0"), helper=True)
    assert names_in(part(output, "bt"))[0] == "block_0" and "machine" not in part(output, "bt")
    assert "machine" in part(output, "why") and "[guest]" not in output


def test_jitsym_symbol():
    code = functions(tree())
    listing = run([need("riscv64-linux-gnu-nm"), tree()]).stdout
    visits, sink = (int(re.search(rf"(\w+) . {name}$", listing, re.M)[1], 16)
                    for name in ("visits", "sink"))
    output = on_tree(["break bottom", "run", "jitsym symbol ra", f"jitsym symbol {visits}",
                      f"jitsym symbol {sink} + 2", f"jitsym symbol {code['half'][0]}",
                      "jitsym symbol 3"], options=["--relocate"], status=1)
    found = re.findall(r"^0x\w+ is (.*)", output, re.M)
    assert re.fullmatch(r"depth \+ \d+ at .*tree.c:\d+", found[0])
    assert found[1:3] == ["visits", "sink + 2"] and found[3].startswith("half at ")
    assert "No symbol of a guest covers 0x3." in output


def test_a_watchpoint_on_the_emulators_local_outlasts_backtraces_in_the_guest():
    output = on_tree(["tbreak depth", "run", "frame function run_guest", "watch machine->path",
                      "break depth", "continue", "bt", "continue"])
    assert "deleted" not in output and len(stops(output)) == 3


def test_a_hardware_breakpoint():
    output = on_tree(["tbreak tree.c:main", "run", "hbreak bottom", "continue", "bt"], status=None)
    if "No hardware breakpoint support" in output:
        pytest.skip("this machine has no debug registers")
    assert stops(output)[-1][0] == "bottom" and names_in(output) == WHOLE_STACK


def test_an_emulator_behind_a_script():
    program = ["/bin/sh", "-c", 'exec "$@"', "sh", rvjit(), tree()]
    assert names_in(gdb(["break bottom", "run", "bt"], program, helper=True)) == WHOLE_STACK
