"""Places as points in space, in km: nearness is a straight line, even across a date line."""

import numpy as np
import pandas as pd

import twin

RADIUS = 6371.0


def points(latitude: np.ndarray, longitude: np.ndarray) -> np.ndarray:
    """A row of x, y and z for each place."""
    north = np.radians(latitude)
    east = np.radians(longitude)
    from_axis = np.cos(north)
    x = from_axis * np.cos(east)
    y = from_axis * np.sin(east)
    z = np.sin(north)
    return np.asarray(RADIUS * np.column_stack([x, y, z]))


def points_of(table: pd.DataFrame) -> np.ndarray:
    """The points of a table's `latitude` and `longitude`."""
    return points(table.latitude.to_numpy(float), table.longitude.to_numpy(float))


def degrees(places: np.ndarray) -> dict[str, np.ndarray]:
    """The columns `latitude` and `longitude` of points."""
    x, y, z = places.T
    return {
        "latitude": np.degrees(np.arctan2(z, np.hypot(x, y))),
        "longitude": np.degrees(np.arctan2(y, x)),
    }


def apart(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The km between points, row by row."""
    between = one - other
    return np.asarray(np.sqrt(np.einsum("...i,...i", between, between)))


def located_sites(model: twin.Model) -> pd.DataFrame:
    """The sites that have coordinates. Raises InputError unless there are two."""
    sites = model.network.sites
    columns = {"site": sites.site, "latitude": sites.latitude, "longitude": sites.longitude}
    table = pd.DataFrame(columns).dropna()
    if len(table) < 2:
        raise twin.InputError("Give two or more of the model's sites a latitude and a longitude.")
    return table.astype({"site": "str"}).reset_index(drop=True)
