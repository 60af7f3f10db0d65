#include "import/ftrace/pages.h"

#include <kbuffer.h>

#if HAVE_ZSTD
#include <zstd.h>
#endif

/* libtraceevent trusts a page, and reads a few bytes past a damaged one. */
enum { SLACK = 32 };

struct Pages {
    const Layout *layout;
    struct kbuffer *decoder;
    Bytes stored;   /* what has not been unpacked yet */
    Bytes waiting;  /* pages that have not been decoded yet */
    uint8_t *chunk; /* where they are, in a compressed file */
    uint8_t *page;
    uint32_t page_size;
    uint32_t long_size;
    const uint8_t *decoded; /* the end of the page's latest record; NULL between pages */
    const uint8_t *page_end;
};

Pages *pages_new(const Layout *layout, const Buffer *buffer, const Extent *extent, int long_size)
{
    Pages *pages = g_new(Pages, 1);
    *pages = (Pages){layout,
                     kbuffer_alloc(long_size == 4 ? KBUFFER_LSIZE_4 : KBUFFER_LSIZE_8,
                                   layout->big_endian ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE),
                     .page = g_malloc0(buffer->page_size + SLACK), .page_size = buffer->page_size,
                     .long_size = long_size == 4 ? 4 : 8};
    const Bytes stored = bytes_slice(layout->file, extent->offset, extent->size);
    if (layout->compressed)
        pages->stored = bytes_from(stored, 4); /* after the count of chunks */
    else
        pages->waiting = stored;
    return pages;
}

void pages_free(Pages *pages)
{
    kbuffer_free(pages->decoder);
    g_free(pages->chunk);
    g_free(pages->page);
    g_free(pages);
}

uint64_t pages_bytes_left(const Pages *pages)
{
    return pages->layout->compressed ? pages->stored.size : pages->waiting.size;
}

/* The layout refuses a compressed file in a build without libzstd. */
Bytes pages_unpack(Bytes *stored, uint8_t **buffer)
{
    const uint64_t packed_size = bytes_number(stored, 4);
    const size_t size = bytes_number(stored, 4);
    const Bytes packed = bytes_take(stored, packed_size);
    *buffer = g_realloc(*buffer, size + 1);
    bool whole = HAVE_ZSTD && !packed.failed;
#if HAVE_ZSTD
    whole = whole && ZSTD_decompress(*buffer, size, packed.data, packed.size) == size;
#endif
    return (Bytes){*buffer, whole ? size : 0, stored->swap, !whole};
}

static bool load_page(Pages *pages, PageRecord *record)
{
    while (pages->waiting.size == 0 && pages->stored.size > 0) {
        pages->waiting = pages_unpack(&pages->stored, &pages->chunk);
        record->after_damage |= pages->waiting.failed;
    }
    const Bytes page = bytes_take(&pages->waiting, MIN(pages->page_size, pages->waiting.size));
    if (page.size == 0)
        return false;
    memcpy(pages->page, page.data, page.size);

    /* A page starts with a time, then a long with the length of its data under two flags. */
    enum { LENGTH_MASK = (1 << 27) - 1 };
    const size_t start = 8 + pages->long_size;
    const uint64_t length =
        bytes_load(pages->page + 8, pages->long_size, pages->layout->file.swap) & LENGTH_MASK;
    if (start + length > page.size) {
        record->after_damage = true;
        return true;
    }
    kbuffer_load_subbuffer(pages->decoder, pages->page);
    pages->decoded = pages->page + start;
    pages->page_end = pages->decoded + length;
    const int missed = kbuffer_missed_events(pages->decoder);
    if (missed != 0)
        record->missed = missed < 0 || record->missed < 0 ? -1 : record->missed + missed;
    return true;
}

static inline Time nanoseconds(const Layout *layout, uint64_t time)
{
    const uint64_t factor = layout->cycle_factor;
    if (factor)
        time = ((time & UINT32_MAX) * factor >> layout->cycle_shift) +
               ((time >> 32) * factor << (32 - layout->cycle_shift));
    return (Time)MIN(time + layout->time_offset, TIME_MAX - 1);
}

bool pages_next(Pages *pages, PageRecord *record)
{
    record->missed = 0;
    record->after_damage = false;
    for (;; pages->decoded = NULL) {
        const bool first = !pages->decoded;
        while (!pages->decoded)
            if (!load_page(pages, record))
                return false;
        unsigned long long time;
        const uint8_t *data =
            (first ? kbuffer_read_event : kbuffer_next_event)(pages->decoder, &time);
        if (!data)
            continue;
        const int size = kbuffer_event_size(pages->decoder);
        if (data <= pages->decoded || size < 0 || size > pages->page_end - data) {
            record->after_damage = true;
            continue;
        }
        pages->decoded = data + size;
        record->bytes = (Bytes){data, (size_t)size, pages->layout->file.swap, false};
        record->time = nanoseconds(pages->layout, time);
        return true;
    }
}
