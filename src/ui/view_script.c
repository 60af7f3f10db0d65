#include "ui/view_script.h"

#include "model/events.h"
#include "model/text.h"
#include "ui/commands.h"
#include "ui/view.h"

#include <glib/gi18n.h>

#define EXACT(time) (time_format_seconds(time, 9).text)

G_GNUC_PRINTF(2, 3) static void put(FILE *file, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *command = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *escaped = commands_escape(command);
    fprintf(file, "%s\n", escaped);
}

static void put_choice(FILE *file, const char *name, int choice)
{
    g_auto(GStrv) choices = action_choices(action_find(name, NULL, NULL));
    put(file, "%s %s", name, choices[choice]);
}

static void put_select(FILE *file, const App *app, RowKey key)
{
    g_autofree char *selector = row_selector(app->model, key);
    put(file, "select %s", selector);
}

static void put_range(FILE *file, const char *command, Range range)
{
    if (range.to > range.from)
        put(file, "%s %s %s", command, EXACT(range.from), EXACT(range.to));
}

static void put_subjects(FILE *file, const App *app)
{
    for (guint i = 0; i < app->bookmarks->len; i++) {
        const Bookmark *bookmark = &g_array_index(app->bookmarks, Bookmark, i);
        put(file, "goto %s", EXACT(bookmark->time));
        put(file, "bookmark %s %s", bookmark->name, bookmark->note);
    }
    if (app->filter_text)
        put(file, "filter %s", app->filter_text);
    if (app->search && !app->searching) {
        const bool on_match = app->match < search_count(app->search);
        const Time time = on_match ? search_place(app->search, app->match).time : app->axis.cursor;
        put(file, "goto %s", EXACT(time));
        put(file, "search %s", app->search_text);
        for (uint32_t i = search_count_before(app->search, time); on_match && i < app->match; i++)
            put(file, "next match");
    }
    if (app->path) {
        put_select(file, app, row_key(ROW_THREAD, app->path->thread));
        put_range(file, "range", app->path->range);
        put(file, "path on");
        put(file, "range");
    }
    if (app->pane == PANE_EXPLANATION) {
        put_select(file, app, row_key(ROW_THREAD, app->subject.thread));
        put(file, "goto %s", EXACT(app->subject.time));
        put(file, "explain");
    } else if (app->path && app->pane != PANE_PATH) {
        put(file, "cancel");
    }
}

/* From the last row up, since selecting a row unfolds those above it. */
static void put_rows(FILE *file, const App *app)
{
    const Rows *rows = app->rows;
    for (guint i = 0; i < rows->pins->len; i++) {
        put_select(file, app, g_array_index(rows->pins, RowKey, i));
        put(file, "pin");
    }
    if (rows->revealed)
        put_select(file, app, row_key(ROW_THREAD, rows->revealed));
    const bool selected_any = rows->pins->len > 0 || app->search || app->path || app->sentences;
    for (guint i = rows->list->len; i > 0; i--) {
        const Row *row = rows_at(rows, i - 1);
        if (row->foldable && (rows_was_told(rows, row->key) ||
                              (selected_any && !row->open && row->key.kind < ROW_CPU))) {
            put_select(file, app, row->key);
            put(file, "%s", row->open ? "unfold" : "fold");
        }
    }
    put_select(file, app, rows_selected(rows)->key);
    put(file, "scroll %u", rows->scroll);
}

static void put_focus(FILE *file, const App *app)
{
    if (app->pane == PANE_DETAILS || app->pane == PANE_EVENTS)
        put(file, "%s", app->pane == PANE_DETAILS ? "open" : "next pane");
    const bool focused = app->pane == PANE_DETAILS || app->pane == PANE_EVENTS;
    if (app->pane != PANE_BRIEF && focused != app->pane_focused)
        put(file, "next pane");
    for (guint i = 0; app->sentences && app->pane_focused && i < app->sentence_list.selected; i++)
        put(file, "down");
}

void view_script_write(FILE *file, App *app)
{
    g_autofree char *title = text_printable(app->title);
    fprintf(file, _("# A view of %s at %dx%d. Open it with: schedview --script FILE TRACE\n"),
            title, app->columns, app->lines);
    put_choice(file, "clock", (int)app->axis.clock);
    put_choice(file, "group", (int)app->rows->grouping);
    put_choice(file, "sort", (int)app->rows->sorting);
    put_choice(file, "threads", app->rows->show_all);
    put_subjects(file, app);
    if (app->rows->focused) {
        put_range(file, "zoom", app->axis.view);
        put(file, "focus on");
    }
    put_rows(file, app);
    put_range(file, "zoom", app->axis.view);
    put(file, "goto %s", EXACT(app->axis.cursor));
    if (app->event == app_event(app))
        for (EventId event = event_first_from(app->model, app->axis.cursor); event <= app->event;
             event++)
            put(file, "next event");
    if (axis_is_marked(&app->axis))
        put_range(file, "range", axis_range(&app->axis));
    put_focus(file, app);

    put(file, "view %s", views[app->view]->name);
    g_autoptr(GPtrArray) stats =
        app->view == VIEW_STATS ? stats_commands(app->stats) : g_ptr_array_new();
    for (guint i = 0; i < stats->len; i++)
        put(file, "%s", (char *)stats->pdata[i]);
    for (guint i = 0; app->view == VIEW_FINDINGS && i < app->finding_list.selected; i++)
        put(file, "down");
}
