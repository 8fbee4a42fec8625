"""A small document, written as Markdown or as LaTeX. Text in backticks is code."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from proofs.writeup import notation
from proofs.writeup.picture import RingPicture


class Heading(NamedTuple):
    level: int  # 1 is the title
    text: str


class Bullets(NamedTuple):
    items: Sequence[str]


class Formula(NamedTuple):
    smt: str
    variables: str = ""


class Table(NamedTuple):
    columns: dict[str, int]  # each heading, with its share of the width
    rows: Sequence[Sequence[str]]


class PageBreak:
    """Markdown has no pages, and gets a line."""


Block: TypeAlias = str | Heading | Bullets | Formula | Table | RingPicture | PageBreak


def listed(names: Iterable[str]) -> str:
    *most, last = (f"`{name}`" for name in names)
    return f"{', '.join(most)} and {last}" if most else last


def markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown, blocks)) + "\n"


def _markdown(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f"{'#' * level} {text}"
        case Bullets(items):
            return "\n".join(f"- {_no_tags(item)}" for item in items)
        case Formula(smt, variables):
            return f"> `{notation.plain(smt, variables)}`"
        case Table(columns, rows):
            lines = [list(columns), ["---"] * len(columns), *rows]
            return "\n".join(f"| {' | '.join(line)} |" for line in lines)
        case RingPicture():
            return f"```text\n{block.plain()}\n```\n\n{block.caption}"
        case PageBreak():
            return "---"
    return _no_tags(block)


def _no_tags(text: str) -> str:
    """The words of a user's clause must not be taken for HTML."""
    return re.sub(r"(`[^`]*`)|<(?=\S)", lambda match: match[1] or "&lt;", text)


_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[margin=25mm]{geometry}
\usepackage{amsmath,array,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\setlength{\emergencystretch}{3em}
\renewcommand{\arraystretch}{1.2}
\newenvironment{formula}
  {\par\nopagebreak\leftskip=4em\parindent=-2em\rightskip=0pt plus 1fil\parskip=2pt$}{$\par}
\newenvironment{points}
  {\list{$\bullet$}{\leftmargin=2em\topsep=0pt\partopsep=0pt\parsep=0pt\itemsep=3pt}}{\endlist}
\begin{document}
"""
_ESCAPES = {c: f"\\{c}" for c in "#$%&_{}"} | {"<": "$<$", ">": "$>$", "≥": r"$\ge$"}
_ESCAPES |= {"≤": r"$\le$", "≠": r"$\ne$"}
_ESCAPES |= {"\\": r"$\backslash$", "^": r"\^{}", "~": r"\~{}", "|": "$|$"}


def latex(blocks: Iterable[Block]) -> str:
    return _PREAMBLE + "\n\n".join(map(_latex, blocks)) + "\n\\end{document}\n"


def _code(text: str) -> str:
    escaped = re.sub(r"[#$%&_{}\\^~]", lambda match: f"\\char{ord(match[0])}{{}}", text)
    return rf"\texttt{{{escaped.replace('--', '-{}-')}}}"


def _text(text: str) -> str:
    return "".join(
        _code(part) if index % 2 else part.translate(str.maketrans(_ESCAPES))
        for index, part in enumerate(text.split("`"))
    )


def _latex(block: Block) -> str:
    match block:
        case Heading(1, text):
            return rf"\begin{{center}}\LARGE {_text(text)}\end{{center}}"
        case Heading(5, text):
            return rf"\paragraph*{{{_text(text)}.}}"
        case PageBreak():
            return r"\newpage"
        case RingPicture():
            caption = rf"\\*[4pt]\small {_text(block.caption)}"
            lines = [r"\begin{center}", block.latex() + caption, r"\end{center}"]
        case Heading(level, text):
            return rf"\{'sub' * (level - 2)}section*{{{_text(text)}}}"
        case Bullets(items):
            lines = [r"\begin{points}", *(rf"\item {_text(i)}" for i in items), r"\end{points}"]
        case Formula(smt, variables):
            lines = [r"\begin{formula}", notation.latex(smt, variables), r"\end{formula}"]
        case Table(columns, rows):
            widths = "".join(
                rf">{{\raggedright\arraybackslash}}p{{\dimexpr{share / sum(columns.values()):.3f}"
                r"\linewidth-2\tabcolsep-1pt}"
                for share in columns.values()
            )
            head, *body = (" & ".join(map(_text, row)) + r" \\" for row in [list(columns), *rows])
            lines = [rf"\begin{{longtable}}{{{widths}}}", rf"{head} \hline \endhead", *body]
            lines.append(r"\end{longtable}")
        case _:
            return _text(block)
    return "\n".join(lines)
