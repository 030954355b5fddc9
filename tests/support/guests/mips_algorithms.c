/* Ordinary C: recursion, a jump table, packed fields, 64-bit numbers and variable arguments. */
#include "bios.h"

#include <stdarg.h>

static uint32_t count_queens(uint32_t all, uint32_t columns, uint32_t rising, uint32_t falling)
{
    uint32_t count = columns == all;
    for (uint32_t free = all & ~(columns | rising | falling); free; free &= free - 1) {
        uint32_t queen = free & -free;
        count += count_queens(all, columns | queen, (rising | queen) << 1, (falling | queen) >> 1);
    }
    return count;
}

/* The sieve spans many pages. */
static uint32_t count_primes(void)
{
    static bool is_composite[100000];
    uint32_t count = 0;
    for (size_t number = 2; number < sizeof is_composite; number++) {
        if (is_composite[number])
            continue;
        count++;
        for (size_t multiple = 2 * number; multiple < sizeof is_composite; multiple += number)
            is_composite[multiple] = true;
    }
    return count;
}

/* Dividing such numbers calls libgcc. */
static uint32_t calculate(const char *program)
{
    int64_t value = 0x123456789abcdef;
    for (int step = 1; step < 2000; step++) {
        uint64_t bits = value;
        switch (program[step % 7]) {
        case 'a':
            value = (int64_t)(bits * 6364136223846793005 + step);
            break;
        case 'b':
            value ^= value / -step;
            break;
        case 'c':
            value ^= (int64_t)(bits % (0x100000001ULL * step));
            break;
        case 'd':
            value ^= value >> step % 64;
            break;
        case 'e':
            value = (int64_t)__builtin_bswap64(bits);
            break;
        case 'f':
            value ^= __builtin_popcountll(bits) + __builtin_clzll(bits | 1);
            break;
        default:
            value ^= (int64_t)(int32_t)value * step + (int32_t)value % step;
        }
    }
    return (uint32_t)(value ^ value >> 32);
}

static uint32_t shuffle_records(void)
{
    static struct __attribute__((packed)) {
        int8_t tag;
        uint32_t key;
        int small : 5, large : 19;
        int16_t half;
    } records[1000];
    uint32_t sum = 1;
    for (int i = 0; i < 5000; i++) {
        __typeof__(*records) *record = &records[sum % 1000];
        record->tag = (int8_t)i;
        record->key += sum;
        record->small ^= i;
        record->large -= record->small;
        record->half = (int16_t)(record->key >> 3);
        records[i % 1000] = *record;
        sum = sum * 33 + record->key + record->large + record->half + record->tag;
    }
    return sum;
}

static uint32_t add_all(int count, ...)
{
    static uint32_t sum;
    va_list numbers;
    va_start(numbers, count);
    while (count--)
        __atomic_fetch_add(&sum, va_arg(numbers, uint32_t), __ATOMIC_SEQ_CST);
    va_end(numbers);
    return sum;
}

/* Its argument has seven letters from a to g. */
int main(int argument_count, char **arguments)
{
    report("queens", count_queens(0xff, 0, 0, 0));
    report("primes", count_primes());
    report("calculated", calculate(arguments[1]));
    report("records", shuffle_records());
    report("added", add_all(7, argument_count, 2, 3, 5, 7, 11, 13));
    return 42;
}
