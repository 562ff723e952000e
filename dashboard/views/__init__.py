"""What there is to say about a result, worked out and worded once.

A function here returns `Findings`: a headline, warnings, and views. The terminal
(`twin_cli.views.show`), a page (`pages.parts.findings`) and the report only arrange them:

    from dashboard import words
    from dashboard.views import Bar, Findings, Listing, View, figures

    def findings(lanes: pd.DataFrame) -> Findings:
        most = lanes.units.max()
        columns = {
            "Lane": lambda row: row.lane,
            "Units": lambda row: words.number(row.units),
        }
        view = View(
            "Volume",
            f"The busiest lane carries {words.number(most)} units.",
            draw=lambda: figures.volumes(lanes),
            listing=Listing.of(lanes, columns, mark=lambda row: Bar(0, row.units, 0, most)),
            data=lanes,
        )
        return Findings("Lanes", "Two lanes carry half of the goods.", [view])

A study's view takes a `Digest` of its results and a `Focus`, and is named in `dashboard.studies`.
Every number is spelt by `dashboard.words`, and every option by `toolkit.option`.

The terminal must not wait for Plotly or Dash. So take `figures` from here, where it stands for
`dashboard.figures` until it is first used, and use it only inside `draw`. In a loop, make each
view in a function of its own, since a lambda sees a loop's last values.
"""

from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Bar, Card, Columns, Findings, Listing, Mark, Sparkline, View

__all__ = [
    "Bar",
    "Card",
    "Columns",
    "Findings",
    "Focus",
    "Listing",
    "Mark",
    "Sparkline",
    "View",
    "figures",
]
