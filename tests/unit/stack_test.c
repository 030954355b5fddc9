/* Every call on a small stack. tests/support/resolve does the same for every kind of guest. */
#include "../support/small_stack.h"
#include "children.h"
#include "expect.h"
#include "self_guest.h"

#include <sys/mman.h>

static void *make_every_call(void *unused)
{
    /* Without a callback, messages go through stdio, which needs more stack. */
    const struct jitsym_options options = {
        .struct_size = sizeof options,
        .observer = &(struct jitsym_observer){.struct_size = sizeof(struct jitsym_observer)}};
    unsigned char *cache;
    assert_int_equal(jitsym_open(&options, &js), 0);
    assert_int_equal(jitsym_cache_map(js, NULL, 1 << 20, PROT_READ, (void **)&cache), 0);
    assert_int_equal(jitsym_load_elf(js, "missing", 0), -ENOENT);
    assert_int_equal(jitsym_load_elf(js, SELF, self_bias()), 0);
    assert_int_equal(jitsym_add_symbols(js, 0, &(struct jitsym_symbol){16, 4, "listed", 0}, 1), 0);
    for (size_t i = 0; i < 5000; i++) {
        struct jitsym_block block = guest_block(0, 8, &(struct jitsym_insn){.guest_pc = ALPHA}, 1);
        block.code = cache + i % 4500 * 8;
        add(block);
    }
    assert_int_equal(jitsym_move(js, cache, cache + 65536, NULL), 0);
    assert_int_equal(jitsym_reread(js, cache + 8, NULL), 0);
    assert_int_equal(jitsym_remove(js, cache + 800, 8), 0);
    assert_int_equal(jitsym_set_outputs(js, JITSYM_IMAGE), 0);
    assert_int_equal(jitsym_set_outputs(js, JITSYM_IMAGE | JITSYM_GDB | JITSYM_JITDUMP), 0);
    pid_t child = fork();
    if (child == 0)
        _exit(jitsym_move(js, cache + 65536, cache, NULL));
    wait_for(child);
    assert_int_equal(jitsym_sync(js), 0);
    assert_int_equal(jitsym_flush(js), 0);
    assert_int_equal(jitsym_cache_unmap(js, cache), 0);
    add_pc(0, BETA);
    assert_int_equal(jitsym_unload(js, 0, 0, UINT64_MAX), 0);
    return unused;
}

static void *close_context(void *unused)
{
    jitsym_close(js);
    js = NULL;
    return unused;
}

static void every_call_fits(void)
{
    setenv("JITSYM", "gdb,catalog,jitdump,perfmap,image,unknown-word", 1);
    assert_non_null(freopen("stderr", "w", stderr));
    setvbuf(stderr, NULL, _IONBF, 0);
    assert_true(run_on_small_stack(make_every_call, NULL));
    expect_at(0, "guest_beta", "self_guest.c", BETA_LINE);
    assert_true(run_on_small_stack(close_context, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {ISOLATED(every_call_fits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
