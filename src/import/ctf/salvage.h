/* Rescues the whole packets of a stream file that libbabeltrace2 refuses to open. */
#pragma once

#include "import/writer.h"

/* Whether the library accepts a folder. It is called in a process of its own, and may crash. */
typedef bool CtfOpens(const char *folder, void *data);

/* True if the folder of `link`, which leads to `path`, opens as it is. Otherwise the link is
 * replaced by a copy of the longest run of whole packets that does open, with a warning. */
bool ctf_salvage(const char *path, const char *link, CtfOpens *opens, void *data, Writer *writer);
/* False, with a warning, if the file was cut between two packets, which only its index shows. */
bool ctf_has_indexed_packets(const char *path, Writer *writer);
