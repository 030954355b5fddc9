"""libjitsym's helper for gdb. `jitsym gdb` loads it, and so does `source`.

While the process runs, the library announces only the blocks that a breakpoint could match; at
each stop the helper has it announce the rest. It also adds the `jitsym` commands.
It is one file, so that a copy of it can be sourced from anywhere.
"""
import abc
import re
import struct
from typing import Any, Iterator, List, NamedTuple, Optional, Set, Tuple

import gdb

# The layouts of src/gdb/link.h, src/gdb/entry.h and src/core/block.h.
LINK_VERSION = 1
MOST_PATTERNS = 256
MOST_WATCHED_PCS = 64
PATTERN_TEXT_SIZE = 248
(ARMED, FILTERING, PATTERN_COUNT, WATCHED_COUNT, WATCHED_CHANGED, ANY_QUIET,
 WATCHED) = range(0, 28, 4)
PATTERNS = WATCHED + 8 * MOST_WATCHED_PCS
BLOCK_HEAD = "=QIIIIIHBB8x"
INSN = "=QII"
SCOPE = "=8IHH"
ROW_SIZE = STEP_SIZE = 12
INSN_NO_PC = SCOPE_CONTINUES = BLOCK_PERMANENT = 1

SITE_FUNCTION = "jitsym_pc_0x"


def printable(text: str) -> str:
    """Keeps a guest's names from steering the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def read(layout: str, address: int) -> Tuple[Any, ...]:
    size = struct.calcsize(layout)
    return struct.unpack(layout, gdb.selected_inferior().read_memory(address, size))


def read_array(layout: str, address: int, count: int) -> List[Tuple[Any, ...]]:
    if not count:
        return []
    data = gdb.selected_inferior().read_memory(address, count * struct.calcsize(layout))
    return list(struct.iter_unpack(layout, bytes(data)))


def read_string(address: int) -> str:
    text = b""
    while b"\0" not in text:
        at = address + len(text)
        text += bytes(gdb.selected_inferior().read_memory(at, 256 - at % 256))
    return text.split(b"\0")[0].decode(errors="backslashreplace")


class Stretch(NamedTuple):
    start: int
    end: int
    function: str
    linkage: str
    name: str


class Block:
    """A block record in the process."""

    def __init__(self, record: int) -> None:
        (self.start, self.size, _, self.insn_count, self.scope_count, rows, steps, flags,
         _) = read(BLOCK_HEAD, record)
        self.permanent = bool(flags & BLOCK_PERMANENT)
        self.insns_at = record + struct.calcsize(BLOCK_HEAD)
        self.scopes_at = self.insns_at + self.insn_count * struct.calcsize(INSN)
        self.strings_at = (self.scopes_at + self.scope_count * struct.calcsize(SCOPE)
                           + rows * ROW_SIZE + steps * STEP_SIZE)

    def stretches(self) -> Iterator[Stretch]:
        for start, end, name, linkage, offset, _, _, _, depth, flags in read_array(
                SCOPE, self.scopes_at, self.scope_count):
            if depth == 0:
                function = read_string(self.strings_at + name)
                suffix = f"+{offset:#x}" if flags & SCOPE_CONTINUES else ""
                yield Stretch(self.start + start, self.start + end, function,
                              read_string(self.strings_at + linkage) if linkage else "",
                              function + suffix)

    def guest_pcs(self) -> List[Tuple[int, Optional[int]]]:
        """Each instruction's host address and guest PC."""
        return [(self.start + offset, None if flags & INSN_NO_PC else pc)
                for pc, offset, flags in read_array(INSN, self.insns_at, self.insn_count)]


class Library:
    """libjitsym in the selected process."""

    def __init__(self, link: int, word: str) -> None:
        self.word = word
        (self.version, self.address, self.first, self.last, self.catch_up,
         self.request) = read("=6" + word, link)

    @staticmethod
    def find() -> Optional["Library"]:
        if not gdb.selected_inferior().pid:
            return None
        try:
            link = gdb.parse_and_eval("&jitsym_gdb_link")
            library = Library(int(link), "Q" if link.type.sizeof == 8 else "I")
        except gdb.error:
            return None
        if library.version != LINK_VERSION:
            say_once("this helper is from another version of libjitsym, and does nothing")
            return None
        return library if library.address == int(link) else None

    def get(self, field: int) -> int:
        return int(read("=I", self.request + field)[0])

    def put(self, field: int, layout: str, *values: object) -> None:
        data = struct.pack("=" + layout, *values)
        if data:
            gdb.selected_inferior().write_memory(self.request + field, data)

    def watch(self, pcs: List[int]) -> None:
        if list(read(f"={self.get(WATCHED_COUNT)}Q", self.request + WATCHED)
                if self.get(WATCHED_COUNT) else ()) != pcs:
            self.put(WATCHED, f"{len(pcs)}Q", *pcs)
            self.put(WATCHED_COUNT, "II", len(pcs), 1)

    def record_lists(self) -> Iterator[List[int]]:
        """The records of each entry of real blocks, in address order."""
        layout = "={0}{0}{0}Q{0}{0}I".format(self.word)
        entry = self.first
        while entry and entry != self.last:
            entry, _, _, _, blocks, count, is_code = read(layout, entry)
            if is_code:
                yield list(read(f"={count}{self.word}", blocks))


said: Set[str] = set()


def say_once(message: str) -> None:
    if message not in said:
        said.add(message)
        gdb.write(f"jitsym: {printable(message)}\n")


class Unmatchable(Exception):
    """A breakpoint that could be in any block."""


class Pattern(NamedTuple):
    line: int
    text: bytes


def function_pattern(name: str) -> Pattern:
    """The last word of the name, without parameters, template arguments and tags."""
    if re.search(r"\boperator\b|\+0x", name):
        raise Unmatchable(name)
    removed = 1
    while removed:
        name, removed = re.subn(r"\([^()]*\)( const| volatile)*|<[^<>]*>|\[[^][]*\]", "", name)
    words = re.findall(r"\w+", name, re.ASCII)
    if not words:
        raise Unmatchable(name)
    return Pattern(0, words[-1].encode())


def explicit_options(location: str) -> "dict[str, str]":
    pieces = re.split(r"(?:^| )-(source|function|line|label|qualified)\b", location)
    if pieces[0]:
        raise Unmatchable(location)
    return {option: value.strip() for option, value in zip(pieces[1::2], pieces[2::2])}


def pattern_for(location: str) -> Optional[Pattern]:
    """None for a breakpoint that needs no symbols of blocks."""
    if location.startswith("*") or SITE_FUNCTION in location:
        return None
    location = re.sub(r"^-qualified (?!-)", "", location)
    if location.startswith("-"):
        options = explicit_options(location)
        if "line" not in options:
            return function_pattern(options.get("function", ""))
        location = options.get("source", "") + ":" + options["line"]
    file, _, line = (part.strip("'\" ") for part in location.rpartition(":"))
    if not re.fullmatch(r"[+-]?\d+", line):
        return function_pattern(location)
    if not file or not line.isdigit() or not 0 < int(line) < 2**32:
        raise Unmatchable(location)
    return Pattern(int(line), file.encode(errors="surrogateescape"))


def locations() -> List[str]:
    return [breakpoint.location for breakpoint in gdb.breakpoints() if breakpoint.location]


def watched_pcs() -> List[int]:
    found = re.findall(SITE_FUNCTION + "([0-9a-f]{1,16})", " ".join(locations()))
    return sorted({int(pc, 16) for pc in found})[:MOST_WATCHED_PCS]


def current_patterns() -> Set[Pattern]:
    if gdb.parameter("non-stop"):
        raise Unmatchable("in non-stop mode")
    # Python sees no dprintf and no tracepoint.
    hidden = re.search(r"^\d+ +(dprintf|(?:fast |static )?tracepoint)",
                       gdb.execute("info breakpoints", to_string=True), re.MULTILINE)
    if hidden:
        raise Unmatchable(f"made by {hidden[1]}")
    patterns = set()
    for location in locations():
        try:
            pattern = pattern_for(location)
        except Unmatchable:
            raise Unmatchable(f"at {location}") from None
        if pattern and len(pattern.text) >= PATTERN_TEXT_SIZE:
            raise Unmatchable(f"at {location}")
        if pattern:
            patterns.add(pattern)
    if len(patterns) > MOST_PATTERNS:
        raise Unmatchable(f"beyond the first {MOST_PATTERNS}")
    return patterns


def execute_aside(command: str) -> None:
    """gdb.execute() also runs the stopped thread's breakpoint commands, so use another thread."""
    stopped = gdb.selected_thread()
    next(thread for thread in stopped.inferior.threads() if thread != stopped).switch()
    try:
        gdb.execute(command, to_string=True)
    finally:
        stopped.switch()


def call_alone(address: int) -> None:
    """Calls a function while the other threads stay stopped."""
    level = gdb.selected_frame().level()
    function = gdb.Value(address).cast(gdb.newest_frame().read_register("pc").type).dereference()
    if len(gdb.selected_inferior().threads()) == 1:
        function()
        return
    locking = gdb.parameter("scheduler-locking")
    execute_aside("set scheduler-locking on")
    try:
        function()
    finally:
        execute_aside(f"set scheduler-locking {locking}")
        frame = gdb.newest_frame()
        while frame.level() < level and frame.older():
            frame = frame.older()
        frame.select()


def catch_up(library: Library) -> bool:
    """Has the library announce what gdb lacks. Returns whether there was anything."""
    if not library.get(ANY_QUIET) and not library.get(WATCHED_CHANGED):
        return False
    try:
        call_alone(library.catch_up)
    except gdb.error as error:
        gdb.write("jitsym: recent blocks have no names until the program next calls the library, "
                  f"since gdb cannot call into it here: {error}\n")
        return False
    return True


def is_entry(event: Any) -> bool:
    return bool(event.new_objfile.filename.startswith("<in-memory"))


class Listener(abc.ABC):
    """Connects each method on_NAME to gdb.events.NAME."""

    def __init__(self) -> None:
        self.in_call = False
        self.handlers = [(getattr(gdb.events, name[len("on_"):]), getattr(self, name))
                         for name in dir(self) if name.startswith("on_")]
        for event, handler in self.handlers:
            event.connect(handler)

    def disconnect(self) -> None:
        for event, handler in self.handlers:
            event.disconnect(handler)

    def on_inferior_call(self, event: object) -> None:
        self.in_call = isinstance(event, gdb.InferiorCallPreEvent)

    def on_cont(self, _event: object) -> None:
        """Newer gdbs report a function call too, and then no stop."""
        if not self.in_call:
            self.resume()

    @abc.abstractmethod
    def resume(self) -> None:
        """The process starts to run."""


def has_location(breakpoint: Any) -> bool:
    try:
        gdb.decode_line(breakpoint.location)
    except gdb.error:
        return False
    return True


class Reviver(Listener):
    """Enables again what gdb disables for lack of a location, as at the start of a second run."""

    def __init__(self) -> None:
        super().__init__()
        self.enabled_at_start: Set[Any] = set()
        self.lost: Set[Any] = set()

    def resume(self) -> None:
        self.enabled_at_start |= {each for each in gdb.breakpoints() if each.enabled}

    def on_new_thread(self, _event: object) -> None:
        """The first sign of a new run, before gdb looks at its breakpoints."""
        self.resume()

    def on_stop(self, _event: object) -> None:
        """From here on, it is the user who disables breakpoints."""
        self.enabled_at_start = set()

    on_exited = on_stop

    def on_breakpoint_modified(self, breakpoint: Any) -> None:
        if breakpoint.enabled or not self.enabled_at_start:
            self.lost.discard(breakpoint)

    def on_new_objfile(self, event: Any) -> None:
        for each in self.enabled_at_start - self.lost:
            if each.is_valid() and not each.enabled and each.location and not has_location(each):
                self.lost.add(each)
        for each in list(self.lost):
            if is_entry(event) and each.is_valid() and has_location(each):
                each.enabled = True


class Announcer(Listener):
    """Switches the library's filter on for as long as the process runs."""

    def __init__(self) -> None:
        super().__init__()
        self.running = False
        self.fell_back = False

    def arm(self, library: Library) -> None:
        library.watch(watched_pcs())
        try:
            patterns = current_patterns()
        except Unmatchable as kind:
            if not self.fell_back:
                say_once(f"cannot match a breakpoint {kind}: announcing every block, "
                         "which is slower")
            self.fell_back = True
            library.put(ARMED, "II", 1, 0)
            return
        fields = [field for line, text in patterns for field in (line, 2**32 - 1, text)]
        library.put(PATTERNS, f"II{PATTERN_TEXT_SIZE}s" * len(patterns), *fields)
        # After a failed catch-up, the library must announce the rest by itself.
        library.put(ARMED, "III", 1, not library.get(ANY_QUIET), len(patterns))

    def resume(self) -> None:
        self.running = True
        library = Library.find()
        if library:
            self.arm(library)

    def on_new_objfile(self, event: Any) -> None:
        """The library's first entry is the first sign that it is ready."""
        if self.running and is_entry(event):
            library = Library.find()
            if library and not library.get(ARMED):
                self.arm(library)

    def on_breakpoint_created(self, _breakpoint: object) -> None:
        """One that a script makes while the process runs may be in a block that gdb lacks."""
        library = Library.find() if self.running else None
        if library:
            library.put(FILTERING, "I", 0)

    def on_exited(self, _event: object) -> None:
        self.running = False

    def on_stop(self, event: object) -> None:
        was_running, self.running = self.running, False
        library = Library.find() if was_running else None
        if not library:
            return
        library.put(ARMED, "II", 0, 0)
        was_nameless = gdb.newest_frame().name() is None
        has_commands = any(breakpoint.is_valid() and breakpoint.commands
                           for breakpoint in getattr(event, "breakpoints", ()))
        # The stop that gdb has already printed says "??".
        if catch_up(library) and was_nameless and gdb.newest_frame().name() and not has_commands:
            gdb.execute("frame")


def require_library() -> Library:
    library = Library.find()
    if not library:
        raise gdb.GdbError("No process that uses libjitsym is running.")
    return library


def address_of(expression: str) -> int:
    try:
        value = gdb.parse_and_eval(expression)
        if value.type.code == gdb.TYPE_CODE_FUNC:
            value = value.address
        return int(value) % 2**64
    except gdb.error as error:
        raise gdb.GdbError(str(error)) from None


class Prefix(gdb.Command):  # type: ignore[misc]
    """Inspect generated code that libjitsym describes."""

    def __init__(self) -> None:
        super().__init__("jitsym", gdb.COMMAND_STATUS, prefix=True)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        if argument:
            raise gdb.GdbError(f'Undefined jitsym command: "{argument}".  Try "help jitsym".')
        gdb.execute("help jitsym")


class Blocks(gdb.Command):  # type: ignore[misc]
    """List the live blocks, with their host addresses and guest PCs.
Usage: jitsym blocks [FUNCTION]
With FUNCTION, only the code of that guest function."""

    def __init__(self) -> None:
        super().__init__("jitsym blocks", gdb.COMMAND_STATUS, gdb.COMPLETE_SYMBOL)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        wanted = argument.strip().strip("'\"")
        found = False
        for records in require_library().record_lists():
            for block in map(Block, records):
                for stretch in block.stretches():
                    if wanted and not self.is_named(stretch, wanted):
                        continue
                    if not found:
                        gdb.write(f"{'Host address':<19}{'Size':>7}  {'Guest PC':<19}Name\n")
                    found = True
                    self.show(block, stretch)
        if not found:
            gdb.write(f"No live block{' of ' + printable(wanted) if wanted else ''}.\n")

    @staticmethod
    def is_named(stretch: Stretch, wanted: str) -> bool:
        if wanted in (stretch.function, stretch.function.partition("(")[0], stretch.linkage):
            return True
        # An emulator in C has only the mangled name, and gdb knows the other.
        symbol = stretch.linkage and gdb.block_for_pc(stretch.start)
        while symbol and symbol.superblock and not symbol.function:
            symbol = symbol.superblock
        name = symbol.function.print_name if symbol and symbol.function else ""
        return wanted in (name, name.partition("(")[0])

    @staticmethod
    def show(block: Block, stretch: Stretch) -> None:
        pcs = [pc for host, pc in block.guest_pcs() if host >= stretch.start and pc is not None]
        guest = f"{pcs[0]:#x}" if pcs else "-"
        gdb.write(f"{stretch.start:<#19x}{stretch.end - stretch.start:>7}  {guest:<19}"
                  f"{printable(stretch.name)}{' (permanent)' if block.permanent else ''}\n")


class Where(gdb.Command):  # type: ignore[misc]
    """Show the block at a host address, and the guest PC there.
Usage: jitsym where [ADDRESS]
Without ADDRESS, the place that the selected frame is at."""

    def __init__(self) -> None:
        super().__init__("jitsym where", gdb.COMMAND_STATUS, gdb.COMPLETE_EXPRESSION)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        library = require_library()
        address = address_of(argument.lstrip("*")) if argument else gdb.selected_frame().pc()
        # A caller's PC is past its call, perhaps in the next guest instruction.
        inside = address - 1 if not argument and self.selected_frame_is_caller() else address
        block = self.block_at(library, inside)
        if not block:
            raise gdb.GdbError(f"No live block holds {address:#x}.")
        stretch = next(stretch for stretch in block.stretches() if inside < stretch.end)
        pcs = [pc for host, pc in block.guest_pcs() if host <= inside]
        guest = f"guest PC {pcs[-1]:#x}" if pcs and pcs[-1] is not None else "no guest PC"
        place = gdb.find_pc_line(inside)
        line = f", {place.symtab.filename}:{place.line}" if place.symtab and place.line else ""
        gdb.write(printable(f"{address:#x} is in {stretch.name}, in the block at {block.start:#x} "
                            f"of {block.size} bytes: {guest}{line}") + "\n")

    @staticmethod
    def selected_frame_is_caller() -> bool:
        newer = gdb.selected_frame().newer()
        while newer and newer.type() == gdb.INLINE_FRAME:
            newer = newer.newer()
        return bool(newer) and newer.type() in (gdb.NORMAL_FRAME, gdb.TAILCALL_FRAME)

    @staticmethod
    def block_at(library: Library, address: int) -> Optional[Block]:
        for records in library.record_lists():
            last = Block(records[-1])
            if address < last.start + last.size:
                return next((block for block in map(Block, records)
                             if block.start <= address < block.start + block.size), None)
        return None


class Break(gdb.Command):  # type: ignore[misc]
    """Set a breakpoint at a guest PC, translated yet or not.
Usage: jitsym break *GUEST_PC [if CONDITION]
The guest needs no symbols. It is an ordinary breakpoint, for delete, condition and so on."""

    def __init__(self) -> None:
        super().__init__("jitsym break", gdb.COMMAND_BREAKPOINTS)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        parts = re.fullmatch(r"\*\s*(.+?)(\s+if\b.*)?", argument.strip())
        if not parts:
            raise gdb.GdbError("Usage: jitsym break *GUEST_PC [if CONDITION]")
        pc = address_of(parts[1])
        pcs = sorted({pc, *watched_pcs()})
        if len(pcs) > MOST_WATCHED_PCS:
            raise gdb.GdbError(f"At most {MOST_WATCHED_PCS} guest PCs can have breakpoints.")
        library = Library.find()
        if library:
            library.watch(pcs)
            catch_up(library)
        # Forced, because the guest's registers exist only where there is code.
        condition = f" -force-condition{parts[2]}" if parts[2] else ""
        gdb.execute(f"with breakpoint pending on -- break -function {SITE_FUNCTION}{pc:x} "
                    f"-label site{condition}", to_string=True)
        gdb.write(f"Breakpoint {gdb.breakpoints()[-1].number} at guest PC {pc:#x}\n")


# gdb runs every script in one namespace, so a second `source` finds the first one's handlers.
for listener in globals().get("jitsym_listeners", ()):
    listener.disconnect()
jitsym_listeners = [Announcer(), Reviver()]
Prefix()
Blocks()
Where()
Break()
