"""What to link with, in a form that is cheap to send to every worker."""

from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Recipe:
    """None is the default or, if the pipeline `base` has a linker, that linker's setting."""

    index: str | None = None
    method: str | None = None
    threshold: float | None = None
    base: str | None = None
    entities: tuple[Path, ...] = ()
    pins: tuple[tuple[str, str], ...] = ()
    blocked: tuple[str, ...] = ()
    types: tuple[str, ...] = ()

    def absolute(self) -> "Recipe":
        """The same for a worker that has another working directory."""
        return replace(
            self,
            index=self.index and _absolute(self.index, Path(self.index, "manifest.json")),
            base=self.base and _absolute(self.base, Path(self.base, "config.cfg")),
            entities=tuple(table.absolute() for table in self.entities),
        )


def _absolute(name: str, proof: Path) -> str:
    """A name stays a name unless it is a folder that holds `proof`."""
    return str(Path(name).absolute()) if proof.is_file() else name
