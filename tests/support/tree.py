"""`jitsym gdb` on rvjit and the guest tree.c, whose source says what its stack must be."""
from support.debugger import gdb
from support.guests import line_of
from support.real_guests import tree
from support.stacks import RVJIT_FRAMES, marked
from support.tools import need, rvjit

CALLERS_OF_BOTTOM = marked("bottom", *["depth"] * 5, "main")
WHOLE_STACK = [*CALLERS_OF_BOTTOM, *RVJIT_FRAMES]


def at(marker):
    return f"tree.c:{line_of('tree.c', marker)}"


def on_tree(commands, *arguments, options=(), **settings):
    need("gdb-multiarch")
    return gdb(commands, [rvjit(), *options, tree(), *arguments], helper=True, **settings)
