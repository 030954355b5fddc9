"""Under the helper, a block that says nothing of its frame has its true caller or none."""
import pytest

from support.debugger import frames, gdb
from support.tools import SOURCE, built, need, on_x86_64, run

pytestmark = on_x86_64("the blocks are in its assembly")

# Each block is called with a helper in rdi, and in rsi with a return address that is not its own.
WITH_CALLER = {
    "a leaf": "nop; ud2",
    "a push": "push %rsi; call *%rdi; pop %rsi; ret",
    "room on the stack": "sub $24, %rsp; mov %rsi, (%rsp); call *%rdi; add $24, %rsp; ret",
    "rbp as a register": "push %rbp; mov %rsi, %rbp; call *%rdi; pop %rbp; ret",
    "rbp saved by mov": "lea -8(%rsp), %rsp; mov %rbp, (%rsp); xor %ebp, %ebp; call *%rdi; "
                        "mov (%rsp), %rbp; lea 8(%rsp), %rsp; ret",
    "a late frame pointer": "nop; push %rbp; mov %rsp, %rbp; push %rsi; and $-32, %rsp; "
                            "call *%rdi; leave; ret",
    "jumps": "push %rsi; jmp 2f; 1: pop %rax; ret; 2: call *%rdi; push %rbx; pop %rbx; "
             "test %eax, %eax; jne 2b; jmp 1b",
}
WITHOUT_CALLER = {
    "no way out": "push %rsi; call *%rdi; ud2",
    "a crash after a push": "push %rsi; ud2",
    "an indirect jump": "push %rsi; call *%rdi; pop %rax; jmp *%rax",
}


def callers_of(code, *settings):
    run([need("cc"), "-g", "-O0", f"-I{SOURCE}/include", f'-DCODE="{code}"',
         SOURCE / "tests/support/programs/undescribed.c", built(".libs/libjitsym.a"),
         "-ldw", "-lelf", "-lz", "-llzma"])
    output = gdb([*settings, "break helper", "run", "bt"], ["./a.out"], helper=True)
    names = [function for function, _, _ in frames(output)]
    return names[names.index("block") + 1:]


@pytest.mark.parametrize("flavor", ["att", "intel"])
@pytest.mark.parametrize("code", WITH_CALLER.values(), ids=WITH_CALLER)
def test_the_true_caller(code, flavor):
    assert callers_of(code, f"set disassembly-flavor {flavor}") == ["dispatch", "main"]


@pytest.mark.parametrize("code", WITHOUT_CALLER.values(), ids=WITHOUT_CALLER)
def test_no_caller(code):
    assert callers_of(code) == []
