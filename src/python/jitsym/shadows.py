"""Has each guest module rewritten when it is first needed, and gives the result to gdb."""
import json
import os
import re
import shutil
import subprocess
from typing import Dict, List, Optional, Tuple

import gdb

from .elf import LARGEST_HEADER_SIZE, ElfWriter
from .library import Library, Struct, read_bytes, read_string
from .machine import Machine, Mapping, all_machines, machine_of
from .markers import markers_file
from .shadow import FIRST_WINDOW, WINDOW_COUNT, WINDOW_SIZE, Shadow
from .symbol_files import SymbolFiles
from .terminal import say_once
from .version import OLDEST_EXACT_GDB, gdb_is_before

# The command lies beside the helper in the build tree, and in bin/ once both are installed.
HELPER_FOLDER = os.path.dirname(os.path.realpath(globals().get("__file__", "/")))
COMMAND_PLACES = [HELPER_FOLDER, os.path.join(HELPER_FOLDER, "..", "..", "bin")]


class Refusal(Exception):
    """Why a module can have no shadow."""


def check_support(machine: Machine) -> None:
    if machine.has_mmu:
        raise Refusal("guests with an MMU are not supported")
    if gdb.selected_inferior().architecture().name() != "i386:x86-64":
        raise Refusal("only x86-64 hosts are supported")
    if gdb_is_before(OLDEST_EXACT_GDB):
        raise Refusal(f"they need gdb {OLDEST_EXACT_GDB}")


def run_command(arguments: List[str]) -> str:
    search_path = os.pathsep.join([*COMMAND_PLACES, os.environ.get("PATH", "")])
    command = shutil.which("jitsym", path=search_path)
    if not command:
        raise Refusal("the jitsym command is not on PATH")
    result = subprocess.run([command, "shadow", *arguments], stdin=subprocess.DEVNULL, text=True,
                            errors="backslashreplace", capture_output=True, check=False)
    if result.returncode:
        raise Refusal(re.sub("^jitsym: ", "", result.stderr.strip()) or
                      f"jitsym shadow has ended with status {result.returncode}")
    return result.stdout


class Shadows:
    def __init__(self, files: SymbolFiles) -> None:
        self.files = files
        self.other_files: List[str] = []  # from the user, for modules whose file has moved
        self.written: Dict[Tuple[str, ...], Shadow] = {}  # they outlast the process
        self.tried: Dict[Mapping, Optional[Shadow]] = {}
        self.windows: Dict[Tuple[int, int], int] = {}
        self.markers: List[str] = []
        self.pid = 0

    def loaded(self) -> List[Shadow]:
        is_ours = self.pid == gdb.selected_inferior().pid
        return list(filter(None, self.tried.values())) if is_ours else []

    def at(self, address: int) -> Optional[Shadow]:
        return next((each for each in self.loaded() if each.spans("extent", address)), None)

    def window_of(self, owner: int, space: int) -> int:
        number = len(self.windows) % WINDOW_COUNT
        return self.windows.setdefault((owner, space), FIRST_WINDOW + number * WINDOW_SIZE)

    def rewrite(self, module: Struct, options: List[str]) -> str:
        """Tries each file that may be the module's. The options end with the output."""
        if module.get("image"):
            image = self.files.save(read_bytes(module.get("image"), module.get("image_size")))
            return run_command([*options[:-1], image, options[-1]])
        if not any(module.bytes_of("file_digest")):
            raise Refusal("it is not an ELF file")
        own = [read_string(module.get("file"), "surrogateescape")] if module.get("file") else []
        reasons = []
        for path in [*self.other_files, *own]:
            try:
                return run_command([f"--digest={module.bytes_of('file_digest').hex()}",
                                    *options[:-1], path, options[-1]])
            except Refusal as refusal:
                reasons.append(str(refusal))
        is_missing = not own or own[0] in reasons[-1]
        advice = ["name the identical file with `jitsym guest-file PATH`"] * is_missing
        raise Refusal("; ".join([*reasons, *advice]))

    def write(self, machine: Machine, mapping: Mapping, module: Struct) -> Shadow:
        window = self.window_of(mapping.owner, mapping.space)
        check_support(machine)
        sysroot = machine.settings.get("guest.sysroot")
        options = [f"--bias={mapping.bias}", f"--offset={window}", f"--memory={machine.memory}",
                   *([f"--sysroot={read_string(sysroot, 'surrogateescape')}"] if sysroot else []),
                   *(f"--register={each.number},{each.offset},{each.size},{each.flags},{each.name}"
                     for each in machine.registers), "--"]
        key = (module.bytes_of("file_digest").hex(), *options)
        if key not in self.written:
            path = self.files.new_path("shadow")
            facts = json.loads(self.rewrite(module, [*options, path]))
            self.written[key] = Shadow(path, facts, mapping.bias + window, machine.memory)
        return self.written[key]

    def load(self, library: Library, mappings: List[Mapping], at_stop: bool) -> bool:
        """Returns whether gdb has got any. Those of one process are loaded at a time."""
        fresh = [each for each in dict.fromkeys(mappings)
                 if self.pid != gdb.selected_inferior().pid or each not in self.tried]
        if not fresh:
            return False
        self.drop_stale(library, at_stop)
        self.pid = gdb.selected_inferior().pid
        for mapping in fresh:
            module = library.read("module", mapping.module)
            self.tried[mapping] = None
            machine = machine_of(library, mapping.owner)
            try:
                self.tried[mapping] = self.write(machine, mapping, module)
            except (Refusal, OSError) as reason:
                say_once(f"no callers or variables for {read_string(module.get('path'))}: {reason}")
        paths = [each.path for each in map(self.tried.get, fresh) if each]
        if paths and not self.markers:
            header = library.read("entry", library.roots.get("first")).get("link.symfile_addr")
            elf = ElfWriter(read_bytes(header, LARGEST_HEADER_SIZE))
            self.markers = self.files.load([markers_file(elf)], at_stop)
        self.files.load_kept(paths, at_stop)
        return bool(paths)

    def drop_stale(self, library: Optional[Library], at_stop: bool) -> None:
        """Those whose module is no longer mapped. Without a library, all of them."""
        is_ours = self.pid == gdb.selected_inferior().pid
        machines = all_machines(library) if library and is_ours and self.tried else []
        live = {mapping for machine in machines
                for owner, space in self.windows if owner == machine.owner
                for mapping in machine.mappings(space)}
        stale = [self.tried.pop(each) for each in list(self.tried) if each not in live]
        self.files.unload([each.path for each in stale if each], at_stop)
        if not library or not is_ours:
            self.files.unload(self.markers, at_stop)
            self.markers, self.windows = [], {}

    def add_file(self, path: str) -> None:
        self.other_files.append(path)
        self.tried = {mapping: shadow for mapping, shadow in self.tried.items() if shadow}
