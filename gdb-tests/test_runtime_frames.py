"""A runtime's code that has no unwinding rules gets its true caller, or none."""
import pytest

from support.debugger import frames, gdb, part, section
from support.runtimes import CACHE, NOTE_PIDS, Script, assembled
from support.tools import HOST

FRAME = "push %rbp; mov %rsp, %rbp; "
# Each is called with a callback in rdi, and in rsi with a return address that is not its own.
WITH_CALLER = {
    "a frame that never returns": FRAME + "push $0; push $0; call *%rdi; ud2",
    "a leftover in a frame": FRAME + "push %rsi; push %rsi; call *%rdi; ud2",
    "a crash over a leftover": "test %rdi, %rdi; jz 1f; " + FRAME + "push %rsi; ud2; 1: ret",
    "a frame that another function makes":
        "call 1f; call *%rdi; ud2; 1: pop %rax; " + FRAME + "jmp *%rax",
    "no frame, as in CPython": "sub $8, %rsp; mov %rsi, (%rsp); call *%rdi; add $8, %rsp; ret",
    "rbp as a register": "push %rbp; mov %rsi, %rbp; call *%rdi; pop %rbp; ret",
    "a crash before the frame": "push %rsi; ud2; " + FRAME + "ret",
    "a crash after the frame": FRAME + "pop %rbp; ud2; jmp *%rax",
    "a crash beside the frame": "jmp 1f; " + FRAME + "ud2; 1: push %rsi; ud2",
}
WITHOUT_CALLER = {
    "no way in or out": "lea 1f(%rip), %rax; push %rsi; jmp *%rax; 1: call *%rdi; ud2",
    "the return address in a register": "pop %r10; ud2; push %r10; ret",
    "a lost stack": "mov %rsi, %rbp; and $-64, %rsp; call *%rdi; ud2",
}
TEN_STEPS = "nop; " + FRAME + "push %rsi; push %rbx; pop %rbx; leave; push %rsi; pop %rax; ret"

if HOST == "aarch64":  # There the two arguments are x0 and x1.
    FRAME = "stp x29, x30, [sp, -48]!; mov x29, sp; "
    WITH_CALLER = {
        "a frame that never returns": FRAME + "blr x0; udf 0",
        "a leftover in a frame": FRAME + "stp x1, x1, [sp, -16]!; blr x0; udf 0",
        "a record in the middle of the frame":
            "sub sp, sp, 1, lsl 12; stp x29, x30, [sp, 32]; add x29, sp, 32; blr x0; udf 0",
        "a signed return address": "hint 25; " + FRAME + "blr x0; udf 0",
        "no frame pointer": "str x30, [sp, -32]!; str x1, [sp, 8]; blr x0; udf 0",
        "x29 as a register": FRAME + "mov x29, x1; blr x0; udf 0",
        "a crash before the frame": "str x1, [sp, -16]!; udf 0; " + FRAME + "ret",
        "a crash after the frame": FRAME + "bl 1f; 1: ldp x29, x30, [sp], 48; udf 0",
        "a crash beside the frame": "cbnz x0, 1f; " + FRAME + "udf 0; 1: udf 0",
    }
    WITHOUT_CALLER = {
        "a return address that is lost": "blr x0; udf 0",
        "the return address in another register": "mov x9, x30; mov x30, x1; udf 0",
        "a lost stack": "str x30, [sp, -16]!; mov x9, sp; and sp, x9, -64; blr x0; udf 0",
    }
    TEN_STEPS = "hint 25; " + FRAME + ("str x1, [sp, -16]!; mov x30, x1; mov sp, x29; nop; "
                                       "ldp x29, x30, [sp], 48; hint 29; ret")


def stack_in(code, *commands):
    script = Script().function("map", "hot", CACHE, assembled(code)).call(CACHE)
    return gdb([NOTE_PIDS, "break callback", "run", *commands], script.words, helper=True)


def callers_in(output):
    names = [function for function, _, _ in frames(output)]
    return names[names.index("hot") + 1:]


@pytest.mark.parametrize("code", WITH_CALLER.values(), ids=WITH_CALLER)
def test_the_true_caller(code):
    assert callers_in(stack_in(code, "bt")) == ["dispatch", "main"]


@pytest.mark.parametrize("code", WITHOUT_CALLER.values(), ids=WITHOUT_CALLER)
def test_no_caller(code):
    assert callers_in(stack_in(code, "bt")) == []


def test_every_instruction_of_a_function():
    steps = [command for step in range(10) for command in (section(step), "bt", "stepi")]
    script = Script().function("map", "hot", CACHE, assembled(TEN_STEPS)).add("stop").call(CACHE)
    output = gdb([NOTE_PIDS, "break stopped", "run", f"break *{CACHE}", "continue", *steps],
                 script.words, helper=True)
    assert [callers_in(part(output, step)) for step in range(10)] == [["dispatch", "main"]] * 10
