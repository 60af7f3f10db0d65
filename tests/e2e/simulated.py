"""Makes traces with the simulator."""

import os
import subprocess


def simulate(folder, **options):
    """Writes a CTF trace into a new folder. The options are those of tests/sim/simulate."""
    subprocess.run([f"{os.environ['TEST_BUILD']}/tests/sim/simulate", folder,
                    *(f"--{name}={value}" for name, value in options.items())], check=True)
    return folder
