"""A core file from any instruction of a call shows every block that the call leaves alone."""
import json
import re
from pathlib import Path

import pytest

from support.debugger import TROUBLE, addresses_in, gdb_command
from support.tools import run, scriptjit

LINE_OFFSETS = {0: 1, 8: 3, 20: 5}  # in a block of scriptjit's, and what its line ends in
READ_CORES = """python
import json

def view(address):
    block = gdb.block_for_pc(address)
    symbol = gdb.execute(f"info symbol {address}", to_string=True).split()[0]
    return [block.function.name if block and block.function else None,
            symbol if symbol.startswith("block_") else None, gdb.find_pc_line(address).line]

job = json.load(open("job.json"))
for core in job["cores"]:
    gdb.execute(f"core-file {core}", to_string=True)
    print("views", json.dumps([view(address) for address in job["addresses"]]))
end"""


def views_in_each_core(before, during, numbers):
    """For each core, {(block's number, offset): [function, symbol, line]} of each place."""
    places = f"print-address {numbers[0]}-{numbers[-1]}"
    program = scriptjit(f"{before} {places} begin-cores {during} end-cores {places}")
    starts = addresses_in(run(program, JITSYM="gdb").stdout)
    cores = sorted(Path().glob("state-*/core*"), key=lambda core: int(core.parent.name[6:]))
    if not cores:
        pytest.skip("core files go elsewhere here: see kernel.core_pattern")
    keys = [(number, offset) for number in [*numbers] * 2 for offset in LINE_OFFSETS]
    addresses = [start + offset for start in starts for offset in LINE_OFFSETS]
    Path("job.json").write_text(json.dumps({"cores": list(map(str, cores)),
                                            "addresses": addresses}))
    output = run([*gdb_command([READ_CORES], False), program[0]], merge_output=True,
                 timeout=600).stdout
    assert not TROUBLE.search(output), output
    found = [list(zip(keys, json.loads(text))) for text in re.findall(r"^views (.*)", output, re.M)]
    assert len(found) == len(cores) > 3
    for core in cores:
        core.unlink()
    return found


def whole_blocks(views):
    """The numbers of the blocks that gdb shows right, at their old or their new address."""
    right = {(number, offset) for (number, offset), view in views
             if view == [f"block_{number}"] * 2 + [number * 10 + LINE_OFFSETS[offset]]}
    return {number for number, _ in right
            if all((number, offset) in right for offset in LINE_OFFSETS)}


@pytest.mark.parametrize("before, during, changed", [
    ("add 0-4", "add 5", {5}),
    ("add 0-5 remove 3", "add 3", {3}),
    ("add 1-5", "add 0", {0}),
    ("add 0", "add 1-5", {1, 2, 3, 4, 5}),
    ("stride 100000 add 0-2 add 4-5", "add 3", {3}),
    ("add 0-5", "remove 3", {3}),
    ("add 0-5", "remove 0 remove 5", {0, 5}),
    ("stride 100000 add 0-5", "remove 3", {3}),
    ("add 0-5", "shift 1024 move 3", set()),
], ids=["append", "hole", "prepend", "outgrow", "far add", "remove", "ends", "far remove", "move"])
def test_cores_from_the_middle_of_a_call(before, during, changed):
    numbers = range(6)
    shown = [whole_blocks(views) for views in views_in_each_core(before, during, numbers)]
    assert all(each >= set(numbers) - changed for each in shown)
    assert shown[0] ^ shown[-1] == changed
    # Once it has come it stays, and once it has gone it stays away.
    assert [len(each) for each in shown] == sorted(map(len, shown), reverse="remove" in during)
