#include "analysis/slice_match.h"

#include "analysis/names.h"
#include "model/error.h"

#include <glib/gi18n.h>

typedef enum {
    OVER_STATES,
    OVER_BOOSTS,
    OVER_MODES,
    OVER_CALLS,
    OVER_RESOURCE,
    OVER_CPU,
    OVER_QUEUE,
    OVER_GAPS,
} Over;

typedef struct {
    const Model *model;
    const Query *query;
    GArray *places;
    guint limit;
    Over over;
    Place owner;
} Scan;

bool slice_match_check(const Query *query, GError **error)
{
    const Term *field = query_find(query, KEY_FIELD);
    return !field || error_usage(error,
                                 _("“%s” is a field of events, which have no state or "
                                   "duration; add event=NAME to search events"),
                                 field->name);
}

static Over over_what(const Query *query)
{
    static const char *const states[] = {[OVER_BOOSTS] = "boosted",
                                         [OVER_CPU] = "idle offline",
                                         [OVER_QUEUE] = "queued",
                                         [OVER_GAPS] = "lost"};
    const Term *state = query_find(query, KEY_STATE);
    if (query_find(query, KEY_RESOURCE))
        return OVER_RESOURCE;
    if (!state && query_find(query, KEY_FUNCTION))
        return OVER_CALLS;
    if (!state && (query_find(query, KEY_MODE) || query_find(query, KEY_SYSCALL)))
        return OVER_MODES;
    for (Over over = 0; state && state->test == TEST_EQUAL && over < G_N_ELEMENTS(states); over++)
        if (states[over] && strstr(states[over], state->text) && !state->negated)
            return over;
    return OVER_STATES;
}

static bool state_fits(const Scan *scan, const Term *term, Slice slice)
{
    if (scan->over == OVER_CPU)
        return slice.state == (g_str_equal(term->text, "idle") ? CPU_IDLE : CPU_OFFLINE);
    if (scan->over != OVER_STATES)
        return true;
    Wakeup wakeup;
    return term_fits_text(term, key_of_state(slice.state)) ||
           (state_is_runnable(slice.state) && term_fits_text(term, "runnable")) ||
           (slice.state == STATE_BLOCKED && term_fits_text(term, "iowait") &&
            model_wakeup_of(scan->model, scan->owner.thread, slice, &wakeup) &&
            (wakeup.iowait || wakeup.cause == WAKE_DISK));
}

static bool function_fits(const Scan *scan, const Term *term, Slice slice)
{
    const Vec *calls = &model_thread(scan->model, scan->owner.thread)->calls;
    if (scan->over == OVER_CALLS)
        return term_fits_text(term, name_of_function(scan->model, slice.detail).text);
    Slice call;
    for (uint32_t depth = 0; depth < calls->count; depth++)
        if (track_find(VEC_AT(calls, Track, depth), slice.start, &call) &&
            call.state == USE_ACTIVE &&
            term_fits_text(term, name_of_function(scan->model, call.detail).text))
            return true;
    return false;
}

static bool term_fits(const Scan *scan, const Term *term, Slice slice)
{
    const Thread *thread = model_thread(scan->model, scan->owner.thread);
    Slice mode = slice;
    StringId call;
    switch (term->key) {
    case KEY_DURATION:
        return term_fits_number(term, slice.end - slice.start);
    case KEY_STATE:
        return state_fits(scan, term, slice);
    case KEY_CPU:
        return term_fits_number(term, scan->owner.thread ? thread_cpu_at(thread, slice.start)
                                                         : scan->owner.cpu);
    case KEY_MODE:
        if (scan->over != OVER_MODES)
            track_find(&thread->modes, slice.start, &mode);
        return term_fits_text(term, key_of_mode(mode.state));
    case KEY_SYSCALL:
        call = scan->over != OVER_MODES      ? thread_syscall_at(thread, slice.start)
               : slice.state == MODE_SYSCALL ? slice.detail >> MODE_SHIFT
                                             : 0;
        return call && term_fits_text(term, model_string(scan->model, call));
    case KEY_FUNCTION:
        return function_fits(scan, term, slice);
    default:
        return !term->negated; /* settled once for the whole track */
    }
}

static bool owner_fits(const Scan *scan)
{
    for (int i = 0; i < scan->query->count; i++) {
        const Term *term = &scan->query->terms[i];
        bool fits = !term->negated;
        if (term->key == KEY_RESOURCE)
            fits =
                term_fits_text(term, name_of_resource(scan->model, scan->owner.resource - 1).text);
        else if (term->key == KEY_TEXT || (term->key >= KEY_THREAD && term->key < KEY_DURATION))
            fits = term_fits_thread(term, scan->model, scan->owner.thread);
        if (fits == term->negated)
            return false;
    }
    return true;
}

static bool is_candidate(Over over, uint32_t state)
{
    if (over <= OVER_MODES)
        return over != OVER_BOOSTS || state == PRIORITY_BOOSTED;
    return over == OVER_CPU || state == USE_ACTIVE || state == USE_OTHER;
}

static void scan_track(const Scan *scan, const Track *track)
{
    if (!owner_fits(scan))
        return;
    for (uint32_t index = 0; index < track_count(track) && scan->places->len < scan->limit;
         index++) {
        Slice slice = track_slice(track, index);
        slice.end = MIN(slice.end, scan->model->end);
        bool fits = is_candidate(scan->over, slice.state) &&
                    (slice.end > slice.start || scan->over >= OVER_CALLS);
        for (int i = 0; i < scan->query->count && fits; i++)
            fits = term_fits(scan, &scan->query->terms[i], slice) != scan->query->terms[i].negated;
        if (!fits)
            continue;
        Place place = scan->owner;
        place.time = slice.start;
        place.duration = slice.end - slice.start;
        g_array_append_val(scan->places, place);
    }
}

uint32_t slice_match_parts(const Model *model)
{
    return MAX(model->threads.count, MAX(model->cpus.count, model->resources.count));
}

void slice_match_scan(const Model *model, const Query *query, uint32_t part, GArray *places,
                      guint limit)
{
    Scan scan = {model, query, places, limit, over_what(query), PLACE_NONE};
    if (scan.over <= OVER_CALLS && part >= THREAD_FIRST && part < model->threads.count) {
        const Thread *thread = model_thread(model, part);
        const Track *const tracks[] = {[OVER_STATES] = &thread->states,
                                       [OVER_BOOSTS] = &thread->priorities,
                                       [OVER_MODES] = &thread->modes};
        scan.owner.thread = part;
        if (scan.over != OVER_CALLS)
            scan_track(&scan, tracks[scan.over]);
        for (uint32_t depth = 0; scan.over == OVER_CALLS && depth < thread->calls.count; depth++)
            scan_track(&scan, VEC_AT(&thread->calls, Track, depth));
    } else if (scan.over == OVER_RESOURCE && part < model->resources.count) {
        scan.owner.resource = part + 1;
        scan_track(&scan, &model_resource(model, part)->use);
    } else if ((scan.over == OVER_CPU || scan.over == OVER_QUEUE) && part < model->cpus.count) {
        const Cpu *cpu = model_cpu(model, part);
        scan.owner.cpu = part;
        scan_track(&scan, scan.over == OVER_CPU ? &cpu->occupancy : &cpu->queue);
    } else if (scan.over == OVER_GAPS && part == 0) {
        scan_track(&scan, &model->gaps);
    }
}
