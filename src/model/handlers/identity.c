#include "model/handlers/live.h"

static ThreadId *recent_slot(Builder *builder, int32_t tid)
{
    return &builder->recent_tids[(uint32_t)tid % G_N_ELEMENTS(builder->recent_tids)];
}

ThreadId identity_find(Builder *builder, int32_t tid)
{
    if (tid <= 0)
        return tid == 0 ? THREAD_IDLE : THREAD_NONE;
    ThreadId *recent = recent_slot(builder, tid);
    if (model_thread(builder->model, *recent)->tid != tid)
        *recent = GPOINTER_TO_UINT(g_hash_table_lookup(builder->tids, GINT_TO_POINTER(tid)));
    return model_thread(builder->model, *recent)->tid == tid ? *recent : THREAD_NONE;
}

void identity_set_tid(Builder *builder, ThreadId id, int32_t tid)
{
    model_thread(builder->model, id)->tid = tid;
    g_hash_table_insert(builder->tids, GINT_TO_POINTER(tid), GUINT_TO_POINTER(id));
    *recent_slot(builder, tid) = id;
}

static uint32_t add_process(Builder *builder, int32_t pid, ThreadId leader)
{
    Process *process = VEC_ADD(builder->arena, &builder->model->processes, Process);
    process->pid = pid;
    process->leader = leader;
    return builder->model->processes.count - 1;
}

static ThreadId add_thread(Builder *builder, int32_t tid, Time since)
{
    Model *model = builder->model;
    const ThreadId id = model->threads.count;
    const ThreadId predecessor = identity_find(builder, tid);
    const bool unfreed = predecessor && !model_thread(model, predecessor)->states.ended;
    if (unfreed)
        state_end_life(builder, predecessor);
    /* The pid is free again too, or it would not have been given out. */
    if (predecessor || since == builder->now)
        g_hash_table_remove(builder->pids, GINT_TO_POINTER(tid));

    Thread *thread = VEC_ADD(builder->arena, &model->threads, Thread);
    thread->former_tid = thread->vtid = TID_NONE;
    thread->first_active = TIME_NONE;
    thread->process = add_process(builder, TID_NONE, id);
    identity_set_tid(builder, id, tid);
    live_append(builder, &thread->states, since, STATE_UNKNOWN, 0);
    const LiveThread live = {.since = since,
                             .cpu = CPU_NONE,
                             .priority = PRIORITY_NONE,
                             .own_priority = PRIORITY_NONE,
                             .tid_was_zombie =
                                 predecessor && !live_thread(builder, predecessor)->freed};
    g_array_append_val(builder->threads, live);
    return id;
}

ThreadId identity_create(Builder *builder, int32_t tid)
{
    return tid > 0 ? add_thread(builder, tid, builder->now) : THREAD_NONE;
}

/* A thread that has made its last switch never comes back: the tid has a new owner. */
ThreadId identity_get(Builder *builder, int32_t tid)
{
    const ThreadId id = identity_find(builder, tid);
    if (tid <= 0 || (id && live_thread(builder, id)->state != STATE_ZOMBIE))
        return id;
    return add_thread(builder, tid, id ? builder->now : builder->origin);
}

void identity_swap_tids(Builder *builder, ThreadId caller, ThreadId leader)
{
    Thread *thread = model_thread(builder->model, caller);
    Thread *old_leader = model_thread(builder->model, leader);
    thread->former_tid = thread->tid;
    old_leader->former_tid = old_leader->tid;
    identity_set_tid(builder, caller, old_leader->former_tid);
    identity_set_tid(builder, leader, thread->former_tid);
    identity_set_pid(builder, leader, thread->tid);
    identity_set_pid(builder, caller, thread->tid);
}

/* An exec from a thread gives it the dying leader's tid well before sched_process_exec says so. */
static bool may_take_tid(const Builder *builder, ThreadId caller, ThreadId leader)
{
    const Thread *thread = model_thread(builder->model, caller);
    const Thread *old_leader = model_thread(builder->model, leader);
    const int32_t pid = thread_pid(builder->model, thread);
    return live_thread(builder, leader)->exiting && !live_thread(builder, caller)->exiting &&
           old_leader->former_tid == TID_NONE &&
           (pid == old_leader->tid || (pid == TID_NONE && thread->parent == leader));
}

ThreadId identity_on_cpu(Builder *builder, uint32_t cpu, int32_t tid)
{
    const ThreadId current = cpu == CPU_NONE ? THREAD_NONE : live_cpu(builder, cpu)->current;
    if (tid == TID_NONE || (current && model_thread(builder->model, current)->tid == tid))
        return current;
    const ThreadId named = identity_find(builder, tid);
    if (current >= THREAD_FIRST && named >= THREAD_FIRST) {
        const bool is_caller = may_take_tid(builder, current, named);
        if (is_caller || may_take_tid(builder, named, current)) {
            identity_swap_tids(builder, is_caller ? current : named, is_caller ? named : current);
            return current;
        }
    }
    return named ? named : identity_get(builder, tid);
}

void identity_set_pid(Builder *builder, ThreadId id, int32_t pid)
{
    Model *model = builder->model;
    Thread *thread = model_thread(model, id);
    if (id < THREAD_FIRST || pid <= 0)
        return;
    if (thread_pid(model, thread) == TID_NONE) {
        const uint32_t known =
            GPOINTER_TO_UINT(g_hash_table_lookup(builder->pids, GINT_TO_POINTER(pid)));
        if (known) {
            thread->process = known;
        } else {
            model_process(model, thread->process)->pid = pid;
            g_hash_table_insert(builder->pids, GINT_TO_POINTER(pid),
                                GUINT_TO_POINTER(thread->process));
        }
    }
    if (thread->tid == thread_pid(model, thread))
        model_process(model, thread->process)->leader = id;
}

void identity_set_name(Builder *builder, ThreadId id, StringId name)
{
    Thread *thread = model_thread(builder->model, id);
    if (id < THREAD_FIRST || name == 0 || name == thread->name)
        return;
    thread->name = name;
    *VEC_ADD(builder->arena, &thread->names, Naming) = (Naming){builder->now, name};
}
