#ifndef JITSYM_TESTS_FUZZ_TARGET_H
#define JITSYM_TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
