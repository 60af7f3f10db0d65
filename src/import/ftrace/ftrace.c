#include "import/ftrace/ftrace.h"

static bool recognise(const uint8_t *head, size_t size)
{
    (void)head;
    (void)size;
    return false;
}

const Reader ftrace_reader = {.format = "trace.dat", .recognise = recognise};
