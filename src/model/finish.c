/* The builder's last step: what can be settled only once every event has been seen. */
#include "model/handlers/live.h"
#include "model/merge.h"

/* A CPU that never switched had the same thread throughout, if any event names it. */
static void settle_cpus(Builder *builder)
{
    for (uint32_t cpu = 0; cpu < builder->cpus->len; cpu++) {
        const LiveCpu *live = live_cpu(builder, cpu);
        if (model_has(builder->model, FEATURE_STATES) && live->current == THREAD_NONE &&
            live->last_seen && live->whole_since < live->last_event &&
            live_thread(builder, live->last_seen)->state == STATE_UNKNOWN)
            state_claim_cpu(builder, cpu, live->last_seen);
    }
}

/* perf stops recording one CPU after another, moving to each in turn. A thread that turns up
 * elsewhere after its CPU's record has ended contradicts nothing. */
static void excuse_ended_cpus(Builder *builder)
{
    Model *model = builder->model;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < model->anomalies.count; i++) {
        const Anomaly anomaly = *VEC_AT(&model->anomalies, Anomaly, i);
        if (anomaly.kind == ANOMALY_TWO_CPUS &&
            live_cpu(builder, anomaly.cpu)->last_event < anomaly.time)
            model->anomaly_counts[anomaly.kind]--;
        else
            *VEC_AT(&model->anomalies, Anomaly, kept++) = anomaly;
    }
    model->anomalies.count = kept;
}

static void settle_thread(Builder *builder, ThreadId id)
{
    const LiveThread *live = live_thread(builder, id);
    if (model_thread(builder->model, id)->states.ended)
        return;
    state_mind_holes(builder, id, STATE_UNKNOWN);
    const bool unconfirmed = (live->raced.state && !model_has(builder->model, FEATURE_WAKEUP)) ||
                             (wake_is_unproven(live) && builder->lost_cpus > 0);
    /* Without switches, a wake-up or a fork says nothing about what came after. */
    if (live->state == STATE_ZOMBIE && !model_has(builder->model, FEATURE_FREE))
        state_end_life(builder, id);
    else if (unconfirmed || (live->state && !model_has(builder->model, FEATURE_SWITCH)))
        state_revise(builder, id, STATE_UNKNOWN, 0);
}

static void merge_processes(Model *model)
{
    /* A counting sort of the threads by process. */
    g_autofree uint32_t *ends = g_new0(uint32_t, model->processes.count + 1);
    g_autofree ThreadId *sorted = g_new(ThreadId, model->threads.count);
    for (ThreadId id = THREAD_FIRST; id < model->threads.count; id++)
        ends[model_thread(model, id)->process + 1]++;
    for (uint32_t process = 1; process <= model->processes.count; process++)
        ends[process] += ends[process - 1];
    for (ThreadId id = THREAD_FIRST; id < model->threads.count; id++)
        sorted[ends[model_thread(model, id)->process]++] = id;
    for (uint32_t process = 1; process < model->processes.count; process++)
        if (ends[process] - ends[process - 1] > 1)
            merge_thread_states(model->arena, &model_process(model, process)->states, model,
                                sorted + ends[process - 1], ends[process] - ends[process - 1]);
}

static int by_start(const void *a, const void *b)
{
    const Time x = ((const Range *)a)->from;
    const Time y = ((const Range *)b)->from;
    return (x > y) - (x < y);
}

/* Losses are active slices; anomalies, which have an end of TIME_NONE here, are instants. */
static void chart_gaps(Model *model)
{
    g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(Range));
    for (uint32_t i = 0; i < model->losses.count; i++) {
        const Loss *loss = VEC_AT(&model->losses, Loss, i);
        const Range range = range_clip((Range){loss->from, loss->to}, model_range(model));
        if (range.from <= range.to)
            g_array_append_val(gaps, range);
    }
    for (uint32_t i = 0; i < model->anomalies.count; i++) {
        const Range instant = {VEC_AT(&model->anomalies, Anomaly, i)->time, TIME_NONE};
        g_array_append_val(gaps, instant);
    }
    g_array_sort(gaps, by_start);
    for (guint i = 0; i < gaps->len && arena_make_room(model->arena, 1 << 20);) {
        Range gap = g_array_index(gaps, Range, i++);
        while (i < gaps->len && g_array_index(gaps, Range, i).from <= gap.to) {
            gap.to = MAX(gap.to, g_array_index(gaps, Range, i).to);
            i++;
        }
        track_append(model->arena, &model->gaps, gap.from,
                     gap.to == TIME_NONE ? USE_OTHER : USE_ACTIVE, 0);
        track_append(model->arena, &model->gaps, MAX(gap.from, gap.to), USE_NONE, 0);
    }
}

void builder_finish(Builder *builder)
{
    if (!builder->started)
        return;
    excuse_ended_cpus(builder);
    settle_cpus(builder);
    for (ThreadId id = THREAD_FIRST; id < builder->model->threads.count; id++)
        settle_thread(builder, id);
    merge_processes(builder->model);
    chart_gaps(builder->model);
}
