"""Keeps the server and the child gdb between stops, and points them at one CPU at a time."""
import contextlib
from typing import Any, Dict, Iterator, List, Optional, Tuple, Union

import gdb

from jitsym.events import is_new_program
from jitsym.guest.child import Answer, Child
from jitsym.guest.host_place import HostPlace
from jitsym.guest.server import SERVE, Failure, Server, text_in
from jitsym.process.library import Library

# The child follows each change that the user makes to these in this gdb.
SHARED_PARAMETERS = ("backtrace past-main", "directories", "filename-display", "output-radix",
                     "print elements", "print entry-values", "print frame-arguments",
                     "print object", "print pretty")


class NoGuest(Exception):
    """Why the thread has no guest to show. That is no fault, so a backtrace says nothing of it."""


class View:
    """The guest CPU that a thread runs at this stop, with the facts that the server has given."""

    def __init__(self, debugger: "GuestDebugger", request: List[int], place: HostPlace,
                 facts: List[str]) -> None:
        self.debugger, self.request, self.place = debugger, request, place
        self.inline_count = 0  # at the guest's PC; known once the child has seen this view
        self.take_facts(facts)

    def take_facts(self, facts: List[str]) -> None:
        self.owner, self.space, self.cpu = (int(each, 16) for each in facts[:3])
        self.connection_key, self.libraries_key = facts[3:5]
        self.remark, self.address, self.program, *self.settings = map(text_in, facts[5:])

    def ask(self, request: str, *arguments: object) -> Answer:
        """Raises gdb.error if the child's command fails."""
        answer = self.debugger.ask_child(self, request, *arguments)
        if answer.error:
            raise gdb.error(answer.error)
        return answer

    def first_level(self) -> int:
        """The child's level of the guest's innermost frame, as this gdb would show the stop."""
        self.debugger.show_to_child(self)
        return min(self.place.hidden_inlines, self.inline_count)

    def output_of(self, command: str) -> str:
        return self.ask("run", command).output

    def evaluate(self, expression: str) -> Union[int, float, str]:
        value: Union[int, float, str] = self.ask("evaluate", expression, self.first_level()).value
        return value

    def line_at(self, pc: int) -> str:
        return str(self.ask("line_at", pc).value)

    def run_for_user(self, command: str) -> Answer:
        """In the frame that the user has last selected for this CPU."""
        levels, key = self.debugger.selected_levels, (self.owner, self.cpu)
        answer = self.debugger.ask_child(self, "run_for_user", command,
                                         levels.get(key, self.first_level()))
        if not answer.error:
            levels[key] = answer.value
        return answer


class GuestDebugger:
    def __init__(self, script_folder: str) -> None:
        self.script_folder = script_folder
        self.other_files: List[str] = []  # from `jitsym guest-file`
        self.server: Optional[Server] = None
        self.child: Optional[Child] = None
        self.childs_parameters: Dict[str, Any] = {}
        self.servers_view: Optional[View] = None
        self.childs_view: Optional[View] = None
        self.program_count = 0  # tells the server that a process has a new program
        self.selected_levels: Dict[Tuple[int, int], int] = {}  # by context and CPU

    def on_resume(self) -> None:
        self.selected_levels = {}

    def on_exited(self, _event: object) -> None:
        self.program_count += 1

    def on_new_objfile(self, event: Any) -> None:
        self.program_count += is_new_program(event)

    def on_gdb_exiting(self, _event: object) -> None:
        self.close()

    def add_file(self, path: str) -> None:
        self.other_files.append(path)
        self.close()

    def close_child(self) -> None:
        if self.child:
            self.child.close()
        self.child, self.childs_view, self.childs_parameters = None, None, {}

    def close(self) -> None:
        self.close_child()
        if self.server:
            self.server.close()
        self.server, self.servers_view = None, None

    @contextlib.contextmanager
    def talking(self) -> Iterator[Server]:
        """A conversation that breaks off cannot be taken up again, so the next starts afresh."""
        try:
            self.server = self.server or Server(self.script_folder, [*SERVE, *self.other_files])
            yield self.server
        except KeyboardInterrupt:
            self.close()
            raise Failure("its gdb was interrupted") from None
        except Failure:
            self.close()
            raise

    def look(self, request: List[int]) -> List[str]:
        """Has the server read the process anew. Returns its facts."""
        self.servers_view = self.childs_view = None
        with self.talking() as server:
            outcome, *facts = server.ask("look", request)
        if outcome != "shown":
            raise (NoGuest if outcome == "none" else Failure)(text_in(facts[0]))
        return facts

    def view(self, library: Library, place: HostPlace) -> View:
        """A view lasts for one command, since anything may have changed by the next."""
        inferior = gdb.selected_inferior()
        request = [library.address, inferior.pid, inferior.connection.type == "native",
                   hash((self.program_count, inferior.connection.num)) % 2**64,
                   place.thread_id, place.thread_pointer, place.kind, place.pc,
                   *(each for register in place.registers.items() for each in register)]
        self.servers_view = View(self, request, place, self.look(request))
        return self.servers_view

    def changed_parameters(self) -> Dict[str, Any]:
        changed = {}
        for name in SHARED_PARAMETERS:
            with contextlib.suppress(UnicodeError):
                value = gdb.parameter(name)
                if self.childs_parameters.get(name, ...) != value:
                    self.childs_parameters[name] = changed[name] = value
        return changed

    def show_to_child(self, view: View) -> None:
        if view is self.childs_view:
            return
        if view is not self.servers_view:
            view.take_facts(self.look(view.request))
            self.servers_view = view
        with self.talking() as server:
            if self.child and (self.child.program, self.child.settings) != (view.program,
                                                                            view.settings):
                self.close_child()
            self.child = self.child or Child(view.program, view.settings)
            answer = self.child.ask(server, "refresh", view.address, view.connection_key,
                                    view.libraries_key, self.changed_parameters())
            if answer.error:
                raise Failure(f"{self.child.name} cannot debug this guest: {answer.error}")
        self.childs_view, view.inline_count = view, answer.value

    def ask_child(self, view: View, request: str, *arguments: object) -> Answer:
        self.show_to_child(view)
        with self.talking() as server:
            assert self.child
            return self.child.ask(server, request, *arguments)
