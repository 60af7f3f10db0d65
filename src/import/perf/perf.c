#include "import/perf/perf.h"

static bool recognise(const uint8_t *head, size_t size)
{
    (void)head;
    (void)size;
    return false;
}

const Reader perf_reader = {.format = "perf.data", .recognise = recognise};
