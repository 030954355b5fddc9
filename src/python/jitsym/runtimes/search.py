"""Finds a process's perf map and jitdumps, and opens those that can be trusted."""
import contextlib
import os
import re
import stat
import time
from typing import Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

import gdb

from jitsym.language import output_alone
from jitsym.process.library import Library
from jitsym.runtimes.address_space import connection_type, mappings_text, proc_path, read_proc
from jitsym.terminal import say_once

# As pid_of_dump() in src/tool/inject/processes.c.
DUMP_NAME = r"/jit-\d+(?:[-_][^./\n]*)?\.dump"
DUMP_MAGICS = (b"JiTD", b"DTiJ")
CLOCK_SLACK = 1.0  # in seconds: files get their times from a coarser clock


class Wanted(NamedTuple):
    """Where a file may be, in the order in which to try."""
    paths: Tuple[str, ...]
    is_named: bool = False  # by the user


class Process(NamedTuple):
    owners: Set[int]  # whose files may describe it
    start_time: float
    memory_time: float  # of a core file, or infinite


class RuntimeFile(NamedTuple):
    path: str
    descriptor: int
    is_dump: bool
    is_later_than_memory: bool


def usual_paths(pid: int, root: str, folder: str) -> List[str]:
    """A runtime that unmaps its jitdump at once can be found only by such a path."""
    return [f"{root}/tmp/perf-{pid}.map", f"{root}/tmp/jit-{pid}.dump", f"{folder}/jit-{pid}.dump"]


def mapped_dumps() -> List[str]:
    text = mappings_text()
    lines = text.splitlines() if "/jit-" in text else []
    return sorted({line[line.index("/"):] for line in lines if re.search(DUMP_NAME + "$", line)})


def status_numbers(name: str) -> List[int]:
    found = re.search(rf"^{name}:(.*)", read_proc("status"), re.M)
    return [int(each) for each in found[1].split()] if found else []


def wanted_files() -> List[Wanted]:
    pid = gdb.selected_inferior().pid
    if connection_type() == "core":
        return [Wanted((path,)) for path in (*mapped_dumps(), *usual_paths(pid, "", "."))]
    if connection_type() != "native":
        return []
    # In a container it has a number and a root of its own. The kernel spells a mapping's path from
    # our root where it can, as after a chroot, and otherwise from the container's.
    root = proc_path("root")
    own_pid = [pid, *status_numbers("NStgid")][-1]
    return [*(Wanted((root + path, path)) for path in mapped_dumps()),
            *(Wanted((path,)) for path in usual_paths(own_pid, root, proc_path("cwd")))]


def describe_process(exec_time: float) -> Process:
    if connection_type() == "native":
        ticks = int(read_proc("stat", of_thread=False).rpartition(")")[2].split()[19])
        age = time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")
        return Process({0, *status_numbers("Uid")}, max(time.time() - age, exec_time), float("inf"))
    owners, memory_time = {0}, float("inf")
    with contextlib.suppress(gdb.error, OSError):
        owners.update(map(int, re.findall(r"AT_E?UID\D+(\d+)", output_alone("info auxv"))))
        # Whoever owns the core decides what we see anyway. It is the process's last user, too.
        for path in re.findall(r"core dump file:\s+`(.*)', ", output_alone("info files")):
            owners.add(os.stat(path).st_uid)
            memory_time = os.stat(path).st_mtime
    return Process(owners, 0, memory_time)


def kinds_that_the_library_writes() -> Set[bool]:
    """Values of `is_dump`. Its blocks are known better from its records."""
    library = Library.find()
    if not library:
        return set()
    if "roots.outputs_ever_on" not in library.layout.members:
        return {False, True}  # the core of an earlier release
    outputs = library.read_number(library.roots.get("outputs_ever_on"), 4)
    return {name == "JITSYM_JITDUMP" for name in ("JITSYM_JITDUMP", "JITSYM_PERFMAP")
            if outputs & library.layout.constant(name)}


def existing(wanted: List[Wanted]) -> Dict[Tuple[int, int], Wanted]:
    """Each with the one path that leads to a file, by that file's device and inode."""
    def files_of(each: Wanted) -> Iterator[Tuple[Tuple[int, int], Wanted]]:
        for path in each.paths:
            with contextlib.suppress(OSError):
                status = os.stat(path, follow_symlinks=each.is_named)
                yield (status.st_dev, status.st_ino), each._replace(paths=(path,))
                return
    return dict(found for each in wanted for found in files_of(each))


def shown_path(path: str) -> str:
    """As the process knows it."""
    return re.sub(r"^/proc/[\d/]+(task/\d+/)?(root|cwd/)", "", path)


def refusal(status: os.stat_result, is_named: bool, process: Process) -> Optional[str]:
    if not stat.S_ISREG(status.st_mode):
        return "it is not a regular file"
    # Anyone can put a file into /tmp. One that the user has copied and named is the user's own.
    if status.st_uid not in process.owners and not (is_named and status.st_uid == os.geteuid()):
        return f"it belongs to user {status.st_uid}, who is neither the process's nor root"
    return None


def is_left_over(path: str, process: Process) -> bool:
    """From an earlier process with the same id. Nothing deletes such files, so they are common."""
    with contextlib.suppress(OSError):
        return os.lstat(path).st_mtime < process.start_time - CLOCK_SLACK
    return False


def open_file(wanted: Wanted, process: Process) -> Optional[RuntimeFile]:
    """Says why if it returns None for a file that may be this process's."""
    [path] = wanted.paths
    if not wanted.is_named and is_left_over(path, process):
        return None
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY |
                             (0 if wanted.is_named else os.O_NOFOLLOW))
    except OSError as error:
        cause = "it is a symbolic link" if os.path.islink(path) else error.strerror
        say_once(f"{shown_path(path)} is not used: {cause}")
        return None
    status = os.fstat(descriptor)
    why = refusal(status, wanted.is_named, process)
    if why:
        os.close(descriptor)
        say_once(f"{shown_path(path)} is not used: {why}")
        return None
    is_dump = path.endswith(".dump") or os.pread(descriptor, 4, 0) in DUMP_MAGICS
    is_later = not wanted.is_named and status.st_mtime > process.memory_time
    if is_later:
        say_once(f"{path} was written to after the core file, so addresses that it gives to "
                 "several functions have no name")
    return RuntimeFile(shown_path(path), descriptor, is_dump, is_later)
