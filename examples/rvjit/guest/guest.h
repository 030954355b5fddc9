/* A guest worth profiling: three small workloads, and the little runtime that they need. */
#ifndef GUEST_H
#define GUEST_H

typedef unsigned long word;

void print_result(const char *label, word value);

word count_primes(word limit);
word sort_random_numbers(word seed);
word longest_collatz_chain(word limit);

int main(void);

#endif
