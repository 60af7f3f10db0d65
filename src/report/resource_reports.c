/* Reports on CPUs, interrupts, timers, system calls, disks and functions. */
#include "report/parts.h"

/* No event says that hotplug was being recorded, other than a CPU's going offline. */
static bool shows_hotplug(const Model *model)
{
    for (uint32_t cpu = 0; cpu < model->cpus.count; cpu++)
        if (track_time_in_state(&model_cpu(model, cpu)->occupancy, model_range(model), CPU_OFFLINE))
            return true;
    return false;
}

static void fill_cpus(Table *table, const Request *request)
{
    const Model *model = request->scope.model;
    const bool switches = model_has(model, FEATURE_SWITCH);
    const bool hotplug = shows_hotplug(model);
    g_autofree int64_t *counts = statistics_switches(&request->scope);
    for (uint32_t cpu = 0; cpu < model->cpus.count; cpu++) {
        const Cpu *record = model_cpu(model, cpu);
        if (!record->present)
            continue;
        const TrackSummary use = track_summarise(&record->occupancy, request->scope.range);
        const TrackSummary modes = track_summarise(&record->modes, request->scope.range);
        const bool seen = use.in_state[CPU_UNKNOWN] < MAX(range_length(request->scope.range), 1);
        table_row(table, (Place){TIME_NONE, 0, THREAD_NONE, cpu, 0});
        table_number(table, cpu);
        table_number_if(table, switches && seen, use.in_state[CPU_BUSY]);
        table_number_if(table, switches && seen, use.in_state[CPU_IDLE]);
        table_number_if(table, model_has(model, FEATURE_IRQ), modes.in_state[MODE_IRQ]);
        table_number_if(table, model_has(model, FEATURE_SOFTIRQ), modes.in_state[MODE_SOFTIRQ]);
        table_number_if(table, switches, counts[cpu]);
        table_number_if(table, hotplug, use.in_state[CPU_OFFLINE]);
        table_number(table, use.in_state[CPU_UNKNOWN]);
    }
}

const Report cpus_report = {"cpus", N_("Busy, idle and interrupt time, per CPU"),
                            (const Column[]){
                                {"cpu", N_("CPU"), COLUMN_ID},
                                {"busy_ns", N_("busy"), COLUMN_DURATION},
                                {"idle_ns", N_("idle"), COLUMN_DURATION},
                                {"irq_ns", N_("IRQ"), COLUMN_DURATION},
                                {"softirq_ns", N_("softirq"), COLUMN_DURATION},
                                {"switches", N_("switches"), COLUMN_COUNT},
                                {"offline_ns", N_("offline"), COLUMN_DURATION},
                                {"unknown_ns", N_("unknown"), COLUMN_DURATION},
                                {0},
                            },
                            fill_cpus, FEATURE_SWITCH};

static void fill_cpu_states(Table *table, const Request *request)
{
    static const char *const names[] = {[CPU_UNKNOWN] = N_("unknown"),
                                        [CPU_BUSY] = N_("running"),
                                        [CPU_IDLE] = N_("idle"),
                                        [CPU_OFFLINE] = N_("offline")};
    for (uint32_t cpu = 0; cpu < request->scope.model->cpus.count; cpu++) {
        Distribution periods[TRACK_STATES];
        statistics_of_cpu(&request->scope, cpu, periods);
        for (size_t i = 1; i <= G_N_ELEMENTS(names); i++) {
            const Distribution *in_state = &periods[i % G_N_ELEMENTS(names)];
            if (in_state->count == 0)
                continue;
            table_row(table,
                      (Place){in_state->max.start, in_state->max.length, THREAD_NONE, cpu, 0});
            table_number(table, cpu);
            table_text(table, names[i % G_N_ELEMENTS(names)]);
            put_distribution(table, in_state);
        }
    }
}

const Report cpu_states_report = {"cpu-states", N_("Running and idle periods, per CPU"),
                                  (const Column[]){
                                      {"cpu", N_("CPU"), COLUMN_ID},
                                      {"state", N_("state"), COLUMN_WORD},
                                      DISTRIBUTION_COLUMNS,
                                      {0},
                                  },
                                  fill_cpu_states, FEATURE_SWITCH};

/* `measure` fills the column that tells this kind of span from another in the same table. */
static void put_spans(Table *table, const Scope *scope, SpanKind kind, const char *measure)
{
    enum { SECTOR_SIZE = 512 };
    g_autoptr(GArray) tallies = tally_spans(scope, kind);
    for (guint i = 0; i < tallies->len; i++) {
        const Tally *tally = &g_array_index(tallies, Tally, i);
        const Resource *resource = model_resource(scope->model, tally->subject);
        const Extreme longest = tally->lengths.max;
        table_row(table, (Place){longest.start, longest.length, THREAD_NONE, tally->cpu,
                                 tally->subject + 1});
        if (kind <= SPAN_SOFTIRQ_DELAY)
            table_number_if(table, resource->number != INDEX_NONE, resource->number);
        table_text(table, name_of_resource(scope->model, tally->subject).text);
        if (measure)
            table_text(table, measure);
        if (resource->kind == RESOURCE_DISK)
            table_number(table, tally->amount * SECTOR_SIZE);
        /* Page faults are recorded without an exit. */
        if (kind == SPAN_TRAP && tally->lengths.total == 0) {
            table_number(table, tally->lengths.count);
            while (table->cells->len % table->column_count != 0)
                table_number_if(table, false, 0);
        } else {
            put_distribution(table, &tally->lengths);
        }
    }
}

/* clang-format off */
#define NAME_COLUMN {"name", N_("name"), COLUMN_TEXT}
/* clang-format on */

static void fill_irqs(Table *table, const Request *request)
{
    put_spans(table, &request->scope, SPAN_IRQ, NULL);
}

const Report irqs_report = {
    "irqs", N_("Time in each IRQ"),
    (const Column[]){{"irq", N_("IRQ"), COLUMN_ID}, NAME_COLUMN, DISTRIBUTION_COLUMNS, {0}},
    fill_irqs, FEATURE_IRQ};

static void fill_softirqs(Table *table, const Request *request)
{
    put_spans(table, &request->scope, SPAN_SOFTIRQ, N_("running"));
    put_spans(table, &request->scope, SPAN_SOFTIRQ_DELAY, N_("raised"));
}

const Report softirqs_report = {"softirqs", N_("Softirqs: running, and raised until they ran"),
                                (const Column[]){
                                    {"vector", N_("vector"), COLUMN_ID},
                                    NAME_COLUMN,
                                    {"state", N_("state"), COLUMN_WORD},
                                    DISTRIBUTION_COLUMNS,
                                    {0},
                                },
                                fill_softirqs, FEATURE_SOFTIRQ};

static void fill_traps(Table *table, const Request *request)
{
    put_spans(table, &request->scope, SPAN_TRAP, NULL);
}

const Report traps_report = {"traps", N_("Page faults and other traps"),
                             (const Column[]){NAME_COLUMN, DISTRIBUTION_COLUMNS, {0}}, fill_traps};

static void fill_block(Table *table, const Request *request)
{
    put_spans(table, &request->scope, SPAN_READ, N_("read"));
    put_spans(table, &request->scope, SPAN_WRITE, N_("write"));
}

const Report block_report = {"block", N_("Disk requests, from issue to completion"),
                             (const Column[]){
                                 {"device", N_("disk"), COLUMN_TEXT},
                                 {"operation", N_("operation"), COLUMN_WORD},
                                 {"bytes", N_("bytes"), COLUMN_COUNT},
                                 DISTRIBUTION_COLUMNS,
                                 {0},
                             },
                             fill_block, FEATURE_BLOCK};

static void fill_timers(Table *table, const Request *request)
{
    g_autoptr(GArray) tallies = tally_spans(&request->scope, SPAN_TIMER);
    for (guint i = 0; i < tallies->len; i++) {
        const Tally *tally = &g_array_index(tallies, Tally, i);
        Place place = place_of_extreme(tally->lengths.max);
        place.cpu = tally->cpu;
        table_row(table, place);
        table_text(table, name_of_function(request->scope.model, tally->subject).text);
        put_thread(table, request->scope.model, tally->other);
        put_distribution(table, &tally->lengths);
    }
}

const Report timers_report = {
    "timers", N_("How late timers fired, per function and thread woken"),
    (const Column[]){
        {"function", N_("function"), COLUMN_TEXT}, THREAD_COLUMNS, DISTRIBUTION_COLUMNS, {0}},
    fill_timers, FEATURE_HRTIMER};

static void fill_syscalls(Table *table, const Request *request)
{
    g_autoptr(GArray) tallies = tally_syscalls(&request->scope);
    for (guint i = 0; i < tallies->len; i++) {
        const Tally *tally = &g_array_index(tallies, Tally, i);
        table_row(table, place_of_extreme(tally->lengths.max));
        table_text(table, label_of_string(request->scope.model, tally->subject).text);
        put_distribution(table, &tally->lengths);
    }
}

const Report syscalls_report = {"syscalls", N_("System calls, from entry to exit"),
                                (const Column[]){NAME_COLUMN, DISTRIBUTION_COLUMNS, {0}},
                                fill_syscalls, FEATURE_SYSCALL};

static void fill_functions(Table *table, const Request *request)
{
    g_autoptr(GArray) tallies = tally_functions(&request->scope);
    for (guint i = 0; i < tallies->len; i++) {
        const Tally *tally = &g_array_index(tallies, Tally, i);
        table_row(table, place_of_extreme(tally->lengths.max));
        table_text(table, name_of_function(request->scope.model, tally->subject).text);
        table_number(table, tally->amount);
        put_distribution(table, &tally->lengths);
    }
}

const Report functions_report = {
    "functions", N_("Functions, from entry to exit"),
    (const Column[]){
        NAME_COLUMN, {"self_ns", N_("self"), COLUMN_DURATION}, DISTRIBUTION_COLUMNS, {0}},
    fill_functions};
