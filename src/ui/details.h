/* What the pane under the timeline says about the slice or the event under the cursor. */
#pragma once

#include "ui/app.h"

/* These return Sentence, the most important first. */

/* `full` adds what does not fit in a few lines, and gives an event's fields a line each. */
GArray *details_at_cursor(const App *app, bool full);
GArray *details_of_event(const App *app, EventId event);
GArray *details_of_path(const App *app);

/* thread_details.c */
void details_add_slice(GArray *out, const App *app, ThreadId id);
void details_add_thread(GArray *out, const App *app, ThreadId id, bool full);
/* "126.6 ms, from 27.630464 s". */
Label details_extent(const App *app, Slice slice);
