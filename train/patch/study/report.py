"""The study's sections, put together as one page."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from edge.errors import SkinreadError
from train.html_report import Block, note, page, paragraph, section
from train.patch.study import associations, cohort, importance, models, performance, severity, timing
from train.patch.study.context import FULL, Study

SECTIONS: dict[str, Callable[[Study], Iterator[Block]]] = {
    "Data": cohort.data,
    "Cohort": cohort.cohort,
    "Models": models.models,
    "Balancing": models.balancing,
    "ROC, confusion matrices and thresholds": performance.thresholds,
    "Time configurations": timing.configurations,
    "Change features, paired": timing.paired,
    "Severity": severity.severity,
    "SHAP ranking, stability and ablation": importance.importance,
    "Seeds": models.seeds,
    "Allergen and location": associations.associations,
}


@dataclass(frozen=True)
class Report:
    html: str
    cv_auc: float
    test_auc: float | None
    skipped: dict[str, str]


def make_report(study: Study) -> Report:
    forest, dataset = study.forest, study.dataset
    test_auc = study.tested(forest)["auc"]
    blocks = [
        paragraph(
            f"On {Path(dataset.table.source).name}, the random forest's AUC for {dataset.keys.label} is "
            f"{test_auc.text()} on held-out patients, and {forest.cv_auc:.3f} in cross-validation. Brackets "
            f"hold 95% intervals from {study.effort.draws:,} bootstrap draws of whole patients. Each row is "
            "one reading, except where a section names the change. Gaps are filled by KNN here, as in the "
            "paper. An exported model fills them with medians, and its training reports its own figures."
        )
    ]
    if dataset.simulated:
        blocks.append(note("The table holds simulated rows, so these are not clinical figures."))
    if study.effort != FULL:
        blocks.append(note("This is a quick draft with small models. Don't quote its figures."))
    blocks += [note(notice.message) for notice in dataset.notices]

    skipped = {}
    for title, write in tqdm(SECTIONS.items(), "Sections", disable=None, leave=False):
        try:
            blocks.append(section(title, list(write(study))))
        except SkinreadError as reason:
            skipped[title] = reason.message
            blocks.append(section(title, [note(f"Skipped. {reason.message}")]))
    html = page("Patch test study", blocks)
    return Report(html, forest.cv_auc, None if np.isnan(test_auc.value) else test_auc.value, skipped)
