#include "guest.h"

int main(void)
{
    word checksum = 0;
    print_result("primes below 2000000: ", count_primes(2000000));
    for (word seed = 1; seed <= 20; seed++)
        checksum ^= sort_random_numbers(seed);
    print_result("checksum of sorted numbers: ", checksum);
    print_result("longest Collatz chain below 500000: ", longest_collatz_chain(500000));
    return 0;
}
