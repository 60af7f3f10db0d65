#include "import/perf/survey.h"

#include "import/perf/salvage.h"
#include "import/perf/unpack.h"

#include <event-parse.h>
#include <glib/gi18n.h>

typedef struct {
    Time first; /* 0 until it has an event */
    Time last;
    uint64_t damages; /* how many places had been passed over at its last event */
} Cpu;

typedef struct {
    Header *header;
    Survey *survey;
    GArray *cpus;
    Run *run; /* the one that can still grow, or NULL */
    Time run_end;
    bool lacks_formats;
    bool cut;
    uint64_t damages;
    uint64_t damaged_bytes;
    Time first_damage; /* the time of the event before it */
    uint64_t lost;
    uint64_t lost_samples;
} Scan;

static inline bool is_event_type(uint32_t type)
{
    static const uint32_t types = 1 << RECORD_SAMPLE | 1 << RECORD_COMM | 1 << RECORD_FORK |
                                  1 << RECORD_EXIT | 1 << RECORD_SWITCH |
                                  1 << RECORD_SWITCH_CPU_WIDE;
    return type < 32 && types >> type & 1;
}

bool survey_next_event(Header *header, Bytes *records, Record *record)
{
    while (record_take(records, record))
        if (is_event_type(record->type) && record_place(&header->attributes, record))
            return true;
    return false;
}

static inline Cpu *cpu_at(const Scan *scan, uint16_t number)
{
    if (G_UNLIKELY(number >= scan->cpus->len))
        g_array_set_size(scan->cpus, number + 1U);
    return &g_array_index(scan->cpus, Cpu, number);
}

static void add_loss(const Scan *scan, Loss loss)
{
    g_array_append_val(scan->survey->losses, loss);
}

static inline void note_cpu(Scan *scan, const EventHead *head)
{
    Cpu *cpu = cpu_at(scan, head->cpu);
    /* There is no telling whose records were in a damaged place. */
    if (G_UNLIKELY(cpu->damages != scan->damages))
        add_loss(scan, (Loss){cpu->last, head->time, -1, head->cpu, LOSS_DAMAGED});
    cpu->damages = scan->damages;
    cpu->first = cpu->first ? MIN(cpu->first, head->time) : head->time;
    cpu->last = MAX(cpu->last, head->time);
}

static inline void note_sample(const Scan *scan, const Record *record)
{
    GArray *tallies = scan->survey->tallies;
    if (G_UNLIKELY(record->attribute->index >= tallies->len))
        g_array_set_size(tallies, record->attribute->index + 1);
    Tally *tally = &g_array_index(tallies, Tally, record->attribute->index);
    tally->count++;
    if (scan->lacks_formats)
        tally->like_switches += salvage_is_switch(record);
}

static inline bool add_event(Scan *scan, Record *record)
{
    Survey *survey = scan->survey;
    if (!record_place(&scan->header->attributes, record))
        return false;
    const Time time = record->head.time;
    if (time == 0) {
        if (record->type == RECORD_COMM)
            g_array_append_val(survey->existing, *record);
        scan->run = NULL;
        return true;
    }
    const Range likely = scan->header->sample_times;
    if (record->type == RECORD_SAMPLE && (time < likely.from || time > likely.to))
        return false;
    if (!scan->run || time < scan->run_end) {
        const Run run = {{record->body.data - RECORD_HEADER_SIZE, 0, record->body.swap}, time};
        g_array_append_val(survey->runs, run);
        scan->run = &g_array_index(survey->runs, Run, survey->runs->len - 1);
    }
    scan->run->records.size =
        (size_t)(record->body.data - scan->run->records.data) + record->body.size;
    scan->run_end = time;
    survey->event_count++;
    if (record->head.cpu != CPU_NONE)
        note_cpu(scan, &record->head);
    if (record->type == RECORD_SAMPLE) {
        note_sample(scan, record);
    } else if (record->type >= RECORD_SWITCH) {
        survey->switch_records++;
        survey->switches_lack_cpu |= record->head.cpu == CPU_NONE;
    }
    return true;
}

static uint64_t add_count(uint64_t sum, uint64_t count)
{
    return sum + MIN(count, TIME_MAX - sum);
}

/* The kernel writes this when it has room again, just before the CPU's next record. */
static bool add_lost(Scan *scan, Record *record)
{
    if (!record_place(&scan->header->attributes, record))
        return false;
    const uint64_t count = add_count(0, bytes_number_at(record->body, 8, 8));
    const EventHead *head = &record->head;
    const Time from = head->cpu == CPU_NONE ? head->time : cpu_at(scan, head->cpu)->last;
    add_loss(scan, (Loss){from, head->time, (int64_t)count, head->cpu, LOSS_DROPPED});
    scan->lost = add_count(scan->lost, count);
    return true;
}

static inline bool add_record(Scan *scan, Record *record, Bytes *rest)
{
    if (is_event_type(record->type))
        return add_event(scan, record);
    if (record->type == RECORD_LOST)
        return add_lost(scan, record);
    if (record->type == RECORD_LOST_SAMPLES)
        scan->lost_samples = add_count(scan->lost_samples, bytes_number_at(record->body, 0, 8));
    if (record->type < RECORD_ATTRIBUTE)
        return true;
    scan->run = NULL;
    const bool taken = header_take_record(scan->header, record, rest);
    scan->lacks_formats = tep_get_events_count(scan->header->tep) == 0;
    return taken;
}

/* Whether an event starts here, with whole records after it. */
static bool is_foothold(const Scan *scan, Bytes bytes)
{
    enum { RECORDS = 3 };
    Record record;
    if (!record_take(&bytes, &record) || !is_event_type(record.type) ||
        !record_place(&scan->header->attributes, &record) || record.head.time == 0)
        return false;
    for (int i = 1; i < RECORDS && bytes.size > 0; i++)
        if (!record_take(&bytes, &record))
            return false;
    return true;
}

static void pass_over_damage(Scan *scan, Bytes *bytes)
{
    const size_t size = bytes->size;
    do
        bytes_take(bytes, 1);
    while (bytes->size > 0 && !is_foothold(scan, *bytes));
    scan->run = NULL;
    if (bytes->size == 0) {
        scan->cut = true;
        return;
    }
    if (scan->damages++ == 0)
        scan->first_damage = scan->run_end;
    scan->damaged_bytes += size - bytes->size;
}

static bool scan_mapping(Scan *scan, GMappedFile *mapping, bool may_be_packed, GError **error);

static bool scan_records(Scan *scan, Bytes all, bool may_be_packed, GError **error)
{
    g_autoptr(Unpacker) unpacker = NULL;
    Bytes bytes = all;
    scan->run = NULL;
    while (bytes.size > 0) {
        const uint8_t *start = bytes.data;
        Record record;
        if (!record_take(&bytes, &record) || !add_record(scan, &record, &bytes)) {
            bytes = bytes_from(all, (uint64_t)(start - all.data));
            pass_over_damage(scan, &bytes);
            continue;
        }
        if (may_be_packed &&
            (record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED2)) {
            unpacker = unpacker ? unpacker : unpacker_new(scan->header->job->name, all.size, error);
            if (!unpacker)
                return false;
            unpacker_add(unpacker, &record);
        }
    }
    bool whole = true;
    if (unpacker && !scan_mapping(scan, unpacker_finish(unpacker, &whole, error), false, error))
        return false;
    scan->cut |= !whole;
    return true;
}

/* Takes over `mapping`, which is NULL if the error is already set. */
static bool scan_mapping(Scan *scan, GMappedFile *mapping, bool may_be_packed, GError **error)
{
    if (!mapping)
        return false;
    g_ptr_array_add(scan->survey->mappings, mapping);
    Bytes bytes = bytes_of_mapping(mapping);
    bytes.swap = scan->header->data.swap;
    return scan_records(scan, bytes, may_be_packed, error);
}

static bool scan_folder(Scan *scan, GError **error)
{
    for (unsigned i = 0;; i++) {
        g_autofree char *path = g_strdup_printf("%s.%u", job_path(scan->header->job), i);
        if (i > 0 && !g_file_test(path, G_FILE_TEST_EXISTS))
            return true;
        if (!scan_mapping(scan, bytes_map(path, error), true, error))
            return false;
    }
}

static int by_start(const void *a, const void *b)
{
    const Loss *x = a;
    const Loss *y = b;
    return (x->from > y->from) - (x->from < y->from);
}

static void finish_losses(Scan *scan)
{
    const Header *header = scan->header;
    bool overwrites = false;
    for (guint i = 0; i < header->attributes.all->len; i++)
        overwrites |= ((const Attribute *)header->attributes.all->pdata[i])->overwrites;
    for (guint i = 0; i < scan->cpus->len; i++) {
        const uint16_t number = (uint16_t)i;
        const Cpu *cpu = cpu_at(scan, number);
        if (cpu->first && overwrites)
            add_loss(scan, (Loss){0, cpu->first, -1, number, LOSS_OVERWRITTEN});
        if (cpu->first && (header->ending != ENDING_WHOLE || cpu->damages != scan->damages))
            add_loss(scan, (Loss){cpu->last, TIME_MAX, -1, number, LOSS_DAMAGED});
    }
    /* perf's final count has the same losses again, and those that no record came after. */
    if (scan->lost_samples > scan->lost)
        add_loss(scan,
                 (Loss){0, 0, (int64_t)(scan->lost_samples - scan->lost), CPU_NONE, LOSS_DROPPED});
    g_array_sort(scan->survey->losses, by_start);
}

Survey *survey_new(Header *header, GError **error)
{
    g_autoptr(Survey) survey = g_new(Survey, 1);
    *survey =
        (Survey){.runs = g_array_new(FALSE, FALSE, sizeof(Run)),
                 .losses = g_array_new(FALSE, FALSE, sizeof(Loss)),
                 .existing = g_array_new(FALSE, FALSE, sizeof(Record)),
                 .tallies = g_array_new(FALSE, TRUE, sizeof(Tally)),
                 .mappings = g_ptr_array_new_with_free_func((GDestroyNotify)g_mapped_file_unref)};
    g_autoptr(GArray) cpus = g_array_new(FALSE, TRUE, sizeof(Cpu));
    Scan scan = {header, survey, cpus, .lacks_formats = tep_get_events_count(header->tep) == 0};
    if (!scan_records(&scan, header->data, true, error) ||
        (header->is_folder && !scan_folder(&scan, error)))
        return NULL;

    g_array_set_size(survey->tallies, header->attributes.all->len);
    if (scan.cut && header->ending == ENDING_WHOLE)
        header->ending = ENDING_CUT;
    finish_losses(&scan);
    if (scan.damages > 0)
        writer_warn(header->writer, _("%s: damaged after %s s; %s bytes were passed over"),
                    header->job->name, time_format_seconds(scan.first_damage, 6).text,
                    count_format((int64_t)scan.damaged_bytes).text);
    return g_steal_pointer(&survey);
}

void survey_free(Survey *survey)
{
    g_array_unref(survey->runs);
    g_array_unref(survey->losses);
    g_array_unref(survey->existing);
    g_array_unref(survey->tallies);
    g_ptr_array_unref(survey->mappings);
    g_free(survey);
}
