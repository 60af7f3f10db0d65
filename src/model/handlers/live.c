#include "model/handlers/live.h"

static guint pair_hash(const void *pointer)
{
    const Pair *pair = pointer;
    return (guint)(((pair->key[0] * 31 + pair->key[1]) * 0x9e3779b97f4a7c15) >> 32);
}

static gboolean pair_equal(const void *a, const void *b)
{
    return memcmp(((const Pair *)a)->key, ((const Pair *)b)->key, sizeof(uint64_t[2])) == 0;
}

GHashTable *pairs_new(void)
{
    return g_hash_table_new_full(pair_hash, pair_equal, g_free, NULL);
}

Pair *pairs_find(GHashTable *pairs, uint64_t first, uint64_t second)
{
    return g_hash_table_lookup(pairs, &(Pair){.key = {first, second}});
}

Pair *pairs_get(GHashTable *pairs, uint64_t first, uint64_t second)
{
    Pair *pair = pairs_find(pairs, first, second);
    if (!pair) {
        pair = g_new(Pair, 1);
        *pair = (Pair){.key = {first, second}};
        g_hash_table_add(pairs, pair);
    }
    return pair;
}

void live_append(Builder *builder, Track *track, Time time, uint32_t state, uint32_t detail)
{
    if (G_UNLIKELY(builder->warming) && track_count(track) > 0)
        track_revise(track, state, detail);
    else
        track_append(builder->arena, track, MAX(time, builder->model->start), state, detail);
}

void live_change(Builder *builder, Track *track, Time time, uint32_t state, uint32_t detail)
{
    const Slice last = track_last(track);
    if (last.state != state || last.detail != detail)
        live_append(builder, track, time, state, detail);
}

void live_add_cpu(Builder *builder, uint32_t cpu)
{
    Model *model = builder->model;
    while (model->cpus.count <= cpu) {
        LiveCpu live = {.whole_since = builder->origin, .last_event = builder->origin};
        for (int vector = 0; vector < SOFTIRQ_VECTORS; vector++)
            live.raised[vector] = TIME_NONE;
        g_array_append_val(builder->cpus, live);
        VEC_ADD(builder->arena, &model->cpus, Cpu);
    }
    Cpu *record = model_cpu(model, cpu);
    if (record->present)
        return;
    record->present = true;
    model->cpu_count++;
    live_append(builder, &record->occupancy, model->start, CPU_UNKNOWN, 0);
}

uint32_t live_resource_id(Builder *builder, ResourceKind kind, uint32_t number, StringId name)
{
    Model *model = builder->model;
    Pair *pair = pairs_get(builder->resource_ids, (uint64_t)kind << 32 | number,
                           number == INDEX_NONE ? name : 0);
    if (pair->value[0] == 0) {
        Resource *resource = VEC_ADD(builder->arena, &model->resources, Resource);
        resource->kind = kind;
        resource->number = number;
        g_array_set_size(builder->resources, model->resources.count);
        pair->value[0] = model->resources.count;
    }
    const uint32_t id = (uint32_t)pair->value[0] - 1;
    Resource *resource = model_resource(model, id);
    if (name && !resource->name) {
        const char *text = model_string(model, name);
        resource->name = name;
        resource->timer =
            strstr(text, "timer") || strstr(text, "TIMER") || g_str_equal(text, "twd");
    }
    return id;
}

void live_resource_changed(Builder *builder, uint32_t id)
{
    const LiveResource *live = live_resource(builder, id);
    Resource *resource = model_resource(builder->model, id);
    const Use use = live->active ? USE_ACTIVE : live->other ? USE_OTHER : USE_NONE;
    const uint32_t count = resource->kind == RESOURCE_DISK ? live->active + live->other
                           : live->active                  ? live->active
                                                           : live->other;
    live_change(builder, &resource->use, builder->now, use, count);
}

uint32_t live_function_id(Builder *builder, Function function)
{
    Pair *pair = pairs_get(builder->function_ids, function.address,
                           (uint64_t)function.file << 32 | function.name);
    if (pair->value[0] == 0) {
        *VEC_ADD(builder->arena, &builder->model->functions, Function) = function;
        pair->value[0] = builder->model->functions.count;
    }
    return (uint32_t)pair->value[0] - 1;
}

uint32_t live_add_span(Builder *builder, SpanKind kind, Span span)
{
    if (builder->warming)
        return 0;
    span.end = builder->now;
    *VEC_ADD(builder->arena, &builder->model->spans[kind], Span) = span;
    return builder->model->spans[kind].count;
}

void live_add_mark(Builder *builder, ThreadId id, MarkKind kind, ThreadId other, uint32_t value)
{
    if (id < THREAD_FIRST || builder->warming)
        return;
    *VEC_ADD(builder->arena, &model_thread(builder->model, id)->marks, Mark) =
        (Mark){builder->now, event_count(builder->model) - 1, kind, other, value};
}

void live_anomaly(Builder *builder, AnomalyKind kind, uint32_t cpu)
{
    if (builder->warming)
        return;
    builder->model->anomaly_counts[kind]++;
    *VEC_ADD(builder->arena, &builder->model->anomalies, Anomaly) =
        (Anomaly){builder->now, (uint16_t)cpu, (uint8_t)kind};
}
