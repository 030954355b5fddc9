"""What `jitsym gdb` adds to a stop in a runtime that has written 100,000 entries."""
import re

from measure import ROUNDS, show
from support.debugger import gdb
from support.runtimes import CACHE, NOTE_PIDS, Script, remove_files_in_tmp

ENTRIES, SIZE, STOPS = 100000, 128, 50
TIMED = """python
import time
def timed(name, count):
    start = time.perf_counter()
    for _ in range(count):
        gdb.execute("continue", to_string=True)
    print("seconds", name, (time.perf_counter() - start) / count)
end"""


def describe(script, kind, numbers):
    for number in numbers:
        address, name = CACHE + SIZE * number, f"JS:*function{number} /app/main.js:{number}:1"
        if kind == "dump":
            script.writer.lines(address,
                                [(address + 16 * n, b"/app/main.js", n + 1) for n in range(4)])
            script.writer.load(name.encode(), address, bytes(SIZE))
        else:
            yield f"{address:x} {SIZE:x} {name}\n"


def add(script, kind, numbers):
    text = "".join(describe(script, kind, numbers))
    return (script.flush() if kind == "dump" else script.map(text)).add("stop")


def seconds_for_stops(kind, helper):
    """Wall time, since a second process does part of the work."""
    script = add(Script().add("stop"), kind, range(ENTRIES)).add(*["stop"] * STOPS)
    for number in range(ENTRIES, ENTRIES + STOPS):
        add(script, kind, [number])
    commands = [NOTE_PIDS, TIMED, "break stopped", "run", "python timed('first', 1)",
                f"python timed('idle', {STOPS})", f"python timed('new', {STOPS})",
                f"info symbol {CACHE + SIZE * (ENTRIES + STOPS - 1)}"]
    outputs = [gdb(commands, script.words, helper=helper) for _ in range(ROUNDS)]
    remove_files_in_tmp()
    assert (f"function{ENTRIES + STOPS - 1} " in outputs[0]) == helper, outputs[0]
    return [min(map(float, re.findall(rf"seconds {name} (\S+)", "".join(outputs))))
            for name in ("first", "idle", "new")]


def main():
    for kind, title in ("map", "A perf map"), ("dump", "A jitdump with lines"):
        first, idle, new = (with_helper - plain for with_helper, plain in
                            zip(seconds_for_stops(kind, True), seconds_for_stops(kind, False)))
        show(f"{title}: the first stop", first, "s", at_most=1)
        show(f"{title}: a stop with nothing new", idle * 1000, "ms", at_most=20)
        show(f"{title}: a stop with a new entry", new * 1000, "ms", at_most=50)
