/* The timeline: the ruler, the rows with their names, and the pane under them. */
#include "ui/bars.h"
#include "ui/details.h"
#include "ui/view.h"

#include <glib/gi18n.h>

enum { MAX_NOTES = 4 };

static bool bookmark_in_view(const App *app, guint index)
{
    const int column = axis_column(&app->axis, g_array_index(app->bookmarks, Bookmark, index).time);
    return column >= 0 && column < app->axis.columns;
}

static int note_lines(const App *app)
{
    int count = 0;
    for (guint i = 0; i < app->bookmarks->len; i++)
        count += bookmark_in_view(app, i);
    return MIN(count, MAX_NOTES);
}

/* The pane's height does not follow the cursor, or the rows would jump about. */
static int pane_lines(const App *app, const Canvas *canvas, int height)
{
    const int brief = height >= 44 ? 5 : height >= 30 ? 4 : height >= 12 ? 3 : height / 5;
    if (app->pane == PANE_BRIEF)
        return brief;
    const int most = height * 2 / 5;
    return app->sentences
               ? CLAMP(widget_sentences_height(canvas, app->sentences), brief, MAX(most, brief))
               : MIN(most, 14);
}

static void draw_match_ticks(const App *app, Canvas *canvas, int x, int y)
{
    if (!app->search || app->searching)
        return;
    uint32_t before = search_count_before(app->search, app->axis.view.from);
    for (int column = 0; column < app->axis.columns; column++) {
        const uint32_t until = search_count_before(app->search, axis_time(&app->axis, column + 1));
        CanvasCell *cell = canvas_at(canvas, x + column, y);
        if (until > before && cell)
            *cell = (CanvasCell){cell->character == ' ' ? canvas->glyphs->match : cell->character,
                                 0, STYLE(ROLE_WARNING)};
        before = until;
    }
}

static void tint(Canvas *canvas, Area line, Role background)
{
    for (int x = line.x; x < line.x + line.width; x++) {
        CanvasCell *cell = canvas_at(canvas, x, line.y);
        if (cell && cell->style.background == ROLE_DEFAULT)
            cell->style.background = background;
    }
}

static void tint_range(const App *app, Canvas *canvas, int y)
{
    const Range range = axis_range(&app->axis);
    const int first = MAX(axis_column(&app->axis, range.from), 0);
    const int last = MIN(axis_column(&app->axis, range.to), app->axis.columns - 1);
    if (axis_is_marked(&app->axis))
        tint(canvas, (Area){app_gutter(app) + first, y, last - first + 1, 1}, ROLE_RANGE);
}

static bool is_in_number(const CanvasCell *cell)
{
    return cell && cell->character > ' ' && cell->character < 0x80 &&
           strchr("0123456789.:+", (int)cell->character);
}

/* A glyph in the middle of a number would make it read as another, so the number goes. */
static void put_on_ruler(Canvas *canvas, int x, int y, gunichar glyph, Style style)
{
    for (int step = -1; step <= 1 && is_in_number(canvas_at(canvas, x, y)); step += 2)
        for (int at = x + step; is_in_number(canvas_at(canvas, at, y)); at += step)
            canvas_at(canvas, at, y)->character = ' ';
    canvas_put(canvas, x, y, glyph, style);
}

static void draw_ruler(App *app, Canvas *canvas, int y)
{
    const Axis *axis = &app->axis;
    const int x = app_gutter(app);
    const Time per_column = range_length(axis->view) / axis->columns;
    canvas_text(canvas, 1, y, x - 2,
                label_printf(_("%s per column"), time_format_duration(per_column).text).text,
                STYLE(ROLE_DIM));
    axis_draw_ticks(axis, canvas, x, y);
    draw_match_ticks(app, canvas, x, y);
    if (axis_is_marked(axis)) {
        const int column = axis_column(axis, axis->anchor);
        const int other =
            axis_column(axis, axis->range_end == TIME_NONE ? axis->cursor : axis->range_end);
        for (int i = 0; i < 2; i++) {
            const int edge = i ? MAX(column, other) : MIN(column, other);
            if (edge >= 0 && edge < axis->columns)
                put_on_ruler(canvas, x + edge, y, i ? ']' : '[', STYLE(ROLE_ACCENT));
        }
    }
    for (guint i = 0; i < app->bookmarks->len; i++)
        if (bookmark_in_view(app, i))
            put_on_ruler(canvas,
                         x + axis_column(axis, g_array_index(app->bookmarks, Bookmark, i).time), y,
                         canvas->glyphs->bookmark, STYLE(ROLE_WARNING));
    put_on_ruler(canvas, x + axis_column(axis, axis->cursor), y, canvas->glyphs->cursor,
                 STYLE(ROLE_ACCENT, ROLE_DEFAULT, ATTRIBUTE_BOLD));
    tint_range(app, canvas, y);
    view_add_target(app, (Area){x, y, axis->columns, 1}, TARGET_RULER, 0);
}

/* A line each, on whichever side of its mark has the room. */
static void draw_notes(const App *app, Canvas *canvas, int y)
{
    for (guint i = 0, drawn = 0; i < app->bookmarks->len && drawn < MAX_NOTES; i++) {
        if (!bookmark_in_view(app, i))
            continue;
        const Bookmark *bookmark = &g_array_index(app->bookmarks, Bookmark, i);
        const int x = app_gutter(app) + axis_column(&app->axis, bookmark->time);
        g_autofree char *text =
            g_strconcat(bookmark->name, *bookmark->note ? ": " : "", bookmark->note, NULL);
        const int line = y + (int)drawn++;
        canvas_put(canvas, x, line, canvas->glyphs->bookmark, STYLE(ROLE_WARNING));
        if (x + 2 + canvas_measure(canvas, text) <= canvas->columns || 2 * x < canvas->columns)
            canvas_text(canvas, x + 2, line, canvas->columns, text, STYLE(ROLE_WARNING));
        else
            canvas_text_right(canvas, x - 1, line, text, STYLE(ROLE_WARNING));
    }
}

/* How much of what is on screen it was busy or running. */
static Label share_of(const App *app, const Row *row)
{
    const Range range = range_clip(app->axis.view, model_range(app->model));
    if (row->key.kind != ROW_CPU && row->key.kind != ROW_THREAD)
        return (Label){""};
    const Time busy = track_time_in_state(row_track(app->model, row->key), range, TRACK_ACTIVE);
    const double percent = 100 * (double)busy / (double)MAX(range_length(range), 1);
    return busy == 0 ? (Label){""} : percent < 1 ? (Label){"<1%"} : label_printf("%.0f%%", percent);
}

static void draw_name(App *app, Canvas *canvas, guint index, int y)
{
    enum { SHARE_WIDTH = 5, ROOM_FOR_BOTH = 28 };
    const Row *row = rows_at(app->rows, index);
    const Area area = {0, y, app_gutter(app) - 1, 1};
    const bool selected = index == app->rows->selected;
    Style style = widget_selection(canvas, area, selected);
    Style quiet = selected ? style : STYLE(ROLE_DIM);
    const int x = 1 + row->indent;
    if (row->foldable || row->pinned)
        canvas_put(canvas, x, y,
                   row->pinned ? canvas->glyphs->pinned
                   : row->open ? canvas->glyphs->open
                               : canvas->glyphs->closed,
                   quiet);

    const int32_t number = row_number(app->model, row->key);
    const bool shares = number == TID_NONE || app_gutter(app) >= ROOM_FOR_BOTH;
    int end = area.width;
    if (shares && (row->key.kind == ROW_CPU || number != TID_NONE)) {
        canvas_text_right(canvas, end, y, share_of(app, row).text, quiet);
        end -= SHARE_WIDTH;
    }
    if (number != TID_NONE)
        end = canvas_text_right(canvas, end, y, label_printf("%d", number).text, quiet) - 1;
    const bool heading = row->member_count > 0 || row->key.kind < ROW_CPU;
    style.attributes = heading ? ATTRIBUTE_BOLD : 0;
    if (!selected && row->key.kind == ROW_THREAD && model_thread(app->model, row->key.id)->kernel)
        style.foreground = ROLE_DIM;
    const int after =
        canvas_text(canvas, x + 2, y, end - x - 2, row_name(app->model, row->key).text, style);
    const Label members = label_printf(" ×%u", row->member_count);
    if (row->member_count > 0 && after + canvas_measure(canvas, members.text) <= end)
        canvas_text(canvas, after, y, end - after, members.text, quiet);
    view_add_target(app, area, TARGET_ROW_NAME, index);
}

static void draw_cursor(const App *app, Canvas *canvas, int y, bool selected)
{
    CanvasCell *cell =
        canvas_at(canvas, app_gutter(app) + axis_column(&app->axis, app->axis.cursor), y);
    if (!cell)
        return;
    const Glyphs *glyphs = canvas->glyphs;
    const bool empty =
        (cell->character == ' ' && !cell->style.attributes) || cell->character == glyphs->sleeping;
    if (empty && (cell->style.foreground == ROLE_DEFAULT || cell->style.foreground == ROLE_FAINT)) {
        cell->character = glyphs->line;
        cell->style.foreground = selected ? ROLE_HIGHLIGHT : ROLE_FAINT;
    } else if (selected) {
        cell->style.foreground = ROLE_HIGHLIGHT;
    }
}

/* The wake-up that ends or began the selected thread's slice. */
static bool selected_wakeup(const App *app, Wakeup *wakeup)
{
    const RowKey key = rows_selected(app->rows)->key;
    const Track *states = key.kind == ROW_THREAD ? row_track(app->model, key) : NULL;
    Slice slice;
    if (!states || !model_find(app->model, states, app->axis.cursor, &slice))
        return false;
    if (slice.state == STATE_RUNNING && slice.index > 0)
        slice = track_slice(states, slice.index - 1);
    return model_wakeup_of(app->model, key.id, slice, wakeup);
}

static void draw_row(App *app, const Painter *painter, guint index, int y)
{
    const Row *row = rows_at(app->rows, index);
    draw_name(app, painter->canvas, index, y);
    painter_draw(painter, app->rows, row, y);
    draw_cursor(app, painter->canvas, y, index == app->rows->selected);
    Wakeup wakeup;
    if (selected_wakeup(app, &wakeup) &&
        row_key_equal(row->key, row_of_place(app->model, wakeup_origin(&wakeup)))) {
        const int column = axis_column(&app->axis, wakeup.time);
        if (column >= 0 && column < app->axis.columns)
            canvas_put(painter->canvas, painter->x + column, y, painter->canvas->glyphs->waker,
                       STYLE(ROLE_HIGHLIGHT, ROLE_DEFAULT, ATTRIBUTE_BOLD | ATTRIBUTE_REVERSE));
    }
    tint_range(app, painter->canvas, y);

    view_add_target(app, (Area){painter->x, y, painter->columns, 1}, TARGET_BARS, index);
}

/* Returns how many rows are below the screen. The CPUs stay in sight if they leave room. */
static guint draw_rows(App *app, Canvas *canvas, Area area)
{
    Rows *rows = app->rows;
    const guint height = (guint)MAX(area.height, 0);
    const guint fixed =
        2 * rows->sticky <= height ? rows->sticky : MIN(rows->pins->len, height / 2);
    List list = {rows->selected >= fixed ? rows->selected - fixed : rows->scroll, rows->scroll, 0};
    list_centre_if_far(&list, (int)(height - fixed));
    list_reveal(&list, (int)(height - fixed), rows->list->len - fixed);
    rows->scroll = list.scroll;
    rows->page = list.page;

    const RowKey selected = rows_selected(rows)->key;
    Painter painter;
    painter_init(&painter, canvas, &app->axis, app_gutter(app),
                 selected.kind >= ROW_THREAD ? selected.id : THREAD_NONE, app->path);
    guint index = 0;
    for (guint line = 0; line < height; line++, index++) {
        index += line == fixed ? rows->scroll : 0;
        if (index >= rows->list->len)
            break;
        draw_row(app, &painter, index, area.y + (int)line);
    }
    if (index == rows->list->len && rows->hidden > 0 && index - rows->scroll < height) {
        g_autofree char *key = settings_keys(app->settings, "threads", 1);
        const Label hidden =
            label_printf(ngettext("%s thread never ran: %s shows it",
                                  "%s threads never ran: %s shows them", rows->hidden),
                         count_format(rows->hidden).text, key);
        canvas_text(canvas, 3, area.y + (int)(index - rows->scroll), canvas->columns, hidden.text,
                    STYLE(ROLE_FAINT));
    }
    return rows->list->len - MIN(index, rows->list->len);
}

static void draw_legend(const App *app, Canvas *canvas, int y, int end)
{
    const Glyphs *glyphs = canvas->glyphs;
    const struct {
        gunichar glyph;
        Role role;
        bool wanted;
        const char *name;
    } entries[] = {
        {glyphs->widths[8], ROLE_RUNNING, true, _("running")},
        {glyphs->runnable, ROLE_RUNNABLE, true, _("runnable")},
        {glyphs->sleeping, ROLE_DIM, true, _("sleeping")},
        {glyphs->blocked, ROLE_BLOCKED, true, _("blocked")},
        {glyphs->unknown, ROLE_DIM, true, _("unknown")},
        {glyphs->heights[3], ROLE_RUNNING, true, _("ran partly")},
        {glyphs->widths[8], ROLE_SYSCALL, model_has(app->model, FEATURE_SYSCALL), _("system call")},
        {glyphs->widths[8], ROLE_IRQ, model_has(app->model, FEATURE_IRQ), _("IRQ")},
        {glyphs->widths[8], ROLE_SOFTIRQ, model_has(app->model, FEATURE_SOFTIRQ), _("softirq")},
        {glyphs->waker, ROLE_HIGHLIGHT, true, _("waker")},
    };
    int x = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        const Label name = label_printf(" %s ", entries[i].name);
        if (x + 2 + canvas_measure(canvas, name.text) > end)
            break;
        if (!entries[i].wanted)
            continue;
        canvas_put(canvas, x, y, ' ', STYLE_PLAIN);
        canvas_put(canvas, x + 1, y, entries[i].glyph, STYLE(entries[i].role));
        x = canvas_text(canvas, x + 2, y, end, name.text, STYLE(ROLE_DIM));
    }
}

static void draw_pane(App *app, Canvas *canvas, Area area, guint rows_below)
{
    static const char *const titles[] = {[PANE_EVENTS] = N_("Events"),
                                         [PANE_DETAILS] = N_("Details"),
                                         [PANE_EXPLANATION] = N_("Why"),
                                         [PANE_PATH] = N_("Critical path")};
    widget_rule(canvas, area.y, titles[app->pane] ? _(titles[app->pane]) : NULL, app->pane_focused);
    int end = canvas->columns - 1;
    if (rows_below > 0)
        end =
            canvas_text_right(canvas, end, area.y,
                              label_printf(ngettext(" %s more row ", " %s more rows ", rows_below),
                                           count_format(rows_below).text)
                                  .text,
                              STYLE(ROLE_DIM));
    const Area inside = {0, area.y + 1, area.width, area.height - 1};
    if (app->pane == PANE_EVENTS) {
        events_draw_list(app, canvas, inside);
    } else if (app->sentences) {
        widget_sentences(app, canvas, inside, app->sentences, &app->sentence_list);
    } else {
        g_autoptr(GArray) details = details_at_cursor(app, false);
        draw_legend(app, canvas, area.y, end);
        widget_sentences(app, canvas, inside, details, NULL);
    }
}

/* Fitted to its rows, a picture has the pane that a tall terminal would. */
enum { TALL = 44 };

static void draw(App *app, Canvas *canvas, Area area)
{
    const int pane = pane_lines(app, canvas, app->fit_height ? TALL : area.height);
    const int top = area.y + 2 + note_lines(app);
    const int bottom = area.y + area.height - (pane > 0 ? pane + 1 : 0);
    rows_focus(app->rows, app->rows->focused, app->axis.view);
    widget_overview(app, canvas, area.y);
    draw_ruler(app, canvas, area.y + 1);
    draw_notes(app, canvas, area.y + 2);
    const guint below = draw_rows(app, canvas, (Area){0, top, area.width, bottom - top});
    if (pane > 0)
        draw_pane(app, canvas, (Area){0, bottom, area.width, pane + 1}, below);
}

static int height(App *app, const Canvas *canvas)
{
    rows_focus(app->rows, app->rows->focused, app->axis.view);
    return 2 + note_lines(app) + (int)MIN(app->rows->list->len, CANVAS_MAX_ROWS) + 1 +
           pane_lines(app, canvas, TALL);
}

static void move_cursor(App *app, Motion motion)
{
    Axis *axis = &app->axis;
    app->event = INDEX_NONE;
    if (motion == MOVE_HOME || motion == MOVE_END) {
        app_remember(app);
        axis_set_cursor(axis, motion == MOVE_HOME ? app->model->start : app->model->end);
        return;
    }
    const int column = axis_column(axis, axis->cursor) + (motion == MOVE_LEFT ? -1 : 1);
    const Time time = axis_column_middle(axis, column);
    if (column < 0 || column >= axis->columns)
        axis_pan(axis, (column < 0 ? -1 : 1) * MAX(axis->columns / 4, 1));
    axis_set_cursor(axis, time);
}

static void move(App *app, Motion motion)
{
    const bool sideways = motion >= MOVE_LEFT;
    if (app->pane_focused && !sideways) {
        if (app->sentences)
            list_move(&app->sentence_list, motion, app->sentences->len);
        else
            events_move(app, motion);
        return;
    }
    /* The full details are of one place, and would mislead at any other. */
    if (app->pane == PANE_DETAILS)
        app_show_pane(app, PANE_BRIEF, NULL);
    if (motion >= MOVE_HOME) {
        move_cursor(app, motion);
        return;
    }
    List list = {app->rows->selected, 0, app->rows->page};
    list_move(&list, motion, app->rows->list->len);
    app->rows->selected = list.selected;
}

static void open_selected(App *app)
{
    if (!app->pane_focused) {
        app_show_pane(app, PANE_DETAILS, details_at_cursor(app, true));
    } else if (!app->sentences) {
        events_view.open(app);
    } else if (app->sentence_list.selected < app->sentences->len) {
        const Place place =
            g_array_index(app->sentences, Sentence, app->sentence_list.selected).place;
        const Time shown = range_length(app->axis.view);
        /* The zoom changes only if the place could not be seen without. */
        const bool frame = place.duration > shown || place.duration * app->axis.columns < 2 * shown;
        if (place.time != TIME_NONE || place.thread >= THREAD_FIRST)
            app_jump(app, place, frame);
    }
}

static char *copy(App *app)
{
    g_autoptr(GArray) details =
        app->sentences ? g_array_ref(app->sentences) : details_at_cursor(app, false);
    return sentences_as_text(details);
}

static const Hint *hints(const App *app)
{
    static const Hint in_pane[] = {{"open", N_("go there")},
                                   {"cancel", N_("close")},
                                   {"next pane", N_("rows")},
                                   {"back", N_("back")},
                                   {0}};
    static const Hint marking[] = {{"mark", N_("end the range")},
                                   {"zoom", N_("zoom to it")},
                                   {"view stats", N_("statistics")},
                                   {0}};
    static const Hint marked[] = {{"zoom", N_("zoom to it")},
                                  {"view stats", N_("statistics")},
                                  {"path", N_("critical path")},
                                  {"mark", N_("clear")},
                                  {0}};
    static const Hint searched[] = {{"next match", N_("next")},
                                    {"previous match", N_("previous")},
                                    {"explain", N_("explain")},
                                    {"cancel", N_("clear")},
                                    {0}};
    static const Hint usual[] = {{"explain", N_("explain")},
                                 {"zoom in", N_("zoom in")},
                                 {"zoom out", N_("out")},
                                 {"search", N_("search")},
                                 {"next change", N_("step")},
                                 {"waker", N_("waker")},
                                 {"mark", N_("mark")},
                                 {"focus", N_("busy threads")},
                                 {"filter", N_("filter")},
                                 {"next pane", N_("events")},
                                 {0}};
    if (app->pane_focused)
        return in_pane;
    if (axis_is_marked(&app->axis))
        return app->axis.range_end == TIME_NONE ? marking : marked;
    return app->search ? searched : usual;
}

const View timeline_view = {"timeline",    N_("Timeline"), draw, height, move,
                            open_selected, copy,           NULL, hints};
