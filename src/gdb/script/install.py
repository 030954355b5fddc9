"""Puts the helper's parts together."""
from .commands import Blocks, Break, Prefix, Where
from .reviver import Reviver
from .session import Session
from .stripped import StrippedProgram
from .symbol_files import SymbolFiles


def install() -> Session:
    files = SymbolFiles()
    session = Session(files)
    Reviver()
    StrippedProgram(files)
    Prefix()
    Blocks(session)
    Where(session)
    Break(session)
    return session
