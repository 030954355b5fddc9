#ifndef JITSYM_UTIL_LOG_H
#define JITSYM_UTIL_LOG_H

#include "jitsym.h"

#include <stdbool.h>

struct logger {
    void (*callback)(void *data, int level, const char *message);
    void *data;
    bool to_stderr; /* errors and warnings, where there is no callback */
};

void jitsym__log(const struct logger *logger, int level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Logs an error and gives the negative errno, for `return LOG_FAILURE(...)`. */
#define LOG_FAILURE(logger, error, ...)                                                            \
    (jitsym__log(logger, JITSYM_LOG_ERROR, __VA_ARGS__), (error))

#endif
