/* System calls, interrupts, timers, disks, resting CPUs and call stacks. */
#include "harness.h"
#include "story.h"

static const char *modes_of(const Model *model, int32_t tid)
{
    return story_modes(model, &story_thread(model, tid)->modes);
}

static const char *use_of(const Model *model, const char *name)
{
    for (uint32_t id = 0; id < model->resources.count; id++)
        if (g_str_equal(model_string(model, model_resource(model, id)->name), name))
            return story_use(&model_resource(model, id)->use);
    return NULL;
}

static const Span *span_at(const Model *model, SpanKind kind, uint32_t index)
{
    g_assert(index < model->spans[kind].count);
    return VEC_AT(&model->spans[kind], Span, index);
}

static const Track *calls_of(const Model *model, int32_t tid, uint32_t depth)
{
    g_assert(depth < story_thread(model, tid)->calls.count);
    return VEC_AT(&story_thread(model, tid)->calls, Track, depth);
}

static const Function *first_call(const Model *model, int32_t tid, uint32_t depth)
{
    return VEC_AT(&model->functions, Function, track_slice(calls_of(model, tid, depth), 0).detail);
}

static void modes_nest_and_a_call_stays_with_its_thread(void)
{
    g_autoptr(Model) model = story_model("0 cpu0 sched_switch prev_tid=0 prev_state=0 next_tid=1\n"
                                         "10 cpu0 syscall_entry_read fd=3\n"
                                         "11 cpu0 irq_softirq_raise vec=3\n"
                                         "12 cpu0 irq_softirq_raise vec=3\n"
                                         "14 cpu0 irq_softirq_entry vec=3\n"
                                         "15 cpu0 irq_handler_entry irq=24 name=eth0\n"
                                         "17 cpu0 irq_handler_exit irq=24\n"
                                         "19 cpu0 irq_softirq_exit vec=3\n"
                                         "20 cpu0 sched_switch prev_tid=1 prev_state=1 next_tid=0\n"
                                         "30 cpu1 sched_switch prev_tid=0 prev_state=0 next_tid=1\n"
                                         "40 cpu1 syscall_exit_read ret=0\n");
    CHECK_TEXT(modes_of(model, 1),
               "10 read, 14 softirq NET_RX, 15 irq eth0, 17 softirq NET_RX, 19 read, 40 user");
    CHECK_TEXT(story_modes(model, &model_cpu(model, 0)->modes),
               "0 user, 14 softirq NET_RX, 15 irq eth0, 17 softirq NET_RX, 19 user");
    CHECK_TEXT(model_string(model, thread_syscall_at(story_thread(model, 1), 25)), "read");
    CHECK_TEXT(model_string(model, thread_syscall_at(story_thread(model, 1), 16)), "read");
    CHECK_TEXT(use_of(model, "NET_RX"), "11 other 1, 14 active 1, 19 none");
    CHECK_TEXT(use_of(model, "eth0"), "15 active 1, 17 none");
    CHECK_INT(span_at(model, SPAN_SOFTIRQ_DELAY, 0)->start, 11);
    CHECK_INT(model->anomalies.count, 0);
}

static void system_calls_go_by_many_names(void)
{
    static const char *const cases[][4] = {
        {"dialect lttng", "sys_open", "exit_syscall", "open"},
        {"dialect lttng", "compat_sys_open", "exit_syscall", "open"},
        {"dialect lttng", "compat_syscall_entry_open", "compat_syscall_exit_open", "open"},
        {"machine x86_64", "syscall_entry_unknown id=202", "syscall_exit_unknown", "futex"},
        {"machine x86_64", "compat_syscall_entry_unknown id=3", "exit_syscall", "syscall_3"},
        {"dialect kernel", "sys_enter_openat", "sys_exit_openat", "openat"},
        {"dialect kernel\nmachine aarch64", "sys_enter id=98", "sys_exit id=98", "futex"},
        {"dialect kernel\nmachine x86_64", "sys_enter id=435", "sys_exit id=435", "clone3"},
        {"dialect kernel\nmachine s390x", "sys_enter id=98", "sys_exit id=98", "syscall_98"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strdup_printf("0 cpu0 sched_switch prev_tid=0 prev_state=0 next_tid=1\n"
                            "%s\n10 cpu0 %s\n20 cpu0 %s",
                            cases[i][0], cases[i][1], cases[i][2]);
        g_autofree char *expected = g_strdup_printf("10 %s, 20 user", cases[i][3]);
        g_autoptr(Model) model = story_model(text);
        CHECK_TEXT(modes_of(model, 1), expected);
    }
}

static void a_child_starts_inside_its_parents_call(void)
{
    g_autoptr(Model) model =
        story_model("0 cpu0 syscall_entry_clone\n"
                    "5 cpu0 sched_switch prev_tid=1 prev_state=256 next_tid=0\n"
                    "8 cpu0 sched_switch prev_tid=0 prev_state=0 next_tid=1\n"
                    "10 cpu0 sched_process_fork parent_tid=1 child_tid=2\n"
                    "20 cpu1 sched_switch prev_tid=0 prev_state=0 next_tid=2\n"
                    "30 cpu1 syscall_exit_clone ret=0\n");
    CHECK_TEXT(modes_of(model, 1), "0 clone");
    CHECK_TEXT(modes_of(model, 2), "10 clone, 30 user");
    CHECK_INT(model->anomalies.count, 0);
}

static void a_preempted_softirq_stays_with_its_thread(void)
{
    g_autoptr(Model) model =
        story_model("0 cpu0 sched_switch prev_tid=0 prev_state=0 next_tid=1\n"
                    "10 cpu0 softirq_entry vec=1\n"
                    "20 cpu0 sched_switch prev_tid=1 prev_state=256 next_tid=2\n"
                    "30 cpu0 sched_switch prev_tid=2 prev_state=1 next_tid=1\n"
                    "40 cpu0 softirq_exit vec=1\n");
    CHECK_TEXT(story_modes(model, &model_cpu(model, 0)->modes),
               "0 user, 10 softirq TIMER, 20 user, 30 softirq TIMER, 40 user");
    CHECK_TEXT(modes_of(model, 2), "");
    CHECK_INT(model->anomalies.count, 0);
}

static void traps_are_pairs_or_instants(void)
{
    g_autoptr(Model) model = story_model("0 cpu0 sched_switch prev_tid=0 prev_state=0 next_tid=1\n"
                                         "5 cpu0 syscall_exit_read\n"
                                         "10 cpu0 page_fault_entry ip=1 parent_ip=2\n"
                                         "20 cpu0 page_fault_return ip=1 parent_ip=2\n"
                                         "30 cpu0 x86_exceptions_page_fault_user address=0x1000\n");
    CHECK_TEXT(modes_of(model, 1), "5 user, 10 trap page_fault, 20 user");
    CHECK_TEXT(use_of(model, "page_fault"), "10 active 1, 20 none");
    CU_ASSERT(span_at(model, SPAN_TRAP, 1)->start == 30 && span_at(model, SPAN_TRAP, 1)->end == 30);
}

static void an_irq_counts_the_cpus_it_runs_on(void)
{
    g_autoptr(Model) model =
        story_model("0 cpu0 lttng_statedump_interrupt irq=9 name=IO-APIC action=acpi\n"
                    "10 cpu0 irq_handler_entry irq=9\n"
                    "11 cpu1 irq_handler_entry irq=9\n"
                    "12 cpu0 irq_handler_exit irq=9\n"
                    "13 cpu1 irq_handler_exit irq=9\n"
                    "dialect kernel\n"
                    "20 cpu0 ipi_entry reason=x\n"
                    "21 cpu0 ipi_exit reason=x\n"
                    "30 cpu0 reschedule_entry vector=253\n"
                    "31 cpu0 reschedule_exit vector=253\n");
    CHECK_TEXT(use_of(model, "acpi"), "10 active 1, 11 active 2, 12 active 1, 13 none");
    CHECK_TEXT(use_of(model, "ipi"), "20 active 1, 21 none");
    CHECK_TEXT(use_of(model, "reschedule"), "30 active 1, 31 none");
}

static void a_timer_says_how_late_it_fired(void)
{
    g_autoptr(Model) model = story_model(
        "0 cpu0 sched_switch prev_tid=1 prev_state=1 next_tid=0\n"
        "1ms cpu0 timer_hrtimer_start hrtimer=0x10 expires=5000000\n"
        "1ms cpu0 timer_hrtimer_start hrtimer=0x20 expires=9000000000\n"
        "7ms cpu0 timer_hrtimer_expire_entry hrtimer=0x10 now=6999000 function=0x99\n"
        "7ms cpu0 sched_waking tid=1\n"
        "7ms cpu0 timer_hrtimer_expire_exit hrtimer=0x10\n"
        "8ms cpu0 timer_hrtimer_expire_entry hrtimer=0x20 now=9000300000 function=0x99\n");
    const Wakeup wakeup = model_wakeup(model, 0);
    CHECK_INT(wakeup.cause, WAKE_TIMER);
    CHECK_INT(span_at(model, SPAN_TIMER, wakeup.source)->start, 5 * TIME_MS);
    CHECK_INT(span_at(model, SPAN_TIMER, wakeup.source)->thread, story_thread_id(model, 1));
    CHECK_INT(span_at(model, SPAN_TIMER, 1)->start, 7700 * TIME_US);
}

static void disk_requests_overlap_and_match_by_sector(void)
{
    g_autoptr(Model) model =
        story_model("0 cpu0 lttng_statedump_block_device dev=8388608 diskname=sda\n"
                    "5 cpu0 block_rq_complete dev=8388608 sector=1 nr_sector=8 rwbs=4\n"
                    "10 cpu0 block_rq_issue dev=8388608 sector=100 nr_sector=8 rwbs=1\n"
                    "dialect kernel\n"
                    "20 cpu0 block_rq_issue dev=8388608 sector=200 nr_sector=16 rwbs=RA\n"
                    "30 cpu1 block_rq_complete dev=8388608 sector=200 nr_sector=16 rwbs=RA\n"
                    "40 cpu1 block_rq_complete dev=8388608 sector=100 nr_sector=8 rwbs=WS\n"
                    "50 cpu0 block_rq_issue dev=8388608 sector=0 nr_sector=0 rwbs=FF\n"
                    "60 cpu0 block_rq_complete dev=8388608 sector=-1 nr_sector=0 rwbs=FF\n");
    CHECK_TEXT(use_of(model, "sda"),
               "10 other 1, 20 active 2, 30 other 1, 40 none, 50 other 1, 60 none");
    CU_ASSERT(span_at(model, SPAN_READ, 0)->start == 20 &&
              span_at(model, SPAN_READ, 0)->sectors == 16);
    CU_ASSERT(span_at(model, SPAN_WRITE, 0)->start == 10 &&
              span_at(model, SPAN_WRITE, 0)->end == 40);
}

static void a_cpu_idles_and_goes_offline(void)
{
    g_autoptr(Model) model =
        story_model("0 cpu1 sched_switch prev_tid=1 prev_state=1 next_tid=0\n"
                    "2 cpu1 power_cpu_idle state=2\n"
                    "4 cpu1 power_cpu_idle state=4294967295\n"
                    "10 cpu1 sched_switch prev_tid=0 prev_state=0 next_tid=30\n"
                    "15 cpu0 cpuhp_enter cpu=1 target=0\n"
                    "20 cpu0 cpuhp_exit cpu=1 ret=0\n"
                    "90 cpu1 sched_switch prev_tid=0 prev_state=0 next_tid=1\n");
    CHECK_TEXT(story_use(&model_cpu(model, 1)->idle_states), "2 active 2, 4 none");
    CHECK_TEXT(story_cpu(model, 1), "0 idle, 10 30, 20 offline, 90 1");
    CHECK_TEXT(story_states(model, 30), "0 unknown, 10 running, 20 unknown");
    CHECK_INT(model->anomalies.count, 0);
}

static void functions_nest_and_know_their_program(void)
{
    g_autoptr(Model) model = story_model(
        "dialect user\n"
        "0 tid=1 pid=1 lttng_ust_statedump:bin_info baddr=0x5000 memsz=4096 path=/a is_pic=1\n"
        "10 tid=1 pid=1 lttng_ust_cyg_profile:func_entry addr=0x5100\n"
        "20 tid=1 pid=1 lttng_ust_cyg_profile_fast:func_entry addr=0x9000\n"
        "30 tid=1 pid=1 lttng_ust_cyg_profile_fast:func_exit\n"
        "35 tid=1 pid=1 app:hello\n"
        "40 tid=1 pid=1 lttng_ust_cyg_profile:func_entry addr=0x5200\n"
        "50 tid=1 pid=1 lttng_ust_cyg_profile:func_exit addr=0x5100\n");
    CHECK_TEXT(story_use(calls_of(model, 1, 0)), "10 active 0, 50 none");
    CHECK_TEXT(story_use(calls_of(model, 1, 1)), "20 active 1, 30 none, 40 active 2, 50 none");
    CHECK_INT(first_call(model, 1, 0)->base, 0x5000);
    CHECK_INT(first_call(model, 1, 1)->file, 0);
    CHECK_INT(model->anomaly_counts[ANOMALY_NO_EXIT], 1);
    CHECK_INT(story_thread(model, 1)->marks.count, 1);
    CU_ASSERT_FALSE(model_has(model, FEATURE_SWITCH));
}

static void probes_and_markers_make_calls_too(void)
{
    g_autoptr(Model) model = story_model("0 cpu0 sched_switch prev_tid=0 prev_state=0 next_tid=1\n"
                                         "10 cpu0 vfs_read_entry ip=1 parent_ip=2\n"
                                         "dialect kernel\n"
                                         "20 cpu0 tracing_mark_write buf='B|1|draw'\n"
                                         "30 cpu0 funcgraph_entry func=0xabc\n"
                                         "40 cpu0 funcgraph_exit func=0xabc\n"
                                         "50 cpu0 tracing_mark_write buf=E\n"
                                         "dialect lttng\n"
                                         "60 cpu0 vfs_read_return ip=1 parent_ip=2\n");
    CHECK_TEXT(model_string(model, first_call(model, 1, 0)->name), "vfs_read");
    CHECK_TEXT(model_string(model, first_call(model, 1, 1)->name), "draw");
    CHECK_INT(first_call(model, 1, 2)->address, 0xabc);
    for (uint32_t depth = 0; depth < 3; depth++)
        CHECK_INT(track_slice(calls_of(model, 1, depth), 0).end, 60 - 10 * depth);
}

static void calls_past_the_depth_limit_are_counted_and_left_out(void)
{
    g_autoptr(GString) text = g_string_new("dialect user\n");
    const int depth = MAX_CALL_DEPTH + 5;
    for (int i = 0; i < 2 * depth; i++)
        g_string_append_printf(text, "%d tid=1 lttng_ust_cyg_profile:func_%s addr=0x1\n", i,
                               i < depth ? "entry" : "exit");
    g_autoptr(Model) model = story_model(text->str);
    CHECK_INT(story_thread(model, 1)->calls.count, MAX_CALL_DEPTH);
    CHECK_INT(track_slice(calls_of(model, 1, 0), 0).end, 2 * depth - 1);
    CHECK_INT(model->anomalies.count, 1);
}

const Test tests[] = {
    TEST(modes_nest_and_a_call_stays_with_its_thread),
    TEST(system_calls_go_by_many_names),
    TEST(a_child_starts_inside_its_parents_call),
    TEST(a_preempted_softirq_stays_with_its_thread),
    TEST(traps_are_pairs_or_instants),
    TEST(an_irq_counts_the_cpus_it_runs_on),
    TEST(a_timer_says_how_late_it_fired),
    TEST(disk_requests_overlap_and_match_by_sector),
    TEST(a_cpu_idles_and_goes_offline),
    TEST(functions_nest_and_know_their_program),
    TEST(probes_and_markers_make_calls_too),
    TEST(calls_past_the_depth_limit_are_counted_and_left_out),
    {0},
};
