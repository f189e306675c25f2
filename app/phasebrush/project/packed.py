"""Compressed arrays that are named by their content and may lie in memory or on disk."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from phasebrush.arrays import Array
from phasebrush.errors import InputError

_MOST_EXPANSION = 40_000  # Zstandard spends at least 4 bytes on each block of 128 KiB


class Blob:
    """Bytes that never change. Where they lie may: `source` is replaced when they are written to disk."""

    def __init__(self, digest: str, size: int, source: bytes | Callable[[], bytes]) -> None:
        self.digest, self.size, self.source = digest, size, source

    @classmethod
    def of(cls, content: bytes) -> Blob:
        return cls(hashlib.sha256(content).hexdigest(), len(content), content)

    def read(self) -> bytes:
        source = self.source
        if isinstance(source, bytes):
            return source
        try:
            content = source()
        except OSError as error:
            if self.source is not source:  # it moved while it was being read
                return self.read()
            raise InputError(f"Part of the project cannot be read: {error.strerror or error}.") from error
        if hashlib.sha256(content).hexdigest() != self.digest:
            raise InputError("The file is damaged: part of it no longer matches its checksum.")
        return content

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Blob) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)


@dataclass(frozen=True)
class Packed:
    dtype: str  # as NumPy writes it, such as "<u2"
    shape: tuple[int, ...]
    blob: Blob

    def __post_init__(self) -> None:
        size = math.prod(self.shape) * np.dtype(self.dtype).itemsize
        if np.dtype(self.dtype).kind not in "biufU" or min(self.shape, default=0) < 0:
            raise InputError(f"An array of {self.dtype} with the shape {self.shape} cannot be stored.")
        if size > self.blob.size * _MOST_EXPANSION:
            raise InputError("The file is damaged: an array is larger than its content.")

    @classmethod
    def of(cls, array: Array) -> Packed:
        from imagecodecs import zstd_encode

        array = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
        content = zstd_encode(_octets(array), level=1)  # type: ignore[arg-type]
        return cls(array.dtype.str, array.shape, Blob.of(bytes(content)))

    def unpack(self) -> Array:
        from imagecodecs import ZstdError, zstd_decode

        array = np.empty(self.shape, self.dtype)
        try:
            if array.size and len(zstd_decode(self.blob.read(), out=_octets(array))) != array.nbytes:
                raise InputError("The file is damaged: an array is cut short.")
        except ZstdError as error:
            raise InputError("The file is damaged: an array cannot be unpacked.") from error
        return array


def _octets(array: Array) -> memoryview:
    return array.reshape(-1).view(np.uint8).data
