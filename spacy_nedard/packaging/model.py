"""Turns a pipeline with a linker into a wheel that `spacy.load` finds by name."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
import srsly
from packaging.version import InvalidVersion, Version
from spacy.cli.package import get_third_party_dependencies
from spacy.language import Language
from spacy.util import get_minor_version, get_minor_version_range

from ..about import __version__
from ..errors import NedardError
from .assembly import linkers
from .card import UNSTATED, WIKIPEDIA_LICENCE, data_sources, licence_notices, model_card
from .description import describe
from .wheels import PLUGIN, files_below, write_plugin_wheel, write_wheel

_LOADER = '''"""A spaCy pipeline with an entity linker."""

from pathlib import Path

from spacy.util import get_model_meta, load_model_from_init_py

__version__ = get_model_meta(Path(__file__).parent)["version"]


def load(**overrides):
    return load_model_from_init_py(__file__, **overrides)
'''


def write_wheels(
    nlp: Language, folder: Path, name: str, version: str, licence: str | None = None
) -> tuple[Path, Path]:
    """Write the wheels of the plugin and of the model `LANG_nedard_NAME`. Changes `nlp.meta`."""
    name, version = _checked_name(name, nlp.meta["lang"]), _checked_version(version)
    for component in linkers(nlp):
        component.linker.index.store.verify()
    meta, notices = _describe_model(nlp, name, version, licence)
    nlp.meta = meta
    package, plugin = f"{nlp.lang}_{name}", write_plugin_wheel(folder)
    card = model_card(package, meta, [plugin.name, f"{package}-{version}-py3-none-any.whl"])
    fields = [("Summary", meta["description"]), ("License", meta["license"])]
    fields += [("Requires-Dist", requirement) for requirement in meta["requirements"]]
    data = f"{package}/{package}-{version}"
    with TemporaryDirectory(dir=folder, prefix=".pipeline-") as saved:
        nlp.to_disk(saved)
        contents: dict[str, Path | str] = {
            f"{package}/__init__.py": _LOADER,
            f"{package}/meta.json": srsly.json_dumps(meta, indent=2),
            **files_below(Path(saved), data),
            f"{data}/README.md": card,
            f"{data}/LICENSES_SOURCES": notices,
        }
        about = {
            "entry_points.txt": f"[spacy_models]\n{package} = {package}\n",
            "LICENSES_SOURCES": notices,
        }
        return plugin, write_wheel(folder, package, version, contents, fields, card, about)


def _describe_model(
    nlp: Language, name: str, version: str, licence: str | None
) -> tuple[dict[str, Any], str]:
    """The model's meta.json, and its LICENSES_SOURCES."""
    component, inherited = linkers(nlp)[0], nlp.meta
    linker, method = component.linker, component.settings.method
    facts, own_entities = describe(linker.index.store), len(linker.knowledge.own.given)
    sources = data_sources(facts, own_entities > 0)
    if not licence:
        is_wikipedia = any(source["license"] == WIKIPEDIA_LICENCE for source in sources)
        licence = WIKIPEDIA_LICENCE if is_wikipedia else UNSTATED
    base, notices = None, [licence_notices(sources)]
    if len(nlp.components) > 1:
        base = f"{inherited['lang']}_{inherited['name']} {inherited['version']}"
        credit = {"author": inherited["author"], "license": inherited["license"] or UNSTATED}
        sources += [{"name": base, **credit}]
        notices += [licence_notices(sources[-1:]), *_base_notices(nlp)]
        sources += [s if isinstance(s, dict) else {"name": s} for s in inherited.get("sources", [])]
    spacy_range = get_minor_version_range(f"{get_minor_version(spacy.__version__)}.0")
    requirements = [
        f"{PLUGIN}{get_minor_version_range(__version__)}",
        f"spacy{spacy_range}",
        *inherited.get("requirements", []),
        *get_third_party_dependencies(nlp.config, exclude=[PLUGIN, PLUGIN.replace("_", "-")]),
    ]
    meta = {
        **inherited,
        **dict.fromkeys(("author", "email", "url"), ""),
        "name": name,
        "version": version,
        "description": f"Links names in text to {len(linker.index):,} entities, offline.",
        "license": licence,
        "spacy_version": spacy_range,
        "requirements": list(dict.fromkeys(requirements)),
        "sources": sources,
        "performance": {
            f"nel_accuracy_{set_name}": result["methods"][method]
            for set_name, result in (facts["accuracy"] or {}).items()
            if method in result["methods"]
        },
        "nedard": {
            **facts,
            "base": base,
            "method": method,
            "threshold": float(linker.threshold),
            "own_entities": own_entities,
        },
    }
    return meta, "\n".join(notices)


def _base_notices(nlp: Language) -> list[str]:
    paths = [nlp.path / name for name in ("LICENSE", "LICENSES_SOURCES")] if nlp.path else []
    return [path.read_text("utf-8", "replace") for path in paths if path.is_file()]


def _checked_name(name: str, language: str) -> str:
    words = re.sub(r"[-_. ]+", "_", name.lower()).removeprefix(f"{language}_nedard_").strip("_")
    if not re.fullmatch(r"[a-z0-9_]+", words):
        raise NedardError(f"{name!r} cannot name a package. Give a --name of a-z, 0-9 and _.")
    return f"nedard_{words}"


def _checked_version(version: str) -> str:
    try:
        return str(Version(version))
    except InvalidVersion as error:
        raise NedardError(f"{version!r} is not a version. Give one like 1.0.0.") from error
