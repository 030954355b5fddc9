/* Prints what JITSYM_INIT has set. Valid as C99 and C++11, or with WITH_FIELDS as C99 and C++20. */
#include <jitsym.h>
#include <stdio.h>

/* The bytes after struct_size that are not zero. These structs have no padding. */
static int count_set_bytes(const void *object, size_t size)
{
    int count = 0;
    for (size_t i = sizeof(size_t); i < size; i++)
        count += ((const unsigned char *)object)[i] != 0;
    return count;
}

#define PRINT(name)                                                                                \
    printf("%s: size %s, %d set\n", #name, (name).struct_size == sizeof(name) ? "right" : "wrong", \
           count_set_bytes(&(name), sizeof(name)))

static const struct jitsym_options empty_static = JITSYM_INIT(jitsym_options);
#ifdef WITH_FIELDS
static const struct jitsym_options one_field = JITSYM_INIT(jitsym_options, .outputs = JITSYM_GDB);
#endif

int main(int argc, char **argv)
{
    const struct jitsym_location empty_local = JITSYM_INIT(jitsym_location);
    PRINT(empty_static);
    PRINT(empty_local);
#ifdef WITH_FIELDS
    const struct jitsym_block two_fields =
        JITSYM_INIT(jitsym_block, .code_size = (size_t)argc, .space = 7);
    PRINT(one_field);
    PRINT(two_fields);
    printf("values: %u %zu %u\n", one_field.outputs, two_fields.code_size, two_fields.space);
#endif
    (void)argc;
    (void)argv;
    return 0;
}
