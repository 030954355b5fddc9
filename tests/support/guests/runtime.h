/* What a test guest needs without a C library. Its main() prints NAME=NUMBER lines. */
#ifndef RUNTIME_H
#define RUNTIME_H

#ifdef __cplusplus
extern "C" {
#endif

int main(void);
void report(const char *name, unsigned long number);

#ifdef __cplusplus
}
#endif

#endif
