/* Shorthand for stories (story.h) about scheduling, in the kernel's dialect. Other lines pass.
 *
 *     cast 7 control 29             a thread's tid, name and kernel priority, from here on
 *     1ms cpu0 switch 7 S 0         7 leaves in this state, and 0 comes on
 *     2ms cpu1 task wake 7 0        sched_waking for CPU 0; "task" may be "irq", or left out
 *     9ms end                       an event that only makes the trace last until then
 *
 * Without a cast, threads 1, 2, 3 are called a, b, c and have nice 0.
 */
#pragma once

#include "story.h"

Model *plot_model(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The tid, or -1 for no thread. */
int32_t plot_tid(const Model *model, ThreadId id);
