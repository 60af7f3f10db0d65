#include "model/handlers/handlers.h"

static const Handler *const tables[] = {
    scheduler_handlers, lifetime_handlers, statedump_handlers, syscall_handlers,
    interrupt_handlers, block_handlers,    power_handlers,     function_handlers,
};

static char *match_pattern(const char *pattern, const char *name)
{
    const size_t start = strcspn(pattern, "*(");
    if (strncmp(pattern, name, start) != 0)
        return NULL;
    if (pattern[start] == '\0')
        return name[start] ? NULL : g_strdup("");
    const char *suffix = pattern[start] == '*' ? pattern + start + 1 : strchr(pattern, ')') + 1;
    if (strlen(name) <= start + strlen(suffix) || !g_str_has_suffix(name, suffix))
        return NULL;
    const size_t length = strlen(name) - start - strlen(suffix);
    if (pattern[start] == '(' && (pattern + start + length + 2 != suffix ||
                                  strncmp(pattern + start + 1, name + start, length) != 0))
        return NULL;
    return g_strndup(name + start, length);
}

/* The subject, if one of the patterns fits; NULL if none does. */
static char *match_name(const char *patterns, const char *name)
{
    g_auto(GStrv) each = g_strsplit(patterns, "|", -1);
    char *subject = NULL;
    for (char **pattern = each; *pattern && !subject; pattern++)
        subject = match_pattern(*pattern, name);
    return subject;
}

/* The last field of the name wins, as the payload comes after the context. */
static int16_t find_field(const ClassSpec *spec, const char *wanted)
{
    const size_t marks = strspn(wanted, "?$*");
    const bool text = memchr(wanted, '$', marks) != NULL;
    const bool any_kind = memchr(wanted, '*', marks) != NULL;
    g_auto(GStrv) names = g_strsplit(wanted + marks, "|", -1);
    for (char **name = names; *name; name++)
        for (int i = (int)spec->field_count - 1; i >= 0; i--)
            if (g_str_equal(spec->fields[i].name, *name) &&
                (any_kind || field_is_text(spec->fields[i].kind) == text))
                return (int16_t)i;
    return -1;
}

static bool bind_fields(Binding *binding, const Handler *handler, const ClassSpec *spec)
{
    for (int i = 0; i < MAX_ARGUMENTS; i++) {
        const char *wanted = handler->fields[i];
        binding->positions[i] = -1;
        if (!wanted)
            continue;
        const int16_t position = find_field(spec, wanted);
        if (position < 0 && wanted[0] != '?')
            return false;
        binding->positions[i] = position;
        binding->is_text[i] = position >= 0 && field_is_text(spec->fields[position].kind);
    }
    return true;
}

void binding_init(Binding *binding, Builder *builder, const ClassSpec *spec)
{
    *binding = (Binding){.dialect = spec->dialect, .tracer_version = spec->tracer_version};
    binding->name_position = find_field(spec, "$ctx.procname");
    state_decoder_init(&binding->states, spec);
    /* perf puts the subsystem in front: "sched:sched_switch". */
    const char *colon = spec->dialect == DIALECT_KERNEL ? strchr(spec->name, ':') : NULL;
    const char *name = colon ? colon + 1 : spec->name;
    for (size_t table = 0; table < G_N_ELEMENTS(tables); table++) {
        for (const Handler *handler = tables[table]; handler->events; handler++) {
            const uint32_t dialects =
                handler->dialects ? handler->dialects : DIALECT_LTTNG | DIALECT_KERNEL;
            g_autofree char *subject =
                dialects & spec->dialect ? match_name(handler->events, name) : NULL;
            if (subject && bind_fields(binding, handler, spec)) {
                binding->handler = handler;
                binding->subject = builder_intern(builder, subject);
                return;
            }
        }
    }
}
