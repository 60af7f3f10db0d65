/* perf writes the formats of tracepoints last, so a killed recorder leaves samples that nothing
 * describes. Those of sched_switch can still be told from all others, by what they hold. */
#pragma once

#include "import/perf/header.h"

/* Whether a placed sample is laid out as a switch away from the thread that recorded it. */
bool salvage_is_switch(const Record *record);
/* Declares the tracepoint of this id to be sched_switch. */
void salvage_add_switch(Header *header, uint64_t id);
