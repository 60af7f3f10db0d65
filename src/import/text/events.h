/* Writes the events of a text trace. Text declares no classes, so one is made for each name and
 * set of fields met. An event is held back until it is known whether a call chain follows. */
#pragma once

#include "import/text/columns.h"
#include "import/writer.h"

typedef struct Events Events;

Events *events_new(Writer *writer);
void events_free(Events *events);

/* Looks through text that is still to be read for how trace-cmd spells states. */
void events_preview(Events *events, Scan text);
/* `columns->rest` is the event's name and what it printed. False if that was not understood;
 * it is still kept as far as possible, unless the line `may_be_cut`. */
bool events_add(Events *events, const Columns *columns, bool may_be_cut);
/* The same for an event whose name is known, so that `columns->rest` is only what it printed. */
bool events_add_named(Events *events, const char *name, const Columns *columns);
/* False if the line is not a frame of a call chain. */
bool events_add_frame(Events *events, Scan line);
/* From here on, events may come a little out of time order. */
void events_expect_disorder(Events *events);
/* Writes whatever is held back. */
void events_release(Events *events);
