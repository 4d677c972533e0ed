import cv2
import numpy as np
import pytest
from PIL import Image

from edge.panels import load_panel
from edge.prick.measure import measure
from train.clinic.geometry import circle, on_skin_mm
from train.evaluate.rows import read_rows

HEADER, ROW = "photo,patient,label,mm_per_px", "a.png,1,a.json,0.2"
SQUARE = [[500, 300], [650, 300], [650, 450], [500, 450]]


def sizes_mm(case):
    return sorted(measure(on_skin_mm(case.surfaces, wheal)).longest_mm for wheal in case.wheals_px)


def label_image(path, size_px, smoothing=cv2.INTER_AREA):
    """Of an 800×600 photo with a tag of 150 pixels, so at 0.2 mm each, and wheals of 3 and 10 mm."""
    bgr = np.full((2400, 3200, 3), (0, 0, 255), np.uint8)
    bgr[1200:1800, 2000:2600] = 0
    for x, radius in ((400, 30), (1200, 100)):
        cv2.circle(bgr, (x, 800), radius, (255, 0, 255), -1)
    cv2.imwrite(str(path), cv2.resize(bgr, size_px, interpolation=smoothing))


@pytest.mark.parametrize(
    ("name", "size_px", "smoothing"),
    [
        ("label.png", (800, 600), cv2.INTER_NEAREST_EXACT),
        ("label.png", (800, 600), cv2.INTER_AREA),
        ("label.jpg", (800, 600), cv2.INTER_AREA),
        ("label.png", (640, 480), cv2.INTER_AREA),
    ],
)
def test_a_label_image_gives_its_wheals_and_its_tag_gives_the_scale(clinic, name, size_px, smoothing):
    clinic.photo("a.png")
    label_image(clinic.folder / name, size_px, smoothing)
    (case,) = clinic.cases("photo,patient,label", f"a.png,1,{name}")
    assert case.scale_source == "label's tag"
    assert case.setup.mm_per_px == pytest.approx(0.2, rel=0.01)
    assert sizes_mm(case) == pytest.approx([3, 10], abs=0.2)


@pytest.mark.parametrize(("bgr", "words"), [((0, 255, 0), "has the colour"), ((0, 0, 0), "mostly black")])
def test_a_label_image_in_other_colours_is_refused(clinic, bgr, words):
    clinic.photo("a.png")
    cv2.imwrite(str(clinic.folder / "label.png"), np.full((600, 800, 3), bgr, np.uint8))
    assert words in clinic.faults(HEADER, "a.png,1,label.png,0.2")


def test_labelme_polygons_circles_sites_and_ignored_skin(clinic):
    clinic.photo("a.png")
    more = [
        {"label": "Wheal_2", "shape_type": "circle", "points": [[300, 100], [300, 120]]},
        {"label": "site", "shape_type": "point", "points": [[400.5, 100.5]]},
        {"label": "ignore", "points": SQUARE},
    ]
    clinic.labelme("a.json", [(100, 100, 15), (570, 370, 25)], more)
    (case,) = clinic.cases(HEADER, ROW)
    assert sizes_mm(case) == pytest.approx([6, 8], abs=0.01)
    assert np.array(case.sites_px).tolist() == [[400, 100]]


def test_labels_are_in_the_upright_photo(clinic):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (800, 600), "tan").save(clinic.folder / "a.jpg", exif=exif)
    clinic.labelme("a.json", [(100, 100, 15)])
    assert "upright photo is 600×800" in clinic.faults(HEADER, "a.jpg,1,a.json,0.2")
    clinic.labelme("a.json", [(100, 700, 15)], size_px=(600, 800))
    assert sizes_mm(*clinic.cases(HEADER, "a.jpg,1,a.json,0.2")) == pytest.approx([6], abs=0.01)


def coco(segmentation=None):
    return {
        "images": [
            {"id": index, "file_name": f"C:\\photos\\{name}.png", "width": 800, "height": 600}
            for index, name in enumerate("ab")
        ],
        "categories": [{"id": 7, "name": "wheal"}],
        "annotations": [
            {
                "image_id": index,
                "category_id": 7,
                "segmentation": segmentation or [circle(np.full(2, 99), radius).ravel().tolist()],
            }
            for index, radius in enumerate((10, 20))
        ],
    }


def test_one_coco_file_labels_each_photo(clinic):
    for name in "abc":
        clinic.photo(f"{name}.png")
    clinic.json("a.json", coco())
    cases = clinic.cases(HEADER, ROW, "b.png,2,a.json,0.2")
    assert [size for case in cases for size in sizes_mm(case)] == pytest.approx([4, 8], abs=0.01)
    assert "lists 0 images called c.png" in clinic.faults(HEADER, "c.png,2,a.json,0.2")
    clinic.json("masks.json", coco({"counts": [1, 2], "size": [600, 800]}))
    assert "Export polygons" in clinic.faults(HEADER, "a.png,1,masks.json,0.2")


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ({"label": "whael", "points": SQUARE}, 'called "whael"'),
        ({"label": "wheal", "shape_type": "rectangle", "points": SQUARE[::2]}, "as a rectangle"),
        ({"label": "wheal", "points": SQUARE[:2]}, "encloses nothing"),
        ({"label": "wheal", "points": [[0, 0], [90, 80], [90, 0], [0, 50]]}, "crosses itself"),
        ({"label": "wheal", "points": np.add(SQUARE, 900).tolist()}, "outside the picture"),
        ({"label": "wheal", "points": [[0, 0], [700, 0], [700, 500]]}, "over 100 mm"),
        ({"label": "wheal", "shape_type": "circle", "points": [[100, 100], [115, 100]]}, "twice"),
        ({"label": "wheal", "points": "none"}, "damaged"),
    ],
)
def test_a_doubtful_shape_is_named(clinic, shape, words):
    clinic.photo("a.png")
    clinic.labelme("a.json", [(100, 100, 15)], [shape])
    assert words in clinic.faults(HEADER, ROW)


def test_another_photos_label_is_refused(clinic, tagged):
    clinic.photo("a.png")
    clinic.photo("b.png")
    clinic.labelme("a.json", imagePath="..\\b.png")
    assert "drawn on b.png" in clinic.faults(HEADER, ROW)
    clinic.add("c", tagged[0])
    clinic.labelme(
        "c.json", more=[{"label": "tag", "points": np.subtract(SQUARE, 290).tolist()}], size_px=(1600, 1200)
    )
    assert "tag in another place" in clinic.faults(HEADER, "c.jpg,1,c.json,")


def test_outlines_on_a_tilted_arm_get_their_true_sizes(clinic, tagged):
    clinic.add("a", tagged[1])
    (case,) = clinic.cases("photo,patient,label", "a.jpg,1,a.json")
    assert sizes_mm(case) == pytest.approx([6, 7, 8, 9], abs=0.3)


def test_a_reading_is_a_label_only_once_a_person_has_signed_it(clinic, reader, on_strip, tagged):
    clinic.add("a", on_strip)
    clinic.add("b", tagged[0])
    reading = reader.read(on_strip.path, load_panel("europe-inhalant"), tag_mm=31).to_json()
    clinic.json("a.json", reading)
    assert "nobody corrected or signed" in clinic.faults(HEADER, "a.jpg,1,a.json,")

    typed, kept, *_ = (site for site in reading["sites"] if site["state"] == "measured")
    clinic.json("a.json", reading | {"signed": True, "corrections": [], "unlabelled_px": [typed["at_px"]]})
    (case,) = clinic.cases(HEADER, "a.jpg,1,a.json,")
    assert case.setup.tag_mm == pytest.approx(31, abs=0.1)
    assert [ruler.longest_mm for ruler in case.rulers] == [typed["longest_mm"]]
    assert kept["longest_mm"] in [pytest.approx(size, abs=0.1) for size in sizes_mm(case)]
    assert len(case.wheals_px) == len(reading["wheals"]) - 1
    assert not case.label.knows(np.array(typed["at_px"]))
    assert not case.label.knows(np.array([5.0, 5.0]))
    assert clinic.cases("photo,patient,label,tag_mm", "a.jpg,1,a.json,31")[0].scale_source == "reading"
    assert "another photo's" in clinic.faults(HEADER, "b.jpg,1,a.json,")


def test_an_infants_arm_stays_an_infants(clinic, reader, shoot_strip):
    """The arm's edges are out of the photo, so only the age tells its size."""
    taken = shoot_strip({3: 6}, size_px=(1600, 440), distance_mm=140, radius_mm=44)
    clinic.add("a", taken)
    reading = reader.read(taken.path, load_panel("europe-inhalant"), age_months=6)
    assert reading.photos[0].scales[0].curve == "assumed"
    clinic.json("signed.json", reading.to_json() | {"signed": True})
    for index in (
        ("photo,patient,label", "a.jpg,1,signed.json"),
        ("photo,patient,label,age_months", "a.jpg,1,a.json,6"),
    ):
        sizes = [row.model.area_mm2 for row in read_rows(reader, clinic.cases(*index)) if row.outline]
        assert sizes == pytest.approx([reading.sites[2].area_mm2], rel=0.05)
