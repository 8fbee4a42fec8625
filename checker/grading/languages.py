"""Finds the program among a submission's files, and builds it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from checker.conformance.programs import Command
from checker.grading.submissions import Unfit
from checker.validation.description import ProgramDescription
from model.files.text import read_text
from spec.errors import InputError

_TOOLS = {".py": (), ".js": ("node",), ".java": ("javac", "java"), ".c": ("cc",)}
_SUFFIXES = {".mjs": ".js", ".cjs": ".js"}
_MAX_SOURCE_BYTES = 2_000_000
_BUILD_SECONDS, _SHOWN_BYTES = 60, 5_000
_TEST = re.compile(r"(?:test_.*|.*[._]tests?|.*Tests?|tests?|conftest|setup|__init__)")
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_MAIN = re.compile(r"\b(?:int|void)\s+main\s*\(|^main\s*\(", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*(?:import|from)\b.*|\brequire\(.*", re.MULTILINE)
_READS_INPUT = re.compile(r"stdin|fileinput|\binput\(|\b(?:open|readFileSync|readSync)\(0")
# Limits on what it writes, in blocks of 512 bytes, and on its memory, in kilobytes.
_CONTAINED = 'cd "$0" && ulimit -f 200000 && { ulimit -d 2000000 2>/dev/null; exec "$@"; }'


def _language(file: Path) -> str:
    suffix = file.suffix.lower()
    return _SUFFIXES.get(suffix, suffix)


def program_in(folder: Path, files: Sequence[Path], main: str | None) -> Command:
    """`files` lie in `folder`. `main` is the name of the one to run, if the teacher has set it."""
    sources = {
        file: _text(folder / file)
        for file in files
        if _language(file) in _TOOLS and "node_modules" not in file.parts
    }
    entry = the_one(_entry_points(sources) if main is None else named(main, files), files, main)
    if missing := [tool for tool in _TOOLS[_language(entry)] if not shutil.which(tool)]:
        raise InputError(f"{missing[0]} is not installed here, and a submission needs it.")
    place, words = _as_module(entry, files, sources.get(entry, "")) or (entry.parent, None)
    words = words or _built(folder, entry, files, sources)
    shown = ["python3" if words[0] == sys.executable else words[0], *words[1:]]
    return Command(["sh", "-c", _CONTAINED, str(folder / place), *words], shlex.join(shown))


def folder_for(description: ProgramDescription, files: Sequence[Path], main: str | None) -> Path:
    """Where a description's command is to run: the folder with the file that it names."""
    if not files:
        raise Unfit("no program", "It has no files.")
    words = (
        [main] if main else re.findall(r"[\w./*-]+", f"{description.build} {description.command}")
    )
    for word in (each.removeprefix("./") for each in words if re.search(r"\w\.\w|^\./|\*\.", each)):
        depth = len(Path(word).parts)
        if places := sorted({x.parents[depth - 1] for x in files if x.match(word)}):
            return the_one(places, files, word)
    return Path(os.path.commonpath([file.parent for file in files]))


def clauses_in(folder: Path, files: Sequence[Path], main: str | None) -> Path:
    scripts = [file for file in files if _language(file) == ".py"]
    marked = [file for file in scripts if re.search(r"@(spec\.)?invariant", _text(folder / file))]
    return the_one(named(main, files) if main else marked or scripts, files, main or "Python file")


def require_runnable(main: str) -> None:
    if _language(Path(main)) not in _TOOLS:
        raise InputError(f"--main names a file that ends in {', '.join(_TOOLS)}, and not {main}.")


def named(name: str, files: Sequence[Path]) -> list[Path]:
    return [file for file in files if file.name.casefold() == name.casefold()]


def the_one(candidates: Sequence[Path], files: Sequence[Path], wanted: str | None) -> Path:
    if len(candidates) > 1:
        listed = ", ".join(file.as_posix() for file in candidates[:10])
        raise Unfit("ambiguous", f"It has several programs, and none was run: {listed}.")
    if not candidates:
        packed = any(x.suffix.lower() in (".zip", ".gz", ".tgz", ".rar", ".7z") for x in files)
        lack = wanted or "program in Python, JavaScript, Java or C"
        raise Unfit("no program", f"It has no {lack}." + " Unpack its archive first." * packed)
    return candidates[0]


def _text(file: Path) -> str:
    try:
        return read_text(file, _MAX_SOURCE_BYTES)
    except InputError:
        return ""


def _entry_points(sources: dict[Path, str]) -> list[Path]:
    """Those that nothing else uses. Tests, and scripts that read no input, count only if alone."""
    tests = {x for x in sources if _TEST.fullmatch(x.stem) or {"test", "tests"} & set(x.parts)}
    kept = {file: text for file, text in sources.items() if file not in tests} or sources
    imported = {
        file: set(re.findall(r"[\w-]+", " ".join(_IMPORT.findall(text)))) - {file.stem}
        for file, text in kept.items()
    }

    def uses(file: Path) -> list[Path]:
        return [x for x in kept if x.stem in imported[file] and _language(x) == _language(file)]

    def reads_input(file: Path) -> bool:
        return _has_main(file, kept[file]) or any(
            _READS_INPUT.search(kept[x]) for x in (file, *uses(file))
        )

    # Of a file that runs by itself and another that imports it, the latter must start it to count.
    pairs = ((file, x, _own_start(kept[x])) for file in kept for x in uses(file))
    parts = {
        file if start and not re.search(rf"\b{start}\b|stdin", kept[file]) else imported_file
        for file, imported_file, start in pairs
    }
    scripts = [x for x in kept if _language(x) in (".py", ".js") and x not in parts]
    found = sorted(scripts + [file for file, text in kept.items() if _has_main(file, text)])
    if found:
        return list(filter(reads_input, found)) or found
    in_a_cycle = [x for x in kept if _language(x) in (".py", ".js")]
    readers = [x for x in in_a_cycle if _READS_INPUT.search(kept[x])]
    return readers or in_a_cycle or list(kept)[: len(kept) == 1]


def _own_start(text: str) -> str | None:
    """The function that it calls to read its input, if it is run and not imported."""
    call = re.search(
        r"(?:__main__|require\.main).*?\W(?!sys\.|asyncio\.)(?<!\.)(\w+)\(\)", text, re.S
    )
    return call[1] if call and _READS_INPUT.search(text) else None


def _has_main(file: Path, text: str) -> bool:
    return _language(file) in (".java", ".c") and bool(_MAIN.search(_COMMENT.sub("", text)))


def _as_module(entry: Path, files: Sequence[Path], text: str) -> tuple[Path, list[str]] | None:
    """Where and how to run a file that imports from its own package."""
    package = entry.parent
    while package.parent.name and package.parent / "__init__.py" in files:
        package = package.parent
    own_import = rf"^\s*(?:from\s+\.|(?:from|import)\s+{re.escape(package.name)}\b)"
    is_plain = package / f"{package.name}.py" in files and not re.search(r"from\s+\.", text)
    if (
        entry.suffix != ".py"
        or not package.name
        or is_plain
        or not re.search(own_import, text, re.M)
    ):
        return None
    module = ".".join(entry.relative_to(package.parent).with_suffix("").parts)
    return package.parent, [sys.executable, "-m", module.removesuffix(".__main__")]


def _built(folder: Path, entry: Path, files: Sequence[Path], sources: dict[Path, str]) -> list[str]:
    """The command that runs it, in the folder of `entry`."""
    language, place = _language(entry), folder / entry.parent
    script = f"./{entry.name}" if entry.name.startswith("-") else entry.name
    if language in (".py", ".js"):
        return [sys.executable if language == ".py" else "node", script]
    helpers = [
        str(folder / file)
        for file, text in sources.items()
        if _language(file) == language
        and file != entry
        and not (_TEST.fullmatch(file.stem) or (language == ".c" and _has_main(file, text)))
    ]
    if language == ".c":
        included = [x for x in helpers if f'{Path(x).name}"' in sources[entry]]
        parts = (x for x in helpers if x not in included)
        headers = sorted({f"-I{folder / x.parent}" for x in files if x.suffix == ".h"})
        _compile(place, "cc", "-O1", "-o", "ring-node", *headers, "-x", "c", script, *parts, "-lm")
        return ["./ring-node"]
    _compile(place, "javac", "-J-Xmx256m", "-encoding", "UTF-8", "-d", "classes", script, *helpers)
    return ["java", "-Xmx128m", "-cp", "classes", _main_class(entry, sources[entry])]


def _main_class(file: Path, text: str) -> str:
    code = _COMMENT.sub("", text)
    classes = re.findall(r"^(?:\w+ +)*class +(\w+)", _MAIN.split(code)[0], re.MULTILINE)
    package = re.findall(r"^\s*package\s+([\w.]+)", code, re.MULTILINE)
    return ".".join([*package[:1], classes[-1] if classes else file.stem])


def _compile(place: Path, *command: str) -> None:
    with tempfile.TemporaryFile(dir=place) as log:
        try:
            status = subprocess.run(
                ["sh", "-c", _CONTAINED, place, *command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=_BUILD_SECONDS,
            ).returncode
        except subprocess.TimeoutExpired:
            raise Unfit(
                "does not compile", f"It takes over {_BUILD_SECONDS} s to compile."
            ) from None
        if status:
            log.seek(0)
            said = log.read(_SHOWN_BYTES).decode(errors="replace")
            raise Unfit("does not compile", f"It does not compile:\n{said}")
