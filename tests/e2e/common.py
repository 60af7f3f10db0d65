"""What the end-to-end tests share. `make check` sets the environment that this reads."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = os.environ["SCHEDVIEW"]
TRACES = Path(os.environ["TEST_TRACES"])
SOURCE = Path(__file__).resolve().parents[2]


class Case(unittest.TestCase):
    """Gives each test a folder of its own, which also holds its cache and configuration."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "tmp").mkdir()
        dropped = ("LC_", "LANG", "NO_COLOR", "COLOR", "TMUX", "LINES", "COLUMNS")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(dropped)}
        self.env.update(LANG="C.UTF-8", TZ="UTC", TMPDIR=str(self.folder / "tmp"),
                        XDG_CACHE_HOME=str(self.folder / "cache"),
                        XDG_CONFIG_HOME=str(self.folder / "config"))

    def run_program(self, *arguments, status=0, **options):
        options.setdefault("env", self.env)
        result = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, timeout=120,
                                check=False, **options)
        result.stdout = result.stdout.decode()
        result.stderr = result.stderr.decode()
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def report(self, name, *arguments):
        return json.loads(self.run_program("--report", name, "--format", "json", *arguments).stdout)

    def screen(self, trace, commands="", size="120x40", *arguments):
        return self.run_program("--screenshot", "-", "--size", size, "-c", commands, *arguments,
                                trace).stdout

    def require(self, feature):
        """Skips the test in a build whose --version does not name this."""
        if feature not in self.run_program("--version").stdout:
            self.skipTest(f"built without {feature}")


def truth(scenario):
    """The kernel's own counters for a scenario's threads, by tid."""
    header, *rows = (line.split("\t") for line in
                     (TRACES / scenario / "truth.tsv").read_text().splitlines())
    return {int(row[0]): dict(zip(header[:-1], map(int, row))) for row in rows}
