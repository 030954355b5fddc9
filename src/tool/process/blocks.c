#include "tool/process/blocks.h"

#include "api/context.h"
#include "tool/common/tool.h"
#include "util/bounds.h"

struct keyed_block {
    uint64_t key;
    const struct translation *translation;
};

struct leaf_copy {
    const struct leaf *original;
    uint64_t serial, end;
    VECTOR(struct translation *) blocks; /* by address */
    VECTOR(struct keyed_block) keys;     /* sorted; made at their first use */
    bool has_keys;
    const struct library *unread_in; /* NULL once its blocks have been copied */
};

struct translation *blocks_read_one(const struct library *library, const void *record)
{
    struct block head;
    if (!process_read_object(library->process, record, &head) || head.insn_count > LIMIT_INSNS)
        return NULL;
    size_t insns_size = head.insn_count * sizeof(struct jitsym_insn);
    struct translation *copy = allocate(1, sizeof *copy + insns_size);
    *copy = (struct translation){(uintptr_t)record, remote_context_of(library, head.owner), head};
    if (copy->context &&
        process_read(library->process, copy->record + sizeof head, copy + 1, insns_size))
        return copy;
    free(copy);
    return NULL;
}

/* The name of a file in a stored record. It lasts until the next one is read. */
struct file_reader {
    struct process *process;
    struct file_names names; /* of the other process */
    char *text;
};

static const char *read_file_name(void *data, const struct block *block, uint32_t file)
{
    struct file_reader *reader = data;
    (void)block;
    uint64_t name = process_read_word(reader->process, (uintptr_t)reader->names.by_number.items +
                                                           file * sizeof(void *));
    free(reader->text);
    reader->text =
        name ? process_read_text(reader->process,
                                 (const void *)(uintptr_t)(name + offsetof(struct file_name, text)))
             : NULL;
    return reader->text ? reader->text : "";
}

/* As the other process has it. */
static struct block *read_record(struct process *process, const struct translation *translation)
{
    const char *theirs = (const char *)(uintptr_t)translation->record;
    size_t size = translation->head.strings;
    struct block *arrays = size != block_size_before_strings(&translation->head)
                               ? NULL
                               : process_read_array(process, theirs, 1, size);
    if (!arrays)
        return NULL;
    size += jitsym__block_last_string(arrays);
    free(arrays);
    char *last_string = process_read_text(process, theirs + size);
    struct block *record =
        last_string ? process_read_array(process, theirs, 1, size + strlen(last_string) + 1) : NULL;
    free(last_string);
    return record;
}

struct block *blocks_read_record(const struct library *library,
                                 const struct translation *translation)
{
    struct block *record = read_record(library->process, translation);
    if (record && record->flags & BLOCK_STORED) {
        struct file_reader reader = {.process = library->process};
        process_read(library->process,
                     translation->context->address +
                         offsetof(struct jitsym, outputs.blocks.store.files),
                     &reader.names, sizeof reader.names);
        struct block *stored = record;
        record = jitsym__block_copy_renamed(stored, read_file_name, &reader);
        free(stored);
        free(reader.text);
    }
    if (record)
        record->owner = &translation->context->owner;
    return record;
}

static void free_leaf(struct leaf_copy *leaf)
{
    if (!leaf)
        return;
    FOR_EACH (block, &leaf->blocks)
        free(*block);
    vector_free(&leaf->blocks);
    vector_free(&leaf->keys);
    free(leaf);
}

static void note_displacement(const struct translation *translation)
{
    struct remote_context *context = translation->context;
    const struct block *head = &translation->head;
    if (!context->mirrors.count || !head->insn_count ||
        block_insns(head)->flags & JITSYM_INSN_NO_PC)
        return;
    uint64_t pc = block_insns(head)->guest_pc;
    const struct displacement found = {head->space, pc - context_key(context, head->space, pc)};
    FOR_EACH (known, &context->displacements) {
        if (known->space == found.space && known->distance == found.distance)
            return;
    }
    append(&context->displacements, found);
}

/* Records never change, so those of `earlier` are taken over. It is NULL if any may have gone. */
static void read_leaf(struct leaf_copy *copy, struct leaf_copy *earlier)
{
    const struct library *library = copy->unread_in;
    struct leaf leaf;
    if (!library)
        return;
    copy->unread_in = NULL;
    process_read_object(library->process, copy->original, &leaf);
    size_t next = 0;
    for (size_t i = 0; i < leaf.count && i < LEAF_SLOTS; i++) {
        struct translation *block = NULL;
        if (earlier && next < earlier->blocks.count &&
            earlier->blocks.items[next]->record == (uintptr_t)leaf.blocks[i]) {
            block = earlier->blocks.items[next];
            earlier->blocks.items[next++] = NULL;
        } else if ((block = blocks_read_one(library, leaf.blocks[i]))) {
            note_displacement(block);
        }
        if (block)
            append(&copy->blocks, block);
    }
}

/* Both lists are in address order. Returns the place of the link's earlier copy, or NULL. */
static struct leaf_copy **find_earlier(struct remote_context *context, size_t *next,
                                       const struct leaf_link *link)
{
    for (; *next < context->leaves.count; ++*next) {
        struct leaf_copy **place = &context->leaves.items[*next];
        if (*place && (*place)->original == link->leaf)
            return &context->leaves.items[(*next)++];
        if (*place && (*place)->end > link->end)
            break;
    }
    return NULL;
}

static bool update_context(const struct library *library, struct remote_context *context)
{
    struct index index;
    process_read(library->process, context->address + offsetof(struct jitsym, outputs.blocks),
                 &index, sizeof index);
    if (index.serial == context->index_serial)
        return false;
    bool may_have_lost = index.serial_of_last_removal > context->index_serial;
    process_fetch_vector(library->process, &index.leaves);
    __typeof__(context->leaves) leaves = {0};
    size_t next = 0;
    FOR_EACH (link, &index.leaves) {
        struct leaf_copy **earlier = find_earlier(context, &next, link);
        if (earlier && (*earlier)->serial == link->serial) {
            append(&leaves, *earlier);
            *earlier = NULL;
        } else {
            struct leaf_copy *copy = allocate(1, sizeof *copy);
            *copy = (struct leaf_copy){link->leaf, link->serial, link->end, .unread_in = library};
            /* Only the blocks say through which mirrors code has run. */
            if (!library->is_slow_to_read || context->mirrors.count)
                read_leaf(copy, earlier && !may_have_lost ? *earlier : NULL);
            append(&leaves, copy);
        }
    }
    vector_free(&index.leaves);
    blocks_forget(context);
    context->leaves = leaves;
    context->index_serial = index.serial;
    return true;
}

bool blocks_update(struct library *library)
{
    bool has_changed = false;
    FOR_EACH (context, &library->contexts)
        has_changed |= update_context(library, *context);
    return has_changed;
}

void blocks_forget(struct remote_context *context)
{
    FOR_EACH (leaf, &context->leaves)
        free_leaf(*leaf);
    vector_free(&context->leaves);
    context->index_serial = 0;
}

static int leaf_ends_after(const void *slot, const void *address)
{
    return (*(struct leaf_copy *const *)slot)->end > *(const uint64_t *)address;
}

static int block_ends_after(const void *slot, const void *address)
{
    return block_end(&(*(struct translation *const *)slot)->head) > *(const uint64_t *)address;
}

const struct translation *blocks_at(const struct library *library, uint64_t address)
{
    FOR_EACH (context, &library->contexts) {
        size_t number = vector_first_above(&(*context)->leaves, &address, leaf_ends_after);
        if (number == (*context)->leaves.count)
            continue;
        struct leaf_copy *leaf = (*context)->leaves.items[number];
        read_leaf(leaf, NULL);
        size_t slot = vector_first_above(&leaf->blocks, &address, block_ends_after);
        if (slot < leaf->blocks.count && leaf->blocks.items[slot]->head.start <= address)
            return leaf->blocks.items[slot];
    }
    return NULL;
}

static void make_keys(struct leaf_copy *leaf)
{
    read_leaf(leaf, NULL);
    FOR_EACH (block, &leaf->blocks) {
        const struct block *head = &(*block)->head;
        for (uint32_t i = 0; i < head->insn_count; i++) {
            uint64_t key =
                context_key((*block)->context, head->space, block_insns(head)[i].guest_pc);
            if (insn_is_start(&block_insns(head)[i]))
                append(&leaf->keys, (struct keyed_block){key, *block});
        }
    }
    vector_sort(&leaf->keys, compare_addresses);
    leaf->has_keys = true;
}

void blocks_visit_key(struct remote_context *context, uint64_t key, translation_visitor *visit,
                      void *data)
{
    FOR_EACH (each, &context->leaves) {
        struct leaf_copy *leaf = *each;
        if (!leaf->has_keys)
            make_keys(leaf);
        if (!leaf->keys.count || key < leaf->keys.items->key || key > vector_last(&leaf->keys).key)
            continue;
        size_t above = vector_first_above(&leaf->keys, &key, compare_addresses);
        while (above-- && leaf->keys.items[above].key == key)
            visit(data, leaf->keys.items[above].translation);
    }
}

void blocks_visit_all(const struct remote_context *context, translation_visitor *visit, void *data)
{
    FOR_EACH (leaf, &context->leaves) {
        read_leaf(*leaf, NULL);
        FOR_EACH (block, &(*leaf)->blocks)
            visit(data, *block);
    }
}
