#pragma once

#include "import/reader.h"

extern const Reader text_reader;
