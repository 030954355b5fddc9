/* A JIT's own object. Its records must be in order, and fit for gdb's files and the jitdump. */
#include "target.h"

#include "guest/formats/object.h"
#include "perf/jitdump/dump_records.h"
#include "records.h"

static void write_records(const struct block *block)
{
    static const unsigned char code[4096];
    struct buffer out = {0};
    if (block->size <= sizeof code)
        jitsym__dump_records_put(&out, block, code, (struct record_options){.has_unwinding = true},
                                 &(struct record_stamp){0});
    buffer_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct block_owner owner;
    static const struct logger silent;
    struct object *object;
    if (!data || jitsym__object_read(&(struct object_request){data, size, &owner, .log = &silent},
                                     &object) != 0)
        return 0;
    uint64_t end = 1;
    FOR_EACH (function, &object->functions) {
        if ((*function)->start < end || !(*function)->size)
            abort();
        end = block_end(*function);
        check_and_describe((struct block_list){(const void *)function, 1});
        write_records(*function);
    }
    jitsym__object_free(object);
    return 0;
}
