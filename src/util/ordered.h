/*
 * Stores into memory that a debugger or a core dump may read between any two instructions. Either
 * stops the thread first, so only the compiler must be kept from changing the order.
 */
#ifndef JITSYM_UTIL_ORDERED_H
#define JITSYM_UTIL_ORDERED_H

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#define STORE_IN_ORDER(place, value)                                                               \
    do {                                                                                           \
        atomic_signal_fence(memory_order_seq_cst);                                                 \
        *(volatile __typeof__(place) *)&(place) = (value);                                         \
        atomic_signal_fence(memory_order_seq_cst);                                                 \
    } while (0)

/* For an address in DWARF, which aligns nothing. One instruction wherever the host has one. */
static inline void store_address_in_order(unsigned char *at, uintptr_t address)
{
    atomic_signal_fence(memory_order_seq_cst);
    memcpy(at, &address, sizeof address);
    atomic_signal_fence(memory_order_seq_cst);
}

/* Over the zero that ends a list, with a first byte that is not zero. It shows with that byte. */
static inline void append_in_order(unsigned char *end, const unsigned char *bytes, size_t size)
{
    if (!size)
        return;
    memcpy(end + 1, bytes + 1, size - 1);
    STORE_IN_ORDER(*end, *bytes);
}

#endif
