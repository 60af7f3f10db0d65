/* Turns what an event printed back into the fields that the kernel's binary formats have: by a
 * pattern for the events that the model handles, and as key=value pairs for the others. */
#pragma once

#include "import/text/scan.h"
#include "model/input.h"

enum { MAX_VALUES = 64 };

typedef struct {
    Scan name;
    FieldKind kind;
    uint64_t number;
    Scan text;
    bool plugin_letters; /* a state as libtraceevent's plugin prints it */
} Value;

typedef struct {
    uint32_t count;
    Value at[MAX_VALUES];
} Values;

/* One way in which an event is printed. */
typedef struct Form Form;

/* Form *, in the order to try them; empty for most events. */
GPtrArray *forms_new(const char *event);
bool form_match(const Form *form, Scan text, Values *values);
/* The name that the model knows the event by, or NULL if that is the printed one. */
const char *form_event(const Form *form);
/* How many of the values are the form's own. Any others are pairs that came after them. */
uint32_t form_value_count(const Form *form);

/* Adds "a=1 b=two words". False, adding nothing, if the text does not start so. */
bool fields_add_pairs(Scan text, Values *values);
/* Adds a system call's "fd: 3, buf: 7ffc10". False, adding nothing, if the text is not that. */
bool fields_add_arguments(Scan text, Values *values);
void fields_add_text(const char *name, Scan text, Values *values);
