/* What a perf.data file says about itself: its attributes and its feature sections. A file has
 * them around the data; one written to a pipe has them as records, before the first sample. */
#pragma once

#include "import/perf/records.h"
#include "import/reader.h"

typedef enum {
    ENDING_WHOLE,
    ENDING_KILLED, /* perf never came back to write the size of the data and the features */
    ENDING_CUT,
} Ending;

typedef struct {
    const Job *job;
    Writer *writer;
    Attributes attributes;
    struct tep_handle *tep;
    Bytes data;
    Ending ending;
    uint32_t kernel_version;
    Range sample_times; /* all of time when the file does not say */
    bool is_folder;     /* from --threads: the samples are in data.0, data.1 and so on */
    bool some_threads_only;
} Header;

Header *header_read(Bytes file, const Job *job, Writer *writer, GError **error);
void header_free(Header *header);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Header, header_free)

/* Takes in one of perf's own records, and what follows it in `rest` as part of it. */
bool header_take_record(Header *header, const Record *record, Bytes *rest);
