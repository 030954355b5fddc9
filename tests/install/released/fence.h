/* What the programs of the releases share. */
#ifndef JITSYM_TESTS_FENCE_H
#define JITSYM_TESTS_FENCE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPECT_SUCCESS(call) expect_success(call, #call)
#define FENCED(type, ...) ((type *)fenced(&(type){__VA_ARGS__}, sizeof(type)))

static void expect_success(int result, const char *call)
{
    if (result != 0) {
        fprintf(stderr, "%s gave %d\n", call, result);
        exit(EXIT_FAILURE);
    }
}

/* A copy just before a page without access, so that a library that touches new fields crashes. */
static void *fenced(const void *bytes, size_t size)
{
    size_t page = getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT_SUCCESS(mprotect(pages + page, page, PROT_NONE));
    return memcpy(pages + page - size, bytes, size);
}

#endif
