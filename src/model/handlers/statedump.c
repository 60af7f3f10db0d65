/* LTTng's list of what existed when recording began. It only fills in what is not yet known. */
#include "model/handlers/live.h"

enum { TYPE_KERNEL = 1, STATUS_ZOMBIE = 4, STATUS_WAITING = 5 };

static void set_inner_tid(Builder *builder, ThreadId id, int32_t vtid, int64_t pid_namespace)
{
    Thread *thread = model_thread(builder->model, id);
    if (id < THREAD_FIRST || vtid <= 0 || vtid == thread->tid || thread->vtid != TID_NONE)
        return;
    thread->vtid = vtid;
    thread->pid_namespace = (uint32_t)pid_namespace;
}

/* Unlike other events, the dump can name a thread that has already made its last switch. */
static ThreadId listed_thread(Builder *builder, int32_t tid)
{
    const ThreadId id = identity_find(builder, tid);
    return id ? id : identity_get(builder, tid);
}

/* The dump takes time, during which threads are given other parents: it can describe a loop. */
static void set_parent(const Model *model, ThreadId id, ThreadId parent)
{
    Thread *thread = model_thread(model, id);
    ThreadId ancestor = parent;
    while (thread->child_count > 0 && ancestor && ancestor != id)
        ancestor = model_thread(model, ancestor)->parent;
    if (thread->parent || parent < THREAD_FIRST || ancestor == id)
        return;
    thread->parent = parent;
    model_thread(model, parent)->child_count++;
}

static void on_process(Builder *builder, const Event *event)
{
    enum { TID, PID, PARENT, NAME, TYPE, STATUS, VTID, NAMESPACE };
    const ThreadId id = listed_thread(builder, arg_tid(event, TID));
    if (id < THREAD_FIRST)
        return;
    Thread *thread = model_thread(builder->model, id);
    identity_set_pid(builder, id, arg_tid(event, PID));
    if (!thread->name)
        identity_set_name(builder, id, arg_text(event, NAME));
    thread->kernel |= arg(event, TYPE) == TYPE_KERNEL;
    set_inner_tid(builder, id, arg_tid(event, VTID), arg(event, NAMESPACE));
    set_parent(builder->model, id, listed_thread(builder, arg_tid(event, PARENT)));

    /* A task that the dump calls runnable may as well be running, so that stays unknown. */
    if (live_thread(builder, id)->state != STATE_UNKNOWN || thread->first_active != TIME_NONE)
        return;
    if (arg(event, STATUS) == STATUS_WAITING)
        state_set(builder, id, STATE_SLEEPING, SLEEP_VAGUE, false);
    else if (arg(event, STATUS) == STATUS_ZOMBIE)
        state_set(builder, id, STATE_ZOMBIE, 0, false);
}

static void on_pid_namespace(Builder *builder, const Event *event)
{
    enum { TID, VTID, NAMESPACE };
    set_inner_tid(builder, identity_find(builder, arg_tid(event, TID)), arg_tid(event, VTID),
                  arg(event, NAMESPACE));
}

static void on_interrupt(Builder *builder, const Event *event)
{
    live_resource_id(builder, RESOURCE_IRQ, (uint32_t)arg(event, 0), arg_text(event, 1));
}

static void on_disk(Builder *builder, const Event *event)
{
    live_resource_id(builder, RESOURCE_DISK, (uint32_t)arg(event, 0), arg_text(event, 1));
}

static void on_start(Builder *builder, const Event *event)
{
    if (builder->model->state_dump.to == 0)
        builder->model->state_dump = (Range){event->time, event->time};
}

static void on_end(Builder *builder, const Event *event)
{
    Range *dump = &builder->model->state_dump;
    if (dump->from == dump->to)
        *dump = (Range){dump->to ? dump->from : builder->origin, event->time};
}

const Handler statedump_handlers[] = {
    {"lttng_statedump_process_state", on_process,
     .fields = {"tid", "?pid", "?ppid", "?$name", "?type", "?status", "?vtid", "?ns_inum"}},
    {"lttng_statedump_process_pid_ns", on_pid_namespace, .fields = {"tid", "vtid", "?ns_inum"}},
    {"lttng_statedump_interrupt", on_interrupt, .fields = {"irq", "$action|name"}},
    {"lttng_statedump_block_device", on_disk, .fields = {"dev", "$diskname"}},
    {"lttng_statedump_start", on_start, .dialects = DIALECT_LTTNG},
    {"lttng_statedump_end", on_end, .dialects = DIALECT_LTTNG},
    {0},
};
