/* Runs the script that is its argument with Duktape, and prints its last value. */
#include <duktape.h>
#include <stdio.h>
#include <sys/time.h>

/* Duktape seeds its sort with the time, and every run must take the same path. */
int gettimeofday(struct timeval *tv, void *tz)
{
    (void)tz;
    *tv = (struct timeval){.tv_sec = 1};
    return 0;
}

int main(int argc, char **argv)
{
    duk_context *context = duk_create_heap_default();
    if (argc != 2 || !context)
        return 2;
    int failed = duk_peval_string(context, argv[1]);
    puts(duk_safe_to_string(context, -1));
    duk_destroy_heap(context);
    return failed != 0;
}
