/* Births, names, execs, deaths and the state dump. */
#include "harness.h"
#include "story.h"

static const char *marks_of(const Model *model, int32_t tid)
{
    static const char *const kinds[] = {"user",       "fork",      "exec", "exit",   "signal",
                                        "wait_child", "wait_task", "stop", "stopped"};
    const Vec *marks = &story_thread(model, tid)->marks;
    g_autoptr(GString) out = g_string_new(NULL);
    for (uint32_t i = 0; i < marks->count; i++) {
        const Mark *mark = VEC_AT(marks, Mark, i);
        g_string_append_printf(out, "%s%s", i ? ", " : "", kinds[mark->kind]);
        if (mark->other)
            g_string_append_printf(out, " tid %d", model_thread(model, mark->other)->tid);
        if (mark->kind == MARK_EXEC)
            g_string_append_printf(out, " %s", model_string(model, mark->value));
        else if (mark->value)
            g_string_append_printf(out, " %d", (int)mark->value);
    }
    return g_intern_string(out->str);
}

static const char *name_at(const Model *model, int32_t tid, Time time)
{
    return model_string(model, thread_name_at(story_thread(model, tid), time));
}

static ThreadId only_thread_named(const Model *model, const char *text)
{
    g_autoptr(GArray) found = model_threads_named(model, text);
    return found->len == 1 ? g_array_index(found, ThreadId, 0) : THREAD_NONE;
}

static void a_process_is_born_execs_and_is_reaped(void)
{
    g_autoptr(Model) model = story_model(
        "0 cpu0 sched_switch prev_tid=0 prev_state=0 next_tid=5\n"
        "10 cpu0 sched_process_fork parent_tid=5 parent_pid=5 parent_comm=sh child_tid=6 "
        "child_pid=6\n"
        "12 cpu0 sched_wakeup_new tid=6 target_cpu=0\n"
        "15 cpu0 sched_process_wait comm=sh tid=6\n"
        "20 cpu0 sched_switch prev_tid=5 prev_state=1 next_tid=6\n"
        "25 cpu0 sched_process_exec tid=6 old_tid=6 filename=/bin/a-name-that-is-too-long\n"
        "30 cpu0 sched_process_exit tid=6\n"
        "32 cpu0 sched_switch prev_tid=6 prev_state=256 next_tid=7\n"
        "34 cpu0 sched_switch prev_tid=7 prev_state=1 next_tid=6\n"
        "40 cpu0 sched_switch prev_tid=6 prev_state=32 next_tid=0\n"
        "90 cpu1 sched_process_free tid=6\n");
    CHECK_TEXT(story_states(model, 6),
               "12 woken, 20 running, 32 preempted, 34 running, 40 zombie, 90 end");
    CHECK_INT(story_thread(model, 6)->parent, story_thread_id(model, 5));
    CHECK_INT(story_thread(model, 5)->child_count, 1);
    CHECK_TEXT(name_at(model, 6, 20), "sh");
    CHECK_TEXT(name_at(model, 6, 25), "a-name-that-is-");
    CHECK_TEXT(marks_of(model, 5), "fork tid 6, wait_child 6");
    CHECK_TEXT(marks_of(model, 6), "exec /bin/a-name-that-is-too-long, exit");
    CHECK_INT(only_thread_named(model, "sh"), story_thread_id(model, 5));
}

static void without_sched_wakeup_new_a_thread_waits_from_its_fork(void)
{
    g_autoptr(Model) model =
        story_model("10 cpu0 sched_process_fork parent_tid=5 parent_pid=5 parent_comm=sh "
                    "child_tid=6 child_pid=5\n"
                    "20 cpu0 sched_switch prev_tid=5 prev_state=1 next_tid=6\n"
                    "30 cpu0 sched_switch prev_tid=6 prev_state=16 next_tid=0\n"
                    "40 end\n");
    CHECK_TEXT(story_states(model, 6), "10 woken, 20 running, 30 end");
    CHECK_INT(story_thread(model, 6)->process, story_thread(model, 5)->process);
    CHECK_INT(model_wakeup(model, 0).cause, WAKE_FORK);
}

static void without_sched_process_free_no_zombie_time_is_made_up(void)
{
    g_autoptr(Model) model =
        story_model("0 cpu0 sched_switch prev_tid=0 prev_state=0 next_tid=6\n"
                    "30 cpu0 sched_switch prev_tid=6 prev_state=32 next_tid=0\n"
                    "90 end\n");
    CHECK_TEXT(story_states(model, 6), "0 running, 30 end");
}

static void a_reused_tid_is_a_new_thread_that_survives_a_late_free(void)
{
    g_autoptr(Model) model =
        story_model("0 cpu0 sched_switch prev_tid=0 prev_state=0 next_tid=6\n"
                    "5 cpu0 sched_process_free tid=99\n"
                    "10 cpu0 sched_switch prev_tid=6 prev_state=32 next_tid=5\n"
                    "20 cpu0 sched_process_fork parent_tid=5 parent_pid=5 parent_comm=sh "
                    "child_tid=6 child_pid=6\n"
                    "30 cpu0 sched_switch prev_tid=5 prev_state=1 next_tid=6\n"
                    "40 cpu1 sched_process_free tid=6\n"
                    "50 cpu0 sched_switch prev_tid=6 prev_state=1 next_tid=0\n");
    CHECK_TEXT(story_track_states(&model_thread(model, THREAD_FIRST)->states),
               "0 running, 10 zombie, 20 end");
    CHECK_TEXT(story_states(model, 6), "20 woken, 30 running, 50 sleeping");
}

static void a_free_that_came_in_time_is_not_awaited_again(void)
{
    g_autoptr(Model) model = story_model("0 cpu0 sched_switch prev_tid=6 prev_state=16 next_tid=5\n"
                                         "5 cpu0 sched_process_free tid=6\n"
                                         "20 cpu0 sched_process_fork parent_tid=5 parent_pid=5 "
                                         "parent_comm=sh child_tid=6 child_pid=6\n"
                                         "30 cpu1 sched_switch prev_tid=0 prev_state=0 next_tid=6\n"
                                         "40 cpu1 sched_process_exit tid=6\n"
                                         "50 cpu0 sched_process_free tid=6\n"
                                         "60 end\n");
    CHECK_TEXT(story_states(model, 6), "20 woken, 30 unknown, 50 end");
}

static void exec_from_a_thread_takes_the_leaders_tid(void)
{
    g_autoptr(Model) model =
        story_model("0 cpu0 sched_switch prev_tid=0 prev_state=0 next_tid=5\n"
                    "10 cpu0 sched_process_fork parent_tid=5 parent_pid=5 parent_comm=sh "
                    "child_tid=6 child_pid=5\n"
                    "20 cpu1 sched_switch prev_tid=0 prev_state=0 next_tid=6\n"
                    "30 cpu0 sched_process_exit tid=5\n"
                    "35 cpu0 sched_switch prev_tid=5 prev_state=32 next_tid=0\n"
                    "40 cpu1 sched_switch prev_tid=5 prev_state=256 next_tid=7\n"
                    "45 cpu1 sched_switch prev_tid=7 prev_state=1 next_tid=5\n"
                    "50 cpu1 sched_process_exec tid=5 old_tid=6 filename=/bin/new\n"
                    "60 cpu0 sched_process_free tid=6\n"
                    "70 cpu1 sched_switch prev_tid=5 prev_state=1 next_tid=0\n");
    CHECK_TEXT(story_states(model, 5),
               "10 woken, 20 running, 40 preempted, 45 running, 70 sleeping");
    CHECK_TEXT(story_states(model, 6), "0 running, 35 zombie, 60 end");
    CHECK_INT(story_thread(model, 5)->former_tid, 6);
    CHECK_INT(model->anomalies.count, 0);
}

static void the_kernel_dialect_learns_processes_from_clone_flags(void)
{
    g_autoptr(Model) model =
        story_model("dialect kernel\n"
                    "10 cpu0 tid=5 task_newtask pid=6 comm=sh clone_flags=0x3d0f00\n"
                    "11 cpu0 tid=5 sched_process_fork parent_pid=5 child_pid=6\n"
                    "20 cpu0 tid=5 task_newtask pid=7 comm=sh clone_flags=0x1200000\n"
                    "21 cpu0 tid=5 sched_process_fork parent_pid=5 child_pid=7\n"
                    "30 cpu1 tid=2 sched_process_fork parent_pid=2 child_pid=8\n"
                    "40 cpu2 tid=6 task_rename pid=6 newcomm=worker\n");
    CHECK_INT(story_thread(model, 6)->process, story_thread(model, 5)->process);
    CHECK_INT(thread_pid(model, story_thread(model, 7)), 7);
    CHECK_INT(thread_pid(model, story_thread(model, 8)), TID_NONE);
    CHECK_INT(story_thread(model, 5)->child_count, 2);
    CU_ASSERT(story_thread(model, 8)->kernel && !story_thread(model, 7)->kernel);
    CHECK_TEXT(name_at(model, 6, 39), "sh");
    CHECK_TEXT(name_at(model, 6, 40), "worker");
}

static void a_containers_thread_is_found_by_both_ids(void)
{
    g_autoptr(Model) model =
        story_model("10 cpu0 sched_process_fork parent_tid=500 child_tid=636 vtids='[636, 1]' "
                    "child_ns_inum=77\n"
                    "20 cpu0 lttng_statedump_process_state tid=700 pid=700\n"
                    "21 cpu0 lttng_statedump_process_pid_ns tid=700 vtid=9 ns_inum=78\n"
                    "22 cpu0 lttng_statedump_process_pid_ns tid=700 vtid=700 ns_inum=1\n");
    CHECK_INT(only_thread_named(model, "1"), story_thread_id(model, 636));
    CHECK_INT(only_thread_named(model, "636"), story_thread_id(model, 636));
    CHECK_INT(story_thread(model, 636)->pid_namespace, 77);
    CHECK_INT(only_thread_named(model, "9"), story_thread_id(model, 700));
    CHECK_INT(story_thread(model, 700)->pid_namespace, 78);
}

static void the_state_dump_only_fills_in_what_is_unknown(void)
{
    g_autoptr(Model) model = story_model(
        "0 cpu1 sched_switch prev_tid=0 prev_state=0 next_tid=5 next_comm=new\n"
        "10 cpu0 lttng_statedump_start\n"
        "11 cpu0 lttng_statedump_process_state tid=5 pid=5 ppid=1 name=old type=0 status=5\n"
        "12 cpu0 lttng_statedump_process_state tid=6 pid=6 ppid=5 name=k type=1 status=5\n"
        "13 cpu0 lttng_statedump_process_state tid=7 pid=5 ppid=1 name=t type=0 status=2\n"
        "14 cpu0 lttng_statedump_process_state tid=8 pid=8 ppid=5 name=z type=0 status=4\n"
        "20 cpu0 lttng_statedump_end\n"
        "30 cpu0 sched_process_free tid=8\n");
    CHECK_TEXT(story_states(model, 5), "0 running");
    CHECK_TEXT(name_at(model, 5, 20), "new");
    CHECK_TEXT(story_states(model, 6), "0 unknown, 12 sleeping");
    CHECK_TEXT(story_states(model, 7), "0 unknown");
    CHECK_TEXT(story_states(model, 8), "0 unknown, 14 zombie, 30 end");
    CU_ASSERT(story_thread(model, 6)->kernel);
    CHECK_INT(story_thread(model, 6)->parent, story_thread_id(model, 5));
    CHECK_INT(story_thread(model, 7)->process, story_thread(model, 5)->process);
    CU_ASSERT(model->state_dump.from == 10 && model->state_dump.to == 20);
}

static void the_state_dump_can_list_a_child_before_its_parent(void)
{
    g_autoptr(Model) model =
        story_model("11 cpu0 lttng_statedump_process_state tid=5 pid=5 ppid=9 name=child\n"
                    "12 cpu0 lttng_statedump_process_state tid=9 pid=9 ppid=5 name=subreaper\n");
    CHECK_INT(story_thread(model, 5)->parent, story_thread_id(model, 9));
    CHECK_INT(story_thread(model, 9)->parent, THREAD_NONE);
}

static void requests_between_threads_are_marks(void)
{
    g_autoptr(Model) model = story_model("0 cpu0 sched_switch prev_tid=6 prev_state=1 next_tid=5\n"
                                         "10 cpu0 signal_generate sig=19 pid=6\n"
                                         "11 cpu0 sched_signal_send sig=9 pid=6\n"
                                         "12 cpu0 irq_handler_entry irq=0\n"
                                         "13 cpu0 signal_generate sig=14 pid=6\n"
                                         "14 cpu0 irq_handler_exit irq=0\n"
                                         "20 cpu0 sched_wait_task tid=6\n"
                                         "30 cpu0 sched_kthread_stop tid=7 comm=k\n"
                                         "40 cpu0 sched_kthread_stop_ret ret=-4\n");
    CHECK_TEXT(marks_of(model, 6), "signal tid 5 19, signal tid 5 9, signal tid 0 14");
    CHECK_TEXT(marks_of(model, 7), "stop tid 5");
    CHECK_TEXT(marks_of(model, 5), "wait_task tid 6, stopped -4");
}

const Test tests[] = {
    TEST(a_process_is_born_execs_and_is_reaped),
    TEST(without_sched_wakeup_new_a_thread_waits_from_its_fork),
    TEST(without_sched_process_free_no_zombie_time_is_made_up),
    TEST(a_reused_tid_is_a_new_thread_that_survives_a_late_free),
    TEST(a_free_that_came_in_time_is_not_awaited_again),
    TEST(exec_from_a_thread_takes_the_leaders_tid),
    TEST(the_kernel_dialect_learns_processes_from_clone_flags),
    TEST(a_containers_thread_is_found_by_both_ids),
    TEST(the_state_dump_only_fills_in_what_is_unknown),
    TEST(the_state_dump_can_list_a_child_before_its_parent),
    TEST(requests_between_threads_are_marks),
    {0},
};
