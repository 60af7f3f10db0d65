/* Call stacks, from function entries and exits and from trace_marker's pairs; and the marks that
 * programs leave. */
#include "model/handlers/live.h"

/* A program or library that a process has loaded. */
typedef struct {
    uint32_t process;
    StringId file;
    uint64_t start;
    uint64_t size;
    bool position_independent;
} Image;

GArray *functions_images_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Image));
}

static Track *call_track(const Builder *builder, ThreadId id, uint32_t depth)
{
    return VEC_AT(&model_thread(builder->model, id)->calls, Track, depth);
}

void functions_unwind(Builder *builder, ThreadId id, uint32_t depth, Use state)
{
    LiveThread *live = live_thread(builder, id);
    for (live->call_depth = MIN(live->call_depth, MAX(depth, MAX_CALL_DEPTH));
         live->call_depth > depth; live->call_depth--)
        if (live->call_depth <= MAX_CALL_DEPTH)
            live_append(builder, call_track(builder, id, live->call_depth - 1), builder->now, state,
                        0);
}

static void enter(Builder *builder, const Event *event, uint32_t function)
{
    if (event->thread < THREAD_FIRST)
        return;
    Vec *calls = &model_thread(builder->model, event->thread)->calls;
    const uint32_t depth = live_thread(builder, event->thread)->call_depth++;
    if (depth >= MAX_CALL_DEPTH) {
        if (depth == MAX_CALL_DEPTH)
            live_anomaly(builder, ANOMALY_TOO_DEEP, event->cpu);
        return;
    }
    if (depth == calls->count)
        VEC_ADD(builder->arena, calls, Track);
    live_append(builder, call_track(builder, event->thread, depth), event->time, USE_ACTIVE,
                function);
}

/* An exit from further out ends the calls inside it too, as after a longjmp. */
static void leave(Builder *builder, const Event *event, uint32_t function)
{
    const uint32_t depth = live_thread(builder, event->thread)->call_depth;
    if (event->thread < THREAD_FIRST || depth == 0)
        return;
    uint32_t level = depth;
    while (function != INDEX_NONE && depth <= MAX_CALL_DEPTH && level > 0 &&
           track_last(call_track(builder, event->thread, level - 1)).detail != function)
        level--;
    if (level != depth)
        live_anomaly(builder, level ? ANOMALY_NO_EXIT : ANOMALY_NO_ENTRY, event->cpu);
    if (level > 0)
        functions_unwind(builder, event->thread, level - 1, USE_NONE);
}

static uint32_t function_at(Builder *builder, const Event *event)
{
    if (!arg_given(event, 0))
        return INDEX_NONE;
    if (event->binding->is_text[0])
        return live_function_id(builder, (Function){.name = arg_text(event, 0)});
    const uint64_t address = (uint64_t)arg(event, 0);
    const uint32_t id = live_function_id(builder, (Function){.address = address});
    /* The list of images can come after the first calls, so it is asked until it knows. */
    Function *function = VEC_AT(&builder->model->functions, Function, id);
    const uint32_t process = model_thread(builder->model, event->thread)->process;
    for (guint i = builder->images->len; i > 0 && !function->file; i--) {
        const Image *image = &g_array_index(builder->images, Image, i - 1);
        if (image->process == process && address - image->start < image->size) {
            function->file = image->file;
            function->base = image->position_independent ? image->start : 0;
        }
    }
    return id;
}

static void on_entry(Builder *builder, const Event *event)
{
    enter(builder, event, function_at(builder, event));
}

static void on_function_exit(Builder *builder, const Event *event)
{
    leave(builder, event, function_at(builder, event));
}

static uint32_t probed_function(Builder *builder, const Event *event)
{
    return live_function_id(builder, (Function){.name = event->binding->subject});
}

static void on_probe_entry(Builder *builder, const Event *event)
{
    enter(builder, event, probed_function(builder, event));
}

static void on_probe_return(Builder *builder, const Event *event)
{
    leave(builder, event, probed_function(builder, event));
}

static void on_image(Builder *builder, const Event *event)
{
    enum { START, SIZE, PATH, PIC };
    const Image image = {model_thread(builder->model, event->thread)->process,
                         arg_text(event, PATH), (uint64_t)arg(event, START),
                         (uint64_t)arg(event, SIZE), arg_or(event, PIC, 1) != 0};
    g_array_append_val(builder->images, image);
}

static void on_mark(Builder *builder, const Event *event)
{
    live_add_mark(builder, event->thread, MARK_USER, THREAD_NONE, 0);
}

/* Android's convention: "B|pid|name" opens a section, and "E" or "E|pid" closes it. */
static void on_marker(Builder *builder, const Event *event)
{
    const char *text = model_string(builder->model, arg_text(event, 0));
    const char *name = g_str_has_prefix(text, "B|") ? strchr(text + 2, '|') : NULL;
    if (name) {
        g_autofree char *trimmed = g_strchomp(g_strdup(name + 1));
        enter(builder, event,
              live_function_id(builder, (Function){.name = builder_intern(builder, trimmed)}));
    } else if (text[0] == 'E' && strchr("|\n", text[1])) {
        leave(builder, event, INDEX_NONE);
    } else {
        on_mark(builder, event);
    }
}

static void on_nothing(Builder *builder, const Event *event)
{
    (void)builder;
    (void)event;
}

#define USER_EVENT .dialects = DIALECT_USER, .without_cpu = true

const Handler function_handlers[] = {
    {"lttng_ust_cyg_profile*:func_entry|lttng_ust_cyg_profile:func_entry", on_entry,
     .fields = {"addr"}, USER_EVENT},
    {"lttng_ust_cyg_profile*:func_exit|lttng_ust_cyg_profile:func_exit", on_function_exit,
     .fields = {"?addr"}, USER_EVENT},
    {"lttng_ust_statedump:bin_info|lttng_ust_lib:load|lttng_ust_dl:dlopen", on_image,
     .fields = {"baddr", "memsz", "$path", "?is_pic"}, USER_EVENT},
    {"lttng_ust_statedump:*", on_nothing, USER_EVENT},
    {"*", on_mark, USER_EVENT},
    {"funcgraph_entry", on_entry, .fields = {"*func"}},
    {"funcgraph_exit", on_function_exit, .fields = {"?*func"}},
    {"*_entry", on_probe_entry, .fields = {"ip", "parent_ip"}},
    {"*_exit|*_return", on_probe_return, .fields = {"ip", "parent_ip"}},
    {"print|tracing_mark_write|lttng_logger", on_marker, .fields = {"$buf|msg"}},
    {0},
};
