"""A dump server on loopback, laid out like Wikimedia's, that fails on request.

files = classic_dump("simplewiki", "20260101", [articles_bz2], page_props_gz)
with MockWikimedia(files) as server:
    server.fail("page_props", 403, "half")
    download_wiki("simplewiki", folder, mirror=server.url)
"""

import hashlib
import json
import threading
from collections import namedtuple
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

Request = namedtuple("Request", "method path headers")


def classic_dump(wiki, date, articles, page_props, *, status="done", multistream=True):
    """{path: bytes} of a classic dump. `articles` is a list of bytes, one for each part."""
    stem = f"{wiki}-{date}-pages-articles" + ("-multistream" if multistream else "")
    parts = {
        f"{stem}{n}.xml-p{n}00p{n}99.bz2" if len(articles) > 1 else f"{stem}.xml.bz2": content
        for n, content in enumerate(articles, 1)
    }
    if multistream:
        parts[f"{stem}-index.txt.bz2"] = b"index"
    tables = {f"{wiki}-{date}-page_props.sql.gz": page_props}

    def job(state, files):
        return {
            "status": state,
            "files": {
                name: {"size": len(content), "url": f"/{wiki}/{date}/{name}", "sha1": sha1[name]}
                for name, content in sorted(files.items())
            },
        }

    files = parts | tables
    sha1 = {name: hashlib.sha1(content).hexdigest() for name, content in files.items()}
    jobs = {
        "articlesmultistreamdump" if multistream else "articlesdump": job(status, parts),
        "pagepropstable": job("done", tables),
        "metahistorybz2dump": {"status": "waiting", "files": {"history.xml.bz2": {}}},
    }
    files["dumpstatus.json"] = json.dumps({"jobs": jobs, "version": "0.8"}).encode()
    files[f"{wiki}-{date}-sha1sums.txt"] = "".join(f"{sha1[n]}  {n}\n" for n in sha1).encode()
    return {f"/{wiki}/{date}/{name}": content for name, content in files.items()}


def content_export(wiki, date, articles, *, finished=True):
    """{path: bytes} of a content export. `date` is YYYY-MM-DD."""
    files = {f"{wiki}-{date}-p{n}00p{n}99.xml.bz2": part for n, part in enumerate(articles, 1)}
    if finished:
        lines = [f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files)]
        files["SHA256SUMS"] = "".join(lines).encode()
    folder = f"/other/mediawiki_content_current/{wiki}/{date}/xml/bzip2"
    return {f"{folder}/{name}": content for name, content in files.items()}


class MockWikimedia(ThreadingHTTPServer):
    """Serves `files`, {path: bytes}, with folder listings and ranges, and logs `requests`."""

    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = dict(files)
        self.requests = []
        self.faults = {}
        self.retry_after = "0"
        self.before_reply = lambda path: None

    def fail(self, path_part, *faults):
        """Answer the next GETs of paths with `path_part` with one fault each.

        A fault is an HTTP status, "half", "corrupt", "no range" or "gzip header".
        """
        self.faults[path_part] = list(faults)

    def gets(self, path_part):
        return [r for r in self.requests if r.method == "GET" and path_part in r.path]

    def content(self, path):
        if not path.endswith("/"):
            return self.files.get(path)
        names = {name[len(path) :].split("/")[0] for name in self.files if name.startswith(path)}
        links = "".join(f'<a href="{name}/">{name}/</a>\n' for name in sorted(names))
        return f'<a href="../">../</a>\n{links}'.encode() if names else None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(Request(self.command, self.path, self.headers))
        server.before_reply(self.path)
        queues = [queue for part, queue in server.faults.items() if part in self.path and queue]
        fault = queues[0].pop(0) if queues and self.command == "GET" else None
        body = server.content(self.path)
        if self.headers["User-Agent"].startswith("python-"):
            return self.reply(403)
        if isinstance(fault, int):
            return self.reply(fault, headers={"Retry-After": server.retry_after})
        if body is None:
            return self.reply(404)
        if fault == "corrupt":
            body = bytes(byte ^ 1 for byte in body)
        status, headers = 200, {"Content-Encoding": "gzip"} if fault == "gzip header" else {}
        if "Range" in self.headers and fault != "no range":
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            if start >= len(body):
                return self.reply(416)
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
            status, body = 206, body[start:]
        self.reply(status, body, headers, cut=fault == "half")

    do_HEAD = do_GET

    def reply(self, status, body=b"", headers=(), cut=False):
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {**dict(headers), "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *_):
        pass
