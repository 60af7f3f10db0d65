/* Births, names, execs and deaths, and what threads ask of each other on the way. */
#include "model/handlers/live.h"

enum { KTHREADD_TID = 2, CLONE_THREAD_FLAG = 0x10000 };

/* Up to three events announce one birth: task_newtask, perf's own record, and the fork. */
static ThreadId born(Builder *builder, const Event *event, ThreadId parent_id, int32_t tid)
{
    ThreadId id = identity_find(builder, tid);
    if (id >= THREAD_FIRST && live_thread(builder, id)->fresh)
        return id;
    id = identity_create(builder, tid);
    if (!id)
        return THREAD_NONE;
    Thread *child = model_thread(builder->model, id);
    LiveThread *live = live_thread(builder, id);
    if (parent_id >= THREAD_FIRST) {
        Thread *parent = model_thread(builder->model, parent_id);
        parent->child_count++;
        child->parent = parent_id;
        child->kernel = parent->tid == KTHREADD_TID;
        identity_set_name(builder, id, parent->name);
        live_add_mark(builder, parent_id, MARK_FORK, id, 0);

        /* The child starts inside the same call, and leaves it without having entered. */
        const ModeStack *modes = &live_thread(builder, parent_id)->modes;
        if (modes->depth > 0 && modes->frames[0].mode == MODE_SYSCALL) {
            live->modes = (ModeStack){.frames = {modes->frames[0]}, .depth = 1, .grounded = true};
            live_append(builder, &child->modes, event->time, MODE_SYSCALL,
                        modes->frames[0].subject << MODE_SHIFT | MODE_RESUMED);
        }
    }
    Event by_parent = *event;
    by_parent.thread = parent_id;
    wake_thread(builder, &by_parent, id, STEP_FORK);
    live->fresh = true;
    return id;
}

static ThreadId forking_thread(Builder *builder, int32_t tid, int32_t pid, StringId name)
{
    const ThreadId id = identity_get(builder, tid);
    identity_set_pid(builder, id, pid);
    identity_set_name(builder, id, name);
    return id;
}

static void on_lttng_fork(Builder *builder, const Event *event)
{
    enum { PARENT_TID, CHILD_TID, PARENT_PID, CHILD_PID, PARENT_NAME, NAME, VTIDS, NAMESPACE };
    const ThreadId parent =
        forking_thread(builder, arg_tid(event, PARENT_TID), arg_tid(event, PARENT_PID),
                       arg_text(event, PARENT_NAME));
    const ThreadId id = born(builder, event, parent, arg_tid(event, CHILD_TID));
    if (!id)
        return;
    identity_set_pid(builder, id, arg_tid(event, CHILD_PID));
    identity_set_name(builder, id, arg_text(event, NAME));

    /* "[636, 1]": the tid in each namespace, outermost first. */
    Thread *child = model_thread(builder->model, id);
    const char *innermost = strrchr(model_string(builder->model, arg_text(event, VTIDS)), ',');
    if (innermost) {
        child->vtid = (int32_t)g_ascii_strtoll(innermost + 1, NULL, 10);
        child->pid_namespace = (uint32_t)arg(event, NAMESPACE);
    }
}

static void on_kernel_fork(Builder *builder, const Event *event)
{
    enum { PARENT_TID, CHILD_TID, PARENT_NAME, NAME };
    const ThreadId parent =
        forking_thread(builder, arg_tid(event, PARENT_TID), TID_NONE, arg_text(event, PARENT_NAME));
    identity_set_name(builder, born(builder, event, parent, arg_tid(event, CHILD_TID)),
                      arg_text(event, NAME));
}

static void on_new_task(Builder *builder, const Event *event)
{
    enum { TID, FLAGS, NAME };
    const ThreadId id = born(builder, event, event->thread, arg_tid(event, TID));
    identity_set_name(builder, id, arg_text(event, NAME));
    if (!(arg(event, FLAGS) & CLONE_THREAD_FLAG))
        identity_set_pid(builder, id, arg_tid(event, TID));
    else if (id && event->thread >= THREAD_FIRST)
        model_thread(builder->model, id)->process =
            model_thread(builder->model, event->thread)->process;
}

static void on_fork_record(Builder *builder, const Event *event)
{
    enum { TID, PID, PARENT_TID, PARENT_PID };
    const ThreadId parent =
        forking_thread(builder, arg_tid(event, PARENT_TID), arg_tid(event, PARENT_PID), 0);
    identity_set_pid(builder, born(builder, event, parent, arg_tid(event, TID)),
                     arg_tid(event, PID));
}

static void on_rename(Builder *builder, const Event *event)
{
    enum { TID, NAME, PID };
    const ThreadId id = identity_on_cpu(builder, event->cpu, arg_tid(event, TID));
    identity_set_name(builder, id, arg_text(event, NAME));
    identity_set_pid(builder, id, arg_tid(event, PID));
}

static void on_exec(Builder *builder, const Event *event)
{
    enum { TID, FILE_NAME, OLD_TID };
    enum { NAME_LENGTH = 15 };
    const int32_t tid = arg_tid(event, TID);
    ThreadId id = identity_on_cpu(builder, event->cpu, tid);
    const ThreadId caller = identity_find(builder, arg_tid(event, OLD_TID));
    if (id >= THREAD_FIRST && caller >= THREAD_FIRST && caller != id &&
        model_thread(builder->model, id)->former_tid != arg_tid(event, OLD_TID)) {
        identity_swap_tids(builder, caller, id);
        id = caller;
    }
    if (id < THREAD_FIRST)
        return;
    identity_set_pid(builder, id, tid);
    model_thread(builder->model, id)->kernel = false;
    functions_unwind(builder, id, 0, USE_NONE);
    live_add_mark(builder, id, MARK_EXEC, THREAD_NONE, arg_text(event, FILE_NAME));

    g_autofree char *name =
        g_path_get_basename(model_string(builder->model, arg_text(event, FILE_NAME)));
    name[MIN(strlen(name), NAME_LENGTH)] = '\0';
    identity_set_name(builder, id, builder_intern(builder, name));
}

/* The thread runs on, and may be preempted, until its last switch. */
static void on_thread_exit(Builder *builder, const Event *event)
{
    enum { TID, NAME };
    const ThreadId id = identity_on_cpu(builder, event->cpu, arg_tid(event, TID));
    if (id < THREAD_FIRST || live_thread(builder, id)->exiting)
        return;
    live_thread(builder, id)->exiting = true;
    identity_set_name(builder, id, arg_text(event, NAME));
    live_add_mark(builder, id, MARK_EXIT, THREAD_NONE, 0);
}

static void on_free(Builder *builder, const Event *event)
{
    const ThreadId id = identity_find(builder, arg_tid(event, 0));
    if (id < THREAD_FIRST)
        return;
    /* Freeing waits for RCU, by when the tid may have been given out again. */
    LiveThread *live = live_thread(builder, id);
    if (live->state != STATE_ZOMBIE && live->tid_was_zombie) {
        live->tid_was_zombie = false;
        return;
    }
    live->freed = true;
    if (!model_thread(builder->model, id)->states.ended)
        state_end_life(builder, id);
}

static void on_wait_child(Builder *builder, const Event *event)
{
    live_add_mark(builder, event->thread, MARK_WAIT_CHILD, THREAD_NONE,
                  (uint32_t)MAX(arg_tid(event, 0), 0));
}

static void on_wait_task(Builder *builder, const Event *event)
{
    live_add_mark(builder, event->thread, MARK_WAIT_TASK, identity_find(builder, arg_tid(event, 0)),
                  0);
}

static void on_kthread_stop(Builder *builder, const Event *event)
{
    const ThreadId id = identity_get(builder, arg_tid(event, 0));
    identity_set_name(builder, id, arg_text(event, 1));
    live_add_mark(builder, id, MARK_STOP_ASKED, event->thread, 0);
    if (id >= THREAD_FIRST)
        model_thread(builder->model, id)->kernel = true;
}

static void on_kthread_stopped(Builder *builder, const Event *event)
{
    live_add_mark(builder, event->thread, MARK_STOP_RETURNED, THREAD_NONE, (uint32_t)arg(event, 0));
}

static void on_signal(Builder *builder, const Event *event)
{
    enum { TID, SIGNAL };
    const ModeStack *modes = mode_stack(builder, event->cpu);
    const bool by_interrupt = event->context > CONTEXT_TASK ||
                              (modes->depth && modes->frames[modes->depth - 1].mode > MODE_TRAP);
    const int32_t tid = arg_tid(event, TID);
    const ThreadId known = identity_find(builder, tid);
    live_add_mark(builder, known ? known : identity_get(builder, tid), MARK_SIGNAL,
                  by_interrupt ? THREAD_IDLE : event->thread, (uint32_t)arg(event, SIGNAL));
}

const Handler lifetime_handlers[] = {
    {"sched_process_fork", on_lttng_fork,
     .fields = {"parent_tid", "child_tid", "?parent_pid", "?child_pid", "?$parent_comm",
                "?$child_comm", "?$vtids", "?child_ns_inum"},
     .features = FEATURE_FORK, .dialects = DIALECT_LTTNG},
    {"sched_process_fork", on_kernel_fork,
     .fields = {"parent_pid|pid", "child_pid", "?$parent_comm|comm", "?$child_comm"},
     .features = FEATURE_FORK, .dialects = DIALECT_KERNEL},
    {"task_newtask", on_new_task, .fields = {"pid", "clone_flags", "?$comm"},
     .features = FEATURE_FORK},
    {"perf_fork", on_fork_record, .fields = {"tid", "pid", "ptid", "ppid"},
     .features = FEATURE_FORK},
    {"task_rename|perf_comm", on_rename, .fields = {"?tid|pid", "$newcomm|comm", "?tgid"},
     .without_cpu = true},
    {"sched_process_exec", on_exec, .fields = {"tid|pid", "$filename", "?old_tid|old_pid"}},
    {"sched_process_exit|perf_exit", on_thread_exit, .fields = {"tid|pid", "?$comm"}},
    {"sched_process_free", on_free, .fields = {"tid|pid"}, .features = FEATURE_FREE},
    {"sched_process_wait", on_wait_child, .fields = {"tid|pid"}},
    {"sched_wait_task", on_wait_task, .fields = {"tid|pid"}},
    {"sched_kthread_stop", on_kthread_stop, .fields = {"tid|pid", "?$comm"}},
    {"sched_kthread_stop_ret", on_kthread_stopped, .fields = {"ret"}},
    {"signal_generate|sched_signal_send", on_signal, .fields = {"pid|tid", "sig"}},
    {0},
};
