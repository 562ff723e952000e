"""Tracks against a day counted by hand, and against the simulation that they were made from."""

import numpy as np
import pandas as pd
import pytest
from support import SHOP, build

import logbooks
import twin

KM = 1 / 111.195
"""In degrees of latitude."""
SITES = f"site,kind,latitude,longitude; S,supplier,50,8; DC,warehouse,{50 + 60 * KM},8; C,customer,{50 + 90 * KM},8"
DAY = pd.Timestamp("2027-03-01")


def drive(vehicle, *waypoints, every=2):
    """Waypoints are minutes, and km north of S."""
    minutes = np.arange(waypoints[0][0], waypoints[-1][0] + 1, every)
    north = np.interp(minutes, *zip(*waypoints, strict=True))
    return pd.DataFrame(
        {
            "vehicle": vehicle,
            "time": DAY + pd.to_timedelta(minutes, "min"),
            "latitude": 50 + KM * north,
            "longitude": 8.0,
        }
    )


@pytest.fixture(scope="module")
def model():
    return build(SHOP, sites=SITES)


@pytest.fixture(scope="module")
def day():
    """A leaves S at 1:01, rests with B half way, is at DC from 2:41 to 3:11, and at C at 3:41."""
    one = drive("A", (0, 0), (61, 0), (91, 30), (131, 30), (161, 60), (191, 60), (221, 90), (260, 90))
    return pd.concat([one, drive("B", (60, 60), (80, 60), (110, 30), (150, 30), (180, 0), (200, 0))], ignore_index=True)


def test_a_day_by_hand(model, day):
    found = logbooks.tracks(model, day)
    assert found.transits[["vehicle", "origin", "destination"]].agg(" ".join, axis=1).tolist() == [
        "A S DC",
        "A DC C",
        "B DC S",
    ]
    assert (found.transits.days * 1440).tolist() == pytest.approx([100, 30, 100], abs=0.1)
    assert found.transits.km.tolist() == [60, 30, 60]
    assert (found.dwells.site.tolist(), found.dwells.days.tolist()) == (["DC"], [pytest.approx(30 / 1440, 0.01)])
    assert (found.meetings.days * 1440).tolist() == pytest.approx([21], abs=0.1)
    assert found.flags.kind.tolist() == ["stop", "stop"]
    assert found.pings.km_per_hour.max() == pytest.approx(60, 0.001)


def test_a_trip_to_sites_at_one_place_goes_to_the_one_with_the_lane(day):
    sites = SITES.replace("; DC,", f"; Bar,customer,{50 + 60 * KM},8; DC,")
    found = logbooks.tracks(build(SHOP, sites=sites, demand="customer,product; C,P"), day)
    assert (found.transits.origin + " " + found.transits.destination).tolist() == ["S DC", "DC C", "Bar S"]
    assert found.dwells.site.tolist() == ["Bar"]
    assert any("DC at Bar" in note for note in found.notes)


def test_a_tracker_that_sleeps_while_parked(model):
    pings = drive("A", (0, 0), (20, 0), (80, 60), (680, 60), (710, 90), (730, 90))
    is_asleep = pings.time.between(DAY + pd.Timedelta("81min"), DAY + pd.Timedelta("683min"))
    assert (logbooks.tracks(model, pings[~is_asleep]).transits.days * 1440).tolist() == pytest.approx([60, 30], abs=0.5)


@pytest.mark.parametrize("form", ["german", "two columns", "unix", "zones"])
def test_files_as_they_are_saved(model, day, tmp_path, form):
    rows, file = (
        day.sample(frac=1, random_state=0).rename(
            columns={"vehicle": "Truck ID", "latitude": "Lat", "longitude": "LNG"}
        ),
        tmp_path / "pings.csv",
    )
    if form == "german":
        file.write_text("Export\n\n" + rows.to_csv(sep=";", decimal=",", date_format="%d.%m.%Y %H:%M", index=False))
    else:
        is_summer = rows.time > DAY + pd.Timedelta("200min")
        columns = {
            "two columns": {"date": rows.time.dt.date, "time": rows.time.dt.time},
            "unix": {"time": (rows.time - pd.Timestamp(0)) // pd.Timedelta("1ms")},
            "zones": {
                "time": (rows.time + is_summer.astype(int) * pd.Timedelta("1h")).astype("str")
                + np.where(is_summer, "+02:00", "+01:00")
            },
        }
        rows.assign(**columns[form]).to_csv(file, index=False)
    pd.testing.assert_frame_equal(
        logbooks.tracks(model, file, day_first=True).transits, logbooks.tracks(model, day).transits, atol=1e-5
    )


def test_records_go_to_the_vehicle_that_was_there(model, day):
    times = DAY + pd.to_timedelta([170, 206, 70, 600], "min")
    found = logbooks.tracks(model, day, {"time": times, "site": "dc", "vehicle": ["a", "", "A", "A"]}).matches
    assert found.matched.tolist() == ["A", "A", "B", ""]
    assert found.score.tolist() == pytest.approx([1, np.exp(-0.5), 1, 0], abs=0.01)
    assert found.agrees.tolist() == [True, pd.NA, False, pd.NA]


def test_a_busy_place_is_a_hot_spot_and_a_night_departure_is_flagged(model):
    starts = [1440 * number + (120 if number == 7 else 480) for number in range(70)]
    pings = pd.concat(
        drive(f"V{at}", (at - 20, 0), (at, 0), (at + 30, 30), (at + 70, 30), (at + 100, 60), (at + 120, 60))
        for at in starts
    )
    found = logbooks.tracks(model, pings)
    assert found.hot_spots[["stops", "nearest_km"]].round().to_numpy().tolist() == [[70, 30]]
    assert found.flags[["vehicle", "kind"]].to_numpy().tolist() == [[f"V{starts[7]}", "hour"]]


def test_swapped_coordinates_are_refused(model, day):
    with pytest.raises(twin.InputError, match="No vehicle stopped at a site"):
        logbooks.tracks(model, day, columns={"latitude": "longitude", "longitude": "latitude"})


def test_a_simulations_trips_times_and_detours_are_recovered():
    model = twin.example().edited({"table": "settings", "set": {"horizon": 100}})
    pings, truth = logbooks.synthetic_pings(model)
    found, keys = logbooks.tracks(model, pings), ["origin", "destination"]

    def meets(table):
        pairs = truth.reset_index().merge(table, on="vehicle", suffixes=("", " found"))
        return truth.index.isin(
            pairs["index"][(pairs.departed - pairs["departed found"]).abs() < pd.Timedelta("20min")]
        )

    assert meets(found.transits).mean() >= 0.98
    is_flagged = meets(found.flags[found.flags.kind == "route"].rename(columns={"start": "departed"}))
    assert is_flagged[truth.detour].mean() > 0.9 and is_flagged[~truth.detour].mean() < 0.01
    lanes = model.tables["lanes"].assign(
        transit_time=lambda own: own.transit_time.where(own.fleet == "", "fit(transits.days)")
    )
    fitted = twin.load(model.tables | {"lanes": lanes, "transits": found.transits}).inputs()
    assert sorted(fitted["mean"]) == pytest.approx(sorted(truth.groupby(keys).days.mean()), 0.03)


def test_a_tracker_that_pings_only_on_the_move_and_one_that_goes_dead(model):
    legs = [
        (0, 0),
        (20, 0),
        (80, 60),
        (300, 60),
        (360, 0),
        (400, 0),
        (410, 10),
        (30_000, 10),
        (30_050, 60),
        (30_080, 60),
    ]
    pings = drive("A", *legs)
    minutes = (pings.time - DAY) / pd.Timedelta("1min")
    found = logbooks.tracks(model, pings[~minutes.between(79, 301) & ~minutes.between(411, 30_001)])
    assert (found.transits.days * 1440).tolist() == pytest.approx([60, 60], abs=0.5)
    assert "1 very slow trips" in found.notes[0]


@pytest.mark.parametrize("silence", [(101, 399), (101, 343), (101, 339), (105, 399)])
def test_a_trip_that_no_ping_saw_has_no_time(model, silence):
    """It is back at S from 5:50 or so, but was silent for all or most of the way."""
    legs = [(0, 0), (20, 0), (80, 60), (100, 60), (104, 58), (286, 58), (344, 0), (420, 0), (480, 60), (500, 60)]
    pings = drive("A", *legs)
    found = logbooks.tracks(model, pings[~((pings.time - DAY) / pd.Timedelta("1min")).between(*silence)])
    assert found.transits.origin.tolist() == ["S", "S"]
    assert (found.transits.days * 1440).tolist() == pytest.approx([60, 60], abs=0.5)
    assert found.dwells.empty
    is_silent = (
        (found.stops[["start", "end"]] - DAY).div(pd.Timedelta("1min")).apply(lambda each: each.between(*silence))
    )
    assert not is_silent.any(axis=None)
    assert "1 trips (33.3%) with no ping" in found.notes[0]


def test_pings_only_at_sites_give_no_trips(model):
    pings = drive("A", (0, 0), (20, 0), (80, 60), (100, 60))
    found = logbooks.tracks(model, pings[~pings.time.between(DAY + pd.Timedelta("21min"), DAY + pd.Timedelta("79min"))])
    assert found.transits.empty and "(100.0%)" in found.notes[0]


def test_pings_left_out_are_counted_and_most_is_too_many(model):
    pings = drive("A", (0, 0), (20, 0), (80, 60), (100, 60)).reset_index(drop=True)[:50]
    found = logbooks.tracks(model, pings.assign(latitude=pings.latitude.mask(pings.index % 10 == 5)))
    assert "(10.0% of the rows)" in found.notes[0]
    assert len(logbooks.tracks(model, pd.concat([pings] * 3)).transits) == 1
    with pytest.raises(twin.InputError, match=r"most of the rows.*60.0%"):
        logbooks.tracks(model, pings.assign(latitude=pings.latitude.mask(pings.index % 10 < 6)))
