#include "model/handlers/live.h"

static void add_hole(GArray *holes, Range hole)
{
    while (holes->len > 0 && g_array_index(holes, Range, holes->len - 1).to >= hole.from) {
        const Range last = g_array_index(holes, Range, holes->len - 1);
        hole = (Range){MIN(last.from, hole.from), MAX(last.to, hole.to)};
        g_array_set_size(holes, holes->len - 1);
    }
    g_array_append_val(holes, hole);
}

Range loss_holes_since(const Builder *builder, Time since)
{
    const Range *holes = (const Range *)(void *)builder->holes->data;
    guint end = builder->holes->len;
    while (end > 0 && holes[end - 1].from >= builder->now)
        end--;
    guint first = 0;
    for (guint high = end; first < high;) {
        const guint middle = (first + high) / 2;
        if (holes[middle].to <= since)
            first = middle + 1;
        else
            high = middle;
    }
    return first < end ? (Range){holes[first].from, holes[end - 1].to} : (Range){TIME_NONE};
}

/* Whatever was in progress may have ended unseen. */
static void forget_pending(Builder *builder, Loss loss)
{
    Model *model = builder->model;
    LiveCpu *live = live_cpu(builder, loss.cpu);
    for (uint32_t vector = 0; vector < SOFTIRQ_VECTORS; vector++) {
        if (live->raised[vector] == TIME_NONE)
            continue;
        const uint32_t id = live_resource_id(builder, RESOURCE_SOFTIRQ, vector, 0);
        live->raised[vector] = TIME_NONE;
        live_resource(builder, id)->other--;
        live_resource_changed(builder, id);
    }
    for (uint32_t id = 0; g_hash_table_size(builder->requests) && id < model->resources.count; id++)
        if (model_resource(model, id)->kind == RESOURCE_DISK) {
            *live_resource(builder, id) = (LiveResource){0};
            live_change(builder, &model_resource(model, id)->use, loss.from, USE_UNKNOWN, 0);
        }
    g_hash_table_remove_all(builder->requests);
    g_hash_table_remove_all(builder->timers);

    builder->queue_epoch++;
    for (uint32_t cpu = 0; cpu < model->cpus.count; cpu++)
        live_change(builder, &model_cpu(model, cpu)->queue, loss.from, USE_UNKNOWN, 0);
    live_change(builder, &model_cpu(model, loss.cpu)->idle_states, loss.from, USE_UNKNOWN, 0);
}

/* A loss of no events of its own only says that the one before it lasts longer. */
static void record_loss(Builder *builder, Loss loss)
{
    Model *model = builder->model;
    LiveCpu *cpu = loss.cpu < MAX_CPUS ? live_cpu(builder, loss.cpu) : NULL;
    Loss *last = cpu && cpu->last_loss ? VEC_AT(&model->losses, Loss, cpu->last_loss - 1) : NULL;
    if (last && loss.count == 0 && loss.kind == last->kind && loss.from <= last->to) {
        last->to = MAX(last->to, loss.to);
        return;
    }
    *VEC_ADD(builder->arena, &model->losses, Loss) = loss;
    if (cpu)
        cpu->last_loss = model->losses.count;
    if (loss.count < 0)
        model->uncounted_losses++;
    else
        model->lost_events += MIN(loss.count, TIME_MAX - model->lost_events);
}

void loss_apply(Builder *builder, Loss loss)
{
    Model *model = builder->model;
    const bool placed = loss.cpu < MAX_CPUS;
    if (placed)
        live_add_cpu(builder, loss.cpu);
    if (loss.from == TIME_NONE)
        loss.from = placed ? live_cpu(builder, loss.cpu)->last_event : builder->now;
    /* A chunk of a longer recording starts late on every CPU, yet lacks nothing of its own. */
    const bool before_trace =
        loss.kind == LOSS_OVERWRITTEN && loss.count < 0 && loss.to < builder->origin;
    if (before_trace || loss.from > builder->stop)
        return;
    loss.from = CLAMP(loss.from, builder->origin, TIME_MAX);
    if (placed && loss.from > builder->now)
        live_set_time(builder, loss.from);
    loss.to = placed ? CLAMP(loss.to, loss.from, TIME_MAX) : loss.from;

    if (loss.kind != LOSS_NOT_STARTED && (!builder->warming || loss.to > model->start))
        record_loss(builder, loss);
    if (!placed || loss.kind == LOSS_USER)
        return;
    LiveCpu *cpu = live_cpu(builder, loss.cpu);
    if (loss.kind == LOSS_NOT_STARTED && cpu->current != THREAD_NONE)
        return;
    state_lose_cpu(builder, loss.cpu, loss.from);
    cpu->whole_since = cpu->lost_until = MAX(loss.to, cpu->lost_until);
    if (loss.kind == LOSS_NOT_STARTED)
        return;
    builder->lost_cpus += !cpu->lost;
    cpu->lost = true;
    forget_pending(builder, loss);
    if (loss.to > loss.from)
        add_hole(builder->holes, (Range){loss.from, loss.to});
}
