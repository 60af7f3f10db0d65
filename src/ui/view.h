/* A view is a small table of operations. It draws between the header and the status line. */
#pragma once

#include "ui/app.h"

/* A key worth pointing out in the status line. */
typedef struct {
    const char *command;
    const char *label; /* untranslated */
} Hint;

typedef struct {
    const char *name;  /* as in `view NAME` */
    const char *title; /* untranslated */
    void (*draw)(App *app, Canvas *canvas, Area area);
    /* The lines that it would take to show everything; `canvas` is only for measuring. */
    int (*height)(App *app, const Canvas *canvas);
    void (*move)(App *app, Motion motion);
    void (*open)(App *app);
    /* Text for the clipboard. */
    char *(*copy)(App *app);
    /* A click on the item of one of its TARGET_ITEM targets. */
    void (*pick)(App *app, guint item);
    const Hint *(*hints)(const App *app); /* most useful first; ends with an empty one */
} View;

extern const View timeline_view, stats_view, findings_view, events_view, help_view;
extern const View *const views[VIEW_COUNT];

typedef enum {
    TARGET_VIEW,     /* a tab */
    TARGET_OVERVIEW, /* these three lie along the time axis */
    TARGET_RULER,
    TARGET_BARS, /* the item is a row, here and in the next */
    TARGET_ROW_NAME,
    TARGET_SENTENCE,
    TARGET_EVENT,
    TARGET_REPORT,
    TARGET_COLUMN,
    TARGET_ITEM,
} TargetKind;

/* Part of the screen that means something to the mouse. */
typedef struct {
    Area area;
    TargetKind kind;
    guint item;
} Target;

static inline void view_add_target(App *app, Area area, TargetKind kind, guint item)
{
    g_array_append_vals(app->targets, &(Target){area, kind, item}, 1);
}

/* widgets.c: parts that several views draw. */

/* A line across the screen, with a title if there is one. Returns the column after that. */
int widget_rule(Canvas *canvas, int y, const char *title, bool focused);
/* A line's background and, so that it shows without colour too, a pointer. */
Style widget_selection(Canvas *canvas, Area line, bool selected);
/* "the whole trace" or "27.6 to 27.7 s, 100 ms". */
Label widget_scope(const App *app);
void widget_overview(App *app, Canvas *canvas, int y);
int widget_sentences_height(const Canvas *canvas, const GArray *sentences);
/* `list` is NULL where no line can be selected. */
void widget_sentences(App *app, Canvas *canvas, Area area, const GArray *sentences, List *list);
char *sentences_as_text(const GArray *sentences);

/* events_view.c: the list is also a pane of the timeline. */

void events_draw_list(App *app, Canvas *canvas, Area area);
void events_move(App *app, Motion motion);

/* stats_view.c */

Stats *stats_new(void);
void stats_free(Stats *stats);
/* The table is made again when it is next needed. */
void stats_forget(Stats *stats);
/* To the next table or the previous. */
void stats_turn(Stats *stats, int direction);
void stats_set_filter(Stats *stats, const char *text);
/* NULL if there is none. */
const char *stats_filter_text(const Stats *stats);
/* "[COLUMN [asc|desc]]"; with nothing, by the selected column, and then the other way. */
bool stats_sort(App *app, const char *argument, GError **error);
void stats_click(App *app, const Target *target);
/* Scrolls sideways, and returns the list of rows. */
List *stats_scroll_to(Stats *stats, guint first_column);
/* The commands that would bring it to its present state. */
GPtrArray *stats_commands(const Stats *stats);
