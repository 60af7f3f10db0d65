/* IRQs, softirqs, traps, and the high-resolution timers that run inside them. */
#include "model/handlers/live.h"

/* On x86 the timer is a vector; elsewhere it is an IRQ like any other. */
static void enter_irq(Builder *builder, const Event *event, uint32_t id)
{
    if (model_resource(builder->model, id)->timer)
        builder->model->features |= FEATURE_TIMER_IRQ;
    mode_enter(builder, event, MODE_IRQ, id);
}

static void on_irq_entry(Builder *builder, const Event *event)
{
    enter_irq(builder, event,
              live_resource_id(builder, RESOURCE_IRQ, (uint32_t)arg(event, 0), arg_text(event, 1)));
}

static void on_irq_exit(Builder *builder, const Event *event)
{
    mode_leave(builder, event, MODE_IRQ,
               live_resource_id(builder, RESOURCE_IRQ, (uint32_t)arg(event, 0), 0));
}

/* The resource that the event's class is named after. */
static uint32_t subject_resource(Builder *builder, const Event *event, ResourceKind kind)
{
    Binding *binding = event->binding;
    if (!binding->memo)
        binding->memo = live_resource_id(builder, kind, INDEX_NONE, binding->subject) + 1;
    return binding->memo - 1;
}

static void on_vector_entry(Builder *builder, const Event *event)
{
    enter_irq(builder, event, subject_resource(builder, event, RESOURCE_IRQ));
}

static void on_vector_exit(Builder *builder, const Event *event)
{
    mode_leave(builder, event, MODE_IRQ, subject_resource(builder, event, RESOURCE_IRQ));
}

static uint32_t softirq_resource(Builder *builder, uint32_t vector)
{
    static const char *const names[] = {"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                        "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
    const uint32_t id = live_resource_id(builder, RESOURCE_SOFTIRQ, vector, 0);
    if (!model_resource(builder->model, id)->name && vector < G_N_ELEMENTS(names))
        live_resource_id(builder, RESOURCE_SOFTIRQ, vector, builder_intern(builder, names[vector]));
    return id;
}

static uint32_t vector_of(const Event *event)
{
    return (uint32_t)arg(event, 0) % SOFTIRQ_VECTORS;
}

/* Raises do not add up: the delay counts from the first. */
static void on_softirq_raise(Builder *builder, const Event *event)
{
    Time *raised = &live_cpu(builder, event->cpu)->raised[vector_of(event)];
    if (*raised != TIME_NONE)
        return;
    const uint32_t id = softirq_resource(builder, vector_of(event));
    *raised = event->time;
    live_resource(builder, id)->other++;
    live_resource_changed(builder, id);
}

static void on_softirq_entry(Builder *builder, const Event *event)
{
    const uint32_t id = softirq_resource(builder, vector_of(event));
    Time *raised = &live_cpu(builder, event->cpu)->raised[vector_of(event)];
    if (*raised != TIME_NONE) {
        live_add_span(builder, SPAN_SOFTIRQ_DELAY,
                      (Span){.start = *raised, .subject = id, .cpu = (uint16_t)event->cpu});
        live_resource(builder, id)->other--;
        *raised = TIME_NONE;
    }
    mode_enter(builder, event, MODE_SOFTIRQ, id);
}

static void on_softirq_exit(Builder *builder, const Event *event)
{
    mode_leave(builder, event, MODE_SOFTIRQ, softirq_resource(builder, vector_of(event)));
}

static void on_trap_entry(Builder *builder, const Event *event)
{
    mode_enter(builder, event, MODE_TRAP, subject_resource(builder, event, RESOURCE_TRAP));
}

static void on_trap_exit(Builder *builder, const Event *event)
{
    mode_leave(builder, event, MODE_TRAP, subject_resource(builder, event, RESOURCE_TRAP));
}

/* The page fault tracepoints have no exit, so these are instants. */
static void on_trap_instant(Builder *builder, const Event *event)
{
    const uint32_t id = subject_resource(builder, event, RESOURCE_TRAP);
    Track *use = &model_resource(builder->model, id)->use;
    live_add_span(builder, SPAN_TRAP,
                  (Span){.start = event->time,
                         .subject = id,
                         .thread = event->thread,
                         .cpu = (uint16_t)event->cpu});
    live_append(builder, use, event->time, USE_ACTIVE, 1);
    live_append(builder, use, event->time, USE_NONE, 0);
}

static void on_timer_start(Builder *builder, const Event *event)
{
    enum { TIMER, EXPIRES };
    /* Timers that are cancelled stay in the table, so it is emptied now and then. */
    enum { MAX_TIMERS = 1 << 18 };
    if (g_hash_table_size(builder->timers) > MAX_TIMERS)
        g_hash_table_remove_all(builder->timers);
    Pair *timer = pairs_get(builder->timers, (uint64_t)arg(event, TIMER), 0);
    timer->value[0] = arg(event, EXPIRES);
    timer->value[1] = event->time;
}

static void on_timer_entry(Builder *builder, const Event *event)
{
    enum { TIMER, NOW, FUNCTION };
    static const Time same_clock = 50 * TIME_US;
    LiveCpu *cpu = live_cpu(builder, event->cpu);
    Pair *timer = pairs_find(builder->timers, (uint64_t)arg(event, TIMER), 0);
    cpu->in_timer = true;
    cpu->timer = 0;
    if (!timer)
        return;
    /* The timer has its own clock. Where that is not the trace's, only the lateness carries over.
     */
    const Time now = CLAMP(arg(event, NOW), 0, TIME_MAX);
    const Time expires = CLAMP(timer->value[0], 0, TIME_MAX);
    const Time due = ABS(event->time - now) < same_clock ? expires : event->time - (now - expires);
    const Function function = event->binding->is_text[FUNCTION]
                                  ? (Function){.name = arg_text(event, FUNCTION)}
                                  : (Function){.address = (uint64_t)arg(event, FUNCTION)};
    /* A timer that is set to a time already past is late only from when it was set. */
    cpu->timer = live_add_span(builder, SPAN_TIMER,
                               (Span){.start = CLAMP(due, timer->value[1], event->time),
                                      .subject = live_function_id(builder, function),
                                      .cpu = (uint16_t)event->cpu});
    g_hash_table_remove(builder->timers, timer);
}

static void on_timer_exit(Builder *builder, const Event *event)
{
    live_cpu(builder, event->cpu)->in_timer = false;
}

const Handler interrupt_handlers[] = {
    {"irq_handler_entry", on_irq_entry, .fields = {"irq", "?$name"}, .features = FEATURE_IRQ},
    {"irq_handler_exit", on_irq_exit, .fields = {"irq"}},
    {"x86_irq_vectors_*_entry|*_entry", on_vector_entry, .fields = {"vector"},
     .features = FEATURE_IRQ},
    {"x86_irq_vectors_*_exit|*_exit", on_vector_exit, .fields = {"vector"}},
    {"(ipi)_entry", on_vector_entry, .features = FEATURE_IRQ},
    {"(ipi)_exit", on_vector_exit, .features = FEATURE_IRQ},
    {"irq_softirq_raise|softirq_raise", on_softirq_raise, .fields = {"vec"}},
    {"irq_softirq_entry|softirq_entry", on_softirq_entry, .fields = {"vec"},
     .features = FEATURE_SOFTIRQ},
    {"irq_softirq_exit|softirq_exit", on_softirq_exit, .fields = {"vec"}},
    {"(page_fault)_entry|(trap)_entry", on_trap_entry, .features = FEATURE_TRAP},
    {"(page_fault)_exit|(page_fault)_return|(trap)_exit|(trap)_return", on_trap_exit,
     .features = FEATURE_TRAP},
    {"x86_exceptions_*|(page_fault_user)|(page_fault_kernel)", on_trap_instant,
     .fields = {"address"}},
    {"timer_hrtimer_start|hrtimer_start", on_timer_start, .fields = {"hrtimer", "expires"}},
    {"timer_hrtimer_expire_entry|hrtimer_expire_entry", on_timer_entry,
     .fields = {"hrtimer", "now", "?*function"}, .features = FEATURE_HRTIMER},
    {"timer_hrtimer_expire_exit|hrtimer_expire_exit", on_timer_exit, .fields = {"hrtimer"}},
    {0},
};
