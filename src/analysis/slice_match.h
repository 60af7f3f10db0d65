/* Finds the slices that fit a query: states, modes, calls, resources and gaps. */
#pragma once

#include "analysis/query.h"
#include "analysis/scope.h"

/* Fails if a term has no meaning for slices. */
bool slice_match_check(const Query *query, GError **error);
/* The work comes in parts, such as a thread each, so that it can be done a little at a time. */
uint32_t slice_match_parts(const Model *model);
/* Appends Place, in no particular order, until the array has `limit`. */
void slice_match_scan(const Model *model, const Query *query, uint32_t part, GArray *places,
                      guint limit);
