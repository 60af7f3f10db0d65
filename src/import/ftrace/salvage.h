/* Makes a copy of a cut trace.dat that claims only the pages it has, for libtracecmd to read. */
#pragma once

#include "import/ftrace/layout.h"

FILE *salvage_copy(const Layout *layout, const char *name, GError **error);
