"""The frames that stand between the host's and the guest's, as a symbol file."""
import enum

from .elf import SHT_STRTAB, SHT_SYMTAB, ElfWriter, Section, described_memory

MARKERS, MARKER_SIZE = 2**61, 4
LOCAL_FUNCTION = 0x02


class Ending(enum.Enum):
    """The name of the frame that follows the guest's outermost."""
    WHOLE = "<the emulator runs the guest>"
    NO_FRAME_INFO = "<guest stack ends: no frame information here>"
    STALE = "<guest stack ends: the registers are not current here>"
    UNREADABLE = "<guest stack ends: it cannot be read>"
    INNER = "<guest stack ends: the caller's frame is not above this one>"
    WILD_RETURN = "<guest stack ends: the return address is in no guest's code>"
    NO_SHADOW = "<guest stack ends: the caller's file is not available>"


ENDING_PCS = {ending: MARKERS + MARKER_SIZE * number + 2 for number, ending in enumerate(Ending)}
# gdb takes this frame for a signal's, so the guest's PC after it is exact and no return address.
GATE_PC = MARKERS + MARKER_SIZE * len(Ending) + 2
# The registers that hold that PC, and the gate's CFA. That is the block's: if it were the guest's,
# gdb would give up looking for any frame of the host after it.
GATE_CARRIER, GATE_CFA_CARRIER = "xmm15", "xmm14"


def marker_entries(elf: ElfWriter) -> bytes:
    size = MARKER_SIZE * len(Ending)
    unit = elf.pack("HIBB", 4, 0, 8, 1) + b"guest-frames\0" + elf.pack("WI", MARKERS, size)
    for ending, pc in ENDING_PCS.items():
        unit += b"\2" + ending.value.encode() + b"\0" + elf.pack("WI", pc - 2, MARKER_SIZE)
    return elf.pack("I", len(unit) + 1) + unit + b"\0"


def gate_frame(elf: ElfWriter) -> bytes:
    pc, cfa = (bytes([3, 0x92, number, 0]) for number in (32, 31))  # the length, and DW_OP_bregx
    # Version, augmentation, alignments and return column; DW_CFA_def_cfa_expression,
    # DW_CFA_val_expression for rip, and DW_CFA_same_value for rsp.
    cie = elf.pack("I", 2**32 - 1) + b"\1S\0\1\1\x10\x0f" + cfa + b"\x16\x10" + pc + b"\x08\x07"
    fde = elf.pack("IWW", 0, GATE_PC - 2, MARKER_SIZE)
    return b"".join(elf.pack("I", len(entry)) + entry for entry in (cie.ljust(28, b"\0"), fde))


def markers_file(elf: ElfWriter) -> bytes:
    name_and_range = [0x03, 0x08, 0x11, 0x01, 0x12, 0x06, 0, 0]
    # DW_TAG_compile_unit and DW_TAG_subprogram.
    abbreviations = bytes([1, 0x11, True, *name_and_range, 2, 0x2e, False, *name_and_range, 0])
    # Under this symbol alone, gdb lets a frame lie below the one that it has called.
    empty = elf.symbol(0, 0, 0, 0)
    symbols = empty + elf.symbol(1, LOCAL_FUNCTION, 1, MARKERS, MARKER_SIZE * len(Ending))
    return elf.file([
        described_memory(MARKERS, GATE_PC + 2 - MARKERS, is_code=True),
        Section(".strtab", SHT_STRTAB, b"\0__morestack\0"),
        Section(".symtab", SHT_SYMTAB, symbols, link=2, info=2, entry_size=len(empty)),
        Section(".debug_info", data=marker_entries(elf)),
        Section(".debug_abbrev", data=abbreviations),
        Section(".debug_frame", data=gate_frame(elf))])
