"""Writes wheels straight to zip files, with no build tool and no network."""

import hashlib
from base64 import urlsafe_b64encode
from collections.abc import Iterable, Mapping
from csv import writer
from importlib.metadata import PackageNotFoundError, distribution
from io import BytesIO, StringIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from ..about import __version__
from ..errors import NedardError
from ..files import landing

PLUGIN = "spacy_nedard"
_PLUGIN_FIELDS = ("Summary", "License", "Requires-Python", "Provides-Extra")
_WHEEL = f"Wheel-Version: 1.0\nGenerator: {PLUGIN}\nRoot-Is-Purelib: true\nTag: py3-none-any\n"

Contents = Mapping[str, Path | str]  # By path in the wheel: a file to copy, or text.


def write_plugin_wheel(folder: Path) -> Path:
    """Pack the spacy_nedard that is running, however it was installed."""
    try:
        installed = distribution(PLUGIN)
    except PackageNotFoundError as error:
        raise NedardError(f"{PLUGIN} is not installed. Run `pip install .` first.") from error
    metadata = installed.metadata
    fields = [(name, value) for name in _PLUGIN_FIELDS for value in metadata.get_all(name) or ()]
    fields += [("Requires-Dist", requirement) for requirement in installed.requires or ()]
    package = Path(__file__).parents[1]
    checkout_licence = package.parent / "LICENSE"
    licence = installed.read_text("licenses/LICENSE") or installed.read_text("LICENSE")
    return write_wheel(
        folder,
        PLUGIN,
        __version__,
        files_below(package, PLUGIN),
        fields,
        str(metadata.json.get("description", "")),
        {
            "entry_points.txt": installed.read_text("entry_points.txt") or "",
            "LICENSE": licence or checkout_licence,
        },
    )


def files_below(folder: Path, prefix: str) -> dict[str, Path]:
    return {
        f"{prefix}/{path.relative_to(folder).as_posix()}": path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.relative_to(folder).parts
    }


def write_wheel(
    folder: Path,
    name: str,
    version: str,
    contents: Contents,
    fields: Iterable[tuple[str, str]],
    readme: str,
    about: Contents,
) -> Path:
    """`fields` and `readme` make up METADATA; `about` holds the other files of `.dist-info`."""
    headers = [("Metadata-Version", "2.1"), ("Name", name), ("Version", version), *fields]
    headers.append(("Description-Content-Type", "text/markdown"))
    metadata = "".join(f"{field}: {' '.join(value.split())}\n" for field, value in headers)
    about = {**about, "METADATA": f"{metadata}\n{readme}", "WHEEL": _WHEEL}
    info = f"{name}-{version}.dist-info"
    contents = {**contents, **{f"{info}/{file}": content for file, content in about.items()}}
    path, record = folder / f"{name}-{version}-py3-none-any.whl", StringIO()
    with landing(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        rows = [_add(archive, member, content) for member, content in contents.items()]
        writer(record, lineterminator="\n").writerows([*rows, (f"{info}/RECORD", "", "")])
        _add(archive, f"{info}/RECORD", record.getvalue())
    return path


def _add(archive: ZipFile, member: str, content: Path | str) -> tuple[str, str, int]:
    """Stream one member into the archive, and return its row of RECORD."""
    digest = hashlib.sha256()
    source = content.open("rb") if isinstance(content, Path) else BytesIO(content.encode())
    is_large = isinstance(content, Path) and content.stat().st_size > 1 << 30
    with source, archive.open(member, "w", force_zip64=is_large) as target:
        while block := source.read(1 << 22):
            digest.update(block)
            target.write(block)
        size = source.tell()
    archive.getinfo(member).external_attr = 0o100644 << 16  # A plain file that all may read.
    return member, f"sha256={urlsafe_b64encode(digest.digest()).decode().rstrip('=')}", size
