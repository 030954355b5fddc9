"""Makes the helper's parts, and connects them to gdb's events, hooks and commands."""
import gdb
import gdb.unwinder

from jitsym.breakpoints.library_code import LibraryCode
from jitsym.breakpoints.reviver import Reviver
from jitsym.breakpoints.session import Session
from jitsym.commands.base import Prefix
from jitsym.commands.generated_code import Blocks, Break, Where
from jitsym.commands.guest import Backtrace, Guest, GuestFile, GuestFunction
from jitsym.commands.symbol import Symbol
from jitsym.events import Resumptions
from jitsym.guest.backtrace import WholeStack
from jitsym.guest.debugger import GuestDebugger
from jitsym.guest.shown_frames import print_guest_text
from jitsym.hooks import Hooks
from jitsym.process.sources import Sources
from jitsym.process.stripped import StrippedProgram
from jitsym.process.undescribed_frames import UndescribedFrames
from jitsym.record_files import RecordFiles
from jitsym.runtimes.frames import RuntimeFrames
from jitsym.runtimes.session import RuntimeFile, Runtimes
from jitsym.runtimes.spanned_frames import SpannedFrames
from jitsym.symbol_files import SymbolFiles

BREAK_COMMANDS = ("break", "tbreak", "hbreak", "thbreak")


class Helper:
    def __init__(self, script_folder: str) -> None:
        Prefix()
        files = SymbolFiles()
        self.hooks = Hooks()
        self.sources = Sources(files)
        self.record_files = RecordFiles(files, script_folder, self.sources.update)
        self.library_code = LibraryCode()
        self.session = Session(files, self.library_code, self.hooks)
        self.undescribed_frames = UndescribedFrames()
        self.runtimes = Runtimes(files, script_folder, self.hooks)
        self.runtime_frames = RuntimeFrames(self.runtimes)
        self.reviver = Reviver()
        self.stripped_program = StrippedProgram(files)
        self.guest = GuestDebugger(script_folder)

    def connect_events(self) -> None:
        """The handlers of one event run in this order."""
        events, resumptions = gdb.events, Resumptions()
        events.inferior_call.connect(resumptions.on_inferior_call)
        events.cont.connect(resumptions.on_cont)

        resumptions.connect(self.sources.on_resume)
        resumptions.connect(self.record_files.on_resume)
        resumptions.connect(self.session.on_resume)
        resumptions.connect(self.runtimes.on_resume)
        resumptions.connect(self.reviver.on_resume)
        resumptions.connect(self.guest.on_resume)

        events.stop.connect(resumptions.on_stop)
        events.stop.connect(self.sources.on_stop)
        events.stop.connect(self.record_files.on_stop)
        events.stop.connect(self.session.on_stop)
        events.stop.connect(self.runtimes.on_stop)
        events.stop.connect(self.undescribed_frames.forget_readings)
        events.stop.connect(self.reviver.on_stop)

        events.exited.connect(self.sources.on_exited)
        events.exited.connect(self.library_code.on_exited)
        events.exited.connect(self.record_files.on_exited)
        events.exited.connect(self.session.on_exited)
        events.exited.connect(self.runtimes.on_exited)
        events.exited.connect(self.undescribed_frames.forget_readings)
        events.exited.connect(self.reviver.on_stop)
        events.exited.connect(self.stripped_program.on_exited)
        events.exited.connect(self.guest.on_exited)

        events.new_objfile.connect(self.stripped_program.on_new_objfile)
        events.new_objfile.connect(self.sources.on_new_objfile)
        events.new_objfile.connect(self.library_code.on_new_objfile)
        events.new_objfile.connect(self.record_files.on_new_objfile)
        events.new_objfile.connect(self.session.on_new_objfile)
        events.new_objfile.connect(self.runtimes.on_new_objfile)
        events.new_objfile.connect(self.undescribed_frames.forget_readings)
        events.new_objfile.connect(self.reviver.on_new_objfile)
        events.new_objfile.connect(self.guest.on_new_objfile)

        events.breakpoint_created.connect(self.library_code.on_breakpoint_created)
        events.breakpoint_created.connect(self.session.on_breakpoint_created)
        events.breakpoint_created.connect(self.runtimes.on_breakpoint_created)
        events.breakpoint_modified.connect(self.library_code.on_breakpoint_modified)
        events.breakpoint_modified.connect(self.reviver.on_breakpoint_modified)

        events.new_thread.connect(self.reviver.on_new_thread)
        events.before_prompt.connect(self.runtimes.say_what_is_missing)
        events.gdb_exiting.connect(self.guest.on_gdb_exiting)

    def connect_hooks(self) -> None:
        """These only look things up, or mend a new breakpoint. None moves the program."""
        self.hooks.connect(["hook-stop"], self.before_stop_is_shown)
        self.hooks.connect([f"hookpost-{each}" for each in BREAK_COMMANDS],
                           self.after_break)
        self.hooks.connect(["hookpost-backtrace"], self.runtimes.say_what_is_missing)
        self.hooks.connect([*(f"hook-{each}" for each in (*BREAK_COMMANDS, "rbreak", "list")),
                            *(f"info hook-{each}"
                              for each in ("line", "address", "functions", "sources"))],
                           self.session.load_blocks_for_names)
        self.hooks.connect(["hook-disassemble", "info hook-symbol"], self.session.load_blocks)

    def after_break(self) -> None:
        self.session.after_break()
        self.runtimes.after_break()

    def before_stop_is_shown(self) -> None:
        """gdb prints where it has stopped before Python hears of the stop."""
        self.sources.update(at_stop=True)
        self.record_files.update(at_stop=True)
        self.session.before_stop_is_shown()
        self.runtimes.before_stop_is_shown()

    def register_with_gdb(self) -> None:
        """A command or a function registers itself when it is made."""
        for command in (Blocks, Where, Break):
            command(self.session)
        for guest_command in (Backtrace, Symbol, GuestFile, Guest, GuestFunction):
            guest_command(self.guest)
        RuntimeFile(self.runtimes)
        for unwinder in (self.undescribed_frames, self.runtime_frames):
            gdb.unwinder.register_unwinder(None, unwinder, replace=True)
        gdb.frame_filters[WholeStack.name] = WholeStack(self.guest)
        gdb.frame_filters[SpannedFrames.name] = SpannedFrames(self.runtimes)
        gdb.pretty_printers.append(print_guest_text)


def install(script_folder: str) -> None:
    """Takes the folder of jitsym-gdb.py, from which the jitsym command is found."""
    helper = Helper(script_folder)
    helper.connect_events()
    helper.connect_hooks()
    helper.register_with_gdb()
    # gdb may have a process or a core already.
    helper.record_files.update(at_stop=False)
    helper.runtimes.update(at_stop=False)
