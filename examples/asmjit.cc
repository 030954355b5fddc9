// Code that AsmJit assembles, shown in gdb and perf at the lines of this file that emitted it.
#include <asmjit/x86.h>
#include <jitsym.h>

#include <cstdio>
#include <vector>

using namespace asmjit;

// Notes the line before each instruction: HERE.add(...).
#define HERE (lines.push_back({__FILE__, __LINE__, uint32_t(assembler.offset())}), assembler)

static void assemble_sum(CodeHolder &code, std::vector<jitsym_line> &lines)
{
    x86::Assembler assembler(&code);
    Label again = assembler.newLabel();
    HERE.xor_(x86::eax, x86::eax);
    assembler.bind(again);
    HERE.add(x86::rax, x86::rdi);
    HERE.dec(x86::rdi);
    HERE.jnz(again);
    HERE.ret();
}

int main()
{
    jitsym *js = nullptr;
    jitsym_options options = JITSYM_INIT(jitsym_options);
    options.outputs = JITSYM_RECORDS;
    jitsym_open(&options, &js);

    JitRuntime runtime;
    CodeHolder code;
    code.init(runtime.environment());
    std::vector<jitsym_line> lines;
    assemble_sum(code, lines);
    uint64_t (*sum_up_to)(uint64_t) = nullptr;
    if (runtime.add(&sum_up_to, &code) != kErrorOk)
        return 1;

    jitsym_block block = JITSYM_INIT(jitsym_block);
    block.code = reinterpret_cast<const void *>(sum_up_to);
    block.code_size = code.codeSize();
    block.name = "sum_up_to";
    block.lines = lines.data();
    block.line_count = lines.size();
    jitsym_add_block(js, &block);

    std::printf("%llu\n", static_cast<unsigned long long>(sum_up_to(1000000000)));

    jitsym_remove(js, block.code, block.code_size); // before AsmJit reuses the memory
    runtime.release(sum_up_to);
    jitsym_close(js);
    return 0;
}
