"""Names the frames in a cache that its runtime has described to gdb as one function, as QEMU does.

gdb prefers the file that it has had longer to ours, so only a frame filter can put our names first.
"""
import contextlib
from typing import Any, Iterable, Optional

from jitsym.guest.server import Failure
from jitsym.guest.shown_frames import HostFrame
from jitsym.process.frames import address_inside
from jitsym.runtimes.session import Runtimes
from jitsym.runtimes.symbols import Place
from jitsym.terminal import in_charsets_of_gdb


class PlacedFrame(HostFrame):
    def __init__(self, base: Any, place: Place) -> None:
        super().__init__(base)
        self.place = place

    def function(self) -> str:
        return in_charsets_of_gdb(self.place.function)

    def filename(self) -> Optional[str]:
        return in_charsets_of_gdb(self.place.file) if self.place.line else None

    def line(self) -> Optional[int]:
        return self.place.line or None


class SpannedFrames:
    name = "jitsym-runtime"
    priority = 101

    def __init__(self, runtimes: Runtimes) -> None:
        self.runtimes = runtimes
        self.is_wanted = True

    @property
    def enabled(self) -> bool:
        """Otherwise it stays out of the way, so that gdb prints the frames by itself."""
        symbols = self.runtimes.symbols() if self.is_wanted else None
        return bool(symbols and any(symbols.gdb_sections().in_objects.overlap(each.start, each.stop)
                                    for each in symbols.spans.all))

    @enabled.setter
    def enabled(self, is_wanted: bool) -> None:
        self.is_wanted = is_wanted

    def decorate(self, base: Any) -> Any:
        symbols, address = self.runtimes.symbols(), address_inside(base.inferior_frame())
        place = None
        if symbols and symbols.gdb_sections().in_objects.around(address):
            with contextlib.suppress(Failure):
                place = symbols.place_of(address)
        return PlacedFrame(base, place) if place else HostFrame(base)

    def filter(self, decorators: Iterable[Any]) -> Iterable[Any]:
        return map(self.decorate, decorators)
