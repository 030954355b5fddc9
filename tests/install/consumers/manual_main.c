/* Drives the code in docs/integrating.md, with this program as its own guest. */
#include "return.h"

#include <jitsym.h>
#include <sys/mman.h>

void symbols_start(const char *guest_path);
void symbols_insn(uint64_t guest_pc, uint32_t host_offset);
void symbols_block(const void *code, size_t size);
void symbols_flush(void);
void guest_function(void);

void guest_function(void)
{
}

int main(int argc, char **argv)
{
    unsigned char *code =
        mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    symbols_start(argv[argc - 1]);
    emit_return(code);
    symbols_insn((uintptr_t)guest_function, 0);
    symbols_block(code, RETURN_SIZE);
    ((void (*)(void))code)();
    symbols_flush();
    return 0;
}
