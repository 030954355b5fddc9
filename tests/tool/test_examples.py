"""The examples that are not rvjit or hello.c."""
import re

from support.debugger import frames, gdb
from support.profiler import inject, record, report
from support.tools import SOURCE, built, run


def asmjit_line(text):
    lines = (SOURCE / "examples/asmjit.cc").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def test_asmjit_in_gdb():
    output = gdb(["break sum_up_to", "run", "bt", "next"], [built("examples/asmjit")])
    assert frames(output)[0] == ("sum_up_to", "asmjit.cc", asmjit_line("HERE.xor_"))
    assert frames(output)[1][0] == "main" and "HERE.add(x86::rax" in output


def test_asmjit_in_perf():
    record([built("examples/asmjit")], "jitdump")
    assert inject() == ""
    _, symbol, line = report("out.data", "sym,srcline")[0]
    first = asmjit_line("HERE.add(x86")
    assert symbol == "sum_up_to" and line in {f"asmjit.cc:{first + n}" for n in range(3)}


def test_the_callers_observer():
    assert re.fullmatch(r"load,(0x\w+),3,zero\nline,0,1,zero.src\nunload,\1,3\n",
                        run([built("examples/observer")]).stdout)


def test_calc_computes_and_throws_through_its_code():
    program = [built("examples/calc"), "fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)",
               "share(a, b) = fib(a) / b; share(10, 5); share(10, 0); 7"]
    for words in ("off", "gdb,jitdump"):
        result = run(program, 1, JITSYM=words)
        assert (result.stdout, result.stderr) == ("11\n", "calc: division by zero, or overflow\n")
