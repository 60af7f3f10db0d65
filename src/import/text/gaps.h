/* What a text trace says about events that are not in it: dropped on the way, or overwritten
 * before the buffer was read. A gap ends at its CPU's next event. */
#pragma once

#include "import/text/events.h"
#include "import/text/lines.h"

typedef struct Gaps Gaps;

/* `stream` is read a second time, as far as needed, if its start was overwritten. */
Gaps *gaps_new(const Stream *stream, Events *events, Writer *writer);
void gaps_free(Gaps *gaps);

/* Whether this start of a trace has a header that counts overwritten events. */
bool gaps_announced(Scan head);
/* False if the line is not about lost events. */
bool gaps_add_line(Gaps *gaps, Scan line);
/* To be called before each event. True if it is itself only perf's notice of a loss. */
bool gaps_meet_event(Gaps *gaps, const Columns *columns);
/* Writes the gaps that no event ended. */
void gaps_finish(Gaps *gaps);
