from pathlib import Path
from runpy import run_path

from setuptools import find_packages, setup

ROOT = Path(__file__).parent

SERVER = ["fastapi>=0.110", "uvicorn>=0.29"]
DASK = ["dask[distributed]>=2024.8"]
TEST = ["pytest>=8", "hypothesis>=6.130", "mwparserfromhell>=0.6", "httpx>=0.27", "selenium>=4.20"]
# Held to one release line, since a newer one finds new faults in unchanged code.
LINT = ["ruff~=0.17.8", "mypy~=2.5.0", "types-requests", "types-tqdm"]

setup(
    name="spacy_nedard",
    version=run_path(str(ROOT / "spacy_nedard/about.py"))["__version__"],
    description="A fast, offline entity linker for spaCy: Wikidata IDs on doc.ents",
    long_description=(ROOT / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.10,<3.14",  # gensim has no wheels for 3.14.
    packages=find_packages(include=["spacy_nedard*"]),
    package_data={
        "spacy_nedard": ["py.typed", "data/*", "data/*/*", "*/static/*", "*/templates/*"]
    },
    install_requires=[
        "spacy>=3.8.2,<4",
        "gensim>=4.4,<5",
        "numpy>=2.0",
        "catalogue>=2.0.10",
        "srsly>=2.4.8",
        "numba>=0.68",
        "scipy>=1.13",
        "duckdb>=1.5",
        "pyarrow>=17",
        "indexed_bzip2>=2.1",
        "msgspec>=0.19",
        "rdflib>=7.5",
        "filelock>=3.15",
        "platformdirs>=4",
        "threadpoolctl>=3.5",
        "requests>=2.32",
        "jinja2>=3.1",
        "tqdm>=4.66",
        "typer>=0.15",
        "wasabi>=1.1",
        "packaging>=23",
    ],
    extras_require={"server": SERVER, "dask": DASK, "test": [*TEST, *SERVER, *DASK], "lint": LINT},
    entry_points={
        "console_scripts": ["nedard = spacy_nedard.cli.app:main"],
        "spacy_factories": ["nedard_linker = spacy_nedard.pipeline.factory:make_nedard_linker"],
        "spacy_misc": [
            "spacy_nedard.EmptyKB.v1 = spacy_nedard.pipeline.kb:empty_kb",
            "spacy_nedard.KBFromIndex.v1 = spacy_nedard.pipeline.kb:kb_from_index",
        ],
        "spacy_scorers": ["spacy_nedard.scorer.v1 = spacy_nedard.pipeline.scorer:make_scorer"],
    },
)
