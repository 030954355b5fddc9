"""What blocks cost under gdb, with a pending breakpoint on the last."""
from pathlib import Path

from measure import cost, peak_megabytes, show, show_ratio
from support.debugger import NEVER_STOP, dump_core, frames, gdb_command, gdb_on, stops
from support.guests import write_guest_blocks
from support.tools import scriptjit


def under_gdb(command, stop_count=1, words="gdb"):
    result = cost(command, JITSYM=words)
    assert len(stops(result.output)) == stop_count, result.output
    return result


def adding_command(count, layout="", helper=False):
    program = scriptjit(f"{layout} add-and-run 0-{count - 1}")
    return gdb_on([f"break block_{count - 1}", "run"], program, helper)


def adding(count, layout="", helper=False, words="gdb"):
    return under_gdb(adding_command(count, layout, helper), words=words)


def removal_script(count):
    return f"add 0-{count - 1} shuffled 1 remove 0-{count - 1} add-and-run {count}"


def removing(count):
    return under_gdb(gdb_on([f"break block_{count}", "run"], scriptjit(removal_script(count))))


def removing_alone(count):
    return cost(scriptjit(removal_script(count)), rounds=15, JITSYM="gdb")


def retranslating(count, command):
    """One guest PC is translated that often, and no block is removed."""
    blocks = write_guest_blocks([range(0x1000, 0x1004)] * count)
    script = f"guest-blocks {blocks} run-guest-blocks" if command.startswith("jitsym") else \
        f"name again add-and-run 1-{count}"
    result = cost(gdb_on([command, NEVER_STOP, "run", "info breakpoints"], scriptjit(script),
                         helper=True))
    assert f"already hit {count} times" in result.output, result.output
    return result


def reading_core(count, words):
    program = scriptjit(f"add 0-{count - 1} crash-in 0")
    Path("core").unlink(missing_ok=True)
    dump_core(program, words)
    result = cost([*gdb_command(["bt"], helper=True), program[0], "core"])
    assert frames(result.output)[0][0] == "block_0", result.output
    return result


def main():
    for name, layout in [("", ""), (", 4 regions with gaps", "regions 4 stride 200")]:
        show_ratio(f"Plain gdb, 10,000 blocks / 1,000{name}", adding(10000, layout),
                   adding(1000, layout), at_most=13)
        megabytes = peak_megabytes(adding_command(10000, layout), JITSYM="gdb")
        show(f"Plain gdb, 10,000 blocks{name}", megabytes, "MB", at_most=200)

    lazy = adding(100000, helper=True)
    show_ratio("jitsym gdb, 100,000 blocks / plain gdb, 4,000", lazy, adding(4000), at_most=1)
    for kind, second in [("", "block_40000"), (", one on a line", "blocks.src:400003")]:
        places = ["block_20000", second, "block_60000", "block_99999"]
        commands = [*(f"break {place}" for place in places), "run", *["continue"] * 4]
        program = scriptjit("add-and-run 0-79999 run 20000 add-and-run 80000-99999")
        busy = under_gdb(gdb_on(commands, program, helper=True), stop_count=5)
        show_ratio(f"Four breakpoints{kind} and five stops / that", busy, lazy, at_most=3)

    for command, target in ("jitsym break *0x1000", 9), ("break again", 12):
        show_ratio(f"`{command}`, 600 translations / 100", retranslating(600, command),
                   retranslating(100, command), at_most=target)
    show_ratio("A core of 100,000 blocks: records / the gdb output",
               reading_core(100000, "records"), reading_core(100000, "gdb"), at_most=3)

    show_ratio("Removing 10,000 in random order / 1,000, in gdb", removing(10000), removing(1000),
               at_most=13)
    show_ratio("Removing 10,000 in random order / 1,000, alone", removing_alone(10000),
               removing_alone(1000), at_most=13)
    show_ratio("Plain gdb, 2,000 blocks: no-merge / merging",
               adding(2000, words="gdb,no-merge"), adding(2000), at_least=10)
