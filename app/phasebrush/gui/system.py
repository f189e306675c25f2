"""Whether a window can be opened here. Qt aborts when it cannot, and often blames the wrong library.

This module loads no Qt.
"""

import ctypes
import os
import sys
from collections.abc import Sequence

from phasebrush.errors import InputError

# Each library's package on Debian or Ubuntu, and on Fedora or Red Hat.
_ALWAYS = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl"),
    "libGL.so.1": ("libgl1", "libglvnd-glx"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
_BY_PLATFORM = {
    "xcb": {
        "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb"),
        "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
        "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
        "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
        "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
        "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
        "libxcb-render.so.0": ("libxcb-render0", "libxcb"),
        "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
        "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
        "libxcb-shm.so.0": ("libxcb-shm0", "libxcb"),
        "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
        "libxcb-util.so.1": ("libxcb-util1", "xcb-util"),
        "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
        "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
        "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    },
    "wayland": {
        "libwayland-client.so.0": ("libwayland-client0", "libwayland-client"),
        "libwayland-cursor.so.0": ("libwayland-cursor0", "libwayland-cursor"),
    },
}


def has_display() -> bool:
    """Whether anybody could see a window."""
    platforms = _platforms()
    return bool(set(platforms) - {"offscreen", "minimal"}) if platforms else sys.platform != "linux"


def require_display() -> None:
    """Raise an InputError that says what is missing, if Qt would not start."""
    if sys.platform != "linux":
        return
    platforms = _platforms()
    if not platforms:
        raise InputError("There is no display to open the window on; `phasebrush --help` lists what works without one.")
    if advice := install_advice(platforms):
        raise InputError(advice)
    if platforms == ["xcb"] and not _x_server_answers():
        raise InputError(f"The display {os.environ.get('DISPLAY', '')!r} does not answer, so no window can be opened.")


def install_advice(platforms: Sequence[str]) -> str:
    """What to install so that Qt starts on one of these platforms; nothing if it already would."""
    missing = min((_missing(_ALWAYS | _BY_PLATFORM.get(platform, {})) for platform in platforms), key=len)
    if sys.platform != "linux" or not missing:
        return ""
    debian, fedora = (" ".join(dict.fromkeys(packages)) for packages in zip(*missing, strict=True))
    return (
        "The window needs system libraries that are missing: install them with "
        f"`sudo apt install {debian}` (Debian, Ubuntu) or `sudo dnf install {fedora}` (Fedora, Red Hat)."
    )


def _platforms() -> list[str]:
    """The platform plugins that Qt will try."""
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return [each.partition(":")[0] for each in chosen.split(";")]
    if sys.platform != "linux":
        return []
    return [name for name, variable in (("wayland", "WAYLAND_DISPLAY"), ("xcb", "DISPLAY")) if os.environ.get(variable)]


def _missing(libraries: dict[str, tuple[str, str]]) -> list[tuple[str, str]]:
    return [packages for library, packages in libraries.items() if not _loads(library)]


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _x_server_answers() -> bool:
    """The connection stays open: an X server resets when its last client leaves, and would turn Qt away meanwhile."""
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
