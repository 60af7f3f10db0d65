/* perf.data, as `perf record` writes it to a file or a pipe. No library reads it, so the parser
 * is our own; libtraceevent parses the formats of its tracepoints. */
#pragma once

#include "import/reader.h"

extern const Reader perf_reader;

bool perf_read(const Job *job, Writer *writer, GError **error);
