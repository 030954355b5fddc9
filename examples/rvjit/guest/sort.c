#include "guest.h"

enum {
    COUNT = 100000
};

static word numbers[COUNT];

static word next_random(word *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return *state;
}

static void swap(word a, word b)
{
    word kept = numbers[a];
    numbers[a] = numbers[b];
    numbers[b] = kept;
}

static void sift_down(word parent, word count)
{
    for (word child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count && numbers[child + 1] > numbers[child])
            child++;
        if (numbers[parent] >= numbers[child])
            return;
        swap(parent, child);
    }
}

static void heap_sort(void)
{
    for (word parent = COUNT / 2; parent--;)
        sift_down(parent, COUNT);
    for (word count = COUNT; --count;) {
        swap(0, count);
        sift_down(0, count);
    }
}

word sort_random_numbers(word seed)
{
    for (word i = 0; i < COUNT; i++)
        numbers[i] = next_random(&seed);
    heap_sort();

    word checksum = 0;
    for (word i = 0; i < COUNT; i++)
        checksum = checksum * 31 + numbers[i];
    return checksum;
}
