"""What each machine did when, from a trace."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

import scenarios

_STATES = {"setting_up": "Setting up", "running": "Running", "failed": "Under repair"}
_ENDS = ("stopped", "repaired")
_MACHINE = ["site", "line", "machine"]


def line_spells(replay: scenarios.Results) -> pd.DataFrame:
    """A row for each spell of one machine in one `state`, from `start` to `end`."""
    (scenario,) = replay.scenarios
    events = replay.read("events", scenario, ["time", "event", "product", "quantity", *_MACHINE])
    events = events.filter(pc.is_in(events["event"], pa.array([*_STATES, *_ENDS]))).to_pandas()
    events = events.astype(dict.fromkeys(["event", "site", "line", "product"], "str"))
    settings = replay.model().network.settings
    ends = events.groupby(_MACHINE, dropna=False).time.shift(-1).fillna(settings.horizon)
    spells = events.assign(
        state=events.event.map(_STATES),
        start=pd.Timestamp(settings.start) + pd.to_timedelta(events.time, "D").dt.round("s"),
        end=pd.Timestamp(settings.start) + pd.to_timedelta(ends, "D").dt.round("s"),
    )
    spells = spells[spells.state.notna() & (spells.end > spells.start)]
    return spells[[*_MACHINE, "state", "product", "quantity", "start", "end"]].reset_index(
        drop=True
    )
