"""Seeded stepping commands, and where they end under each debugger."""
import random
import re

from support.oracle import both_ways

COMMANDS = ["next"] * 8 + ["step"] * 8 + ["finish", "until"]
# A command may run to the guest's end, as `next` over a throw does.
OBEY = """python
def is_in_program():
    return gdb.selected_thread() and gdb.selected_frame().name() != "__wrap_main"

def obey(commands):
    for command in commands if is_in_program() else ():
        frame = gdb.selected_frame()
        is_refused = {"finish": frame.name() == "main", "until": not frame.find_sal().line}
        try:
            gdb.execute("next" if is_refused.get(command) else command, to_string=True)
        except gdb.error:
            return  # as for `finish` in a function that main has jumped to
        if not is_in_program():
            return
        frame = gdb.selected_frame()
        print("@end", command, str(frame.name()).partition("(")[0], frame.find_sal().line,
              hex(frame.pc() % 2**32))
end"""


def ends_both_ways(start, seed, count, guest, **options):
    """(the oracle's, ours), from the first stop at `start`."""
    commands = random.Random(seed).choices(COMMANDS, k=count)
    script = [OBEY, f"tbreak {start}", "continue", f"python obey({commands})"]
    return [re.findall(r"^@end (.*)", output, re.M)
            for output in both_ways(script, guest, **options)]


def agreeing(truth, ours):
    """How many commands end alike before the first that does not."""
    return next((at for at, pair in enumerate(zip(truth, [*ours, None])) if pair[0] != pair[1]),
                len(truth))
