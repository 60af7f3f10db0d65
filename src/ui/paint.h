/* How one cell of a row looks, given the exact time in each state: an edge shows to an eighth of
 * a cell, and many slices show as a height. */
#pragma once

#include "ui/bars.h"

typedef enum {
    TAG_NONE,
    TAG_THREAD,
    TAG_MODE,
    TAG_SLEEP,
    TAG_WAIT,
    TAG_FUNCTION,
    TAG_NUMBER,
    TAG_OFFLINE
} TagKind;

/* A cell as painted. Neighbours with the same tag make a bar that its label is written in. */
typedef struct {
    gunichar glyph;
    Style style;
    TagKind tag;
    uint32_t subject;
} Paint;

/* A cell as it is in the track. */
typedef struct {
    const Painter *painter;
    const Glyphs *glyphs;
    const Track *track;
    RowKey key;
    int column;
    Range range;
    TrackSummary summary;
} Look;

/* For any row but a heading. */
Paint paint_cell(const Look *look);
/* From 1 to 8: activity never rounds down to nothing. */
int eighths(Time part, Time whole);
