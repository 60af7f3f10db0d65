/* Puts events back in time order within a window, for text that is not quite in order.
 * The events of one CPU keep the order that they came in. */
#pragma once

#include "import/writer.h"

typedef struct {
    Writer *writer;
    GQueue waiting;
} Sorter;

void sorter_add(Sorter *sorter, const EventHead *head, const uint64_t *values, uint32_t count);
/* Writes all that is waiting, and so frees it. */
void sorter_drain(Sorter *sorter);
