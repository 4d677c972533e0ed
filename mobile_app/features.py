"""The patch model's features in a clinician's words, as the reasons for a score."""

from edge.patch.reading import Driver
from mobile_app.i18n import N_, _

_NAMES = {
    "lightness": N_("lightness"),
    "a_star": N_("red tint"),
    "b_star": N_("yellow tint"),
    "ita_degrees": N_("skin tone"),
    "colour_variation": N_("uneven colour"),
    "high_variation_mm2": N_("area of uneven colour"),
    "high_variation_percent": N_("share of uneven colour"),
    "haemoglobin_mean": N_("mean redness"),
    "haemoglobin_max": N_("peak redness"),
    "haemoglobin_variation": N_("uneven redness"),
    "haemoglobin_score": N_("overall redness"),
    "haemoglobin_low": N_("redness of the palest part"),
    "haemoglobin_centre": N_("redness of the centre"),
    "haemoglobin_rim": N_("redness of the rim"),
    "haemoglobin_halo": N_("redness beyond the chamber"),
    "melanin_mean": N_("pigment"),
    "roughness": N_("roughness"),
    "texture": N_("texture"),
    "relief_peak": N_("relief"),
    "red_area_mm2": N_("red area"),
    "redness_contrast": N_("contrast with normal skin"),
}


def driver_text(driver: Driver) -> str:
    feature = driver.feature.removesuffix("_change")
    name = _(_NAMES.get(feature.removesuffix("_rel"), feature))
    name = name if feature == driver.feature else _("change in {feature}").format(feature=name)
    return f"{driver.contribution:+.2f}  {name}".replace("-", "−", 1)
