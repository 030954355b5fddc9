#include "guest.h"

static int is_prime(word number)
{
    for (word divisor = 3; divisor * divisor <= number; divisor += 2) {
        if (number % divisor == 0)
            return 0;
    }
    return 1;
}

word count_primes(word limit)
{
    word count = 1;
    for (word number = 3; number < limit; number += 2)
        count += is_prime(number);
    return count;
}

static word collatz_step(word number)
{
    if (number % 2)
        return 3 * number + 1;
    return number / 2;
}

word longest_collatz_chain(word limit)
{
    word longest = 0;
    for (word start = 1; start < limit; start++) {
        word length = 1;
        for (word number = start; number != 1; number = collatz_step(number))
            length++;
        if (length > longest)
            longest = length;
    }
    return longest;
}
