#include "analysis/findings.h"

#include "analysis/contention.h"

static const Time inversion_delay = TIME_MS;
static const Time overload_length = 10 * TIME_MS;
static const Time overload_pause = TIME_MS / 2;
static const Time long_wait = 20 * TIME_MS;
static const Time long_real_time_wait = TIME_MS;
static const Time late_timer = TIME_MS;
static const Time long_block = 50 * TIME_MS;
static const Time long_irq = TIME_MS;
static const Time long_softirq = 5 * TIME_MS;
static const Time storm_window = 100 * TIME_MS;

enum { STORM_MIGRATIONS = 50, MAX_OVERLOADS = 1000, MAX_FINDINGS = 100, REAL_TIME_WEIGHT = 10 };

typedef struct {
    const Scope *scope;
    const Model *model;
    GArray *found;
    GHashTable *groups;    /* kind and key to a position in `found`, plus one */
    GHashTable *explained; /* CPU to an array of Range: waits there belong to another finding */
} Hunt;

/* Repeats with the same key are counted, and the worst of them is kept. */
static void add(Hunt *hunt, uint32_t key, Finding finding)
{
    const gint64 group = (gint64)finding.kind << 32 | key;
    const guint position = GPOINTER_TO_UINT(g_hash_table_lookup(hunt->groups, &group));
    finding.repeats = 1;
    if (position == 0) {
        g_array_append_val(hunt->found, finding);
        g_hash_table_insert(hunt->groups, g_memdup2(&group, sizeof group),
                            GUINT_TO_POINTER(hunt->found->len));
        return;
    }
    Finding *known = &g_array_index(hunt->found, Finding, position - 1);
    finding.repeats = ++known->repeats;
    if (finding.score > known->score)
        *known = finding;
}

static void mark_explained(Hunt *hunt, uint32_t cpu, Range range)
{
    GArray *ranges = g_hash_table_lookup(hunt->explained, GUINT_TO_POINTER(cpu));
    if (!ranges) {
        ranges = g_array_new(FALSE, FALSE, sizeof(Range));
        g_hash_table_insert(hunt->explained, GUINT_TO_POINTER(cpu), ranges);
    }
    if (ranges->len < MAX_OVERLOADS)
        g_array_append_val(ranges, range);
}

static bool is_explained(const Hunt *hunt, uint32_t cpu, Range wait)
{
    const GArray *ranges = g_hash_table_lookup(hunt->explained, GUINT_TO_POINTER(cpu));
    for (guint i = 0; ranges && i < ranges->len; i++)
        if (2 * range_length(range_clip(wait, g_array_index(ranges, Range, i))) >
            range_length(wait))
            return true;
    return false;
}

static int priority_of(const Hunt *hunt, ThreadId id, Time time)
{
    return thread_priority_at(model_thread(hunt->model, id), time, NULL);
}

static bool is_real_time(int priority)
{
    return priority != PRIORITY_NONE && priority < PRIORITY_FIRST_NORMAL;
}

static bool ever_real_time(const Thread *thread)
{
    for (uint32_t i = 0; i < track_count(&thread->priorities); i++)
        if (is_real_time((int)track_slice(&thread->priorities, i).detail - 1))
            return true;
    return false;
}

static Time runnable_in(const Hunt *hunt, ThreadId id, Range range)
{
    const TrackSummary summary = track_summarise(&model_thread(hunt->model, id)->states, range);
    return summary.in_state[STATE_WOKEN] + summary.in_state[STATE_PREEMPTED];
}

static void check_inversion(Hunt *hunt, ThreadId id, Slice slice, Range sleep)
{
    const Thread *victim = model_thread(hunt->model, id);
    const int urgent = priority_of(hunt, id, sleep.from);
    const Time needed = MAX(inversion_delay, range_length(sleep) / 2);
    Wakeup wakeup;
    /* A kernel thread that sleeps interruptibly is waiting for work, not for a lock. */
    if (!is_real_time(urgent) || (victim->kernel && slice.state != STATE_BLOCKED) ||
        !model_wakeup_of(hunt->model, id, slice, &wakeup) || wakeup.cause > WAKE_UNSURE ||
        wakeup.waker < THREAD_FIRST || runnable_in(hunt, wakeup.waker, sleep) < needed)
        return;

    g_auto(Contention) contention = contention_of(hunt->model, wakeup.waker, sleep);
    Finding finding = {FINDING_INVERSION, id, .waker = wakeup.waker, .range = sleep,
                       .unsure = wakeup.cause == WAKE_UNSURE};
    Time inverted = 0;
    for (guint i = 0; i < contention.holders->len; i++) {
        const Holder *holder = &g_array_index(contention.holders, Holder, i);
        const Time then = holder->longest.from + range_length(holder->longest) / 2;
        if (holder->thread < THREAD_FIRST || priority_of(hunt, holder->thread, then) <= urgent ||
            priority_of(hunt, wakeup.waker, then) <= urgent)
            continue;
        if (inverted == 0) {
            finding.culprit = holder->thread;
            finding.cpu = holder->cpu;
            finding.amount = holder->time;
        }
        inverted += holder->time;
    }
    if (inverted < needed)
        return;
    finding.score = 2.0 * REAL_TIME_WEIGHT * (double)range_length(sleep);
    add(hunt, victim->name, finding);
    mark_explained(hunt, finding.cpu, sleep);
}

static void find_inversions(Hunt *hunt, ThreadId id)
{
    const Thread *thread = model_thread(hunt->model, id);
    if (!ever_real_time(thread))
        return;
    for (TrackWalk walk = scope_walk(hunt->scope, &thread->states); track_walk_next(&walk);) {
        const Range sleep = range_clip(slice_range(walk.slice), hunt->scope->range);
        if (state_is_asleep(walk.slice.state) && range_length(sleep) >= inversion_delay)
            check_inversion(hunt, id, walk.slice, sleep);
    }
}

static void find_queues(const Hunt *hunt, uint32_t cpu, GArray *episodes)
{
    Finding episode = {FINDING_OVERLOAD, .cpu = cpu};
    const Track *queue = &model_cpu(hunt->model, cpu)->queue;
    TrackWalk walk = track_walk(queue, hunt->scope->range);
    for (bool more = true; more;) {
        more = track_walk_next(&walk);
        const Range range = range_clip(slice_range(walk.slice), hunt->scope->range);
        if (more && walk.slice.state != USE_ACTIVE)
            continue;
        if (!more || episode.amount == 0 || range.from - episode.range.to > overload_pause) {
            /* On average, at least one thread was waiting most of the time. */
            if (range_length(episode.range) >= overload_length &&
                episode.amount >= range_length(episode.range) / 4 * 3)
                g_array_append_val(episodes, episode);
            episode.range.from = range.from;
            episode.amount = 0;
        }
        episode.range.to = range.to;
        episode.score = (double)episode.amount + (double)range_length(range) * walk.slice.detail;
        episode.amount = (Time)MIN(episode.score, (double)TIME_MAX);
    }
}

static int most_serious_first(const void *a, const void *b)
{
    const double x = ((const Finding *)a)->score;
    const double y = ((const Finding *)b)->score;
    return (x < y) - (x > y);
}

/* Names the thread that waited most, and returns for how long. `seen` is stamped per thread. */
static Time count_waiters(const Hunt *hunt, Finding *episode, uint32_t *seen, uint32_t stamp)
{
    Time most = 0;
    const Range range = {episode->range.from, episode->range.to + 1};
    for (TrackWalk walk = track_walk(&model_cpu(hunt->model, episode->cpu)->occupancy, range);
         track_walk_next(&walk);) {
        const ThreadId id = walk.slice.detail;
        if (walk.slice.state != CPU_BUSY || seen[id] == stamp)
            continue;
        seen[id] = stamp;
        const Time waited = runnable_in(hunt, id, episode->range);
        episode->subject += waited >= overload_length / 10;
        if (waited > most && scope_has_thread(hunt->scope, id)) {
            most = waited;
            episode->thread = id;
        }
    }
    return most;
}

static void find_overloads(Hunt *hunt)
{
    g_autoptr(GArray) episodes = g_array_new(FALSE, FALSE, sizeof(Finding));
    for (uint32_t cpu = 0; cpu < hunt->model->cpus.count; cpu++)
        find_queues(hunt, cpu, episodes);
    g_array_sort(episodes, most_serious_first);
    g_autofree uint32_t *seen = g_new0(uint32_t, hunt->model->threads.count);
    for (guint i = 0; i < MIN(episodes->len, MAX_OVERLOADS); i++) {
        Finding *episode = &g_array_index(episodes, Finding, i);
        g_autoptr(GArray) idle = contention_idle_cpus(hunt->model, episode->cpu, episode->range, 1);
        if (idle->len == 0)
            continue;
        /* One thread that is kept waiting is a long wait, not a queue. */
        const Time most = count_waiters(hunt, episode, seen, i + 1);
        if (episode->subject < 2 || most == 0 || most > episode->amount / 5 * 4)
            continue;
        add(hunt, episode->cpu, *episode);
        mark_explained(hunt, episode->cpu, episode->range);
    }
}

static void check_wait(Hunt *hunt, ThreadId id, Range wait)
{
    const bool real_time = is_real_time(priority_of(hunt, id, wait.to - 1));
    if (range_length(wait) < (real_time ? long_real_time_wait : long_wait))
        return;
    const Thread *thread = model_thread(hunt->model, id);
    const uint32_t cpu = thread_cpu_at(thread, wait.from + range_length(wait) / 2);
    if (!is_explained(hunt, cpu, wait))
        add(hunt, thread->name,
            (Finding){FINDING_LONG_WAIT, id, .cpu = cpu, .range = wait,
                      .score = (double)range_length(wait) * (real_time ? REAL_TIME_WEIGHT : 1)});
}

static void check_block(Hunt *hunt, ThreadId id, Slice slice, Range block)
{
    Wakeup wakeup;
    bool inherited = false;
    if (model_wakeup_of(hunt->model, id, slice, &wakeup) && wakeup.cause <= WAKE_UNSURE)
        thread_priority_at(model_thread(hunt->model, wakeup.waker),
                           block.from + range_length(block) / 2, &inherited);
    if (!inherited)
        add(hunt, model_thread(hunt->model, id)->name,
            (Finding){FINDING_LONG_BLOCK, id, .cpu = CPU_NONE, .range = block,
                      .score = (double)range_length(block) / 2});
}

static void find_long_slices(Hunt *hunt, ThreadId id)
{
    const Thread *thread = model_thread(hunt->model, id);
    const Time shortest = ever_real_time(thread) ? long_real_time_wait : long_wait;
    for (TrackWalk walk = scope_walk(hunt->scope, &thread->states); track_walk_next(&walk);) {
        const Range range = range_clip(slice_range(walk.slice), hunt->scope->range);
        if (range_length(range) < shortest)
            continue;
        if (state_is_runnable(walk.slice.state))
            check_wait(hunt, id, range);
        else if (walk.slice.state == STATE_BLOCKED && range_length(range) >= long_block)
            check_block(hunt, id, walk.slice, range);
    }
}

static void find_storms(Hunt *hunt, ThreadId id)
{
    const Thread *thread = model_thread(hunt->model, id);
    Finding storm = {FINDING_MIGRATIONS, id, .cpu = CPU_NONE};
    TrackWalk walk = scope_walk(hunt->scope, &thread->places);
    const uint32_t first = walk.next + 1;
    for (bool more = true; more;) {
        more = track_walk_next(&walk);
        const uint32_t index = walk.slice.index;
        if (more && index + 1 < first + STORM_MIGRATIONS)
            continue;
        const Time from =
            more ? track_slice(&thread->places, index + 1 - STORM_MIGRATIONS).start : 0;
        if (more && walk.slice.start - from <= storm_window) {
            if (storm.amount == 0)
                storm.range.from = from;
            storm.range.to = walk.slice.start;
            storm.amount = MAX(storm.amount + 1, STORM_MIGRATIONS);
        } else if (storm.amount > 0) {
            /* Ranked as if each one cost this much in cold caches. */
            storm.score = (double)storm.amount * 20 * TIME_US;
            add(hunt, thread->name, storm);
            storm.amount = 0;
        }
    }
}

static void find_long_spans(Hunt *hunt, SpanKind kind, Time threshold)
{
    const Vec *spans = &hunt->model->spans[kind];
    const Range range = hunt->scope->range;
    for (uint32_t i = VEC_COUNT_UNTIL(spans, Span, range.from - 1); i < spans->count; i++) {
        const Span *span = VEC_AT(spans, Span, i);
        if (span->end > range.to)
            break;
        if (span->end - span->start < threshold || !scope_has_thread(hunt->scope, span->thread))
            continue;
        const ThreadId thread = span->thread >= THREAD_FIRST ? span->thread : THREAD_NONE;
        Finding finding = {FINDING_LONG_INTERRUPT,
                           thread,
                           .cpu = span->cpu,
                           .subject = span->subject,
                           .range = {span->start, span->end},
                           .score = (double)(span->end - span->start)};
        if (kind != SPAN_TIMER) {
            add(hunt, span->subject, finding);
        } else if (thread) {
            finding.kind = FINDING_LATE_TIMER;
            finding.score *=
                is_real_time(priority_of(hunt, thread, span->end)) ? REAL_TIME_WEIGHT : 1;
            add(hunt, model_thread(hunt->model, thread)->name, finding);
        }
    }
}

/* This ranks first, since it qualifies everything else. */
static void find_losses(Hunt *hunt)
{
    Finding all = {FINDING_LOST_EVENTS, .score = G_MAXDOUBLE};
    for (uint32_t i = 0; i < hunt->model->losses.count; i++) {
        const Loss *loss = VEC_AT(&hunt->model->losses, Loss, i);
        const Range range = range_clip((Range){loss->from, loss->to}, hunt->scope->range);
        if (range.from > range.to)
            continue;
        if (all.repeats++ == 0 || range_length(range) > range_length(all.range)) {
            all.range = range;
            all.cpu = loss->cpu;
        }
        all.amount += CLAMP(loss->count, 0, TIME_MAX - all.amount);
        all.unsure |= loss->count < 0;
    }
    if (all.repeats > 0)
        g_array_append_val(hunt->found, all);
}

static void name_culprit(const Model *model, Finding *finding)
{
    g_auto(Contention) contention = contention_of(model, finding->thread, finding->range);
    const Holder *holder = &g_array_index(contention.holders, Holder, 0);
    finding->cpu = holder->cpu;
    finding->culprit = holder->thread >= THREAD_FIRST ? holder->thread : THREAD_NONE;
}

static GArray *hunt_all(const Scope *scope)
{
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GHashTable) explained =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    Hunt hunt = {scope, scope->model, g_array_new(FALSE, FALSE, sizeof(Finding)), groups,
                 explained};
    for (ThreadId id = 0; (id = scope_next_thread(scope, id));)
        find_inversions(&hunt, id);
    find_overloads(&hunt);
    for (ThreadId id = 0; (id = scope_next_thread(scope, id));) {
        find_long_slices(&hunt, id);
        find_storms(&hunt, id);
    }
    find_long_spans(&hunt, SPAN_TIMER, late_timer);
    find_long_spans(&hunt, SPAN_IRQ, long_irq);
    find_long_spans(&hunt, SPAN_SOFTIRQ, long_softirq);
    find_losses(&hunt);

    g_array_sort(hunt.found, most_serious_first);
    g_array_set_size(hunt.found, MIN(hunt.found->len, MAX_FINDINGS));
    for (guint i = 0; i < hunt.found->len; i++)
        if (g_array_index(hunt.found, Finding, i).kind == FINDING_LONG_WAIT)
            name_culprit(scope->model, &g_array_index(hunt.found, Finding, i));
    return hunt.found;
}

GArray *findings_in(const Scope *scope)
{
    const Model *model = scope->model;
    if (!model->findings_kept || scope->threads || scope->range.from != model->start ||
        scope->range.to != model->end)
        return hunt_all(scope);
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Finding));
    for (uint32_t i = 0; i < model->findings.count; i++)
        g_array_append_vals(found, VEC_AT(&model->findings, Finding, i), 1);
    return found;
}

void findings_keep(Model *model)
{
    if (model->findings_kept || !arena_make_room(model->arena, 4 * MAX_FINDINGS * sizeof(Finding)))
        return;
    const Scope whole = scope_whole(model);
    g_autoptr(GArray) found = hunt_all(&whole);
    for (guint i = 0; i < found->len; i++)
        *VEC_ADD(model->arena, &model->findings, Finding) = g_array_index(found, Finding, i);
    model->findings_kept = true;
}
