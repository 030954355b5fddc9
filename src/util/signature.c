#include "util/signature.h"

#include <string.h>

static bool is_operator(const char *name)
{
    static const char word[] = "operator";
    return strncmp(name, word, strlen(word)) == 0 && name[strlen(word)] &&
           strchr(" !%&(*+,-/<=>[^|~\"", name[strlen(word)]);
}

/* The first separator outside all brackets, before `end` and before any operator's own signs. */
static const char *find_outside_brackets(const char *at, const char *end, const char *separator)
{
    for (size_t depth = 0; at < end && (depth || !is_operator(at)); at++) {
        if (!depth && strncmp(at, separator, strlen(separator)) == 0)
            return at;
        if (strchr("<([{", *at))
            depth++;
        else if (depth && strchr(">)]}", *at))
            depth--;
    }
    return NULL;
}

/* NULL if there are none. Only qualifiers may follow them, and no blank stands before them. */
static const char *find_parameters(const char *text)
{
    const char *at = strrchr(text, ')');
    if (!at || strstr(at, "::"))
        return NULL;
    for (size_t depth = 0; at > text; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth)
            return at[-1] == ' ' ? NULL : at;
    }
    return NULL;
}

struct signature jitsym__signature_split(const char *text)
{
    const char *parameters = find_parameters(text);
    const char *end = parameters ? parameters : text + strlen(text);
    const char *name = text;
    /* Only a template's name comes with its result's type. */
    for (const char *blank;
         parameters && end[-1] == '>' && (blank = find_outside_brackets(name, end, " "));)
        name = blank + 1;
    return (struct signature){name, end - name, parameters || strstr(text, "::")};
}

const char *jitsym__signature_without_scope(const char *name)
{
    const char *separator = find_outside_brackets(name, name + strlen(name), "::");
    return separator && separator[2] ? separator + 2 : NULL;
}
