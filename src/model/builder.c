#include "model/handlers/live.h"

Builder *builder_new(Model *model)
{
    Builder *builder = g_new(Builder, 1);
    *builder = (Builder){
        .model = model,
        .arena = model->arena,
        .events = event_store_new(model),
        .strings = g_hash_table_new(g_str_hash, g_str_equal),
        .classes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .bindings = g_array_new(FALSE, TRUE, sizeof(Binding)),
        .threads = g_array_new(FALSE, TRUE, sizeof(LiveThread)),
        .cpus = g_array_new(FALSE, TRUE, sizeof(LiveCpu)),
        .resources = g_array_new(FALSE, TRUE, sizeof(LiveResource)),
        .holes = g_array_new(FALSE, FALSE, sizeof(Range)),
        .early_losses = g_array_new(FALSE, FALSE, sizeof(Loss)),
        .images = functions_images_new(),
        .tids = g_hash_table_new(NULL, NULL),
        .pids = g_hash_table_new(NULL, NULL),
        .resource_ids = pairs_new(),
        .function_ids = pairs_new(),
        .syscall_names = pairs_new(),
        .requests = pairs_new(),
        .timers = pairs_new(),
        .queue_epoch = 1,
    };
    g_array_set_size(builder->threads, THREAD_FIRST);
    return builder;
}

void builder_free(Builder *builder)
{
    GHashTable *const tables[] = {
        builder->strings,  builder->classes,       builder->tids,
        builder->pids,     builder->resource_ids,  builder->function_ids,
        builder->requests, builder->syscall_names, builder->timers,
    };
    GArray *const arrays[] = {builder->bindings, builder->threads,      builder->cpus,
                              builder->holes,    builder->early_losses, builder->resources,
                              builder->images};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    event_store_free(builder->events);
    g_free(builder);
}

void builder_set_window(Builder *builder, TimeSpec from, TimeSpec to)
{
    builder->from = from;
    builder->to = to;
}

StringId builder_intern(Builder *builder, const char *text)
{
    StringId id = GPOINTER_TO_UINT(g_hash_table_lookup(builder->strings, text));
    if (id || !*text)
        return id;
    Model *model = builder->model;
    const size_t size = strlen(text) + 1;
    char *copy = memcpy(arena_alloc(builder->arena, size), text, size);
    id = model->strings.count;
    *VEC_ADD(builder->arena, &model->strings, Link) = link_make(model, copy);
    g_hash_table_insert(builder->strings, copy, GUINT_TO_POINTER(id));
    return id;
}

void builder_info(Builder *builder, Info key, const char *value)
{
    if (!builder->model->info[key])
        builder->model->info[key] = builder_intern(builder, value);
}

void builder_warn(Builder *builder, const char *text)
{
    enum { MAX_WARNINGS = 100 };
    Vec *warnings = &builder->model->warnings;
    const StringId id = builder_intern(builder, text);
    for (uint32_t i = 0; i < warnings->count; i++)
        if (*VEC_AT(warnings, StringId, i) == id)
            return;
    if (warnings->count < MAX_WARNINGS)
        *VEC_ADD(builder->arena, warnings, StringId) = id;
}

static char *signature_of(const ClassSpec *spec)
{
    GString *signature = g_string_new(NULL);
    g_string_printf(signature, "%s\n%d %u %u", spec->name, spec->dialect, spec->kernel_version,
                    spec->tracer_version);
    for (uint32_t i = 0; i < spec->field_count; i++)
        g_string_append_printf(signature, "\n%d %s", spec->fields[i].kind, spec->fields[i].name);
    return g_string_free(signature, FALSE);
}

uint32_t builder_class(Builder *builder, const ClassSpec *spec)
{
    Model *model = builder->model;
    g_autofree char *signature = signature_of(spec);
    const uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(builder->classes, signature));
    if (known || model->classes.count >= MAX_CLASSES)
        return known - 1;

    *VEC_ADD(builder->arena, &model->classes, EventClass) = (EventClass){
        builder_intern(builder, spec->name), model->fields.count, spec->field_count, 0};
    for (uint32_t i = 0; i < spec->field_count; i++) {
        const FieldSpec *field = &spec->fields[i];
        /* The labels of prev_state can name the bits of the other encoding. */
        const bool labelled = field->labels && !g_str_equal(field->name, "prev_state");
        *VEC_ADD(builder->arena, &model->fields, Field) =
            (Field){builder_intern(builder, field->name),
                    labelled ? builder_intern(builder, field->labels) : 0, field->kind};
    }
    Binding binding;
    binding_init(&binding, builder, spec);
    g_array_append_val(builder->bindings, binding);
    g_hash_table_insert(builder->classes, g_steal_pointer(&signature),
                        GUINT_TO_POINTER(model->classes.count));
    return model->classes.count - 1;
}

static void start(Builder *builder, Time time)
{
    Model *model = builder->model;
    builder->started = true;
    builder->now = builder->origin = time;
    model->start = model->end = MAX(time, time_resolve(builder->from, time, time));
    builder->stop = time_resolve(builder->to, time, TIME_MAX);
    builder->warming = model->start > time;
    for (guint i = 0; i < builder->early_losses->len; i++)
        loss_apply(builder, g_array_index(builder->early_losses, Loss, i));
}

/* Who made the event. Its own word is taken for that, but never against the switches. */
static ThreadId identify(Builder *builder, const EventHead *head, const Binding *binding,
                         const uint64_t *values)
{
    LiveCpu *cpu = head->cpu == CPU_NONE ? NULL : live_cpu(builder, head->cpu);
    if (head->tid < 0)
        return cpu ? cpu->current : THREAD_NONE;
    /* In a container, a program knows itself by an id that means another thread outside. */
    if (binding->dialect == DIALECT_USER && cpu &&
        model_thread(builder->model, cpu->current)->vtid == head->tid)
        return cpu->current;

    const ThreadId id = identity_on_cpu(builder, head->cpu, head->tid);
    Thread *thread = model_thread(builder->model, id);
    identity_set_pid(builder, id, head->pid);
    if (binding->name_position >= 0 && !thread->name)
        identity_set_name(builder, id, (StringId)values[binding->name_position]);
    if (id >= THREAD_FIRST && thread->first_active == TIME_NONE)
        thread->first_active = head->time;
    if (cpu && id == cpu->current)
        cpu->confirmed = head->time;
    else if (cpu && binding->dialect != DIALECT_USER)
        cpu->last_seen = id;
    return id;
}

static void note_cpu(Builder *builder, uint32_t number)
{
    if (number >= builder->cpus->len || !model_cpu(builder->model, number)->present)
        live_add_cpu(builder, number);
    LiveCpu *cpu = live_cpu(builder, number);
    cpu->last_event = builder->now;
    if (G_UNLIKELY(cpu->offline)) {
        cpu->offline = cpu->going_down = false;
        cpu->whole_since = builder->now;
        live_append(builder, &model_cpu(builder->model, number)->occupancy, builder->now,
                    CPU_UNKNOWN, 0);
    }
}

bool builder_event(Builder *builder, const EventHead *given, const uint64_t *values)
{
    Model *model = builder->model;
    EventHead head = *given;
    head.time = CLAMP(head.time, 0, TIME_MAX - 1);
    if (G_UNLIKELY(!builder->started))
        start(builder, head.time);
    if (G_UNLIKELY(head.time > builder->stop)) {
        builder->now = model->end = MAX(builder->stop, model->start);
        return false;
    }
    if (G_UNLIKELY(head.time < builder->now)) {
        live_anomaly(builder, ANOMALY_TIME_BACKWARDS, head.cpu);
        head.time = builder->now;
    }
    live_set_time(builder, head.time);
    if (head.cpu < MAX_CPUS)
        note_cpu(builder, head.cpu);
    else
        head.cpu = CPU_NONE;

    Binding *binding = &g_array_index(builder->bindings, Binding, head.class_id);
    const ThreadId thread = identify(builder, &head, binding, values);
    if (!builder->warming)
        event_store_add(builder->events, &head, thread, values);
    const Handler *handler = binding->handler;
    if (handler && (head.cpu != CPU_NONE || handler->without_cpu)) {
        model->features |= handler->features;
        handler->handle(builder,
                        &(Event){head.time, head.cpu, head.context, thread, binding, values});
    }
    return true;
}

void builder_loss(Builder *builder, const Loss *loss)
{
    if (builder->started)
        loss_apply(builder, *loss);
    else
        g_array_append_val(builder->early_losses, *loss);
}

bool builder_has_room(Builder *builder)
{
    enum { BATCH_AT_WORST = 3 << 20 };
    return !event_store_is_full(builder->events) &&
           builder->model->strings.count < (TRACK_DETAIL_LIMIT >> (MODE_SHIFT + 1)) &&
           arena_make_room(builder->arena, BATCH_AT_WORST);
}
