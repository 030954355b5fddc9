"""One address has several spellings, and several names."""
import itertools
import re

import pytest

from support.symbol_files import functions_in, warnings_for
from support.toolchains import build
from support.tools import need, run

LAST_SIZE = 0x10000


def starts_in(text):
    return [address for address, _, _ in functions_in(text)]


@pytest.mark.parametrize("row", ["{:#x} {}", "{:#x} T {}", "{:#x} {},0010", "{1} = {0:#x};"])
def test_addresses_that_are_all_odd_lose_their_mode_bit(row):
    rows = [(0x8000100, "_text"), (0x8000101, "first"), (0x8000111, "second")]
    text = "".join(row.format(*each) + "\n" for each in rows)
    assert functions_in(text)[0] == (0x8000100, 0x10, "first")


@pytest.mark.parametrize("sign", ["0x1000 t $a", "0x1000 .arm", "0x2000 __aeabi_idiv"])
def test_a_file_that_shows_it_is_for_arm(sign):
    assert starts_in(f"0x1000 arm_code\n0x1011 thumb_code\n{sign}\n")[:2] == [0x1000, 0x1010]


def test_functions_of_both_instruction_sets_without_a_sign_of_the_architecture():
    assert starts_in("0x1001 0x10 thumb_code\n0x1010 0x8 arm_code\n") == [0x1000, 0x1010]
    many = [0x1000, *range(0x1011, 0x1400, 0x22)]
    assert starts_in("".join(f"{pc:#x} f\n" for pc in many)) == [pc & ~1 for pc in many]


@pytest.mark.parametrize("text", [
    "0x1001 only\n", "0x1001 one\n0x1001 alias\n", "0x1001 odd\n0x1010 even\n",
    "0x1001 0x3 odd_size\n0x1011 0x2 other\n"])
def test_odd_addresses_of_a_guest_without_a_mode_bit_stay(text):
    assert starts_in(text)[0] == 0x1001


def test_both_forms_of_a_32_bit_address_in_one_file():
    text = "ffffffff80000400 T one\n80000420 T two\nffffffff80000440 8 T three\n"
    assert functions_in(text) == [(0x80000400, 0x20, "one"), (0x80000420, 0x20, "two"),
                                  (0x80000440, 8, "three")]


def test_a_low_function_does_not_reach_up_to_the_sign_extended_ones():
    assert functions_in("00400000 T low\nffffffff80000400 T high\n") == [
        (0x400000, LAST_SIZE, "low"), (0xFFFFFFFF80000400, LAST_SIZE, "high")]


@pytest.mark.parametrize("radix", ["d", "o"])
@pytest.mark.parametrize("start", [0x1000, 0x401000, 0x8000000])
def test_a_short_list_in_another_radix_is_never_silent(radix, start):
    guest = build(f"gcc -static -Wl,-Ttext={start:#x}")
    rows = re.findall(r"^.* [Tt] .*\n", run([need("nm"), "-n", "-t", radix, guest]).stdout, re.M)
    assert "decimal or octal" in warnings_for("".join(rows[:3]), status=None)


def test_a_decimal_list_without_types_is_never_silent():
    assert "may be decimal" in warnings_for("4198400 first\n4198415 second\n")
    assert starts_in("0x4198400 first\n4198416 second\n") == [0x4198400, 0x4198416]


@pytest.mark.parametrize("mark", ["step.NON_MATCHING", "gcc2_compiled.", "boot_TEXT_START",
                                  "boot_VRAM", "_bootSegmentTextStart", "intro_TEXT_END", "_ftext"])
@pytest.mark.parametrize("row", ["{:#x} {}", "{:#x} T {}", "{1} = {0:#x};"])
def test_a_mark_names_no_function_in_either_order(row, mark):
    for first, second in itertools.permutations([mark, "__step"]):
        rows = [(0x1000, first), (0x1000, second), (0x1020, "next")]
        assert functions_in("".join(row.format(*each) + "\n" for each in rows))[0] == (
            0x1000, 0x20, "__step")


def test_a_mark_gives_no_size():
    assert functions_in("0x1000 1 T step.NON_MATCHING\n0x1000 t step\n0x1020 T next\n")[0] == (
        0x1000, 0x20, "step")


def test_a_function_may_have_a_name_like_a_marks():
    assert functions_in("0x1000 label\n0x1000 8 IRQ_START\n0x1020 _end\n") == [
        (0x1000, 8, "IRQ_START"), (0x1020, LAST_SIZE, "_end")]


def test_a_global_name_wins_over_a_weak_and_that_over_a_local():
    text = "0x1000 t local\n0x1000 W weak\n0x1020 W weak\n0x1020 T strong\n"
    assert [name for _, _, name in functions_in(text)] == ["weak", "strong"]
