/* Writes the viewer's state as commands that lead to the same screen on the same trace. */
#pragma once

#include "ui/app.h"

#include <stdio.h>

void view_script_write(FILE *file, App *app);
