/* The parts of a name as C++ and Rust spell it, such as "long geo::twice<long>(long)". */
#ifndef JITSYM_UTIL_SIGNATURE_H
#define JITSYM_UTIL_SIGNATURE_H

#include <stdbool.h>
#include <stddef.h>

struct signature {
    const char *name;   /* after the result's type */
    size_t name_length; /* up to the parameters */
    bool is_cxx;        /* it has a scope or parameters */
};

struct signature jitsym__signature_split(const char *text);

/* The name without its outermost scope, or NULL if it has none. */
const char *jitsym__signature_without_scope(const char *name);

#endif
