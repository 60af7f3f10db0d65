/* Writes a range in Chrome's trace event format, which Perfetto opens. */
#pragma once

#include "analysis/scope.h"

#include <stdio.h>

void export_chrome_json(FILE *file, const Scope *scope);
