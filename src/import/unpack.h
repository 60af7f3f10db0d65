/* Makes temporary files of what readers cannot take as it is: compressed files, archives and pipes.
 * Only plain files and folders are made, so no entry can lead outside the temporary folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* An archive may grow to the larger of the first two limits. */
enum { UNPACK_MAX_RATIO = 200, UNPACK_ALWAYS_MIB = 256, UNPACK_MAX_ENTRIES = 100000 };

/* Whether a file that starts with these bytes is compressed or an archive. */
bool unpack_recognise(const uint8_t *head, size_t size);

/* Returns the file that was compressed, or a folder with the archive's files. `name` is for
 * messages. What comes out of a damaged one is kept, and `warnings` says so. */
char *unpack_file(const char *path, const char *name, GPtrArray *warnings, GError **error);
/* Returns a file with `head` and the rest of the pipe. */
char *unpack_pipe(int pipe, const GByteArray *head, const char *name, GError **error);
