"""What the library costs an emulator, beside the usual hand-written hook in the same run."""
import os
import random
import re
import struct
from pathlib import Path

from measure import TIME_LIMIT, figures, medians_in_turn, show
from support.profiler import record
from support.real_guests import duktape
from support.tools import SOURCE, built, need, run, workload

ROUNDS = 15
BLOCKS = 100000
GUEST_BLOCKS = 15000
COUNTED_BLOCKS = 20000
MOST_PCS = 32  # in a block
RECORDED = "jitdump,no-unwinding"  # with a spool, as under `jitsym record`
BOTH = f"{RECORDED},gdb"
OUTPUTS = [("Records", "records"), ("With the jitdump as recorded", RECORDED),
           ("With gdb too", BOTH)]
GUEST_TARGETS = (5800, 6850, 11700)
SPOOL = f"/proc/{os.getpid()}/fd/{os.memfd_create('jitsym-spool-1')}"


def spool_for(words):
    return {"JITSYM_SPOOL": SPOOL} if words.startswith(RECORDED) else {}


def once(mode, words="", blocks=BLOCKS, threads=1, guest=(), **variables):
    return figures("cost/cost", mode, blocks, threads, *guest, words=words, **spool_for(words),
                   **variables)


def instructions(mode, words="", blocks=COUNTED_BLOCKS, guest=(), **variables):
    """For each block, by callgrind: those of the call alone, without the benchmark's own."""
    function = "jitsym_add_block" if mode == "library" else "baseline_add"
    run([need("valgrind"), "--tool=callgrind", "--callgrind-out-file=calls",
         "--separate-threads=yes", f"--toggle-collect={function}", built("bench/cost/cost"), mode,
         blocks, 1, *guest],
        timeout=TIME_LIMIT, JITSYM=words, **spool_for(words), **variables)
    for dump in Path().glob("*.dump"):
        dump.unlink()
    return int(re.search(r"^summary: (\d+)", Path("calls-02").read_text(), re.M)[1]) / blocks


def medians(*cases, key="cpu", rounds=ROUNDS):
    return medians_in_turn([lambda case=case: once(**case)[key] for case in cases], rounds)


def library(words, **options):
    return {"mode": "library", "words": words, **options}


def show_against(case, ours, baseline, blocks=BLOCKS, **target):
    show(case, ours / baseline, "times", **target,
         detail=f"{ours / blocks * 1e9:.0f} ns / {baseline / blocks * 1e9:.0f} ns a block")


def with_callers_names():
    show("The hook", instructions("stdio"), "instr.")
    stdio, *ours = medians({"mode": "stdio"}, *(library(words) for _, words in OUTPUTS))
    for (case, words), seconds, count, ratio in zip(OUTPUTS, ours, (1300, 2000, 4700),
                                                    (0.5, 0.9, 1.5)):
        show(case, instructions("library", words), "instr.", at_most=count)
        show_against(f"{case} / the hook", seconds, stdio, at_most=ratio)
    for case, words, size in ("Memory for a record", "records", 150), ("With gdb", "gdb", 330):
        show(case, once("library", words)["memory"] / BLOCKS, "bytes", at_most=size)
    flushed, direct = medians({"mode": "stdio-flushed"}, library("jitdump"))
    show_against("The default jitdump / the hook with fflush", direct, flushed, at_most=2)
    few, many = medians(library(BOTH),
                        library(BOTH, blocks=10 * BLOCKS),
                        rounds=3)
    show_against("A block among 1,000,000 / among 100,000", many / 10, few, at_most=1.5)
    [slowest] = medians(library("gdb", TIME_CALLS="1"), key="slowest")
    show("Slowest jitsym_add_block, gdb on", slowest * 1e3, "ms")


def write_pcs(guest, blocks):
    """Four neighbouring PCs a block, spread over the guest's code."""
    listing = run([need("nm"), "-S", guest]).stdout
    functions = [(int(start, 16), int(size, 16))
                 for start, size in re.findall(r"^(\w+) (\w+) [tT] ", listing, re.M)]
    generator = random.Random(1)
    chosen = generator.choices(functions, [size for _, size in functions], k=blocks)
    starts = [start + generator.randrange(max(size - 12, 1)) for start, size in chosen]
    return save_blocks(guest, (range(pc, pc + 16, 4) for pc in starts))


def save_blocks(guest, blocks):
    Path("pcs").write_bytes(b"".join(struct.pack(f"={len(pcs) + 1}Q", *pcs, 0) for pcs in blocks))
    return guest, "pcs"


def real_blocks(guest):
    """Duktape's own functions, cut after each branch and jump, as a translator would cut them."""
    listing = run([need("riscv64-linux-gnu-objdump"), "-d", "--no-show-raw-insn", guest]).stdout
    blocks = [[]]
    for function in re.findall(r"^\w+ <duk\w*\S*>:\n(.*?)\n\n", listing, re.M | re.S):
        for pc, mnemonic in re.findall(r"^ *(\w+):\t(\S+)", function, re.M):
            blocks[-1].append(int(pc, 16))
            if re.match("b|j|ret", mnemonic) or len(blocks[-1]) == MOST_PCS:
                blocks.append([])
    return list(filter(None, blocks))


def with_real_blocks():
    """The hook takes a thousand times as long, so it gets only the first few."""
    guest = duktape("-O2")[0]
    blocks = real_blocks(guest)
    shared = {"blocks": len(blocks), "guest": save_blocks(guest, blocks), "WARM": "1"}
    show("Duktape -O2: guest PCs in a block", sum(map(len, blocks)) / len(blocks), "",
         detail=f"{len(blocks)} blocks")
    few = {**shared, "blocks": 1000}
    stdio, *ours = medians({"mode": "stdio", **few},
                           *(library(words, **shared) for _, words in OUTPUTS), rounds=5)
    for (case, words), seconds, count in zip(OUTPUTS, ours, GUEST_TARGETS):
        show(f"Duktape: {case}", instructions("library", words, **shared), "instr.", at_most=count)
        hook = stdio * len(blocks) / few["blocks"]
        show(f"Duktape: the hook / {case.lower()}", hook / seconds, "times",
             detail=f"{seconds / len(blocks) * 1e9:.0f} ns a block")
    for case, words in ("memory for a record", "records"), ("with gdb", "gdb"):
        show(f"Duktape: {case}", once("library", words, **shared)["memory"] / len(blocks), "bytes")


def generated_source(first, count):
    return "".join(f"int function_{n}(int x)\n{{\n x *= {n};\n x ^= x >> 3;\n return x + {n};\n}}\n"
                   for n in range(first, first + count))


def link(output, *arguments):
    run([need("cc"), "-g", "-static", "-o", output, *arguments], timeout=900)
    return output


def with_guest(case, guest, at_least):
    shared = {"blocks": GUEST_BLOCKS, "guest": write_pcs(guest, GUEST_BLOCKS)}
    stdio, ours = medians({"mode": "stdio", **shared}, library(BOTH, **shared),
                          rounds=3)
    show(case, stdio / ours, "times", at_least=at_least, detail=f"{stdio:.3f} s / {ours:.3f} s")


def with_guests():
    Path("generated.c").write_text(generated_source(0, 5000) + "int main(void) { return 0; }\n")
    generated = link("generated", "-nostdlib", "-Wl,-e,main", "generated.c")
    with_guest("stdio and libdwfl / ours, generated guest", generated, 100)

    sources = [path for path in sorted(SOURCE.glob("src/**/*.c")) if "no_libdw" not in path.name]
    real = link("real", "-O2", "-D_GNU_SOURCE", '-DSCRIPT_FOLDER=""', '-DPACKAGE_VERSION=""',
                f"-I{SOURCE}/include", f"-I{SOURCE}/src", *sources,
                *run(["pkg-config", "--static", "--libs", "libdw"]).stdout.split())
    with_guest("The same, on a static -O2 build of jitsym", real, 40)

    shared = {"blocks": 2 * BLOCKS, "guest": write_pcs(generated, 2 * BLOCKS)}
    one, two = medians(library(BOTH, threads=1, **shared),
                       library(BOTH, threads=2, **shared), key="wall")
    show("Blocks a second, two threads / one", one / two, "times", at_least=1.2,
         detail=f"{one:.3f} s / {two:.3f} s")


def with_a_huge_guest():
    """One unit, linked many times over."""
    source = generated_source(0, 2500).replace("int f", "__attribute__((used)) static int f")
    Path("unit.c").write_text(source)
    run(["cc", "-g", "-c", "unit.c"])
    huge = link("huge", "-nostdlib", "-Wl,-e,0", *["unit.o"] * 720)
    sections = re.findall(r"^\.debug\w+ +(\d+)", run(["size", "-A", huge]).stdout, re.M)
    result = once("library", "gdb", blocks=0, guest=write_pcs(huge, 0))
    show(f"jitsym_load_elf, {sum(map(int, sections)) >> 20} MB of DWARF, 1,800,000 functions",
         result["cpu"], "s", detail=f"{result['memory'] >> 20} MB")


def with_outputs_off():
    show("Every output off", instructions("library"), "instr.", at_most=19)


def under_rvjit():
    """Counts samples with a call of the library on their stack, the kernel's too if allowed."""
    record(workload(), "gdb,jitdump", ["-e", "cpu-clock", "--call-graph", "dwarf,16384"])
    listing = run(["perf", "script", "-i", "raw.data", "-F", "event,ip,sym", "--no-inline"]).stdout
    stacks = [stack for stack in listing.split("\n\n") if "cpu-clock:u" not in stack]
    inside = sum(bool(re.search(r"jitsym_|symbols_(add|open|flush)", stack)) for stack in stacks)
    show("rvjit's time inside the library", 100 * inside / len(stacks), "%", at_most=1,
         detail=f"{inside} of {len(stacks)} samples at 4,000 a second")


def main():
    with_callers_names()
    with_real_blocks()
    with_guests()
    with_a_huge_guest()
    with_outputs_off()
    under_rvjit()
