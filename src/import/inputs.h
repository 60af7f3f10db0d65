/* Turns the paths that the user gave into streams, each with the reader for its format. */
#pragma once

#include "import/reader.h"

/* Streams of one format that can be shared out among its readers. */
typedef struct {
    const Reader *reader;
    char *name;
    GPtrArray *streams; /* Stream */
} Input;

typedef struct {
    GPtrArray *all;      /* Input */
    GPtrArray *warnings; /* char *: problems met that did not stop anything */
    unsigned max_readers;
} Inputs;

/* Fails on the first path that holds no trace. */
Inputs *inputs_find(const char *const *paths, GError **error);
void inputs_free(Inputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inputs, inputs_free)

/* The formats that this build reads, as "ctf, text". */
char *inputs_formats(void);
