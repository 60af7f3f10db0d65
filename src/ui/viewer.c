#include "ui/viewer.h"

#include "ui/commands.h"
#include "ui/screen.h"
#include "ui/terminal.h"

enum {
    WORK_MS = 20,
    BUSY_FRAME_MS = 150, /* between frames while loading or searching */
    HELD_FRAME_MS = 80,  /* between frames while keys keep coming, which a slow link can follow */
};

static bool take_failure(App *app, GError **error)
{
    if (app->failure)
        g_propagate_error(error, g_steal_pointer(&app->failure));
    return !*error;
}

static bool start_up(App *app, const Startup *startup, GError **error)
{
    g_autofree char *select = g_strconcat("select thread ", startup->thread, NULL);
    if (!take_failure(app, error) || (startup->thread && !commands_run(app, select, error)))
        return false;
    if (startup->script && !commands_run_script(app, startup->script_name, startup->script, error))
        return false;
    for (char **line = startup->commands; line && *line; line++)
        if (!commands_run_line(app, *line, error))
            return false;
    return true;
}

bool viewer_run_headless(App *app, const Startup *startup, GError **error)
{
    app_settle(app);
    if (!start_up(app, startup, error))
        return false;
    const Call call = {app, NULL, startup->screenshot};
    return !startup->screenshot || run_screenshot(&call, error);
}

static void show(App *app)
{
    g_autoptr(Canvas) canvas = screen_draw(app, app->settings->glyphs);
    terminal_show(canvas, &app->settings->theme);
    if (app->clipboard)
        terminal_copy(app->clipboard);
    g_clear_pointer(&app->clipboard, g_free);
}

static void fit_terminal(App *app)
{
    int columns;
    int lines;
    terminal_size(&columns, &lines);
    app_resize(app, columns, lines);
}

/* Ctrl-C stops whatever is going on, and the program if nothing is. */
static bool interrupt(App *app)
{
    if (app->prompt.kind != PROMPT_CLOSED)
        commands_press(app, STROKE_ESCAPE);
    else if (app->searching)
        commands_run(app, "cancel", NULL);
    else if (app->loading)
        app_stop_loading(app);
    else
        return false;
    return true;
}

static void handle(App *app, TerminalInput input, int *signal)
{
    if (input.kind == INPUT_KEY) {
        commands_press(app, input.key);
    } else if (input.kind == INPUT_MOUSE) {
        mouse_handle(app, input.action, input.x, input.y);
    } else if (input.kind == INPUT_REDRAW) {
        fit_terminal(app);
    } else if (input.kind == INPUT_END || !interrupt(app)) {
        *signal = input.signal;
        app->quit = true;
    }
}

static int elapsed_ms(gint64 since)
{
    return (int)MIN((g_get_monotonic_time() - since) / 1000, INT_MAX);
}

static bool loop(App *app, const Startup *startup, int *signal, GError **error)
{
    gint64 shown = g_get_monotonic_time();
    bool changed = true;
    while (!app->quit) {
        const bool was_loading = app->loading;
        const int due =
            (app_is_busy(app) && !changed ? BUSY_FRAME_MS : HELD_FRAME_MS) - elapsed_ms(shown);
        const TerminalInput input = terminal_read(app_is_busy(app) ? 0
                                                  : changed        ? MAX(due, 0)
                                                                   : -1);
        if (input.kind != INPUT_NONE) {
            handle(app, input, signal);
            changed = true;
            /* A search of a small trace is over before the next key of a burst is looked at. */
            if (app->searching)
                app_work(app, WORK_MS, -1);
        } else if (due <= 0 && (changed || app_is_busy(app))) {
            show(app);
            shown = g_get_monotonic_time();
            changed = false;
        } else if (app_is_busy(app)) {
            app_work(app, WORK_MS, terminal_fd());
            changed |= !app_is_busy(app);
        }
        if (was_loading && !app->loading) {
            app->interactive = false;
            if (!start_up(app, startup, error))
                return false;
            app->interactive = true;
        }
    }
    return true;
}

bool viewer_run(App *app, const Startup *startup, int *signal, GError **error)
{
    if (!terminal_open(app->settings->mouse, error))
        return false;
    app->interactive = true;
    app->fit_height = false;
    fit_terminal(app);
    const bool ran = loop(app, startup, signal, error);
    terminal_close();
    return ran;
}
