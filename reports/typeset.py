"""A table, and how it is written as LaTeX and Markdown with every name kept as text."""

import re
from dataclasses import dataclass
from itertools import groupby

import pandas as pd
from anyascii import anyascii

_LATEX = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # else options of the \\ before
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
}
_BEYOND_PDFLATEX = re.compile("(?:[^ -~\xa1-\u017e†‡]|[ĦħĸĿŀŉŦŧ])+")


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool = False
    published: str | None = None  # a paper's figure, which follows in brackets


@dataclass(frozen=True)
class Table:
    name: tuple[str, ...]  # the parts of its file name
    caption: str
    columns: list[tuple[str, str]]  # each one's group, or "", and its heading
    blocks: dict[str, list[list[Cell]]]  # rows under a heading, or under ""
    data: pd.DataFrame  # its numbers, unrounded
    labels: int = 1  # how many columns at the left hold text

    @property
    def groups(self) -> list[tuple[str, int]]:
        """The headings above the columns' own, with their spans. Empty if there are none."""
        spans = [(name, len(list(run))) for name, run in groupby(g for g, _ in self.columns)]
        return spans if any(name for name, _ in spans) else []


def latex(table: Table, small_print: str) -> str:
    width = len(table.columns)
    lines = []
    if table.groups:
        spans, rules, end = [], [], 0
        for name, span in table.groups:
            spans.append(rf"\multicolumn{{{span}}}{{c}}{{{_latex(name)}}}")
            rules += [rf"\cmidrule(lr){{{end + 1}-{end + span}}}"] if name else []
            end += span
        lines += [" & ".join(spans) + r" \\", " ".join(rules)]
    lines.append(" & ".join(_latex(heading) for _, heading in table.columns) + r" \\")
    for heading, rows in table.blocks.items():
        lines.append(r"\midrule")
        if heading:
            lines.append(rf"\multicolumn{{{width}}}{{l}}{{\itshape {_latex(heading)}}} \\")
        lines += [" & ".join(map(_latex_cell, row)) + r" \\" for row in rows]
    return "\n".join(
        [
            r"% Needs \usepackage[T1]{fontenc} and \usepackage{booktabs,graphicx}.",
            r"\begin{table*}",
            r"\centering\small",
            rf"\caption{{{_latex(table.caption)} {{\footnotesize {_latex(small_print)}}}}}",
            r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{('l' * table.labels).ljust(width, 'r')}}}",
            r"\toprule",
            *lines,
            r"\bottomrule",
            r"\end{tabular}}",
            "\\end{table*}\n",
        ]
    )


def markdown(table: Table, small_print: str) -> str:
    width = len(table.columns)
    rows = [
        [_markdown(" ".join(column)) for column in table.columns],
        [":--" if index < table.labels else "--:" for index in range(width)],
    ]
    for heading, block in table.blocks.items():
        if heading:
            rows.append([f"*{_markdown(heading)}*", *[""] * (width - 1)])
        rows += [list(map(_markdown_cell, row)) for row in block]
    body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"{body}\n\n{_markdown(f'{table.caption} {small_print}')}\n"


def _latex_cell(cell: Cell) -> str:
    text = rf"\textbf{{{_latex(cell.text)}}}" if cell.best else _latex(cell.text)
    return rf"{text} \textit{{[{_latex(cell.published)}]}}" if cell.published else text


def _markdown_cell(cell: Cell) -> str:
    text = f"**{cell.text}**" if cell.best else _markdown(cell.text)
    return rf"{text} *\[{cell.published}\]*".strip() if cell.published else text


def _latex(text: str) -> str:
    def by_engine(match: re.Match[str]) -> str:
        """The script itself for XeLaTeX and LuaLaTeX, and Latin letters for pdflatex."""
        stand_in = anyascii(match[0]).translate(escapes)
        return rf"\ifdefined\Umathchar{{}}{match[0]}\else{{}}{stand_in}\fi{{}}"

    escapes = str.maketrans(_LATEX)
    escaped = "".join(filter(str.isprintable, " ".join(text.split()))).translate(escapes)
    escaped = re.sub(r"([-,'])(?=\1)", r"\1{}", escaped)  # no ligatures
    return _BEYOND_PDFLATEX.sub(by_engine, re.sub(r"^-(?=\.?\d)", "$-$", escaped))


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~#]", r"\\\g<0>", " ".join(text.split()))
