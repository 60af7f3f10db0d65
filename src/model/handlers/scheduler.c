/* Switches, wake-ups, migrations, priorities and the scheduler's own accounts. */
#include "model/handlers/live.h"

static void count_switch(Builder *builder, const Event *event)
{
    model_cpu(builder->model, event->cpu)->switches += !builder->warming;
}

static void on_switch(Builder *builder, const Event *event)
{
    enum { PREV_TID, PREV_STATE, NEXT_TID, PREV_NAME, PREV_PRIORITY, NEXT_NAME, NEXT_PRIORITY };
    const TaskState left =
        event->binding->is_text[PREV_STATE]
            ? task_state_from_letters(model_string(builder->model, arg_text(event, PREV_STATE)))
            : task_state_from_number(&event->binding->states, (uint64_t)arg(event, PREV_STATE));
    count_switch(builder, event);
    ThreadId prev = identity_on_cpu(builder, event->cpu, arg_tid(event, PREV_TID));
    if (live_thread(builder, prev)->state == STATE_ZOMBIE)
        prev = identity_get(builder, arg_tid(event, PREV_TID));
    if (prev == THREAD_NONE)
        return;
    state_claim_cpu(builder, event->cpu, prev);
    identity_set_name(builder, prev, arg_text(event, PREV_NAME));
    state_set_priority(builder, prev, arg_priority(event, PREV_PRIORITY), false);

    const ThreadId next = identity_get(builder, arg_tid(event, NEXT_TID));
    state_switch(builder, event->cpu, left, next);
    identity_set_name(builder, next, arg_text(event, NEXT_NAME));
    state_set_priority(builder, next, arg_priority(event, NEXT_PRIORITY), false);
}

/* perf's --switch-events: a record on each side of a switch, with no state but "preempted". */
static void on_switch_record(Builder *builder, const Event *event)
{
    enum { OUT, PREEMPTED, OTHER_TID };
    const LiveThread *self = live_thread(builder, event->thread);
    if (arg(event, OUT))
        count_switch(builder, event);
    if (event->thread == THREAD_NONE || self->state == STATE_ZOMBIE)
        return;
    if (!arg(event, OUT)) {
        if (live_cpu(builder, event->cpu)->current != event->thread)
            state_switch_in(builder, event->cpu, event->thread);
        return;
    }
    const TaskState left = arg(event, PREEMPTED) ? (TaskState){STATE_PREEMPTED, 0}
                           : self->exiting       ? (TaskState){STATE_ZOMBIE, SLEEP_EXITED}
                                                 : (TaskState){STATE_SLEEPING, SLEEP_VAGUE};
    state_claim_cpu(builder, event->cpu, event->thread);
    state_switch(builder, event->cpu, left, identity_get(builder, arg_tid(event, OTHER_TID)));
}

enum { WAKE_TID, WAKE_NAME, WAKE_PRIORITY, WAKE_CPU, WAKE_SUCCESS };

static ThreadId woken_thread(Builder *builder, const Event *event)
{
    const ThreadId id = identity_get(builder, arg_tid(event, WAKE_TID));
    if (id < THREAD_FIRST || !arg_or(event, WAKE_SUCCESS, 1))
        return THREAD_NONE;
    identity_set_name(builder, id, arg_text(event, WAKE_NAME));
    return id;
}

/* Before 2.8, LTTng's wake-ups have the kernel's priority although its switches do not. */
static void note_woken_priority(Builder *builder, const Event *event, ThreadId id)
{
    const Binding *binding = event->binding;
    if (binding->dialect != DIALECT_LTTNG || binding->tracer_version == 0 ||
        binding->tracer_version >= KERNEL_VERSION(2, 8, 0))
        state_set_priority(builder, id, arg_priority(event, WAKE_PRIORITY), false);
}

static void wake_at_step(Builder *builder, const Event *event, WakeStep step)
{
    const ThreadId id = woken_thread(builder, event);
    if (!id)
        return;
    state_set_place(builder, id, arg_cpu(event, WAKE_CPU));
    wake_thread(builder, event, id, step);
    note_woken_priority(builder, event, id);
}

static void on_waking(Builder *builder, const Event *event)
{
    wake_at_step(builder, event, STEP_WAKING);
}

static void on_wakeup(Builder *builder, const Event *event)
{
    wake_at_step(builder, event, STEP_WAKEUP);
}

/* The fork made it runnable in case this event was not recorded; its wait starts here. */
static void on_wakeup_new(Builder *builder, const Event *event)
{
    ThreadId id = identity_find(builder, arg_tid(event, WAKE_TID));
    if (id < THREAD_FIRST || live_thread(builder, id)->state == STATE_ZOMBIE)
        id = identity_create(builder, arg_tid(event, WAKE_TID));
    if (!id)
        return;
    LiveThread *live = live_thread(builder, id);
    Thread *thread = model_thread(builder->model, id);
    if (live->fresh && track_count(&thread->states) == 1) {
        track_restart(&thread->states, MAX(event->time, builder->model->start));
        live->since = thread->first_active = event->time;
    }
    live->fresh = false;
    wake_at_step(builder, event, STEP_FORK);
}

static void on_migrate(Builder *builder, const Event *event)
{
    enum { TID, FROM, TO, NAME };
    const ThreadId id = identity_get(builder, arg_tid(event, TID));
    identity_set_name(builder, id, arg_text(event, NAME));
    if (live_thread(builder, id)->cpu == CPU_NONE && !live_thread(builder, id)->fresh)
        state_set_place(builder, id, arg_cpu(event, FROM));
    state_set_place(builder, id, arg_cpu(event, TO));
}

static void on_priority_inheritance(Builder *builder, const Event *event)
{
    enum { TID, OLD, NEW };
    const ThreadId id = identity_get(builder, arg_tid(event, TID));
    LiveThread *live = live_thread(builder, id);
    const int old = arg_priority(event, OLD);
    int new = arg_priority(event, NEW);
    if (live->priority == PRIORITY_NONE)
        state_set_priority(builder, id, old, false);
    const int own = live->own_priority != PRIORITY_NONE ? live->own_priority : old;
    /* LTTng repeats the boosted priority when a boost ends. */
    if (new == old && event->binding->dialect == DIALECT_LTTNG)
        new = own;
    const bool boosted = new != PRIORITY_NONE &&new < own;
    state_set_priority(builder, id, new, boosted);
    live->own_priority = (int16_t)(boosted ? own : PRIORITY_NONE);
}

static void on_account(Builder *builder, const Event *event)
{
    enum { TID, AMOUNT };
    static const char *const names[ACCOUNT_COUNT] = {"runtime", "wait", "sleep", "blocked",
                                                     "iowait"};
    Binding *binding = event->binding;
    for (uint32_t i = 0; i < ACCOUNT_COUNT && !binding->memo; i++)
        if (g_str_equal(model_string(builder->model, binding->subject), names[i]))
            binding->memo = i + 1;
    const ThreadId id = identity_find(builder, arg_tid(event, TID));
    if (id < THREAD_FIRST || !binding->memo || builder->warming)
        return;
    Time *sum = &model_thread(builder->model, id)->accounts[binding->memo - 1];
    *sum += CLAMP(arg(event, AMOUNT), 0, TIME_MAX - *sum);
    if (binding->memo - 1 != ACCOUNT_IOWAIT)
        return;
    /* It comes after sched_waking and before sched_wakeup. */
    LiveThread *live = live_thread(builder, id);
    if (live->state == STATE_WOKEN && live->last_wakeup)
        VEC_AT(&builder->model->wakeups, Wakeup, live->last_wakeup - 1)->iowait = true;
    else
        live->iowait = true;
}

#define WAKE_FIELDS "tid|pid", "?$comm", "?prio", "?target_cpu", "?success"

const Handler scheduler_handlers[] = {
    {"sched_switch", on_switch,
     .fields = {"prev_tid|prev_pid", "*prev_state", "next_tid|next_pid", "?$prev_comm",
                "?prev_prio", "?$next_comm", "?next_prio"},
     .features = FEATURE_SWITCH | FEATURE_STATES},
    {"perf_switch", on_switch_record, .fields = {"out", "preempted", "?other_tid"},
     .features = FEATURE_SWITCH},
    {"sched_waking", on_waking, .fields = {WAKE_FIELDS}, .features = FEATURE_WAKING},
    {"sched_wakeup", on_wakeup, .fields = {WAKE_FIELDS}, .features = FEATURE_WAKEUP},
    {"sched_wakeup_new", on_wakeup_new, .fields = {WAKE_FIELDS}},
    {"sched_migrate_task", on_migrate, .fields = {"tid|pid", "orig_cpu", "dest_cpu", "?$comm"},
     .features = FEATURE_MIGRATE},
    {"sched_pi_setprio", on_priority_inheritance, .fields = {"tid|pid", "oldprio", "newprio"}},
    {"sched_stat_*", on_account, .fields = {"tid|pid", "delay|runtime"},
     .features = FEATURE_ACCOUNTS},
    {0},
};
