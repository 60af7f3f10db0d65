#include "ui/bars.h"

#include "model/events.h"

#include <glib/gi18n.h>

typedef enum {
    TAG_NONE,
    TAG_THREAD,
    TAG_MODE,
    TAG_SLEEP,
    TAG_WAIT,
    TAG_FUNCTION,
    TAG_NUMBER,
    TAG_OFFLINE
} TagKind;

/* A cell as painted. Neighbours with the same tag make a bar that its label is written in. */
typedef struct {
    gunichar glyph;
    Style style;
    TagKind tag;
    uint32_t subject;
} Paint;

/* A cell as it is in the track. */
typedef struct {
    const Painter *painter;
    const Glyphs *glyphs;
    const Track *track;
    RowKey key;
    int column;
    Range range;
    TrackSummary summary;
} Look;

static const Paint blank = {' '};

Role role_of_thread(const Model *model, ThreadId id)
{
    const Thread *thread = model_thread(model, id);
    const int32_t pid = thread_pid(model, thread);
    const uint32_t hue = (uint32_t)(pid == TID_NONE ? thread->tid : pid) * 5 + 4;
    return ROLE_PROCESS + hue % PROCESS_HUES * PROCESS_SHADES +
           (uint32_t)thread->tid % PROCESS_SHADES;
}

Role role_of_mode(uint32_t mode)
{
    return mode >= MODE_SYSCALL ? ROLE_SYSCALL + mode - MODE_SYSCALL : ROLE_RUNNING;
}

Role role_of_state(uint32_t state)
{
    static const Role roles[TRACK_STATES] = {ROLE_FAINT, ROLE_RUNNING, ROLE_RUNNABLE, ROLE_RUNNABLE,
                                             ROLE_FAINT, ROLE_BLOCKED, ROLE_STOPPED,  ROLE_DIM};
    return roles[state];
}

gunichar glyph_of_state(const Glyphs *glyphs, uint32_t state)
{
    const gunichar table[TRACK_STATES] = {glyphs->unknown,  glyphs->widths[8], glyphs->runnable,
                                          glyphs->runnable, glyphs->sleeping,  glyphs->blocked,
                                          glyphs->stopped,  glyphs->zombie};
    return table[state];
}

/* Activity never rounds down to nothing. */
static int eighths(Time part, Time whole)
{
    const int rounded = (int)(8 * (double)part / (double)MAX(whole, 1) + 0.5);
    return CLAMP(rounded, 1, 8);
}

static Slice first_slice(const Look *look)
{
    return track_slice(look->track, look->summary.first);
}

static Slice last_slice(const Look *look)
{
    return track_slice(look->track, look->summary.first + look->summary.count - 1);
}

/* There are no blocks that fill from the right, but reversing one from the left makes one. */
static Paint paint_from_right(const Look *look, int filled, Role role, Role behind)
{
    if (look->glyphs == &ascii_glyphs)
        return (Paint){look->glyphs->widths[filled], STYLE(role, behind)};
    return (Paint){look->glyphs->widths[MAX(8 - filled, 1)],
                   STYLE(role, behind, ATTRIBUTE_REVERSE)};
}

/* A slice much shorter than a cell is drawn like its kind, even where it crosses into the next. */
static bool is_edge_of_bar(const Look *look, Slice slice, uint32_t state)
{
    return slice.state == state &&
           slice_overlap(slice, look->range) == look->summary.in_state[state] &&
           slice.end - slice.start >= range_length(look->range) / 2;
}

/* The part of the cell that is in `state`, over a colour for the rest. */
static Paint paint_share(const Look *look, uint32_t state, Role role, Role behind)
{
    const Time time = look->summary.in_state[state];
    const int filled = eighths(time, range_length(look->range));
    if (filled == 8)
        return (Paint){look->glyphs->widths[8], STYLE(role)};
    const Slice first = first_slice(look);
    const Slice last = last_slice(look);
    if (first.start <= look->range.from && is_edge_of_bar(look, first, state))
        return (Paint){look->glyphs->widths[filled], STYLE(role, behind)};
    if (last.end >= look->range.to && is_edge_of_bar(look, last, state))
        return paint_from_right(look, filled, role, behind);
    return (Paint){look->glyphs->heights[filled], STYLE(role, behind)};
}

static Paint tagged(const Look *look, Paint paint, TagKind tag, uint32_t subject)
{
    if (paint.glyph == look->glyphs->widths[8] && !paint.style.attributes) {
        paint.tag = tag;
        paint.subject = subject;
    }
    return paint;
}

static Paint paint_unknown(const Look *look)
{
    return (Paint){look->glyphs->unknown, STYLE(ROLE_FAINT)};
}

static Role role_of_owner(const Look *look, uint32_t owner)
{
    if (look->key.kind == ROW_CALLS)
        return ROLE_PROCESS + owner * 3 % PROCESS_HUES * PROCESS_SHADES +
               look->key.depth % PROCESS_SHADES;
    return owner == look->painter->highlighted ? ROLE_HIGHLIGHT
                                               : role_of_thread(look->painter->model, owner);
}

/* CPUs and call stacks, where each slice belongs to a thread or a function. */
static Paint paint_owned(const Look *look)
{
    const Time *in_state = look->summary.in_state;
    Slice longest;
    if (in_state[TRACK_ACTIVE] == 0 ||
        !track_longest(look->track, look->range, &look->summary, &longest)) {
        if (look->key.kind == ROW_CPU && in_state[CPU_OFFLINE] > in_state[CPU_IDLE])
            return (Paint){look->glyphs->offline, STYLE(ROLE_FAINT), TAG_OFFLINE};
        return in_state[TRACK_UNKNOWN] > 0 ? paint_unknown(look) : blank;
    }
    const bool highlighted =
        look->key.kind == ROW_CPU && look->painter->highlighted_cpu[look->column] == look->key.id;
    const Slice first = first_slice(look);
    const Slice last = last_slice(look);
    if (look->summary.count == 2 && first.state == TRACK_ACTIVE && last.state == TRACK_ACTIVE) {
        const Role left = role_of_owner(look, first.detail);
        const Role right = role_of_owner(look, last.detail);
        const int filled = eighths(slice_overlap(first, look->range), range_length(look->range));
        return left == right ? (Paint){look->glyphs->widths[7], STYLE(left)}
                             : (Paint){look->glyphs->widths[MIN(filled, 7)], STYLE(left, right)};
    }
    const uint32_t owner = highlighted ? look->painter->highlighted : longest.detail;
    const Paint paint = paint_share(look, TRACK_ACTIVE, role_of_owner(look, owner), ROLE_DEFAULT);
    /* A name is written only where its owner had most of the cell. */
    if (owner != longest.detail ||
        2 * slice_overlap(longest, look->range) < range_length(look->range))
        return paint;
    return tagged(look, paint, look->key.kind == ROW_CPU ? TAG_THREAD : TAG_FUNCTION, owner);
}

static uint32_t longest_state(const TrackSummary *summary, uint32_t first, uint32_t end)
{
    uint32_t longest = first;
    for (uint32_t state = first; state < end; state++)
        longest = summary->in_state[state] > summary->in_state[longest] ? state : longest;
    return longest;
}

static Paint paint_running(const Look *look, Time runnable)
{
    const Time length = range_length(look->range);
    const Time blocked = look->summary.in_state[STATE_BLOCKED];
    const Time rest = length - look->summary.in_state[STATE_RUNNING];
    const Role behind = 3 * MAX(runnable, blocked) < rest ? ROLE_DEFAULT
                        : runnable >= blocked             ? ROLE_RUNNABLE_BEHIND
                                                          : ROLE_BLOCKED_BEHIND;
    return paint_share(look, STATE_RUNNING, ROLE_RUNNING, behind);
}

static Paint paint_states(const Look *look)
{
    const Time *in_state = look->summary.in_state;
    const Time runnable = in_state[STATE_WOKEN] + in_state[STATE_PREEMPTED];
    if (in_state[STATE_RUNNING] > 0)
        return paint_running(look, runnable);
    if (runnable > 0 && runnable >= in_state[STATE_BLOCKED]) {
        const bool most = 2 * runnable >= range_length(look->range);
        return (Paint){
            most ? look->glyphs->runnable : look->glyphs->some_runnable, STYLE(ROLE_RUNNABLE),
            look->summary.count == 1 && look->key.kind == ROW_THREAD ? TAG_WAIT : TAG_NONE,
            look->summary.first};
    }
    const uint32_t state =
        in_state[STATE_BLOCKED] ? STATE_BLOCKED : longest_state(&look->summary, 0, TRACK_STATES);
    if (in_state[state] == 0)
        return blank;
    /* Before a thread's first event there is nothing to say that a trace without switches could. */
    if (state == STATE_UNKNOWN && !model_has(look->painter->model, FEATURE_SWITCH))
        return blank;
    const bool named =
        look->summary.count == 1 && look->key.kind == ROW_THREAD && state_is_asleep(state);
    return (Paint){glyph_of_state(look->glyphs, state), STYLE(role_of_state(state)),
                   named ? TAG_SLEEP : TAG_NONE, look->summary.first};
}

/* Zoomed in far enough for a cell to have one mode or one edge, a run shows its modes. */
static Paint paint_modes(const Look *look, Paint running)
{
    const Track *modes = &model_thread(look->painter->model, look->key.id)->modes;
    const TrackSummary summary = track_summarise(modes, look->range);
    if (summary.count == 0 || summary.count > 2)
        return running;
    const Slice first = track_slice(modes, summary.first);
    const Slice last = track_slice(modes, summary.first + summary.count - 1);
    const int filled = eighths(slice_overlap(first, look->range), range_length(look->range));
    if (filled < 8 && role_of_mode(first.state) != role_of_mode(last.state) &&
        look->glyphs != &ascii_glyphs)
        return (Paint){look->glyphs->widths[filled],
                       STYLE(role_of_mode(first.state), role_of_mode(last.state))};
    running.style.foreground = (uint8_t)role_of_mode(first.state);
    return summary.count == 1 && first.state >= MODE_SYSCALL
               ? tagged(look, running, TAG_MODE, first.index)
               : running;
}

static Paint paint_thread(const Look *look)
{
    const Paint paint = paint_states(look);
    const bool one_run = look->summary.count == 1 && paint.glyph == look->glyphs->widths[8];
    return one_run ? paint_modes(look, paint) : paint;
}

static Paint paint_path(const Look *look)
{
    const Paint paint = paint_states(look);
    if (look->summary.count != 1)
        return paint;
    const ThreadId thread =
        g_array_index(look->painter->path->segments, Segment, first_slice(look).detail).thread;
    return (Paint){paint.glyph, paint.style, TAG_THREAD, thread};
}

static Paint paint_interrupts(const Look *look)
{
    const uint32_t mode = longest_state(&look->summary, MODE_TRAP, MODE_COUNT);
    if (look->summary.in_state[mode] == 0)
        return look->summary.in_state[MODE_UNKNOWN] ? paint_unknown(look) : blank;
    const Paint paint = paint_share(look, mode, role_of_mode(mode), ROLE_DEFAULT);
    return look->summary.count == 1 ? tagged(look, paint, TAG_MODE, look->summary.first) : paint;
}

typedef struct {
    Role active;
    Role other;
    bool numbered;
} UseLook;

static UseLook use_look(const Look *look)
{
    static const UseLook resources[] = {[RESOURCE_IRQ] = {ROLE_IRQ},
                                        [RESOURCE_SOFTIRQ] = {ROLE_SOFTIRQ, ROLE_RUNNABLE},
                                        [RESOURCE_TRAP] = {ROLE_TRAP},
                                        [RESOURCE_DISK] = {ROLE_ACCENT, ROLE_BLOCKED, true}};
    if (look->key.kind == ROW_RESOURCE)
        return resources[model_resource(look->painter->model, look->key.id)->kind];
    return (UseLook){look->key.kind == ROW_QUEUE ? ROLE_RUNNABLE : ROLE_STOPPED, ROLE_DEFAULT,
                     true};
}

static Paint paint_use(const Look *look)
{
    const UseLook use = use_look(look);
    const Time *in_state = look->summary.in_state;
    const Slice first = first_slice(look);
    Paint paint = in_state[USE_UNKNOWN] ? paint_unknown(look) : blank;
    if (in_state[USE_OTHER] > in_state[USE_ACTIVE] &&
        in_state[USE_OTHER] * 8 >= range_length(look->range) * 7)
        paint = (Paint){use.numbered ? look->glyphs->blocked : look->glyphs->runnable,
                        STYLE(use.other)};
    else if (in_state[USE_OTHER] > in_state[USE_ACTIVE])
        paint = paint_share(look, USE_OTHER, use.other, ROLE_DEFAULT);
    else if (in_state[USE_ACTIVE] > 0)
        paint = paint_share(look, USE_ACTIVE, use.active, ROLE_DEFAULT);
    else if (look->summary.count > 1 && !in_state[USE_UNKNOWN] && look->key.kind == ROW_RESOURCE)
        paint = (Paint){look->glyphs->heights[1], STYLE(use.active)}; /* instants */
    const bool steady = look->summary.count == 1 || look->key.kind == ROW_QUEUE;
    if (use.numbered && steady && (first.state == USE_ACTIVE || first.state == USE_OTHER) &&
        in_state[first.state] == range_length(look->range) &&
        first.detail == last_slice(look).detail) {
        paint.tag = TAG_NUMBER;
        paint.subject = first.detail;
    }
    return paint;
}

static Paint paint_gaps(const Look *look)
{
    if (look->summary.in_state[USE_ACTIVE] > 0)
        return paint_share(look, USE_ACTIVE, ROLE_ERROR, ROLE_DEFAULT);
    return look->summary.count > 1 ? (Paint){'!', STYLE(ROLE_ERROR, ROLE_DEFAULT, ATTRIBUTE_BOLD)}
                                   : blank;
}

static Paint (*const painters[ROW_KINDS])(const Look *look) = {
    [ROW_GAPS] = paint_gaps,    [ROW_PATH] = paint_path,
    [ROW_CPU] = paint_owned,    [ROW_INTERRUPTS] = paint_interrupts,
    [ROW_QUEUE] = paint_use,    [ROW_IDLE_STATES] = paint_use,
    [ROW_RESOURCE] = paint_use, [ROW_PROCESS] = paint_states,
    [ROW_NAME] = paint_states,  [ROW_THREAD] = paint_thread,
    [ROW_CALLS] = paint_owned,
};

static Label label_of(const Look *look, Paint paint, Time time)
{
    const Model *model = look->painter->model;
    const Thread *thread =
        model_thread(model, look->key.kind == ROW_THREAD ? look->key.id : THREAD_NONE);
    switch (paint.tag) {
    case TAG_THREAD:
        return label_of_string(model, thread_name_at(model_thread(model, paint.subject), time));
    case TAG_MODE:
        return name_of_mode(model,
                            track_slice(look->key.kind == ROW_THREAD ? &thread->modes : look->track,
                                        paint.subject));
    case TAG_SLEEP:
        return label_of_string(model, thread_syscall_at(thread, time));
    case TAG_WAIT:
        return label_printf(
            " %s ", time_format_duration(
                        slice_overlap(track_slice(look->track, paint.subject), model_range(model)))
                        .text);
    case TAG_FUNCTION:
        return name_of_function(model, paint.subject);
    case TAG_NUMBER:
        return label_printf("%u", paint.subject);
    default:
        return label_printf(" %s ", _("offline"));
    }
}

static void write_label(const Look *look, Paint paint, int first, int end, int y)
{
    enum { SHORTEST_CUT = 4 };
    const Painter *painter = look->painter;
    const bool solid = paint.glyph == look->glyphs->widths[8];
    /* Text on a pattern leaves some of it on each side, or the state would be lost. */
    const int margin = solid ? 0 : 2;
    const int room = end - first - 2 * margin;
    if (room < (paint.tag == TAG_NUMBER ? 1 : 2))
        return;
    const Label label = label_of(look, paint, painter->edges[end] - 1);
    const int width = canvas_measure(painter->canvas, label.text);
    if (width > room && (room < SHORTEST_CUT || !solid))
        return;
    Style style = paint.style;
    style.attributes = solid ? ATTRIBUTE_REVERSE : 0;
    style.foreground = style.foreground == ROLE_FAINT ? ROLE_DIM : style.foreground;
    canvas_text(painter->canvas, painter->x + first + margin + (solid && room >= width + 2), y,
                room, label.text, style);
}

static void put_paints(const Look *look, const Paint *paints, int y)
{
    const Painter *painter = look->painter;
    for (int column = 0; column < painter->columns; column++)
        canvas_put(painter->canvas, painter->x + column, y, paints[column].glyph,
                   paints[column].style);
    for (int first = 0, end = 0; first < painter->columns; first = end) {
        while (end < painter->columns && paints[end].tag == paints[first].tag &&
               paints[end].subject == paints[first].subject &&
               paints[end].glyph == paints[first].glyph)
            end++;
        if (paints[first].tag != TAG_NONE)
            write_label(look, paints[first], first, end, y);
    }
}

static void paint_track(Look *look, Paint *paints)
{
    const Painter *painter = look->painter;
    TrackSweep sweep;
    track_sweep_start(&sweep, look->track, painter->edges[0]);
    for (look->column = 0; look->column < painter->columns; look->column++) {
        look->range = (Range){painter->edges[look->column], painter->edges[look->column + 1]};
        look->summary = track_sweep_next(&sweep, look->range.to);
        paints[look->column] = look->summary.count ? painters[look->key.kind](look) : blank;
    }
}

/* While a trace loads, a group has no track of its own, and its busiest threads stand for it. */
static void paint_members(Look *look, const Rows *rows, const Row *row, Paint *paints)
{
    enum { MAX_MEMBERS = 16 };
    const Painter *painter = look->painter;
    Time running[CANVAS_MAX_COLUMNS] = {0};
    for (uint32_t i = 0; i < MIN(row->member_count, MAX_MEMBERS); i++) {
        const ThreadId id = g_array_index(rows->members, ThreadId, row->first_member + i);
        TrackSweep sweep;
        track_sweep_start(&sweep, &model_thread(painter->model, id)->states, painter->edges[0]);
        for (int column = 0; column < painter->columns; column++)
            running[column] +=
                track_sweep_next(&sweep, painter->edges[column + 1]).in_state[STATE_RUNNING];
    }
    for (int column = 0; column < painter->columns; column++) {
        const int filled =
            eighths(running[column], painter->edges[column + 1] - painter->edges[column]);
        paints[column] =
            running[column] ? (Paint){look->glyphs->heights[filled], STYLE(ROLE_RUNNING)} : blank;
    }
}

static void fade_off_path(const Painter *painter, ThreadId id, Paint *paints)
{
    static const Track nowhere;
    const Track *on_path = path_track(painter->path, id);
    TrackSweep sweep;
    track_sweep_start(&sweep, on_path ? on_path : &nowhere, painter->edges[0]);
    for (int column = 0; column < painter->columns; column++) {
        Paint *paint = &paints[column];
        const bool on =
            track_sweep_next(&sweep, painter->edges[column + 1]).in_state[USE_ACTIVE] > 0;
        if (!on)
            paint->style = STYLE(ROLE_FAINT, ROLE_DEFAULT, paint->style.attributes);
        else if (paint->glyph == painter->canvas->glyphs->sleeping)
            *paint = (Paint){painter->canvas->glyphs->stopped, STYLE(ROLE_ACCENT), paint->tag,
                             paint->subject};
    }
}

/* Births and deaths show by themselves; the other marks get a glyph. */
static void draw_marks(const Painter *painter, ThreadId id, int y)
{
    const Vec *marks = &model_thread(painter->model, id)->marks;
    for (int column = 0; column < painter->columns && marks->count > 0; column++) {
        enum { LOOK_AHEAD = 8 };
        const uint32_t first = VEC_COUNT_UNTIL(marks, Mark, painter->edges[column] - 1);
        for (uint32_t i = first; i < MIN(marks->count, first + LOOK_AHEAD); i++) {
            const Mark *mark = VEC_AT(marks, Mark, i);
            const Time end = painter->edges[column + 1];
            if (mark->time >= end + (end == painter->model->end && end > painter->edges[column]))
                break;
            if (mark->kind == MARK_USER || mark->kind == MARK_SIGNAL)
                canvas_put(painter->canvas, painter->x + column, y, painter->canvas->glyphs->mark,
                           STYLE(mark->kind == MARK_USER ? ROLE_ACCENT : ROLE_WARNING));
        }
    }
}

static void colour_boosts(const Painter *painter, ThreadId id, int y)
{
    const Track *priorities = &model_thread(painter->model, id)->priorities;
    TrackSweep sweep;
    track_sweep_start(&sweep, priorities, painter->edges[0]);
    for (int column = 0; column < painter->columns && track_count(priorities) > 1; column++) {
        CanvasCell *cell = canvas_at(painter->canvas, painter->x + column, y);
        if (track_sweep_next(&sweep, painter->edges[column + 1]).in_state[PRIORITY_BOOSTED] &&
            cell && cell->style.foreground == ROLE_RUNNING)
            cell->style.foreground = ROLE_BOOSTED;
    }
}

static void draw_load(const Painter *painter, int y)
{
    int8_t load[CANVAS_MAX_COLUMNS];
    painter_load(painter, load);
    for (int column = 0; column < painter->columns; column++)
        canvas_put(painter->canvas, painter->x + column, y,
                   painter->canvas->glyphs->heights[MAX(load[column], 0)], STYLE(ROLE_RUNNING));
}

void painter_draw(const Painter *painter, Rows *rows, const Row *row, int y)
{
    const RowKind kind = row->key.kind;
    if (kind == ROW_CPUS && !row->open)
        draw_load(painter, y);
    if (!painters[kind] || (row->member_count && row->open))
        return;
    Look look = {painter, painter->canvas->glyphs,
                 kind == ROW_PATH ? painter->path->whole : rows_track(rows, row), row->key};
    Paint paints[CANVAS_MAX_COLUMNS];
    if (look.track && (track_count(look.track) > 0 || !row->member_count))
        paint_track(&look, paints);
    else
        paint_members(&look, rows, row, paints);
    if (kind == ROW_THREAD && painter->path)
        fade_off_path(painter, row->key.id, paints);
    put_paints(&look, paints, y);
    if (kind == ROW_THREAD) {
        colour_boosts(painter, row->key.id, y);
        draw_marks(painter, row->key.id, y);
    }
}

/* With no switches to go by, the density of events stands in for the load. */
static void count_events(const Painter *painter, int8_t *load)
{
    Time counts[CANVAS_MAX_COLUMNS];
    Time most = 0;
    for (int column = 0; column < painter->columns; column++) {
        counts[column] = event_first_from(painter->model, painter->edges[column + 1]) -
                         event_first_from(painter->model, painter->edges[column]);
        most = MAX(most, counts[column]);
    }
    for (int column = 0; column < painter->columns; column++)
        load[column] = (int8_t)(counts[column] ? eighths(counts[column], most) : 0);
}

void painter_load(const Painter *painter, int8_t *load)
{
    if (!model_has(painter->model, FEATURE_SWITCH)) {
        count_events(painter, load);
        return;
    }
    double busy[CANVAS_MAX_COLUMNS] = {0};
    double known[CANVAS_MAX_COLUMNS] = {0};
    for (uint32_t cpu = 0; cpu < painter->model->cpus.count; cpu++) {
        TrackSweep sweep;
        track_sweep_start(&sweep, &model_cpu(painter->model, cpu)->occupancy, painter->edges[0]);
        for (int column = 0; column < painter->columns; column++) {
            const TrackSummary summary = track_sweep_next(&sweep, painter->edges[column + 1]);
            busy[column] += (double)summary.in_state[CPU_BUSY];
            known[column] += (double)(summary.in_state[CPU_BUSY] + summary.in_state[CPU_IDLE]);
        }
    }
    for (int column = 0; column < painter->columns; column++)
        load[column] = (int8_t)(known[column] == 0 ? -1
                                : busy[column] == 0
                                    ? 0
                                    : eighths((Time)(busy[column] / known[column] * 1000), 1000));
}

void painter_init(Painter *painter, Canvas *canvas, const Axis *axis, int x, ThreadId highlighted,
                  const Path *path)
{
    *painter = (Painter){
        axis->model, canvas, x, MIN(axis->columns, CANVAS_MAX_COLUMNS), .highlighted = highlighted,
        .path = path};
    for (int column = 0; column <= painter->columns; column++)
        painter->edges[column] = MIN(axis_time(axis, column), axis->model->end);
    const Track *states = &model_thread(axis->model, highlighted)->states;
    TrackSweep sweep;
    track_sweep_start(&sweep, states, painter->edges[0]);
    for (int column = 0; column < painter->columns; column++) {
        const Range range = {painter->edges[column], painter->edges[column + 1]};
        const TrackSummary summary = track_sweep_next(&sweep, range.to);
        Slice run;
        painter->highlighted_cpu[column] =
            summary.in_state[STATE_RUNNING] && track_longest(states, range, &summary, &run)
                ? (uint16_t)(run.detail >> DETAIL_SHIFT)
                : CPU_NONE;
    }
}
