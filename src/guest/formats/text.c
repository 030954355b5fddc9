/* A guest from a text symbol file. */
#include "guest/formats/format.h"
#include "guest/formats/list.h"
#include "guest/formats/source_file.h"
#include "guest/formats/text_line.h"
#include "util/bounds.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <unistd.h>

struct numbered_line {
    struct symbol_line line;
    size_t number;
};

struct text_file {
    struct module *module;
    const struct logger *log;
    VECTOR(struct numbered_line) lines;
    /* What the lines that leave no doubt are like. */
    bool any_typed, any_sized, any_plain;
};

static int refuse(const struct text_file *file, int error, const char *cause)
{
    return LOG_FAILURE(file->log, error, "cannot load the symbols in %s: %s", file->module->path,
                       cause);
}

static int refuse_line(const struct text_file *file, size_t number, const char *cause)
{
    return LOG_FAILURE(file->log, -EINVAL, "%s:%zu: %s", file->module->path, number, cause);
}

static int read_bytes(const struct text_file *file, const struct jitsym_guest *request,
                      struct buffer *bytes)
{
    uint64_t size = request->size;
    const char *cause = "";
    int fd = request->bytes ? 0 : jitsym__source_file_open(request, &size, &cause);
    if (fd < 0)
        return refuse(file, fd, cause);
    int error = 0;
    if (size > LIMIT_SYMBOL_FILE)
        error = refuse(file, -E2BIG, "the file is past the limit of 1 GiB");
    else if (!buffer_reserve(bytes, size + 1))
        error = -ENOMEM;
    else if (request->bytes)
        memcpy(bytes->data, request->bytes, size);
    else if (pread(fd, bytes->data, size, 0) != (ssize_t)size)
        error = refuse(file, -EIO, "it cannot be read to its end");
    bytes->size = error ? 0 : size;
    if (!request->bytes)
        close(fd);
    return error;
}

static bool starts_with(const struct buffer *bytes, const char *mark)
{
    return bytes->size >= strlen(mark) && memcmp(bytes->data, mark, strlen(mark)) == 0;
}

/* Into the module's own memory. PowerShell saves `nm > FILE` as UTF-16. */
static int decode(const struct text_file *file, const struct buffer *bytes, char **text)
{
    bool is_utf16 = starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff");
    size_t room = is_utf16 ? bytes->size / 2 * 3 : bytes->size;
    char *out = *text = jitsym__list_storage(file->module, room + 1);
    if (!out)
        return -ENOMEM;
    char *in = (char *)bytes->data + (starts_with(bytes, "\xef\xbb\xbf") ? 3 : 0);
    size_t left = bytes->size - (in - (char *)bytes->data);
    iconv_t converter = is_utf16 ? iconv_open("UTF-8", "UTF-16") : NULL;
    if (!is_utf16) {
        out = mempcpy(out, in, left);
        left = 0;
    } else if (converter != (iconv_t)-1) {
        iconv(converter, &in, &left, &out, &room);
        iconv_close(converter);
    }
    *out = '\0';
    if (left || *text + strlen(*text) != out)
        return refuse(file, -EINVAL,
                      "it is not text in UTF-8, or in UTF-16 with a byte order mark");
    return 0;
}

static int parse_lines(struct text_file *file, char *text)
{
    for (size_t number = 1; text; number++) {
        char *end = text + strcspn(text, "\r\n");
        char *next = *end ? end + (strncmp(end, "\r\n", 2) == 0 ? 2 : 1) : NULL;
        *end = '\0';
        struct numbered_line parsed = {.number = number};
        const char *mistake = jitsym__text_line_parse(text, &parsed.line);
        if (mistake)
            return refuse_line(file, number, mistake);
        if (parsed.line.is_symbol)
            vector_push(&file->lines, parsed);
        if (parsed.line.is_symbol && !parsed.line.name_after_size) {
            file->any_typed |= parsed.line.type && !strchr("AaBbCcDd", parsed.line.type);
            file->any_sized |= !parsed.line.type && parsed.line.size;
            file->any_plain |= !parsed.line.type && !parsed.line.size;
        }
        text = next;
    }
    return file->lines.failed ? -ENOMEM : 0;
}

/* "b x" could be nm's type, a size or a name, and "add one" either of the last two. */
static bool settle_doubt(const struct text_file *file, struct symbol_line *line)
{
    bool is_one_letter = line->name_after_size && (line->name[1] == ' ' || line->name[1] == '\t');
    if (is_one_letter && file->any_typed && !file->any_sized) {
        line->type = *line->name;
        line->name = line->name_after_size;
    } else if (line->name_after_size && file->any_sized && !file->any_plain) {
        line->size = line->doubtful_size;
        line->name = line->name_after_size;
    } else if (line->name_after_size) {
        return false;
    }
    return true;
}

static void add_line(struct module *module, const struct symbol_line *line)
{
    bool is_code = !line->type || strchr("TtWwi", line->type);
    bool is_global = line->type == 'T';
    if (is_code && strcmp(line->name, "_etext") != 0 && *line->name != '$')
        jitsym__list_add(module, line->address, line->size, line->name, is_global);
    else if (!strchr("AaNnUu?-", line->type ? line->type : 'T') && *line->name != '$')
        jitsym__list_add(module, line->address, 0, "", 0); /* ends the function before it */
}

static int add_lines(struct text_file *file)
{
    FOR_EACH (each, &file->lines) {
        if (!settle_doubt(file, &each->line))
            return refuse_line(file, each->number,
                               "ambiguous: the second word could be a size or begin the name; "
                               "write a size there with 0x, 0x0 if it is unknown");
        add_line(file->module, &each->line);
    }
    int error = jitsym__list_finish(file->module);
    if (!error && !file->module->symbols.count)
        return refuse(file, -EINVAL, "it names no function");
    return error;
}

int jitsym__text_read(struct guest_load *load)
{
    struct text_file file = {.module = load->module, .log = load->options->log};
    struct buffer bytes = {0};
    int error = read_bytes(&file, load->request, &bytes);
    /* The same bytes may have been loaded as another format. */
    jitsym__digest_add(&load->module->digest, "text", strlen("text"));
    jitsym__digest_add(&load->module->digest, bytes.data, bytes.size);
    if (error || share_module(load)) {
        buffer_free(&bytes);
        return error;
    }
    char *text = NULL;
    error = decode(&file, &bytes, &text);
    buffer_free(&bytes);
    if (!error)
        error = parse_lines(&file, text);
    if (!error)
        error = add_lines(&file);
    jitsym__module_identify(load->module, NULL, 0);
    vector_free(&file.lines);
    return error;
}
