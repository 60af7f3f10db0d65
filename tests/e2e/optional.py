"""What --version names works, and for what it does not name the missing library is named."""

import unittest

from common import SOURCE, TRACES, Case


class OptionalLibraries(Case):
    def check(self, feature, library, *arguments):
        if feature in self.run_program("--version").stdout:
            self.run_program(*arguments)
        else:
            self.assertRegex(self.run_program(*arguments, status=1).stderr,
                             f"built without {library}")

    def test_perf_data(self):
        self.check("perf.data", "libtraceevent", TRACES / "realtime" / "perf.data")

    def test_compressed_perf_data(self):
        self.check("perf -z", "lib(zstd|traceevent)",
                   TRACES / "defaults" / "perf-zstd-callchains.data")

    def test_trace_dat(self):
        self.check("trace.dat", "libtracecmd", TRACES / "variants" / "markers-v6.dat")

    def test_archives(self):
        self.check("archives", "libarchive", SOURCE / "tests" / "traces" / "hotplug.tar.xz")

    def test_png(self):
        self.check("png", "Cairo", "--demo", "--screenshot", self.folder / "screen.png")


if __name__ == "__main__":
    unittest.main()
