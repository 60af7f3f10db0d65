/* Paints a row of the timeline. Every cell is worked out from the exact time in each state, never
 * from a sample: an edge shows to an eighth of a cell, and many slices show as a height. */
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
    uint16_t highlighted_cpu[CANVAS_MAX_COLUMNS]; /* where it ran in each column */
    const Path *path;
} Painter;

void painter_init(Painter *painter, Canvas *canvas, const Axis *axis, int x, ThreadId highlighted,
                  const Path *path);
void painter_draw(const Painter *painter, Rows *rows, const Row *row, int y);
/* How busy all the CPUs were in each column, in eighths; -1 where nothing is known. */
void painter_load(const Painter *painter, int8_t *eighths);

Role role_of_thread(const Model *model, ThreadId id);
Role role_of_mode(uint32_t mode);
Role role_of_state(uint32_t state);
gunichar glyph_of_state(const Glyphs *glyphs, uint32_t state);
