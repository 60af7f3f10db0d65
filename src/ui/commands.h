/* Runs commands, keys and scripts, and declares the functions behind the actions. */
#pragma once

#include "ui/actions.h"

/* One command. */
bool commands_run(App *app, const char *command, GError **error);
/* Commands between semicolons, each run to its end before the next. */
bool commands_run_line(App *app, const char *line, GError **error);
/* Lines of those, and comments. An error names the line. */
bool commands_run_script(App *app, const char *name, const char *text, GError **error);
/* A key as the user presses it: a failure is shown, not returned. */
void commands_press(App *app, Keystroke key);
/* Text that commands_run_line() takes as one command. */
char *commands_escape(const char *command);
/* A copy of the argument without the quotes around it, if it has them. */
char *commands_unquote(const char *argument);

typedef bool Command(const Call *call, GError **error);

/* commands.c */
Command run_keys, run_prompt, run_cancel, run_quit, run_view, run_move, run_open, run_line,
    run_clock, run_theme;

/* navigate.c */
Command run_goto, run_zoom, run_zoom_all, run_zoom_to, run_pan, run_step, run_step_event, run_mark,
    run_range, run_back, run_waker, run_wakee, run_explain, run_path, run_pane;

/* arrange.c */
Command run_select, run_fold, run_fold_all, run_pin, run_group, run_sort, run_threads, run_focus,
    run_scroll;

/* find.c */
Command run_search, run_match, run_filter;
void find_step(App *app, int milliseconds);
/* Brings the search and the filter up to date with a model that has grown. */
void find_again(App *app);
/* Narrows the rows to the path's threads, or else to the filter's. */
bool find_choose_rows(App *app, GError **error);

/* share.c */
Command run_screenshot, run_copy, run_export, run_save, run_bookmark, run_next_bookmark,
    run_unbookmark;
/* Fails if writing to `path` would replace one of the traces, or a part of one. */
bool share_spares_traces(const char *const *traces, const char *path, GError **error);

/* help_view.c */
Command run_help;

/* stats_view.c */
Command run_report;
