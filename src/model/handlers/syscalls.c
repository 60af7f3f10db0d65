/* System calls, by name or by number. */
#include "model/handlers/live.h"
#include "model/handlers/syscall_names.h"

#include <inttypes.h>

static void on_named_entry(Builder *builder, const Event *event)
{
    mode_enter(builder, event, MODE_SYSCALL, event->binding->subject);
}

static void enter_by_number(Builder *builder, const Event *event, bool compat)
{
    const int64_t number = arg(event, 0);
    Pair *known = pairs_get(builder->syscall_names, (uint64_t)number, compat);
    if (known->value[0] == 0) {
        const Model *model = builder->model;
        const char *machine = model_string(model, model->info[INFO_MACHINE]);
        const char *release = model_string(model, model->info[INFO_KERNEL]);
        const char *name = compat ? NULL : syscall_name(*machine ? machine : release, number);
        g_autofree char *plain = g_strdup_printf("syscall_%" PRId64, number);
        known->value[0] = builder_intern(builder, name ? name : plain);
    }
    mode_enter(builder, event, MODE_SYSCALL, (uint32_t)known->value[0]);
}

static void on_numbered_entry(Builder *builder, const Event *event)
{
    enter_by_number(builder, event, false);
}

/* A 32-bit program's numbers are not the machine's. */
static void on_compat_numbered_entry(Builder *builder, const Event *event)
{
    enter_by_number(builder, event, true);
}

static void on_syscall_exit(Builder *builder, const Event *event)
{
    mode_leave(builder, event, MODE_SYSCALL, INDEX_NONE);
}

const Handler syscall_handlers[] = {
    {"syscall_entry_unknown|sys_unknown|sys_enter", on_numbered_entry, .fields = {"id"},
     .features = FEATURE_SYSCALL},
    {"compat_syscall_entry_unknown|compat_sys_unknown", on_compat_numbered_entry, .fields = {"id"},
     .features = FEATURE_SYSCALL},
    {"syscall_exit_*|compat_syscall_exit_*|exit_syscall", on_syscall_exit,
     .dialects = DIALECT_LTTNG},
    {"syscall_entry_*|compat_syscall_entry_*|sys_*|compat_sys_*", on_named_entry,
     .features = FEATURE_SYSCALL, .dialects = DIALECT_LTTNG},
    {"sys_exit_*|sys_exit", on_syscall_exit, .dialects = DIALECT_KERNEL},
    {"sys_enter_*", on_named_entry, .features = FEATURE_SYSCALL, .dialects = DIALECT_KERNEL},
    {0},
};
