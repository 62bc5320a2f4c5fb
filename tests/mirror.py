"""A local server that behaves as UD's download page, LINDAT and GitHub are said to."""

import hashlib
import io
import tarfile
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_ITEM = (
    "<li>Version {version} treebanks are archived at http://hdl.handle.net/11234/1-{version_id}."
    " 3 treebanks, released May 15.</li>"
)
_NEWEST = (
    "<li>Version {version} treebanks are available at\n"
    ' <a href="http://hdl.handle.net/11234/1-{version_id}">LINDAT</a>.</li>'
)


def packed(folder, name=None):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        archive.add(folder, name or folder.name)
    return content.getvalue()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.server.faults:
            self.send_error(self.server.faults.pop())
            return
        if (content := self.server.files.get(self.path)) is None:
            self.send_error(404)
            return
        self.send_response(200)
        if self.server.tells_length:
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        for byte in content[:20] if self.server.trickles else ():
            self.wfile.write(bytes([byte]))
            time.sleep(0.1)
        is_cut = self.server.cuts and not self.path.endswith(".html")
        self.wfile.write(content[: len(content) // 2] if is_cut else content)

    def log_message(self, *arguments):
        pass


class Mirror(ThreadingHTTPServer):
    cuts, trickles, tells_length = False, False, True
    faults = ()

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.requests, self.versions = {}, [], []
        root = f"http://127.0.0.1:{self.server_port}"
        self.addresses = {
            "page": f"{root}/download.html",
            "release": root + "/{handle}/ud-treebanks-v{version}.tgz",
            "treebank": root + "/{name}/r{version}.tar.gz",
        }
        self.options = [f"--set=download.{key}={value}" for key, value in self.addresses.items()]

    def publish(self, version, content):
        """List a release, and serve these bytes, or this folder's archive. Gives the SHA-256."""
        if not isinstance(content, bytes):
            content = packed(content, f"ud-treebanks-v{version}")
        self.files[self.path_of(version)] = content
        self.versions = [version, *(each for each in self.versions if each != version)]
        items = (
            (_ITEM if place else _NEWEST).format(version=each, version_id=each.replace(".", ""))
            for place, each in enumerate(self.versions)
        )
        announcement = "<li>The next release (v9.99) is scheduled for May 15.</li>"
        self.files["/download.html"] = f"<html><ul>{announcement}{''.join(items)}</ul>".encode()
        return hashlib.sha256(content).hexdigest()

    def path_of(self, version):
        return f"/11234/1-{version.replace('.', '')}/ud-treebanks-v{version}.tgz"


@contextmanager
def serving():
    with Mirror() as mirror:
        threading.Thread(target=mirror.serve_forever, args=[0.01], daemon=True).start()
        yield mirror
        mirror.shutdown()
