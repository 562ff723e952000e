"""What each machine did when, from a trace."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

import scenarios

_STATES = {"setting_up": "Setting up", "running": "Running", "failed": "Under repair"}
_ENDS = ("stopped", "repaired")
_MACHINE = ["site", "line", "machine"]


def _machine_events(replay: scenarios.Results) -> pd.DataFrame:
    [scenario] = replay.scenarios
    events = replay.read("events", scenario, ["time", "event", "product", "quantity", *_MACHINE])
    is_of_a_machine = pc.is_in(events["event"], pa.array([*_STATES, *_ENDS]))
    texts = dict.fromkeys(["event", "site", "line", "product"], "str")
    return events.filter(is_of_a_machine).to_pandas().astype(texts)


def line_spells(replay: scenarios.Results) -> pd.DataFrame:
    """Works out what each machine did when.

    Args:
        replay: What `Results.replay` returned.

    Returns:
        A row for each spell of one machine in one `state`, from `start` to `end`.
    """
    events = _machine_events(replay)
    settings = replay.model().network.settings
    next_times = events.groupby(_MACHINE, dropna=False).time.shift(-1)

    def dated(days: pd.Series) -> pd.Series:
        return pd.Timestamp(settings.start) + pd.to_timedelta(days, "D").dt.round("s")

    spells = events.assign(
        state=events.event.map(_STATES),
        start=dated(events.time),
        end=dated(next_times.fillna(settings.horizon)),
    )
    is_spell = spells.state.notna() & (spells.end > spells.start)
    columns = [*_MACHINE, "state", "product", "quantity", "start", "end"]
    return spells.loc[is_spell, columns].reset_index(drop=True)
