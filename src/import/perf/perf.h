#pragma once

#include "import/reader.h"

extern const Reader perf_reader;
