/* A module from a text symbol file: reads and decodes it, and has the first format that fits. */
#include "guest/formats/format.h"
#include "guest/formats/source_file.h"
#include "guest/formats/text/text_file.h"
#include "util/bounds.h"

#include <errno.h>
#include <iconv.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 << 10
};

/* In these, a line that looks like a comment may be a row, or end a comment of another kind. */
static const struct text_format *const formats_with_own_comments[] = {&jitsym__ghidra_format,
                                                                      &jitsym__assignments_format};

/* Those with a heading come first, since their rows could pass for another's. */
static const struct text_format *const text_formats[] = {
    &jitsym__gnu_ld_format, &jitsym__lld_format,    &jitsym__dolphin_format,
    &jitsym__nocash_format, &jitsym__ppsspp_format, &jitsym__kallsyms_format};

/* A file in /proc claims a size of 0, and others may be growing or shrinking. */
static int read_to_end(int fd, uint64_t claimed_size, struct buffer *bytes)
{
    for (size_t room = claimed_size + 1; bytes->size <= LIMIT_SYMBOL_FILE; room = 1) {
        if (bytes->capacity - bytes->size < room && !buffer_reserve(bytes, room + READ_SIZE))
            return -ENOMEM;
        ssize_t size =
            pread(fd, bytes->data + bytes->size, bytes->capacity - bytes->size, (off_t)bytes->size);
        if (size == 0 || (size < 0 && errno != EINTR))
            return size ? -errno : 0;
        bytes->size += size > 0 ? size : 0;
    }
    return -E2BIG;
}

static int read_whole_file(const struct text_file *file, const struct jitsym_guest *request,
                           struct buffer *bytes)
{
    uint64_t size = request->size;
    const char *cause = NULL;
    int fd = request->bytes ? 0 : jitsym__source_file_open(request, &size, &cause);
    int error = fd < 0 ? fd : size > LIMIT_SYMBOL_FILE ? -E2BIG : 0;
    if (!error && request->bytes)
        *bytes = (struct buffer){.data = (void *)request->bytes, .size = size};
    else if (!error)
        error = read_to_end(fd, size, bytes);
    if (!request->bytes && fd >= 0)
        close(fd);
    if (error == -E2BIG)
        cause = "the file is past the limit of 1 GiB";
    if (error && error != -ENOMEM)
        jitsym__text_file_refuse(file, NULL, cause ? cause : strerror(-error));
    return error;
}

/* Into the module's own memory. PowerShell saves `nm > FILE` as UTF-16. */
static int decode_text(const struct text_file *file, const struct buffer *bytes, char **text)
{
    char *in = (char *)bytes->data;
    size_t left = bytes->size;
    bool is_utf16 = left >= 2 && (memcmp(in, "\xff\xfe", 2) == 0 || memcmp(in, "\xfe\xff", 2) == 0);
    size_t room = is_utf16 ? left / 2 * 3 : left;
    char *out = *text = jitsym__list_storage(file->module, room + 1);
    if (!out)
        return -ENOMEM;
    iconv_t converter = is_utf16 ? iconv_open("UTF-8", "UTF-16") : NULL;
    if (!is_utf16) {
        out = mempcpy(out, in, left);
        left = 0;
    } else if (converter != (iconv_t)-1) {
        iconv(converter, &in, &left, &out, &room);
        iconv_close(converter);
    }
    *out = '\0';
    return left || *text + strlen(*text) != out ? -EINVAL : 0;
}

static bool has_colours(const char *text)
{
    return begins_with(text, "\033[") || strstr(text, "\033[0m") || strstr(text, "\033[m");
}

static const struct text_format *first_that_fits(const struct text_format *const *formats,
                                                 size_t count, const struct text_file *file)
{
    for (size_t i = 0; i < count; i++) {
        if (formats[i]->recognises(file))
            return formats[i];
    }
    return NULL;
}

static int read_in_its_format(struct text_file *file)
{
    const struct text_format *format =
        first_that_fits(formats_with_own_comments, COUNT_OF(formats_with_own_comments), file);
    if (!format) {
        jitsym__text_file_drop_comments(file);
        format = first_that_fits(text_formats, COUNT_OF(text_formats), file);
    }
    const struct text_line *coloured = jitsym__text_file_find(file, has_colours);
    if (coloured)
        return jitsym__text_file_refuse(
            file, coloured, "it has a terminal's colour code; save the file without colours");
    jitsym__machine_hints_learn(file);
    int error = format ? 0 : jitsym__other_formats_refuse(file);
    format = format ? format : &jitsym__plain_format;
    file->module->format = format->name;
    if (!error)
        error = format->read(file);
    if (!error && !file->module->symbols.count)
        return jitsym__text_file_refuse(file, NULL, "it names no function");
    return error;
}

/* A label depends on the file alone, so that a tool that knows no machine finds it again. */
static void identify_text(struct module *module, const struct buffer *bytes)
{
    /* The same bytes may have been loaded as an ELF file, or for another machine. */
    jitsym__digest_add(&module->digest, "text", strlen("text"));
    jitsym__digest_add(&module->digest, bytes->data, bytes->size);
    module->is_list = true;
    jitsym__module_identify(module, NULL, 0);
    jitsym__digest_add(&module->digest, &module->elf_machine, sizeof module->elf_machine);
}

int jitsym__text_module_read(struct guest_load *load)
{
    struct text_file file = {.module = load->module, .log = load->options->log};
    struct buffer bytes = {0};
    int error = read_whole_file(&file, load->request, &bytes);
    load->module->elf_machine = load->options->elf_machine;
    if (!error)
        identify_text(load->module, &bytes);
    if (error || share_module(load)) {
        buffer_free(&bytes);
        return error;
    }
    char *text = NULL;
    error = decode_text(&file, &bytes, &text);
    buffer_free(&bytes);
    if (error == -EINVAL && !jitsym__other_binaries_refuse(load))
        jitsym__text_file_refuse(&file, NULL,
                                 "it is not text in UTF-8, or in UTF-16 with a byte order mark");
    if (!error)
        error = jitsym__text_file_split(&file, text);
    if (!error)
        error = read_in_its_format(&file);
    vector_free(&file.lines);
    return error;
}
