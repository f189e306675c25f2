"""The feature set, the classifier and the mode filter."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from phasebrush.gui.widgets import Choice, form
from phasebrush.segment.method import CLASSIFIERS, FEATURE_SETS, Method

_TIPS = {
    "context": "Texture, size and shape at several scales: tells apart phases of the same gray.",
    "gabor19": "The 19 published Gabor and gray features, which see 3×3 pixels.",
    "bayes": "Gaussian Bayes classifier: the faster of the two.",
    "opf": "Optimum-Path Forest.",
}


class MethodPanel(QWidget):
    chosen = Signal(object)  # a Method

    def __init__(self) -> None:
        super().__init__()
        self._method = Method()
        self.features, self.classifier = Choice(FEATURE_SETS), Choice(CLASSIFIERS)
        self.mode_filter = QCheckBox("3×3 mode filter")
        self.mode_filter.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.mode_filter.setToolTip("Gives each pixel the commonest class around it, which removes specks.")
        for key, option in (self.features.buttons | self.classifier.buttons).items():
            option.setToolTip(_TIPS[key])
        self.features.chosen.connect(lambda key: self.chosen.emit(replace(self._method, features=key)))
        self.classifier.chosen.connect(lambda key: self.chosen.emit(replace(self._method, classifier=key)))
        self.mode_filter.clicked.connect(lambda on: self.chosen.emit(replace(self._method, mode_filter=on)))
        self.setLayout(form(("Features", self.features), ("Classifier", self.classifier), ("", self.mode_filter)))

    def set_method(self, method: Method) -> None:
        self._method = method
        self.features.set_value(method.features)
        self.classifier.set_value(method.classifier)
        self.mode_filter.setChecked(method.mode_filter)
