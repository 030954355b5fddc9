#include "guest/formats/elf/elf_readers.h"

#include "util/bounds.h"
#include "util/buffer.h"

#include <errno.h>

#ifdef JITSYM_WITH_LZMA
#include <lzma.h>

static int unpack_xz(const Elf_Data *packed, struct buffer *out, const char **cause)
{
    const size_t piece = 64 << 10;
    lzma_stream stream = LZMA_STREAM_INIT;
    lzma_ret state = lzma_stream_decoder(&stream, LIMIT_MINIDEBUG_SIZE, 0);
    stream.next_in = packed->d_buf;
    stream.avail_in = packed->d_size;
    while (state == LZMA_OK && out->size <= LIMIT_MINIDEBUG_SIZE) {
        stream.next_out = buffer_room(out, piece);
        stream.avail_out = piece;
        state = stream.next_out ? lzma_code(&stream, LZMA_FINISH) : LZMA_MEM_ERROR;
        out->size += piece - stream.avail_out;
    }
    lzma_end(&stream);
    if (state == LZMA_OK || state == LZMA_MEMLIMIT_ERROR)
        *cause = "it is past the limit of 256 MiB";
    else if (state != LZMA_STREAM_END)
        *cause = "its xz data is corrupt";
    return state == LZMA_MEM_ERROR ? -ENOMEM : 0;
}
#else
static int unpack_xz(const Elf_Data *packed, struct buffer *out, const char **cause)
{
    (void)packed;
    (void)out;
    *cause = "libjitsym was built without liblzma";
    return 0;
}
#endif

int jitsym__elf_minidebug_open(const struct elf_file *program, struct elf_file *out,
                               const char **cause)
{
    GElf_Shdr header;
    *cause = NULL;
    Elf_Scn *section = jitsym__elf_file_section_named(program->elf, ".gnu_debugdata", &header);
    if (!section || jitsym__elf_file_section_of_type(program->elf, SHT_SYMTAB, &header))
        return 0;
    const Elf_Data *packed = elf_rawdata(section, NULL);
    if (!packed) {
        *cause = "it cannot be read";
        return 0;
    }
    struct buffer bytes = {0};
    int error = unpack_xz(packed, &bytes, cause);
    if (!error && !*cause)
        error = jitsym__elf_file_open(
            out, &(struct jitsym_guest){.bytes = bytes.data, .size = bytes.size}, cause);
    buffer_free(&bytes);
    return error == -ENOMEM ? error : 0;
}
