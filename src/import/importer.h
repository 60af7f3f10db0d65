/* Loads inputs into a model a little at a time: runs the readers, merges them by time, and starts
 * new ones for the streams of a reader that fails. The model can be read between steps. */
#pragma once

#include "import/inputs.h"
#include "model/model.h"

typedef struct Importer Importer;

/* `inputs` must outlive it. */
Importer *importer_new(Model *model, const Inputs *inputs, TimeSpec from, TimeSpec to);
void importer_free(Importer *importer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Importer, importer_free)

/* Works for about this long, or until `wake_fd` (or -1) has input. True while there is more. */
bool importer_step(Importer *importer, int milliseconds, int wake_fd);
/* From 0 to 1. */
double importer_progress(const Importer *importer);
/* Whether reading ran to its end, so that it would give the same model again. */
bool importer_is_complete(const Importer *importer);
/* Stops the readers and completes the model with what was read. Fails if that is nothing.
 * Problems that left something to show are in the model's warnings. */
bool importer_finish(Importer *importer, GError **error);
