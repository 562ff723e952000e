"""Places as points in space, where nearness is a straight line and no pole or date line is special."""

import numpy as np
import pandas as pd

import twin

RADIUS = 6371.0


def points(latitude: np.ndarray, longitude: np.ndarray) -> np.ndarray:
    north, east = np.radians(latitude), np.radians(longitude)
    flat = np.cos(north)
    return np.asarray(
        RADIUS * np.column_stack([flat * np.cos(east), flat * np.sin(east), np.sin(north)])
    )


def points_of(table: pd.DataFrame) -> np.ndarray:
    return points(table.latitude.to_numpy(float), table.longitude.to_numpy(float))


def degrees(places: np.ndarray) -> dict[str, np.ndarray]:
    x, y, z = places.T
    return {
        "latitude": np.degrees(np.arctan2(z, np.hypot(x, y))),
        "longitude": np.degrees(np.arctan2(y, x)),
    }


def apart(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    between = one - other
    return np.asarray(np.sqrt(np.einsum("...i,...i", between, between)))


def located_sites(model: twin.Model) -> pd.DataFrame:
    sites = model.network.sites
    table = pd.DataFrame(
        {"site": sites.site, "latitude": sites.latitude, "longitude": sites.longitude}
    ).dropna()
    if len(table) < 2:
        raise twin.InputError("Give two or more of the model's sites a latitude and a longitude.")
    return table.astype({"site": "str"}).reset_index(drop=True)
