#include "ui/mouse.h"

#include "ui/commands.h"
#include "ui/screen.h"
#include "ui/view.h"

static const Target *target_at(const App *app, int x, int y)
{
    for (guint i = app->targets->len; i > 0; i--) {
        const Target *target = &g_array_index(app->targets, Target, i - 1);
        const Area area = target->area;
        if (x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height)
            return target;
    }
    return NULL;
}

static bool is_on_axis(const Target *target)
{
    return target && (target->kind == TARGET_RULER || target->kind == TARGET_BARS);
}

static int column_at(const App *app, int x)
{
    return CLAMP(x - app_gutter(app), 0, app->axis.columns - 1);
}

static void point_at(App *app, int x)
{
    app->event = INDEX_NONE;
    axis_set_cursor(&app->axis, axis_column_middle(&app->axis, column_at(app, x)));
}

static void press_row(App *app, const Target *target, int x)
{
    const bool again = app->rows->selected == target->item;
    app->rows->selected = MIN(target->item, app->rows->list->len - 1);
    const Row *row = rows_selected(app->rows);
    app->pane_focused = false;
    if (app->pane == PANE_DETAILS)
        app_show_pane(app, PANE_BRIEF, NULL);
    if (target->kind == TARGET_ROW_NAME && row->foldable && (again || x <= row->indent + 2))
        commands_run(app, "toggle", NULL);
}

static void press(App *app, const Target *target, int x)
{
    Axis whole = axis_new(app->model);
    switch (target->kind) {
    case TARGET_VIEW:
        app_show_view(app, target->item);
        break;
    case TARGET_OVERVIEW:
        axis_fit(&whole, app->axis.columns);
        app_remember(app);
        axis_set_cursor(&app->axis, axis_column_middle(&whole, column_at(app, x)));
        break;
    case TARGET_BARS:
    case TARGET_ROW_NAME:
        press_row(app, target, x);
        break;
    case TARGET_SENTENCE:
        app->pane_focused = app->sentences != NULL;
        app->sentence_list.selected = target->item;
        timeline_view.open(app);
        break;
    case TARGET_EVENT:
        app_set_event(app, target->item);
        break;
    case TARGET_REPORT:
    case TARGET_COLUMN:
        stats_click(app, target);
        break;
    case TARGET_ITEM:
        if (views[app->view]->pick)
            views[app->view]->pick(app, target->item);
        break;
    default:
        break;
    }
    if (is_on_axis(target)) {
        point_at(app, x);
        app->drag_column = column_at(app, x);
    }
}

static void drag(App *app, int x)
{
    if (app->drag_column < 0 || (column_at(app, x) == app->drag_column &&
                                 axis_column(&app->axis, app->axis.cursor) == app->drag_column))
        return;
    point_at(app, x);
    app->axis.anchor = MIN(axis_column_middle(&app->axis, app->drag_column), app->model->end);
    app->axis.range_end = app->axis.cursor;
    if (app->axis.anchor == app->axis.range_end)
        app->axis.anchor = app->axis.range_end = TIME_NONE;
}

static void turn_wheel(App *app, const Target *target, int x, bool up)
{
    enum { ROWS_A_NOTCH = 3 };
    if (is_on_axis(target)) {
        /* The cursor stays on its instant while the pointer stays in its column. */
        if (axis_column(&app->axis, app->axis.cursor) != column_at(app, x))
            point_at(app, x);
        axis_zoom(&app->axis, up);
        return;
    }
    if (target && app->view == VIEW_TIMELINE)
        app->pane_focused = target->kind == TARGET_EVENT || target->kind == TARGET_SENTENCE;
    for (int i = 0; i < ROWS_A_NOTCH; i++)
        views[app->view]->move(app, up ? MOVE_UP : MOVE_DOWN);
}

void mouse_handle(App *app, MouseAction action, int x, int y)
{
    /* Input that comes in a burst is not drawn in between, which leaves the targets behind. */
    if (action != MOUSE_DRAG && action != MOUSE_RELEASE)
        canvas_free(screen_draw(app, app->settings->glyphs));
    const Target *target = target_at(app, x, y);
    if (action != MOUSE_RELEASE)
        g_clear_pointer(&app->message, g_free);
    if (action == MOUSE_PRESS && target)
        press(app, target, x);
    else if (action == MOUSE_DRAG || action == MOUSE_RELEASE)
        drag(app, x);
    else if (action != MOUSE_PRESS)
        turn_wheel(app, target, x, action == MOUSE_WHEEL_UP);
    if (action == MOUSE_RELEASE)
        app->drag_column = -1;
}
