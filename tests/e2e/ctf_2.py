"""The demo, converted to CTF 2 by babeltrace2 2.1 or later, gives what the original gives."""

import shutil
import subprocess
import unittest

from common import SOURCE, Case

DEMO = SOURCE / "data" / "demo"


class Converted(Case):
    @unittest.skipUnless(shutil.which("babeltrace2"), "needs babeltrace2")
    def test_every_report_is_the_same(self):
        self.require("CTF 2")
        converted = self.folder / "converted"
        subprocess.run(["babeltrace2", DEMO, "--component", "sink.ctf.fs", "--params",
                        f'path="{converted}",ctf-version="2",quiet=yes'], check=True)
        [metadata] = converted.rglob("metadata")
        self.assertTrue(metadata.read_bytes().startswith(b"\x1e"), "this is not CTF 2")

        for line in self.run_program("--list", "reports").stdout.splitlines():
            name = line.split("\t")[0]
            thread = ["--thread", "control"] if name.startswith("critical-path") else []
            with self.subTest(name):
                self.assertEqual(self.report(name, *thread, converted),
                                 self.report(name, *thread, DEMO))


if __name__ == "__main__":
    unittest.main()
