#include "import/inputs.h"

#include "import/ctf/ctf.h"
#include "import/ftrace/ftrace.h"
#include "import/perf/perf.h"
#include "import/text/text.h"
#include "model/error.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

/* The first that recognises a file reads it. */
static const Reader *const readers[] = {&ctf_reader, &perf_reader, &ftrace_reader, &text_reader};

Stream *stream_new(void)
{
    Stream *stream = g_new0(Stream, 1);
    stream->paths = g_ptr_array_new_with_free_func(g_free);
    stream->part_count = 1;
    return stream;
}

void stream_free(Stream *stream)
{
    g_ptr_array_unref(stream->paths);
    g_free(stream);
}

static void input_free(Input *input)
{
    g_ptr_array_unref(input->streams);
    g_free(input->name);
    g_free(input);
}

void inputs_free(Inputs *inputs)
{
    g_ptr_array_unref(inputs->all);
    g_ptr_array_unref(inputs->warnings);
    g_free(inputs);
}

/* CTF paths share one input, so that chunks of one trace given one by one are read as one. */
static Input *input_for(Inputs *inputs, const Reader *reader, const char *name)
{
    for (guint i = 0; i < inputs->all->len && reader == &ctf_reader; i++)
        if (((Input *)inputs->all->pdata[i])->reader == reader)
            return inputs->all->pdata[i];
    Input *input = g_new(Input, 1);
    *input = (Input){reader, g_strdup(name),
                     g_ptr_array_new_with_free_func((GDestroyNotify)stream_free)};
    g_ptr_array_add(inputs->all, input);
    return input;
}

static const Reader *recognise(const char *path, GError **error)
{
    g_autofree uint8_t *head = g_malloc(READER_HEAD_SIZE);
    FILE *file = fopen(path, "rbe");
    if (!file) {
        error_fail(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    const size_t size = fread(head, 1, READER_HEAD_SIZE, file);
    (void)fclose(file);
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        if (readers[i]->recognise(head, size))
            return readers[i];
    error_fail(error,
               size ? _("%s: not a trace in any format that schedview knows")
                    : _("%s: the file is empty"),
               path);
    return NULL;
}

static bool add_path(Inputs *inputs, const char *path, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0 || g_access(path, R_OK) != 0)
        return error_fail(error, "%s: %s", path, g_strerror(errno));
    const Reader *reader = S_ISDIR(status.st_mode) ? &ctf_reader : recognise(path, error);
    if (!reader)
        return false;
    if (!reader->read)
        return error_fail(error, _("%s: this schedview was built without %s, which %s needs"), path,
                          reader->needs, reader->format);
    GPtrArray *streams = input_for(inputs, reader, path)->streams;
    if (reader->plan)
        return reader->plan(path, inputs->max_readers, streams) ||
               error_fail(error, _("%s: no trace in this folder"), path);
    Stream *stream = stream_new();
    stream->size = (uint64_t)status.st_size;
    g_ptr_array_add(stream->paths, g_strdup(path));
    g_ptr_array_add(streams, stream);
    return true;
}

Inputs *inputs_find(const char *const *paths, GError **error)
{
    g_autoptr(Inputs) inputs = g_new(Inputs, 1);
    *inputs = (Inputs){g_ptr_array_new_with_free_func((GDestroyNotify)input_free),
                       g_ptr_array_new_with_free_func(g_free), g_get_num_processors()};
    for (; *paths; paths++)
        if (!add_path(inputs, *paths, error))
            return NULL;
    return g_steal_pointer(&inputs);
}

char *inputs_formats(void)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        if (readers[i]->read)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", readers[i]->format);
    return g_string_free(list, FALSE);
}
