"""In `jitsym gdb`, the commands that move the program or print a value are gdb's own."""
import re

from support.conversations import MachineInterface
from support.debugger import SKIP_HOST_DEBUG_FILES, gdb, part, section
from support.real_guests import tree
from support.tools import jitsym, need, rvjit
from support.tree import at, on_tree

MOVING = """run start starti continue next step nexti stepi until advance finish jump signal return
    reverse-continue reverse-next reverse-step reverse-finish""".split()
PRINTING = "print call output printf dprintf display x set variable watch rwatch awatch".split()


def test_none_of_them_has_a_hook():
    """The user's own hook shows that the listing has hooks."""
    output = on_tree(["define hook-echo", "end", "break bottom", "run", "bt", "guest print s1",
                      "show user"])
    hooked = re.findall(r'^User command "(?:\w+ )*hook(?:post)?-(\S+)"', output, re.M)
    assert "echo" in hooked and not {*MOVING, *PRINTING} & set(hooked)


def test_steps_end_where_they_do_in_plain_gdb():
    moves = ["next", "step", "stepi", "next", "finish", "until", "next", "up", "down"]
    commands = [f"tbreak {at('divide')}", "run", section("moves"), *moves, "bt -no-filters"]
    plain, helped = (re.sub(r"0x\w+", "N", part(gdb(commands, [rvjit(), tree()], helper), "moves"))
                     for helper in (False, True))
    assert helped == plain and "run_guest" in plain


def session_by_mi(*start):
    """(function, line) of each stop and of each frame that gdb lists."""
    with MachineInterface([*start, "-q", "-nx", "-i=mi", "-iex", SKIP_HOST_DEBUG_FILES, "--args",
                           rvjit(), tree()], JITSYM="gdb") as client:
        client.ask("-gdb-set mi-async on")
        client.ask(f"-break-insert -t -f {at('visit')}")
        replies = [client.until_stop("-exec-run")]
        for move in "next", "step", "step-instruction", "next", "finish":
            replies += [client.ask("-stack-list-frames"), client.until_stop(f"-exec-{move}")]
        assert "exited-normally" in client.until_stop("-exec-continue")
    return [re.findall(r'\b(?:reason|func|line)="(.*?)"', reply) for reply in replies]


def test_under_mi_too():
    helped = session_by_mi(jitsym(), "gdb")
    assert helped == session_by_mi(need("gdb"))
    assert helped[1][::2] == ["depth", "cache_run", "run_guest", "main"]
