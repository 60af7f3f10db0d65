/* The function_graph tracer's drawing of calls, as the kernel and trace-cmd print it. A call with
 * none inside it is one line, "1.2 us | f();", whose exit is written when its time comes. */
#pragma once

#include "import/text/events.h"

typedef struct Graph Graph;

Graph *graph_new(Events *events);
void graph_free(Graph *graph);

/* Whether the line is one for graph_add(). */
bool graph_wants(const Columns *columns);
/* False if the line was not understood. */
bool graph_add(Graph *graph, const Columns *columns);
/* Takes the lines between calls that say which task has the CPU. */
bool graph_add_handover(Graph *graph, Scan line);
/* Writes the exits that come before this event. */
void graph_catch_up(Graph *graph, Time time, uint32_t cpu);
