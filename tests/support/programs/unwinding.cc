// unwinding CHECK...: unwinds through blocks in the named ways, and prints how often it was right.
#ifdef __aarch64__
#include "unwinding_aarch64.h"
#else
#include "unwinding_x86_64.h"
#endif

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <err.h>
#include <execinfo.h>
#include <link.h>
#include <map>
#include <signal.h>
#include <string>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <unwind.h>
#include <vector>

using Helper = void (*)();
struct Entry {
    const unsigned char *code;
    bool needs_prologue;
};

// Calls a function with known values in the preserved registers. Returns whether they were kept.
extern "C" bool keeps_registers(void (*function)(Entry), Entry entry);
extern "C" const char after_checked_call[];
extern "C" const unsigned char prologue[], prologue_end[], in_context[], in_context_end[],
    pushing[], pushing_end[], frame_pointer[], frame_pointer_end[], with_cfi[], with_cfi_end[],
    ends_in_call[], ends_in_call_end[];

namespace
{

constexpr size_t region_size = 1 << 20;
jitsym *js;
unsigned char *region, *next_code;
size_t blocks_size;
Stepper stepper;
std::vector<Entry> returning;
Entry never_returning, unknown;
std::atomic<long> right, tried;

void count(bool is_right)
{
    right += is_right;
    tried++;
}

void check(int error, const char *call)
{
    if (error)
        errx(1, "%s: %s", call, strerror(-error));
}

jitsym_block copy_block(const unsigned char *start, const unsigned char *end)
{
    jitsym_block block = {};
    block.struct_size = sizeof block;
    block.name = "block";
    block.code = memcpy(next_code, start, block.code_size = end - start);
    __builtin___clear_cache((char *)next_code, (char *)next_code + block.code_size);
    next_code += block.code_size;
    return block;
}

const unsigned char *add(const jitsym_block &block)
{
    check(jitsym_add_block(js, &block), "jitsym_add_block");
    return static_cast<const unsigned char *>(block.code);
}

template <size_t count>
const unsigned char *add(jitsym_block block, const jitsym_frame_step (&steps)[count])
{
    const jitsym_frame frame = {sizeof frame, steps, count};
    block.frame = &frame;
    return add(block);
}

const unsigned char *add(jitsym_block block, uint32_t flags)
{
    block.flags = flags;
    return add(block);
}

// The CIE and the FDE that the assembler wrote, brought together as a JIT would have them.
extern "C" const unsigned char *_Unwind_Find_FDE(const void *pc, void *bases); // NOLINT
std::string cfi_of(const void *code)
{
    void *bases[3];
    const unsigned char *fde = _Unwind_Find_FDE(code, bases);
    auto word = [](const unsigned char *at) { return *reinterpret_cast<const uint32_t *>(at); };
    const unsigned char *cie = fde + 4 - word(fde + 4);
    std::string entries(cie, cie + 4 + word(cie));
    const uint32_t head[] = {word(fde), static_cast<uint32_t>(entries.size() + 4)};
    return entries.append(reinterpret_cast<const char *>(head), sizeof head)
        .append(fde + 8, fde + 4 + word(fde));
}

void add_blocks()
{
    next_code = region;
    add(copy_block(prologue, prologue_end), prologue_steps);
    returning = {{add(copy_block(in_context, in_context + call_in_context_size)), true}};
    add(copy_block(in_context + call_in_context_size, in_context_end), epilogue_steps);
    returning.push_back({add(copy_block(pushing, pushing_end), pushing_steps), true});
    never_returning = {add(copy_block(ends_in_call, ends_in_call_end), ends_in_call_steps), false};
    returning.push_back(
        {add(copy_block(frame_pointer, frame_pointer_end), JITSYM_BLOCK_FRAME_POINTER), false});
    const std::string cfi = cfi_of(with_cfi);
    jitsym_block block = copy_block(with_cfi, with_cfi_end);
    block.cfi = cfi.data();
    block.cfi_size = cfi.size();
    returning.push_back({add(block), false});
    unknown = {add(copy_block(frame_pointer, frame_pointer_end), JITSYM_BLOCK_UNKNOWN_FRAME),
               false};
    blocks_size = next_code - region;
}

inline __attribute__((always_inline)) void enter(Entry entry, Helper helper)
{
    using Code = void (*)(const void *, Helper);
    auto start = reinterpret_cast<uintptr_t>(entry.needs_prologue ? region : entry.code);
    reinterpret_cast<Code>(start)(entry.code, helper);
    asm volatile(""); // no tail call
}

template <Helper helper> void enter_with(Entry entry)
{
    enter(entry, helper);
}

bool unwinding_reaches_caller()
{
    bool reaches = false;
    auto visit = [](_Unwind_Context *frame, void *result) {
        *static_cast<bool *>(result) |=
            _Unwind_GetIP(frame) == reinterpret_cast<uintptr_t>(after_checked_call);
        return _URC_NO_REASON;
    };
    _Unwind_Backtrace(visit, &reaches);
    return reaches;
}

void trace()
{
    void *frames[32];
    count(std::count(frames, frames + backtrace(frames, 32), after_checked_call) == 1);
    count(unwinding_reaches_caller());
}

void expect_end()
{
    count(!unwinding_reaches_caller());
}

void raise_error()
{
    throw 42;
}

// It saves no register itself, so the unwinder must bring each one back.
void throw_through(Entry entry)
{
    try {
        enter(entry, raise_error);
    } catch (int) {
        count(true);
    }
}

void throw_through_each()
{
    for (Entry entry : returning)
        count(keeps_registers(throw_through, entry));
    count(keeps_registers(throw_through, never_returning));
}

void on_step(int, siginfo_t *, void *context)
{
    const unsigned char *pc = interrupted_pc(context);
    if (static_cast<size_t>(pc - region) >= region_size)
        return;
    trace();
    stepper.pass(pc);
}

void step_through(Entry entry)
{
    stepper.start(region, blocks_size);
    enter(entry, [] {});
    stepper.stop();
}

void step_through_each()
{
    struct sigaction action = {};
    action.sa_sigaction = on_step;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGTRAP, &action, nullptr);
    for (Entry entry : returning)
        keeps_registers(step_through, entry);
}

void *wait_to_be_cancelled(void *entry)
{
    struct Guard {
        ~Guard()
        {
            right++;
        }
    } guard;
    enter(*static_cast<Entry *>(entry), [] { pause(); });
    return nullptr;
}

void cancel_in_each()
{
    for (Entry entry : returning) {
        pthread_t thread;
        pthread_create(&thread, nullptr, wait_to_be_cancelled, &entry);
        pthread_cancel(thread);
        pthread_join(thread, nullptr);
        tried++;
    }
}

// The other thread's blocks keep bringing new frames, and its regions come and go.
void unwind_during_churn()
{
    std::atomic<int> rounds{0};
    std::atomic<bool> stops{false};
    std::thread churn([&] {
        static unsigned char elsewhere[64];
        for (unsigned char *start = next_code; !stops; next_code = start) {
            const jitsym_frame_step steps[] = {CFA(instruction_alignment, 8 * (++rounds % 5000))};
            const unsigned char *code = add(copy_block(pushing, pushing_end), steps);
            check(jitsym_unwind_region(js, elsewhere, sizeof elsewhere), "jitsym_unwind_region");
            check(jitsym_remove(js, code, 1), "jitsym_remove");
            check(jitsym_forget_region(js, elsewhere), "jitsym_forget_region");
        }
    });
    for (int round = 0; round < 200 || rounds < 2000; round++) {
        throw_through_each();
        if (round % 20 == 0)
            step_through_each();
    }
    stops = true;
    churn.join();
}

// Afterwards the code has the context's frame, with no block to say so.
void overwrite_after_flush()
{
    check(jitsym_flush(js), "jitsym_flush");
    for (size_t offset = prologue_end - prologue; offset < 100; offset += instruction_alignment) {
        next_code = region + offset;
        copy_block(in_context, in_context_end);
        count(keeps_registers(throw_through, {region + offset, true}));
    }
    add_blocks();
}

// More layouts than the table has, of which few are alive at a time.
void outlast_the_layouts()
{
    unsigned char *start = next_code;
    for (int round = 1; round <= 40000; round++, next_code = start) {
        const jitsym_frame_step steps[] = {CFA(instruction_alignment, 8 * (round + 1000))};
        check(jitsym_remove(js, add(copy_block(pushing, pushing_end), steps), 1), "jitsym_remove");
    }
    throw_through_each();
    check(jitsym_flush(js), "jitsym_flush");
    add_blocks();
    throw_through_each();
}

void throw_and_catch()
{
    try {
        throw 1;
    } catch (int) {
        return;
    }
}

// These two hang if the unwinder takes a lock.
void throw_in_forked_children()
{
    std::atomic<bool> stops{false};
    std::thread thrower([&] {
        while (!stops)
            throw_and_catch();
    });
    for (int round = 0; round < 300 && right == tried; round++) {
        if (fork() == 0) {
            alarm(20);
            throw_and_catch();
            _exit(0);
        }
        int status = -1;
        wait(&status);
        count(status == 0);
    }
    stops = true;
    thrower.join();
}

void take_backtraces_during_throws()
{
    void *first[1];
    backtrace(first, 1); // loads the unwinder
    signal(SIGPROF, [](int) {
        void *frames[4];
        count(backtrace(frames, 4) > 1); // NOLINT(bugprone-signal-handler)
    });
    const itimerval often = {{0, 1000}, {0, 1000}};
    const itimerval never = {};
    setitimer(ITIMER_PROF, &often, nullptr);
    while (tried < 100)
        throw_and_catch();
    setitimer(ITIMER_PROF, &never, nullptr);
}

const std::map<std::string, void (*)()> checks = {
    {"trace",
     [] {
         for (Entry entry : returning)
             keeps_registers(enter_with<trace>, entry);
     }},
    {"throw", throw_through_each},
    {"step", step_through_each},
    {"cancel", cancel_in_each},
    {"unknown", [] { keeps_registers(enter_with<expect_end>, unknown); }},
    {"churn", unwind_during_churn},
    {"flush", overwrite_after_flush},
    {"layouts", outlast_the_layouts},
    {"fork", throw_in_forked_children},
    {"profile", take_backtraces_during_throws},
};

} // namespace

int main(int argc, char **argv)
{
    const jitsym_frame frame = {sizeof frame, context_steps, std::size(context_steps)};
    jitsym_options options = {};
    options.struct_size = sizeof options;
    options.frame = &frame;
    check(jitsym_open(&options, &js), "jitsym_open");
    check(jitsym_cache_map(js, nullptr, region_size, code_protection(),
                           reinterpret_cast<void **>(&region)),
          "jitsym_cache_map");
    check(jitsym_unwind_region(js, region, region_size), "jitsym_unwind_region");
    add_blocks();
    for (int i = 1; i < argc; i++) {
        right = tried = 0;
        checks.at(argv[i])();
        printf("%s %ld of %ld\n", argv[i], right.load(), tried.load());
    }
    jitsym_close(js);
}
