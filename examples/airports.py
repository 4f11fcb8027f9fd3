"""Distances between all pairs of 3,000 airports, by the op in geo.yaml and by NumPy."""

import timeit
from pathlib import Path

import airportsdata
import numpy as np

import opsmith

COUNT = 3000
ROUTES = [("LHR", "JFK"), ("SIN", "EWR"), ("SYD", "SCL")]


def numpy_haversine(lat1, lon1, lat2, lon2, radius=6371.0):
    a = (
        np.sin((lat2 - lat1) / 2) ** 2
        + np.cos(lat1) * np.cos(lat2) * np.sin((lon2 - lon1) / 2) ** 2
    )
    return 2 * radius * np.arcsin(np.sqrt(np.minimum(a, 1)))


def choose_airports():
    """Those of the routes, and then the first of the others by IATA code."""
    airports = airportsdata.load("IATA")
    codes = dict.fromkeys([*(code for route in ROUTES for code in route), *sorted(airports)])
    return [airports[code] for code in list(codes)[:COUNT]]


def best_seconds(function, arguments):
    return min(timeit.repeat(lambda: function(*arguments), number=1, repeat=3))


def main():
    geo = opsmith.build(Path(__file__).with_name("geo.yaml"))
    airports = choose_airports()
    lat, lon = (np.radians([airport[key] for airport in airports]) for key in ("lat", "lon"))
    pairs = (lat[:, None], lon[:, None], lat, lon)
    distances = geo.haversine(*pairs)

    print(f"Great-circle distances between {COUNT:,} airports ({distances.size:,} pairs)\n")
    place = {airport["iata"]: index for index, airport in enumerate(airports)}
    for route in ROUTES:
        start, end = (place[code] for code in route)
        names = " to ".join(f"{airports[i]['city']} ({airports[i]['iata']})" for i in (start, end))
        print(f"  {names:<42}{distances[start, end]:>8,.0f} km")

    ours, theirs = best_seconds(geo.haversine, pairs), best_seconds(numpy_haversine, pairs)
    difference = np.abs(distances - numpy_haversine(*pairs)).max()
    print(f"\nCPU target          {opsmith.cpu_target()}, {opsmith.get_num_threads()} threads")
    print(f"opsmith             {ours * 1e3:.0f} ms")
    print(f"NumPy               {theirs * 1e3:.0f} ms ({theirs / ours:.1f} times as long)")
    print(f"largest difference  {difference:.1e} km")


if __name__ == "__main__":
    main()
