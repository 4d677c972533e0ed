"""The benchmark's figures as text and as a chart."""

import io
from typing import Any

from PIL import Image, ImageDraw

from edge.reports.fonts import image_font
from edge.reports.text_table import format_table

_STAGE_COLOURS = {
    "decode": "#9aa5b1",
    "tag": "#0b7285",
    "surface": "#66d9e8",
    "unwrap": "#5f3dc4",
    "network": "#e8590c",
    "measure": "#fcc419",
    "pen": "#1864ab",
    "sites": "#2f9e44",
}


def _rounded(value: float | None, digits: int = 0) -> float | None:
    return None if value is None else round(value, digits) if digits else round(value)


def _verdict(row: dict[str, Any]) -> str | None:
    return row["limit"] and f"≤ {row['limit']:g} {'met' if row['ratio'] <= row['limit'] else 'MISSED'}"


def format_figures(figures: dict[str, Any]) -> str:
    device, paths = figures["device"], figures["paths"]
    parts = [
        f"{device['processor']}, {device['cores']} cores, {device['system']}, Python {device['python']}; "
        f"{device['runtime']} on {device['threads']} threads. The photos are simulated.",
        format_table(
            ("Path", "p50 ms", "p95 ms", "Baseline", "Its ms", "Ratio", "Target", "Peak MB"),
            [
                (
                    row["path"],
                    *(_rounded(row[key], 1) for key in ("p50_ms", "p95_ms")),
                    row["baseline"],
                    _rounded(row["baseline_ms"], 1),
                    row["ratio"],
                    _verdict(row),
                    _rounded(row.get("peak_mb")),
                )
                for row in paths
            ],
        ),
        format_table(
            (f"Stage of {paths[0]['path']}", "p50 ms", "p95 ms"),
            [
                (name, round(own["p50_ms"], 1), round(own["p95_ms"], 1))
                for name, own in paths[0]["stages"].items()
            ],
        ),
    ]
    if "models" in figures:
        parts += [_models(figures["models"]), _load(figures["sustained"], figures["batches"])]
    return "\n\n".join(parts)


def _models(rows: list[dict[str, Any]]) -> str:
    return format_table(
        (
            "Model",
            "Precision",
            "Runtime",
            "Threads",
            "MB",
            "Simulated Dice",
            "Load and first ms",
            "Network ms",
            "p50 ms",
            "p95 ms",
        ),
        [
            (
                *(
                    row[key]
                    for key in ("model", "precision", "runtime", "threads", "size_mb", "simulated_dice")
                ),
                *map(
                    round, (row["first_ms"], row["stages"]["network"]["p50_ms"], row["p50_ms"], row["p95_ms"])
                ),
            )
            for row in rows
        ],
    )


def _load(sustained: dict[str, Any], batches: list[dict[str, Any]]) -> str:
    first_ms, last_ms = sustained["first_fifth_ms"], sustained["last_fifth_ms"]
    return "\n".join(
        [
            f"Under steady load, {sustained['readings']} readings drifted by {last_ms / first_ms - 1:+.0%}, "
            f"from {first_ms:.0f} to {last_ms:.0f} ms.",
            *(
                f"{batch['photos']} photos in one command: {batch['wall_ms'] / 1000:.1f} s, "
                f"{batch['busy_cores']:.1f} cores busy, {_rounded(batch['peak_mb'])} MB a process."
                for batch in batches
            ),
        ]
    )


def chart_png(figures: dict[str, Any]) -> bytes:
    """Each prick photo's stages, in units of the time to decode it."""
    rows = [row for row in figures["paths"] if row["stages"] and row.get("peak_mb", False) is not False]
    left, width, step, font = 330, 800, 56, image_font(22)
    unit = width / max(max(row["ratio"], row["limit"] or 1) for row in rows)
    image = Image.new("RGB", (left + width + 220, step * (len(rows) + 3)), "white")
    draw = ImageDraw.Draw(image)
    draw.text(
        (20, step / 2),
        "Time to read a photo, as a multiple of cv2.imread. Red marks the target.",
        "black",
        font,
        "lm",
    )
    for index, row in enumerate(rows, 1):
        y, x = step * (index + 0.5), float(left)
        draw.text((left - 14, y), row["path"], "black", font, "rm")
        draw.rectangle((left, y - 17, left + unit * row["ratio"], y + 17), "#dee2e6")
        for name, own in row["stages"].items():
            draw.rectangle(
                (x, y - 17, x := x + unit * own["p50_ms"] / row["baseline_ms"], y + 17), _STAGE_COLOURS[name]
            )
        if row["limit"]:
            draw.line([(left + unit * row["limit"], y + end) for end in (-24, 24)], "#c92a2a", 4)
        draw.text((left + width + 20, y), f"{row['ratio']:.2f}×  {row['p50_ms']:.0f} ms", "black", font, "lm")
    for index, (name, colour) in enumerate(_STAGE_COLOURS.items()):
        x, y = 100 + 150 * index, step * (len(rows) + 2)
        draw.rectangle((x, y - 10, x + 20, y + 10), colour)
        draw.text((x + 28, y), name, "black", font, "lm")
    image.save(file := io.BytesIO(), "PNG", optimize=True)
    return file.getvalue()
