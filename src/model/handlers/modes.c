#include "model/handlers/live.h"

static const SpanKind span_kinds[MODE_COUNT] = {
    [MODE_TRAP] = SPAN_TRAP, [MODE_SOFTIRQ] = SPAN_SOFTIRQ, [MODE_IRQ] = SPAN_IRQ};

ModeStack *mode_stack(const Builder *builder, uint32_t cpu)
{
    LiveCpu *live = live_cpu(builder, cpu);
    return live->current >= THREAD_FIRST ? &live_thread(builder, live->current)->modes
                                         : &live->modes;
}

static Frame top_of(const ModeStack *stack)
{
    if (stack->depth > 0)
        return stack->frames[stack->depth - 1];
    return (Frame){.mode = stack->grounded ? MODE_USER : MODE_UNKNOWN};
}

static void show_on_thread(Builder *builder, ThreadId id, Time time, bool resumed)
{
    if (id < THREAD_FIRST)
        return;
    const Frame top = top_of(&live_thread(builder, id)->modes);
    live_append(builder, &model_thread(builder->model, id)->modes, time, top.mode,
                top.subject << MODE_SHIFT | resumed);
}

static void show_on_cpu(Builder *builder, uint32_t cpu, bool resumed)
{
    const Frame top = top_of(mode_stack(builder, cpu));
    Track *modes = &model_cpu(builder->model, cpu)->modes;
    if (top.mode >= MODE_TRAP)
        live_append(builder, modes, builder->now, top.mode, top.subject << MODE_SHIFT | resumed);
    else
        live_change(builder, modes, builder->now, MODE_USER, 0);
}

static void count_use(Builder *builder, const Frame *frame, int change)
{
    if (frame->mode < MODE_TRAP)
        return;
    live_resource(builder, frame->subject)->active += (uint32_t)change;
    live_resource_changed(builder, frame->subject);
}

/* Returns whether a trap or an interrupt was among those dropped. */
static bool drop_to(Builder *builder, ModeStack *stack, unsigned depth)
{
    const bool on_cpu = stack->depth > depth && top_of(stack).mode >= MODE_TRAP;
    for (; stack->depth > depth; stack->depth--)
        count_use(builder, &stack->frames[stack->depth - 1], -1);
    return on_cpu;
}

/* Interrupts nest (a vector may run a handler); nothing else goes inside its like or above. */
static unsigned depth_for(const ModeStack *stack, Mode mode, uint32_t subject)
{
    unsigned depth = 0;
    while (depth < stack->depth && depth < MAX_MODES - 1 &&
           (stack->frames[depth].mode < mode || (mode == MODE_TRAP && depth == 0) ||
            (mode == MODE_IRQ && stack->frames[depth].subject != subject)))
        depth++;
    return depth;
}

void mode_enter(Builder *builder, const Event *event, Mode mode, uint32_t subject)
{
    ModeStack *stack = mode_stack(builder, event->cpu);
    const unsigned depth = depth_for(stack, mode, subject);
    const bool dropped = drop_to(builder, stack, depth);
    if (dropped)
        live_anomaly(builder, ANOMALY_NO_EXIT, event->cpu);
    Frame *frame = &stack->frames[stack->depth++];
    *frame = (Frame){.start = event->time, .subject = subject, .mode = (uint8_t)mode};
    stack->grounded |= mode == MODE_SYSCALL;
    count_use(builder, frame, +1);
    show_on_thread(builder, live_cpu(builder, event->cpu)->current, event->time, false);
    if (mode >= MODE_TRAP || dropped)
        show_on_cpu(builder, event->cpu, false);
}

void mode_leave(Builder *builder, const Event *event, Mode mode, uint32_t subject)
{
    ModeStack *stack = mode_stack(builder, event->cpu);
    const ThreadId thread = live_cpu(builder, event->cpu)->current;
    unsigned depth = stack->depth;
    while (depth > 0 && (stack->frames[depth - 1].mode != mode ||
                         (subject != INDEX_NONE && stack->frames[depth - 1].subject != subject)))
        depth--;
    if (depth == 0 && mode != MODE_SYSCALL) {
        /* Recording can start, or resume, in the middle of one. */
        if (track_last(&model_cpu(builder->model, event->cpu)->modes).state != MODE_UNKNOWN)
            live_anomaly(builder, ANOMALY_NO_ENTRY, event->cpu);
        return;
    }
    if (depth == 0 && stack->grounded) {
        live_anomaly(builder, ANOMALY_NO_ENTRY, event->cpu);
        Track *modes = &model_thread(builder->model, thread)->modes;
        if (track_last(modes).state == MODE_USER)
            track_revise(modes, MODE_UNKNOWN, 0);
    }
    const bool dropped = drop_to(builder, stack, depth);
    if (dropped)
        live_anomaly(builder, ANOMALY_NO_EXIT, event->cpu);
    if (mode >= MODE_TRAP) {
        const Frame *frame = &stack->frames[depth - 1];
        live_add_span(builder, span_kinds[mode],
                      (Span){.start = frame->start,
                             .subject = frame->subject,
                             .thread = thread,
                             .cpu = (uint16_t)event->cpu});
    }
    drop_to(builder, stack, depth ? depth - 1 : 0);
    stack->grounded |= mode == MODE_SYSCALL;
    show_on_thread(builder, thread, event->time, true);
    if (mode >= MODE_TRAP || dropped)
        show_on_cpu(builder, event->cpu, true);
}

/* A softirq stays with a real thread, since PREEMPT_RT can preempt one. */
void mode_suspend(Builder *builder, uint32_t cpu)
{
    LiveCpu *live = live_cpu(builder, cpu);
    ModeStack *stack = mode_stack(builder, cpu);
    unsigned depth = 0;
    while (live->current >= THREAD_FIRST && depth < stack->depth &&
           stack->frames[depth].mode < MODE_IRQ)
        depth++;
    live->in_timer = false;
    if (drop_to(builder, stack, depth)) {
        live_anomaly(builder, ANOMALY_NO_EXIT, cpu);
        show_on_thread(builder, live->current, builder->now, true);
    }
}

void mode_resume(Builder *builder, uint32_t cpu)
{
    show_on_cpu(builder, cpu, true);
}

void mode_adopt(Builder *builder, uint32_t cpu, ThreadId id)
{
    ModeStack *found = &live_cpu(builder, cpu)->modes;
    ModeStack *own = &live_thread(builder, id)->modes;
    drop_to(builder, own, 0);
    *own = *found;
    *found = (ModeStack){0};
    if (own->depth > 0 || track_count(&model_thread(builder->model, id)->modes) > 0)
        show_on_thread(builder, id, own->depth ? top_of(own).start : builder->now, own->depth == 0);
}

static void forget(Builder *builder, ModeStack *stack)
{
    drop_to(builder, stack, 0);
    stack->grounded = false;
}

void mode_forget_thread(Builder *builder, ThreadId id, Time time)
{
    forget(builder, &live_thread(builder, id)->modes);
    live_change(builder, &model_thread(builder->model, id)->modes, time, MODE_UNKNOWN, 0);
}

void mode_forget(Builder *builder, uint32_t cpu, Time time)
{
    LiveCpu *live = live_cpu(builder, cpu);
    live->in_timer = false;
    if (live->current >= THREAD_FIRST)
        mode_forget_thread(builder, live->current, time);
    else
        forget(builder, &live->modes);
    live_change(builder, &model_cpu(builder->model, cpu)->modes, time, MODE_UNKNOWN, 0);
}
