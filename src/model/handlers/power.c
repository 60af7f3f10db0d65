/* CPUs that rest: idle states and hotplug. */
#include "model/handlers/live.h"

static void on_idle(Builder *builder, const Event *event)
{
    enum { DEEPEST = 255 };
    const uint32_t state = (uint32_t)arg(event, 0);
    live_change(builder, &model_cpu(builder->model, event->cpu)->idle_states, event->time,
                state > DEEPEST ? USE_NONE : USE_ACTIVE, state > DEEPEST ? 0 : state);
}

static void on_hotplug_step(Builder *builder, const Event *event)
{
    enum { CPU, TARGET };
    const uint32_t cpu = arg_cpu(event, CPU);
    if (cpu == CPU_NONE || cpu == event->cpu)
        return;
    live_add_cpu(builder, cpu);
    live_cpu(builder, cpu)->going_down = arg(event, TARGET) == 0;
}

/* The first step towards "offline" that another CPU completes is the one that stops this CPU.
 * It is online again at its next event. */
static void on_hotplug_done(Builder *builder, const Event *event)
{
    enum { CPU, RESULT };
    const uint32_t cpu = arg_cpu(event, CPU);
    if (cpu >= builder->cpus->len || cpu == event->cpu || arg(event, RESULT) != 0)
        return;
    LiveCpu *live = live_cpu(builder, cpu);
    if (!live->going_down || live->offline)
        return;
    state_lose_cpu(builder, cpu, event->time);
    live_append(builder, &model_cpu(builder->model, cpu)->occupancy, event->time, CPU_OFFLINE, 0);
    live->offline = true;
}

const Handler power_handlers[] = {
    {"power_cpu_idle|cpu_idle", on_idle, .fields = {"state"}},
    {"cpuhp_enter", on_hotplug_step, .fields = {"cpu", "target"}},
    {"cpuhp_exit", on_hotplug_done, .fields = {"cpu", "ret"}},
    {0},
};
