/* Every call, with no #ifdef and no header of Linux. Valid as C99 and as C++11. */
#include <errno.h>
#include <jitsym.h>
#include <stdio.h>

#define PRINT(call) printf("%s %s\n", #call, describe((long)(intptr_t)(call)))

static const char *describe(long result)
{
    return result == -ENOSYS ? "ENOSYS" : result ? "other" : "0";
}

int main(void)
{
    char byte = 0;
    struct jitsym *js = (struct jitsym *)(void *)&byte;
    const void *handle = &byte;
    void *code = &byte;
    PRINT(jitsym_open(NULL, &js));
    PRINT(js);
    PRINT(jitsym_outputs(js));
    PRINT(jitsym_debugger_attached(js));
    PRINT(jitsym_set_cpu(js, NULL, 0));
    PRINT(jitsym_set_machine(js, NULL));
    PRINT(jitsym_add_mirror(js, 0, 0x2000, 0x1000, 0));
    PRINT(jitsym_set_outputs(js, JITSYM_GDB));
    PRINT(jitsym_load_elf(js, "guest", 0));
    PRINT(jitsym_load_guest(js, NULL));
    PRINT(jitsym_add_symbols(js, 0, NULL, 0));
    PRINT(jitsym_unload(js, 0, 0, 1));
    PRINT(jitsym_add_object(js, NULL, 0));
    PRINT(jitsym_add_source(js, "a.js", "", 0));
    PRINT(jitsym_declare(js, NULL, &handle));
    PRINT(handle);
    PRINT(jitsym_call_table(js));
    PRINT(jitsym_call_room(js, 0, &code, &code));
    PRINT(jitsym_call_token(js, 0, 0));
    PRINT(jitsym_add_block(js, NULL));
    PRINT(jitsym_move(js, code, code, NULL));
    PRINT(jitsym_reread(js, code, NULL));
    PRINT(jitsym_report_signal(js, 0));
    PRINT(jitsym_patch(js, code, "x", 1, NULL));
    PRINT(byte != 'x');
    PRINT(jitsym_remove(js, code, 1));
    PRINT(jitsym_flush(js));
    PRINT(jitsym_sync(js));
    PRINT(jitsym_where(js, code, NULL));
    PRINT(jitsym_unwind_region(js, code, 1));
    PRINT(jitsym_unwind_region_with(js, code, 1, NULL, NULL));
    PRINT(jitsym_unwind_region_for(js, code, 1, NULL, NULL, NULL));
    PRINT(jitsym_forget_region(js, code));
    PRINT(jitsym_cache_map(js, NULL, 1, 0, &code));
    PRINT(jitsym_cache_unmap(js, code));
    jitsym_before_fork();
    jitsym_after_fork_parent();
    jitsym_after_fork_child();
    jitsym_close(js);
    return 0;
}
