/* The least code that a JIT can make. Valid as C99 and as C++11. */
#ifndef RETURN_H
#define RETURN_H

#include <string.h>

#ifdef __aarch64__
#define RETURN_BYTES "\xc0\x03\x5f\xd6"
#else
#define RETURN_BYTES "\xc3"
#endif
#define RETURN_SIZE (sizeof RETURN_BYTES - 1)

static inline void emit_return(void *code)
{
    memcpy(code, RETURN_BYTES, RETURN_SIZE);
    __builtin___clear_cache((char *)code, (char *)code + RETURN_SIZE);
}

#endif
