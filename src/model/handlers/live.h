/* What the handlers remember between events, and the steps that they share. None of it is kept
 * once the model is built. */
#pragma once

#include "model/events.h"
#include "model/handlers/handlers.h"

enum { MAX_MODES = 5, SOFTIRQ_VECTORS = 16 };

typedef struct {
    Time start;
    uint32_t subject; /* a system call's name, or a resource */
    uint8_t mode;
    bool completed_io; /* a block request ended inside this interrupt */
} Frame;

typedef struct {
    Frame frames[MAX_MODES];
    uint8_t depth;
    bool grounded; /* below the frames is user mode, not a system call whose entry was missed */
} ModeStack;

typedef struct {
    Time since; /* when its state began, even if that is before the window */
    uint8_t state;
    uint8_t sleep_flags;
    uint16_t cpu; /* that it runs or queues on */
    int16_t priority;
    int16_t own_priority; /* while it is boosted; otherwise PRIORITY_NONE */
    uint32_t queue_epoch; /* it is counted in its CPU's queue if this is the builder's */
    uint32_t waking; /* a wake-up under way, as its index plus one; INDEX_NONE if it is not kept */
    uint32_t last_wakeup; /* its index plus one, or 0 */
    uint32_t call_depth;
    TaskState raced; /* the sleep that a wake-up under way has cut short, until that is confirmed */
    bool fresh;      /* forked and not yet woken */
    bool woken_blindly; /* out of an unknown state, so it may have been running */
    bool wakeup_due;    /* sched_waking has been seen, and sched_wakeup not yet */
    bool exiting;
    bool iowait;
    bool freed;
    bool tid_was_zombie; /* its predecessor's sched_process_free may be yet to come */
    ModeStack modes;
} LiveThread;

typedef struct {
    ThreadId current;   /* THREAD_NONE while it is not known */
    ThreadId last_seen; /* named by an event while `current` was not known */
    Time confirmed;     /* when `current` was last seen there */
    Time whole_since;   /* no switch can have been missed since; TIME_MAX if one may have */
    Time lost_until;    /* the latest end of its losses */
    Time last_event;
    uint32_t waiting;
    uint32_t queue_epoch;
    uint32_t timer; /* the SPAN_TIMER that is running, plus one */
    bool in_timer;
    uint32_t last_disk; /* whose request ended last */
    uint32_t last_loss; /* its index plus one */
    bool lost;          /* it has not switched since it lost events */
    bool offline;
    bool going_down;
    Time raised[SOFTIRQ_VECTORS]; /* or TIME_NONE */
    ModeStack modes;              /* of the idle thread, or of one not yet known */
} LiveCpu;

typedef struct {
    uint32_t active; /* on a disk: reads */
    uint32_t other;  /* CPUs it is raised on; on a disk: writes */
} LiveResource;

/* Maps a pair of numbers to a pair of numbers. */
typedef struct {
    uint64_t key[2];
    int64_t value[2];
} Pair;

struct Builder {
    Model *model;
    Arena *arena;
    EventStore *events;
    GHashTable *strings;      /* text to StringId */
    GHashTable *classes;      /* signature to class_id plus one */
    GArray *bindings;         /* Binding, by class */
    GArray *threads;          /* LiveThread */
    GArray *cpus;             /* LiveCpu */
    GArray *resources;        /* LiveResource */
    GArray *holes;            /* Range: when some CPU's events are missing; sorted and disjoint */
    GArray *early_losses;     /* Loss: given before the first event */
    GArray *images;           /* see functions.c */
    GHashTable *tids;         /* to ThreadId */
    GHashTable *pids;         /* to process */
    GHashTable *resource_ids; /* these five hold Pair */
    GHashTable *function_ids;
    GHashTable *syscall_names;
    GHashTable *requests;
    GHashTable *timers;
    ThreadId recent_tids[1024];
    TimeSpec from;
    TimeSpec to;
    Time now;
    Time origin; /* of the trace, which a window may start after */
    Time stop;
    uint32_t queue_epoch;
    uint32_t lost_cpus;
    bool started;
    bool warming; /* before the window: tracks keep only their latest slice */
};

static inline LiveThread *live_thread(const Builder *builder, ThreadId id)
{
    return &g_array_index(builder->threads, LiveThread, id);
}

static inline LiveCpu *live_cpu(const Builder *builder, uint32_t cpu)
{
    return &g_array_index(builder->cpus, LiveCpu, cpu);
}

static inline LiveResource *live_resource(const Builder *builder, uint32_t id)
{
    return &g_array_index(builder->resources, LiveResource, id);
}

static inline void live_set_time(Builder *builder, Time time)
{
    builder->now = time;
    builder->warming = time < builder->model->start;
    builder->model->end = MAX(builder->model->end, time);
}

/* live.c: records. The Live* pointers above hold only until the next one is added. */

GHashTable *pairs_new(void);
Pair *pairs_find(GHashTable *pairs, uint64_t first, uint64_t second);
/* Finds it, or adds it with zeroes. */
Pair *pairs_get(GHashTable *pairs, uint64_t first, uint64_t second);

void live_append(Builder *builder, Track *track, Time time, uint32_t state, uint32_t detail);
/* As live_append(), unless the track already says so. */
void live_change(Builder *builder, Track *track, Time time, uint32_t state, uint32_t detail);
void live_add_cpu(Builder *builder, uint32_t cpu);
/* Found by number, or by name when the number is INDEX_NONE. */
uint32_t live_resource_id(Builder *builder, ResourceKind kind, uint32_t number, StringId name);
void live_resource_changed(Builder *builder, uint32_t id);
/* `function` needs its address or its name; the rest is filled in if it is new. */
uint32_t live_function_id(Builder *builder, Function function);
/* Returns its index plus one; 0 before the window. */
uint32_t live_add_span(Builder *builder, SpanKind kind, Span span);
void live_add_mark(Builder *builder, ThreadId id, MarkKind kind, ThreadId other, uint32_t value);
void live_anomaly(Builder *builder, AnomalyKind kind, uint32_t cpu);

/* identity.c: which thread a tid means. */

/* The tid's latest owner, alive or not; THREAD_NONE if it has had none. */
ThreadId identity_find(Builder *builder, int32_t tid);
/* Its living owner, which is taken to exist from before the trace if it is new. */
ThreadId identity_get(Builder *builder, int32_t tid);
/* The thread that an event on this CPU calls `tid`. */
ThreadId identity_on_cpu(Builder *builder, uint32_t cpu, int32_t tid);
/* A thread that is born now. */
ThreadId identity_create(Builder *builder, int32_t tid);
void identity_swap_tids(Builder *builder, ThreadId caller, ThreadId leader);
void identity_set_tid(Builder *builder, ThreadId id, int32_t tid);
void identity_set_pid(Builder *builder, ThreadId id, int32_t pid);
void identity_set_name(Builder *builder, ThreadId id, StringId name);

/* states.c: who is in which state, and where. */

/* `switched_out` says that a context switch is what ended its run. */
void state_set(Builder *builder, ThreadId id, ThreadState state, uint32_t detail,
               bool switched_out);
/* Takes back the thread's present state, from its start. */
void state_revise(Builder *builder, ThreadId id, ThreadState state, uint32_t detail);
void state_set_place(Builder *builder, ThreadId id, uint32_t cpu);
void state_set_priority(Builder *builder, ThreadId id, int priority, bool boosted);
void state_end_life(Builder *builder, ThreadId id);
/* Ends its present state where the trace first has a hole. After the last hole it is in `proven`:
 * the state that the event at hand shows it to have been in, or STATE_UNKNOWN. */
void state_mind_holes(Builder *builder, ThreadId id, ThreadState proven);
/* The CPU and the thread on it are unknown from `time`. */
void state_lose_cpu(Builder *builder, uint32_t cpu, Time time);
/* Learns that this thread, or the idle one, is on the CPU. */
void state_claim_cpu(Builder *builder, uint32_t cpu, ThreadId id);
/* Whoever has claimed the CPU leaves it to `next`, which may be THREAD_NONE. */
void state_switch(Builder *builder, uint32_t cpu, TaskState left, ThreadId next);
/* A switch of which only the incoming side is recorded. */
void state_switch_in(Builder *builder, uint32_t cpu, ThreadId id);

/* wakeups.c */

typedef enum { STEP_WAKING, STEP_WAKEUP, STEP_FORK } WakeStep;

void wake_thread(Builder *builder, const Event *event, ThreadId id, WakeStep step);
/* Makes it runnable by the wake-up that is under way. */
void wake_take_effect(Builder *builder, ThreadId id, bool switched_out);

static inline bool wake_is_unproven(const LiveThread *live)
{
    return live->state == STATE_WOKEN && live->woken_blindly;
}

/* A thread that was taken to be woken turns out to have been on a CPU all along. */
void wake_found_running(Builder *builder, ThreadId id);

/* modes.c: the stack of system calls, traps and interrupts. */

ModeStack *mode_stack(const Builder *builder, uint32_t cpu);
void mode_enter(Builder *builder, const Event *event, Mode mode, uint32_t subject);
/* `subject` may be INDEX_NONE, for whichever is innermost. */
void mode_leave(Builder *builder, const Event *event, Mode mode, uint32_t subject);
/* Around a switch: what cannot stay with a thread is dropped, and the next one's is shown. */
void mode_suspend(Builder *builder, uint32_t cpu);
void mode_resume(Builder *builder, uint32_t cpu);
/* The thread that has turned out to be on the CPU takes over what was entered there. */
void mode_adopt(Builder *builder, uint32_t cpu, ThreadId id);
void mode_forget(Builder *builder, uint32_t cpu, Time time);
void mode_forget_thread(Builder *builder, ThreadId id, Time time);

/* losses.c and functions.c */

void loss_apply(Builder *builder, Loss loss);
/* From the first to the last hole between `since` and now; `from` is TIME_NONE without any. */
Range loss_holes_since(const Builder *builder, Time since);
void functions_unwind(Builder *builder, ThreadId id, uint32_t depth, Use state);
GArray *functions_images_new(void);
