/* A caller's CFI, and its code as a frame pointer function. The steps must be ones we would accept.
 */
#include "target.h"

#include "api/check.h"
#include "block/machine_code.h"
#include "elf/cfi.h"

#include <stdlib.h>

static void check_steps(step_vector *steps, size_t code_size)
{
    const struct jitsym_frame frame = {sizeof frame, steps->items, steps->count};
    const struct jitsym_block block = {.struct_size = sizeof block,
                                       .code = "",
                                       .code_size = code_size,
                                       .name = "block",
                                       .frame = &frame};
    struct jitsym_block checked;
    if (jitsym__check_block(&checked, &block, &(struct logger){0}) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum {
        CODE_SIZE = 1000
    };
    step_vector steps = {0};
    /* Relative addresses lie near the bytes, so this one can match the middle of an FDE. */
    if (!jitsym__cfi_reader_read((struct cursor){.at = data, .end = data + size},
                                 (uintptr_t)data + 64, CODE_SIZE, &steps))
        check_steps(&steps, CODE_SIZE);
    steps.count = 0;
    if (jitsym__machine_code_read_frame(data, size, &steps) >= 0)
        check_steps(&steps, size);
    jitsym__machine_code_may_end_in_call(jitsym__host(), data, size);
    vector_free(&steps);
    return 0;
}
