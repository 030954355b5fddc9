"""Guests as toolchains write them, against llvm-nm and llvm-addr2line."""
import os
import random
import re
import shutil
from pathlib import Path

import pytest

from support import jitdump, split_dwarf
from support.debugger import frames, gdb
from support.guests import resolve, write_guest_blocks
from support.toolchains import CLANG, build, compare, expected
from support.tools import built, need, run, scriptjit

TARGETS = ["x86_64-linux", "i386-linux", "aarch64-linux", "aarch64_be-linux", "armv7-linux-eabi",
           "thumbv7-linux-eabi", "mips-linux", "mipsel-linux", "mips64-linux",
           "powerpc-linux", "powerpc64le-linux", "riscv32-linux -mno-relax",
           "riscv64-linux -mno-relax"]


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("command", [
    "gcc -static", "gcc -pie -fPIE -fuse-ld=lld", "gcc -shared -fPIC", "gcc -static -gz",
    "gcc -static -gsplit-dwarf", "clang -static", f"{CLANG} -pie -fPIE -ffunction-sections",
    f"{CLANG} -static -Wl,--compress-debug-sections=zlib", "gcc -static -O2 -flto"])
def test_compilers_and_linkers(command, version):
    compare(build(f"{command} -gdwarf-{version}"))


@pytest.mark.parametrize("target", TARGETS)
def test_architectures(target):
    compare(build(f"{CLANG} -static --target={target}", "guest-" + target.split()[0]))


def test_function_descriptors():
    guest = build("powerpc64-linux-gnu-gcc -static")
    [text] = re.findall(r"\.text +\w+ (\w+)", run([need("llvm-objdump"), "-h", guest]).stdout)
    found, _ = resolve([guest], range(int(text, 16), int(text, 16) + 1024, 4))
    assert {"local", "entry", "unused"} <= {name for name, _, line in found.values() if line}


@pytest.mark.parametrize("command", ["gcc", "gcc -gdwarf-4", CLANG])
def test_discarded_functions_do_not_lend_their_lines_to_low_code(command):
    flags = "-static -ffunction-sections -Wl,--gc-sections,--build-id=none,-Ttext="
    high = expected(build(f"{command} {flags}0x100000", "high"), bias=-0x100000)
    compare(build(f"{command} {flags}0"), high)


@pytest.mark.parametrize("command", ["gcc", CLANG])
def test_a_mapping_gives_the_bias(command):
    guest = build(f"{command} -shared -fPIC")
    segments = run([need("llvm-readelf"), "-lW", guest]).stdout
    offset, address = (int(word, 16) for word in re.search(r"LOAD +(\w+) (\w+) .* R E",
                                                           segments).groups())
    bias = 0x7F0000000000
    compare(guest, expected(guest, bias), offset & ~0xFFF, 0x1000, bias + (address & ~0xFFF))


def test_a_guest_leaves_the_gap_between_its_sections_to_others():
    Path("far.c").write_text('__attribute__((section(".far"))) void far(void) {}')
    inner = build("gcc -static -Wl,--build-id=none,-Ttext-segment=0x10000000", "inner")
    outer = build("gcc -static -Wl,--section-start=.far=0x20000000 far.c", "outer")
    pcs = [min(expected(inner)), min(expected(outer)), 0x20000000]
    for first, second in [(inner, outer), (outer, inner)]:
        run(scriptjit(f"guest {first} guest {second} guest-blocks {write_guest_blocks([pcs])}"),
            JITSYM="jitdump")
        assert [load.name for load in jitdump.loads()] == [expected(inner)[pcs[0]][0]] * 2 + ["far"]
        jitdump.only_dump().unlink()


def test_a_stripped_file_has_its_dynamic_symbols():
    guest = build("gcc -shared -fPIC -s")
    compare(guest, expected(guest, dynamic=True))
    local = min(pc for pc, place in expected(build("gcc -shared -fPIC", "full")).items()
                if place[0] == "local")
    assert resolve([guest], [local])[0] == {local: (f"guest-{local:#x}", "", 0)}


def split_off(flags, debug_path, link=True):
    guest = build(f"gcc -static {flags}", "full")
    os.makedirs("root/bin")
    os.makedirs(Path(debug_path).parent, exist_ok=True)
    run([need("objcopy"), "--only-keep-debug", guest, debug_path])
    run(["objcopy", "--strip-all", *([f"--add-gnu-debuglink={debug_path}"] if link else []), guest,
         "root/bin/guest"])
    return expected(guest)


@pytest.mark.parametrize("build_id", ["none", "sha1"])
@pytest.mark.parametrize("folder", ["root/bin", "root/bin/.debug", "root/usr/lib/debug/bin"])
def test_a_debug_link(folder, build_id):
    compare("root/bin/guest", split_off(f"-Wl,--build-id={build_id}", f"{folder}/guest.debug"))


@pytest.mark.parametrize("root, words", [("root", ""), ("elsewhere", "sysroot=elsewhere")])
def test_a_build_id_under_a_sysroot(root, words):
    wanted = split_off("-Wl,--build-id=0xabcdef01",
                       f"{root}/usr/lib/debug/.build-id/ab/cdef01.debug",
                       link=False)
    compare("root/bin/guest", wanted, JITSYM=words)


@pytest.mark.parametrize("build_id", ["none", "sha1"])
def test_a_debug_file_of_another_build_is_passed_over(build_id):
    wanted = split_off(f"-Wl,--build-id={build_id}", "root/bin/guest.debug")
    shutil.copy(build(f"gcc -static -O0 -Wl,--build-id={build_id}", "other"),
                "root/bin/guest.debug")
    found, errors = resolve(["root/bin/guest"], wanted)
    assert "guest.debug is passed over: it is from another build" in errors
    assert all(name.startswith("guest-0x") for name, _, _ in found.values())


def test_no_network_is_asked():
    split_off("-Wl,--build-id", "unfindable.debug", link=False)
    run([need("strace"), "-f", "-qq", "-o", "trace", "-e", "trace=%network,openat",
         built("tests/support/resolve"), "root/bin/guest"], DEBUGINFOD_URLS="file:///nonexistent")
    assert set(re.findall(r"^\d+ +(\w+)\(", Path("trace").read_text(), re.M)) == {"openat"}


@pytest.mark.parametrize("flags", ["-gsplit-dwarf", "-gsplit-dwarf -gdwarf-4", "-gdwarf-4"])
def test_inline_frames_from_split_dwarf_and_dwz(flags):
    # With types for dwz to share, since libdw 0.188 refuses a shared file of strings alone.
    guest = build(f"gcc -static -include stdio.h -fno-eliminate-unused-debug-types {flags}")
    blocks = write_guest_blocks([sorted(expected(guest))])
    if "split" not in flags:
        shutil.copy(guest, "twin")
        run([need("dwz"), "-m", "shared.debug", guest, "twin"])
    output = gdb(["break inlined", "run", "bt"],
                 scriptjit(f"guest {guest} guest-blocks {blocks} run-guest-blocks"))
    assert [frame[:2] for frame in frames(output)[:2]] == [("inlined", "portable.c"),
                                                           ("local", "portable.c")]


def test_corrupt_guests_never_crash():
    guest = build("gcc -shared -fPIC")
    pcs, clean = list(expected(guest))[::9], Path(guest).read_bytes()
    generator = random.Random(1)
    for _ in range(150):
        data = bytearray(clean)
        for _ in range(12):
            data[generator.choice([generator.randrange(64), -generator.randrange(1, 5000)])] ^= \
                1 << generator.randrange(8)
        Path("corrupt").write_bytes(data)
        found, errors = resolve(["corrupt"], pcs, status=None)
        assert len(found) == len(pcs) and (not errors or "corrupt" in errors)


def test_dwo_files_may_change_after_the_load():
    split_dwarf.build_two_units()
    split_dwarf.check_that_they_may_change(list(Path().glob("*.dwo")))
