import re
from .compressed import open_dump

_VALUE = rb"'[^'\\]*(?:\\.[^'\\]*)*'|[^,()']+"
_ESC = {b"0": b"\0", b"n": b"\n", b"r": b"\r", b"Z": b"\x1a"}


def text(v):
    return re.sub(rb"\\(.)", lambda m: _ESC.get(m[1], m[1]), v[1:-1]).decode(errors="replace")


def rows(path):
    row = re.compile(rb"\((%s),(%s),(%s),(%s)\)" % ((_VALUE,) * 4))
    with open_dump(path) as s:
        for line in s:
            if line.startswith(b"("):
                yield from row.findall(line)


def read_page_props(path):
    for p, n, v, _ in rows(path):
        if n == b"'wikibase_item'":
            yield int(p), int(v[2:-1]), None, False
        elif n == b"'wikibase-shortdesc'":
            yield int(p), None, text(v), False
        elif n == b"'disambiguation'":
            yield int(p), None, None, True


def read_page_table(path):
    for p, n, t, r in rows(path):
        if n == b"0":
            yield int(p), text(t).replace("_", " "), r == b"1"
