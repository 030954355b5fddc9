/* Runs the script that is its argument with Duktape, and prints its last value. */
#include <duktape.h>
#include <stdio.h>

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
