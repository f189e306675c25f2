"""Spoilt project and model files give a result or an InputError, within a cap on memory and time."""

import copy
import json
import os
import random
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from phasebrush.errors import InputError
from phasebrush.files.archive import Archive, write_archive
from phasebrush.files.codec import Encoded, Encoder
from phasebrush.files.model_file import load_model
from phasebrush.files.project_file import load_project
from tests.projects import zones

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests" / "formats" / "1"
MEMORY_CAP = 1 << 30  # on top of what the libraries take
ODD = [None, True, -1, 0, 3, 255, 2**31, 2**70, 1e308, float("nan"), "", "x", "|O", "<f8", [], {}, [[]], [2**40, 2**40]]


def with_spoilt_bytes(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 8])):
        at = rng.randrange(min(len(content), rng.choice([1200, len(content)])) or 1)
        content[at : at + rng.choice([0, 1, 1, 1, 512, len(content)])] = rng.randbytes(rng.choice([0, 1, 1, 1]))
    return bytes(content)


def places(tree):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, dict | list):
            yield from places(value)


def with_spoilt_value(manifest, rng):
    """Checksums hide such faults in real damage, but another program could write them."""
    tree = json.loads(manifest)
    spots = list(places(tree))
    holder, key = rng.choice(spots)
    blobs = {}
    if isinstance(holder, dict) and "dtype" in holder and rng.random() < 0.5:
        values = np.random.default_rng(rng.randrange(999)).choice([-9, 0, 1, 2, 10**6], holder["shape"])
        encoded = Encoder().encode(values.astype(holder["dtype"]))
        holder.update(json.loads(encoded.text))
        blobs = encoded.blobs
    elif rng.random() < 0.15:
        del holder[key]
    else:
        other, its_key = rng.choice(spots)
        holder[key] = copy.deepcopy(rng.choice([rng.choice(ODD), other[its_key]]))
    return json.dumps(tree).encode(), blobs


def use_project(path):
    project = load_project(path)
    for field in project.fields:
        assert field.micrograph().shape == field.strokes.dense().shape
        assert field.picture.thumbnail.size
        if result := project.current_result(field.id):
            assert result.labels.unpack().shape == field.shape
    zones(project)


def use_model(path):
    pixels = np.random.default_rng(0).integers(0, 256, (40, 40), np.uint8)
    assert load_model(path).model.segment(pixels).shape == (40, 40)


def fuzz(folder, rounds):
    import resource

    samples = [(SAMPLES / "project.pbproj", "project", use_project)] * 4
    samples += [(path, "model", use_model) for path in sorted(SAMPLES.glob("*.pbmodel"))]
    for path, _, use in samples:
        use(path)
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    resource.setrlimit(resource.RLIMIT_AS, (in_use + MEMORY_CAP, in_use + MEMORY_CAP))
    outcomes = Counter()
    for seed in range(rounds):
        rng, spoilt = random.Random(seed), folder / "spoilt"
        path, kind, use = rng.choice(samples)
        if seed % 3:
            with closing(Archive(path, kind)) as archive, spoilt.open("wb") as file:
                manifest = archive.manifest()
                text, blobs = with_spoilt_value(manifest, rng)
                named = (holder[key] for holder, key in places(json.loads(manifest)) if key == "blob")
                blobs |= {name: archive.blob(name) for name in named if name in archive}
                write_archive(file, kind, Encoded(text, blobs, frozenset()), {})
        else:
            spoilt.write_bytes(with_spoilt_bytes(path.read_bytes(), rng))
        print("seed", seed, file=sys.stderr)
        try:
            use(spoilt)
            outcomes["opened"] += 1
        except InputError:
            outcomes["refused"] += 1
    print(json.dumps(outcomes))


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory the Linux way")
def test_spoilt_files_open_or_are_refused(tmp_path):
    command = [sys.executable, "-m", "tests.files.test_project_fuzz", tmp_path, "180"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=180)
    assert run.returncode == 0, run.stderr[-2000:]
    outcomes = json.loads(run.stdout)
    assert min(outcomes["opened"], outcomes["refused"]) > 10


if __name__ == "__main__":
    fuzz(Path(sys.argv[1]), int(sys.argv[2]))
