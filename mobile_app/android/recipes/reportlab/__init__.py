"""python-for-android's own recipe builds an old ReportLab. This one is pure Python, and takes Pillow 11."""

from pythonforandroid.recipe import PyProjectRecipe


class ReportLabRecipe(PyProjectRecipe):
    version = "4.4.10"
    url = "https://files.pythonhosted.org/packages/source/r/reportlab/reportlab-{version}.tar.gz"
    depends = ["pillow"]  # noqa: RUF012


recipe = ReportLabRecipe()
