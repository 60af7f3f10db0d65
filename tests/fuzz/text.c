/* Gives libFuzzer's bytes to the text reader, as a file. Any text trace is a good seed. */
#include "import/text/text.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    text_reader.recognise(data, MIN(size, READER_HEAD_SIZE));
    text_reader.can_stream(data, MIN(size, READER_HEAD_SIZE));

    const int file = memfd_create("trace", MFD_CLOEXEC);
    const int sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (file < 0 || sink < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    g_autoptr(GPtrArray) streams = g_ptr_array_new_with_free_func((GDestroyNotify)stream_free);
    Stream *stream = stream_new();
    stream->size = size;
    g_ptr_array_add(stream->paths, g_strdup_printf("/proc/self/fd/%d", file));
    g_ptr_array_add(streams, stream);

    Writer *writer = writer_new(sink);
    g_autoptr(GError) error = NULL;
    if (text_reader.read(&(Job){streams, "trace"}, writer, &error) == (error != NULL))
        abort();
    writer_free(writer);
    close(sink);
    close(file);
    return 0;
}
