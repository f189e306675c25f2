"""Which pages of a TIFF file are fields, and their pixels."""

import os
import struct
import threading
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, BinaryIO
from xml.etree import ElementTree

import cv2
import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TIFF, TiffFile, TiffPage

from phasebrush.arrays import Array
from phasebrush.compute import CORES
from phasebrush.errors import InputError
from phasebrush.files.imaging.instruments import TAG_NAMES
from phasebrush.files.imaging.raster import Raster, bands
from phasebrush.micrograph import refuse_oversize

MOST_PAGES = 100_000
_THUMBNAIL_SIDE = 256
_READ_BUFFER = 1 << 23
_JPEG = (COMPRESSION.JPEG, COMPRESSION.OJPEG, COMPRESSION.ALT_JPEG, COMPRESSION.JPEG_LOSSY)
_KEPT_LAYOUTS = 16
_layouts: OrderedDict[tuple[Any, ...], list["_Field"]] = OrderedDict()
_layouts_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class _Field:
    # A plane is a page's place in the file and a frame: ImageJ describes only the first frame of a huge stack,
    # and the others follow its pixels. A field has three planes where each colour has a page of its own.
    planes: tuple[tuple[int, int], ...]
    ome: dict[str, str] | None = None


def count_fields(file: BinaryIO) -> int:
    return len(_layout(file))


def decode(file: BinaryIO, index: int) -> Raster:
    field = _layout(file)[index]
    with _open(file) as tiff:
        pages = [(_page_at(tiff, directory), frame) for directory, frame in field.planes]
        page = pages[0][0]
        samples = _samples(*pages[0]) if len(pages) == 1 else np.dstack([_samples(*each) for each in pages])
        first = tiff.pages.first
        tags = {"OME": field.ome, "ImageJ": tiff.imagej_metadata, "Software": first.software}
        for source in (first, page) if first.shape == page.shape else (page,):
            for tag in source.tags:
                if tag.name in TAG_NAMES:
                    with suppress(Exception):  # a garbled note of the instrument's does not spoil the pixels
                        tags[tag.name] = tag.value
        return _interpret(page, samples, tags)


def _open(file: BinaryIO) -> TiffFile:
    file.seek(0)
    return TiffFile(file, is_lsm=False, is_ndpi=False, is_scanimage=False)  # those would load every page


def _page_at(tiff: TiffFile, directory: int) -> TiffPage:
    tiff.filehandle.seek(directory)
    return TiffPage(tiff, index=0)


def _layout(file: BinaryIO) -> list[_Field]:
    """Remembered for recent stacks, so that reading one page by page walks its directories only once."""
    status = os.fstat(file.fileno())
    key = (file.name, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    with _layouts_lock:
        fields = _layouts.get(key)
    if fields is None:
        with _open(file) as tiff:
            fields = _find_fields(tiff)
        if len(fields) > 1:
            with _layouts_lock:
                _layouts[key] = fields
                if len(_layouts) > _KEPT_LAYOUTS:
                    _layouts.popitem(last=False)
    return fields


def _find_fields(tiff: TiffFile) -> list[_Field]:
    first = tiff.pages.first
    areas, lost = _walk(tiff)
    imagej = tiff.imagej_metadata or {}
    frames = imagej.get("images", 1)
    if first.is_final and isinstance(frames, int) and 1 < frames <= MOST_PAGES:
        planes = [(place, 0) for place in areas] if len(areas) == frames else [(first.offset, k) for k in range(frames)]
        is_colour = imagej.get("channels") == 3 and imagej.get("mode") == "composite" and first.ndim == 2
        count = 3 if is_colour else 1
        if is_colour or len(areas) == 1:
            return [_Field(tuple(planes[start : start + count])) for start in range(0, frames, count)]
    largest = max(areas, key=areas.__getitem__)
    ome = _ome_pixels(first.description, len(areas)) if first.is_ome else {}
    fields, parent = [], largest
    for index, directory in enumerate(areas):
        smaller = areas[directory] < areas[largest]
        if areas[directory] and not (smaller and _is_preview(_page_at(tiff, directory), _page_at(tiff, parent))):
            fields.append(_Field(((directory, 0),), ome=ome.get(index)))
            parent = directory
    if not fields:
        raise InputError("It holds no picture.")
    # What was lost from the end of a stack is reported when its turn comes; the pages before it are sound.
    return [*fields, _Field(((lost, 0),))] if lost else fields


def _walk(tiff: TiffFile) -> tuple[dict[int, int], int]:
    """Each page's area by its place in the file (0 for masks), and the place of the first unreadable page, or 0."""
    handle, form = tiff.filehandle, tiff.tiff
    areas: dict[int, int] = {}
    directory = tiff.pages.first.offset
    while directory and directory not in areas:
        if len(areas) == MOST_PAGES:
            raise InputError(f"It has more pages than the limit of {MOST_PAGES}.")
        try:
            page = _page_at(tiff, directory)
            areas[directory] = 0 if page.is_mask else int(page.imagelength * page.imagewidth)
            handle.seek(directory)
            handle.seek(struct.unpack(form.tagnoformat, handle.read(form.tagnosize))[0] * form.tagsize, os.SEEK_CUR)
            (directory,) = struct.unpack(form.offsetformat, handle.read(form.offsetsize))
        except Exception:  # tifffile's own walk would only log this, and drop the rest of the stack
            return areas, 0 if directory in areas else directory
    return areas, 0


def _is_preview(page: TiffPage, field: TiffPage) -> bool:
    """Whether a smaller page is a thumbnail or a pyramid level. Many writers do not flag these."""
    shrink = max(field.imagelength, field.imagewidth) / max(page.imagelength, page.imagewidth)
    if page.is_reduced or (shrink >= 1.9 and max(page.imagelength, page.imagewidth) <= _THUMBNAIL_SIDE):
        return True
    if (
        shrink < 1.4
        or max(abs(page.imagelength - field.imagelength / shrink), abs(page.imagewidth - field.imagewidth / shrink)) > 2
    ):
        return False
    if page.is_tiled and field.is_tiled:
        return True
    small, large = (_miniature(each) for each in (page, field))
    return bool(abs(np.vdot(small, large)) >= 0.9 * np.linalg.norm(small) * np.linalg.norm(large))


def _miniature(page: TiffPage) -> Array:
    """The page's detail at low resolution, without the lighting that all fields of a microscope share."""
    plane = _samples(page)[..., 0]
    step = max(1, min(plane.shape) // 1024)
    small = cv2.resize(plane[::step, ::step].astype(np.float32), (32, 32), interpolation=cv2.INTER_AREA)
    return np.diff(small.astype(float))


def _ome_pixels(xml: str, pages: int) -> dict[int, dict[str, str]]:
    """The attributes of OME's Pixels element, for each page. One file may hold images at several magnifications."""
    found: dict[int, dict[str, str]] = {}
    with suppress(ElementTree.ParseError, ValueError):
        images = ElementTree.fromstring(xml).findall("{*}Image/{*}Pixels")
        if len(images) == 1:
            return dict.fromkeys(range(pages), images[0].attrib)
        for pixels in images:
            for planes in pixels.findall("{*}TiffData"):
                start = int(planes.get("IFD", 0))
                for index in range(max(start, 0), min(start + int(planes.get("PlaneCount", 1)), pages)):
                    # A set of files shares one description, and then a page number alone does not tell the image.
                    if found.setdefault(index, pixels.attrib).get("PhysicalSizeX") != pixels.get("PhysicalSizeX"):
                        return {}
    return found


def _samples(page: TiffPage, frame: int = 0) -> Array:
    """(rows, columns, samples), as stored."""
    refuse_oversize(page.imagelength, page.imagewidth)
    refuse_oversize(page.tilelength, page.tilewidth)
    if page.compression not in TIFF.DECOMPRESSORS:
        raise InputError(f"Its TIFF compression (number {int(page.compression)}) is not supported.")
    if page.dtype is None or page.dtype.kind not in "buif" or page.imagedepth > 1 or page.samplesperpixel > 8:
        raise InputError("Its pixels are neither gray nor colour values.")
    handle = page.parent.filehandle
    # tifffile fills missing strips with zeros.
    segments = list(zip(page.dataoffsets, page.databytecounts, strict=True))
    if page.size == 0 or len(segments) < np.prod(page.chunked):
        raise EOFError
    if page.is_contiguous:
        segments = [(segments[0][0] + frame * page.nbytes, page.nbytes)]
    if any(start + size > handle.size or not (page.is_tiled or (start and size)) for start, size in segments):
        raise EOFError
    if page.compression == COMPRESSION.JPEG:  # libjpeg fills a strip that lacks its end with gray
        for content, _ in handle.read_segments(page.dataoffsets, page.databytecounts, buffersize=_READ_BUFFER):
            if content and b"\xff\xd9" not in content:
                raise EOFError
    if frame:
        stored = handle.read_array(page.parent.byteorder + page.dtype.char, page.size, segments[0][0])
    else:
        stored = page.asarray(squeeze=False, maxworkers=min(page.maxworkers, CORES) or 1, buffersize=_READ_BUFFER)
    planes = stored.reshape(page.shaped)[:, 0]
    return planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)


def _interpret(page: TiffPage, samples: Array, tags: dict[str, Any]) -> Raster:
    kind, bits, lossy = page.photometric, page.bitspersample, page.compression in _JPEG
    extras = list(page.extrasamples)
    kinds_of_alpha = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
    alpha = next((samples[..., k - len(extras)] for k, extra in enumerate(extras) if extra in kinds_of_alpha), None)
    if samples.dtype == bool:
        samples = samples.view(np.uint8)
    palette, inverted = None, kind == PHOTOMETRIC.MINISWHITE and "PhotometricInterpretation" in page.tags
    if kind == PHOTOMETRIC.PALETTE and page.colormap is not None:
        palette, colour = page.colormap.T, samples[..., 0]
        if colour.dtype.kind != "u" or colour.max() >= len(palette):
            raise IndexError
    elif kind in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE):
        colour = samples if samples.shape[2] == 3 and alpha is None else samples[..., 0]
        if inverted:
            white = {"u": 2**bits - 1, "i": -1}.get(colour.dtype.kind) or max(1, np.nanmax(colour))
            np.subtract(white, colour, out=colour)
        if bits < 8:
            colour *= 255 // (2**bits - 1)
    elif kind == PHOTOMETRIC.RGB or (kind == PHOTOMETRIC.YCBCR and lossy):  # the JPEG decoder gives RGB
        colour = samples[..., 0] if samples.shape[2] < 3 else samples[..., :3]
    elif kind == PHOTOMETRIC.YCBCR:
        colour = cv2.cvtColor(samples[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB)
    elif kind == PHOTOMETRIC.SEPARATED and samples.dtype.kind == "u" and samples.shape[2] >= 4:
        colour, full = samples[..., :3], np.float32(2**bits - 1)
        for rows in bands(colour.shape):
            colour[rows] = np.rint((full - colour[rows]) * (1 - samples[rows, :, 3:4] / full))
    else:
        raise InputError("Its colours are not gray, palette, RGB, YCbCr or CMYK, so save it as one of those.")
    orientation = page.tags.valueof("Orientation", 1)
    return Raster(colour, palette, alpha, orientation if isinstance(orientation, int) else 1, lossy, tags, inverted)
