#include "model/handlers/live.h"

enum { SOFTIRQ_NET_TX = 2, SOFTIRQ_NET_RX = 3, SOFTIRQ_BLOCK = 4 };

static void blame_interrupt(const Builder *builder, const Event *event, const Frame *frame,
                            Wakeup *wakeup)
{
    const Resource *resource = model_resource(builder->model, frame->subject);
    const uint32_t vector = frame->mode == MODE_SOFTIRQ ? resource->number : INDEX_NONE;
    if (frame->completed_io) {
        wakeup->cause = WAKE_DISK;
        wakeup->source = live_cpu(builder, event->cpu)->last_disk;
    } else if (resource->timer || vector == SOFTIRQ_BLOCK) {
        wakeup->cause = resource->timer ? WAKE_TIMER : WAKE_DISK;
    } else {
        wakeup->cause =
            vector == SOFTIRQ_NET_TX || vector == SOFTIRQ_NET_RX ? WAKE_NETWORK : WAKE_IRQ;
        wakeup->source = frame->subject;
    }
}

static void find_cause(const Builder *builder, const Event *event, Wakeup *wakeup)
{
    const LiveCpu *cpu = live_cpu(builder, event->cpu);
    const ModeStack *stack = mode_stack(builder, event->cpu);
    const Frame *top = stack->depth ? &stack->frames[stack->depth - 1] : NULL;
    /* The event's flags outrank the stack, which lacks any interrupt that was not recorded. */
    const bool in_recorded_interrupt = top && top->mode >= MODE_SOFTIRQ &&
                                       !(event->context == CONTEXT_IRQ && top->mode != MODE_IRQ);
    if (cpu->in_timer) {
        wakeup->cause = WAKE_TIMER;
        wakeup->source = cpu->timer - 1;
        if (cpu->timer)
            VEC_AT(&builder->model->spans[SPAN_TIMER], Span, cpu->timer - 1)->thread =
                wakeup->thread;
    } else if (in_recorded_interrupt) {
        blame_interrupt(builder, event, top, wakeup);
    } else if (event->context > CONTEXT_TASK || event->thread == THREAD_IDLE) {
        wakeup->cause = WAKE_INTERRUPT;
    } else {
        wakeup->cause = event->context == CONTEXT_TASK ? WAKE_THREAD : WAKE_UNSURE;
    }
}

static void begin_wakeup(Builder *builder, const Event *event, ThreadId id, WakeStep step)
{
    Vec *wakeups = &builder->model->wakeups;
    LiveThread *live = live_thread(builder, id);
    live->waking = INDEX_NONE;
    if (builder->warming || wakeups->count + 1 >= TRACK_DETAIL_LIMIT >> DETAIL_SHIFT)
        return;
    Wakeup *wakeup = VEC_ADD(builder->arena, wakeups, Wakeup);
    *wakeup = (Wakeup){.time = event->time,
                       .thread = id,
                       .waker = event->thread,
                       .source = INDEX_NONE,
                       .cpu = (uint16_t)event->cpu,
                       .cause = WAKE_FORK};
    if (step != STEP_FORK)
        find_cause(builder, event, wakeup);
    live->waking = wakeups->count;
}

void wake_take_effect(Builder *builder, ThreadId id, bool switched_out)
{
    LiveThread *live = live_thread(builder, id);
    live->last_wakeup = live->waking == INDEX_NONE ? 0 : live->waking;
    if (live->last_wakeup) {
        Wakeup *wakeup = VEC_AT(&builder->model->wakeups, Wakeup, live->last_wakeup - 1);
        wakeup->effective = true;
        wakeup->iowait = live->iowait;
    }
    live->woken_blindly = live->state == STATE_UNKNOWN;
    state_set(builder, id, STATE_WOKEN, live->last_wakeup, switched_out);
    live->waking = 0;
    live->iowait = false;
}

static void take_back_effect(Builder *builder, const LiveThread *live)
{
    if (live->last_wakeup)
        VEC_AT(&builder->model->wakeups, Wakeup, live->last_wakeup - 1)->effective = false;
}

void wake_found_running(Builder *builder, ThreadId id)
{
    LiveThread *live = live_thread(builder, id);
    if (!wake_is_unproven(live))
        return;
    take_back_effect(builder, live);
    if (live->wakeup_due)
        live->waking = live->last_wakeup ? live->last_wakeup : INDEX_NONE;
}

/* A thread has to run before it can be woken again, so it was not waiting all this time. */
static void doubt_wait(Builder *builder, const Event *event, ThreadId id)
{
    LiveThread *live = live_thread(builder, id);
    if (live->raced.state) {
        /* The first wake-up had ended before the switch, and the thread did sleep. */
        take_back_effect(builder, live);
        live->sleep_flags = live->raced.flags;
        state_revise(builder, id, live->raced.state, live->raced.flags);
        return;
    }
    if (!live->woken_blindly && model_has(builder->model, FEATURE_SWITCH))
        live_anomaly(builder, ANOMALY_WRONG_THREAD, event->cpu);
    state_revise(builder, id, STATE_UNKNOWN, 0);
}

void wake_thread(Builder *builder, const Event *event, ThreadId id, WakeStep step)
{
    LiveThread *live = live_thread(builder, id);
    const bool first_step =
        step == (model_has(builder->model, FEATURE_WAKING) ? STEP_WAKING : STEP_WAKEUP);
    /* After a hole this proves a sleep, unless it may be running on a CPU that lost events. */
    const bool slept = first_step && builder->lost_cpus == 0 && state_is_asleep(live->state);
    state_mind_holes(builder, id, slept ? STATE_SLEEPING : STATE_UNKNOWN);
    if (first_step && live->state == STATE_WOKEN)
        doubt_wait(builder, event, id);
    live->raced.state = 0;
    live->wakeup_due = step == STEP_WAKING;

    if (live->state == STATE_RUNNING || state_is_runnable(live->state)) {
        /* Only a waker on another CPU can race with the thread's going to sleep. */
        if (step == STEP_WAKING && live->state == STATE_RUNNING && live->cpu != event->cpu)
            begin_wakeup(builder, event, id, step);
        else
            live->waking = 0;
        return;
    }
    begin_wakeup(builder, event, id, step);
    wake_take_effect(builder, id, false);
    live->woken_blindly &= step != STEP_FORK;
}
