"""Phase congruency: a bank of log-Gabor filters on the thresholded image, as 30 values and as a map."""

import math

import cv2
import numpy as np
from scipy import fft
from skimage.filters import threshold_otsu

from phasebrush.arrays import Array, Floats, Mask
from phasebrush.compute import UNWATCHED, Job, kernel, parallel_map

ORIENTATIONS, SCALES = 6, 5
_SHORTEST_WAVELENGTH, _SCALE_FACTOR, _BANDWIDTH = 3.0, 2.1, 0.55
_NOISE_DEVIATIONS = 2
_EPSILON = 1e-4
_GRID = 192  # an amplitude is averaged over this many points squared
_PIXELS_AT_ONCE = 20_000_000  # over all the orientations in work, at about 50 bytes each
_STEPS = 16384  # entries of the radial table per cycle per pixel


def _radial_gains() -> Floats:
    """Each scale's gain by frequency, (steps, scales), with Kovesi's low-pass that keeps the corners out."""
    frequency = np.arange(1, int(0.71 * _STEPS) + 2)[:, None] / _STEPS
    wavelength = _SHORTEST_WAVELENGTH * _SCALE_FACTOR ** np.arange(SCALES)
    gain = np.exp(-(np.log(frequency * wavelength) ** 2) / (2 * math.log(_BANDWIDTH) ** 2))
    return np.vstack([np.zeros(SCALES), gain / (1 + (frequency / 0.45) ** 30)]).astype(np.float32)


_RADIAL = _radial_gains()


def binarise(gray: Floats, measured: Mask) -> Floats:
    """A 3×3 median, then Otsu's threshold, as 0 and 255. Pixels that are not measured take the mean."""
    smooth = cv2.medianBlur(gray, 3)
    values = smooth[measured]
    low, span = values.min(), max(float(np.ptp(values)), 1e-12)
    levels = cv2.convertScaleAbs(smooth - low, alpha=255 / span)
    binary: Floats = (levels > threshold_otsu(levels[measured])) * np.float32(255)
    binary[~measured] = binary[measured].mean()
    return binary


def mean_amplitudes(image: Floats, measured: Mask) -> Floats:
    """The mean amplitude of each filter's response, (30,), scales running fastest.

    Folding a spectrum onto a small grid gives the exact response at that grid's points, for a small inverse transform.
    """
    spectrum = fft.fft2(image, norm="forward")
    grid = min(image.shape[0], _GRID), min(image.shape[1], _GRID)
    sampled = measured[np.ix_(*(np.arange(few) * many // few for few, many in zip(grid, image.shape, strict=True)))]
    means = []
    for orientation in range(ORIENTATIONS):
        folded = np.zeros((SCALES, *grid), np.complex64)
        _filter(spectrum, orientation * math.pi / ORIENTATIONS, _RADIAL, folded)
        amplitudes = np.abs(fft.ifft2(folded, norm="forward", overwrite_x=True))
        means.append(np.einsum("srk,rk->s", amplitudes, sampled.astype(np.float32)))
    return np.asarray(np.concatenate(means) / max(int(sampled.sum()), 1))


def congruency_map(image: Floats, measured: Mask, job: Job = UNWATCHED) -> Floats:
    """Energy above the noise over summed amplitude, 0..1, the size of the image; 0 where not measured."""
    rows, columns = image.shape
    padded = np.pad(image, [(0, fft.next_fast_len(side) - side) for side in image.shape], mode="symmetric")
    spectrum = fft.fft2(padded, norm="forward")

    def energy_and_amplitude(orientation: int) -> Floats:
        job.check()
        responses = np.zeros((SCALES, *spectrum.shape), np.complex64)
        _filter(spectrum, orientation * math.pi / ORIENTATIONS, _RADIAL, responses)
        responses = fft.ifft2(responses, norm="forward", overwrite_x=True)
        stride = 1 + int(math.sqrt(image.size) / 512)
        finest = np.abs(responses[0, :rows:stride, :columns:stride])[measured[::stride, ::stride]]
        sums = np.empty((2, rows, columns), np.float32)
        _sum_scales(responses, _noise_threshold(finest), sums)
        return sums

    total, at_once = np.zeros((2, rows, columns), np.float32), max(1, _PIXELS_AT_ONCE // image.size)
    for start in range(0, ORIENTATIONS, at_once):
        for sums in parallel_map(energy_and_amplitude, range(ORIENTATIONS)[start : start + at_once]):
            total += sums
    congruency: Floats = total[0] / (total[1] + np.float32(_EPSILON)) * measured
    return congruency


def _noise_threshold(finest_amplitudes: Floats) -> float:
    """Noise has Rayleigh amplitudes; the finest scale's median gives their size, which falls with each scale."""
    finest = float(np.median(finest_amplitudes)) / math.sqrt(math.log(4)) if finest_amplitudes.size else 0.0
    sigma = finest * sum(_SCALE_FACTOR**-scale for scale in range(SCALES))
    return max(sigma * (math.sqrt(math.pi / 2) + _NOISE_DEVIATIONS * math.sqrt((4 - math.pi) / 2)), _EPSILON)


@kernel(fastmath=True)
def _filter(spectrum: Array, angle: float, radial: Floats, out: Array) -> None:
    """Add the spectrum times each scale's filter at one orientation into `out`, wrapping frequencies to its size."""
    rows, columns = spectrum.shape
    across = np.empty(columns, np.float32)
    out_columns = np.empty(columns, np.uint32)
    for column in range(columns):
        cycles = column - columns if 2 * column >= columns else column
        across[column] = cycles / columns
        out_columns[column] = cycles % out.shape[2]
    cosine, sine = np.float32(math.cos(angle)), np.float32(math.sin(angle))
    spread = np.empty(columns, np.float32)
    radius = np.empty(columns, np.float32)
    for row in range(rows):
        cycles = row - rows if 2 * row >= rows else row
        down, out_row = np.float32(cycles / rows), np.uint32(cycles % out.shape[1])
        for column in range(columns):
            radius[column] = math.sqrt(across[column] * across[column] + down * down)
            aligned = (across[column] * cosine - down * sine) / (radius[column] + np.float32(1e-12))
            # (1 + cos 3θ) / 2 within 60° of the orientation
            lobe = np.float32(0.5) + aligned * (np.float32(2) * aligned * aligned - np.float32(1.5))
            spread[column] = lobe if aligned > 0.5 else np.float32(0)
        for column in range(columns):
            if spread[column] > 0:
                step = np.uint32(radius[column] * np.float32(_STEPS) + np.float32(0.5))
                real, imaginary = spectrum[row, column].real, spectrum[row, column].imag
                for scale in range(SCALES):
                    gain = radial[step, scale] * spread[column]
                    out[scale, out_row, out_columns[column]] += complex(real * gain, imaginary * gain)


@kernel(fastmath=True)
def _sum_scales(responses: Array, threshold: float, sums: Floats) -> None:
    """sums[0]: the length of the summed responses, less the threshold. sums[1]: the sum of their lengths."""
    for row in range(sums.shape[1]):
        for column in range(sums.shape[2]):
            even = odd = amplitude = np.float32(0)
            for scale in range(SCALES):
                response = responses[scale, row, column]
                even += response.real
                odd += response.imag
                amplitude += math.sqrt(response.real * response.real + response.imag * response.imag)
            sums[0, row, column] = max(math.sqrt(even * even + odd * odd) - np.float32(threshold), np.float32(0))
            sums[1, row, column] = amplitude
