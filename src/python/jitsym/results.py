"""The value that a guest's function has returned, from the registers that its ABI names."""
import re
from typing import Any, Optional

import gdb

from .machine import Cpu
from .shadow import Shadow

WHOLE_NUMBERS = (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR, gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_ENUM)
POINTERS = (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)


def is_copied_by_function(kind: Any) -> bool:
    """Such a C++ class comes back in memory. Python sees no methods, so this reads `ptype`."""
    if not kind.name:
        return False
    try:
        text = gdb.execute(f"ptype/rT {kind}", to_string=True)
    except gdb.error:
        return True
    name = re.escape(re.sub(r"<.*", "", kind.name).rpartition("::")[2])
    return bool(re.search(rf"virtual |~{name}\(|\b{name}\([^)]*\b{name}\b[^)]*&", text))


def has_only_integers(kind: Any) -> bool:
    kind = kind.strip_typedefs()
    if kind.code == gdb.TYPE_CODE_ARRAY:
        return has_only_integers(kind.target())
    if kind.code in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION):
        members = [each for each in kind.fields() if hasattr(each, "bitpos")]
        return not is_copied_by_function(kind) and all(
            has_only_integers(each.type) and
            (each.bitsize or each.bitpos % (8 * each.type.alignof) == 0) for each in members)
    return kind.code in WHOLE_NUMBERS + POINTERS


def returned_value(declared: Any, cpu: Cpu, shadow: Shadow) -> Optional[Any]:
    """None if it is in no register, or the rules for its type are not known here."""
    kind, facts = declared.strip_typedefs(), shadow.facts
    is_float = kind.code == gdb.TYPE_CODE_FLT
    largest = 2 * shadow.word_size if kind.code in WHOLE_NUMBERS + POINTERS \
        else 8 if is_float else facts["largest_aggregate_result"]
    if not 0 < kind.sizeof <= largest or not (is_float or has_only_integers(kind)):
        return None
    try:
        if is_float and facts["float_result"] >= 0:
            data = cpu.machine.register_bytes(cpu.address, facts["float_result"])
        else:
            numbers = facts["integer_results"][:1 + (kind.sizeof > shadow.word_size)]
            data = b"".join(cpu.machine.register_bytes(cpu.address, number)[:shadow.word_size]
                            for number in numbers)
    except KeyError:
        return None
    if kind.code in POINTERS and shadow.memory and any(data):
        # As a pointer variable does, it shows the host's address.
        address = shadow.memory + int.from_bytes(data, "little")
        if kind.sizeof < 8:
            return gdb.Value(address).cast(kind.target().const().volatile().pointer())
        data = address.to_bytes(8, "little")
    return gdb.Value(data[:kind.sizeof], declared) if len(data) >= kind.sizeof else None
