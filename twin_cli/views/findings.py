"""Arranges findings in a terminal."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from twin_cli.terminal import print_warnings
from twin_cli.views import marks
from twin_cli.views.parts import has_unicode, say, table

if TYPE_CHECKING:
    from dashboard.views import Findings, Listing, Mark, View


def show(*findings: "Findings") -> None:
    """Prints each headline and its views, with the warnings on standard error."""
    for place, each in enumerate(findings):
        if place:
            say()
        if each.request:
            say(each.request, "dim")
        if len(findings) > 1 and each.title:
            say(each.title, "underline")
        _show_findings(each)


def _show_findings(findings: "Findings") -> None:
    print_warnings(findings.warnings, most=None)
    if findings.headline:
        say(findings.headline, "bold")
    for view in findings.views:
        _show_view(view)


def _show_view(view: "View") -> None:
    is_only_a_figure = not (view.finding or view.listing or view.marks or view.note)
    if is_only_a_figure:
        return
    say()
    say(": ".join(part for part in (view.title, view.finding) if part))
    if view.marks:
        _show_marks(view.marks)
    if view.listing and view.listing.rows:
        _show_listing(view.listing)
    if view.listing and view.listing.is_cut_short:
        say(f"{view.remark} --json has them all.", "dim")
    elif view.note:
        say(view.note, "dim")


def _show_marks(labelled: Mapping[str, "Mark"]) -> None:
    rows = [[label, marks.draw(mark, has_unicode())] for label, mark in labelled.items()]
    table(["", ""], rows, left=(0, 1))


def _show_listing(listing: "Listing") -> None:
    names = range(listing.left)
    if not listing.marks:
        table(listing.headings, listing.rows, left=names)
        return
    rows = [
        [*cells, marks.draw(mark, has_unicode())]
        for cells, mark in zip(listing.rows, listing.marks, strict=True)
    ]
    table([*listing.headings, listing.mark_heading], rows, left=[*names, len(listing.headings)])
