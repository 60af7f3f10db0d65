/* Sums up several threads in one track, for a folded row. */
#pragma once

#include "model/model.h"

/* At each moment `out`, which is in `arena`, has the most active state among the threads. */
void merge_thread_states(Arena *arena, Track *out, const Model *model, const ThreadId *threads,
                         uint32_t count);
