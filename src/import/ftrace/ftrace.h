/* trace-cmd's trace.dat, versions 6 and 7, through libtracecmd. */
#pragma once

#include "import/reader.h"

extern const Reader ftrace_reader;

bool ftrace_read(const Job *job, Writer *writer, GError **error);
