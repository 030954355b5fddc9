"""The listings and maps that real tools make: each is right, or refused with its cause."""
import re
from pathlib import Path

import pytest

from support.guests import resolve
from support.symbol_files import listed, names, refusal
from support.toolchains import CLANG, build, expected
from support.tools import GUESTS, jitsym, need, run


def link(output, *options):
    """A program with a library's worth of functions, and templates."""
    run([need("g++"), "-g", "-O1", "-static", *options, "-o", output, GUESTS / "calculator.cc"])
    return output


def last_bytes(guest, types="TtWw"):
    """{the last address of each function that has a single name: the library's name for it}"""
    rows = re.findall(r"^(\w+) (?:(\w+) )?(\w) ", run(["nm", "-S", guest]).stdout, re.M)
    starts = [int(start, 16) for start, _, _ in rows]
    shared = {start for start, later in zip(sorted(starts), sorted(starts)[1:]) if start == later}
    pcs = [start + int(size, 16) - 1 for start, (_, size, kind) in zip(starts, rows)
           if size and kind in types and start not in shared]
    found = {pc: name for pc, (name, _, _) in resolve([guest], pcs)[0].items()}
    assert len(found) > 500
    return found


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return link(tmp_path_factory.mktemp("program") / "guest")


def listing(command, guest):
    tool, *options = command.split()
    return run([need(tool), *options, guest]).stdout


def cut_to_functions(text):
    return "".join(re.findall(r"^.*(?:[ |][TtF][ |]|FUNC).*\n", text, re.M))


@pytest.mark.parametrize("tool", ["nm", "llvm-nm"])
@pytest.mark.parametrize("options", ["", "-S", "-n", "-S -C", "-a", "-p -S", "-S --size-sort",
                                     "-C --defined-only", "-S --special-syms"])
def test_listings_that_are_read(program, tool, options):
    rows = re.findall(r"^(\w+) \w+ ([TtWwi]) ", listing("nm -S", program), re.M)
    text = listing(f"{tool} {options}", program)
    for part, types in ((text, "TtWwi"), (cut_to_functions(text), "Tt")):
        Path("symbols.txt").write_text(part)
        found = {address: name for address, _, name in listed("symbols.txt")[1]}
        assert {int(address, 16) for address, kind in rows if kind in types} <= set(found)
        last_words = {row.rpartition(" ")[2] for row in part.splitlines()}
        assert all(name in last_words or f" {name}\n" in part
                   for name in found.values() if "(" not in name)
        assert {"main", "_start"} <= set(found.values())


def test_nm_with_lines():
    guest = build("gcc -static")
    wanted = {pc: name for pc, (name, _, _) in expected(guest).items()}
    assert "portable.c:" in listing("nm -l", guest)
    assert names(listing("nm -S -l", guest).encode(), wanted) == (wanted, "")


def test_nm_with_versions():
    Path("versions").write_text("GAME_1 { global: entry; local: *; };")
    guest = build("gcc -shared -fPIC -Wl,--version-script=versions")
    Path("symbols.txt").write_text(listing("nm -D", guest))
    assert [name for _, _, name in listed("symbols.txt")[1]] == ["entry"]


@pytest.mark.parametrize("prefix", ["", "llvm-"])
@pytest.mark.parametrize("command, cause", [
    ("objdump -t", "objdump"), ("objdump -t -C", "objdump"), ("readelf -s", "readelf"),
    ("readelf -sW", "readelf"), ("nm -P", "nm -P"), ("nm -A", "nm -A"), ("nm -A -S", "nm -A"),
    ("nm -f sysv", "System V"), ("nm -t d", "decimal"), ("nm -S -t o", "octal")])
def test_listings_that_are_refused(program, prefix, command, cause):
    text = listing(prefix + command, program)
    assert cause in refusal(text) and cause in refusal(cut_to_functions(text))


@pytest.mark.parametrize("command, cause", [
    ("nm --size-sort", "--size-sort"), ("llvm-readobj --symbols", "llvm-readobj"),
    ("nm -j", "hex address"), ("objdump -d -j .init", "objdump")])
def test_listings_of_one_tool_that_are_refused(program, command, cause):
    assert cause in refusal(listing(command, program))


@pytest.mark.parametrize("options", ["", "-n", "-n -r"])
def test_a_listing_with_numbered_rows_is_refused(program, options):
    rows = cut_to_functions(listing(f"nm {options}", program)).splitlines()
    assert "first two columns" in refusal("".join(f"{number}\t{row}\n"
                                                  for number, row in enumerate(rows, 1)))


def test_readelf_cut_down_to_its_decimal_sizes_is_refused(program):
    Path("small.c").write_text("int one(int x) { return x + 1; } int main(void) { return one(2); }")
    run(["cc", "-O0", "small.c"])
    for guest in (program, "a.out"):
        rows = re.findall(r": (\w+) +(\d+) FUNC .* (\S+)$", listing("readelf -sW", guest), re.M)
        assert "seems to be decimal" in refusal("".join(" ".join(row) + "\n" for row in rows))


@pytest.mark.parametrize("text", ["1000 20 outer\n1018 8 inner\n", "1000 20 outer\n1018 label\n",
                                  "1000 20 outer\n1020 20 next\n1038 0 label\n"])
def test_hex_sizes_without_letters_are_still_read(text):
    Path("symbols.txt").write_text(text)
    assert listed("symbols.txt")[1][0] == (0x1000, 0x20, "outer")


def test_a_disassembly_cut_down_to_its_labels():
    guest = build("gcc -static")
    wanted = {pc: name for pc, (name, _, _) in expected(guest).items()}
    labels = re.findall(r"^\w+ <\w+>:\n", listing("objdump -d", guest), re.M)
    assert names("".join(labels).encode(), wanted) == (wanted, "")


@pytest.mark.parametrize("linker, types", [("bfd", "T"), ("gold", "T"), ("lld", "Tt")])
def test_linkers_maps(linker, types):
    guest = link("guest", f"-fuse-ld={linker}", "-Wl,-Map=guest.map,--cref,--no-demangle")
    run(["strip", "-g", guest])
    wanted = last_bytes(guest, types)
    found, errors = names(Path("guest.map").read_bytes(), wanted)
    assert found == wanted
    assert errors == "" if linker == "lld" else "leaves out static functions" in errors
    heading = run([jitsym(), "symbols", "guest.map"]).stdout.splitlines()[0]
    assert ("lld" if linker == "lld" else "GNU ld") in heading


@pytest.mark.parametrize("compiler", [
    "gcc -static -ffunction-sections", "powerpc64-linux-gnu-gcc -m32 -static -ffunction-sections",
    f"{CLANG} -static", f"{CLANG} --target=thumbv7m-none-eabi"])
def test_static_functions_in_maps(compiler):
    guest = build(f"{compiler} -Wl,-Map=guest.map,--gc-sections,-Ttext=0x8000",
                  "thumb" if "thumb" in compiler else "guest")
    wanted = {pc: name for pc, (name, _, _) in expected(guest).items()}
    found, errors = names(Path("guest.map").read_bytes(), wanted)
    assert {pc: name.replace("alias", "entry") for pc, name in found.items()} == wanted
    assert errors == ""


def with_minidebuginfo(guest, damage=lambda packed: packed):
    run(["objcopy", "--only-keep-debug", guest, "mini"])
    run(["objcopy", "--strip-all", "--keep-symbol=local", "mini"])
    run([need("xz"), "mini"])
    Path("mini.xz").write_bytes(damage(Path("mini.xz").read_bytes()))
    run(["objcopy", "--strip-all", "--add-section=.gnu_debugdata=mini.xz", guest, "stripped"])
    return "stripped"


def test_minidebuginfo_adds_to_the_dynamic_symbols():
    guest = build("gcc -shared -fPIC")
    wanted = {pc: (name, "", 0) for pc, (name, _, _) in expected(guest).items()}
    assert resolve([with_minidebuginfo(guest)], wanted) == (wanted, "")
    assert "MiniDebugInfo" in listed("stripped")[0]


def test_damaged_minidebuginfo_is_said_and_loses_nothing_else():
    guest = build("gcc -shared -fPIC")
    wanted = {pc: (name, "", 0) for pc, (name, _, _) in expected(guest, dynamic=True).items()}
    found, errors = resolve([with_minidebuginfo(guest, lambda packed: packed[:-40])], wanted)
    assert found == wanted and ".gnu_debugdata: its xz data is corrupt" in errors


@pytest.mark.parametrize("compiler, kind, function", [
    ("x86_64-w64-mingw32-gcc", "PE", "main"),
    (f"{CLANG} --target=x86_64-apple-macos11 -nostdlib", "Mach-O", "_main")])
def test_the_command_in_the_refusal_of_another_binary_works(compiler, kind, function):
    Path("game.c").write_text("int main(void) { return 0; }\n")
    run([need(compiler.split()[0]), *compiler.split()[1:], "-o", "game.exe", "game.c"])
    for message in (resolve(["game.exe"], [], 1)[1], resolve(["game.exe", "text"], [], 1)[1],
                    run([jitsym(), "symbols", "game.exe"], status=1).stderr):
        assert f"a {kind} file" in message
    run(["sh", "-c", re.search("`(.*)`", message)[1]])
    assert function in [name for _, _, name in listed("symbols.txt")[1]]
