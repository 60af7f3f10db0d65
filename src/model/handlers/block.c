/* Requests to block devices, matched by device and sector. */
#include "model/handlers/live.h"

enum { DEVICE, SECTOR, SECTORS, RWBS };
enum { REQUEST_START, REQUEST_IS_WRITE };

static bool is_read(const Builder *builder, const Event *event)
{
    enum { LTTNG_READ = 4 };
    if (event->binding->is_text[RWBS])
        return strchr(model_string(builder->model, arg_text(event, RWBS)), 'R') != NULL;
    return arg(event, RWBS) & LTTNG_READ;
}

/* A flush has no sectors, and is issued and completed with different ones. */
static uint64_t request_sector(const Event *event)
{
    return arg_or(event, SECTORS, 1) ? (uint64_t)arg(event, SECTOR) : UINT64_MAX;
}

static uint32_t *in_flight(const Builder *builder, uint32_t disk, const Pair *request)
{
    LiveResource *live = live_resource(builder, disk);
    return request->value[REQUEST_IS_WRITE] ? &live->other : &live->active;
}

static void on_issue(Builder *builder, const Event *event)
{
    const uint32_t disk = live_resource_id(builder, RESOURCE_DISK, (uint32_t)arg(event, DEVICE), 0);
    if (pairs_find(builder->requests, disk, request_sector(event)))
        return;
    Pair *request = pairs_get(builder->requests, disk, request_sector(event));
    request->value[REQUEST_START] = event->time;
    request->value[REQUEST_IS_WRITE] = !is_read(builder, event);
    ++*in_flight(builder, disk, request);
    live_resource_changed(builder, disk);
}

static void on_complete(Builder *builder, const Event *event)
{
    const uint32_t disk = live_resource_id(builder, RESOURCE_DISK, (uint32_t)arg(event, DEVICE), 0);
    ModeStack *stack = mode_stack(builder, event->cpu);
    if (stack->depth > 0)
        stack->frames[stack->depth - 1].completed_io = true;
    live_cpu(builder, event->cpu)->last_disk = disk;

    Pair *request = pairs_find(builder->requests, disk, request_sector(event));
    if (!request)
        return;
    live_add_span(builder, request->value[REQUEST_IS_WRITE] ? SPAN_WRITE : SPAN_READ,
                  (Span){.start = request->value[REQUEST_START],
                         .subject = disk,
                         .sectors = (uint32_t)arg(event, SECTORS),
                         .cpu = (uint16_t)event->cpu});
    --*in_flight(builder, disk, request);
    live_resource_changed(builder, disk);
    g_hash_table_remove(builder->requests, request);
}

const Handler block_handlers[] = {
    {"block_rq_issue", on_issue, .fields = {"dev", "sector", "?nr_sector", "?*rwbs"},
     .features = FEATURE_BLOCK},
    {"block_rq_complete", on_complete, .fields = {"dev", "sector", "?nr_sector", "?*rwbs"}},
    {0},
};
