"""Saving the model alone, and segmenting with one that was saved."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject

from phasebrush.files.model_file import MODEL_SUFFIX
from phasebrush.gui.dialogs import choose_file, choose_new_file
from phasebrush.gui.main_window import MainWindow
from phasebrush.gui.projects.field_list import FieldPanel
from phasebrush.gui.widgets import button, column, framed, label

_FILTER = f"phasebrush models (*{MODEL_SUFFIX});;All files (*)"


class ModelActions(QObject):
    def __init__(self, window: MainWindow, panel: FieldPanel) -> None:
        super().__init__(window)
        self._window, self._workspace, page = window, window.workspace, window.page
        self._save = page.add_action("file/save", "Save &Model…", self._save_model)
        page.add_action("file/import", "&Load a Model…", self._choose_model)
        self._release = page.add_action("segment/update", "&Train from the Strokes", self._set_aside)
        self._heading = label(role="heading", wrap=True)
        effect = label("It does not learn from strokes: they correct only the pixels under them.", "muted", wrap=True)
        link = button("Train from the strokes", self._release.trigger, "link")
        self.notice = framed(column(self._heading, effect, link, spacing=2, margins=(12, 8, 8, 6)), "block")
        panel.add_notice(self.notice)
        window.open_by_suffix(MODEL_SUFFIX, self._load)
        window.bridge.changed.connect(self._refresh)

    def _refresh(self) -> None:
        project = self._workspace.project
        self._save.setEnabled(project.can_segment)
        self._release.setEnabled(project.loaded_model is not None)
        self.notice.setVisible(project.loaded_model is not None)
        if project.loaded_model:
            self._heading.setText(f"Loaded model {project.loaded_model.id}")

    def _save_model(self) -> None:
        name = (self._workspace.path.stem if self._workspace.path else "Model") + MODEL_SUFFIX
        if path := choose_new_file(self._window, "Save the model", name, _FILTER):
            saving = self._workspace.save_model(path)
            self._window.bridge.when_done(saving, lambda _: self._window.say(f"Saved the model as {path.name}."))

    def _choose_model(self) -> None:
        if path := choose_file(self._window, "Load a model", _FILTER):
            self._load(path)

    def _load(self, path: Path) -> None:
        then = "" if self._workspace.project.fields else " Open some images to segment them with it."
        loading = self._workspace.load_model(path)
        self._window.bridge.when_done(loading, lambda _: self._window.say(f"Loaded {path.name}.{then}"))

    def _set_aside(self) -> None:
        self._workspace.edit("Train from the strokes", lambda project: replace(project, loaded_model=None))
