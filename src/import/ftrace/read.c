/* Merges the CPUs of every buffer in a trace.dat by time. */
#include "import/ftrace/ftrace.h"
#include "import/ftrace/salvage.h"
#include "import/tracepoints/tracepoints.h"
#include "model/error.h"
#include "model/heap.h"

#include <glib/gi18n.h>
#include <trace-cmd.h>
#include <unistd.h>

typedef struct tracecmd_input Handle;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Handle, tracecmd_close)

typedef struct {
    const Buffer *buffer;
    const Extent *extent;
    Handle *handle; /* NULL if there is nothing to read */
    int index;      /* the library's, for the CPU */
    uint32_t stream;
    struct tep_record *next;
    uint64_t origin;   /* the library's offset for its first record */
    uint64_t position; /* in its unpacked pages */
    Time time;         /* of the latest event; 0 before the first */
} Cursor;

typedef struct {
    const Job *job;
    Writer *writer;
    const Layout *layout;
    Tracepoints *tracepoints;
    GArray *cursors;
    const Buffer **owners; /* by type of event: the first buffer seen to have it */
    uint64_t undecoded;
    uint64_t repeated;
} Reading;

static void check_clock(const Reading *reading, const Buffer *buffer, const char **first)
{
    static const char *const not_time[] = {"counter", "uptime", "x86-tsc", "ppc-tb", NULL};
    const char *name = reading->job->name;
    if (!buffer->clock || buffer->extents->len == 0)
        return;
    if (g_strv_contains(not_time, buffer->clock) && !reading->layout->converts_cycles)
        writer_warn(reading->writer,
                    _("%s: its clock, %s, does not count nanoseconds, so times are not to scale: "
                      "record with -C mono"),
                    name, buffer->clock);
    if (*first && !g_str_equal(*first, buffer->clock))
        writer_warn(reading->writer, _("%s: its buffers use different clocks, %s and %s"), name,
                    *first, buffer->clock);
    *first = *first ? *first : buffer->clock;
}

/* Returns the kernel's version. */
static uint32_t describe(const Reading *reading)
{
    enum { SYSTEM, HOST, RELEASE, MACHINE, WORDS };
    const Layout *layout = reading->layout;
    const char *clock = NULL;
    for (guint i = 0; i < layout->buffers->len; i++)
        check_clock(reading, layout->buffers->pdata[i], &clock);
    if (layout->cut)
        writer_warn(
            reading->writer,
            _("%s: the file is cut short or damaged, so some CPUs end early or are missing"),
            reading->job->name);
    writer_info(reading->writer, INFO_TRACER, layout->tracer ? layout->tracer : "trace-cmd");
    if (layout->has_wall_times)
        writer_info(reading->writer, INFO_WALL_OFFSET, "0");
    g_auto(GStrv) words = g_strsplit(layout->uname ? layout->uname : "", " ", WORDS);
    if (g_strv_length(words) < WORDS)
        return 0;
    writer_info(reading->writer, INFO_HOST, words[HOST]);
    writer_info(reading->writer, INFO_KERNEL, words[RELEASE]);
    writer_info(reading->writer, INFO_MACHINE, words[MACHINE]);
    return kernel_version_parse(words[RELEASE]);
}

static Handle *open_buffer(Handle *top, const Buffer *buffer, GPtrArray *opened)
{
    if (!*buffer->name)
        return top;
    for (int i = 0; i < tracecmd_buffer_instances(top); i++) {
        if (g_strcmp0(tracecmd_buffer_instance_name(top, i), buffer->name) != 0)
            continue;
        Handle *handle = tracecmd_buffer_instance_handle(top, i);
        if (handle)
            g_ptr_array_add(opened, handle);
        return handle;
    }
    return NULL;
}

/* Versions of the library differ in whether CPUs with no events have an index. */
static void add_cursors(const Reading *reading, const Buffer *buffer, Handle *handle)
{
    const guint first = reading->cursors->len;
    g_autofree Cursor **by_cpu = g_new0(Cursor *, MAX_CPUS);
    uint32_t end = 0;
    g_array_set_size(reading->cursors, first + buffer->extents->len);
    for (guint i = 0; i < buffer->extents->len; i++) {
        const Extent *extent = &g_array_index(buffer->extents, Extent, i);
        by_cpu[extent->cpu] = &g_array_index(reading->cursors, Cursor, first + i);
        *by_cpu[extent->cpu] = (Cursor){buffer, extent, handle};
        end = MAX(end, extent->cpu + 1);
    }
    for (int index = 0; handle && index < (int)end; index++) {
        struct tep_record *record = tracecmd_read_data(handle, index);
        Cursor *cursor = record && (uint32_t)record->cpu < end ? by_cpu[record->cpu] : NULL;
        if (cursor && !cursor->next) {
            cursor->index = index;
            cursor->next = record;
            cursor->origin = record->offset;
        } else {
            tracecmd_free_record(record);
        }
    }
}

/* Each part is a run of cursors, so that ties fall the same way however many parts there are.
 * Drops those of other jobs, and returns the size of the rest. */
static uint64_t share_out(const Reading *reading)
{
    const Job *job = reading->job;
    Cursor *cursors = (Cursor *)reading->cursors->data;
    uint64_t total = 1;
    for (guint i = 0; i < reading->cursors->len; i++)
        total += cursors[i].extent->page_bytes;
    uint64_t before = 0;
    uint64_t own = 0;
    guint kept = 0;
    for (guint i = 0; i < reading->cursors->len; i++) {
        Cursor cursor = cursors[i];
        const uint64_t size = cursor.extent->page_bytes;
        const uint64_t part = (before + size / 2) * job_stream(job, 0)->part_count / total;
        before += size;
        while (cursor.stream < job->streams->len && job_stream(job, cursor.stream)->part != part)
            cursor.stream++;
        if (cursor.stream == job->streams->len) {
            tracecmd_free_record(cursor.next);
            continue;
        }
        cursors[kept++] = cursor;
        own += size;
    }
    g_array_set_size(reading->cursors, kept);
    return own;
}

static Time time_of(const struct tep_record *record)
{
    return (Time)MIN(record->ts, TIME_MAX - 1);
}

/* The library ends a CPU at a damaged page without a word. */
static void end_cursor(const Reading *reading, const Cursor *cursor)
{
    const Extent *extent = cursor->extent;
    const bool early =
        cursor->position + 2 * (uint64_t)cursor->buffer->page_size < extent->page_bytes;
    if (early)
        writer_warn(reading->writer, _("%s: CPU %u is damaged after %s s; the rest of it is lost"),
                    reading->job->name, extent->cpu, time_format_seconds(cursor->time, 6).text);
    if (early || extent->cut)
        writer_loss(reading->writer,
                    &(Loss){cursor->time, TIME_MAX, -1, (uint16_t)extent->cpu, LOSS_DAMAGED});
}

/* Writes what is missing between a cursor's latest event and its next. False if it has no next. */
static inline bool look_ahead(const Reading *reading, const Cursor *cursor)
{
    const struct tep_record *next = cursor->next;
    if (!next)
        end_cursor(reading, cursor);
    else if (G_UNLIKELY(next->missed_events))
        writer_loss(reading->writer,
                    &(Loss){cursor->time, time_of(next), MAX(next->missed_events, -1),
                            (uint16_t)cursor->extent->cpu,
                            cursor->time ? LOSS_DROPPED : LOSS_OVERWRITTEN});
    return next != NULL;
}

/* A switch or a fork that two instances both recorded must not happen twice. */
static inline bool is_repeat(const Reading *reading, const Cursor *cursor, uint16_t type)
{
    const Buffer **owner = &reading->owners[type];
    if (!*owner)
        *owner = cursor->buffer;
    if (G_LIKELY(*owner == cursor->buffer))
        return false;
    const struct tep_event *event = tep_find_event(tracecmd_get_tep(cursor->handle), type);
    return event && g_strcmp0(event->system, "sched") == 0;
}

static inline void write_next(Reading *reading, Cursor *cursor)
{
    struct tep_record *record = cursor->next;
    const Bytes bytes = {record->data, (size_t)MAX(record->size, 0), reading->layout->file.swap};
    EventHead head = {time_of(record), 0, TID_NONE, TID_NONE, (uint16_t)cursor->extent->cpu};
    writer_select_stream(reading->writer, cursor->stream);
    if (is_repeat(reading, cursor, tracepoint_type(&bytes)))
        reading->repeated++;
    else if (!tracepoints_write(reading->tracepoints, &head, &bytes, 0))
        reading->undecoded++;
    cursor->time = head.time;
    cursor->position = record->offset - cursor->origin;
    tracecmd_free_record(record);
    cursor->next = tracecmd_read_data(cursor->handle, cursor->index);
}

static void merge(Reading *reading, uint64_t size)
{
    enum { PROGRESS_EVERY = 1 << 14 };
    Cursor *cursors = (Cursor *)reading->cursors->data;
    const uint32_t count = reading->cursors->len;
    g_auto(Heap) heap = heap_new(count);
    for (uint32_t i = 0; i < count; i++) {
        writer_select_stream(reading->writer, cursors[i].stream);
        if (look_ahead(reading, &cursors[i]))
            heap_push(&heap, time_of(cursors[i].next), i);
    }
    for (uint64_t done = 1; heap.count > 0; done++) {
        Cursor *cursor = &cursors[heap.items[0].index];
        write_next(reading, cursor);
        if (look_ahead(reading, cursor))
            heap_replace(&heap, time_of(cursor->next));
        else
            heap_pop(&heap);
        if (done % PROGRESS_EVERY != 0)
            continue;
        uint64_t position = 0;
        for (uint32_t i = 0; i < count; i++)
            position += cursors[i].position;
        writer_progress(reading->writer, (double)position / (double)size);
    }
}

static void read_buffers(Reading *reading, Handle *top)
{
    const Layout *layout = reading->layout;
    g_autoptr(GPtrArray) instances = g_ptr_array_new_with_free_func((GDestroyNotify)tracecmd_close);
    for (guint i = 0; i < layout->buffers->len; i++) {
        const Buffer *buffer = layout->buffers->pdata[i];
        if (buffer->extents->len > 0)
            add_cursors(reading, buffer, open_buffer(top, buffer, instances));
    }
    merge(reading, share_out(reading));
    if (reading->undecoded > 0)
        writer_warn(reading->writer, _("%s: some records fit no event format and are left out"),
                    reading->job->name);
    if (reading->repeated > 0)
        writer_warn(reading->writer,
                    _("%s: several instances recorded the same scheduler events; each kind is "
                      "taken from one of them"),
                    reading->job->name);
}

bool ftrace_read(const Job *job, Writer *writer, GError **error)
{
    g_autoptr(GMappedFile) file = bytes_map(job_path(job), error);
    g_autoptr(Layout) layout = file ? layout_read(bytes_of_mapping(file), job->name, error) : NULL;
    g_autoptr(FILE) copy = layout && layout->cut ? salvage_copy(layout, job->name, error) : NULL;
    if (!layout || (layout->cut && !copy))
        return false;

    tep_set_loglevel(TEP_LOG_NONE);
    tracecmd_set_loglevel(TEP_LOG_NONE);
    if (copy)
        rewind(copy);
    g_autoptr(Handle) top = copy ? tracecmd_open_fd(dup(fileno(copy)), TRACECMD_FL_LOAD_NO_PLUGINS)
                                 : tracecmd_open(job_path(job), TRACECMD_FL_LOAD_NO_PLUGINS);
    if (!top)
        return error_fail(error,
                          _("%s: its header is damaged, or it is compressed in a way that this "
                            "libtracecmd does not know"),
                          job->name);
    g_autoptr(GArray) cursors = g_array_new(FALSE, TRUE, sizeof(Cursor));
    g_autofree const Buffer **owners = g_new0(const Buffer *, UINT16_MAX + 1);
    Reading reading = {job, writer, layout, NULL, cursors, owners};
    g_autoptr(Tracepoints) tracepoints = reading.tracepoints = tracepoints_new(
        tracecmd_get_tep(top), writer, (TracepointOptions){.kernel_version = describe(&reading)});
    read_buffers(&reading, top);
    return true;
}
