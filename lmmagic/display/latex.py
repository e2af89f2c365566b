"""Blocks as LaTeX that fits the page. It needs only booktabs, array and graphicx."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from lmmagic.display.blocks import (
    Block,
    Column,
    Equations,
    Facts,
    Fold,
    Heading,
    Paragraph,
    Table,
)

_PAGE_LINES = 36
_PAGE_CHARACTERS = 150  # a wider table would shrink past reading, so it is split
_PROSE_CHARACTERS = 40

_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_SYMBOLS = {"−": "-", "×": r"\times", "·": r"\cdot", "≤": r"\leq", "≥": r"\geq", "≠": r"\neq"}
_SYMBOLS |= {"≈": r"\approx", "→": r"\to", "±": r"\pm", "√": r"\surd", "∞": r"\infty"}
_SYMBOLS |= {"ŷ": r"\hat{y}", "ȳ": r"\bar{y}", "<": "<", ">": ">", "|": "|", "~": r"\sim"}


def _greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    return "\\" + (name.capitalize() if letter.isupper() else name.lower())


# The text fonts of nbconvert and Quarto have no Greek, so symbols are set as mathematics.
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", '"': r"\textquotedbl{}"}
    | {"`": r"\textasciigrave{}", "'": r"\textquotesingle{}", "[": "{[}", "]": "{]}"}
    | {"*": "{*}", "-": "-{}", "…": r"\ldots{}", "\n": " ", "\u2007": r"\phantom{0}"}
    | {letter: rf"\ensuremath{{{_greek(letter)}}}" for letter in _GREEK}
    | {symbol: rf"\ensuremath{{{code}}}" for symbol, code in _SYMBOLS.items()}
    | {digit: rf"\ensuremath{{{{}}_{i}}}" for i, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {digit: rf"\ensuremath{{{{}}^{i}}}" for i, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
)


def escape(text: str) -> str:
    return re.sub(r"-\{\}(?!-)", "-", text.translate(_ESCAPES))


def to_latex(blocks: Iterable[Block]) -> str:
    body = "\n".join(map(_latex, blocks))
    return f"\\begingroup\\small\\raggedright\\setlength{{\\parskip}}{{3pt}}\n{body}\n\\endgroup\n"


def _latex(block: Block) -> str:
    if isinstance(block, Table):
        return "\n".join(_tabular(block, *page) for page in _pages(block))
    if isinstance(block, Heading):
        title = block.title and rf"\textbf{{{escape(block.title)}}} "
        code = block.code and rf"\texttt{{{escape(block.code)}}}"
        return rf"\medskip\noindent {title}{code}\par\nopagebreak"
    if isinstance(block, Facts):
        items = (
            (label and rf"\textbf{{{escape(label)}}}~") + escape(x) for label, x in block.items
        )
        return r"\noindent " + r" \ensuremath{\cdot} ".join(items) + r"\par"
    if isinstance(block, Paragraph):
        if block.kind == "code":
            lines = (rf"\noindent\texttt{{{escape(line)}}}\par" for line in block.text.split("\n"))
            return "\n".join(lines)
        start = {"note": r"\textbf{Note} ", "caption": r"\footnotesize "}.get(block.kind, "")
        return rf"{{\noindent {start}{escape(block.text)}\par}}"
    if isinstance(block, Equations):
        return "\n".join(
            r"\noindent\hangindent=2em "
            + (label and rf"{escape(label)}:\quad ")
            + " ".join(escape(piece).replace(" ", "~") for piece in pieces)
            + r"\par"
            for label, pieces in block.lines
        )
    title = [Paragraph(block.title)] if isinstance(block, Fold) else []
    return "\n".join(map(_latex, [*title, *block.blocks]))


def _width(column: Column) -> int:
    longest = max(map(len, [column.header, *column.cells]))
    return 2 + (min(longest, _PROSE_CHARACTERS) if column.align == "prose" else longest)


def _pages(table: Table) -> Iterator[tuple[list[Column], range]]:
    """The table in pieces that each fit a page. Every piece repeats the row names."""
    first, *rest = table.columns
    panels = [[first]]
    for column in rest:
        if len(panels[-1]) > 1 and sum(map(_width, [*panels[-1], column])) > _PAGE_CHARACTERS:
            panels.append([first])
        panels[-1].append(column)
    for columns in panels:
        start = used = 0
        for row in range(len(first.cells)):
            prose = [len(c.cells[row]) // _PROSE_CHARACTERS for c in columns if c.align == "prose"]
            height = 1 + max(prose, default=0)
            if used and used + height > _PAGE_LINES:
                yield columns, range(start, row)
                start, used = row, 0
            used += height
        yield columns, range(start, len(first.cells))


def _tabular(table: Table, columns: Sequence[Column], rows: range) -> str:
    layout = "".join(
        rf">{{\raggedright\arraybackslash}}p{{{_width(c) * 0.46:.0f}em}}"
        if c.align == "prose"
        else c.align[0]
        for c in columns
    )
    lines = [rf"\begin{{tabular}}{{{layout}}}", r"\toprule"]
    if any(column.group for column in columns):
        cells, rules, position = [], "", 1
        for group, members in itertools.groupby(columns, lambda column: column.group):
            span = len(list(members))
            cells.append(rf"\multicolumn{{{span}}}{{c}}{{{escape(group)}}}")
            rules += rf"\cmidrule(lr){{{position}-{position + span - 1}}}" * bool(group)
            position += span
        lines.append(" & ".join(cells) + r" \\ " + rules)
    lines += [" & ".join(escape(column.header) for column in columns) + r" \\", r"\midrule"]
    for row in rows:
        lines += [r"\midrule"] * (row in table.ruled and row > rows.start)
        lines.append(" & ".join(escape(column.cells[row]) for column in columns) + r" \\")
    tabular = "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])
    caption = (
        table.caption and rf"\noindent\textbf{{{escape(table.caption)}}}\par\nopagebreak" + "\n"
    )
    shrink = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
    return f"{caption}\\noindent{shrink}{{%\n{tabular}}}\\par\\smallskip"
