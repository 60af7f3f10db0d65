/* trace-cmd's trace.dat, versions 6 and 7. libtracecmd reads the formats, symbols and names in
 * its header, and libtraceevent decodes its pages. */
#pragma once

#include "import/reader.h"

extern const Reader ftrace_reader;

bool ftrace_read(const Job *job, Writer *writer, GError **error);
