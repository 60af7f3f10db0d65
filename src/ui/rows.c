#include "ui/rows.h"

#include "model/merge.h"

/* Larger groups start folded, so that one cannot push the others off the screen. */
enum { MAX_OPEN_THREADS = 16, MAX_OPEN_CPUS = 32, MAX_INDENT = 8 };

/* A thread to be shown, with what it and its group are sorted by. */
typedef struct {
    ThreadId id;
    uint32_t group;
    int64_t rank;
    int64_t group_rank;
    const char *name;
    const char *group_name;
} Entry;

Rows *rows_new(const Model *model)
{
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){.model = model,
                   .folds = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                   .pins = g_array_new(FALSE, FALSE, sizeof(RowKey)),
                   .list = g_array_new(FALSE, FALSE, sizeof(Row)),
                   .members = g_array_new(FALSE, FALSE, sizeof(ThreadId)),
                   .merged = g_hash_table_new(NULL, NULL)};
    rows_rebuild(rows);
    return rows;
}

void rows_free(Rows *rows)
{
    g_clear_pointer(&rows->wanted, g_byte_array_unref);
    g_clear_pointer(&rows->arena, arena_free);
    g_hash_table_unref(rows->folds);
    g_hash_table_unref(rows->merged);
    g_array_unref(rows->pins);
    g_array_unref(rows->list);
    g_array_unref(rows->members);
    g_free(rows);
}

G_STATIC_ASSERT(sizeof(RowKey) == sizeof(gint64));

void rows_set_open(Rows *rows, RowKey key, bool open)
{
    g_hash_table_insert(rows->folds, g_memdup2(&key, sizeof key), GINT_TO_POINTER(open));
}

static gint64 number_of(RowKey key)
{
    gint64 number;
    memcpy(&number, &key, sizeof number);
    return number;
}

bool rows_was_told(const Rows *rows, RowKey key)
{
    return g_hash_table_contains(rows->folds, &(gint64){number_of(key)});
}

static void add_leaf(Rows *rows, RowKey key, int indent)
{
    const Row row = {key, .indent = (uint16_t)MIN(indent, MAX_INDENT)};
    g_array_append_val(rows->list, row);
}

/* Returns whether it is open. */
static bool add_branch(Rows *rows, RowKey key, int indent, bool open_at_first)
{
    void *open = GINT_TO_POINTER(open_at_first);
    if (rows_was_told(rows, key))
        open = g_hash_table_lookup(rows->folds, &(gint64){number_of(key)});
    add_leaf(rows, key, indent);
    Row *row = &g_array_index(rows->list, Row, rows->list->len - 1);
    row->foldable = true;
    row->open = open != NULL;
    return row->open;
}

static void add_cpus(Rows *rows)
{
    const Model *model = rows->model;
    if (!add_branch(rows, row_key(ROW_CPUS, 0), 0,
                    model->cpu_count <= MAX_OPEN_CPUS && model_has(model, FEATURE_SWITCH)))
        return;
    for (uint32_t cpu = 0; cpu < model->cpus.count; cpu++) {
        if (!model_cpu(model, cpu)->present || !add_branch(rows, row_key(ROW_CPU, cpu), 1, false))
            continue;
        add_leaf(rows, row_key(ROW_QUEUE, cpu), 2);
        if (model_has(model, FEATURE_IRQ | FEATURE_SOFTIRQ | FEATURE_TRAP))
            add_leaf(rows, row_key(ROW_INTERRUPTS, cpu), 2);
        if (track_count(&model_cpu(model, cpu)->idle_states) > 0)
            add_leaf(rows, row_key(ROW_IDLE_STATES, cpu), 2);
    }
}

static int by_kind_and_number(const void *a, const void *b, void *model)
{
    const Resource *x = model_resource(model, *(const uint32_t *)a);
    const Resource *y = model_resource(model, *(const uint32_t *)b);
    if (x->kind != y->kind)
        return x->kind < y->kind ? -1 : 1;
    return (x->number > y->number) - (x->number < y->number);
}

static void add_resources(Rows *rows)
{
    g_autoptr(GArray) used = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t id = 0; id < rows->model->resources.count; id++)
        if (track_count(&model_resource(rows->model, id)->use) > 0)
            g_array_append_val(used, id);
    if (used->len == 0 || !add_branch(rows, row_key(ROW_RESOURCES, 0), 0, false))
        return;
    g_array_sort_with_data(used, by_kind_and_number, (void *)rows->model);
    for (guint i = 0; i < used->len; i++)
        add_leaf(rows, row_key(ROW_RESOURCE, g_array_index(used, uint32_t, i)), 1);
}

/* Smaller comes first. */
static int64_t rank_of(const Rows *rows, const Thread *thread)
{
    if (rows->sorting == SORT_FIRST)
        return thread->first_active == TIME_NONE ? TIME_MAX : thread->first_active;
    if (rows->sorting >= SORT_NAME)
        return rows->sorting == SORT_PID ? thread->tid : 0;
    const TrackSummary all =
        track_summarise(&thread->states, rows->focused ? rows->focus : model_range(rows->model));
    return rows->sorting == SORT_CPU ? -all.in_state[STATE_RUNNING]
                                     : -all.in_state[STATE_WOKEN] - all.in_state[STATE_PREEMPTED];
}

static bool is_active_in(const Thread *thread, Range range)
{
    if (!thread_lives_in(thread, range))
        return false;
    const TrackSummary summary = track_summarise(&thread->states, range);
    return summary.in_state[STATE_RUNNING] || summary.in_state[STATE_WOKEN] ||
           summary.in_state[STATE_PREEMPTED];
}

static bool is_shown(Rows *rows, ThreadId id)
{
    const Thread *thread = model_thread(rows->model, id);
    if (id == rows->revealed)
        return true;
    if (!thread_lives_in(thread, model_range(rows->model)) ||
        (rows->focused && !rows->with_path && !is_active_in(thread, rows->focus)))
        return false;
    if (rows->wanted)
        return id < rows->wanted->len && rows->wanted->data[id];
    rows->hidden += thread->first_active == TIME_NONE && !rows->show_all;
    return thread->first_active != TIME_NONE || rows->show_all;
}

static int compare_ranks(int64_t a, const char *a_name, int64_t b, const char *b_name)
{
    return a != b ? (a < b ? -1 : 1) : a_name ? g_ascii_strcasecmp(a_name, b_name) : 0;
}

static int by_group_and_rank(const void *a, const void *b)
{
    const Entry *x = a;
    const Entry *y = b;
    if (x->group == y->group)
        return compare_ranks(x->rank, x->name, y->rank, y->name);
    const int order = compare_ranks(x->group_rank, x->group_name, y->group_rank, y->group_name);
    return order ? order : x->group < y->group ? -1 : 1;
}

static Entry entry_of(const Rows *rows, ThreadId id)
{
    const Model *model = rows->model;
    const Thread *thread = model_thread(model, id);
    Entry entry = {id, .rank = rank_of(rows, thread)};
    entry.group = rows->grouping == GROUP_PROCESS ? thread->process
                  : rows->grouping == GROUP_NAME  ? thread->name
                                                  : 0;
    if (rows->sorting == SORT_NAME) {
        const Thread *leader = model_thread(model, model_process(model, thread->process)->leader);
        entry.name = model_string(model, thread->name);
        entry.group_name =
            rows->grouping == GROUP_PROCESS ? model_string(model, leader->name) : entry.name;
    }
    return entry;
}

static GArray *sorted_entries(Rows *rows)
{
    const Model *model = rows->model;
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_autofree int64_t *ranks = g_new0(int64_t, MAX(model->processes.count, model->strings.count));
    for (ThreadId id = THREAD_FIRST; id < model->threads.count; id++) {
        if (!is_shown(rows, id))
            continue;
        const Entry entry = entry_of(rows, id);
        int64_t *rank = &ranks[entry.group];
        *rank = rows->sorting <= SORT_WAIT ? MAX(*rank + entry.rank, -TIME_MAX)
                : *rank                    ? MIN(*rank, entry.rank)
                                           : entry.rank;
        g_array_append_val(entries, entry);
    }
    for (guint i = 0; i < entries->len; i++)
        g_array_index(entries, Entry, i).group_rank = ranks[g_array_index(entries, Entry, i).group];
    g_array_sort(entries, by_group_and_rank);
    return entries;
}

/* Returns whether what is under it is to be shown. */
static bool add_thread(Rows *rows, ThreadId id, int indent, bool has_children)
{
    const uint32_t depths = model_thread(rows->model, id)->calls.count;
    if (depths == 0 && !has_children) {
        add_leaf(rows, row_key(ROW_THREAD, id), indent);
        return false;
    }
    if (!add_branch(rows, row_key(ROW_THREAD, id), indent,
                    has_children || depths <= MAX_OPEN_THREADS))
        return false;
    for (uint32_t depth = 0; depth < depths; depth++)
        add_leaf(rows, (RowKey){id, ROW_CALLS, (uint16_t)depth}, indent + 1);
    return true;
}

static void add_groups(Rows *rows, const GArray *entries)
{
    for (guint first = 0, end = 0; first < entries->len; first = end) {
        const uint32_t group = g_array_index(entries, Entry, first).group;
        for (; end < entries->len && g_array_index(entries, Entry, end).group == group; end++)
            g_array_append_val(rows->members, g_array_index(entries, Entry, end).id);
        const bool alone = end - first == 1;
        bool open = true;
        if (!alone) {
            const RowKey key =
                row_key(rows->grouping == GROUP_NAME ? ROW_NAME : ROW_PROCESS, group);
            open = add_branch(rows, key, 0,
                              end - first <= MAX_OPEN_THREADS || rows->wanted || rows->focused);
            Row *row = &g_array_index(rows->list, Row, rows->list->len - 1);
            row->first_member = first;
            row->member_count = end - first;
        }
        for (guint i = first; i < end && open; i++)
            add_thread(rows, g_array_index(entries, Entry, i).id, !alone, false);
    }
}

typedef struct {
    ThreadId first_child;
    ThreadId last_child;
    ThreadId next_sibling;
    ThreadId parent;
    bool linked;
} Family;

/* A thread brings its ancestors with it. Families are in the order of their first member. */
static void link_to_root(const Model *model, Family *families, ThreadId id)
{
    while (id && !families[id].linked) {
        const ThreadId told = model_thread(model, id)->parent;
        families[id].linked = true;
        /* A damaged state dump could make a thread its own ancestor. */
        ThreadId parent = told;
        for (ThreadId up = told; up && parent; up = families[up].parent)
            parent = up == id ? THREAD_NONE : parent;
        families[id].parent = parent;
        if (families[parent].last_child)
            families[families[parent].last_child].next_sibling = id;
        else
            families[parent].first_child = id;
        families[parent].last_child = id;
        id = parent;
    }
}

static void add_tree(Rows *rows, const GArray *entries)
{
    g_autofree Family *families = g_new0(Family, rows->model->threads.count);
    for (guint i = 0; i < entries->len; i++)
        link_to_root(rows->model, families, g_array_index(entries, Entry, i).id);
    int depth = 0;
    for (ThreadId id = families[THREAD_NONE].first_child; id;) {
        if (add_thread(rows, id, depth, families[id].first_child) && families[id].first_child) {
            id = families[id].first_child;
            depth++;
            continue;
        }
        for (; id && !families[id].next_sibling; depth--)
            id = families[id].parent;
        id = families[id].next_sibling;
    }
}

static bool find_row(const Rows *rows, RowKey key, guint first, guint *index)
{
    for (guint i = 0; i < rows->list->len; i++)
        if (row_key_equal(rows_at(rows, (first + i) % rows->list->len)->key, key)) {
            *index = (first + i) % rows->list->len;
            return true;
        }
    return false;
}

static void lend_members_to_pins(Rows *rows)
{
    for (guint i = 0, original; i < rows->pins->len; i++) {
        Row *pin = &g_array_index(rows->list, Row, i);
        if (find_row(rows, pin->key, rows->pins->len, &original)) {
            pin->first_member = rows_at(rows, original)->first_member;
            pin->member_count = rows_at(rows, original)->member_count;
        }
    }
}

void rows_rebuild(Rows *rows)
{
    const Row selected = rows->list->len ? *rows_selected(rows) : (Row){0};
    g_array_set_size(rows->list, 0);
    g_array_set_size(rows->members, 0);
    rows->hidden = 0;
    for (guint i = 0; i < rows->pins->len; i++)
        g_array_append_vals(rows->list,
                            &(Row){g_array_index(rows->pins, RowKey, i), .pinned = true}, 1);
    if (rows->with_path)
        add_leaf(rows, row_key(ROW_PATH, 0), 0);
    if (track_count(&rows->model->gaps) > 0)
        add_leaf(rows, row_key(ROW_GAPS, 0), 0);
    add_cpus(rows);
    rows->sticky = rows->list->len;
    if (!rows->wanted)
        add_resources(rows);
    g_autoptr(GArray) entries = sorted_entries(rows);
    if (rows->grouping == GROUP_TREE)
        add_tree(rows, entries);
    else
        add_groups(rows, entries);
    lend_members_to_pins(rows);
    if (!find_row(rows, selected.key, selected.pinned ? 0 : rows->pins->len, &rows->selected))
        rows->selected = MIN(rows->selected, rows->list->len - 1);
}

void rows_focus(Rows *rows, bool focused, Range range)
{
    if (focused == rows->focused && (!focused || memcmp(&range, &rows->focus, sizeof range) == 0))
        return;
    rows->focused = focused;
    rows->focus = range;
    if (rows_selected(rows)->key.kind >= ROW_THREAD)
        rows->revealed = rows_selected(rows)->key.id;
    rows_rebuild(rows);
}

static void open_above(Rows *rows, RowKey key)
{
    const Model *model = rows->model;
    if (row_is_cpu(key) || key.kind == ROW_RESOURCE)
        rows_set_open(rows, row_key(row_is_cpu(key) ? ROW_CPUS : ROW_RESOURCES, 0), true);
    if ((row_is_cpu(key) && key.kind != ROW_CPU) || key.kind == ROW_CALLS)
        rows_set_open(rows, row_key(key.kind == ROW_CALLS ? ROW_THREAD : ROW_CPU, key.id), true);
    if (key.kind < ROW_THREAD)
        return;
    const Thread *thread = model_thread(model, key.id);
    rows->revealed = key.id;
    if (rows->grouping != GROUP_TREE)
        rows_set_open(rows,
                      rows->grouping == GROUP_NAME ? row_key(ROW_NAME, thread->name)
                                                   : row_key(ROW_PROCESS, thread->process),
                      true);
    for (uint32_t steps = 0;
         rows->grouping == GROUP_TREE && thread->parent && steps < model->threads.count; steps++) {
        rows_set_open(rows, row_key(ROW_THREAD, thread->parent), true);
        thread = model_thread(model, thread->parent);
    }
}

bool rows_select(Rows *rows, RowKey key)
{
    if (row_key_equal(rows_selected(rows)->key, key) || find_row(rows, key, 0, &rows->selected))
        return true;
    open_above(rows, key);
    rows_rebuild(rows);
    if (find_row(rows, key, 0, &rows->selected))
        return true;
    /* A process with one thread is shown as that thread. */
    return key.kind == ROW_PROCESS &&
           rows_select(rows, row_key(ROW_THREAD, model_process(rows->model, key.id)->leader));
}

static const Track *merge_name(Rows *rows, StringId name)
{
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(ThreadId));
    for (ThreadId id = THREAD_FIRST; id < rows->model->threads.count; id++)
        if (model_thread(rows->model, id)->name == name)
            g_array_append_val(threads, id);
    if (!rows->arena)
        rows->arena = arena_new();
    Track *track = arena_alloc(rows->arena, sizeof(Track));
    merge_thread_states(rows->arena, track, rows->model, (ThreadId *)(void *)threads->data,
                        threads->len);
    g_hash_table_insert(rows->merged, GUINT_TO_POINTER(name), track);
    return track;
}

const Track *rows_track(Rows *rows, const Row *row)
{
    if (row->key.kind != ROW_NAME)
        return row_track(rows->model, row->key);
    const Track *known = g_hash_table_lookup(rows->merged, GUINT_TO_POINTER(row->key.id));
    return known || rows->loading ? known : merge_name(rows, row->key.id);
}
