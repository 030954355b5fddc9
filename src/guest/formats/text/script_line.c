#include "guest/formats/text/script_line.h"

#include "guest/formats/text/radix.h"

#include <ctype.h>
#include <errno.h>

#define EXPECTED_ASSIGNMENT "expected NAME = 0xADDRESS;"
#define EXPECTED_ADDRESS                                                                           \
    "the value is neither a number, such as 0x80001000, nor a name plus a number"

/* Where the parts of a statement lie, up to its value. Nothing is cut out of the text yet. */
struct statement_head {
    char *name, *name_end;
    char *section, *section_end; /* NULL without one */
    char *value;
    bool is_wrapped;
};

static char *skip_blanks(const char *text)
{
    return (char *)text + strspn(text, BLANKS);
}

static size_t identifier_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_.$", text[length])))
        length++;
    return length;
}

/* If the text begins with one of the commands and a bracket, what follows that; or NULL. */
static char *enter_command(const char *text, const char *commands)
{
    size_t length = identifier_length(text);
    while (*commands && (word_length(commands) != length || memcmp(text, commands, length) != 0))
        commands = next_word(commands);
    const char *bracket = skip_blanks(text + length);
    return *commands && *bracket == '(' ? skip_blanks(bracket + 1) : NULL;
}

/* CodeWarrior's mangled names have almost any character, so a name ends only at a blank or "=". */
static bool parse_statement_head(const char *text, struct statement_head *head)
{
    char *wrapped = enter_command(text, "PROVIDE PROVIDE_HIDDEN HIDDEN");
    char *name = wrapped ? wrapped : (char *)text;
    bool is_quoted = *name == '"';
    name += is_quoted;
    char *end = name + strcspn(name, is_quoted ? "\"" : BLANKS "=;");
    char *equals = skip_blanks(end + (is_quoted && *end));
    if (end == name || *equals != '=' || (!is_quoted && strchr("+-*/|&", end[-1])))
        return false;
    char *value = skip_blanks(equals + 1);
    char *colon = value + identifier_length(value);
    *head = (struct statement_head){name, end, .value = value, .is_wrapped = wrapped};
    if (colon > value && *colon == ':') {
        head->section = value;
        head->section_end = colon;
        head->value = skip_blanks(colon + 1);
    }
    return true;
}

bool jitsym__script_line_is_assignment(const char *text)
{
    const char *comment_end = begins_with(text, "/*") ? strstr(text, "*/") : NULL;
    text = comment_end ? skip_blanks(comment_end + 2) : text;
    struct statement_head head;
    return !jitsym__text_file_is_comment(text) && parse_statement_head(text, &head) &&
           !isdigit((unsigned char)*head.name) &&
           (isdigit((unsigned char)*head.value) || enter_command(head.value, "ABSOLUTE"));
}

char *jitsym__script_line_cut_comments(char *text, bool *is_in_comment)
{
    if (!*is_in_comment && jitsym__text_file_is_comment(text))
        *text = '\0';
    for (char *at = text; *at; at++) {
        if (begins_with(at, *is_in_comment ? "*/" : "/*")) {
            *is_in_comment = !*is_in_comment;
            *at++ = ' ';
            *at = ' ';
        } else if (*is_in_comment) {
            *at = ' ';
        } else if (begins_with(at, "//") || (*at == '#' && at > text && is_blank(at[-1]))) {
            bool has_attributes = *at == '/';
            *at = '\0';
            return has_attributes ? skip_blanks(at + 2) : at;
        }
    }
    return text + strlen(text);
}

char *jitsym__script_line_take_number(const char *text, uint64_t *value)
{
    bool is_hex = text[0] == '0' && (text[1] | ' ') == 'x';
    if (!isdigit((unsigned char)text[0]) || (text[0] == '0' && isdigit((unsigned char)text[1])))
        return NULL;
    char *end;
    errno = 0;
    *value = strtoull(text, &end, is_hex ? 16 : 10);
    return errno || identifier_length(end) ? NULL : end;
}

/* To every reader of these files, 80001000 is decimal. Whoever typed it meant hex. */
static bool lacks_hex_prefix(const char *text)
{
    enum {
        SHORTEST_ADDRESS = 6
    };
    if (strspn(text, DECIMAL_DIGITS) < SHORTEST_ADDRESS)
        return false;
    return jitsym__radix_roughness(strtoull(text, NULL, 16)) <
           jitsym__radix_roughness(strtoull(text, NULL, 10));
}

/* Applies each "+ N", "- N" and "| N". Returns what follows them, or NULL. */
static char *take_further_terms(char *text, struct script_statement *statement)
{
    while (text && *(text = skip_blanks(text)) && strchr(statement->base ? "+-" : "+-|", *text)) {
        char operation = *text;
        uint64_t term = 0;
        text = jitsym__script_line_take_number(skip_blanks(text + 1), &term);
        if (operation == '|')
            statement->value |= term;
        else
            statement->value += operation == '+' ? term : -term;
    }
    return text;
}

/* Returns what follows so many closing brackets, or NULL. */
static char *leave_brackets(char *text, int count)
{
    for (; text && count; count--)
        text = *text == ')' ? skip_blanks(text + 1) : NULL;
    return text;
}

static const char *take_assignment(char **text, const struct statement_head *head,
                                   struct script_statement *statement)
{
    char *bracketed =
        *head->value == '(' ? skip_blanks(head->value + 1) : enter_command(head->value, "ABSOLUTE");
    char *value = bracketed ? bracketed : head->value;
    if (lacks_hex_prefix(value))
        return "ambiguous: an address without 0x is decimal, but this one seems to be hex; write "
               "it in hex with 0x";
    char *first_end = value + identifier_length(value);
    if (first_end > value && !isdigit((unsigned char)*value))
        statement->base = value;
    else if (!jitsym__script_line_take_number(value, &statement->value))
        return EXPECTED_ADDRESS;
    char *end = leave_brackets(take_further_terms(first_end, statement),
                               head->is_wrapped + (bracketed != NULL));
    if (!end || (*end && *end != ';'))
        return EXPECTED_ADDRESS;
    *text = end + strspn(end, BLANKS ";");
    *first_end = *head->name_end = '\0';
    if (head->section)
        *head->section_end = '\0';
    statement->name = head->name;
    statement->section = head->section;
    return NULL;
}

const char *jitsym__script_line_take(char **text, struct script_statement *statement)
{
    *statement = (struct script_statement){.is_provided = begins_with(*text, "PROVIDE")};
    char *arguments = enter_command(*text, "ENTRY EXTERN OUTPUT_ARCH OUTPUT_FORMAT");
    char *end = arguments ? strchr(arguments, ')') : NULL;
    if (end) {
        *text = end + 1 + strspn(end + 1, BLANKS ";");
        return NULL;
    }
    struct statement_head head;
    bool is_assignment = parse_statement_head(*text, &head);
    if (is_assignment && (*head.name != '.' || head.name_end > head.name + 1))
        return take_assignment(text, &head, statement);
    if (is_assignment || begins_with(*text, "SECTIONS") || begins_with(*text, "MEMORY") ||
        begins_with(*text, "INCLUDE"))
        return "only a linker can work out this script's addresses; load the linked program or "
               "its map";
    return EXPECTED_ASSIGNMENT;
}
