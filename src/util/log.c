#include "util/log.h"

#include "jitsym.h"
#include "util/text.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MESSAGE_SIZE = 1024,
    ESCAPE_SIZE = 4
};

void jitsym__log(const struct logger *logger, int level, const char *format, ...)
{
    if (!logger->callback && !(logger->to_stderr && level <= JITSYM_LOG_WARNING))
        return;

    char raw[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    char message[MESSAGE_SIZE * ESCAPE_SIZE];
    struct buffer printable = BUFFER_IN(message);
    jitsym__text_put_printable(&printable, raw);
    put_u8(&printable, 0);

    if (logger->callback)
        logger->callback(logger->data, level, message);
    else
        fprintf(stderr, "jitsym: %s\n", message);
}
