"""A runtime's code that has no unwinding rules gets its true caller, or none."""
import pytest

from support.debugger import frames, gdb, part, section
from support.runtimes import CACHE, NOTE_PIDS, Script, assembled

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
    code = "nop; " + FRAME + "push %rsi; push %rbx; pop %rbx; leave; push %rsi; pop %rax; ret"
    steps = [command for step in range(10) for command in (section(step), "bt", "stepi")]
    script = Script().function("map", "hot", CACHE, assembled(code)).add("stop").call(CACHE)
    output = gdb([NOTE_PIDS, "break stopped", "run", f"break *{CACHE}", "continue", *steps],
                 script.words, helper=True)
    assert [callers_in(part(output, step)) for step in range(10)] == [["dispatch", "main"]] * 10
