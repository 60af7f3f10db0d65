#include "import/ctf/salvage.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool try_opening(const char *link, CtfOpens *opens, void *data)
{
    const pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        _exit(!opens(g_path_get_dirname(link), data));
    }
    int status;
    return pid > 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

/* Every packet begins with the magic number, in the byte order of the file's first. Packets of
 * LTTng and perf are whole pages, which keeps payloads that hold the number from counting. */
static GArray *find_packets(const char *bytes, size_t size)
{
    enum { MAGIC_SIZE = 4, PAGE = 4096 };
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t at = 0; at < size; at += PAGE) {
        /* A packet whose magic is damaged or cut off still has the rest of its header. */
        enum { UUID_SIZE = 16 };
        const size_t left = size - at;
        if (memcmp(bytes + at, bytes, MIN(left, MAGIC_SIZE)) == 0 ||
            (left >= MAGIC_SIZE + UUID_SIZE &&
             memcmp(bytes + at + MAGIC_SIZE, bytes + MAGIC_SIZE, UUID_SIZE) == 0))
            g_array_append_val(starts, at);
    }
    return starts;
}

static bool replace_by_prefix(const char *link, const char *bytes, size_t size)
{
    g_unlink(link);
    return size == 0 || g_file_set_contents_full(link, bytes, (gssize)size,
                                                 G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

bool ctf_salvage(const char *path, const char *link, CtfOpens *opens, void *data, Writer *writer)
{
    if (try_opening(link, opens, data))
        return true;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    const char *bytes = file ? g_mapped_file_get_contents(file) : "";
    const size_t size = file ? g_mapped_file_get_length(file) : 0;
    g_autoptr(GArray) starts = find_packets(bytes, size);

    /* A cut file is the usual case, so all but the last packet is tried first. */
    size_t kept = 0;
    for (guint good = 0, bad = starts->len; good + 1 < bad;) {
        const guint count = bad == starts->len && good == 0 ? bad - 1 : (good + bad) / 2;
        const size_t length = g_array_index(starts, size_t, count);
        if (replace_by_prefix(link, bytes, length) && try_opening(link, opens, data)) {
            good = count;
            kept = length;
        } else {
            bad = count;
        }
    }
    if (!replace_by_prefix(link, bytes, kept)) {
        g_unlink(link);
        kept = 0;
    }
    if (kept > 0)
        writer_warn(writer, _("%s: cut short or damaged after byte %zu of %zu; the rest is lost"),
                    path, kept, size);
    else
        writer_warn(writer, _("%s: cut short or damaged in its first packet; it is left out"),
                    path);
    return false;
}
