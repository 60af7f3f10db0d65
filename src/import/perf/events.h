/* Writes perf.data's records as events: samples of tracepoints and of counters, and perf's
 * records of forks, exits, names and switches. */
#pragma once

#include "import/perf/survey.h"

typedef struct PerfEvents PerfEvents;

/* With `has_switches`, which means the tracepoint, perf's own switch records are left out. */
PerfEvents *perf_events_new(const Header *header, const Survey *survey, bool has_switches);
void perf_events_free(PerfEvents *events);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfEvents, perf_events_free)

/* False for a sample that cannot be decoded. */
bool perf_events_write(PerfEvents *events, Record *record);
