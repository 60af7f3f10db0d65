"""Standard input, pipes, folders, compressed files and archives."""

import gzip
import io
import lzma
import os
import shutil
import tarfile
import threading
import unittest
import zipfile

from common import TRACES, Case

TEXT = TRACES / "hotplug/ftrace.txt"
CTF = TRACES / "hotplug/lttng"


class Inputs(Case):
    def tearDown(self):
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def threads(self, path, **options):
        return self.run_program("--report", "threads", "--format", "csv", path, **options)

    def refusal(self, *paths, **options):
        return self.run_program("--report", "summary", *paths, status=1, **options).stderr

    def save(self, name, data):
        (self.folder / name).write_bytes(data)
        return self.folder / name


class Plain(Inputs):
    def test_standard_input(self):
        self.assertEqual(self.threads("-", input=TEXT.read_bytes()).stdout, self.threads(TEXT).stdout)

    def test_a_binary_format_on_standard_input(self):
        self.require("perf.data")
        path = TRACES / "defaults/perf-pipe.data"
        self.assertEqual(self.threads("-", input=path.read_bytes()).stdout, self.threads(path).stdout)

    def test_a_named_pipe(self):
        os.mkfifo(self.folder / "pipe")
        threading.Thread(target=self.save, args=("pipe", TEXT.read_bytes()), daemon=True).start()
        self.assertEqual(self.threads(self.folder / "pipe").stdout, self.threads(TEXT).stdout)

    def test_input_that_is_no_trace(self):
        self.assertIn("standard input: the file is empty", self.refusal("-", input=b""))
        self.assertIn("standard input: not a trace", self.refusal("-", input=b"hello\n"))
        self.assertIn("/dev/zero: not a trace", self.refusal("/dev/zero"))

    def test_a_folder_with_one_trace_or_several(self):
        inner = self.folder / "outer/inner"
        inner.mkdir(parents=True)
        (inner / "README").write_text("notes\n")
        self.assertIn("no trace in this folder", self.refusal(inner))
        shutil.copy(TEXT, inner / "a.txt")
        self.assertEqual(self.threads(inner.parent).stdout, self.threads(TEXT).stdout)
        shutil.copy(TEXT, inner / "b.txt")
        self.assertIn("2 traces are here; name one: a.txt, b.txt", self.refusal(inner))
        self.assertIn("separate recordings", self.refusal(inner / "a.txt", inner / "b.txt"))


class Packed(Inputs):
    def setUp(self):
        super().setUp()
        self.require("archives")

    def tar(self, *entries):
        """Each entry is a name and either its bytes, or a tar type and a link's target."""
        with tarfile.open(self.folder / "a.tar", "w") as archive:
            for name, content in entries:
                info = tarfile.TarInfo(str(name))
                if isinstance(content, bytes):
                    info.size = len(content)
                    archive.addfile(info, io.BytesIO(content))
                else:
                    info.type, info.linkname = content[0], str(content[1])
                    archive.addfile(info)
        return self.folder / "a.tar"

    def test_compressed_files(self):
        expected = self.threads(TEXT).stdout
        text = TEXT.read_bytes()
        # A zstd frame with a 1 MiB window, of blocks that are stored as they are.
        blocks = [text[i:i + 65536] for i in range(0, len(text), 65536)] + [b""]
        zstd = b"\x28\xb5\x2f\xfd\x00\x50" + b"".join(
            (len(block) << 3 | (not block)).to_bytes(3, "little") + block for block in blocks)
        for data in (gzip.compress(text), lzma.compress(text, preset=0), zstd):
            self.assertEqual(self.threads(self.save("packed", data)).stdout, expected)
            self.assertEqual(self.threads("-", input=data).stdout, expected)

    def test_archives_of_a_trace_folder(self):
        expected = self.threads(CTF).stdout
        for kind in ("tar", "gztar", "zip"):
            path = shutil.make_archive(self.folder / "a", kind, CTF.parent, CTF.name)
            self.assertEqual(self.threads(path).stdout, expected)

    def test_nothing_is_written_outside(self):
        outside = self.folder / "outside"
        outside.mkdir()
        victim = self.save("victim", b"intact")
        result = self.threads(self.tar(
            ("../../../outside/climbed", b"x"), (outside / "absolute", b"x"),
            ("link", (tarfile.SYMTYPE, outside)), ("link/through", b"x"),
            ("hard", (tarfile.LNKTYPE, victim)), ("hard", b"x"),
            ("fifo", (tarfile.FIFOTYPE, "")), ("trace", TEXT.read_bytes())))
        self.assertIn("left out, such as ../../../outside/climbed", result.stderr)
        self.assertEqual(result.stdout, self.threads(TEXT).stdout)
        self.assertEqual(list(outside.iterdir()), [])
        self.assertEqual(victim.read_bytes(), b"intact")

    def test_a_cut_file_keeps_what_came_out(self):
        whole = self.report("summary", TEXT)["events"]
        with zipfile.ZipFile(self.folder / "a.zip", "w", zipfile.ZIP_STORED) as archive:
            archive.write(TEXT, "trace")
        for data in (gzip.compress(TEXT.read_bytes()), lzma.compress(TEXT.read_bytes(), preset=0),
                     self.tar(("trace", TEXT.read_bytes())).read_bytes(),
                     (self.folder / "a.zip").read_bytes()):
            path = self.save("cut", data[:len(data) * 3 // 4])
            self.assertIn(f"{path}: only a part could be unpacked", self.threads(path).stderr)
            self.assertTrue(whole / 2 < self.report("summary", path)["events"] < whole)

    def test_messages_name_the_users_file(self):
        entries = [(path.relative_to(CTF), path.read_bytes())
                   for path in sorted(CTF.rglob("*")) if path.is_file()]
        path = self.tar(*((name, data[:-100] if name.name == "k_0" else data)
                          for name, data in entries))
        warnings = self.threads(path).stderr
        self.assertIn(f"{path}/kernel/k_0", warnings)
        self.assertNotIn(self.env["TMPDIR"], warnings)
        path = self.save("a.gz", gzip.compress(b"hello\n"))
        self.assertIn(f"{path}: not a trace", self.refusal(path))

    def test_limits(self):
        info = tarfile.TarInfo("huge")
        info.size = 1 << 32
        self.assertIn("expands to more than", self.refusal(self.save("huge.tar", info.tobuf() * 4)))
        folder = tarfile.TarInfo("d")
        folder.type = tarfile.DIRTYPE
        many = gzip.compress(folder.tobuf() * 1000) * 101
        self.assertIn("more than 100000 entries", self.refusal(self.save("many.tgz", many)))
        nested = self.tar(("inner.gz", gzip.compress(TEXT.read_bytes())))
        self.assertIn("an archive inside an archive", self.refusal(nested))


if __name__ == "__main__":
    unittest.main()
