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
        const bool was_searching = app->searching;
        commands_press(app, input.key);
        /* A search of a small trace is over before the next key of a burst is looked at. */
        if (app->searching && !was_searching)
            app_work(app, WORK_MS, -1);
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

static GArray *read_typed_ahead(void)
{
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(TerminalInput));
    for (TerminalInput input; (input = terminal_read(0)).kind != INPUT_NONE;) {
        g_array_append_val(inputs, input);
        if (input.kind > INPUT_REDRAW)
            break;
    }
    return inputs;
}

static void handle_all(App *app, GArray *inputs, int *signal)
{
    for (guint i = 0; i < inputs->len && !app->quit; i++)
        handle(app, g_array_index(inputs, TerminalInput, i), signal);
    g_array_set_size(inputs, 0);
}

/* Keys that were typed before there was a screen are meant for the whole trace. They wait until it
 * has loaded, unless another key comes first. */
static bool loop(App *app, const Startup *startup, int *signal, GError **error)
{
    g_autoptr(GArray) ahead = read_typed_ahead();
    if (ahead->len > 0 && g_array_index(ahead, TerminalInput, ahead->len - 1).kind > INPUT_REDRAW)
        handle_all(app, ahead, signal);
    gint64 shown = g_get_monotonic_time();
    bool changed = true;
    for (bool started = false;;) {
        if (!started && !app->loading) {
            if (!start_up(app, startup, error))
                return false;
            started = changed = true;
            shown = 0;
            handle_all(app, ahead, signal);
        }
        if (app->quit)
            return true;
        const bool busy = app_is_busy(app);
        const int due = (busy && !changed ? BUSY_FRAME_MS : HELD_FRAME_MS) - elapsed_ms(shown);
        const TerminalInput input = terminal_read(busy ? 0 : changed ? MAX(due, 0) : -1);
        if (input.kind != INPUT_NONE) {
            if (input.kind == INPUT_KEY)
                handle_all(app, ahead, signal);
            handle(app, input, signal);
            changed = true;
        } else if (due <= 0 && (changed || busy)) {
            show(app);
            shown = g_get_monotonic_time();
            changed = false;
        } else if (busy) {
            app_work(app, WORK_MS, terminal_fd());
            changed |= !app_is_busy(app);
        }
    }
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
