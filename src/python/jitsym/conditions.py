"""Expressions on a guest's variables where the frame is a block's, and on its pointers."""
from typing import Any, Callable, ContextManager

import gdb

from .language import execute_alone
from .patterns import SITE_FUNCTION
from .shadow import is_in_window

WRAPPED = '$guest("'


def is_in_guest(breakpoint: Any) -> bool:
    return SITE_FUNCTION in (breakpoint.location or "") or (
        bool(breakpoint.location) and
        any(is_in_window(each.address) for each in breakpoint.locations))


def wrap_conditions(at_stop: bool) -> None:
    """gdb evaluates a condition in the block's frame, which has no variables."""
    commands = []
    for each in gdb.breakpoints():
        if each.visible and each.condition and not each.condition.startswith(WRAPPED) and \
                is_in_guest(each):
            text = each.condition.replace("\\", "\\\\").replace('"', '\\"')
            commands.append(f'condition {each.number} {WRAPPED}{text}")')
    if commands:
        execute_alone(commands, at_stop)


class GuestFunction(gdb.Function):  # type: ignore[misc]
    """Evaluate an expression in the guest's innermost frame.
Usage: $guest("EXPRESSION")
A condition on a breakpoint in the guest is rewritten to this form."""

    def __init__(self, in_guest_frame: Callable[[], ContextManager[bool]]) -> None:
        super().__init__("guest")
        self.in_guest_frame = in_guest_frame

    def invoke(self, text: Any) -> Any:
        with self.in_guest_frame() as is_running:
            try:
                value = gdb.parse_and_eval(text.string())
                value.fetch_lazy()
                return value
            except gdb.error as error:
                # gdb too passes over a location at which a condition's names mean nothing.
                if is_running and str(error).startswith("No symbol"):
                    return False
                raise gdb.GdbError(str(error)) from None


class HostFunction(gdb.Function):  # type: ignore[misc]
    """Turn a pointer in the guest's memory into one that gdb can follow.
Usage: $host(POINTER)
Where guest memory has a base, `print *$host(node->left)` takes a second hop."""

    def __init__(self, memory_base: Callable[[], int]) -> None:
        super().__init__("host")
        self.memory_base = memory_base

    def invoke(self, pointer: Any) -> Any:
        kind = pointer.type.strip_typedefs()
        target = kind.target() if kind.code == gdb.TYPE_CODE_PTR else gdb.lookup_type("void")
        # gdb has one pointer type for each target, and a 32-bit guest's is too narrow.
        wide = [each.pointer() for each in (target, target.const().volatile())
                if each.pointer().sizeof == 8]
        if not wide:
            raise gdb.GdbError("gdb has no 64-bit pointer to this type; cast to void * first.")
        address, base = int(pointer) % 2**(8 * kind.sizeof), self.memory_base()
        is_converted = kind.code == gdb.TYPE_CODE_PTR and 0 <= address - base < 2**32 <= base
        return gdb.Value(address + base * (address != 0 and not is_converted)).cast(wide[0])
