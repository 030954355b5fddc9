"""Objects from real compilers, and the JITs that load them."""
from support.tools import GUESTS, built, need, run

ENTRY_RESULT = "entry gives 335"
LINKED = ["-nostdlib", "-static", "-Wl,-Ttext-segment=0x200000000000,-e,entry,--no-relax",
          "-Wl,--defsym=print_callers=entry"]


def compile_object(command="gcc -g -O2", source=GUESTS / "compiled.c", output="code.o"):
    compiler, *flags = command.split()
    run([need(compiler), "-fPIE", *flags, "-c", source, "-o", output])
    return output


def link_object(path="code.o", output="linked"):
    """For the addresses at which objectjit has its cache."""
    run([need("gcc"), *LINKED, path, "-o", output])
    return output


def objectjit(script):
    return [built("tests/support/objectjit"), *script.split()]


def llvm_example(level, *arguments):
    compile_object(f"clang -g {level} -emit-llvm -DWITH_MAIN", output="code.bc")
    return [built("examples/llvm"), "code.bc", *arguments]
