/* The JITSYM variable. It must set only known bits, and log only text. */
#include "target.h"

#include "api/switches.h"
#include "api/variable.h"

#include <stdlib.h>
#include <string.h>

static void check_message(void *data, int level, const char *message)
{
    (void)data;
    (void)level;
    if (strpbrk(message, "\n\033"))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *words = strndup((const char *)data, size);
    struct jitsym_options options = {0};
    path_vector paths = {0};
    jitsym__variable_apply(&options, &paths, words, &(struct logger){.callback = check_message});
    vector_free(&paths);
    if (options.outputs & ~ALL_OUTPUTS || options.flags & ~ALL_OPTION_FLAGS)
        abort();
    free(words);
    return 0;
}
