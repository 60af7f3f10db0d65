/* Draws a row of the timeline: its cells, the names inside its bars, and the marks on top.
 * A frame costs rows × columns × log n, whatever the size of the trace. */
#pragma once

#include "ui/axis.h"
#include "ui/path.h"
#include "ui/rows.h"

typedef struct {
    const Model *model;
    Canvas *canvas;
    int x;
    int columns;
    Time edges[CANVAS_MAX_COLUMNS + 1]; /* of the columns, none after the trace's end */
    ThreadId highlighted;
    Time highlighted_time[CANVAS_MAX_COLUMNS];
    uint16_t highlighted_cpu[CANVAS_MAX_COLUMNS]; /* where it ran in each column */
    const Path *path;
} Painter;

void painter_init(Painter *painter, Canvas *canvas, const Axis *axis, int x, ThreadId highlighted,
                  const Path *path);
void painter_draw(const Painter *painter, Rows *rows, const Row *row, int y);
/* How busy all the CPUs were in each column, in eighths; -1 where nothing is known. */
void painter_load(const Painter *painter, int8_t *load);
