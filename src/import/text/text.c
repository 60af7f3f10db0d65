#include "import/text/text.h"

static bool recognise(const uint8_t *head, size_t size)
{
    (void)head;
    (void)size;
    return false;
}

const Reader text_reader = {.format = "text", .recognise = recognise};
