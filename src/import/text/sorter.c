#include "import/text/sorter.h"

enum { WINDOW = 1024 };

typedef struct {
    EventHead head;
    uint64_t values[];
} Waiting;

static void write_first(Sorter *sorter)
{
    g_autofree Waiting *first = g_queue_pop_head(&sorter->waiting);
    writer_event(sorter->writer, &first->head, first->values);
}

void sorter_add(Sorter *sorter, const EventHead *head, const uint64_t *values, uint32_t count)
{
    Waiting *event = g_malloc(sizeof *event + count * sizeof *values);
    event->head = *head;
    memcpy(event->values, values, count * sizeof *values);
    GList *place = sorter->waiting.tail;
    for (; place; place = place->prev) {
        const EventHead *other = &((const Waiting *)place->data)->head;
        /* A rounded time can fall just before one that was worked out from a duration. */
        if (other->cpu == head->cpu && other->time - head->time < TIME_US)
            event->head.time = MAX(head->time, other->time);
        if (other->cpu == head->cpu || other->time <= head->time)
            break;
    }
    g_queue_insert_after(&sorter->waiting, place, event);
    if (sorter->waiting.length > WINDOW)
        write_first(sorter);
}

void sorter_drain(Sorter *sorter)
{
    while (sorter->waiting.length > 0)
        write_first(sorter);
}
