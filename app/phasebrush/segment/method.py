"""What goes into the pipeline and what comes out. Light to import: no numba, no scikit-learn."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from phasebrush.arrays import Labels
from phasebrush.errors import require_choice
from phasebrush.marks import Marks
from phasebrush.micrograph import Micrograph

FEATURE_SETS = {"context": "Context", "gabor19": "Gabor-19"}
CLASSIFIERS = {"bayes": "Bayes", "opf": "OPF"}


@dataclass(frozen=True, slots=True)
class Method:
    features: str = "context"
    classifier: str = "bayes"
    mode_filter: bool = True

    def __post_init__(self) -> None:
        require_choice("features", self.features, FEATURE_SETS)
        require_choice("classifier", self.classifier, CLASSIFIERS)

    def __str__(self) -> str:
        smoothing = "3×3 mode filter" if self.mode_filter else "no mode filter"
        return f"{FEATURE_SETS[self.features]} features, {CLASSIFIERS[self.classifier]}, {smoothing}"


EVERY_METHOD = tuple(Method(features, classifier) for classifier in CLASSIFIERS for features in FEATURE_SETS)


@dataclass(frozen=True, slots=True)
class FieldInput:
    """A frozen snapshot of one field."""

    key: Hashable  # equal keys promise equal pixels, exclusion and scale, so features are reused
    load: Callable[[], Micrograph]  # called only when the engine lacks the features that it needs
    strokes: Marks
    pixel_size_um: float | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Segmentation:
    labels: Labels  # finished: mode-filtered, painted pixels as painted, 0 where excluded
    doubt: Labels  # same size; 0 is sure, 255 a toss-up
    unfamiliar: bool  # the field looks unlike anything that the model was trained on
