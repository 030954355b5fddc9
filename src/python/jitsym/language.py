"""Runs commands and expressions in any language, and while a breakpoint's commands wait."""
import os
import shlex
import tempfile
from typing import Any, List

import gdb

from jitsym.terminal import output_of


def syntax_error() -> str:
    """What the present language says of a lone parenthesis."""
    try:
        gdb.parse_and_eval(")")
    except gdb.error as error:
        return str(error)
    return ""


def execute_alone(commands: List[str], at_stop: bool) -> None:
    """Runs commands without setting off those of the breakpoint that the thread is at.

    gdb.execute() runs a breakpoint's commands after its own, unless it meets an error. So at a
    stop we end with a syntax error, in an `if`, since an error inside a command would discard
    them. While the process runs there are none, and an error would make gdb give the prompt back.
    """
    ending = ["if )", "end"] if at_stop else []
    try:
        output_of("\n".join([*commands, *ending]))
    except gdb.error as error:
        if not (at_stop and str(error) == syntax_error()):
            raise


def may_have_commands_waiting() -> bool:
    thread = gdb.selected_thread()
    return bool(thread and thread.is_stopped() and any(each.commands for each in gdb.breakpoints()))


def output_alone(command: str) -> str:
    """As output_of(), for a stop. The error at the end of execute_alone() would lose the text."""
    if not may_have_commands_waiting():
        return output_of(command)
    with tempfile.NamedTemporaryFile(prefix="jitsym-gdb-") as file:
        execute_alone([f"pipe {command} | cat >{shlex.quote(file.name)}"], at_stop=True)
        return os.fsdecode(file.read())


def pointer_to(symbol: str) -> Any:
    """The address of a C symbol, with or without debug info. Raises gdb.error if it has none."""
    if gdb.current_language() in ("c", "c++", "asm"):
        return gdb.parse_and_eval(f"&{symbol}")
    chosen = gdb.parameter("language")
    at_stop = may_have_commands_waiting()
    execute_alone(["set language c"], at_stop)
    try:
        return gdb.parse_and_eval(f"&{symbol}")
    finally:
        execute_alone([f"set language {chosen}"], at_stop)
