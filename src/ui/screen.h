/* The whole screen: the header, the view that is showing, and the status line. */
#pragma once

#include "ui/app.h"

Canvas *screen_draw(App *app, const Glyphs *glyphs);
