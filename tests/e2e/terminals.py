"""Two ways to sit at the viewer: tmux, to see its screen, and a bare pty, to see its bytes."""

import fcntl
import os
import pty
import re
import select
import shlex
import struct
import subprocess
import termios
import time
import unicodedata
from pathlib import Path

PATIENCE = 30


def wait_for(condition, describe=lambda: ""):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain:\n{describe()}")
        time.sleep(0.01)
    return result


def state_of(pid):
    """The letter that ps would show; empty once the process is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except OSError:
        return ""


def children_of(pid):
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            if int(path.read_text(errors="replace").rpartition(") ")[2].split()[1]) == pid:
                found.append(int(path.parent.name))
        except OSError:
            continue
    return found


def width(text):
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def apply_sgr(style, parameters):
    codes = iter(int(code or 0) for code in parameters.split(";"))
    for code in codes:
        if code == 0:
            style.clear()
        elif code in (38, 48):
            style[code] = tuple(next(codes) for _ in range(1 if next(codes) == 5 else 3))
        elif code in (39, 49):
            style.pop(code - 1, None)
        elif code >= 30:
            style[38 if code // 10 in (3, 9) else 48] = (code % 10 + 8 * (code >= 90),)
        else:
            style[code] = True


def cells(text):
    """Lines of (character, style) from text with colours. A style is keyed by its SGR codes."""
    style, lines = {}, [[]]
    for parameters, letter in re.findall(r"\x1b\[([\d;]*)m|(.)", text, re.S):
        if not letter:
            apply_sgr(style, parameters)
        elif letter == "\n":
            lines.append([])
        elif letter == " " and not {4, 7} & style.keys():
            lines[-1].append((" ", {48: style[48]} if 48 in style else {}))
        elif letter not in "\x0e\x0f":
            lines[-1].append((letter, dict(style)))
    for line in lines:
        while line and line[-1][0] == " ":
            line.pop()
    return lines


class Tmux:
    """A server of its own, whose one pane runs a shell command and then stays."""

    def __init__(self, case, command, size=(120, 40)):
        self.socket = case.folder / f"tmux-{time.monotonic_ns()}"
        self.env = case.env
        config = case.folder / "tmux.conf"
        config.write_text("set -g status off\nset -g default-shell /bin/sh\n"
                          "set -g set-clipboard on\n")
        script = command if isinstance(command, str) else shlex.join(map(str, command))
        self.tmux("-f", config, "new-session", "-d", "-c", case.folder, "-x", size[0], "-y", size[1],
                  f'{script}; echo "status $?"; exec cat')
        case.addCleanup(self.tmux, "kill-server")

    def tmux(self, *arguments):
        return subprocess.run(["tmux", "-u", "-S", self.socket, *map(str, arguments)], env=self.env,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True,
                              timeout=PATIENCE).stdout.decode()

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def send(self, text):
        data = text.encode() if isinstance(text, str) else text
        self.tmux("send-keys", "-H", *(f"{byte:02x}" for byte in data))

    def text(self):
        return self.tmux("capture-pane", "-p")

    def cells(self):
        return cells(self.tmux("capture-pane", "-p", "-e"))

    def until(self, condition):
        """Returns the first screen of which the condition holds."""
        return wait_for(lambda: condition(text := self.text()) and text, self.text)

    def shows(self, pattern):
        return self.until(lambda text: re.search(pattern, text, re.M))

    def place_of(self, pattern):
        """The column and the line, from 1, where the pattern first appears."""
        text = self.shows(pattern)
        *above, left = text[:re.search(pattern, text, re.M).start()].split("\n")
        return width(left) + 1, len(above) + 1


class Pty:
    """The program as the leader of a session, with `ahead` typed before it starts."""

    def __init__(self, case, command, ahead=b"", stdin=None, **variables):
        self.master, self.slave = pty.openpty()
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
        self.modes = termios.tcgetattr(self.slave)
        self.output = b""
        os.write(self.master, ahead)
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=self.slave if stdin is None else stdin,
            stdout=self.slave, stderr=self.slave, cwd=case.folder, start_new_session=True,
            env={**case.env, "TERM": "xterm-256color", **variables},
            preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0))
        case.addCleanup(self.close)

    def hang_up(self):
        if self.master >= 0:
            os.close(self.master)
        self.master = -1

    def close(self):
        self.process.kill()
        self.process.wait()
        self.hang_up()
        os.close(self.slave)

    def read(self):
        while self.master >= 0 and select.select([self.master], [], [], 0)[0]:
            self.output += os.read(self.master, 1 << 16)
        return self.output

    def send(self, data):
        """Forgets what has been received so far."""
        self.read()
        self.output = b""
        os.write(self.master, data)

    def receives(self, pattern):
        return wait_for(lambda: re.search(pattern, self.read(), re.S), lambda: self.output[-2000:])

    def ends(self):
        wait_for(lambda: (self.read(), self.process.poll())[1] is not None,
                 lambda: self.output[-2000:])
        self.read()
        return self.process.returncode
