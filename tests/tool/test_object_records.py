"""The records that jitsym_add_object() makes, against LLVM's addr2line."""
import os
import re
from pathlib import Path

import pytest

from support import jitdump
from support.objects import compile_object, link_object, objectjit
from support.oracle import IS_LARGE
from support.real_guests import DUKTAPE
from support.tools import GUESTS, SOURCE, need, on_x86_64, run

pytestmark = on_x86_64("objectjit loads only objects for that host")

CFA_AT_RSP_PLUS_48 = b"\x0c\x07\x30"
REAL_CODE = [f"-O2 -D_GNU_SOURCE -I{SOURCE}/src -I{SOURCE}/include",
             SOURCE / "src/elf/cfi_reader.c"]
SAMPLES = [("gcc -g", "", *REAL_CODE), ("gcc -gdwarf-2 -ffunction-sections", "apply", *REAL_CODE),
           ("clang -gdwarf-5 -ffunction-sections", "spread", *REAL_CODE),
           ("clang -gdwarf-3", "apply", *REAL_CODE),
           ("g++ -x c++ -gdwarf-4", "", "-O2", GUESTS / "compiled.c")]
if IS_LARGE:
    SAMPLES += [("gcc -g", "", "-O2", DUKTAPE / "duktape.c"),
                ("clang -g -ffunction-sections", "apply", "-O2", DUKTAPE / "duktape.c")]


def places(script):
    """(symbol, offset, block, function, depth, file, line) for each byte of the functions."""
    output = run(objectjit(f"{script} where"), JITSYM="records").stdout
    return [line.split("\t") for line in output.splitlines()]


def addr2line_places(symbols_and_offsets):
    """[(function, file, line)...] for each, from the innermost call on.

    That of binutils 2.40 gives wrong files and misses calls in DWARF 5.
    """
    run([need("gcc"), "-nostdlib", "-static", "-Wl,--unresolved-symbols=ignore-all,-e,0", "code.o"])
    starts = {name: int(address, 16)
              for address, _, name in map(str.split, run(["nm", "--defined-only", "a.out"])
                                          .stdout.splitlines())}
    addresses = "".join(f"{starts[name] + int(offset):x}\n" for name, offset in symbols_and_offsets)
    output = run([need("llvm-addr2line"), "-afi", "-e", "a.out"], stdin_text=addresses).stdout
    return [re.findall(r"^(.*)\n(.*):(\d+|\?)", answer, re.M)
            for answer in re.split(r"^0x\w+\n", output, flags=re.M)[1:]]


@pytest.mark.parametrize("compiler, script, flags, source", SAMPLES,
                         ids=[f"{each[0]} {each[3].name}" for each in SAMPLES])
def test_every_byte_has_the_line_and_the_call_that_addr2line_gives(compiler, script, flags, source):
    compile_object(f"{compiler} {flags}", source)
    ours = places(f"{script} load code.o")
    theirs = addr2line_places([place[:2] for place in ours])
    assert len(ours) == len(theirs) > 200 and any(len(chain) > 1 for chain in theirs)
    for (symbol, offset, block, function, depth, file, line), chain in zip(ours, theirs):
        their_function, their_file, their_line = chain[0]
        where = f"{symbol}+{offset}"
        assert block == symbol and int(depth) == len(chain) - 1, where
        assert int(line) == int(their_line.replace("?", "0")), where
        assert line == "0" or os.path.normpath(file) == os.path.normpath(their_file), where
        assert depth == "0" or function in their_function, where


@pytest.mark.parametrize("compiler", [
    "gcc -O2", "gcc -O0 -g -fno-asynchronous-unwind-tables", "clang -O2 -ffunction-sections",
    "clang -O2 -gdwarf-5 -gdwarf64 -fno-asynchronous-unwind-tables -fno-unwind-tables",
    "gcc -O0 -fno-asynchronous-unwind-tables"])
def test_the_process_unwinds_through_its_frames(compiler):
    """By .eh_frame, by .debug_frame, and without either by the frame pointer."""
    compile_object(compiler)
    output = run(objectjit("region load code.o call traced")).stdout
    assert re.search(r"callers: host inner traced( host){3,}\n", output), output


def test_a_function_without_any_frame_gets_no_invented_caller():
    compile_object("gcc -O2 -fno-asynchronous-unwind-tables")
    assert "callers: host inner\n" in run(objectjit("region load code.o call traced")).stdout


def assemble(text):
    Path("code.s").write_text(text)
    return compile_object("gcc", "code.s")


def test_aliases_labels_and_symbols_without_a_size():
    assemble("""
        .globl __inner_name, outer_name, last
        .type __inner_name, @function; .type outer_name, @function; .type last, @function
        __inner_name: outer_name: nop; label: nop; ret
        .size __inner_name, 3; .size outer_name, 3
        sizeless: nop; ret
        last: nop; nop; nop; ret""")
    run(objectjit("load code.o"), JITSYM="jitdump")
    assert [(load.name, len(load.code)) for load in jitdump.loads()] == [
        ("outer_name", 3), ("sizeless", 2), ("last", 4)]


def test_a_function_that_only_the_debug_info_names():
    compile_object("gcc -g -O2 -fno-reorder-blocks-and-partition")
    link_object()
    run(["objcopy", "--strip-symbol=middle", "--only-keep-debug", "linked", "debug"])
    named = places("describe debug load linked")
    assert named == places("load linked") and "middle" in [place[2] for place in named]


def load_described_by(text):
    """Loads 14 bytes of code, with that source's object. Returns the load and its unwinding."""
    link_object(assemble("""
        .globl entry; .type entry, @function
        entry: sub $40, %rsp; mov $1, %eax; add $40, %rsp; ret"""))
    address = re.search(r"(\w+) T entry", run(["nm", "linked"]).stdout)[1]
    run(["objcopy", "--change-section-vma", f".trace=0x{address}", assemble(text)])
    run(objectjit("describe code.o load linked"), JITSYM="jitdump")
    [load] = jitdump.loads()
    [unwinding] = [body for kind, _, body in jitdump.records(jitdump.only_dump())
                   if kind == jitdump.UNWINDING]
    assert load.address == int(address, 16) and load.code.startswith(b"\x48\x83\xec\x28")
    return load, unwinding


def test_an_object_as_luajit_makes_them():
    """It has no bytes of code and no relocations, and its FDE counts from the code's section."""
    load, unwinding = load_described_by("""
        .section .trace, "ax", @nobits
        .type TRACE_1, @function; TRACE_1: .skip 14; .size TRACE_1, 14
        .section .eh_frame, "a"
        .long 20, 0; .byte 1; .asciz "zR"; .byte 1, 0x78, 16, 1, 0x23, 0x0c, 7, 8, 0x90, 1, 0, 0
        .long 16, 28, 0, 14; .byte 0, 0x0e, 48, 0""")
    assert load.name == "TRACE_1" and CFA_AT_RSP_PLUS_48 in unwinding


def test_a_function_that_is_not_loaded_describes_no_other():
    """Its address, cut to 32 bits, lies within the loaded one."""
    load, unwinding = load_described_by("""
        .section .trace, "ax"
        loaded: .cfi_startproc; .cfi_def_cfa_offset 48; .skip 14; .cfi_endproc
        .text
        .skip 0x1004; unloaded: .cfi_startproc; ret; .cfi_endproc""")
    assert load.name == "loaded" and CFA_AT_RSP_PLUS_48 in unwinding
