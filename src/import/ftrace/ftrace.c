#include "import/ftrace/ftrace.h"

#include "import/tracepoints/preamble.h"

const Reader ftrace_reader = {
    .format = "trace.dat",
    .recognise = preamble_has_signature,
#if HAVE_TRACECMD
    .read = ftrace_read,
#endif
    .needs = "libtracecmd",
};
