"""What only elfutils 0.191 and later can read. `./dev test --all` supplies such a libdw."""
from pathlib import Path

from support import split_dwarf
from support.tools import need, run


def test_a_dwp_package_may_change_after_the_load():
    split_dwarf.build_two_units()
    files = list(Path().glob("*.dwo"))
    run([need("llvm-dwp"), "-o", "guest.dwp", *files])
    for file in files:
        file.unlink()
    split_dwarf.check_that_they_may_change([Path("guest.dwp")])
