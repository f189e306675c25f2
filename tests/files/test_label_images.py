import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageDraw, PngImagePlugin

from phasebrush.errors import InputError
from phasebrush.files.export.masks import fiji_tiff
from phasebrush.files.label_images import label_png, read_strokes, read_truth
from tests.files.pictures import write_labels

SHAPE = (40, 60)
BLACK, WHITE, RED, GREEN, BLUE = (0, 0, 0), (255, 255, 255), (255, 0, 0), (0, 200, 0), (0, 0, 255)
CLASS_1, CLASS_2 = (0, 114, 178), (230, 159, 0)


def regions(*values, dtype=np.uint8):
    """The first value fills the image, and each further one a block of its own."""
    layout = np.zeros(SHAPE, int)
    for index in range(1, len(values)):
        layout[5 : 15 + index, 12 * index - 8 : 12 * index] = index
    return np.array(values, dtype)[layout]


def indexed(indices, palette):
    image = Image.fromarray(indices)
    image.putpalette(np.array(palette, np.uint8).tobytes())
    return image


@pytest.fixture
def path(tmp_path):
    return tmp_path / "labels.png"


@pytest.mark.parametrize(
    "classes", [[0], [1], [0, 1], [0, 2], [0, 255], [1, 2], [0, 1, 2, 255], [0, 3, 10, 200], range(256)]
)
@pytest.mark.parametrize("colours", [None, {1: "#000000", 2: "#ffffff"}, {1: "#e69f00", 2: "#e69f00"}])
def test_our_own_files_come_back_exactly(path, classes, colours):
    labels = np.random.default_rng(0).choice(classes, SHAPE).astype(np.uint8)
    write_labels(path, labels, colours)
    assert np.array_equal(read_strokes(path, SHAPE), labels)
    assert np.array_equal(read_truth(path, SHAPE, {1: "#123456"}), labels)


def test_our_file_holds_class_numbers_and_shows_class_colours(path):
    labels = regions(0, 1, 2)
    write_labels(path, labels, {2: "#ff0000"})
    assert np.array_equal(labels, regions(0, 1, 2))
    with Image.open(path) as image:
        assert np.array_equal(image, labels)
        assert np.array_equal(image.convert("RGB"), regions(BLACK, CLASS_1, RED))


@pytest.mark.parametrize("edit", [lambda image: image.convert("RGB"), lambda image: image.remap_palette([7, 0, 2])])
def test_our_file_survives_an_editor_that_rebuilds_the_palette(path, edit):
    write_labels(path, regions(0, 2, 7), {2: "#0000ff", 7: "#ff0000"})
    with Image.open(path) as image:
        notes = PngImagePlugin.PngInfo()
        for name, text in image.text.items():
            notes.add_text(name, text)
        edited = edit(image)
    edited.save(path, pnginfo=notes)
    assert np.array_equal(read_strokes(path, SHAPE), regions(0, 2, 7))


@pytest.mark.parametrize(
    ("values", "strokes", "truth"),
    [
        ((0, 1, 2), (0, 1, 2), (0, 1, 2)),
        ((0, 3, 7), (0, 3, 7), (0, 3, 7)),
        ((1, 2), (1, 2), (1, 2)),
        ((0, 1), (0, 1), (1, 2)),
        ((0, 255), (0, 2), (1, 2)),
        ((255, 0), (2, 0), (2, 1)),
        ((255, 1, 2), (0, 1, 2), (0, 1, 2)),
        ((0, 1, 255), (0, 1, 0), (1, 2, 0)),
        ((0, 255, 128), (0, 2, 1), (1, 3, 2)),
        ((0,), (0,), (1,)),
        ((BLACK, WHITE), (0, 2), (1, 2)),
        ((BLACK, GREEN, RED), (0, 2, 1), (1, 3, 2)),
        ((WHITE, BLUE, RED), (0, 2, 1), (1, 3, 2)),
        ((BLUE, RED), (2, 1), (2, 1)),
        ((BLACK, CLASS_2, CLASS_1), (0, 2, 1), (0, 2, 1)),
        ((BLACK, CLASS_2), (0, 2), (1, 2)),
        (((0, 0, 0), (1, 1, 1), (2, 2, 2)), (0, 1, 2), (0, 1, 2)),
        (((9, 9, 9, 0), (*RED, 255), (*BLUE, 255)), (0, 1, 2), (0, 1, 2)),
        (((9, 9, 9, 0), (*BLACK, 255), (*WHITE, 255)), (0, 1, 2), (0, 1, 2)),
        (((0, 0, 0, 0), (*BLACK, 255)), (0, 2), (1, 2)),
        (((0, 0, 0, 0), (*RED, 100)), (0, 2), (1, 2)),
    ],
)
def test_what_values_and_colours_mean(path, values, strokes, truth):
    Image.fromarray(regions(*values)).save(path)
    assert np.array_equal(read_strokes(path, SHAPE), regions(*strokes))
    assert np.array_equal(read_truth(path, SHAPE), regions(*truth))


@pytest.mark.parametrize(
    ("indices", "palette", "strokes"),
    [
        ((0, 1, 2), [BLACK, BLUE, RED], (0, 1, 2)),
        ((0, 1, 2), [(90, 90, 200), BLUE, RED], (0, 1, 2)),
        ((1, 0, 2), [RED, GREEN, BLUE], (2, 1, 3)),
        ((2, 0, 1), [BLUE, RED, BLACK], (0, 2, 1)),
        ((0, 1, 2), [BLACK, CLASS_2, CLASS_1], (0, 2, 1)),
        ((0, 1), [BLACK, WHITE], (0, 2)),
        ((1, 0), [WHITE, BLACK], (0, 2)),
        ((0, 1, 2), [BLACK, WHITE, (128, 128, 128)], (0, 1, 2)),
    ],
)
def test_indexed_images(path, indices, palette, strokes):
    indexed(regions(*indices), palette).save(path)
    assert np.array_equal(read_strokes(path, SHAPE), regions(*strokes))


@pytest.mark.parametrize("dtype", [np.uint16, np.int32, np.int64, np.float32])
def test_class_numbers_in_wide_types(tmp_path, dtype):
    tifffile.imwrite(tmp_path / "labels.tif", regions(0, 1, 4, dtype=dtype))
    assert np.array_equal(read_strokes(tmp_path / "labels.tif", SHAPE), regions(0, 1, 4))


def test_binary_masks_in_other_forms(tmp_path):
    mask = regions(0, 255)
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(mask.astype(np.uint16) * 257))
    Image.fromarray(mask > 0).save(tmp_path / "b.png")
    tifffile.imwrite(tmp_path / "c.tif", mask, photometric="miniswhite", description="ImageJ=1.54f\n", metadata=None)
    indexed(mask, [(255 - k,) * 3 for k in range(256)]).save(tmp_path / "d.png")
    Image.fromarray(mask).save(tmp_path / "e.bmp")
    for file in tmp_path.iterdir():
        assert np.array_equal(read_truth(file, SHAPE), regions(1, 2)), file.name


def test_project_colours_name_the_classes_and_others_become_new_classes(path):
    Image.fromarray(regions(BLACK, RED, (2, 1, 250), GREEN)).save(path)
    assert np.array_equal(read_strokes(path, SHAPE, {1: "#0000ff", 4: "#ff0000"}), regions(0, 4, 1, 5))


def test_strokes_painted_over_the_micrograph(path):
    picture = np.random.default_rng(0).integers(0, 256, SHAPE, np.uint8)[..., np.newaxis]
    strokes = regions(0, 1, 2)
    Image.fromarray(np.where(strokes[..., np.newaxis] > 0, regions(BLACK, RED, BLUE), picture)).save(path)
    assert np.array_equal(read_strokes(path, SHAPE), strokes)


def test_a_soft_brush_on_a_transparent_layer(path):
    Image.fromarray(regions((0, 0, 0, 0), (*RED, 255), (*RED, 60), (*BLUE, 200))).save(path)
    assert np.array_equal(read_strokes(path, SHAPE), regions(0, 1, 0, 2))


@pytest.mark.parametrize("read", [read_strokes, read_truth])
def test_messages_name_the_cause(tmp_path, path, read):
    Image.fromarray(regions(0, 1, 2)).save(path)
    with pytest.raises(InputError, match=r"labels\.png has 60 × 40 pixels, but the micrograph has 40 × 60"):
        read(path, (60, 40))
    Image.fromarray(regions(0, 255)).save(tmp_path / "labels.jpg")
    with pytest.raises(InputError, match="JPEG"):
        read(tmp_path / "labels.jpg", SHAPE)
    Image.fromarray(np.random.default_rng(0).integers(0, 256, SHAPE, np.uint8)).save(path)
    with pytest.raises(InputError, match="photograph"):
        read(path, SHAPE)


@pytest.mark.parametrize("factor", [2, 3, 4, 8])
@pytest.mark.parametrize("ink", [WHITE, RED])
def test_smoothed_edges_are_refused(path, factor, ink):
    large = Image.new("RGB", (SHAPE[1] * factor, SHAPE[0] * factor))
    ImageDraw.Draw(large).ellipse([factor * side for side in (10, 5, 50, 33)], ink)
    large.reduce(factor).save(path)
    with pytest.raises(InputError, match="anti-aliased"):
        read_truth(path, SHAPE)


def test_notes_travel_with_the_labels(path):
    path.write_bytes(label_png(regions(1, 2), None, {"Description": "γ2 by model 12ab"}))
    with Image.open(path) as image:
        assert image.info["Description"] == "γ2 by model 12ab"
    assert np.array_equal(read_truth(path, SHAPE), regions(1, 2))


@pytest.mark.parametrize("classes", [(0, 2), (1, 2), (0, 255), (2, 0, 1, 255)])
def test_our_tiff_masks_come_back_exactly(tmp_path, classes):
    colours = {1: "#e69f00", 2: "#000000", 255: "#ffffff"}
    (tmp_path / "mask.tif").write_bytes(fiji_tiff(regions(*classes), 0.5, {"software": "phasebrush 1"}, colours))
    assert np.array_equal(read_truth(tmp_path / "mask.tif", SHAPE), regions(*classes))
