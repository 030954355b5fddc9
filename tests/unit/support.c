#include "support.h"

#include <ftw.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define FOLDER_TEMPLATE "/tmp/jitsym-test-XXXXXX"

enum {
    LOG_SIZE = 1 << 16,
    TIME_LIMIT = 120,
    OPEN_FOLDERS = 8
};

unsigned char *arena;
struct jitsym *js;
char logged[LOG_SIZE];
char scratch_folder[sizeof FOLDER_TEMPLATE];
uint32_t extra_flags;

static void keep_message(void *data, int level, const char *message)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    size_t length = strlen(data);
    snprintf((char *)data + length, LOG_SIZE - length, "%d %s\n", level, message);
    pthread_mutex_unlock(&lock);
}

struct jitsym_options options_for(uint32_t outputs)
{
    return (struct jitsym_options){.struct_size = sizeof(struct jitsym_options),
                                   .outputs = outputs,
                                   .flags = extra_flags,
                                   .log = keep_message,
                                   .log_data = logged};
}

void open_with(uint32_t outputs)
{
    struct jitsym_options options = options_for(outputs);
    assert_int_equal(jitsym_open(&options, &js), 0);
}

struct jitsym_block named_block(const char *name, size_t offset, size_t size)
{
    return (struct jitsym_block){.struct_size = sizeof(struct jitsym_block),
                                 .code = arena + offset,
                                 .code_size = size,
                                 .name = name};
}

void add(struct jitsym_block block)
{
    assert_int_equal(jitsym_add_block(js, &block), 0);
}

int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    fseek(file, 0, SEEK_END);
    size_t length = ftell(file);
    rewind(file);
    char *bytes = calloc(1, length + 1);
    assert_int_equal(fread(bytes, 1, length, file), length);
    fclose(file);
    if (size)
        *size = length;
    return bytes;
}

void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

__attribute__((noreturn)) static void run_body(void (*body)(void))
{
    /* Or a failed assertion would go on to the next test, in this process too. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    unsetenv("JITSYM");
    unsetenv("JITDUMPDIR");
    alarm(TIME_LIMIT);
    assert_int_equal(chdir(scratch_folder), 0);
    arena = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(arena, MAP_FAILED);
    for (size_t i = 0; i < ARENA_SIZE; i++)
        arena[i] = i % 199;
    body();
    jitsym_close(js);
    exit(EXIT_SUCCESS);
}

void run_isolated(void **body)
{
    assert_non_null(mkdtemp(memcpy(scratch_folder, FOLDER_TEMPLATE, sizeof FOLDER_TEMPLATE)));
    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        run_body((void (*)(void)) * body);

    int status = -1;
    waitpid(child, &status, 0);
    char map[64];
    snprintf(map, sizeof map, "/tmp/perf-%d.map", child);
    remove(map);
    nftw(scratch_folder, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    assert_int_equal(status, 0);
}
