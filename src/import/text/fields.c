#include "import/text/fields.h"

/* In a pattern, {field:type} is a value; after "field=", {type} is enough. {field:1} is a constant
 * that takes no text. A final "..." allows more pairs. */
typedef enum {
    TYPE_SIGNED = 'd',
    TYPE_UNSIGNED = 'u',
    TYPE_HEX = 'x',
    TYPE_RESULT = 'r', /* signed, but printed in hex */
    TYPE_DEVICE = 'm', /* major,minor */
    TYPE_WORD = 'w',
    TYPE_LETTERS = 'l', /* a word, and a state from the plugin's table */
    TYPE_NAME = 'n',    /* of a task */
    TYPE_TEXT = 's',
    TYPE_FALSE = '0',
    TYPE_TRUE = '1',
    TYPE_END = '$',
    TYPE_PAIRS = '.',
} Type;

typedef struct {
    const char *events; /* globs, separated by spaces */
    const char *pattern;
    const char *event;
} Pattern;

#define WAKE_UPS "sched_waking sched_wakeup sched_wakeup_new"
#define PREV "prev_comm={n} prev_pid={d} prev_prio={d} prev_state="
#define NEXT "next_comm={n} next_pid={d} next_prio={d}..."
#define REQUESTS "block_rq_issue block_rq_insert"
#define SECTORS " ({cmd:s}) {sector:u} + {nr_sector:u} "
#define SWITCH_RECORDS "PERF_RECORD_SWITCH PERF_RECORD_SWITCH_CPU_WIDE"
#define OTHER_TASK " pid/tid:{other_pid:d}/{other_tid:d}"
#define FAMILY "{pid:d}:{tid:d}):({ppid:d}:{ptid:d})"

static const Pattern patterns[] = {
    {"sched_switch", PREV "{w} ==> " NEXT},
    {"sched_switch", "{prev_comm:n}:{prev_pid:d} [{prev_prio:d}] {prev_state:l} ==> "
                     "{next_comm:n}:{next_pid:d} [{next_prio:d}]"},
    {"sched_switch", PREV "{d} " NEXT},
    {WAKE_UPS, "comm={n} pid={d} prio={d} target_cpu={d}..."},
    {WAKE_UPS, "{comm:n}:{pid:d} [{prio:d}] CPU:{target_cpu:d}"},
    {WAKE_UPS, "{comm:n}:{pid:d} [{prio:d}] success={d} CPU:{target_cpu:d}"},
    {WAKE_UPS, "{comm:n}:{pid:d} [{prio:d}]<CANT FIND FIELD success> CPU:{target_cpu:d}"},
    {"sched_migrate_task", "comm={n} pid={d} prio={d} orig_cpu={d} dest_cpu={d}..."},
    {"sched_stat_runtime", "comm={n} pid={d} runtime={u} [ns] vruntime={u} [ns]"},
    {"sched_process_fork", "comm={parent_comm:n} pid={parent_pid:d} child_comm={n} child_pid={d}"},
    {WAKE_UPS " sched_stat_* sched_process_exit sched_process_free sched_process_wait "
              "sched_wait_task sched_pi_setprio sched_kthread_stop",
     "comm={n} pid={d}..."},
    {"sched_process_exec", "filename={s} pid={d} old_pid={d}"},
    {"task_newtask", "pid={d} comm={n} clone_flags={x} oom_score_adj={d}"},
    {"task_rename", "pid={d} oldcomm={n} newcomm={n} oom_score_adj={d}"},
    {"task_rename", "oldcomm={n} newcomm={n} oom_score_adj={d}"},
    {"signal_generate", "sig={d} errno={d} code={d} comm={n} pid={d}..."},

    {"sys_enter", "NR {id:d} ({arg0:x}, {arg1:x}, {arg2:x}, {arg3:x}, {arg4:x}, {arg5:x})"},
    {"sys_exit", "NR {id:d} = {ret:d}"},
    {"sys_exit_*", "{ret:r}"},
    {"irq_handler_entry", "irq={d} name={s}"},
    {"softirq_raise softirq_entry softirq_exit", "vec={u} [action={w}]"},
    {"ipi_entry ipi_exit", "({reason:s})"},
    {"hrtimer_start", "hrtimer={x} function={s}/0x0 expires={d}..."},
    {"hrtimer_start", "hrtimer={x} function={w} expires={d}..."},
    {"hrtimer_expire_entry", "hrtimer={x} now={d} function={s}/0x0"},
    {"hrtimer_expire_entry", "hrtimer={x} function={w} now={d}"},
    {"hrtimer_*", "hrtimer={x}..."},
    {REQUESTS, "{dev:m} {rwbs:w} {bytes:u}" SECTORS "[{comm:n}]"},
    {REQUESTS, "{dev:m} {rwbs:w} {bytes:u}" SECTORS "{ioprio:w} [{comm:n}]"},
    {"block_rq_complete", "{dev:m} {rwbs:w}" SECTORS "[{error:d}]"},
    {"block_rq_complete", "{dev:m} {rwbs:w}" SECTORS "{ioprio:w} [{error:d}]"},
    {"cpuhp_enter cpuhp_multi_enter", "cpu: {cpu:u} target: {target:d} step: {idx:d} ({fun:s})"},
    {"cpuhp_exit", "cpu: {cpu:u}  state: {state:d} step: {idx:d} ret: {ret:d}"},

    {"tracing_mark_write 0", "{buf:s}", "tracing_mark_write"},
    {"print", "tracing_mark_write: {buf:s}", "tracing_mark_write"},
    {"print", "{buf:s}"},
    {"function", "{ip:w} <-{parent_ip:w}"},
    {"function", "{ip:s}"},
    {"funcgraph_entry funcgraph_exit", "{func:w}"},
    {"funcgraph_exit kernel_stack user_stack", ""},

    {SWITCH_RECORDS, "IN{out:0}{preempted:0}", "perf_switch"},
    {SWITCH_RECORDS, "OUT{out:1}{preempted:0}", "perf_switch"},
    {SWITCH_RECORDS, "OUT preempt{out:1}{preempted:1}", "perf_switch"},
    {SWITCH_RECORDS, "IN{out:0}{preempted:0}           prev" OTHER_TASK, "perf_switch"},
    {SWITCH_RECORDS, "OUT{out:1}{preempted:0}          next" OTHER_TASK, "perf_switch"},
    {SWITCH_RECORDS, "OUT preempt{out:1}{preempted:1}  next" OTHER_TASK, "perf_switch"},
    {"PERF_RECORD_FORK", FAMILY, "perf_fork"},
    {"PERF_RECORD_EXIT", FAMILY, "perf_exit"},
    {"PERF_RECORD_COMM", "exec: {comm:n}:{tgid:d}/{tid:d}", "perf_comm"},
    {"PERF_RECORD_COMM", "{comm:n}:{tgid:d}/{tid:d}", "perf_comm"},
};

/* Literal text, and the value that follows it. */
typedef struct {
    Scan before;
    Scan name;
    Type type;
} Step;

enum { MAX_STEPS = 10 };

struct Form {
    const char *event;
    uint32_t count;
    Step steps[MAX_STEPS];
};

static Form *form_new(const Pattern *pattern)
{
    Form *form = g_new0(Form, 1);
    form->event = pattern->event;
    Scan rest = scan_of(pattern->pattern);
    Step *step = form->steps;
    for (Scan inside; scan_until(&rest, "{", &step->before) && scan_until(&rest, "}", &inside);) {
        if (!scan_until(&inside, ":", &step->name)) {
            step->name = (Scan){step->before.end - 1, step->before.end - 1};
            while (step->name.at > step->before.at && !strchr(" [", step->name.at[-1]))
                step->name.at--;
        }
        step->type = (Type)*inside.at;
        step++;
        g_assert(step < form->steps + MAX_STEPS);
    }
    step->type = scan_suffix(&rest, "...") ? TYPE_PAIRS : TYPE_END;
    step->before = rest;
    form->count = (uint32_t)(step - form->steps);
    return form;
}

GPtrArray *forms_new(const char *event)
{
    GPtrArray *forms = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        for (Scan globs = scan_of(patterns[i].events); !scan_is_empty(globs); scan_spaces(&globs)) {
            Scan glob = scan_word(&globs);
            Scan name = scan_of(event);
            if (scan_suffix(&glob, "*") ? scan_prefix(&name, glob) : scan_equal(name, glob))
                g_ptr_array_add(forms, form_new(&patterns[i]));
        }
    return forms;
}

const char *form_event(const Form *form)
{
    return form->event;
}

uint32_t form_value_count(const Form *form)
{
    return form->count;
}

static bool take_device(Scan *text, uint64_t *device)
{
    enum { MINOR_BITS = 20 };
    uint64_t major;
    if (!scan_unsigned(text, &major) || !scan_literal(text, ",") || !scan_unsigned(text, device))
        return false;
    *device |= major << MINOR_BITS;
    return true;
}

static bool take_number(Type type, Scan *text, Value *value)
{
    value->kind = type == TYPE_HEX                             ? FIELD_HEX
                  : type == TYPE_SIGNED || type == TYPE_RESULT ? FIELD_SIGNED
                                                               : FIELD_UNSIGNED;
    if (type == TYPE_FALSE || type == TYPE_TRUE) {
        value->number = type == TYPE_TRUE;
        return true;
    }
    scan_spaces(text);
    return type == TYPE_SIGNED     ? scan_signed(text, &value->number)
           : type == TYPE_UNSIGNED ? scan_unsigned(text, &value->number)
           : type == TYPE_DEVICE   ? take_device(text, &value->number)
                                   : scan_hex(text, &value->number);
}

static bool match_from(const Form *form, uint32_t index, Scan text, Values *values);

/* Text takes as little as lets the rest of the line fit. A name's limit settles lines that could
 * be read in two ways; it has room for a cut character that an editor has replaced. */
static bool match_text(const Form *form, uint32_t index, Scan text, Values *values)
{
    enum { LONGEST_NAME = 17 };
    const Type type = form->steps[index].type;
    const Scan next = form->steps[index + 1].before;
    const char *last =
        type == TYPE_NAME && scan_length(text) > LONGEST_NAME ? text.at + LONGEST_NAME : text.end;
    const bool is_word = type == TYPE_WORD || type == TYPE_LETTERS;
    Value *value = &values->at[index];
    value->kind = FIELD_STRING;
    value->plugin_letters = type == TYPE_LETTERS;
    for (const char *end = text.at + is_word; end <= last; end++) {
        if (is_word && end[-1] == ' ')
            break;
        const bool may_end = end == text.end || (!scan_is_empty(next) && *end == *next.at);
        if (may_end && match_from(form, index + 1, (Scan){end, text.end}, values)) {
            value->text = (Scan){text.at, end};
            return true;
        }
    }
    return false;
}

static bool match_from(const Form *form, uint32_t index, Scan text, Values *values)
{
    for (;; index++) {
        const Step *step = &form->steps[index];
        if (!scan_prefix(&text, step->before))
            return false;
        values->at[index].name = step->name;
        switch (step->type) {
        case TYPE_END:
        case TYPE_PAIRS:
            values->count = index;
            return scan_is_empty(text) || (step->type == TYPE_PAIRS && scan_literal(&text, " ") &&
                                           fields_add_pairs(text, values));
        case TYPE_WORD:
        case TYPE_LETTERS:
        case TYPE_NAME:
        case TYPE_TEXT:
            return match_text(form, index, text, values);
        default:
            if (!take_number(step->type, &text, &values->at[index]))
                return false;
        }
    }
}

bool form_match(const Form *form, Scan text, Values *values)
{
    return match_from(form, 0, text, values);
}

static bool take_key(Scan *text, Scan *key)
{
    Scan rest = *text;
    *key = scan_identifier(&rest);
    if (scan_is_empty(*key) || scan_is_digit(*key->at) || !scan_literal(&rest, "="))
        return false;
    *text = rest;
    return true;
}

/* The kernel prints a pointer as 8 or 16 hex digits with no 0x. */
static bool looks_like_pointer(Scan text)
{
    const size_t length = scan_length(text);
    return (length == 8 || length == 16) && (*text.at == '0' || scan_starts_with(text, "ffff"));
}

static void read_value(Scan text, Value *value)
{
    scan_suffix(&text, ",");
    *value = (Value){value->name, FIELD_STRING, .text = text};
    if (scan_suffix(&(Scan){value->name.at, value->name.end}, "comm"))
        return;
    scan_suffix(&text, " [ns]");
    FieldKind kind = FIELD_STRING;
    if (scan_starts_with(text, "0x") || looks_like_pointer(text))
        kind = scan_hex(&text, &value->number) ? FIELD_HEX : kind;
    else if (scan_signed(&text, &value->number))
        kind = FIELD_SIGNED;
    else if (scan_unsigned(&text, &value->number))
        kind = FIELD_UNSIGNED;
    if (scan_is_empty(text))
        value->kind = kind;
}

bool fields_add_pairs(Scan text, Values *values)
{
    Scan key;
    if (!take_key(&text, &key))
        return false;
    for (bool more = true; more;) {
        Value *value = &values->at[values->count++];
        value->name = key;
        Scan written = {text.at, text.at};
        do {
            scan_word(&text);
            written.end = text.at;
            scan_spaces(&text);
            more = values->count < MAX_VALUES && take_key(&text, &key);
        } while (!more && !scan_is_empty(text));
        read_value(written, value);
    }
    return true;
}

bool fields_add_arguments(Scan text, Values *values)
{
    uint32_t count = values->count;
    for (; !scan_is_empty(text) && count < MAX_VALUES; scan_literal(&text, ", ")) {
        Value *value = &values->at[count++];
        value->name = scan_identifier(&text);
        value->kind = FIELD_HEX;
        if (!scan_literal(&text, ": ") || !scan_hex(&text, &value->number))
            return false;
    }
    values->count = count;
    return true;
}

void fields_add_text(const char *name, Scan text, Values *values)
{
    values->at[values->count++] = (Value){scan_of(name), FIELD_STRING, .text = text};
}
