"""A picture's thumbnail as Qt draws it."""

import numpy as np
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QImage

from phasebrush.project.picture import Picture


def thumbnail_image(picture: Picture) -> QImage:
    pixels = np.ascontiguousarray(picture.thumbnail)
    kind = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGB888
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind).copy()


def fitted_in(frame: QRect, size: QSize) -> QRect:
    """As large as fits, in the middle."""
    fitted = QRect(frame.topLeft(), size.scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio))
    fitted.moveCenter(frame.center())
    return fitted
