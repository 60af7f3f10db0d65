/* A thread that is seen on a second CPU without having left the first. */
#include "harness.h"
#include "story.h"

#define MOVES_UNSEEN                                                                               \
    "10 cpu0 sched_switch prev_tid=0 prev_state=0 next_tid=7\n"                                    \
    "20 cpu1 sched_switch prev_tid=0 prev_state=0 next_tid=7\n"

static void is_no_contradiction_when_the_first_record_has_ended(void)
{
    g_autoptr(Model) model = story_model(MOVES_UNSEEN);
    CHECK_INT(model->anomaly_counts[ANOMALY_TWO_CPUS], 0);
    CHECK_INT(model->anomalies.count, 0);
    CHECK_TEXT(story_cpu(model, 0), "10 unknown");
}

static void is_one_when_the_first_record_goes_on(void)
{
    g_autoptr(Model) model =
        story_model(MOVES_UNSEEN "30 cpu0 sched_switch prev_tid=0 prev_state=0 next_tid=8\n");
    CHECK_INT(model->anomaly_counts[ANOMALY_TWO_CPUS], 1);
    CHECK_INT(model->anomalies.count, 1);
}

const Test tests[] = {
    TEST(is_no_contradiction_when_the_first_record_has_ended),
    TEST(is_one_when_the_first_record_goes_on),
    {0},
};
