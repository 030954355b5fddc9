/*
 * A JIT that loads x86-64 objects as LLVM does, and hands them to jitsym_add_object(). It obeys its
 * arguments in order:
 *
 *   load FILE       loads an object at the cache's free end, or a linked one at its own addresses
 *   describe FILE   for the next load, hands over this file in the place of the loaded one
 *   apply           from now on, also applies the relocations of the debug info, in the object
 *   spread          from now on, leaves a page free after each section
 *   stub            adds an ordinary block at the free end
 *   skip, back      leaves room at the free end; or makes the last such room the free end
 *   call NAME       calls the latest function of that name with 5, and prints its result
 *   remove NAME, move NAME, patch NAME, flush, gdb-on, exit
 *   region          lets the process's own unwinder cross the cache
 *   where           prints what jitsym_where() knows of each byte of the latest object's functions
 *   fork            goes on in a child, and waits for that
 *   wait, pause     waits for a line of input; or calls pause_here(), for a debugger's breakpoint
 */
#include <dlfcn.h>
#include <elf.h>
#include <jitsym.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#define CHECK(condition) ((condition) ? (void)0 : (puts("failed: " #condition), exit(1)))

enum {
    CACHE_SIZE = 64 << 20,
    PAGE = 4096,
    SKIPPED_ROOM = 2048,
    MOST_FUNCTIONS = 1 << 16
};

struct function {
    char *name;
    unsigned char *code;
    size_t size;
};

static struct jitsym *js;
static unsigned char *cache, *free_end, *skipped;
static struct function functions[MOST_FUNCTIONS];
static size_t function_count, first_of_latest;
static bool applies_to_debug_info, spreads;
static const char *description;

__attribute__((noinline)) static void pause_here(void)
{
    __asm__ volatile("" ::: "memory");
}

static _Unwind_Reason_Code print_frame(struct _Unwind_Context *context, void *data)
{
    (void)data;
    struct jitsym_location at = JITSYM_INIT(jitsym_location);
    bool is_generated = jitsym_where(js, (void *)(_Unwind_GetIP(context) - 1), &at) == 0;
    if (_Unwind_GetIP(context))
        printf(" %s", is_generated ? at.block : "host");
    return _URC_NO_REASON;
}

/* The objects may call this. */
static void print_callers(void)
{
    printf("callers:");
    _Unwind_Backtrace(print_frame, NULL);
    printf("\n");
}

static unsigned char *read_whole(const char *path, size_t *size)
{
    FILE *file = fopen(path, "r");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    unsigned char *bytes = malloc(*size = ftell(file));
    CHECK(bytes && pread(fileno(file), bytes, *size, 0) == (ssize_t)*size);
    fclose(file);
    return bytes;
}

static unsigned char *take_room(size_t size)
{
    unsigned char *room = free_end;
    free_end += (size + 15) / 16 * 16;
    return room;
}

static Elf64_Shdr *sections_of(unsigned char *object)
{
    return (void *)(object + ((Elf64_Ehdr *)object)->e_shoff);
}

/* As in many JITs, .eh_frame gets no address. */
static void place_section(unsigned char *object, Elf64_Shdr *section)
{
    const Elf64_Ehdr *header = (void *)object;
    const char *names = (char *)object + sections_of(object)[header->e_shstrndx].sh_offset;
    if (!(section->sh_flags & SHF_ALLOC) || strcmp(names + section->sh_name, ".eh_frame") == 0)
        return;
    if (header->e_type == ET_REL)
        section->sh_addr = (uintptr_t)take_room(section->sh_size + (spreads ? PAGE : 0));
    if (section->sh_type == SHT_NOBITS)
        memset((void *)section->sh_addr, 0, section->sh_size);
    else
        memcpy((void *)section->sh_addr, object + section->sh_offset, section->sh_size);
}

static uintptr_t jump_to_import(const char *name)
{
    void *target =
        strcmp(name, "print_callers") == 0 ? (void *)print_callers : dlsym(RTLD_DEFAULT, name);
    unsigned char *jump = take_room(16);
    memcpy(jump, (unsigned char[]){0xff, 0x25, 0, 0, 0, 0}, 6); /* jmp *0(%rip) */
    memcpy(jump + 6, &target, sizeof target);
    return (uintptr_t)jump;
}

static void relocate(unsigned char *object, const Elf64_Shdr *table)
{
    const Elf64_Shdr *sections = sections_of(object);
    const Elf64_Shdr *target = &sections[table->sh_info];
    const Elf64_Sym *symbols = (void *)(object + sections[table->sh_link].sh_offset);
    const char *names = (char *)object + sections[sections[table->sh_link].sh_link].sh_offset;
    if (!target->sh_addr && (!applies_to_debug_info || target->sh_flags & SHF_ALLOC))
        return;
    unsigned char *contents =
        target->sh_addr ? (void *)target->sh_addr : object + target->sh_offset;
    const Elf64_Rela *each = (void *)(object + table->sh_offset);
    for (size_t left = table->sh_size / sizeof *each; left; left--, each++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(each->r_info)];
        uint32_t type = ELF64_R_TYPE(each->r_info);
        uint64_t value = each->r_addend +
                         (symbol->st_shndx ? sections[symbol->st_shndx].sh_addr + symbol->st_value
                                           : jump_to_import(names + symbol->st_name));
        if (type == R_X86_64_PC32 || type == R_X86_64_PLT32)
            value -= (uintptr_t)contents + each->r_offset;
        memcpy(contents + each->r_offset, &value, type == R_X86_64_64 ? 8 : 4);
    }
}

static void note_functions(unsigned char *object, const Elf64_Shdr *table)
{
    const Elf64_Shdr *sections = sections_of(object);
    bool is_linked = ((Elf64_Ehdr *)object)->e_type != ET_REL;
    const Elf64_Sym *each = (void *)(object + table->sh_offset);
    first_of_latest = function_count;
    for (size_t left = table->sh_size / sizeof *each; left; left--, each++) {
        if (ELF64_ST_TYPE(each->st_info) != STT_FUNC || !each->st_shndx)
            continue;
        CHECK(function_count < MOST_FUNCTIONS);
        functions[function_count++] = (struct function){
            strdup((char *)object + sections[table->sh_link].sh_offset + each->st_name),
            (void *)(each->st_value + (is_linked ? 0 : sections[each->st_shndx].sh_addr)),
            each->st_size};
    }
}

static void load(const char *path)
{
    size_t size;
    unsigned char *object = read_whole(path, &size);
    const Elf64_Ehdr *header = (void *)object;
    Elf64_Shdr *sections = sections_of(object);
    for (size_t i = 0; i < header->e_shnum; i++)
        place_section(object, &sections[i]);
    for (size_t i = 0; i < header->e_shnum; i++) {
        if (sections[i].sh_type == SHT_RELA && header->e_type == ET_REL)
            relocate(object, &sections[i]);
        if (sections[i].sh_type == SHT_SYMTAB)
            note_functions(object, &sections[i]);
    }
    if (description) {
        free(object);
        object = read_whole(description, &size);
        description = NULL;
    }
    CHECK(jitsym_add_object(js, object, size) == 0);
    free(memset(object, 0xff, size));
}

static struct function *function_named(const char *name)
{
    size_t index = function_count;
    while (index && strcmp(functions[index - 1].name, name) != 0)
        index--;
    CHECK(index);
    return &functions[index - 1];
}

static void add_stub(void)
{
    static const unsigned char returns_argument[] = {0x48, 0x89, 0xf8, 0xc3};
    struct function *stub = &functions[function_count++];
    CHECK(asprintf(&stub->name, "stub_%zu", (size_t)(free_end - cache) / SKIPPED_ROOM) > 0);
    stub->size = sizeof returns_argument;
    stub->code = memcpy(take_room(stub->size), returns_argument, stub->size);
    const struct jitsym_block block =
        JITSYM_INIT(jitsym_block, .code = stub->code, .code_size = stub->size, .name = stub->name,
                    .lines = &(struct jitsym_line){"stub.s", 1, 0}, .line_count = 1);
    CHECK(jitsym_add_block(js, &block) == 0);
}

static void print_places(void)
{
    for (const struct function *each = functions + first_of_latest;
         each < functions + function_count; each++) {
        for (size_t offset = 0; offset < each->size; offset++) {
            struct jitsym_location at = JITSYM_INIT(jitsym_location);
            CHECK(jitsym_where(js, each->code + offset, &at) == 0);
            printf("%s\t%zu\t%s\t%s\t%zu\t%s\t%u\n", each->name, offset, at.block, at.function,
                   at.inline_depth, at.file, at.line);
        }
    }
}

static void obey_on_function(const char *word, struct function *function)
{
    unsigned char *code = function->code;
    if (strcmp(word, "call") == 0) {
        printf("%s gives %ld\n", function->name, ((long (*)(long))code)(5));
    } else if (strcmp(word, "remove") == 0) {
        CHECK(jitsym_remove(js, code, function->size) == 0);
        memset(code, 0xf4, function->size);
    } else if (strcmp(word, "move") == 0) {
        function->code = memcpy(take_room(function->size), code, function->size);
        CHECK(jitsym_move(js, code, function->code, NULL) == 0);
    } else {
        static const unsigned char returns_42[] = {0xb8, 42, 0, 0, 0, 0xc3};
        CHECK(strcmp(word, "patch") == 0);
        CHECK(jitsym_patch(js, code, returns_42, sizeof returns_42, NULL) == 0);
    }
}

static void go_on_in_child(void)
{
    int status;
    if (fork() == 0)
        return;
    CHECK(wait(&status) > 0);
    exit(status != 0);
}

/* Returns false for a word that takes an argument. */
static bool obey_alone(const char *word)
{
    if (strcmp(word, "apply") == 0)
        applies_to_debug_info = true;
    else if (strcmp(word, "spread") == 0)
        spreads = true;
    else if (strcmp(word, "stub") == 0)
        add_stub();
    else if (strcmp(word, "skip") == 0)
        skipped = take_room(SKIPPED_ROOM);
    else if (strcmp(word, "back") == 0)
        free_end = skipped;
    else if (strcmp(word, "flush") == 0)
        CHECK(jitsym_flush(js) == 0);
    else if (strcmp(word, "gdb-on") == 0)
        CHECK(jitsym_set_outputs(js, JITSYM_GDB) == 0);
    else if (strcmp(word, "region") == 0)
        CHECK(jitsym_unwind_region(js, cache, CACHE_SIZE) == 0);
    else if (strcmp(word, "where") == 0)
        print_places();
    else if (strcmp(word, "fork") == 0)
        go_on_in_child();
    else if (strcmp(word, "wait") == 0)
        CHECK(printf("waiting as %d\n", getpid()) && getchar() != EOF);
    else if (strcmp(word, "pause") == 0)
        pause_here();
    else if (strcmp(word, "exit") == 0)
        exit(0);
    else
        return false;
    return true;
}

int main(int argc, char **argv)
{
    void *const linked_address = (void *)0x200000000000; /* the tests link their objects for this */
    setvbuf(stdout, NULL, _IOLBF, 0);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    cache = mmap(linked_address, CACHE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(cache == linked_address && jitsym_open(NULL, &js) == 0);
    skipped = free_end = cache;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (obey_alone(word))
            continue;
        CHECK(++i < argc);
        if (strcmp(word, "load") == 0)
            load(argv[i]);
        else if (strcmp(word, "describe") == 0)
            description = argv[i];
        else
            obey_on_function(word, function_named(argv[i]));
    }
    jitsym_close(js);
    return 0;
}
