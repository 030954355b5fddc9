// unwinding BLOCKS with-region|without-region context-frames|own-frames: seconds for each act.
#include <jitsym.h>

#include <cstdio>
#include <cstring>
#include <ctime>
#include <err.h>
#include <random>
#include <string>
#include <sys/mman.h>

namespace
{

constexpr size_t block_size = 128, throws = 50000;
// sub rsp, 8; call rdi; add rsp, 8; ret
constexpr unsigned char body[] = {0x48, 0x83, 0xec, 8, 0xff, 0xd7, 0x48, 0x83, 0xc4, 8, 0xc3};
constexpr jitsym_frame_step steps[] = {{4, JITSYM_FRAME_CFA, 7, 16}, {10, JITSYM_FRAME_CFA, 7, 8}};
constexpr jitsym_frame_step context_step = {0, JITSYM_FRAME_CFA, 7, 16};

double cpu_seconds()
{
    return static_cast<double>(clock()) / CLOCKS_PER_SEC;
}

template <class Act> double seconds_each(size_t count, Act act)
{
    double start = cpu_seconds();
    for (size_t i = 0; i < count; i++)
        act(i);
    return (cpu_seconds() - start) / static_cast<double>(count);
}

__attribute__((noinline)) void raise_error()
{
    throw 1;
}

template <class Call> void catch_from(Call call)
{
    try {
        call();
        errx(1, "nothing was thrown");
    } catch (int) {
    }
}

void check(int error)
{
    if (error)
        errx(1, "%s", strerror(-error));
}

} // namespace

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(2, "usage: unwinding BLOCKS with-region|without-region context-frames|own-frames");
    const size_t count = std::stoul(argv[1]);
    const bool has_region = strcmp(argv[2], "with-region") == 0;
    const jitsym_frame own = {sizeof own, steps, 2}, shared = {sizeof shared, &context_step, 1};
    jitsym_options options = {};
    options.struct_size = sizeof options;
    options.frame = &shared;
    jitsym *js;
    void *memory;
    check(jitsym_open(&options, &js));
    check(jitsym_cache_map(js, nullptr, count * block_size, PROT_READ | PROT_WRITE | PROT_EXEC,
                           &memory));
    auto code_of = [&](size_t i) { return static_cast<char *>(memory) + i * block_size; };
    for (size_t i = 0; i < count; i++)
        memcpy(code_of(i), body, sizeof body);
    if (has_region)
        check(jitsym_unwind_region(js, memory, count * block_size));

    const jitsym_line lines[] = {{"a.js", 1, 0}, {"a.js", 2, 32}, {"a.js", 3, 64}, {"a.js", 4, 96}};
    jitsym_block block = {};
    block.struct_size = sizeof block;
    block.code_size = block_size;
    block.name = "block";
    block.lines = lines;
    block.line_count = std::size(lines);
    block.frame = strcmp(argv[3], "own-frames") == 0 ? &own : nullptr;
    printf("{\"add\": %g", seconds_each(count, [&](size_t i) {
               block.code = code_of(i);
               check(jitsym_add_block(js, &block));
           }));
    if (has_region) {
        std::minstd_rand random;
        printf(", \"through\": %g", seconds_each(throws, [&](size_t) {
                   auto code = reinterpret_cast<void (*)(void (*)())>(code_of(random() % count));
                   catch_from([&] { code(raise_error); });
               }));
    }
    printf(", \"beside\": %g", seconds_each(throws, [](size_t) { catch_from(raise_error); }));
    jitsym_location location = {};
    location.struct_size = sizeof location;
    printf(", \"where\": %g",
           seconds_each(count, [&](size_t i) { check(jitsym_where(js, code_of(i), &location)); }));
    printf(", \"remove\": %g}\n",
           seconds_each(count, [&](size_t i) { check(jitsym_remove(js, code_of(i), 1)); }));
}
