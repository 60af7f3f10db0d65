"""Counts the bytes that the viewer sends through ssh at 200x50: idle, per cursor step, per zoom.

It starts an sshd of its own on 127.0.0.1, with keys that last as long as the run. The bytes are
those of the terminal's stream, before ssh adds its framing or compresses anything.
"""

import argparse
import contextlib
import fcntl
import getpass
import os
import pty
import select
import shlex
import shutil
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from pathlib import Path

STEP_LIMIT = 2000
ZOOM_LIMIT = 30_000
QUIET_SECONDS = 0.15


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def server(folder: Path) -> Iterator[list[str]]:
    """Gives the ssh command that logs in to it."""
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name],
                       check=True)
    port = free_port()
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\n"
        f"AuthorizedKeysFile {folder}/user.pub\nAuthenticationMethods publickey\n"
        "StrictModes no\nDisableForwarding yes\n")
    # Run by root, sshd wants the empty folder that its service makes at boot.
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
    program = shutil.which("sshd") or "/usr/sbin/sshd"
    with subprocess.Popen([program, "-D", "-e", "-f", folder / "sshd_config"],
                          stderr=subprocess.PIPE, text=True) as sshd:
        try:
            assert sshd.stderr
            if "listening" not in (first := sshd.stderr.readline()):
                sys.exit(f"sshd did not start: {first.strip()}")
            yield ["ssh", "-F", "none", "-tt", "-p", str(port), "-i", str(folder / "user"),
                   "-o", "IdentitiesOnly=yes", "-o", "IdentityAgent=none", "-o", "BatchMode=yes",
                   "-o", f"UserKnownHostsFile={folder}/known", f"{getpass.getuser()}@127.0.0.1"]
        finally:
            sshd.terminate()


def receive(terminal: int, patience: float) -> bytes:
    """Waits this long for something, and then reads until the line falls quiet."""
    data = b""
    while select.select([terminal], [], [], QUIET_SECONDS if data else patience)[0]:
        try:
            data += os.read(terminal, 1 << 16)
        except OSError:
            sys.exit(f"the connection ended: {data[-300:]!r}")
    return data


def press(terminal: int, keys: bytes) -> int:
    os.write(terminal, keys)
    return len(receive(terminal, 1))


def show(what: str, sizes: list[int], limit: int) -> bool:
    holds = max(sizes) <= limit
    print(f"  {what:<28}median {statistics.median(sizes):6.0f}, most {max(sizes):6} bytes  "
          f"<= {limit:<6} {'ok' if holds else 'MISS'}", flush=True)
    return holds


def hold(terminal: int, keys: bytes, seconds: float) -> None:
    """Repeats the keys 30 times a second, as a keyboard does."""
    received, presses = 0, int(30 * seconds)
    for i in range(presses):
        os.write(terminal, keys[i % len(keys):][:1])
        time.sleep(1 / 30)
        while select.select([terminal], [], [], 0)[0]:
            received += len(os.read(terminal, 1 << 16))
    released = last = time.perf_counter()
    while select.select([terminal], [], [], 1)[0]:
        received += len(os.read(terminal, 1 << 16))
        last = time.perf_counter()
    print(f"  {'zoom keys held':<28}{received / seconds:.0f} bytes a second, "
          f"still {1000 * (last - released):.0f} ms after the last")


def measure(terminal: int) -> bool:
    shown = b""
    while b"loaded" not in shown:
        shown += receive(terminal, 60)
    press(terminal, b":unbookmark loaded\r" + b"j" * 12)
    idle = len(receive(terminal, 3))
    zooms, steps, rows = [], [], []
    for key in b"w" * 12 + b"s" * 12:
        zooms.append(press(terminal, bytes([key])))
        steps += [press(terminal, step) for step in (b"l", b"h")]
        rows += [press(terminal, step) for step in (b"j", b"k")]
    results = [show("idle for 3 s", [idle], 0), show("cursor left or right", steps, STEP_LIMIT),
               show("zoom", zooms, ZOOM_LIMIT)]
    # This also recolours the selected thread's slices on every CPU's row.
    print(f"  {'another row selected':<28}median {statistics.median(rows):6.0f}, "
          f"most {max(rows):6} bytes")
    hold(terminal, b"w" * 10 + b"s" * 10, 2)
    return all(results)


def measure_trace(ssh: list[str], command: list[str]) -> bool:
    terminal, other_end = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
    with subprocess.Popen([*ssh, shlex.join(command)], stdin=other_end, stdout=other_end,
                          stderr=other_end, env={**os.environ, "TERM": "xterm-256color"},
                          start_new_session=True) as client:
        os.close(other_end)
        try:
            return measure(terminal)
        finally:
            client.terminate()
            os.close(terminal)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(), help="where schedview was built")
    parser.add_argument("traces", nargs="*", type=Path, help="to measure after the demo")
    options = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as folder, server(Path(folder)) as ssh:
        command = ["env", "LC_ALL=C.UTF-8", f"XDG_CONFIG_HOME={folder}",
                   str(options.build.resolve() / "schedview"), "--no-cache", "-c", "bookmark loaded"]
        for trace in ["--demo", *(str(path.resolve()) for path in options.traces)]:
            print(f"{trace}:", flush=True)
            results.append(measure_trace(ssh, [*command, trace]))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
