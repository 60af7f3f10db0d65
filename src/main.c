#include "import/importer.h"
#include "import/scratch.h"
#include "model/events.h"

#include <inttypes.h>
#include <stdio.h>

static void print_threads(const Model *model)
{
    puts("tid,pid,running,runnable,sleeping,blocked,unknown,voluntary,involuntary,name");
    for (ThreadId id = THREAD_FIRST; id < model->threads.count; id++) {
        const Thread *thread = model_thread(model, id);
        const TrackSummary sum = track_summarise(&thread->states, model_range(model));
        int switches[2] = {0};
        for (uint32_t i = 0; i < track_count(&thread->states); i++) {
            const Slice slice = track_slice(&thread->states, i);
            if (slice.detail & DETAIL_SWITCHED_OUT)
                switches[slice.state == STATE_PREEMPTED]++;
        }
        printf("%d,%d,%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%d,%d,%s\n",
               thread->tid, thread_pid(model, thread), sum.in_state[STATE_RUNNING],
               sum.in_state[STATE_WOKEN] + sum.in_state[STATE_PREEMPTED],
               sum.in_state[STATE_SLEEPING], sum.in_state[STATE_BLOCKED],
               sum.in_state[STATE_UNKNOWN], switches[0], switches[1],
               model_string(model, thread->name));
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    g_autoptr(GError) error = NULL;
    g_autoptr(Inputs) inputs = inputs_find((const char *const *)argv + 1, &error);
    g_autoptr(Model) model = model_new();
    if (inputs) {
        g_autoptr(Importer) importer = importer_new(model, inputs, (TimeSpec){0}, (TimeSpec){0});
        while (importer_step(importer, 1000, -1))
            ;
        importer_finish(importer, &error);
    }
    scratch_remove();
    if (error) {
        g_printerr("schedview: %s\n", error->message);
        return 1;
    }
    printf("events %u lost %" PRId64 " (+%u uncounted) cpus %u arena %zu anomalies",
           event_count(model), model->lost_events, model->uncounted_losses, model->cpu_count,
           model->arena->used);
    for (int kind = 0; kind < ANOMALY_KINDS; kind++)
        printf(" %" PRIu64, model->anomaly_counts[kind]);
    putchar('\n');
    for (uint32_t i = 0; i < model->warnings.count; i++)
        printf("warning: %s\n", model_string(model, *VEC_AT(&model->warnings, StringId, i)));
    print_threads(model);
    return 0;
}
