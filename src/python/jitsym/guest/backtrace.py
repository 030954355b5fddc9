"""The frame filter that puts the guest's frames into `bt`."""
import contextlib
import functools
import itertools
import re
from typing import Any, Iterable, Iterator, List, Optional, Set, Tuple

import gdb
from gdb.FrameDecorator import FrameDecorator

from jitsym.guest.debugger import GuestDebugger, NoGuest, View
from jitsym.guest.host_place import HostPlace, guest_block_of, place_in_block, place_outside_blocks
from jitsym.guest.server import Failure
from jitsym.guest.shown_frames import NO_NUMBER, FrameText, GuestFrame, HostFrame
from jitsym.process.contexts import all_contexts, context_of
from jitsym.process.frames import address_inside, with_outer_inlines
from jitsym.process.library import Library
from jitsym.terminal import printable, say_once

FIRST_BATCH, BATCH_GROWTH = 16, 8  # in frames
OUTLINE = re.compile(r"(?P<head>(?:(?P<address>0x\w+) in )?(?P<function>.*?) \()(?:\.\.\.)?"
                     r"(?P<tail>\)(?: at (?P<file>.*):(?P<line>\d+)| from (?P<library>.*))?)", re.S)


def split_backtrace(output: str) -> Tuple[List[str], str]:
    """Each frame's line without its number, and gdb's reason if the stack has ended early.

    A name may hold a line break, so only the number that is due starts a frame.
    """
    frames: List[str] = []
    lines = output.rstrip("\n").split("\n")
    reason = lines.pop() if lines[-1].startswith("Backtrace stopped: ") else ""
    for line in lines:
        number, _, rest = line.partition(" ")
        if number == f"#{len(frames)}":
            frames.append(rest.lstrip(" "))
        elif frames:
            frames[-1] += f"\n{line}"
    return frames, reason


def parse_frame(outline: str, whole: str) -> FrameText:
    """Arguments can hold any text, so the other parts are found in a line that leaves them out."""
    parts = OUTLINE.fullmatch(outline)
    if not parts:  # such as <signal handler called>
        return FrameText("", outline, "", None, None)
    return FrameText(parts["address"] or "", parts["function"],
                     whole[len(parts["head"]):-len(parts["tail"])],
                     parts["file"] or parts["library"], int(parts["line"] or 0) or None)


def guest_stack(view: View) -> Iterator[Tuple[int, FrameText]]:
    """Each frame with its level in the child. It asks for few at first, since `bt 3` needs few."""
    done, wanted = view.first_level(), FIRST_BATCH
    while True:
        (outlines, _), (lines, reason) = map(
            split_backtrace, view.ask("print_stack", wanted).output.split("\0")[:2])
        yield from enumerate(map(parse_frame, outlines[done:], lines[done:]), done)
        if len(lines) < wanted or reason:
            break
        done, wanted = max(done, wanted), wanted * BATCH_GROWTH
    for remark in filter(None, (reason, view.remark)):
        gdb.write(f"{NO_NUMBER}[guest] {printable(remark)}\n")


def locals_of(view: View, level: int) -> str:
    with contextlib.suppress(gdb.error):
        try:
            return view.output_of(f"frame apply level {level} -q info locals")
        except Failure as failure:
            say_once(f"the guest's locals are missing, since {failure}")
    return ""


def as_usual(decorator: Any) -> Any:
    """What another filter has made of a frame is left alone."""
    return HostFrame(decorator) if type(decorator) is FrameDecorator else decorator


class StackWalk:
    """One backtrace of one thread."""

    def __init__(self, guest: GuestDebugger, library: Library) -> None:
        self.guest, self.library = guest, library
        self.shown_cpus: Set[Tuple[int, int]] = set()
        self.has_met_block = self.has_failed = False

    def guest_frames(self, place: HostPlace, unshown: List[Any], last: Any) -> Iterator[GuestFrame]:
        """None for a CPU that has been shown, as where a helper has run the guest again.

        They take the place of some frames of this gdb that it has not shown, and then borrow
        the `last` one that it has.
        """
        try:
            view = None if self.has_failed else self.guest.view(self.library, place)
            if not view or (view.owner, view.cpu) in self.shown_cpus:
                return
            self.shown_cpus.add((view.owner, view.cpu))
            for index, (level, text) in enumerate(guest_stack(view)):
                has_number = index < len(unshown)
                yield GuestFrame(unshown[index] if has_number else last, has_number, text,
                                 functools.partial(locals_of, view, level))
        except NoGuest:
            pass
        except (Failure, gdb.error) as failure:
            self.has_failed = True
            say_once(f"the guest's frames are missing, since {failure}")

    def frames_for_block(self, own: List[Any], place: HostPlace) -> Iterator[Any]:
        """`own` has a decorator for the block's frame, and for each call that is inlined there."""
        frames = [each.inferior_frame() for each in own]
        assert place.block
        # Under the listing or a name from the emulator, they say what the guest's frames do not.
        if context_of(place.block).shows_listing or \
                not place.block.is_named_by_guest(address_inside(frames[0])):
            yield from map(as_usual, own)
            yield from self.guest_frames(place, [], frames[-1])
            return
        count = 0
        for count, each in enumerate(self.guest_frames(place, frames, frames[-1]), 1):
            yield each
        yield from map(as_usual, own[count:])

    def frames(self, decorators: Iterator[Any]) -> Iterator[Any]:
        """Outside every block, all but the outermost frame are taken to work for the guest."""
        previous: Optional[Any] = None
        is_after_block = False
        for decorator in decorators:
            frame = decorator.inferior_frame()
            block = guest_block_of(self.library, frame)
            if block and not is_after_block and context_of(block).has_machine:
                self.has_met_block = True
                own = [decorator, *itertools.islice(decorators, len(with_outer_inlines(frame)) - 1)]
                yield from self.frames_for_block(own, place_in_block(frame, block))
            elif self.has_met_block or frame.older():
                yield as_usual(decorator)
            elif previous:
                yield from self.guest_frames(place_outside_blocks(), [], previous)
                yield as_usual(decorator)
            else:
                yield as_usual(decorator)
                yield from self.guest_frames(place_outside_blocks(), [], frame)
            previous, is_after_block = frame, bool(block)


class WholeStack:
    """gdb's `disable frame-filter global jitsym` switches it off."""
    name = "jitsym"
    priority = 100

    def __init__(self, guest: GuestDebugger) -> None:
        self.guest = guest
        self.is_wanted = True

    @property
    def enabled(self) -> bool:
        """Without a machine it stays out of the way, so that gdb prints the frames by itself."""
        library = Library.find() if self.is_wanted else None
        with contextlib.suppress(gdb.error):
            return bool(library and any(each.has_machine for each in all_contexts(library)))
        return False

    @enabled.setter
    def enabled(self, is_wanted: bool) -> None:
        self.is_wanted = is_wanted

    def filter(self, decorators: Iterable[Any]) -> Iterable[Any]:
        library = Library.find()
        return StackWalk(self.guest, library).frames(iter(decorators)) if library else decorators
