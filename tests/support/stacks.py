"""Reading backtraces, in which `jitsym gdb` has put the guest's frames among the host's."""
import re
from typing import NamedTuple, Optional

FRAME = re.compile(r"(?:#(\d+) +| +(?=(?:0x\w+ in )?\[guest\] (?!Backtrace st)))"
                   r"(?:(0x\w+) (?:\[PAC\] )?in )?(\[guest\] )?(.+)")
VARIABLE = re.compile(r" +(\w+ = .*)")
# What rvjit has on its stack below a block.
RVJIT_FRAMES = ["cache_run", "run_guest", "main"]


class Frame(NamedTuple):
    level: Optional[int]  # The guest's callers have none.
    is_guest: bool
    address: Optional[int]
    text: str  # such as "depth (n=3) at tree.c:46"
    variables: list  # under `bt full`, such as ["below = 14"]

    @property
    def name(self):
        return self.text.partition(" (")[0]


def frames_in(output):
    frames = []
    for line in output.splitlines():
        if match := FRAME.fullmatch(line):
            level, address, mark, text = match.groups()
            text = re.sub(r"^(<.*>) \(\)$", r"\1", text)  # as gdb shows it under any frame filter
            frames.append(Frame(level and int(level), bool(mark), address and int(address, 16),
                                text, []))
        elif frames and (match := VARIABLE.fullmatch(line)):
            frames[-1].variables.append(match[1])
    return frames


def guest_frames_in(output):
    return [frame for frame in frames_in(output) if frame.is_guest]


def names_of(frames):
    return [frame.name for frame in frames]


def names_in(output):
    """The functions of a backtrace, with the mark that those of the guest have."""
    return ["[guest] " * frame.is_guest + frame.name for frame in frames_in(output)]


def marked(*names):
    return [f"[guest] {name}" for name in names]


def without_addresses(frames):
    """For a guest whose stack and libraries are elsewhere under each emulator.

    Under a frame filter, gdb says that a frame is "at" its library, and not "from" it.
    """
    return [Frame(None, True, None, re.sub(r"0x\w+| (from|at) [^:]*$", "", frame.text), [])
            for frame in frames]


def assert_guest_frames_are_true(output, true_output):
    """The second is what gdb prints through qemu's stub, at the same stop."""
    ours, truth = guest_frames_in(output), frames_in(true_output)
    both = f"OURS\n{output}\nQEMU\n{true_output}"
    assert truth and [frame.text for frame in ours] == [frame.text for frame in truth], both
    for frame, true_frame in zip(ours, truth):
        assert frame.variables == true_frame.variables, both
        # After a `nop`, which has no host code, the innermost frame is past its line's start.
        assert frame.address == true_frame.address or None in (frame.address, true_frame.address)
