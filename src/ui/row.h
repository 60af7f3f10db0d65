/* One line of the timeline: what it is about, what it is called, and which track it shows. */
#pragma once

#include "analysis/names.h"
#include "analysis/scope.h"

typedef enum {
    ROW_NONE,
    ROW_CPUS, /* the two section headings */
    ROW_RESOURCES,
    ROW_GAPS,
    ROW_PATH,
    ROW_CPU, /* the id of this and the next three is the CPU */
    ROW_INTERRUPTS,
    ROW_QUEUE,
    ROW_IDLE_STATES,
    ROW_RESOURCE,
    ROW_PROCESS,
    ROW_NAME, /* all threads of one name; the id is that name */
    ROW_THREAD,
    ROW_CALLS, /* one depth of a thread's call stack */
    ROW_KINDS,
} RowKind;

typedef struct {
    uint32_t id;
    uint16_t kind;
    uint16_t depth;
} RowKey;

static inline RowKey row_key(RowKind kind, uint32_t id)
{
    return (RowKey){id, (uint16_t)kind, 0};
}

static inline bool row_key_equal(RowKey a, RowKey b)
{
    return a.kind == b.kind && a.id == b.id && a.depth == b.depth;
}

static inline bool row_is_cpu(RowKey key)
{
    return key.kind >= ROW_CPU && key.kind <= ROW_IDLE_STATES;
}

/* ROW_NONE if the place has only a time. */
RowKey row_of_place(const Model *model, Place place);
/* NULL for the rows whose track is not in the model: headings, the path and name groups. */
const Track *row_track(const Model *model, RowKey key);
/* Who the row is about at that time: its thread, or whoever is on its CPU. */
ThreadId row_thread(const Model *model, RowKey key, Time time);
Label row_name(const Model *model, RowKey key);
/* The tid or pid that goes beside the name; TID_NONE if there is none. */
int32_t row_number(const Model *model, RowKey key);

/* What `select` takes: "thread 254", "cpu 2", "resources". Never translated. */
char *row_selector(const Model *model, RowKey key);
/* Where a tid has had several owners, the one alive at `time` is meant. */
bool row_parse(const Model *model, const char *selector, Time time, RowKey *key, GError **error);
