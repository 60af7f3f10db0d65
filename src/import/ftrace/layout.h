/* Where in a trace.dat each CPU's pages are, and what its options say. libtracecmd tells neither,
 * and refuses or crashes on a file that is cut short: this finds out how much of one is there. */
#pragma once

#include "import/tracepoints/bytes.h"

/* The pages of one CPU in one buffer. */
typedef struct {
    uint32_t cpu;
    uint64_t offset;
    uint64_t size;        /* in the file: of the whole pages or chunks that are there */
    uint64_t page_bytes;  /* the same, unpacked */
    uint64_t size_offset; /* where the file gives the size; 0 if it does not */
    uint32_t chunks;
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
    bool zstd;
    GPtrArray *buffers;
    char *uname;         /* "Linux HOST RELEASE MACHINE"; may be NULL */
    char *tracer;        /* may be NULL */
    bool has_wall_times; /* libtracecmd shifts the times to the time of day */
    bool converts_cycles;
    bool cut;

    /* Version 7 lists a buffer's CPUs after their pages, so a cut takes the list with it. */
    const Buffer *unlisted;
    uint64_t unlisted_section;
    uint64_t last_link; /* where the last options give the offset of the next */
} Layout;

enum { OPTION_DONE = 0, OPTION_BUFFER = 3, SECTION_OPTIONS = 0, SECTION_HEADER_SIZE = 16 };

Layout *layout_read(Bytes file, const char *name, GError **error);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)
