"""What `jitsym symbols` and the library make of a symbol file."""
from pathlib import Path

from support.guests import resolve
from support.tools import jitsym, run


def names(data, pcs, status=0):
    """({pc: the library's name for it}, the log)"""
    Path("symbols.txt").write_bytes(data)
    found, errors = resolve(["symbols.txt", "text"], pcs, status)
    return {pc: name for pc, (name, _, _) in found.items()}, errors


def listed(path):
    """(the format, [(address, size, name)])"""
    result = run([jitsym(), "symbols", path])
    assert result.stderr == ""
    heading, *rows = result.stdout.splitlines()
    return heading, [(int(address, 16), int(size, 16), name)
                     for address, size, name in (row.split(None, 2) for row in rows)]


def refusal(text):
    Path("symbols.txt").write_text(text)
    result = run([jitsym(), "symbols", "symbols.txt"], status=1)
    assert result.stdout == ""
    return result.stderr


def functions_in(text):
    """[(address, size, name)], of a file that gets no warning."""
    Path("symbols.txt").write_text(text)
    return listed("symbols.txt")[1]


def warnings_for(text, status=0):
    Path("symbols.txt").write_text(text)
    return run([jitsym(), "symbols", "symbols.txt"], status).stderr
