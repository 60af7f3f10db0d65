/* Saves a canvas as text, ANSI, HTML, SVG or PNG. The same canvas always gives the same bytes. */
#pragma once

#include "ui/canvas.h"

/* The file's extension picks the format; "-" is text on standard output. */
bool screenshot_check_name(const char *path, GError **error);
/* Whether it is drawn by us or by a browser, so that no terminal's font limits its glyphs. */
bool screenshot_is_picture(const char *path);
bool screenshot_save(const Canvas *canvas, const Theme *theme, const char *path, GError **error);
