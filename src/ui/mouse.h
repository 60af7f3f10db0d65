/* What the mouse does, going by what is under it on the screen. */
#pragma once

#include "ui/app.h"

typedef enum {
    MOUSE_PRESS,
    MOUSE_DRAG,
    MOUSE_RELEASE,
    MOUSE_WHEEL_UP,
    MOUSE_WHEEL_DOWN
} MouseAction;

void mouse_handle(App *app, MouseAction action, int x, int y);
