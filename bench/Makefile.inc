# make bench [BENCH_TRACES=FOLDER] [BENCH_ROWS='ctf cache'] [BENCH_RUNS=5]; see bench/bench.py.
BENCH_TRACES = bench-traces
BENCH_ROWS =
BENCH_RUNS = 5

bench: all-am tests/sim/simulate
	python3 -B $(srcdir)/bench/bench.py --build . --traces '$(BENCH_TRACES)' \
		--runs $(BENCH_RUNS) $(BENCH_ROWS)

EXTRA_DIST += bench/bench.py bench/measure.py
