"""Running `jitsym debug` on an emulator."""
from pathlib import Path

from support.debugger import TROUBLE
from support.tools import TIMEOUT, jitsym, need, run

SETTINGS = ["set width 0", "set confirm off", "set print thread-events off"]


def debug_command(commands, *target):
    """`target` is "--" and the emulator's command, or options such as --pid."""
    need("gdb-multiarch")
    Path("commands.gdb").write_text("\n".join([*SETTINGS, *commands]) + "\n")
    return [jitsym(), "debug", "-q", "-nx", "-batch", "-x", "commands.gdb", *map(str, target)]


def debug_target(commands, *target, status=0, timeout=TIMEOUT, **variables):
    """All that gdb and the emulator print. A command that fails fails the test; see tried()."""
    output = run(debug_command(commands, *target), status, merge_output=True, timeout=timeout,
                 TMPDIR=str(Path.cwd()), **variables).stdout
    assert not TROUBLE.search(output), output
    return output


def debug(commands, emulator, **options):
    """The commands start before the guest's first instruction."""
    return debug_target(commands, "--", *emulator, **options)
