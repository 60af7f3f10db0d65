# Tests and benchmarks of the viewer: in a terminal, from scripts, and under random input.
