"""A guest with split DWARF, whose files must be the user's again once it is loaded."""
import os
from pathlib import Path

from support import jitdump
from support.guests import write_guest_blocks
from support.toolchains import expected
from support.tools import GUESTS, Waiting, need, run, scriptjit

INLINED = b"inlined\0"  # a function that only the split files tell of


def build_two_units():
    Path("other.c").write_text("int other(int number) { return number + 1; }\n")
    run([need("clang"), "-O1", "-gdwarf-4", "-gsplit-dwarf", "-c", "other.c",
         GUESTS / "portable.c"])
    run(["clang", "-static", "-nostdlib", "-Wl,-e,entry", "-o", "guest", "other.o", "portable.o"])


def inlined_calls_in_dump():
    count = jitdump.only_dump().read_bytes().count(INLINED)
    jitdump.only_dump().unlink()
    return count


def check_that_they_may_change(files):
    blocks = f"guest-blocks {write_guest_blocks([[pc] for pc in expected('guest')])}"
    with Waiting(scriptjit(f"guest guest {blocks} wait"), JITSYM="jitdump") as jit:
        held = Path(f"/proc/{jit.pid}/maps").read_text() + "".join(
            map(os.readlink, Path(f"/proc/{jit.pid}/fd").iterdir()))
    assert ".dwo" not in held and ".dwp" not in held
    wanted = inlined_calls_in_dump()

    with Waiting(scriptjit(f"guest guest wait {blocks}"), JITSYM="jitdump") as jit:
        for file in files:
            file.write_bytes(b"")
        jit.resume()
        assert jit.process.wait(timeout=60) == 0
    assert inlined_calls_in_dump() == wanted > 0
