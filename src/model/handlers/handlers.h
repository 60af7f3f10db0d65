/* What a handler is: a function of one event, and a table row that names the event and the fields
 * it needs. Each class is bound to its row once, so no name is compared per event. */
#pragma once

#include "model/builder.h"
#include "model/handlers/task_state.h"

enum { MAX_ARGUMENTS = 8 };

typedef struct Binding Binding;

typedef struct {
    Time time;
    uint32_t cpu; /* or CPU_NONE, for the rows that allow it */
    Context context;
    ThreadId thread; /* that was running, as far as is known */
    Binding *binding;
    const uint64_t *values;
} Event;

typedef struct {
    /* Names, separated by '|'. What one '*' stands for, or what is in brackets, is the subject. */
    const char *events;
    void (*handle)(Builder *builder, const Event *event);
    /* Each is names separated by '|', after any of: '?' optional, '$' text, '*' text or number. */
    const char *fields[MAX_ARGUMENTS];
    uint32_t features;
    uint32_t dialects; /* 0 for both of the kernel's tracers */
    bool without_cpu;  /* it also handles events that do not say their CPU */
} Handler;

struct Binding {
    const Handler *handler; /* or NULL */
    Dialect dialect;
    uint32_t tracer_version;
    int16_t positions[MAX_ARGUMENTS]; /* -1 for an optional field that is absent */
    bool is_text[MAX_ARGUMENTS];
    int16_t name_position; /* of the running thread's name, if every event carries it */
    StringId subject;      /* such as a system call's name */
    uint32_t memo;         /* for the handler to keep what it looked up; 0 at first */
    StateDecoder states;
};

/* Each ends with an empty row. The first row that fits a class gets it. */
extern const Handler scheduler_handlers[];
extern const Handler lifetime_handlers[];
extern const Handler statedump_handlers[];
extern const Handler interrupt_handlers[];
extern const Handler syscall_handlers[];
extern const Handler block_handlers[];
extern const Handler power_handlers[];
extern const Handler function_handlers[];

void binding_init(Binding *binding, Builder *builder, const ClassSpec *spec);

static inline bool arg_given(const Event *event, int index)
{
    return event->binding->positions[index] >= 0;
}

static inline int64_t arg_or(const Event *event, int index, int64_t fallback)
{
    return arg_given(event, index) ? (int64_t)event->values[event->binding->positions[index]]
                                   : fallback;
}

static inline int64_t arg(const Event *event, int index)
{
    return arg_or(event, index, 0);
}

static inline StringId arg_text(const Event *event, int index)
{
    return (StringId)arg(event, index);
}

static inline int32_t arg_tid(const Event *event, int index)
{
    const int64_t tid = arg_or(event, index, TID_NONE);
    return tid < 0 || tid > INT32_MAX ? TID_NONE : (int32_t)tid;
}

/* As the kernel counts it; LTTng records it less 100. */
static inline int arg_priority(const Event *event, int index)
{
    enum { DEADLINE = -1, LOWEST = 139 };
    const int64_t priority = (int64_t)(int32_t)arg(event, index) +
                             (event->binding->dialect == DIALECT_LTTNG ? PRIORITY_FIRST_NORMAL : 0);
    return arg_given(event, index) && priority >= DEADLINE && priority <= LOWEST ? (int)priority
                                                                                 : PRIORITY_NONE;
}

static inline uint32_t arg_cpu(const Event *event, int index)
{
    const int64_t cpu = arg_or(event, index, -1);
    return cpu >= 0 && cpu < MAX_CPUS ? (uint32_t)cpu : CPU_NONE;
}
