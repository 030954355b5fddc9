"""`jitsym gdb` names the code of a runtime that writes a perf map or a jitdump."""
import os
import re
import shutil
import struct
import time
from pathlib import Path

import pytest

from support.debugger import dump_core, frames, gdb, gdb_command, part, section
from support.runtimes import (CACHE, CALLS_BACK, NOT_EXECUTABLE, NOTE_PIDS, Script, assembled,
                              note_pid, remarks)
from support.tools import HOST, Waiting, in_namespaces, jitsym, on_x86_64, run, scriptjit

KINDS = ["map", "dump"]
STACK = ["stopped", "callback", "hot", "dispatch", "main"]
CRASHES = ("stp x29, x30, [sp, -16]!; mov x29, sp; udf 0" if HOST == "aarch64" else
           "push %rbp; mov %rsp, %rbp; ud2")
CALL, AFTER_CALL = (8, 12) if HOST == "aarch64" else (4, 6)  # in CALLS_BACK
IN_X86_ASSEMBLY = on_x86_64("the code is in its assembly")


def session(script, *commands, first=()):
    return gdb([NOTE_PIDS, *first, "break stopped", "run", *commands], script.words, helper=True)


def names(output):
    return [function for function, _, _ in frames(output)]


def symbol_at(address):
    return f"info symbol {address:#x}"


def symbols(output):
    """What each `info symbol` has shown; None for no symbol."""
    return [name or None for name in
            re.findall(r"^(?:No symbol matches|(.*) in section \S+ of )", output, re.M)]


def calling_hot(kind, *flags):
    return Script(*flags).function(kind, "hot", CACHE, assembled(CALLS_BACK)).call(CACHE)


def batch(*options):
    return run([*gdb_command([], helper=True), *options], merge_output=True).stdout


@pytest.mark.parametrize("kind", KINDS)
def test_names_and_callers(kind):
    output = session(calling_hot(kind), "bt")
    assert names(output) == STACK and not remarks(output)


@pytest.mark.parametrize("kind", KINDS)
def test_a_crash_is_shown_with_its_name(kind):
    script = Script().function(kind, "faulty", CACHE, assembled(CRASHES)).call(CACHE)
    assert re.search(r"SIGILL.*\n0x\w+ in faulty \(\)", session(script))


def test_a_cache_in_the_programs_bss():
    script = calling_hot("dump", "-DSTATIC_CACHE", "-no-pie",
                         f"-Wl,--section-start=.cache={CACHE:#x}")
    assert names(session(script, "bt")) == STACK


@IN_X86_ASSEMBLY
def test_a_cache_that_gdb_knows_as_one_function():
    """Its frame rules stay in use: nothing in this code shows where its caller is."""
    Path("cache.s").write_text(".type cache, @function; cache: .cfi_startproc;"
                               ".cfi_def_cfa_offset 32; nop; .skip 0xfff; .cfi_endproc;"
                               ".size cache, 0x1000\n")
    run(["cc", "-g", "-nostdlib", "-static", f"-Wl,-Ttext={CACHE:#x},-e0", "-o", "cache",
         "cache.s"])
    code = assembled("push %rsi; push %rsi; push %rsi; call *%rdi; ud2")
    script = Script().add("tell-gdb", "cache").function("map", "hot", CACHE + 0x100, code)
    script.function("map", "outer", CACHE + 0x1000, assembled(
        "push %rbp; mov %rsp, %rbp; call .-0xf04; pop %rbp; ret")).call(CACHE + 0x1000)
    assert names(session(script, "bt")) == [*STACK[:3], "outer", *STACK[3:]]


def test_lines_with_the_shift_that_llvm_adds():
    script, code = Script(), assembled(CALLS_BACK)
    script.writer.lines(CACHE, [(CACHE + 0x40 + offset, b"hot.js", line)
                                for offset, line in [(0, 7), (CALL, 8), (AFTER_CALL, 9)]])
    script.function("dump", "hot", CACHE, code).call(CACHE)
    assert ("hot", "hot.js", 8) in frames(session(script, "bt"))


@IN_X86_ASSEMBLY
def test_the_dumps_own_unwinding():
    """Nothing in this code shows where its caller is."""
    code = assembled("push %rsi; push %rsi; push %rsi; call *%rdi; ud2")
    cie = struct.pack("<IB3sBbBBB", 0, 1, b"zR", 1, 0x78, 16, 1, 0x1b) + b"\x0c\x07\x08\x90\x01\0\0"
    fde = struct.pack("<IiIB", len(cie) + 8, 0, len(code), 0) + b"\x43\x0e\x20"
    rules = b"".join(struct.pack("<I", len(entry)) + entry for entry in (cie, fde))
    script = Script()
    script.writer.record(4, "3Q", len(rules), 0, 0, rest=rules)
    script.function("dump", "hot", CACHE + 0x100, code)
    script.function("dump", "outer", CACHE, assembled(
        "push %rbp; mov %rsp, %rbp; call .+0xfc; pop %rbp; ret")).call(CACHE)
    assert names(session(script, "bt")) == [*STACK[:3], "outer", *STACK[3:]]


def test_the_latest_entry_for_an_address_wins():
    script = Script().map(f"{CACHE:x} 100 first\n{CACHE + 0x100:x} 10 beside\n").add("stop")
    script.map(f"{CACHE + 0x40:x} 20 second\n{CACHE + 0x100:x} 8 third\n").add("stop")
    look = [symbol_at(CACHE + offset) for offset in (0, 0x41, 0x60, 0x100, 0x110)]
    assert symbols(session(script, *look, "continue", *look)) == [
        "first", "first + 65", "first + 96", "beside", None,
        "first", "second + 1", "first+0x60", "third", None]


@pytest.mark.parametrize("name", ["lower", "Upper", "JS:~get x.js:1:1"])
def test_a_name_ends_with_its_entry(name):
    script = Script().map(f"{CACHE:x} 10 {name}\n{CACHE + 0x100:x} 10 next\n").add("stop")
    output = session(script, *(symbol_at(CACHE + offset) for offset in (0, 14, 15, 16, 0x80)))
    assert symbols(output) == [name, f"{name} + 14", f"{name} + 15", None, None]


def test_a_move():
    script = Script().function("dump", "hot", CACHE + 0x100, assembled(CALLS_BACK)).add("stop")
    script.writer.move(1, CACHE + 0x100, CACHE, 1)
    script.put(CACHE, assembled(CALLS_BACK)).flush().call(CACHE)
    output = session(script, "continue", "bt", symbol_at(CACHE + 0x100))
    assert names(output) == STACK and symbols(output) == [None]


@pytest.mark.parametrize("size, changed, keeps_name", [
    (64, 5, True), (64, 16, True), (5, 4, True), (64, 64, False), (8, 8, False), (4096, 64, False)])
def test_code_that_changes_without_a_new_entry(size, changed, keeps_name):
    script = Script().function("dump", "old", CACHE, b"\x90" * size).add("stop")
    script.put(CACHE, b"\xf4" * changed).add("stop").put(CACHE, b"\x90" * size).add("stop")
    output = session(script, symbol_at(CACHE), *["continue", symbol_at(CACHE)] * 2)
    assert symbols(output) == ["old", "old" if keeps_name else None, "old"]


def test_memory_that_cannot_run_has_no_names():
    script = Script().map(f"{NOT_EXECUTABLE:x} 10 bytecode\n{CACHE:x} 10 code\n").add("stop")
    assert symbols(session(script, symbol_at(NOT_EXECUTABLE), symbol_at(CACHE))) == [None, "code"]


@pytest.mark.parametrize("early", KINDS)
def test_both_files_of_which_one_lags(early):
    script, code = Script(), assembled(CALLS_BACK)
    late = "map" if early == "dump" else "dump"
    for kind, name in [(early, "old"), (late, "old"), (early, "hot"), (late, "hot")]:
        if (kind, name) == ("dump", "hot"):
            script.writer.lines(CACHE, [(CACHE, b"hot.js", 3)])
        script.function(kind, name, CACHE, code)
        if name == "hot":
            script.call(CACHE)
    output = session(script, "bt 3", "continue", "bt 3")
    found = [each for each in frames(output) if each[0] == "hot"]
    assert [line for _, _, line in found] == [3 if early == "dump" else 0, 3]


@pytest.mark.parametrize("kind", KINDS)
def test_a_buffer_that_lags(kind):
    script, code = Script(), assembled(CALLS_BACK)
    script.put(CACHE, code).writer.load(b"hot", CACHE, code)
    for text, held_back in [(f"{CACHE:x} {len(code):x} ho", 3), ("t\n", 0)]:
        (script.map(text) if kind == "map" else script.flush(held_back)).call(CACHE)
    output = session(script, "bt", "continue", section("flushed"), "bt")
    # On AArch64, only the function's start could show where its frame ends.
    callers = [] if HOST == "aarch64" else STACK[3:]
    assert names(output) == [*STACK[:2], "??", *callers, *STACK]
    assert "has not flushed its buffer" in remarks(output)[0]
    assert "some code on the stack is not in" in remarks(output)[1]
    assert not remarks(part(output, "flushed"))


def test_a_map_that_is_written_anew():
    script = Script().map(f"{CACHE:x} 10 first\n{CACHE + 16:x} 10 gone\n").add("stop")
    script.map(f"{CACHE:x} 10 second, which has a much longer name\n", "new-map").add("stop")
    output = session(script, "continue", symbol_at(CACHE), symbol_at(CACHE + 16))
    assert symbols(output) == ["second, which has a much longer name", None]


def test_a_map_as_people_save_it():
    text = (f"\ufeff0x{CACHE:016X} 0x10 one  \r\n\r\n\t{CACHE + 16:x}\t10\tnäme two\n"
            f"{CACHE + 32:x} 0 empty\n{CACHE + 48:x} 10 \x1b[2Jthree\n")
    output = session(Script().map(text).add("stop"), *(symbol_at(CACHE + 16 * n) for n in range(4)))
    assert symbols(output) == ["one", "näme two", None, r"\x1b[2Jthree"] and not remarks(output)


def test_damage_costs_only_its_own_names():
    script = Script().function("dump", "before", CACHE, b"\x90" * 16)
    script.writer.data += struct.pack("=IIQ", 0, 3, 0)
    script.function("dump", "after", CACHE + 16, b"\x90" * 16)
    script.map(f"no entry\n{CACHE + 32:x} 10 mapped\n{2**64 - 1:x} 10 wraps\n").add("stop", "stop")
    output = session(script, "continue", *(symbol_at(CACHE + 16 * n) for n in range(3)))
    assert symbols(output) == ["before", None, "mapped"]
    [of_dump, of_map] = remarks(output)
    assert "damaged at offset" in of_dump and re.search(r"perf-\d+.map:1: this line", of_map)


def with_planted_map(plant):
    """Runs `plant` with `path` in gdb, before the program has stopped anywhere of its own."""
    Path("planted").write_text(f"{CACHE:x} 10 planted\n")
    output = session(Script().add("stop", "stop"), "python import os, shutil",
                     "python path = f'/tmp/perf-{gdb.selected_inferior().pid}.map'",
                     "python os.path.lexists(path) and os.unlink(path)",
                     f"python {plant}", "continue", symbol_at(CACHE))
    return symbols(output)[0], " ".join(remarks(output))


@pytest.mark.parametrize("plant, cause", [
    ("os.symlink(os.path.abspath('planted'), path)", "symbolic link"),
    ("os.mkfifo(path)", "not a regular file"),
    *[("shutil.copy('planted', path); os.chown(path, 4321, 0)", "belongs to user 4321")]
    * (os.geteuid() == 0)])
def test_files_that_are_not_the_processs(plant, cause):
    name, said = with_planted_map(plant)
    assert name is None and cause in said


def test_the_map_of_an_earlier_process_is_passed_over_in_silence():
    assert with_planted_map("shutil.copy('planted', path); os.utime(path, (1, 1))") == (None, "")


def test_a_second_run_and_an_exec_forget_the_names():
    script = Script().function("dump", "first", CACHE, b"\x90" * 16).add("stop", "exec", "stop")
    look = symbol_at(CACHE)
    output = session(script, look, "continue", look, "continue", "run", look)
    assert symbols(output) == ["first", None, "first"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("in_container", [False, True])
def test_attaching(kind, in_container):
    script = Script().function(kind, "hot", CACHE, assembled(CALLS_BACK))
    words = script.add("wait").call(CACHE).words
    if in_container:
        words = in_namespaces("mount -t tmpfs none /tmp; cp ./* /tmp; cd /tmp", words,
                              ["--mount", "--pid", "--kill-child"])
    with Waiting(words) as program:
        pid = program.process.pid
        if in_container:
            pid = int(Path(f"/proc/{pid}/task/{pid}/children").read_text())
        note_pid(pid)
        time.sleep(1.1 * (kind == "map" and not in_container))  # so that its file is no longer new
        output = batch("-p", str(pid), "-ex", symbol_at(CACHE))
    assert symbols(output) == ["hot"], output


def crashed(kind):
    """Leaves a core, and returns the path of the runtime's file."""
    script = Script().function(kind, "hot", CACHE, assembled(CRASHES))
    dump_core(script.call(CACHE).words, "")
    pid = re.search(r"LWP (\d+)", batch("perf_only", "core"))[1]
    note_pid(pid)
    return Path(f"/tmp/perf-{pid}.map" if kind == "map" else f"jit-{pid}-elsewhere.dump")


@pytest.mark.parametrize("kind", KINDS)
def test_a_core_also_when_its_files_have_moved(kind):
    path, whole = crashed(kind), ["hot", "dispatch", "main"]
    assert names(batch("-ex", "bt", "perf_only", "core"))[-4:] == ["hot", *whole]
    moved = os.fsdecode(b"it's \xff\nmoved")
    shutil.move(path, moved)
    assert "hot" not in names(batch("-ex", "bt", "perf_only", "core"))
    assert names(batch("--runtime-file", moved, "-ex", "bt", "perf_only", "core"))[-3:] == whole
    os.rename(moved, "moved again")
    assert names(batch("-ex", "jitsym runtime-file moved again", "-ex", "bt", "perf_only",
                       "core"))[-3:] == whole


def test_a_map_that_went_on_after_the_core():
    path = crashed("map")
    with path.open("a") as file:
        file.write(f"{CACHE:x} 10 future\n{CACHE + 16:x} 10 certain\n")
    os.utime("core", (1, 1))
    output = batch("-ex", symbol_at(CACHE), "-ex", symbol_at(CACHE + 16), "perf_only", "core")
    assert symbols(output) == [None, "certain"] and "after the core" in remarks(output)[0]


def test_an_option_that_names_no_file():
    result = run([jitsym(), "gdb", "--runtime-file=absent", "--", "true"], 1)
    assert "absent: No such file" in result.stderr


def test_the_librarys_own_files_are_not_read():
    output = gdb([NOTE_PIDS, "break exit", "run", "info functions ^block_0$"],
                 scriptjit("add 0 flush"), helper=True, words="perfmap,jitdump")
    assert "block_0 " not in output.partition("All functions")[2] and not remarks(output)


def test_many_entries_that_change_between_stops():
    script, expected, commands, current = Script(), [], [], {}
    for turn, numbers in enumerate([range(20000), [7000], [7001, 20000], range(5, 20000, 311)]):
        current.update({number: f"f{number}_{turn}" for number in numbers})
        script.map("".join(f"{CACHE + 32 * number:x} 20 f{number}_{turn}\n" for number in numbers))
        script.add("stop")
        probes = [*range(0, 20000, 499), 6999, 7000, 7001, 316, 19999]
        expected += [current[number] for number in probes]
        commands += [*(symbol_at(CACHE + 32 * number) for number in probes), "continue"]
    assert symbols(session(script, *commands)) == expected
