/* Traces as text: the kernel's trace and trace_pipe, the output of `trace-cmd report` and of
 * `perf script`, and Android's systrace, also inside its HTML page. */
#pragma once

#include "import/reader.h"

extern const Reader text_reader;
