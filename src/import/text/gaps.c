#include "import/text/gaps.h"

struct Gaps {
    const Stream *stream;
    Events *events;
    Writer *writer;
    GArray *open; /* Loss; at most one for each CPU */
    bool has_events;
    bool starts_known;
};

Gaps *gaps_new(const Stream *stream, Events *events, Writer *writer)
{
    Gaps *gaps = g_new(Gaps, 1);
    *gaps = (Gaps){stream, events, writer, g_array_new(FALSE, FALSE, sizeof(Loss))};
    return gaps;
}

void gaps_free(Gaps *gaps)
{
    g_array_unref(gaps->open);
    g_free(gaps);
}

static void write_loss(Gaps *gaps, Loss loss)
{
    events_release(gaps->events);
    writer_loss(gaps->writer, &loss);
}

static int64_t as_count(uint64_t number)
{
    return (int64_t)MIN(number, TIME_MAX);
}

static void close_gap(Gaps *gaps, uint32_t cpu, Time time)
{
    for (guint i = 0; i < gaps->open->len; i++) {
        Loss loss = g_array_index(gaps->open, Loss, i);
        if (loss.cpu == cpu) {
            loss.to = time;
            write_loss(gaps, loss);
            g_array_remove_index(gaps->open, i);
            return;
        }
    }
}

static void open_gap(Gaps *gaps, uint64_t cpu, LossKind kind, int64_t count)
{
    for (guint i = 0; i < gaps->open->len; i++)
        if (g_array_index(gaps->open, Loss, i).cpu == cpu)
            cpu = CPU_NONE;
    const Loss loss = {kind == LOSS_OVERWRITTEN ? 0 : TIME_NONE, TIME_MAX, count,
                       cpu < MAX_CPUS ? (uint16_t)cpu : CPU_NONE, (uint8_t)kind};
    if (loss.cpu == CPU_NONE)
        write_loss(gaps, loss);
    else
        g_array_append_val(gaps->open, loss);
}

/* "# entries-in-buffer/entries-written: 5107/41041   #P:4". */
static bool read_header(Scan text, uint64_t *overwritten, uint64_t *cpus)
{
    Scan before;
    uint64_t kept;
    uint64_t written;
    if (!scan_until(&text, "# entries-in-buffer/entries-written: ", &before) ||
        !scan_unsigned(&text, &kept) || !scan_literal(&text, "/") ||
        !scan_unsigned(&text, &written) || written <= kept)
        return false;
    *overwritten = written - kept;
    scan_spaces(&text);
    if (!scan_literal(&text, "#P:") || !scan_unsigned(&text, cpus))
        *cpus = MAX_CPUS;
    return true;
}

bool gaps_announced(Scan head)
{
    uint64_t overwritten;
    uint64_t cpus;
    return read_header(head, &overwritten, &cpus);
}

/* The model has to know that a CPU is missing before it draws conclusions from the others. */
static void write_starts(Gaps *gaps, uint64_t cpus)
{
    Lines lines;
    if (gaps->stream->head || !lines_open(&lines, gaps->stream))
        return;
    g_autofree bool *seen = g_new0(bool, MAX_CPUS);
    Columns columns;
    for (Scan line; cpus > 0 && lines_next(&lines, &line) < LINE_WAITING;) {
        if (!columns_parse(line, &columns) || columns.head.cpu >= MAX_CPUS ||
            seen[columns.head.cpu])
            continue;
        seen[columns.head.cpu] = true;
        cpus--;
        write_loss(gaps, (Loss){0, columns.head.time, 0, columns.head.cpu, LOSS_OVERWRITTEN});
    }
    lines_close(&lines);
    gaps->starts_known = true;
}

/* The kernel's "CPU:2 [LOST 12 EVENTS]" or trace-cmd's "CPU:2 [12 EVENTS DROPPED]", which follows
 * the name of its instance. Either may lack the number. */
static bool add_drop(Gaps *gaps, Scan line)
{
    Scan instance;
    uint64_t cpu;
    uint64_t count;
    if (!(scan_suffix(&line, "EVENTS]") || scan_suffix(&line, "EVENTS DROPPED]")) ||
        !scan_until(&line, "CPU:", &instance) || !scan_unsigned(&line, &cpu) ||
        !scan_literal(&line, " ["))
        return false;
    scan_literal(&line, "LOST ");
    open_gap(gaps, cpu, LOSS_DROPPED, scan_unsigned(&line, &count) ? as_count(count) : -1);
    return true;
}

bool gaps_add_line(Gaps *gaps, Scan line)
{
    uint64_t count;
    uint64_t cpu;
    if (read_header(line, &count, &cpu)) {
        if (!gaps->has_events && !gaps->starts_known)
            write_starts(gaps, cpu);
        open_gap(gaps, CPU_NONE, LOSS_OVERWRITTEN, as_count(count));
        return true;
    }
    if (!scan_literal(&line, "##### CPU "))
        return add_drop(gaps, line);
    if (!gaps->starts_known && scan_unsigned(&line, &cpu))
        open_gap(gaps, cpu, LOSS_OVERWRITTEN, -1);
    return true;
}

bool gaps_meet_event(Gaps *gaps, const Columns *columns)
{
    const EventHead *head = &columns->head;
    gaps->has_events = true;
    close_gap(gaps, head->cpu, head->time);
    Scan rest = columns->rest;
    uint64_t count;
    if (!scan_literal(&rest, "PERF_RECORD_LOST"))
        return false;
    /* PERF_RECORD_LOST_SAMPLES counts the same losses again. */
    if (scan_literal(&rest, " lost ") && scan_unsigned(&rest, &count))
        write_loss(gaps, (Loss){TIME_NONE, head->time, as_count(count), head->cpu, LOSS_DROPPED});
    return true;
}

void gaps_finish(Gaps *gaps)
{
    for (guint i = 0; i < gaps->open->len; i++)
        write_loss(gaps, g_array_index(gaps->open, Loss, i));
}
