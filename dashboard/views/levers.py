"""Tornadoes, Sobol indices and sweeps."""

import scenarios
import twin
from dashboard import figures, words
from dashboard.views.view import Listing, View

MOST_LEVERS = 12
MOST_POINTS = 2000


def tornado(study: scenarios.Results) -> list[View]:
    shown, currency = [], study.manifest["currency"]
    for kpi in study.chief_kpis():
        ends = study.tornado[study.tornado.kpi == kpi]
        finding = f"No lever's swing from end to end is clear in {words.count(study.replications, 'run')}."
        if ends.clear.any():
            top = ends[ends.clear].iloc[0]
            swing = words.change(kpi, top.swing, top.swing_low, top.swing_high)
            finding = f"{top.lever} matters most: from {top['min']:g} to {top['max']:g}, the change is {swing}."
        picture = figures.tornado(ends.head(MOST_LEVERS), kpi, currency)
        shown.append(View(f"Tornado of {words.label(kpi).lower()}", finding, picture, data=ends))
    return shown


def sobol(study: scenarios.Results) -> list[View]:
    shown = []
    for kpi in study.chief_kpis():
        indices, title = (
            study.sobol[study.sobol.kpi == kpi],
            f"Sobol indices of {words.label(kpi).lower()}",
        )
        if indices.total.isna().all():
            shown.append(View(title, "The levers have no effect beyond noise."))
            continue
        top = indices.iloc[0]
        finding = f"{top.lever} has a part in {top.total:.0%} of the variance of its mean."
        note = f"In one run, {top.noise:.0%} of the variance is noise."
        shown.append(
            View(
                title,
                finding,
                figures.sobol_shares(indices.head(MOST_LEVERS)),
                data=indices,
                note=note,
            )
        )
    return shown


def sweep(study: scenarios.Results) -> list[View]:
    kpis, currency = study.chief_kpis(), study.manifest["currency"]
    goal, levers = (
        kpis[0],
        list(study.points.columns[1 : 1 + len(study.manifest["study"]["levers"])]),
    )
    points = study.points.sort_values(goal, ascending=twin.KPIS[goal].sign < 0, ignore_index=True)
    rows = [
        [
            *(f"{row[lever]:,.4g}" for lever in levers),
            *(words.amount(kpi, row[kpi], currency) for kpi in kpis),
        ]
        for _, row in points.head(10).iterrows()
    ]
    listing = Listing([*levers, *map(words.label, kpis)], rows, 0, len(points))
    finding = f"{words.label(goal)} is best at {', '.join(f'{each} {points[each][0]:,.4g}' for each in levers)}."
    drawn = points.iloc[:: -(-len(points) // MOST_POINTS)]
    return [
        View("Sweep", finding, listing=listing, data=points, wide=True),
        *(
            View(
                f"{words.label(goal)} by {lever}",
                "A dot for each point, with its 95% interval.",
                figures.sweep_points(drawn, lever, goal, currency),
            )
            for lever in levers[:MOST_LEVERS]
        ),
    ]


BY_KIND = {"tornado": tornado, "sobol": sobol, "sweep": sweep}
