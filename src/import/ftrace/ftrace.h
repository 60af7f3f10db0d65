#pragma once

#include "import/reader.h"

extern const Reader ftrace_reader;
