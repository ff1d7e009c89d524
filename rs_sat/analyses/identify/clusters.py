"""Groups from features, by k-means within each type."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rs_sat.errors import InputError
from rs_sat.model.columns import Column
from rs_sat.model.items import Examples, Item
from rs_sat.model.task import Task

_CLUSTERS_FOR_EACH_VALUE = 4  # Several clusters may share a value at no cost, but a mixed cluster cannot be mended.
_MOST_FOR_FULL_KMEANS = 20_000  # items; more are clustered in batches


class Grouping(NamedTuple):
    """The group of each item, and how far each item is from the centre of its group if that is known."""

    groups: Sequence[Item]
    distances: Column | None = None


def clustered(features: Sequence[Column], examples: Examples, task: Task, clusters: int | None, seed: int) -> Grouping:
    try:
        from sklearn.cluster import KMeans, MiniBatchKMeans
    except ImportError:
        remedy = "install the extra `features`, or cluster the items yourself and give --groups"
        raise InputError(f"--features needs scikit-learn; {remedy}") from None
    groups, distances = np.empty(len(features), object), np.zeros(len(features))
    for kind, domain in task.types.items():
        members = np.flatnonzero([each == kind for each in examples.types])
        if not len(members):
            continue
        vectors = np.array([features[member] for member in members.tolist()])
        method = KMeans if len(members) <= _MOST_FOR_FULL_KMEANS else MiniBatchKMeans
        count = min(clusters or _CLUSTERS_FOR_EACH_VALUE * len(domain), len(members))
        with warnings.catch_warnings(action="ignore"):  # equal vectors make fewer clusters, which does no harm
            fitted = method(count, n_init=3, random_state=seed).fit(vectors)
        groups[members] = [f"{kind} cluster {number}" for number in fitted.labels_]
        distances[members] = np.linalg.norm(vectors - fitted.cluster_centers_[fitted.labels_], axis=1)
    return Grouping(groups.tolist(), distances)
