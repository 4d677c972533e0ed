"""Solving for the camera and the skin's shape from a tag or strip and the arm's edges.

Everything is one least-squares fit. Each unknown has a prior, so whatever the photo doesn't show stays at
its expected value.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from edge.arrays import Array, rotated
from edge.imaging.paper import Strip
from edge.imaging.photo import Photo
from edge.imaging.sighting import Sighting
from edge.imaging.surface import Surface, bend

_USUAL_FOCAL, _ZOOMED_FOCAL = 0.65, 2.5  # of the photo's diagonal: a phone's main camera, and a zoom or crop
_PAPER_SIGMA_MM = 0.03
_EDGE_SIGMA_MM = 0.6
_COLUMN_SIGMA = np.radians(2.0)
_FIXED, _FREE = 1e-5, 1e4
_HOPELESS = 300  # times the cost of the likeliest start
_FITS_WELL = 4.0  # a sum of squared standard deviations


@dataclass(frozen=True)
class Arm:
    """What is known of the cylinder. With edges, `radius_mm` is only a first guess unless it is `given`."""

    radius_mm: float
    given: bool = False
    edges_px: Sequence[Array] = ()
    columns_px: Sequence[Array] = ()  # lines through sites, which run along the arm


_ANY_ARM = Arm(radius_mm=30.0)


@dataclass(frozen=True)
class Pose:
    surface: Surface
    paper_angle: float  # from the paper's x to the skin's u; the paper's centre is the skin's origin
    misfit_mm: float  # how far the paper's edges are from where the fit puts them
    surprise: float  # how far the lens is from its prior, in standard deviations
    silhouette_radius_mm: float
    paper_roll: float  # how far the edges put the crest from where the paper does, in radians

    def on_skin(self, placed_mm: Array) -> Array:
        return rotated(placed_mm, self.paper_angle)


def fit_pose(photo: Photo, sighting: Sighting, arm: Arm | None = None) -> Pose:
    """Flat skin without an `arm`."""
    cost, pose = _Problem(photo, sighting, arm).solve()
    if arm and cost > _FITS_WELL and not photo.focal_px:
        zoomed_cost, zoomed = _Problem(photo, sighting, arm, usual_focal=_ZOOMED_FOCAL).solve()
        return zoomed if zoomed_cost < cost - _FITS_WELL else pose
    if arm or cost < _FITS_WELL or isinstance(sighting.paper, Strip):
        return pose
    # A bent tag taken as flat would tilt the whole plane. So let it bend, and keep the plane that it touches.
    bent_cost, bent = min(
        (_Problem(photo, sighting, _ANY_ARM, angle).solve() for angle in np.arange(3) * np.pi / 3),
        key=lambda fit: fit[0],
    )
    return replace(bent, surface=Surface(bent.surface.projection)) if bent_cost < cost - 2 else pose


class _Problem:
    def __init__(
        self,
        photo: Photo,
        sighting: Sighting,
        arm: Arm | None,
        angle: float = 0.0,
        usual_focal: float = _USUAL_FOCAL,
    ) -> None:
        self.arm = arm
        self.px_per_mm = sighting.px_per_mm
        self.diagonal_px = float(np.hypot(*photo.size_px))
        self.centre_px = (np.array(photo.size_px) - 1) / 2
        self.focal_px = photo.focal_px or usual_focal * self.diagonal_px

        # Each traced point is matched to its foot on the side of the printed square.
        sides, corners = sighting.sides, sighting.squares_mm[:, :, None]
        along = np.roll(corners, -1, axis=1) - corners
        along = along / np.linalg.norm(along, axis=-1, keepdims=True)
        feet_mm = (
            corners
            + ((sighting.roughly_mm(sides.points_px) - corners) * along).sum(-1, keepdims=True) * along
        )
        self.paper_mm = feet_mm.reshape(-1, 2).T
        self.outward = np.broadcast_to(along[..., ::-1] * [1, -1], feet_mm.shape).reshape(-1, 2).T
        self.points_px, self.normals = sides.points_px.reshape(-1, 2).T, sides.normals.reshape(-1, 2).T
        sigma_px = np.hypot(_PAPER_SIGMA_MM * self.px_per_mm, sides.scatter_px)
        self.sigma_px = np.repeat(sigma_px.ravel(), sides.points_px.shape[2])

        is_strip = isinstance(sighting.paper, Strip)
        if arm and not is_strip and (arm.edges_px or arm.columns_px):
            directions = [
                np.diff(sighting.roughly_mm(line), axis=0)[0] for line in (*arm.edges_px, *arm.columns_px)
            ]
            angle = -float(np.angle(sum(complex(*d) ** 2 for d in directions)) / 2)
        two_edges = arm is not None and len(arm.edges_px) == 2
        solve_radius = arm is not None and bool(arm.edges_px) and not arm.given
        # On a plane, a free centre and focal length make this any homography, which suits a cropped photo.
        lens_sigma = (0.03 if photo.focal_px else 0.3, 0.012 if arm else 0.08)
        priors = {
            "turn_x": (0, _FREE),
            "turn_y": (0, _FREE),
            "turn_z": (0, _FREE),
            "x": (0, _FREE),
            "y": (0, _FREE),
            "log_distance": (0, _FREE),
            "log_focal": (0, lens_sigma[0]),
            "centre_x": (0, lens_sigma[1]),
            "centre_y": (0, lens_sigma[1]),
            "ink_spread_mm": (0, 0.06 if len(corners) > 1 else _FIXED),
            "log_radius": (0, (0.6 if two_edges else 0.2) if solve_radius else _FIXED),
            "paper_angle": (angle, (np.radians(1.5) if is_strip else 0.5) if arm else _FIXED),
            "paper_bend": (0.8, 0.6 if arm else _FIXED),  # 0 is stiff card, and 1 hugs the arm
            "paper_roll": (0, np.radians(2) if two_edges else _FIXED),
            "taper": (0, 0.04 if two_edges else 0.02),
            "silhouette_extra_mm": (0, (_FIXED if two_edges else 2.0) if solve_radius else 15.0),
        }
        self.names = [name for name, (_, sigma) in priors.items() if sigma != _FIXED]
        self.fixed = {
            name: np.full((1, 1), mean) for name, (mean, sigma) in priors.items() if sigma == _FIXED
        }
        self.mean, self.sigma = np.array([priors[name] for name in self.names], float).T
        self.starts = self._starts(sighting, angle)

    def solve(self) -> tuple[float, Pose]:
        """From the likeliest start first, so that a hopeless one can be given up."""
        costs = [float((self.residuals(x[None], rotation) ** 2).sum()) for rotation, x in self.starts]
        least, best = np.inf, self.starts[0]
        for index in np.argsort(costs):
            if costs[index] > _HOPELESS * (min(costs) + 10):
                break
            rotation, start = self.starts[index]
            x, cost = _least_squares(partial(self.residuals, start_rotation=rotation), start, least)
            if cost < least:
                least, best = cost, (rotation, x)
        return least, self.pose(best[1], best[0])

    def _starts(self, sighting: Sighting, angle: float) -> list[tuple[Array, Array]]:
        """A flat piece of paper fits two poses nearly as well, tilted either way."""
        turned = rotated(sighting.squares_mm.reshape(-1, 2), angle)
        camera = np.array(
            [[self.focal_px, 0, self.centre_px[0]], [0, self.focal_px, self.centre_px[1]], [0, 0, 1]]
        )
        _, rotations, shifts, _ = cv2.solvePnPGeneric(
            np.column_stack([turned, np.zeros(len(turned))]),
            sighting.sides.corners_px.reshape(-1, 2),
            camera,
            np.zeros(4),
            flags=cv2.SOLVEPNP_IPPE,
        )
        starts = []
        for rotation, (x, y, z) in zip(rotations, np.reshape(shifts, (-1, 3)), strict=True):
            if z > 0:
                starts.append(
                    (cv2.Rodrigues(rotation)[0], np.concatenate([[0, 0, 0, x, y, np.log(z)], self.mean[6:]]))
                )
        # The planar solver has no answer for paper seen exactly square on, and takes a bend for a tilt.
        starts = [start for start in starts if np.isfinite(start[0]).all()]
        if not starts or (self.arm and len(sighting.squares_mm) == 1):
            (a, _, x_px), (b, _, y_px) = cv2.estimateAffinePartial2D(
                turned, sighting.sides.corners_px.reshape(-1, 2), ransacReprojThreshold=1e4
            )[0]
            x, y = (np.array([x_px, y_px]) - self.centre_px) / np.hypot(a, b)
            start = np.concatenate([[0, 0, 0, x, y, np.log(self.focal_px / np.hypot(a, b))], self.mean[6:]])
            starts.append((cv2.Rodrigues(np.array([0, 0, np.arctan2(b, a)]))[0], start))
        return starts

    def _unpack(self, x: Array, start_rotation: Array) -> tuple[dict[str, Array], Array, Array, Array, Array]:
        """For a batch of guesses: each unknown as a column, then rotation, shift, focal length and centre."""
        p = self.fixed | dict(zip(self.names, x.T[:, :, None], strict=True))
        a, b, c = x[:, :3].T / 2
        zero = np.zeros_like(a)
        skew = np.array([[zero, -c, b], [c, zero, -a], [-b, a, zero]]).transpose(2, 0, 1)
        # Cayley's form of a rotation, which needs no trigonometry.
        rotation = (
            np.eye(3) + 2 * (skew + skew @ skew) / (1 + a * a + b * b + c * c)[:, None, None]
        ) @ start_rotation
        # Distance moves with the focal length, since only their ratio is well known.
        distance = np.exp(p["log_distance"] + p["log_focal"])
        shift = np.array([p["x"], p["y"], distance]).swapaxes(0, 1)
        off_centre_px = np.array([p["centre_x"], p["centre_y"]]).swapaxes(0, 1) * self.diagonal_px
        focal_px = self.focal_px * np.exp(p["log_focal"])[:, None]
        shift[:, :2] -= off_centre_px * distance[:, None] / focal_px
        return p, rotation, shift, focal_px, self.centre_px[:, None] + off_centre_px

    def _curvature(self, p: dict[str, Array]) -> Array:
        return np.exp(-p["log_radius"]) / self.arm.radius_mm if self.arm else np.zeros((1, 1))

    def _paper_misses_px(
        self, p: dict[str, Array], rotation: Array, shift: Array, focal_px: Array, centre_px: Array
    ) -> Array:
        x, y = (self.paper_mm[axis] + p["ink_spread_mm"] * self.outward[axis] for axis in range(2))
        space = np.zeros((len(rotation), 3, x.shape[1]))
        if self.arm:
            cos, sin = np.cos(p["paper_angle"]), np.sin(p["paper_angle"])
            x, (y, z) = x * cos - y * sin, bend(x * sin + y * cos, self._curvature(p) * p["paper_bend"])
            space[:, 2] = z + y * p["paper_roll"]
        space[:, 0], space[:, 1] = x, y
        seen = rotation @ space + shift
        misses: Array = (
            (seen[:, :2] / seen[:, 2:] * focal_px + centre_px - self.points_px) * self.normals
        ).sum(axis=1)
        return misses

    def residuals(self, x: Array, start_rotation: Array) -> Array:
        p, rotation, shift, focal_px, centre_px = camera = self._unpack(x, start_rotation)
        parts = [(x - self.mean) / self.sigma, self._paper_misses_px(*camera) / self.sigma_px]

        def rays(lines_px: Sequence[Array]) -> Array:
            """Through the ends of the lines, in the skin's space: (guesses, 3, ends)."""
            flat = (np.concatenate(lines_px).T - centre_px) / focal_px
            turned: Array = rotation.transpose(0, 2, 1) @ np.concatenate(
                [flat, np.ones_like(flat[:, :1])], axis=1
            )
            return turned

        if self.arm and self.arm.edges_px:
            # A ray along the silhouette passes the axis at the arm's radius.
            radius_mm = 1 / self._curvature(p)
            eye_x, eye_y, eye_z = (-rotation.transpose(0, 2, 1) @ shift).transpose(1, 0, 2)
            ray_x, ray_y, ray_z = rays(self.arm.edges_px).transpose(1, 0, 2)
            across = np.hypot(ray_y, ray_z)
            passes_mm = np.abs(eye_y * ray_z - (eye_z - radius_mm) * ray_y) / across
            u_mm = eye_x - ray_x * (eye_y * ray_y + (eye_z - radius_mm) * ray_z) / across**2
            parts.append(
                (passes_mm - radius_mm - p["silhouette_extra_mm"] - p["taper"] * u_mm) / _EDGE_SIGMA_MM
            )
        if self.arm and self.arm.columns_px:
            ends = rays(self.arm.columns_px)
            planes = np.cross(ends[..., ::2], ends[..., 1::2], axis=1)
            parts.append(planes[:, 0] / np.linalg.norm(planes, axis=1) / _COLUMN_SIGMA)
        return np.concatenate(parts, axis=1)

    def pose(self, x: Array, start_rotation: Array) -> Pose:
        p, rotation, shift, focal_px, centre_px = camera = self._unpack(x[None], start_rotation)
        focal, (centre_x, centre_y) = focal_px.item(), centre_px.ravel()
        lens = np.array([[focal, 0, centre_x], [0, focal, centre_y], [0, 0, 1]])
        curvature = self._curvature(p).item()
        return Pose(
            surface=Surface(lens @ np.hstack([rotation[0], shift[0]]), curvature),
            paper_roll=p["paper_roll"].item(),
            paper_angle=p["paper_angle"].item(),
            misfit_mm=float(np.sqrt(np.mean(self._paper_misses_px(*camera) ** 2))) / self.px_per_mm,
            surprise=float(np.linalg.norm(((x - self.mean) / self.sigma)[6:9])),
            silhouette_radius_mm=1 / curvature + p["silhouette_extra_mm"].item() if curvature else np.inf,
        )


def _least_squares(residuals: Callable[[Array], Array], x: Array, to_beat: float) -> tuple[Array, float]:
    """Levenberg-Marquardt. `residuals` takes a batch, so a Jacobian or a choice of steps is one call."""
    nudge = 1e-6
    nudges = np.vstack([np.zeros(len(x)), nudge * np.eye(len(x))])
    dampings = np.array([0, 1e-5, 1e-3, 1e-1, 10])[:, None, None]
    cost = np.inf
    for _ in range(100):
        values = residuals(x + nudges)
        jacobian = (values[1:] - values[0]) / nudge
        normal = jacobian @ jacobian.T
        damped = normal + (dampings + 1e-12) * np.diag(np.diag(normal))
        trials = x - np.linalg.solve(damped, (jacobian @ values[0])[None, :, None])[..., 0]
        with np.errstate(all="ignore"):
            costs = np.fmin((residuals(trials) ** 2).sum(axis=1), np.inf)  # NaN counts as the worst
        before, cost = float(values[0] @ values[0]), float(costs.min())
        if cost < before:
            x = trials[costs.argmin()]
        stalled = cost > 4 * to_beat + 30 and cost > 0.85 * before
        if stalled or before - cost < 0.01 + 1e-3 * cost:
            return x, min(before, cost)
    return x, cost
