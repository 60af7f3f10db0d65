/* Where results are written: standard output, or a file that is replaced only once it is whole. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *file;
    char *name;      /* as the user gave it */
    char *target;    /* with links followed */
    char *temporary; /* NULL when writing directly */
} Output;

/* "-" is standard output. */
bool output_open(Output *output, const char *path, GError **error);
/* Reports any write that has failed since it was opened. */
bool output_close(Output *output, GError **error);
/* Writes printable text as a JSON string. */
void output_json_string(FILE *file, const char *text);
