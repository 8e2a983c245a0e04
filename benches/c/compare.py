#!/usr/bin/env python3
"""Builds real C programs with sysyc, gcc and clang, and compares cycles, code size and build time.

The programs are those of a folder's programs.toml. They come from Debian 12's source packages, through the
mirrors that apt is set up with. Each is compiled file by file, linked statically, run on sysyc's model of
BOOM, and has its output checked.
"""

import argparse
import hashlib
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
TARGET = HERE.parents[1] / "target"
RELEASE = "bookworm"
GCC = "riscv64-linux-gnu-gcc"
OWN = ["sysyc", "sysyc-lto", "sysyc-profile"]
RIVALS = ["gcc-O2", "gcc-lto", "clang-O2", "clang-O3"]

Command = Sequence[str | Path]


class Failure(Exception):
    """A step went wrong."""


@dataclass(frozen=True)
class Program:
    """A table of programs.toml, which explains the fields."""

    package: str
    sources: list[str]
    output: str
    prepare: str = "true"
    without: list[str] = field(default_factory=list)
    include: list[str] = field(default_factory=lambda: ["."])
    flags: list[str] = field(default_factory=list)
    driver: str | None = None
    arguments: list[str] = field(default_factory=list)
    stdin: str | None = None
    training: dict[str, str | list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Figures:
    cycles: int
    text_bytes: int
    seconds: float


def call(command: Command, folder: Path | None = None, stdin: Path | None = None) -> subprocess.CompletedProcess[bytes]:
    with open(stdin or os.devnull, "rb") as given:
        done = subprocess.run(command, cwd=folder, stdin=given, capture_output=True, check=False)
    if done.returncode != 0:
        words = " ".join(map(str, command))
        raise Failure(f"`{words}` ended with status {done.returncode}\n{done.stderr.decode(errors='replace')[-2000:]}")
    return done


def fetch(program: Program, sources: Path) -> Path:
    """The program's tree, which is downloaded and prepared once. apt's own state is left alone."""
    tree, state = sources / program.package, sources / "apt-state"
    if tree.exists():
        return tree
    listing = call(["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)"])
    mirrors = {line for line in listing.stdout.decode().splitlines() if line.endswith(f" {RELEASE} main")}
    if not mirrors:
        raise Failure(f"apt has no source for Debian's {RELEASE}; unpack and prepare {program.package} in {tree}")
    (state / "lists/partial").mkdir(parents=True, exist_ok=True)
    (state / "sources.list").write_text("".join(f"deb-src {mirror}\n" for mirror in sorted(mirrors)))
    apt = ["apt-get", f"-oDir::Etc::SourceList={state}/sources.list", "-oDir::Etc::SourceParts=-",
           f"-oDir::State::Lists={state}/lists", f"-oDir::Cache={state}"]
    call([*apt, "update"])
    with tempfile.TemporaryDirectory(dir=sources) as name:
        scratch = Path(name)
        call([*apt, "source", "--download-only", program.package], scratch)
        # A signature may lie beside it, under a longer name.
        archive = min(scratch.glob("*.orig.tar.*"))
        (scratch / "tree").mkdir()
        call(["tar", "-xf", archive, "--strip-components=1"], scratch / "tree")
        call(["sh", "-ec", program.prepare], scratch / "tree")
        (scratch / "tree").rename(tree)
    return tree


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def text_bytes(executable: Path) -> int:
    rows = call(["riscv64-linux-gnu-size", "-A", executable]).stdout.decode().splitlines()
    return next(int(row.split()[1]) for row in rows if row.startswith(".text "))


@dataclass(frozen=True)
class Workshop:
    """Builds and runs the programs of `suite`."""

    suite: Path
    sources: Path
    sysyc: str
    clang: str
    scratch: Path

    def build(self, program: Program, compiler: Command, linker: Command) -> Path:
        tree = fetch(program, self.sources)
        files = {file for pattern in program.sources for file in tree.glob(pattern)}
        files -= {tree / name for name in program.without}
        ordered = sorted(files) + ([self.suite / program.driver] if program.driver else [])
        flags = [*program.flags, *(f"-I{tree / folder}" for folder in program.include)]
        objects = [self.scratch / f"{number}.o" for number in range(len(ordered))]
        for file, made in zip(ordered, objects):
            call([*compiler, "-w", *flags, "-c", file, "-o", made])
        call([*linker, "-w", "-static", *objects, "-lm", "-o", self.scratch / "program"])
        return self.scratch / "program"

    def run(self, program: Program, executable: Path, option: str) -> subprocess.CompletedProcess[bytes]:
        stdin = fetch(program, self.sources) / program.stdin if program.stdin else None
        return call([self.sysyc, "run", option, "--dir=.", executable, "--", *program.arguments], self.suite, stdin)

    def train(self, program: Program, profile: Path) -> None:
        """Adds to `profile` a run on the program's training input."""
        program = replace(program, flags=[*program.flags, "-DTRAINING"], **program.training)
        compiler = [self.sysyc, "cc", "-O2", "--profile-generate"]
        self.run(program, self.build(program, compiler, compiler), f"--record={profile}")

    def measure(self, program: Program, contender: str) -> Figures:
        profile = self.scratch / "profile"
        if contender == "sysyc-profile":
            profile.unlink(missing_ok=True)
            self.train(program, profile)
        alike = ["-ffp-contract=off", "-fno-pic"]
        clang = [self.clang, "--target=riscv64-linux-gnu", "-march=rv64gc", "-mtune=sifive-u74", "-fno-addrsig", *alike]
        compiler = {
            "sysyc": [self.sysyc, "cc", "-O2"],
            "sysyc-lto": [self.sysyc, "cc", "-O2", "-flto"],
            "sysyc-profile": [self.sysyc, "cc", "-O2", "-flto", f"--profile-use={profile}"],
            "gcc-O2": [GCC, "-O2", *alike],
            "gcc-lto": [GCC, "-O3", "-flto", *alike],
            "clang-O2": [*clang, "-O2"],
            "clang-O3": [*clang, "-O3"],
        }[contender]
        fetch(program, self.sources)
        start = processor_seconds()
        executable = self.build(program, compiler, [GCC] if contender.startswith("clang") else compiler)
        seconds = processor_seconds() - start
        done = self.run(program, executable, "--core=boom")
        digest = hashlib.sha256(done.stdout).hexdigest()[:24]
        if digest != program.output:
            raise Failure(f"the output of {program.package} under {contender} is wrong: its digest is {digest}")
        cycles = int(re.findall(rb"(\d+) cycles", done.stderr)[-1])
        return Figures(cycles, text_bytes(executable) - self.empty_text_bytes(), seconds)

    def empty_text_bytes(self) -> int:
        """The part of the C library that every program has."""
        (self.scratch / "empty.c").write_text("int main(void) { return 0; }\n")
        call([GCC, "-static", "empty.c", "-o", "empty"], self.scratch)
        return text_bytes(self.scratch / "empty")


def show(title: str, results: dict[str, dict[str, Figures]], figure: Callable[[Figures], float]) -> None:
    """A table of one figure. Below it are each rival's over each column's, so above 1 the column is better."""
    def row(label: str, cells: Sequence[str]) -> None:
        print(f"{label:26}" + "".join(f"{cell:>15}" for cell in cells))

    table = [{contender: figure(it) for contender, it in figures.items()} for figures in results.values()]
    contenders = list(table[0])
    row(f"\n{title:26}", contenders)
    for name, figures in zip(results, table):
        row(name, [f"{it:.2f}" for it in figures.values()])
    rivals = [it for it in contenders if it in RIVALS]
    groups = {it: [it] for it in rivals} | ({"the best rival": rivals} if len(rivals) > 1 else {})
    for label, group in groups.items():
        ratios = [[min(line[it] for it in group) / line[column] for line in table] for column in contenders]
        row(f"against {label}", [f"{geometric_mean(it):.2f} ({min(it):.2f})" for it in ratios])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", type=Path, default=HERE, help="a folder with a programs.toml")
    parser.add_argument("--only", nargs="+", metavar="PROGRAM", help="take just these programs")
    parser.add_argument("--builds", nargs="+", choices=OWN + RIVALS, default=OWN + RIVALS, help="make just these builds")
    parser.add_argument("--train", type=Path, metavar="FILE", help="measure nothing, and add the training runs to this profile")
    parser.add_argument("--sysyc", default=str(TARGET / "release/sysyc"), metavar="COMMAND")
    parser.add_argument("--clang", default="clang-22", metavar="COMMAND")
    parser.add_argument("--sources", type=Path, default=TARGET / "c-sources", metavar="FOLDER", help="where the programs are kept")
    options = parser.parse_args()

    tables = tomllib.loads((options.suite / "programs.toml").read_text())
    if unknown := set(options.only or []) - set(tables):
        parser.error(f"there is no program {min(unknown)}; there are {', '.join(tables)}")
    programs = {name: Program(**tables[name]) for name in options.only or tables}
    sysyc = shutil.which(options.sysyc)
    if sysyc is None:
        raise Failure(f"there is no {options.sysyc}; `cargo build --release` makes it")
    with tempfile.TemporaryDirectory() as scratch:
        workshop = Workshop(options.suite.resolve(), options.sources.resolve(), os.path.abspath(sysyc), options.clang, Path(scratch))
        results: dict[str, dict[str, Figures]] = {}
        for name, program in programs.items():
            print(name, file=sys.stderr)
            if options.train:
                workshop.train(program, options.train.resolve())
            else:
                results[name] = {it: workshop.measure(program, it) for it in options.builds}
    if results:
        print("A row `against` has the rival's figure over the column's: the geometric mean, and the worst.")
        show("Millions of boom cycles", results, lambda it: it.cycles / 1e6)
        show("KiB of code", results, lambda it: it.text_bytes / 1024)
        show("Processor seconds to build", results, lambda it: it.seconds)


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError, tomllib.TOMLDecodeError) as failure:
        sys.exit(f"compare.py: {failure}")
