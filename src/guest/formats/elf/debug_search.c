#include "guest/formats/elf/debug_search.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    LONGEST_BUILD_ID = 64
};

struct hunt {
    const struct debug_search *search;
    const unsigned char *build_id;
    ssize_t build_id_size;
    const char *name; /* from the link; may be NULL */
    GElf_Word checksum;
    char folder[PATH_MAX]; /* of the file with the link; "/" is empty */
    struct elf_file *found;
    int result;
};

/* The CRC-32 that .gnu_debuglink holds. */
static uint32_t checksum_of(int fd)
{
    uLong sum = 0;
    unsigned char bytes[4096];
    off_t offset = 0;
    for (ssize_t size; (size = pread(fd, bytes, sizeof bytes, offset)) > 0; offset += size)
        sum = crc32(sum, bytes, size);
    return sum;
}

static bool is_same_build(const struct hunt *hunt)
{
    if (hunt->build_id_size <= 0)
        return checksum_of(hunt->found->fd) == hunt->checksum;
    const void *id;
    return dwelf_elf_gnu_build_id(hunt->found->elf, &id) == hunt->build_id_size &&
           memcmp(id, hunt->build_id, hunt->build_id_size) == 0;
}

__attribute__((format(printf, 2, 3))) static void try_path(struct hunt *hunt, const char *format,
                                                           ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    if (hunt->result != -ENOENT || length >= (int)sizeof path)
        return;

    const char *cause = "it is from another build";
    const char *failure = NULL;
    int error = jitsym__elf_file_open(hunt->found, &(struct jitsym_guest){.path = path}, &failure);
    GElf_Shdr header;
    bool is_own_link = !error &&
                       !jitsym__elf_file_section_of_type(hunt->found->elf, SHT_SYMTAB, &header) &&
                       jitsym__elf_file_section_named(hunt->found->elf, ".text", &header);
    if (error == -ENOMEM || (!error && !is_own_link && is_same_build(hunt))) {
        hunt->result = error;
        return;
    }
    jitsym__elf_file_close(hunt->found);
    /* A folder that may not be searched gives EACCES for files that are not there. */
    if (!is_own_link && access(path, F_OK) == 0)
        jitsym__log(hunt->search->options->log, JITSYM_LOG_WARNING,
                    "the debug file %s is passed over: %s", path, error ? failure : cause);
}

/* `inner` is the folder of the file with the link, as seen from the root. */
static void try_root(struct hunt *hunt, const char *root, int root_length, const char *inner)
{
    if (hunt->build_id_size > 1 && hunt->build_id_size <= LONGEST_BUILD_ID) {
        char hex[2 * LONGEST_BUILD_ID + 1];
        for (ssize_t i = 0; i < hunt->build_id_size; i++)
            snprintf(hex + 2 * i, sizeof "ff", "%02x", hunt->build_id[i]);
        try_path(hunt, "%.*s/usr/lib/debug/.build-id/%.2s/%s.debug", root_length, root, hex,
                 hex + 2);
    }
    if (hunt->name && *hunt->name == '/')
        try_path(hunt, "%.*s%s", root_length, root, hunt->name);
    else if (hunt->name)
        try_path(hunt, "%.*s/usr/lib/debug%s/%s", root_length, root, inner, hunt->name);
}

/* Any folder above the file may be its sysroot, and the last one is the host's. */
static int run_hunt(struct hunt *hunt, int fd)
{
    char link[48];
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", fd);
    const char *path = fd >= 0 ? link : hunt->search->guest->path;
    bool has_folder = path && realpath(path, hunt->folder);
    *(has_folder ? strrchr(hunt->folder, '/') : hunt->folder) = '\0';

    hunt->result = -ENOENT;
    if (has_folder && hunt->name && *hunt->name != '/') {
        try_path(hunt, "%s/%s", hunt->folder, hunt->name);
        try_path(hunt, "%s/.debug/%s", hunt->folder, hunt->name);
    }
    const char *sysroot = hunt->search->options->sysroot;
    if (sysroot)
        try_root(hunt, sysroot, (int)strlen(sysroot), hunt->folder);
    for (int length = (int)strlen(hunt->folder); length >= 0; length--) {
        if (!hunt->folder[length] || hunt->folder[length] == '/')
            try_root(hunt, hunt->folder, length, hunt->folder + length);
    }
    return hunt->result;
}

int jitsym__debug_search_find(const struct elf_file *program, const struct debug_search *search,
                              struct elf_file *found)
{
    struct hunt hunt = {.search = search, .found = found};
    const void *id = NULL;
    hunt.build_id_size = dwelf_elf_gnu_build_id(program->elf, &id);
    hunt.build_id = id;
    hunt.name = dwelf_elf_gnu_debuglink(program->elf, &hunt.checksum);
    int error = run_hunt(&hunt, program->fd);
    /* Only information, since most of a distribution's libraries are like this. */
    if (error == -ENOENT && hunt.name)
        jitsym__log(search->options->log, JITSYM_LOG_INFO,
                    "the guest %s has no lines: its debug file %s was not found",
                    search->guest_name, hunt.name);
    return error;
}

int jitsym__debug_search_find_shared(const struct elf_file *debug,
                                     const struct debug_search *search, struct elf_file *found)
{
    GElf_Shdr header;
    Elf_Data *link =
        elf_getdata(jitsym__elf_file_section_named(debug->elf, ".gnu_debugaltlink", &header), NULL);
    size_t name_size = link && link->d_size ? strnlen(link->d_buf, link->d_size) + 1 : SIZE_MAX;
    if (!link || name_size >= link->d_size)
        return -ENOENT;
    struct hunt hunt = {.search = search,
                        .build_id = (const unsigned char *)link->d_buf + name_size,
                        .build_id_size = (ssize_t)(link->d_size - name_size),
                        .name = link->d_buf,
                        .found = found};
    int error = run_hunt(&hunt, debug->fd);
    if (error == -ENOENT)
        jitsym__log(
            search->options->log, JITSYM_LOG_WARNING,
            "the guest %s lacks some debug info: the file %s, which holds it, was not found",
            search->guest_name, hunt.name);
    return error;
}
