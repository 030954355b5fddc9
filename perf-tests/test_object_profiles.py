"""jitsym_add_object() in perf."""
from support.guests import line_of
from support.objects import compile_object, llvm_example, objectjit
from support.profiler import jitsym_record, record, report, stacks, stock_inject


def test_the_example_on_llvm_has_lines_inlined_calls_and_whole_stacks():
    path = jitsym_record(["--call-graph", "dwarf,1024"], llvm_example("-O2", "busy"))
    found = [names for names, _ in stacks(path, "--inline") if names[0] == "square"]
    assert len(found) > 10
    assert [names for names in found if names[1] != "middle" or names.count("main") < 2] == []


def test_stock_perf_has_demangled_names_and_lines():
    compile_object("g++ -x c++ -g -O2")
    record(objectjit("load code.o call busy"), "jitdump")
    path = stock_inject()
    assert report(path, "symbol")[0][1] == "middle"
    lines = [line for _, line in report(path, "srcline", "--symbols", "middle")]
    assert f"compiled.c:{line_of('compiled.c', 'takes the time')}" in lines
