"""Sound CTF traces, against the kernel's counters and babeltrace2's text."""

import collections
import re
import shutil
import subprocess
import unittest

from common import TRACES, Case, truth
from simulated import simulate

FAULTS = TRACES / "faults/lttng"
ROTATED = TRACES / "defaults/lttng-rotated"
LINE = re.compile(r"\[(\d+)\] \S+ (\S+): \{ cpu_id = (\d+) \}(.*)")


def babeltrace(trace):
    """Each event as (time, name, CPU, its numeric fields)."""
    text = subprocess.run(["babeltrace2", "--clock-cycles", "--no-delta", trace], check=True,
                          capture_output=True).stdout.decode(errors="replace")
    for time, name, cpu, rest in LINE.findall(text):
        fields = {k: int(v) for k, v in re.findall(r"(\w+) = (-?\d+)\b", rest)}
        yield int(time), name, int(cpu), fields


def runs_and_waits(trace):
    """The length of every run and of every wait for a CPU, by tid."""
    runs, waits = collections.defaultdict(list), collections.defaultdict(list)
    running, runnable, being_woken = {}, {}, set()
    for time, name, _, fields in babeltrace(trace):
        tid = fields.get("tid")
        if name == "sched_wakeup":
            being_woken.discard(tid)
        elif name in ("sched_waking", "sched_wakeup_new"):
            if tid in running:
                being_woken.add(tid)
            else:
                runnable.setdefault(tid, time)
        elif name == "sched_switch":
            left, came = fields["prev_tid"], fields["next_tid"]
            if left in running:
                runs[left].append(time - running.pop(left))
            if fields["prev_state"] in (0, 256) or left in being_woken:
                runnable[left] = time
            being_woken.discard(left)
            if came in runnable:
                waits[came].append(time - runnable.pop(came))
            running[came] = time
    return runs, waits


class Recorded(Case):
    def threads(self, *paths):
        return {row["tid"]: row for row in self.report("threads", *paths)}

    def test_counts(self):
        for trace, events, lost in (("faults/lttng", 7641, 0), ("lossy/lttng", 7344, 24788),
                                    ("defaults/lttng-all", 32556, 0),
                                    ("defaults/lttng-rotated", 8668, 0)):
            with self.subTest(trace):
                summary = self.report("summary", TRACES / trace)
                self.assertEqual(
                    [summary[key] for key in ("format", "events", "lost_events", "cpus")],
                    ["ctf", events, lost, 4])
                # In lossy/, this shows that every loss is placed where it was.
                self.assertEqual(summary["inconsistencies"], 0)

    def test_switches_equal_the_kernels_counters(self):
        threads = self.threads(FAULTS)
        for tid, counters in truth("faults").items():
            for key in ("pid", "voluntary", "involuntary"):
                self.assertEqual(threads[tid][key], counters[key], (tid, key))

    def test_lifetimes(self):
        rows = self.report("threads", TRACES / "lifecycle/lttng")
        self.assertEqual(sorted(row["name"] for row in rows if row["tid"] == 308),
                         ["first-owner", "second-owner"])
        threads = {row["tid"]: row for row in rows}
        self.assertAlmostEqual(threads[312]["stopped_ns"], 50e6, delta=10e6)
        self.assertGreater(threads[313]["zombie_ns"], 10e6)

    @unittest.skipUnless(shutil.which("babeltrace2"), "needs babeltrace2")
    def test_times_equal_sums_from_babeltrace(self):
        threads = self.threads(FAULTS)
        runs, waits = runs_and_waits(FAULTS)
        self.assertEqual((sum(runs[254]), sum(waits[254]), max(waits[254])),
                         (13045435, 124342276, 121514803))
        for tid in truth("faults"):
            self.assertEqual(
                [threads[tid][key] for key in ("running_ns", "runnable_ns", "max_runnable_ns")],
                [sum(runs[tid]), sum(waits[tid]), max(waits[tid])], tid)

    @unittest.skipUnless(shutil.which("babeltrace2"), "needs babeltrace2")
    def test_events_equal_babeltraces_with_several_readers(self):
        trace = simulate(self.folder / "trace", events=40000, cpus=5)
        ours = [(row["time_ns"], row["event"], row["cpu"],
                 {k: int(v) for k, v in re.findall(r"(\w+)=(-?\d+)\b", row["fields"])})
                for row in self.report("events", trace)]
        self.assertEqual(len(ours), 40000)
        self.assertTrue(ours == list(babeltrace(trace)))

    def test_prev_state_as_an_enum_changes_nothing(self):
        for report in ("threads", "cpus", "events"):
            self.assertTrue(self.report(report, FAULTS) ==
                            self.report(report, TRACES / "faults/lttng-enum-state"), report)

    def test_any_path_to_a_trace_works(self):
        expected = self.report("summary", FAULTS)
        for paths in (["kernel"], ["kernel/metadata"], ["kernel/k_2"], ["kernel", "kernel"],
                      ["kernel", "."], ["kernel/index/.."]):
            self.assertEqual(self.report("summary", *(f"{FAULTS}/{path}" for path in paths)),
                             expected, paths)

    def test_chunks_in_any_order_are_one_trace(self):
        chunks = sorted(ROTATED.glob("archives/*"), reverse=True)
        self.assertEqual(self.threads(*chunks), self.threads(ROTATED))
        self.assertEqual(sum(self.report("summary", chunk)["events"] for chunk in chunks), 8668)

    def test_kernel_and_user_space_share_a_clock(self):
        events = self.report("events", TRACES / "calls/lttng")
        on_cpu, entries = {}, 0
        for row in events:
            if row["event"] == "sched_switch":
                on_cpu[row["cpu"]] = int(re.search(r"next_tid=(\d+)", row["fields"])[1])
            elif row["event"].endswith(":func_entry"):
                self.assertEqual(row["tid"], on_cpu[row["cpu"]])
                entries += 1
        self.assertEqual(entries, 61)

    def test_traces_of_different_boots_are_refused(self):
        result = self.run_program(FAULTS, TRACES / "lossy/lttng", status=1)
        self.assertIn("separate recordings", result.stderr)

    def test_two_tracers_of_one_run_are_not_added_up(self):
        for other, format_name in ("perf.data",) * 2, ("trace.dat",) * 2, ("ftrace.txt", "text"):
            self.require(format_name)
            result = self.run_program(TRACES / "faults/lttng", TRACES / "faults" / other, status=1)
            self.assertIn("separate recordings", result.stderr)

    def test_a_cpu_that_falls_silent_is_not_called_busy(self):
        cpus = self.report("cpus", TRACES / "hotplug/lttng")
        self.assertGreater(cpus[3]["unknown_ns"], 500e6)

    def test_an_overwritten_start_is_a_loss(self):
        trace = simulate(self.folder / "trace", events=5000, packet=4)
        shutil.rmtree(trace / "index")
        stream = trace / "channel0_1"
        stream.write_bytes(stream.read_bytes()[3 * 4096:])
        summary = self.report("summary", trace)
        self.assertEqual((summary["uncounted_losses"], summary["inconsistencies"]), (1, 0))
        self.assertEqual([cpu["unknown_ns"] > 1e6 for cpu in self.report("cpus", trace)],
                         [False, True, False, False])


if __name__ == "__main__":
    unittest.main()
