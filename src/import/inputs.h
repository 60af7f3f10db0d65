/* Turns the paths that the user gave into streams, each with the reader for its format. */
#pragma once

#include "import/reader.h"

/* Streams of one format that can be shared out among its readers. */
typedef struct {
    const Reader *reader;
    char *name;
    GPtrArray *streams; /* Stream */
    GHashTable *names;  /* borrowed from Inputs */
} Input;

typedef struct {
    GPtrArray *all;      /* Input */
    GPtrArray *warnings; /* char *: problems met that did not stop anything */
    GHashTable *names;   /* of temporary copies, to what the user knows each as */
    unsigned max_readers;
} Inputs;

/* A path is a file, a folder, an archive, a pipe, or "-" for standard input. Text is left in its
 * pipe for the reader; other pipes are read to their end here. Fails on the first path that holds
 * no trace. */
Inputs *inputs_find(const char *const *paths, GError **error);
void inputs_free(Inputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inputs, inputs_free)

/* A reader's message, with the user's names in place of those of temporary copies. */
char *input_message(const Input *input, const char *message);

/* The formats that this build reads, as "ctf, text, archives". */
char *inputs_formats(void);
