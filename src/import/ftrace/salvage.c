#include "import/ftrace/salvage.h"

typedef struct {
    FILE *file;
    bool swap;
} Copy;

static void put(Copy copy, uint64_t value, size_t size)
{
    const bool big_endian = copy.swap != (G_BYTE_ORDER == G_BIG_ENDIAN);
    for (size_t i = 0; i < size; i++)
        (void)fputc((int)(value >> 8 * (big_endian ? size - 1 - i : i) & 0xff), copy.file);
}

static void put_at(Copy copy, uint64_t offset, uint64_t value, size_t size)
{
    (void)fseeko(copy.file, (off_t)offset, SEEK_SET);
    put(copy, value, size);
}

static void shorten_extents(Copy copy, const Buffer *buffer)
{
    for (guint i = 0; i < buffer->extents->len; i++) {
        const Extent *extent = &g_array_index(buffer->extents, Extent, i);
        if (extent->cut && extent->size_offset)
            put_at(copy, extent->size_offset, extent->size, 8);
        if (extent->cut && extent->chunks > 0)
            put_at(copy, extent->offset, extent->chunks, 4);
    }
}

/* A section of options with the buffer's list of CPUs, at the end of the copy. */
static void append_list(Copy copy, const Layout *layout, const Buffer *buffer)
{
    enum { OPTION_HEADER_SIZE = 6, CPU_SIZE = 20 };
    const char *clock = buffer->clock ? buffer->clock : "local";
    uint32_t count = 0;
    for (guint i = 0; i < buffer->extents->len; i++)
        count += g_array_index(buffer->extents, Extent, i).size > 0;
    const size_t size = 8 + strlen(buffer->name) + 1 + strlen(clock) + 1 + 4 + 4 + count * CPU_SIZE;

    put_at(copy, layout->file.size, SECTION_OPTIONS, 8);
    put(copy, OPTION_HEADER_SIZE + size + OPTION_HEADER_SIZE + 8, 8);
    put(copy, OPTION_BUFFER, 2);
    put(copy, size, 4);
    put(copy, layout->unlisted_section, 8);
    (void)fprintf(copy.file, "%s%c%s%c", buffer->name, '\0', clock, '\0');
    put(copy, buffer->page_size, 4);
    put(copy, count, 4);
    for (guint i = 0; i < buffer->extents->len; i++) {
        const Extent *extent = &g_array_index(buffer->extents, Extent, i);
        if (extent->size == 0)
            continue;
        put(copy, extent->cpu, 4);
        put(copy, extent->offset, 8);
        put(copy, extent->size, 8);
    }
    put(copy, OPTION_DONE, 2);
    put(copy, 8, 4);
    put(copy, 0, 8);
    put_at(copy, layout->unlisted_section + 8,
           layout->file.size - layout->unlisted_section - SECTION_HEADER_SIZE, 8);
}

FILE *salvage_copy(const Layout *layout, const char *name, GError **error)
{
    g_autoptr(FILE) file = bytes_spool_new(name, error);
    if (!file)
        return NULL;
    const Copy copy = {file, layout->file.swap};
    (void)fwrite(layout->file.data, 1, layout->file.size, file);
    for (guint i = 0; i < layout->buffers->len; i++)
        shorten_extents(copy, layout->buffers->pdata[i]);
    if (layout->unlisted)
        append_list(copy, layout, layout->unlisted);
    if (layout->last_link)
        put_at(copy, layout->last_link, layout->unlisted ? layout->file.size : 0, 8);
    return bytes_spool_flush(file, name, error) ? g_steal_pointer(&file) : NULL;
}
