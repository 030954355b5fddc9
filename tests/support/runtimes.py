"""Runtimes that talk only to perf: real ones, and programs/perf_only.c, which plays a script."""
import re
import time
from pathlib import Path

from support import jitdump
from support.debugger import frames
from support.tools import HOST, SOURCE, need, run

CACHE = 0x20000000
NOT_EXECUTABLE = CACHE + (64 << 20)
CALLS_BACK = (
    "stp x29, x30, [sp, -16]!; mov x29, sp; blr x0; mov w0, 1; ldp x29, x30, [sp], 16; ret"
    if HOST == "aarch64" else "push %rbp; mov %rsp, %rbp; call *%rdi; mov $1, %eax; pop %rbp; ret")
# gdb runs this when it has a process, so that the test can remove that one's files from /tmp.
NOTE_PIDS = ("python gdb.events.new_thread.connect(lambda event: "
             "print(event.inferior_thread.ptid[0], file=open('pids', 'a')))")


def remove_files_in_tmp():
    for pid in set(Path("pids").read_text().split()) if Path("pids").exists() else ():
        for path in (f"/tmp/perf-{pid}.map", f"/tmp/jit-{pid}.dump"):
            Path(path).unlink(missing_ok=True)


def note_pid(pid):
    with open("pids", "a") as file:
        print(pid, file=file)


def assembled(code):
    Path("code.s").write_text(code + "\n")
    run([need("as"), "-o", "code.o", "code.s"])
    run([need("objcopy"), "-O", "binary", "-j", ".text", "code.o", "code.bin"])
    return Path("code.bin").read_bytes()


def node_script(name):
    """Given a path in the usual way, V8 can write freed memory as a file's name in its jitdump."""
    return ["-e", f"vm.runInThisContext(fs.readFileSync('{name}', 'utf8'), {{filename: '{name}'}})"]


def remarks(output):
    """The helper's own lines."""
    return re.findall(r"^jitsym: (.*)", output, re.M)


def in_order(output, *wanted):
    """Those of the wanted words that are in the frames' names, in the frames' order."""
    text = " ".join(function for function, _, _ in frames(output))
    return list(dict.fromkeys(re.findall("|".join(wanted), text)))


class Script:
    """The command line of perf_only. Each method adds to it, and returns the script."""

    def __init__(self, *compiler_flags):
        run([need("cc"), "-g", "-O0", "-D_GNU_SOURCE", "-o", "perf_only", *compiler_flags,
             SOURCE / "tests/support/programs/perf_only.c"])
        self.words = ["./perf_only"]
        self.writer = jitdump.Writer()
        self.dumped_size = 0

    def add(self, *words):
        self.words += words
        return self

    def with_file(self, words, data):
        path = Path(f"part-{time.monotonic_ns()}")
        path.write_bytes(data)
        return self.add(*words, str(path))

    def put(self, address, code):
        return self.with_file(["put", f"{address:x}"], code)

    def map(self, text, word="map"):
        return self.with_file([word], text.encode() if isinstance(text, str) else text)

    def flush(self, held_back=0):
        """Appends to the jitdump what `writer` has gained, but for its last bytes."""
        start, self.dumped_size = self.dumped_size, len(self.writer.data) - held_back
        return self.with_file(["dump"], bytes(self.writer.data[start:self.dumped_size]))

    def function(self, kind, name, address, code):
        """Writes the code, and tells the file of that kind."""
        self.put(address, code)
        if kind == "map":
            return self.map(f"{address:x} {len(code):x} {name}\n")
        self.writer.load(name.encode(), address, code)
        return self.flush()

    def call(self, address):
        return self.add("call", f"{address:x}")
