"""Build from a dump that is N times a given one, and measure each stage. Linux only.

    python benchmarks/build_scale.py --wikipedia PARTS... --wikidata FILE --times 5 \\
        --folder build/scale -- --partial --memory 4 --workers 1

Each further copy adds a suffix of its own to about half of the capitalised words, in titles, link
targets, anchors, prose and Wikidata alike. So entities, names and the vocabulary grow, while the
titles that stay the same collect the links of all copies. The copies are written uncompressed, so
the times leave decompression out. What follows `--` goes to `nedard build`. With several workers,
stages overlap, and a row also holds the work that went on beside its stage.
"""

import argparse
import re
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from string import ascii_lowercase
from xml.sax.saxutils import escape, quoteattr

import psutil

from spacy_nedard.files import landing
from spacy_nedard.sources.compressed import read_chunks, read_lines
from spacy_nedard.sources.wikipedia import read_parts

ID_STEP = 10**9
SAMPLE_SECONDS = 0.2
# Not a template's or a namespace's name, nor "Living" of the category that marks persons.
ALTERED_WORD = re.compile(r"([A-Z](?<![{\w].)[a-z]{2,}[a-fk-r])(?![\w:])")
ITEM_ID = re.compile(r'"id": ?"Q([0-9]+)"')


def alter(text: str, times: int) -> list[str]:
    """The text as each copy has it."""
    pieces = ALTERED_WORD.sub("\\1\0", text).split("\0")
    suffixes = (
        ascii_lowercase[copy // 26] + ascii_lowercase[copy % 26] for copy in range(1, times)
    )
    return [text, *(f"q{suffix}".join(pieces) for suffix in suffixes)]


def multiply_wikipedia(parts: list[Path], times: int, folder: Path) -> None:
    header, closing, _ = next(read_chunks(parts[0])).partition(b"</siteinfo>")
    with ExitStack() as stack:
        files = [
            stack.enter_context((folder / f"pages-{copy:03}.xml").open("w", encoding="utf-8"))
            for copy in range(times)
        ]
        for file in files:
            file.write((header + closing).decode())
        for page in read_parts(parts):
            fields = (page.title, page.redirect or "", escape(page.wikitext))
            copies = zip(*(alter(field, times) for field in fields), strict=True)
            for copy, (title, target, text) in enumerate(copies):
                title += f" ({copy})" if copy and title == page.title else ""
                redirect = f"<redirect title={quoteattr(target)}/>" if target else ""
                files[copy].write(
                    f"<page><title>{escape(title)}</title><ns>0</ns>"
                    f"<id>{page.id + copy * ID_STEP}</id>{redirect}"
                    f"<revision><text>{text}</text></revision></page>\n"
                )
        for file in files:
            file.write("</mediawiki>\n")


def multiply_wikidata(dump: Path, times: int, folder: Path) -> None:
    with (folder / "wikidata.json").open("w", encoding="utf-8") as file:
        separator = "[\n"
        for _, line in read_lines(dump):
            item = line.decode().rstrip().rstrip(",")
            if not (found := ITEM_ID.search(item)):
                continue
            is_altered = ALTERED_WORD.search(item.partition('"sitelinks"')[2])
            for copy, text in enumerate(alter(item, times if is_altered else 1)):
                qid = int(found[1]) + copy * ID_STEP
                file.write(separator + ITEM_ID.sub(f'"id":"Q{qid}"', text, 1))
                separator = ",\n"
        file.write("\n]\n")


class Meter(threading.Thread):
    """Follows the CPU time and the peak anonymous memory of a process and its children."""

    def __init__(self, pid: int) -> None:
        super().__init__(daemon=True)
        self.process, self.cpu, self.peak = psutil.Process(pid), 0.0, 0

    def run(self) -> None:
        while True:
            self.sample()
            time.sleep(SAMPLE_SECONDS)

    def sample(self) -> None:
        with suppress(psutil.Error):
            family = [self.process, *self.process.children(recursive=True)]
            memories = [process.memory_info() for process in family]
            self.peak = max(self.peak, sum(memory.rss - memory.shared for memory in memories))
            self.cpu = sum(sum(process.cpu_times()[:4]) for process in family)


def size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def measure_build(arguments: list[str | Path], index: Path) -> None:
    command = [sys.executable, "-m", "spacy_nedard", "build", *arguments, "--output", index]
    print("| stage | CPU, s | wall, s | peak private, MB |\n|---|---|---|---|")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as build:
        assert build.stderr is not None
        meter = Meter(build.pid)
        meter.start()
        began = last_time = time.monotonic()
        last_cpu, peak = 0.0, 0
        for line in build.stderr:
            if not (done := re.match(r"([\w-]+): done in", line)):
                print(line, end="", file=sys.stderr)
                continue
            meter.sample()
            cpu, wall = meter.cpu - last_cpu, time.monotonic() - last_time
            print(f"| {done[1]} | {cpu:.0f} | {wall:.0f} | {meter.peak / 1e6:,.0f} |", flush=True)
            last_cpu, last_time, peak = meter.cpu, time.monotonic(), max(peak, meter.peak)
            meter.peak = 0
    if build.returncode:
        sys.exit(build.returncode)
    wall, peak = time.monotonic() - began, max(peak, meter.peak)
    print(f"| all | {meter.cpu:.0f} | {wall:.0f} | {peak / 1e6:,.0f} |")
    stages = size(index.with_name(f"{index.name}.work"))
    print(f"\nOn disk: index {size(index) / 1e6:,.0f} MB, stages {stages / 1e6:,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--wikipedia", type=Path, nargs="+", required=True)
    parser.add_argument("--wikidata", type=Path, required=True)
    parser.add_argument("--times", type=int, default=5)
    parser.add_argument("--folder", type=Path, required=True, help="for the dump and the index")
    parser.add_argument("options", nargs="*", help="for `nedard build`, after --")
    arguments = parser.parse_args()
    dump = arguments.folder / f"dump-{arguments.times}"
    if not dump.exists():
        with landing(dump) as draft:
            draft.mkdir()
            multiply_wikipedia(arguments.wikipedia, arguments.times, draft)
            multiply_wikidata(arguments.wikidata, arguments.times, draft)
    inputs = ["--wikipedia", *sorted(dump.glob("*.xml")), "--wikidata", dump / "wikidata.json"]
    measure_build([*inputs, *arguments.options], arguments.folder / f"index-{arguments.times}")


if __name__ == "__main__":
    main()
