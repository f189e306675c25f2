"""The default method: context features of a fair sample of the strokes, to the mixture and, if chosen, on to OPF."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from phasebrush.arrays import Array, Floats, Labels, Mask, Window
from phasebrush.compute import Job
from phasebrush.features.context import ContextFeatures
from phasebrush.features.tiles import grown, within
from phasebrush.marks import Marks
from phasebrush.segment.companions import companion_labels, companions, walks
from phasebrush.segment.fair_sample import MOST_CANDIDATES, chance, drawn, worth
from phasebrush.segment.mixture import Mixture
from phasebrush.segment.mixture_fit import fit_mixture
from phasebrush.segment.mixture_kernels import TileMixture, decided
from phasebrush.segment.model import Fitted
from phasebrush.segment.opf import Forest, SpanningTree
from phasebrush.segment.placement import Placement
from phasebrush.segment.route import ClassifyTile, reused

_OPF_WIDTH = 5  # OPF's search slows steeply with more
_OPF_AXIS_WEIGHT = 0.3


@dataclass(frozen=True, slots=True, eq=False)
class _Samples:
    index: Array
    labels: Labels
    weights: Floats
    tables: list[Array]  # the rows, the companions' rows, the companions' positions, and the notes on them
    free: Mask  # the companion is neither painted nor excluded
    vividness: Floats


class ContextRoute:
    def features(self, pixels: Array, side: int, job: Job) -> ContextFeatures:
        return ContextFeatures(pixels, side, job)

    def samples(
        self, features: ContextFeatures, placement: Placement, strokes: Marks, before: _Samples | None, job: Job
    ) -> _Samples:
        painted, labels = strokes.marked(MOST_CANDIDATES)
        index = placement.seen_index(painted)
        kept, weights = drawn(labels, worth(strokes, painted, labels), chance(painted, 0))
        order = np.argsort(index[kept], kind="stable")
        index, labels, weights = index[kept][order], labels[kept][order], weights[order]

        def read(new: Array) -> list[Array]:
            found, notes = companions(features, new, job)
            return [*np.split(features.rows(np.hstack([new, found]), job), 2), found, notes]

        tables = reused(index, *((before.index, before.tables) if before else (index[:0], [])), read)
        found = placement.field_index(tables[2])
        free = (strokes.at(found) == 0) & ~placement.excluded.flat[found]
        return _Samples(index, labels, weights, tables, free, features.lighting.vividness)

    def fit(self, samples: Sequence[_Samples], survey: Array, classifier: str) -> Fitted:
        columns = zip(
            *((each.index, each.labels, each.weights, each.free, *each.tables) for each in samples), strict=True
        )
        index, labels, weights, free, rows, other_rows, _, notes = map(np.concatenate, columns)
        kept, weights = drawn(labels, weights, chance(index, 15))
        labels = labels[kept]
        other_labels, other_weights = companion_labels(labels, weights, notes[kept], walks(index[kept]))
        used = free[kept] & (other_labels > 0)
        painted = len(labels)
        rows, labels = np.vstack([rows[kept], other_rows[kept[used]]]), np.hstack([labels, other_labels[used]])
        weights = np.hstack([weights, other_weights[used]], dtype=np.float32)
        mixture = fit_mixture(rows, labels, weights, survey, np.min([each.vividness for each in samples], axis=0))
        return Fitted(mixture, None) if classifier == "bayes" else _with_forest(mixture, rows, labels, painted)

    def classifier(self, fitted: Fitted, classes: Labels, features: ContextFeatures, job: Job) -> ClassifyTile:
        assert fitted.mixture is not None
        mixture = TileMixture(fitted.mixture)
        features = features.judged_by(fitted.mixture.faintest, job)

        def classify(tile: Window, wanted: bool) -> tuple[Labels, Labels]:
            scores = mixture.outputs(features.tiers(tile, wanted))
            if isinstance(fitted.published, Forest):
                scores = _votes(fitted.published, scores, classes)
            return decided(scores, classes, within(grown(tile, 1, features.shape), tile))

        return classify


def _with_forest(mixture: Mixture, rows: Array, labels: Labels, painted: int) -> Fitted:
    """OPF in the space of the posteriors and the leading discriminant directions.

    OPF keeps every sample's label, however lonely, so it gets only the samples that the mixture agrees with.
    """
    classes = np.unique(labels)
    agreed = classes[mixture.outputs(rows).argmax(axis=1)] == labels
    agreed[:painted] |= ~np.isin(labels[:painted], labels[agreed])
    centres, axes = mixture.centres.shape
    # The posteriors sum to a constant, so an orthonormal basis holds them in one column less.
    posteriors = mixture.readout @ np.linalg.svd(np.eye(len(classes)) - 1 / len(classes))[0][:, :-1]
    extra = max(0, _OPF_WIDTH - posteriors.shape[1])
    directions = np.vstack([np.zeros((centres, extra)), _OPF_AXIS_WEIGHT * np.eye(axes, extra)])
    mixture = replace(mixture, readout=np.hstack([posteriors, directions], dtype=np.float32))
    return Fitted(mixture, SpanningTree.of(mixture.outputs(rows[agreed]), labels[agreed]).forest())


def _votes(forest: Forest, points: Floats, classes: Labels) -> Floats:
    """OPF's answer as scores, weaker where the posteriors are close, so that a boundary can fall between samples."""
    labels, doubt = forest.classify(points.reshape(len(points), -1).T)
    lead = np.sqrt(2 * np.square(points[: len(classes) - 1]).sum(axis=0)).ravel()
    votes: Floats = (labels == classes[:, None]) * (np.clip(lead, 0.01, 1) * (1 - doubt / np.float32(260)))
    return votes.reshape(-1, *points.shape[1:])
