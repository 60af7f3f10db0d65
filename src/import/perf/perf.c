#include "import/perf/perf.h"

static bool recognise(const uint8_t *head, size_t size)
{
    return size >= 8 && (memcmp(head, "PERFILE2", 8) == 0 || memcmp(head, "2ELIFREP", 8) == 0);
}

const Reader perf_reader = {
    .format = "perf.data",
    .recognise = recognise,
#if HAVE_TRACEEVENT
    .read = perf_read,
#endif
    .needs = "libtraceevent",
    .can_salvage = true,
};
