"""Building guests, and what binutils says of them."""
import os
import re

from support.tools import GUESTS, built, need, run

RISCV_FLAGS = "-march=rv64im -mabi=lp64 -nostdlib -static -Wl,--no-relax -ffreestanding".split()


def build_guest(*sources, flags="-g -O0", output="guest"):
    compiler = "riscv64-linux-gnu-" + ("g++" if sources[0].endswith(".cc") else "gcc")
    run([need(compiler), *RISCV_FLAGS, *flags.split(), "-o", output,
         *(source if os.path.exists(source) else GUESTS / source for source in sources)])
    return os.path.abspath(output)


def line_of(source, marker):
    """The line that has the comment /* marker */."""
    lines = (GUESTS / source).read_text().splitlines()
    [number] = [n for n, line in enumerate(lines, 1) if f"/* {marker} */" in line]
    return number


def functions(guest):
    """{name: range of addresses}"""
    listing = run([need("riscv64-linux-gnu-nm"), "-S", guest]).stdout
    return {name: range(int(start, 16), int(start, 16) + int(size, 16), 4)
            for start, size, name in re.findall(r"^(\w+) (\w+) [tTW] (.*)$", listing, re.M)}


def instructions(guest):
    """{address: text}, with every instruction by its own name."""
    listing = run([need("riscv64-linux-gnu-objdump"), "-d", "--no-show-raw-insn", "-Mno-aliases",
                   guest]).stdout
    return {int(address, 16): text.replace("\t", " ")
            for address, text in re.findall(r"^ *(\w+):\t(.*?)(?: [<#].*)?$", listing, re.M)}


def addr2line(guest, addresses):
    """{address: (file, line)}"""
    listing = run([need("riscv64-linux-gnu-addr2line"), "-e", guest],
                  stdin_text="".join(f"{address:#x}\n" for address in addresses)).stdout
    places = re.findall(r"^(.*):(\d+|\?)", listing, re.M)
    return {address: (file, int(line)) if line not in "?0" else None
            for address, (file, line) in zip(addresses, places, strict=True)}


def write_guest_blocks(blocks):
    """The file for scriptjit's word `guest-blocks`."""
    with open("pcs", "w") as file:
        file.writelines(" ".join(f"{pc:x}" for pc in block) + "\n" for block in blocks)
    return "pcs"


def counts_in(output):
    """What a guest's report() printed."""
    return {name: int(count) for name, count in re.findall(r"^(\w+)=(\d+)$", output, re.M)}


def resolve(arguments, pcs, status=0, **variables):
    """({pc: (name, file, line)}, the log), by tests/support/resolve."""
    result = run([built("tests/support/resolve"), *arguments], status,
                 stdin_text="".join(f"{pc:x}\n" for pc in pcs), **variables)
    assert result.returncode in (0, 1), result.stderr
    places = [line.rsplit("\t", 2) for line in result.stdout.split("\n") if line.count("\t") >= 2]
    return ({pc: (name, file, int(line)) for pc, (name, file, line) in zip(pcs, places)},
            result.stderr)


def four_steps():
    """(the guest steps.c, its function's address, {line: its first address})"""
    guest = build_guest("steps.c", flags="-g -O0 -Wl,-e,work")
    addresses = functions(guest)["work"]
    lines = [line_of("steps.c", marker) for marker in ("first", "second", "third", "fourth")]
    places = addr2line(guest, addresses)
    return guest, addresses[0], {line: min(pc for pc in addresses if places[pc][1] == line)
                                 for line in lines}


def cached_block(word="add-cached"):
    """(scriptjit's words that add a block as QEMU would, the lines of its four instructions)"""
    guest, _, starts = four_steps()
    pcs = ",".join(f"{pc:x}" for pc in starts.values())
    return f"open-with-a0 guest {guest} {word} {pcs}", list(starts)
