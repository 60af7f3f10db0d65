/* Sets libbabeltrace2 up to read some of a trace's streams. It opens whole folders only, and one
 * bad file fails them all, so it is given folders of links to just the files wanted. */
#pragma once

#include "import/reader.h"

#include <babeltrace2/babeltrace.h>

typedef struct CtfGraph CtfGraph;

/* Called once, with an iterator for each stream. */
typedef void CtfConsume(GPtrArray *iterators, void *data);

CtfGraph *ctf_graph_new(const Job *job, Writer *writer, GError **error);
bool ctf_graph_run(CtfGraph *graph, CtfConsume *consume, void *data, GError **error);
/* The real file behind a link; `link` itself if it is none of ours. */
const char *ctf_graph_real_path(const CtfGraph *graph, const char *link);
/* Whether only the start of that real file could be given to the library. */
bool ctf_graph_was_cut(const CtfGraph *graph, const char *path);
/* When the last packet ends, in nanoseconds from the clock's origin; 0 if that is not known. */
int64_t ctf_graph_end(const CtfGraph *graph);
/* The root cause of the library's last failure, which this clears. */
char *ctf_take_error(void);
