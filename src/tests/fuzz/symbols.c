/* A text symbol file. Every symbol that it gives must be found at its own address. */
#include "target.h"

#include "guest/guest.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct jitsym_guest request = {.bytes = data, .size = size};
    struct guest *guest = jitsym__guest_new(&request);
    if (data && jitsym__read_text_guest(guest, &request, &(struct logger){0}) == 0) {
        const struct symbol *symbols = (const struct symbol *)guest->symbols.items.data;
        for (size_t i = 0; i < BUFFER_COUNT(&guest->symbols.items, struct symbol); i++) {
            if (symbols[i].start != UINT64_MAX &&
                jitsym__symbols_find(&guest->symbols, symbols[i].start) != &symbols[i])
                abort();
        }
    }
    jitsym__guest_free(guest);
    return 0;
}
