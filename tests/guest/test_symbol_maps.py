"""Linkers' maps in other languages, for other architectures, and with their static functions."""
from pathlib import Path

import pytest

from support.oracle import sample_size
from support.symbol_files import functions_in, names, warnings_for
from support.toolchains import build, expected

MAP_OPTIONS = "-static -ffunction-sections -Wl,-Map=guest.map,--gc-sections,--cref"
WITH_LOCALS = """\
*default*        0x0000000000000000 0xffffffffffffffff
.text           0x0000000000401000       0x60
 .text          0x0000000000401000       0x60 main.o
                0x0000000000401000                first
                0x0000000000401040                main
                0x0000000000401000        (local) first.localalias
                0x0000000000401020        (local) hidden
"""


def assert_map_names_every_byte(guest):
    wanted = {pc: name for pc, (name, _, _) in expected(guest).items()}
    found, errors = names(Path("guest.map").read_bytes(), wanted)
    assert {pc: name.replace("alias", "entry") for pc, name in found.items()} == wanted
    assert errors == ""


@pytest.mark.parametrize("linker", ["bfd", "gold"])
@pytest.mark.parametrize("language", ["fr", "es", "uk"])
def test_a_translated_map(linker, language):
    guest = build(f"gcc -fuse-ld={linker} {MAP_OPTIONS}", LC_ALL="C.UTF-8", LANGUAGE=language)
    assert "emory map" not in Path("guest.map").read_text()
    assert_map_names_every_byte(guest)


@pytest.mark.parametrize("compiler, output", [
    ("mips-linux-gnu-gcc -mips16 -fno-pic -mno-abicalls", "thumb-like"),
    *sample_size([], [("aarch64-linux-gnu-gcc -fuse-ld=gold", "guest"),
                      ("arm-linux-gnueabihf-gcc -fuse-ld=gold -marm", "guest"),
                      ("arm-linux-gnueabihf-gcc -fuse-ld=gold -mthumb", "thumb")])])
def test_maps_of_cross_linkers(compiler, output):
    assert_map_names_every_byte(build(f"{compiler} {MAP_OPTIONS}", output))


def test_golds_sections_without_an_address():
    assert functions_in("""\
.text           0x00008000       0x60
 .text.first    0x00008000       0x1e a.o
                0x00008001                first
 .text.hidden   0xffffffffffffffff       0x10 a.o
 ** stubs       0x00008030       0x10
 .text.last     0xffffffffffffffff       0x20 b.o
                0x00008041                last
.ARM.attributes
                0x00000000       0x20
""") == [(0x8000, 0x1E, "first"), (0x8020, 0x10, "hidden"), (0x8040, 0x20, "last")]


def test_a_map_with_its_local_symbols():
    assert functions_in(WITH_LOCALS) == [(0x401000, 0x20, "first"), (0x401020, 0x20, "hidden"),
                                         (0x401040, 0x20, "main")]


def test_a_map_without_them_gets_a_warning():
    warning = warnings_for("".join(WITH_LOCALS.splitlines(True)[:-2]))
    assert "symbols.txt:3: this map leaves out static functions" in warning and "main.o" in warning


def test_notes_in_another_language_are_no_functions():
    assert functions_in("""\
 .text.unused   0x00000000       0x20 a.o
*default*       0x00000000 0xffffffff
.text           0x00000000       0x20 adresse de chargement 0x00001000
 .text.main     0x00000000       0x20 a.o
                                 0x10 (taille avant relaxe)
                0x00000000                main
""") == [(0, 0x20, "main")]


def test_a_section_and_its_symbols_may_differ_in_sign_extension():
    text = WITH_LOCALS.replace("0x0000000000401000       0x60", "0xffffffff80001000 0x60")
    assert functions_in(text.replace("00401", "80001"))[1] == (0xFFFFFFFF80001020, 0x20, "hidden")


@pytest.mark.parametrize("origin", ["menu.o  (pause_screen)", "ui.a menu.o (pause screen)",
                                    "\tmenu.o [weak]", " game.plf (x)"])
def test_a_dolphin_map_with_a_note_after_the_object(origin):
    text = f".text section layout\n80004000 00000040 80004000 0 open(int, char) {origin}\n"
    assert functions_in(text) == [(0x80004000, 0x40, "open(int, char)")]
