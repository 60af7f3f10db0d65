#include "import/perf/salvage.h"

#include <event-parse.h>
#include <inttypes.h>

/* As on 64-bit kernels. perf pads the record to end on a multiple of eight. */
enum { COMMON_TID = 4, PREV_NAME = 8, PREV_TID = 24, NEXT_NAME = 40, NEXT_TID = 56, SIZE = 68 };
enum { NAME_SIZE = 16 };

#define SWITCH_FORMAT                                                                              \
    "name: sched_switch\nID: %" PRIu64 "\nformat:\n"                                               \
    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"                       \
    "\tfield:char prev_comm[16];\toffset:8;\tsize:16;\tsigned:1;\n"                                \
    "\tfield:pid_t prev_pid;\toffset:24;\tsize:4;\tsigned:1;\n"                                    \
    "\tfield:int prev_prio;\toffset:28;\tsize:4;\tsigned:1;\n"                                     \
    "\tfield:long prev_state;\toffset:32;\tsize:8;\tsigned:1;\n"                                   \
    "\tfield:char next_comm[16];\toffset:40;\tsize:16;\tsigned:1;\n"                               \
    "\tfield:pid_t next_pid;\toffset:56;\tsize:4;\tsigned:1;\n"                                    \
    "\tfield:int next_prio;\toffset:60;\tsize:4;\tsigned:1;\n\nprint fmt: \"\"\n"

/* A name, a tid and a priority that fit each other. */
static bool is_task(Bytes raw, size_t name, size_t tid)
{
    enum { MAX_TID = 1 << 22, MAX_PRIORITY = 140 };
    const uint64_t number = bytes_number_at(raw, tid, 4);
    const int32_t priority = (int32_t)bytes_number_at(raw, tid + 4, 4);
    const char *text = (const char *)raw.data + name;
    return number <= MAX_TID && priority >= -1 && priority <= MAX_PRIORITY &&
           memchr(text, '\0', NAME_SIZE) && (number > 0 || g_str_has_prefix(text, "swapper"));
}

bool salvage_is_switch(const Record *record)
{
    Sample sample;
    if (!record_sample(record, &sample) || sample.raw.size != SIZE)
        return false;
    const uint64_t tid = bytes_number_at(sample.raw, PREV_TID, 4);
    return tid == bytes_number_at(sample.raw, COMMON_TID, 4) &&
           tid != bytes_number_at(sample.raw, NEXT_TID, 4) &&
           is_task(sample.raw, PREV_NAME, PREV_TID) && is_task(sample.raw, NEXT_NAME, NEXT_TID);
}

void salvage_add_switch(Header *header, uint64_t id)
{
    g_autofree char *format = g_strdup_printf(SWITCH_FORMAT, id);
    tep_parse_event(header->tep, format, strlen(format), "sched");
}
