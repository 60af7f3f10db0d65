/* The timeline's list of rows: grouped, sorted, filtered, folded and pinned as the user asks. */
#pragma once

#include "ui/row.h"

typedef enum { GROUP_PROCESS, GROUP_NAME, GROUP_TREE } Grouping;
typedef enum { SORT_CPU, SORT_WAIT, SORT_NAME, SORT_PID, SORT_FIRST } Sorting;

typedef struct {
    RowKey key;
    uint32_t first_member; /* a group's threads, in Rows.members */
    uint32_t member_count;
    uint16_t indent;
    bool foldable;
    bool open;
    bool pinned;
} Row;

typedef struct {
    const Model *model;
    Grouping grouping;
    Sorting sorting;
    bool show_all;      /* even threads that never ran */
    GByteArray *wanted; /* by thread: the filter's or the path's choice; NULL for all */
    bool focused;       /* on the threads that run or wait for a CPU in `focus` */
    Range focus;
    bool with_path;
    bool loading;      /* so groups cannot be summed up once and for all */
    GHashTable *folds; /* RowKey, as gint64, to whether it is open; where the user has said */
    GArray *pins;      /* RowKey */
    ThreadId revealed; /* shown whatever else would hide it */

    GArray *list;    /* Row */
    GArray *members; /* ThreadId */
    guint sticky;    /* rows at the top that are best kept in sight: pins and CPUs */
    guint hidden;    /* threads left out for never having run */
    guint selected;
    guint scroll; /* of the rows that are not kept in sight */
    int page;

    Arena *arena;       /* for the tracks of name groups */
    GHashTable *merged; /* name to Track */
} Rows;

Rows *rows_new(const Model *model);
void rows_free(Rows *rows);

/* After a change to the model or to the choices above. The selection stays on its row. */
void rows_rebuild(Rows *rows);
/* Rebuilds if need be. The selected thread stays, whatever it does in the range. */
void rows_focus(Rows *rows, bool focused, Range range);
void rows_set_open(Rows *rows, RowKey key, bool open);
/* Whether it has been folded or unfolded, rather than left as it started. */
bool rows_was_told(const Rows *rows, RowKey key);
/* Unfolds whatever hides the row. False if there is no such row. */
bool rows_select(Rows *rows, RowKey key);
/* As row_track(), for name groups too. NULL if it has none, or none yet. */
const Track *rows_track(Rows *rows, const Row *row);

static inline const Row *rows_at(const Rows *rows, guint index)
{
    return &g_array_index(rows->list, Row, index);
}

/* There is always at least one row. */
static inline const Row *rows_selected(const Rows *rows)
{
    return rows_at(rows, rows->selected);
}
