#include "import/ftrace/ftrace.h"

#include "import/tracepoints/preamble.h"

#include <glib/gstdio.h>

/* Every reader parses all the formats and symbols anew, so only a large file is shared out. */
static bool plan(const char *path, unsigned max_readers, GPtrArray *streams)
{
    enum { BYTES_WORTH_A_PART = 4 << 20, MAX_PARTS = 4 };
    GStatBuf status;
    const uint64_t size = g_stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
    const uint32_t count =
        (uint32_t)MIN(size / BYTES_WORTH_A_PART + 1, MIN(max_readers, MAX_PARTS));
    for (uint32_t part = 0; part < count; part++) {
        Stream *stream = stream_new();
        g_ptr_array_add(stream->paths, g_strdup(path));
        stream->size = size / count;
        stream->part = part;
        stream->part_count = count;
        g_ptr_array_add(streams, stream);
    }
    return true;
}

const Reader ftrace_reader = {
    .format = "trace.dat",
    .recognise = preamble_has_signature,
    .plan = plan,
#if HAVE_TRACECMD
    .read = ftrace_read,
#endif
    .needs = "libtracecmd",
};
