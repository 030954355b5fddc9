/*
 * A JIT on LLVM's C API, which runs main() of a file of LLVM's IR. One call gives gdb, lldb and
 * perf all that LLVM knows of the code:
 *
 *     clang -g -O2 -c -emit-llvm program.c
 *     JITSYM=gdb gdb -ex 'set breakpoint pending on' -ex 'break FUNCTION' --args llvm program.bc
 *     jitsym record -- llvm program.bc
 */
#include <elf.h>
#include <jitsym.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void fail(const char *message)
{
    fprintf(stderr, "llvm: %s\n", message);
    exit(1);
}

static void check(LLVMErrorRef error)
{
    if (error)
        fail(LLVMGetErrorMessage(error));
}

static LLVMMemoryBufferRef compile(const char *path, const char *triple)
{
    char *message;
    LLVMMemoryBufferRef text;
    LLVMModuleRef module;
    LLVMTargetRef target;
    LLVMContextRef context = LLVMContextCreate();
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &text, &message) ||
        LLVMParseIRInContext(context, text, &module, &message) ||
        LLVMGetTargetFromTriple(triple, &target, &message))
        fail(message);
    LLVMTargetMachineRef machine = LLVMCreateTargetMachine(
        target, triple, "", "", LLVMCodeGenLevelDefault, LLVMRelocDefault, LLVMCodeModelJITDefault);
    LLVMMemoryBufferRef object;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &object))
        fail(message);
    LLVMDisposeTargetMachine(machine);
    LLVMContextDispose(context);
    return object;
}

/* LLVM's C API does not say where it has loaded a section, but any global symbol in it tells. */
static void fill_in_addresses(LLVMOrcLLJITRef jit, char *object)
{
    const Elf64_Ehdr *header = (const void *)object;
    Elf64_Shdr *sections = (void *)(object + header->e_shoff);
    const Elf64_Shdr *table = sections;
    while (table->sh_type != SHT_SYMTAB)
        table++;
    const Elf64_Sym *symbols = (const void *)(object + table->sh_offset);
    const char *names = object + sections[table->sh_link].sh_offset;
    for (size_t i = table->sh_info; i < table->sh_size / sizeof *symbols; i++) {
        if (symbols[i].st_shndx == SHN_UNDEF || symbols[i].st_shndx >= SHN_LORESERVE)
            continue;
        LLVMOrcExecutorAddress address;
        check(LLVMOrcLLJITLookup(jit, &address, names + symbols[i].st_name));
        sections[symbols[i].st_shndx].sh_addr = address - symbols[i].st_value;
    }
}

static void load(LLVMOrcLLJITRef jit, LLVMMemoryBufferRef compiled, struct jitsym *js)
{
    /* LLVM takes the buffer over. */
    size_t size = LLVMGetBufferSize(compiled);
    char *object = malloc(size);
    if (!object)
        fail("out of memory");
    memcpy(object, LLVMGetBufferStart(compiled), size);
    check(LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), compiled));

    fill_in_addresses(jit, object);
    jitsym_add_object(js, object, size);
    free(object);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        fail("give a file of IR, and then the arguments of its main()");
    struct jitsym *js = NULL;
    jitsym_open(NULL, &js);

    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMOrcLLJITRef jit;
    LLVMOrcDefinitionGeneratorRef libraries;
    check(LLVMOrcCreateLLJIT(&jit, NULL));
    check(LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(&libraries, 0, NULL, NULL));
    LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit), libraries);
    load(jit, compile(argv[1], LLVMOrcLLJITGetTripleString(jit)), js);

    LLVMOrcExecutorAddress entry_point;
    check(LLVMOrcLLJITLookup(jit, &entry_point, "main"));
    int status = ((int (*)(int, char **))(uintptr_t)entry_point)(argc - 1, argv + 1);

    jitsym_close(js); /* before the code is unmapped */
    check(LLVMOrcDisposeLLJIT(jit));
    return status;
}
