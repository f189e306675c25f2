"""Light and dark colours, and the style sheet and icons that follow them."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from string import Template

import qtawesome
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from phasebrush.resources import resource


@dataclass(frozen=True, slots=True)
class Colours:
    window: str  # behind panels
    panel: str  # panels, tables and plots
    raised: str  # buttons and hovered rows
    chosen: str  # the chosen one of a row of options
    border: str
    canvas: str  # around the micrograph
    text: str
    muted: str
    faint: str  # disabled text
    accent: str
    on_accent: str
    selection: str
    good: str
    warning: str
    bad: str


THEMES = {
    "light": Colours(
        window="#f3f4f6", panel="#ffffff", raised="#e9ebef", chosen="#ffffff", border="#d3d7de", canvas="#dde0e5",
        text="#1b2129", muted="#5a6472", faint="#949ca8", accent="#0b66c3", on_accent="#ffffff",
        selection="#dbeafb", good="#0a7553", warning="#9a5b00", bad="#b9302a",
    ),
    "dark": Colours(
        window="#1b1e23", panel="#23272e", raised="#30353e", chosen="#4d5664", border="#3a404a", canvas="#111316",
        text="#e7eaee", muted="#9ba4b0", faint="#747e8b", accent="#5aa9f2", on_accent="#0b1a29",
        selection="#27405a", good="#4cc79a", warning="#eeb04e", bad="#f48079",
    ),
}  # fmt: skip


class Theme(QObject):
    """The colours in force. Plots read `colours` and restyle themselves on `changed`."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = THEMES["light"]
        self._applied = False
        # Icons read these objects whenever they are painted, so changing them in place recolours every icon.
        self._inks = {name: QColor(value) for name, value in asdict(self.colours).items()}

    def apply(self, choice: str) -> None:
        """Switch to "light" or "dark"; anything else follows the system."""
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        colours = THEMES.get(choice, THEMES["dark" if system_is_dark else "light"])
        if self._applied and colours == self.colours:
            return
        self.colours, self._applied = colours, True
        values = asdict(colours)
        for name, value in values.items():
            self._inks[name].setRgba(QColor(value).rgba())
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        sheet = Template(resource("theme", "style.qss").read_text("utf-8"))
        application.setStyle("Fusion")
        application.setPalette(_palette(colours))
        application.setStyleSheet(sheet.substitute(values, folder=resource("theme").as_posix()))
        self.changed.emit()

    def icon(self, name: str, ink: str = "text") -> QIcon:
        """A Material Design icon, such as "brush", in one of the theme's colours."""
        checked = self._inks["accent" if ink == "text" else ink]
        icon: QIcon = self._font.icon(
            f"mdi6.{name}", color=self._inks[ink], color_on=checked, color_disabled=self._inks["faint"]
        )
        return icon

    @cached_property
    def _font(self) -> qtawesome.IconicFont:
        """Only the one font: `qtawesome.icon` would load a dozen, and on Windows install them."""
        folder = Path(qtawesome.__file__).with_name("fonts")
        font, names = (next(folder.glob(f"materialdesignicons6*.{kind}")).name for kind in ("ttf", "json"))
        return qtawesome.IconicFont(("mdi6", font, names, str(folder)))


theme = Theme()
icon = theme.icon


def set_role(widget: QWidget, role: str) -> None:
    """Choose one of the looks that style.qss defines, such as "muted", "warning" or "primary"."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def _palette(colours: Colours) -> QPalette:
    palette, role = QPalette(QColor(colours.raised), QColor(colours.window)), QPalette.ColorRole
    inks = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)
    for roles, colour in (
        (inks, colours.text),
        ((role.Base, role.ToolTipBase), colours.panel),
        ((role.AlternateBase,), colours.window),
        ((role.Highlight,), colours.selection),
        ((role.Link, role.Accent), colours.accent),
        ((role.PlaceholderText,), colours.muted),
        ((role.Mid,), colours.border),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in inks:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette
