/* Where in a trace.dat each CPU's pages are, and what its options say. libtracecmd tells neither,
 * and refuses or crashes on a file that is cut short: this finds how much of one is there. */
#pragma once

#include "import/tracepoints/bytes.h"

/* The pages of one CPU in one buffer. */
typedef struct {
    uint32_t cpu;
    uint64_t offset;
    uint64_t size; /* of the whole pages or chunks that are there */
    bool cut;
} Extent;

/* The top tracing buffer, whose name is "", or an instance. */
typedef struct {
    char *name;
    char *clock; /* may be NULL */
    uint32_t page_size;
    GArray *extents;
    GArray *busy_cpus; /* uint32_t: those that had events, by the kernel's statistics */
    bool placed;       /* the file says where its pages are */
} Buffer;

typedef struct {
    Bytes file;
    unsigned version;
    uint32_t page_size;
    bool big_endian;
    bool compressed;
    GPtrArray *buffers;
    char *uname;  /* "Linux HOST RELEASE MACHINE"; may be NULL */
    char *tracer; /* may be NULL */
    bool cut;

    /* Nanoseconds are (time * cycle_factor >> cycle_shift) + time_offset. */
    uint32_t cycle_factor; /* 0 for a clock that needs none */
    uint32_t cycle_shift;
    uint64_t time_offset;
    bool has_wall_times;

    /* Offsets in version 7; otherwise 0. */
    uint64_t header_link;    /* of the link onwards from the last options about the header */
    uint64_t symbols_option; /* of the option that leads to `symbols` */
    Bytes symbols;           /* from the start of their section */
} Layout;

Layout *layout_read(Bytes file, const char *name, GError **error);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)
