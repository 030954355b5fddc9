"""`guest COMMAND` and `$guest()` in `jitsym gdb`, checked against the guest's source."""
import re

import pytest

from support.console import console, game, under_qemu
from support.debugger import count_hits, gdb, part, section, stops, tried, values
from support.guests import build_guest, counts_in, instructions, line_of
from support.real_guests import tree
from support.stacks import names_in
from support.tools import built, rvjit, scriptjit
from support.tree import WHOLE_STACK, at, on_tree

TO_THE_BOTTOM = [f"tbreak {at('divide')}", "run"]


@pytest.mark.parametrize("options", [[], ["--relocate"]], ids=["base 0", "another base"])
def test_pointers_lead_through_the_guests_memory(options):
    output = on_tree(["break depth", "run", "guest print node->left->left->key",
                      "guest print node[3].key", "guest print node->left == node + 1",
                      "guest print *node->left", "guest print cache", "guest ptype *node",
                      "guest print (long)$sp", "print sp", "guest x/2i $pc"], options=options)
    key, fourth, is_next, node, cache, guests_sp, declared_sp = values(output)
    assert (key, fourth, is_next, guests_sp) == ("12", "13", "1", declared_sp)
    assert re.fullmatch(r'{left = 0x\w+, key = 11, label = 0x\w+ "inner"}', node)
    assert cache.endswith('"the guest\'s"') and "struct node *left;" in output
    pc, mnemonic = re.search(r"^=> (0x\w+) <depth\+\d+>:\t(\w+)", output, re.M).groups()
    assert mnemonic in instructions(tree())[int(pc, 16)]


def test_a_name_means_the_guests_variable_there_and_a_register_or_the_hosts_here():
    output = on_tree([*TO_THE_BOTTOM, "guest print s1", "print s1 != 14", "guest info args",
                      "guest info registers s1", "print s1", tried("print visits")])
    assert values(output)[:2] == ["14", "1"] and "\ns1 = 14\n" in output
    assert re.search(rf"^s1 +0x\w+\s+{values(output)[2]}$", output, re.M)
    assert 'error: No symbol "visits"' in output


def test_the_chosen_frame_lasts_until_the_program_runs():
    output = on_tree(["break depth", "ignore 1 2", "run", "guest up", "guest print n", "bt", "up",
                      "guest print n", 'print $guest("n")', "guest up", "guest print n",
                      "guest frame function main", "guest info locals", "continue",
                      "guest print n"])
    assert values(output) == ["1", "1", "2", "0", "3"] and "\ncount = 5\n" in output


def test_each_thread_has_its_own_cpu_and_starts_in_its_innermost_frame():
    output = gdb(["break all_have_met", "run", "thread 2", "guest frame function bottom",
                  "guest print s1", "thread 3", tried("guest print s1"),
                  "guest frame function bottom", "guest print s1", "thread 1", section("no cpu"),
                  tried("guest print visits")], [built("tests/support/twinjit"), tree()], True)
    assert values(output) == ["14", "15"] and 'No symbol "s1"' in output
    assert "error: " in part(output, "no cpu")


REFUSED = ["print s1 = 99", "set var visits = 99", "set var $a0 = 99", "print half(4)", "return",
           "break split", "watch visits", "continue", "stepi", "next", "finish", "jump *$pc", "run"]


def test_what_would_change_the_program_is_refused_and_harmless():
    look = ["guest print s1", "guest print visits", "print a0", "print $pc"]
    attempts = [line for command in REFUSED
                for line in (section(command), tried(f"guest {command}"))]
    output = on_tree([*TO_THE_BOTTOM, *look, *attempts, section("after"), *look, "bt", "continue"])
    assert [command for command in REFUSED if "error: " not in part(output, command)] == []
    assert values(output)[:2] == ["14", "5"] and values(output)[4:] == values(output)[:4]
    assert names_in(part(output, "after")) == WHOLE_STACK and len(stops(output)) == 1
    assert "total=18 8 9\n" in output


def test_a_command_that_ends_the_childs_session_is_recovered_from():
    enders = ["kill", "detach", "disconnect", "quit"]
    commands = [line for command in enders
                for line in (tried(f"guest {command}"), section(command), "guest print s1", "bt")]
    output = on_tree([*TO_THE_BOTTOM, *commands, "continue"])
    assert values(output) == ["14"] * 4 and "total=18 8 9\n" in output
    assert [names_in(part(output, command)) for command in enders] == [WHOLE_STACK] * 4


def test_errors_name_their_cause():
    output = on_tree([section("early"), tried("guest print visits"), *TO_THE_BOTTOM,
                      section("empty"), tried("guest"),
                      section("name"), tried("guest print nobody"), tried('print $guest("nobody")'),
                      section("memory"), tried("guest print *(int *)8"),
                      section("command"), tried("guest frobnicate")])
    assert all("error: " in part(output, name) for name in ("early", "empty"))
    assert part(output, "name").count('No symbol "nobody"') == 2 and not values(output)
    assert "Cannot access memory at address 0x8" in part(output, "memory")
    assert 'Undefined command: "frobnicate"' in part(output, "command")


def test_without_a_machine_there_is_no_guest_to_ask():
    output = gdb(["break block_0", "run", tried("guest print 1")], scriptjit("add-and-run 0"), True)
    assert re.search("^error: .*machine", output, re.M)


def test_the_function_gives_numbers_and_otherwise_text():
    output = on_tree(["break depth", "run", 'print $guest("node->key") + 1',
                      'print $guest("-node->key")', 'print $guest("sink / 4") * 3',
                      'print $guest("node->left") == $guest("node + 1")', 'print $guest("*node")'],
                     options=["--relocate"])
    assert values(output)[:4] == ["11", "-10", "1.5", "1"] and "key = 10" in values(output)[4]


@pytest.mark.parametrize("cache", [1024, 1000000], ids=["flushing", "roomy"])
def test_a_condition_stops_as_often_as_the_guest_counts(cache):
    program = [rvjit(), f"--cache-size={cache}", build_guest("counted.c", "runtime.c")]
    place = f"counted.c:{line_of('counted.c', 'branches test')}"
    hits, output = count_hits([f'{place} if $guest("turn % 2 == 1")',
                               'late if $guest("leaf_calls == 0")'], program, helper=True)
    assert hits == [counts_in(output)["odd"], 0]


def test_a_condition_on_the_console():
    """Only the last call of draw() finds that all the others have been counted."""
    calls = counts_in(under_qemu(game(6)))["draw"]
    output = gdb([f'break draw if $guest("counts.draw == {calls - 1}")', "run",
                  "guest print counts.draw", "continue"], [console(), *game(6)], helper=True)
    assert values(output) == [str(calls - 1)] and "exited normally" in output


def test_conditions_that_are_set_and_changed_at_a_stop():
    output = on_tree(["tbreak depth", "run", 'break depth if $guest("n == 3 && node->key > 0")',
                      "continue", "guest print n", 'condition $bpnum $guest("n") == 4', "continue",
                      "guest print n", "continue"])
    assert values(output) == ["3", "4"] and "exited normally" in output


def test_dprintf_commands_and_display():
    output = on_tree([r'dprintf depth,"n is %d\n", $guest("n")', "break bottom", "commands",
                      "silent", "guest print s1", 'display $guest("visits")', "continue", "end",
                      f"break {at('add')}", "run", 'display $guest("below")', "continue"])
    assert re.findall(r"n is (\d)", output) == list("01234") and values(output) == ["14"]
    assert re.findall(r'^2: \$guest\("below"\) = (\d+)', output, re.M) == ["15"]
    assert '1: $guest("visits") = 5\n' in output and "warning" not in output
