/* Code that the library cannot read in the usual way. It is never taken for zeros. */
#include "expect.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum {
    SIZE = 1 << 16
};

static unsigned char *cache;

static void add_stub(void)
{
    assert_int_equal(jitsym_cache_map(js, NULL, SIZE, PROT_READ | PROT_WRITE, (void **)&cache), 0);
    struct jitsym_block block = named_block("stub", 0, 8);
    block.code = memset(cache, 's', 8);
    block.flags = JITSYM_BLOCK_PERMANENT;
    add(block);
}

static void expect_stub_in_dump(void)
{
    struct dump dump = read_dump(dump_path(getpid()));
    assert_int_equal(dump.count, 1);
    assert_memory_equal(dump.loads->code, "ssssssss", 8);
    free_dump(&dump);
}

static void expect_everything_to_work(void)
{
    assert_int_equal(jitsym_flush(js), 0);
    assert_memory_equal(cache, "ssssssss", 8);
    assert_int_equal(jitsym_set_outputs(js, JITSYM_IMAGE | JITSYM_JITDUMP), 0);
    assert_int_equal(jitsym_outputs(js), JITSYM_IMAGE | JITSYM_JITDUMP);
    expect_stub_in_dump();
    assert_string_equal(logged, "");
}

static bool has_main_thread(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    bool has_mappings = maps && fgetc(maps) != EOF;
    if (maps)
        fclose(maps);
    return has_mappings;
}

static void *outlive_main_thread(void *unused)
{
    (void)unused;
    while (has_main_thread())
        usleep(1000);
    assert_int_equal(jitsym_set_outputs(js, JITSYM_IMAGE), 0);
    assert_int_equal(jitsym_flush(js), 0);
    add(named_block("elsewhere", 0, 1));
    expect_everything_to_work();
    _exit(0);
}

static void the_main_thread_may_end_first(void)
{
    pthread_t other;
    open_with(JITSYM_GDB);
    add_stub();
    assert_int_equal(pthread_create(&other, NULL, outlive_main_thread, NULL), 0);
    syscall(SYS_exit, 0);
}

static void refuse_process_vm_readv(int error)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    assert_int_equal(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    assert_int_equal(
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(filter), filter}),
        0);
}

static void a_sandbox_may_forbid_the_system_call(void)
{
    open_with(JITSYM_IMAGE);
    add_stub();
    refuse_process_vm_readv(EPERM);
    expect_everything_to_work();
}

static void with_no_way_to_read_the_image_goes_off_and_the_cache_stays(void)
{
    open_with(JITSYM_IMAGE);
    add_stub();
    refuse_process_vm_readv(ENOSYS);
    assert_int_equal(jitsym_flush(js), 0);
    assert_memory_equal(cache, "ssssssss", 8);
    assert_int_equal(jitsym_outputs(js), 0);
    assert_logged("the image is off: this process cannot read");
}

static void protected_code_is_read_and_unmapped_code_is_reported(void)
{
    open_with(JITSYM_PERFMAP);
    add_stub();
    struct jitsym_block gone = named_block("gone", 0, 8);
    gone.code = cache + SIZE / 2;
    add(gone);
    assert_int_equal(mprotect(cache, SIZE, PROT_NONE), 0);
    assert_int_equal(munmap(cache + SIZE / 2, SIZE / 2), 0);
    assert_int_equal(jitsym_set_outputs(js, JITSYM_JITDUMP | JITSYM_GDB), 0);
    expect_stub_in_dump();
    assert_logged("the jitdump lacks the live blocks whose code cannot be read, such as gone");
    assert_int_equal(gdb_symbol_count(), 2);

    assert_int_equal(jitsym_flush(js), 0);
    assert_logged("cannot reset the protection");
}

static void a_late_image_keeps_a_stub_that_no_output_saw(void)
{
    open_with(0);
    add_stub();
    assert_int_equal(jitsym_set_outputs(js, JITSYM_IMAGE), 0);
    assert_int_equal(jitsym_flush(js), 0);
    assert_int_equal(jitsym_outputs(js), JITSYM_IMAGE);
    assert_memory_equal(cache, "ssssssss", 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(the_main_thread_may_end_first),
        ISOLATED(a_sandbox_may_forbid_the_system_call),
        ISOLATED(with_no_way_to_read_the_image_goes_off_and_the_cache_stays),
        ISOLATED(protected_code_is_read_and_unmapped_code_is_reported),
        ISOLATED(a_late_image_keeps_a_stub_that_no_output_saw),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
