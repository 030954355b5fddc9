"""The guest's callers and variables, wherever gdb meets the process."""
import re
import shutil
import subprocess
import time

import pytest

from support.debugger import gdb, gdb_command, stops
from support.guests import functions, line_of
from support.real_guests import tree
from support.stacks import frames_in
from support.tools import GUESTS, built, environment, need, run, rvjit

WHOLE = "<the emulator runs the guest>"
CALLERS = ["bottom", *["depth"] * 5, "main", WHOLE]
HOST = ["cache_run", "run_guest", "main"]


def at(marker):
    return f"tree.c:{line_of('tree.c', marker)}"


def names_in(output):
    return [name for name, _ in frames_in(output)]


def values_in(output):
    return re.findall(r"^\$\d+ = (.*)", output, re.M)


def debug(commands, *arguments, options=(), **settings):
    return gdb(commands, [rvjit(), *options, tree(), *arguments], helper=True, **settings)


@pytest.fixture(params=[[], ["--relocate"]], ids=["base 0", "another base"])
def options(request):
    return request.param


def test_one_backtrace_from_a_helper_to_the_emulators_main(options):
    output = debug([f"tbreak {at('divide')}", "run", "tbreak helper_float", "continue", "bt",
                    "echo @end\\n", "up", "print s1", "up", "print n", "down", "down",
                    "print word != 0"], options=options)
    assert names_in(output.partition("@end")[0]) == ["helper_float", *CALLERS, *HOST]
    assert values_in(output) == ["14", "4", "1"]


def test_frames_by_number_and_their_arguments(options):
    output = debug([f"break {at('divide')}", "run", "bt 3", "frame 5", "print n", "print node->key",
                    "print node->label == 0", "ptype *node", "print cache", "print visits"],
                   options=options)
    assert re.search(r"^Breakpoint 1\S*, bottom \(s1=14\) at", output, re.M)
    assert re.search(r"^#4 .* in depth \(node=0x\w+, n=3\) at", output, re.M)
    assert values_in(output)[:3] == ["2", "12", "0"] and values_in(output)[4] == "5"
    assert "struct node *left;" in output and "the guest's" in values_in(output)[3]


def test_a_second_pointer_hop(options):
    output = debug(["break depth", "run", "print $host(node->left)->key", "print node[2].key",
                    "print $host($host(node)->label)"], options=options)
    assert values_in(output)[:2] == ["11", "12"] and values_in(output)[2].endswith('"inner"')


def test_registers_and_variables_of_one_name():
    output = debug(["break bottom", "run", "print s1", "print a0", "print guest_s1 != 14",
                    "print guest_sp == sp", "frame 0", "print guest_s1"], status=1)
    assert values_in(output) == ["14", "14", "1", "1"] and "Cannot access memory" in output


@pytest.mark.parametrize("level", ["-O0", "-Og"])
def test_set_var_in_a_callers_frame(level, options):
    commands = [f"tbreak {at('add')}", "run", "set var below = 100", "continue"]
    assert "total=104 " in gdb(commands, [rvjit(), *options, tree(level)], helper=True)
    commands = ["tbreak half", "run", "up", "set var digits.low = 7", "print digits",
                "set var total = 40",
                "print total"]
    assert values_in(debug(commands, options=options)) == ["{low = 7, high = 1}", "40"]


@pytest.mark.parametrize("first", [[], ["tbreak cache_run", "run"], ["tbreak depth", "run"]],
                         ids=["pending", "in the emulator", "in the guest"])
def test_conditions(first, options):
    commands = [*first, "break depth if n == 3 && node->key > 0", "continue" if first else "run",
                "print n", "condition $bpnum n == 4", "continue", "print n", "continue"]
    output = debug(commands, options=options)
    assert values_in(output) == ["3", "4"] and "exited normally" in output


def test_dprintf_and_commands_see_variables():
    output = debug(['dprintf depth,"n is %d\\n", n', "break bottom", "commands", "silent",
                    "print s1",
                    "continue", "end", "run"])
    assert re.findall(r"n is (\d)", output) == list("01234") and values_in(output) == ["14"]
    assert "warning" not in output


def test_watching_a_global(options):
    output = debug(["tbreak tree.c:main", "run", "watch visits", "continue", "continue", "bt 2"],
                   options=options)
    assert re.findall(r"New value = (\d+)", output) == ["1", "2"]
    assert re.search(r"^#\d+ +depth \(.*n=1\).*\n#\d+ .* depth \(.*n=0\)", output, re.M)


def test_rvjit_says_where_its_guest_crashed():
    said = run([rvjit(), tree(), "crash"], -11).stderr
    assert re.fullmatch(rf"rvjit: the guest crashed at PC 0x\w+ in \w+, \S*{at('crash')}\n", said)


def test_at_a_crash():
    output = debug(["run", "bt", "print s1"], "crash")
    assert names_in(output) == [*CALLERS, *HOST] and values_in(output) == ["14"]
    assert frames_in(output)[0][1] == at("crash")


def test_after_a_failed_assert():
    output = debug(["run", "bt", "echo @guest\\n", "jitsym bt", "echo @end\\n",
                    "frame function bottom", "print s1", "up", "print n"], "assert")
    plain, _, with_guest = output.partition("@guest\n")
    assert "bottom" not in names_in(plain)
    names = names_in(with_guest.partition("@end")[0])
    assert {"abort", "__assert_fail"} <= set(names[:names.index("bottom")])
    assert names[names.index("bottom"):] == [*CALLERS, *names_in(plain)]
    assert values_in(output) == ["14", "4"]


def test_after_an_attach():
    with subprocess.Popen([rvjit(), tree(), "loop"], env=environment(JITSYM="gdb")) as process:
        try:
            commands = [f"attach {process.pid}", "bt", "print s1", "detach"]
            for _ in range(100):
                output = run(gdb_command(commands, helper=True), None, merge_output=True).stdout
                if "bottom" in output:
                    break
                time.sleep(0.1)
        finally:
            process.kill()
    assert names_in(output) == [*CALLERS, *HOST] and values_in(output) == ["14"]


def in_core(commands):
    return run([*gdb_command(commands, helper=True), rvjit(), "core"], None,
               merge_output=True).stdout


def test_a_core_file_that_never_met_a_debugger():
    shutil.copy(tree(), "guest")
    run(["sh", "-c", 'ulimit -c unlimited; exec "$@"', "sh", rvjit(), "guest", "crash"], -11,
        JITSYM="gdb")
    output = in_core(["print s1", "echo @bt\\n", "bt", "up", "print *node"])
    assert names_in(output.partition("@bt")[2])[:-1] == [*CALLERS, *HOST]
    assert values_in(output)[0] == "14" and "key = 14" in values_in(output)[1]

    shutil.copy(tree("-Og"), "guest")
    output = in_core(["bt", "echo @again\\n", f"jitsym guest-file {tree()}", "bt"])
    before, _, after = output.partition("@again")
    assert "is not the file that the emulator loaded" in before and "depth" not in before
    assert names_in(after) == [*CALLERS, *HOST]


def test_a_guest_without_dwarf():
    run([need("riscv64-linux-gnu-gcc"), "-static", "-fasynchronous-unwind-tables", "-o", "guest",
         GUESTS / "tree.c"])
    output = gdb(["break bottom", "run", "print a0", "bt"], [rvjit(), "guest"], helper=True)
    assert names_in(output) == [*CALLERS, *HOST] and values_in(output) == ["14"]


@pytest.mark.parametrize("damage, reason, count", [
    ("set var s0 = 8", "it cannot be read", 1),
    ("set var *(long *)(s0 - 8) = 12", "the return address is in no guest's code", 1),
    ("set var *(long *)(s0 - 16) = s0", "the caller's frame is not above this one", 2)])
def test_a_wild_stack_ends_with_a_reason(damage, reason, count):
    output = debug([f"break {at('divide')}", "run", damage, "bt"])
    assert names_in(output) == [*CALLERS[:count], f"<guest stack ends: {reason}>", *HOST]


def test_two_machines_on_two_threads():
    output = gdb(["break all_have_met", "run", "thread apply 2 3 jitsym bt", "echo @blocks\\n",
                  f"break {at('divide')}", "continue", "bt", "continue", "bt"],
                 [built("tests/support/twinjit"), tree()], helper=True)
    outside, _, inside = output.partition("@blocks")
    for text in (outside, inside):
        keys = re.findall(r"^#\d+ .*bottom \(s1=(\d+)\)", text, re.M)
        assert sorted(keys) == ["14", "15"] and names_in(text).count("depth") == 5 + 6
        assert names_in(text).count("run_twin") == 2


def test_a_guest_that_calls_into_a_second_file():
    library = "relay"
    run([need("riscv64-linux-gnu-gcc"), "-shared", "-nostdlib", "-g", "-o", library,
         GUESTS / "relay.c"])
    relay = 0x400000 + functions(library)["relay"][0]
    run([need("riscv64-linux-gnu-gcc"), "-static", "-g", "-o", "guest", GUESTS / "tree.c",
         f"-Wl,--defsym=relay={relay}"])
    output = gdb(["tbreak bottom", "run", "bt", "up", "print doubled == factor * value", "finish",
                  f"jitsym symbol {relay} + 4"], [built("tests/support/twinjit"), "guest", library],
                 helper=True)
    assert names_in(output)[:3] == ["bottom", "relay", "depth"] and "run_twin" in names_in(output)
    assert values_in(output) == ["1"] and re.search(r"Value returned is \$2 = 1[45]\n", output)
    assert re.search(r"^0x\w+ is relay \+ 4 at .*relay.c:", output, re.M)


def test_jitsym_symbol(options):
    output = debug(["break bottom", "run", "jitsym symbol ra", "jitsym symbol &visits",
                    "jitsym symbol (long)&sink + 2", "jitsym symbol 3"], options=options, status=1)
    found = re.findall(r"^0x\w+ is (.*)", output, re.M)
    assert re.fullmatch(r"depth \+ \d+ at .*tree.c:\d+", found[0]) and found[1:] == \
        ["visits", "sink + 2"]
    assert "No symbol of a guest covers 0x3." in output


def test_a_guest_is_rewritten_once_and_only_when_needed():
    count = "python print('written', len(jitsym_helper.guests.shadows.written))"
    output = debug(["break cache_open", "run", "bt", count, "delete", "break bottom", "continue",
                    count,
                    "run", "continue", "run", "print s1", count])
    assert re.findall(r"written (\d)", output) == ["0", "1", "1"] and values_in(output) == ["14"]
    assert [name for name, _ in stops(output)] == ["cache_open", "bottom", "bottom", "bottom"]


def test_return_is_refused_in_the_guests_frames():
    assert "would move the emulator" in debug(["break bottom", "run", "return"], status=1)


def test_a_watchpoint_on_the_emulators_local_outlasts_stops_in_the_guest():
    output = debug(["tbreak depth", "run", "frame function run_guest",
                    "watch machine->path", "break depth", "continue", "continue"])
    assert "deleted" not in output and len(stops(output)) == 3


def test_a_hardware_breakpoint_takes_no_place_in_the_shadow():
    output = debug(["tbreak tree.c:main", "run", "hbreak bottom", "continue"], status=None)
    if "No hardware breakpoint support" in output:
        pytest.skip("this machine has no debug registers")
    assert stops(output)[-1][0] == "bottom"


@pytest.mark.parametrize("flags, afterwards", [
    ("-gdwarf-2", ""), ("-gdwarf-4 -fdebug-types-section", ""), ("-gz", ""),
    ("-flto", ""), ("", "cp guest twin && dwz -m shared guest twin"),
    ("", "riscv64-linux-gnu-objcopy --only-keep-debug guest guest.debug && "
         "riscv64-linux-gnu-objcopy -S --add-gnu-debuglink=guest.debug guest")])
def test_every_form_of_debug_info(flags, afterwards):
    run([need("riscv64-linux-gnu-gcc"), "-static", "-g", *flags.split(), "-o", "guest",
         GUESTS / "tree.c"])
    run(["sh", "-ec", afterwards])
    output = gdb([f"break {at('divide')}", "run", "bt", "echo @end\\n", "up",
                  "print node->key + n"],
                 [rvjit(), "guest"], helper=True)
    assert names_in(output.partition("@end")[0]) == [*CALLERS, *HOST] and values_in(output) == \
        ["18"]


def test_an_emulator_behind_a_script():
    program = ["/bin/sh", "-c", 'exec "$@"', "sh", rvjit(), tree()]
    assert values_in(gdb(["break bottom if s1 == 14", "run", "print s1"], program, True)) == ["14"]


def test_a_stop_after_ignored_hits():
    output = debug(["break depth", "run", "ignore 1 2", "continue", "print n", "ignore 1 5", "next",
                    "print n", "bt"])
    assert values_in(output) == ["3", "3"] and names_in(output) == [*CALLERS[2:], *HOST]
    assert "warning" not in output
