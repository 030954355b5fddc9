/* A perf map and a jitdump that grow while `jitsym gdb` reads them. The input is both. */
#include "target.h"

#include "tool/common/tool.h"
#include "tool/runtime/runtime_file.h"
#include "tool/runtime/symbol_file_set.h"

#include <sys/mman.h>
#include <unistd.h>

static void check_pieces(struct code_map *code)
{
    code_map_sort(code);
    uint64_t end = 0;
    FOR_EACH (piece, &code->in_order) {
        struct range range = (*piece)->range;
        struct block *record = symbol_file_set_record_of(*piece);
        if (range.start < end || block_end(record) != range.end)
            abort();
        end = range.end;
        free(record);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int descriptor = memfd_create("input", 0);
    struct runtime_files files = {0};
    append(&files, (struct runtime_file){.descriptor = descriptor, .path = "", .is_dump = true});
    append(&files, (struct runtime_file){
                       .descriptor = descriptor, .path = "", .is_later_than_memory = size % 2});
    for (size_t done = 0, part = size / 3 + 1; done < size; done += part) {
        if (write(descriptor, data + done, part < size - done ? part : size - done) < 0)
            abort();
        if (!runtime_files_read(&files))
            break;
        check_pieces(&files.code);
    }
    FOR_EACH (node, &files.code.tree)
        free(node->value);
    range_tree_free(&files.code.tree);
    vector_free(&files.code.in_order);
    jitsym__map_free(&files.lead_of_dumps);
    FOR_EACH (file, &files) {
        jitsym__map_free(&file->addresses);
        munmap((void *)file->bytes, file->size);
    }
    vector_free(&files);
    close(descriptor);
    return 0;
}
