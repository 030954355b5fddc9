#include "tool/runtime/short_names.h"

#include "util/vector.h"

struct name_part {
    const char *start, *end;
};

static const char *after_prefix(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

/* The last word before `end`, where a word follows any of the separators. */
static struct name_part word_before(const char *name, const char *end, const char *separators)
{
    const char *start = end;
    while (start > name && !strchr(separators, start[-1]))
        start--;
    return (struct name_part){start, end};
}

/* The function with its class, if the name has a form that we know. */
static struct name_part qualified_name(const char *name)
{
    /* V8: "JS:*Queue.push /app/queue.js:7:5", where the mark tells the compiler. */
    static const char *const v8_kinds[] = {"JS:", "LazyCompile:", "Function:"};
    for (size_t i = 0; i < COUNT_OF(v8_kinds); i++) {
        const char *start = after_prefix(name, v8_kinds[i]);
        if (start)
            return (struct name_part){start + strspn(start, "~*^+"), strchrnul(start, ' ')};
    }
    /* CPython: "py::Queue.push:/app/queue.py". */
    const char *start = after_prefix(name, "py::");
    if (start)
        return (struct name_part){start, strchrnul(start, ':')};
    /* Erlang: "queue:push/2", which its perf map has after a dollar sign. */
    const char *colon = strchr(name, ':');
    const char *arity = colon ? strchr(colon, '/') : NULL;
    if (arity && arity[1] && !arity[1 + strspn(arity + 1, "0123456789")])
        return (struct name_part){colon + 1, arity};
    /* The JVM and .NET: "void app.Queue.push(int)" and "void [app] Queue::Push(int32)[Tier1]". */
    const char *parameters = strchr(name, '(');
    if (parameters && memchr(name, ' ', parameters - name))
        return word_before(name, parameters, " ");
    /* Wasmtime: "wasm[0]::function[7]::push". */
    if (after_prefix(name, "wasm[") && name[strlen(name) - 1] != ']')
        return word_before(name, strchr(name, '\0'), ":");
    return (struct name_part){name, name};
}

static void put_alias(struct buffer *out, struct name_part part)
{
    if (part.start >= part.end || memchr(part.start, '\n', part.end - part.start))
        return;
    put_bytes(out, part.start, part.end - part.start);
    put_u8(out, '\n');
}

void short_names_put(struct buffer *out, const char *name)
{
    struct name_part qualified = qualified_name(name);
    struct name_part last = word_before(qualified.start, qualified.end, ".:");
    put_alias(out, qualified);
    if (last.start != qualified.start)
        put_alias(out, last);
}
