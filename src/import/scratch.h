/* A private temporary folder that is removed however the program ends. */
#pragma once

#include <glib.h>

/* A new, empty folder inside it. For the viewer's process only. */
char *scratch_folder_new(GError **error);
/* Removes everything, without following links. */
void scratch_remove(void);
