"""A typed function for each command. Each loads the plug-in if it must, and is one undo step.

They share these arguments:

- `objects`: shapes, groups or components. Without them the selection is used, and with nothing
  selected, every skinned polygon mesh.
- `whole_scene`: ignore the selection. `all_skins`: in the whole scene, cover NURBS and lattices.
- `cluster`: use only this skin cluster.
- `profile`: a built-in profile's name, or a TOML file. `max_influences` (0 is no cap) and
  `tolerances` override it.
- `dry_run`: change nothing. `ignore_locks`: change locked influences too. `force`: edit even a
  cluster that has skin layers.

A function that can't run raises `SkinsmithError`, and has changed nothing.
"""

from __future__ import annotations

from pathlib import Path
from typing import Iterable, Mapping, Union

from . import _commands
from ._calls import SkinsmithError
from ._decode import decode
from .results import (
    Catalogue,
    FixOutcome,
    InfluencesOutcome,
    MirrorOutcome,
    PruneOutcome,
    Report,
    TransferOutcome,
)

Names = Union[str, Iterable[str]]


def transfer(
    source: Names,
    target: Names = (),
    objects: Names | None = None,
    *,
    percent: float | None = None,
    value: float | None = None,
    distribution: str = "even",
    to_parent: bool = False,
    soft_radius: float | None = None,
    keep_cap: bool = False,
    max_influences: int | None = None,
    cluster: str | None = None,
    whole_scene: bool = False,
    all_skins: bool = False,
    dry_run: bool = False,
    ignore_locks: bool = False,
    force: bool = False,
) -> TransferOutcome:
    """Moves weight from the `source` influences to the `target` influences.

    It moves `percent` (0 to 100) of their weight, or up to `value` (0 to 1), or else all of it.
    Targets share by `distribution`: "even", "proportional" or "distance". `to_parent` stands for
    `target`: each source gives to its nearest bound ancestor. `soft_radius` adds a falloff, in
    scene units. With `keep_cap`, only the targets that fit under the cap get weight.
    """
    outcome = _commands.skinsmithTransfer(
        *_objects(objects),
        source=_names(source),
        target=_names(target),
        percent=percent,
        value=value,
        distribution=distribution,
        toParent=to_parent,
        softRadius=soft_radius,
        keepCap=keep_cap,
        maxInfluences=max_influences,
        skinCluster=cluster,
        wholeScene=whole_scene,
        allSkins=all_skins,
        dryRun=dry_run,
        ignoreLocks=ignore_locks,
        force=force,
    )
    return decode(TransferOutcome, outcome)


def prune(
    objects: Names | None = None,
    *,
    max_influences: int | None = None,
    min_weight: float = 0.0,
    fit: bool = False,
    frame_range: tuple[float, float] | None = None,
    profile: str | Path | None = None,
    tolerances: Mapping[str, float] | None = None,
    cluster: str | None = None,
    whole_scene: bool = False,
    all_skins: bool = False,
    dry_run: bool = False,
    ignore_locks: bool = False,
    force: bool = False,
) -> PruneOutcome:
    """Keeps each point's largest weights, drops those under `min_weight`, and renormalises.

    The cap is 4 unless `max_influences` or the profile gives another. `fit` chooses the weights
    that best keep the deformation instead. The damage is measured, and the fit made, over
    `frame_range`, or else without the timeline.
    """
    outcome = _commands.skinsmithPrune(
        *_objects(objects),
        maxInfluences=max_influences,
        minWeight=min_weight,
        fitWeights=fit,
        frameRange=frame_range,
        profile=_text(profile),
        tolerance=_pairs(tolerances),
        skinCluster=cluster,
        wholeScene=whole_scene,
        allSkins=all_skins,
        dryRun=dry_run,
        ignoreLocks=ignore_locks,
        force=force,
    )
    return decode(PruneOutcome, outcome)


def validate(
    objects: Names | None = None,
    *,
    profile: str | Path | None = None,
    max_influences: int | None = None,
    tolerances: Mapping[str, float] | None = None,
    only: Names = (),
    skip: Names = (),
    cluster: str | None = None,
    whole_scene: bool = False,
    all_skins: bool = False,
) -> Report:
    """Checks whole shapes, their skeleton and their weights, and changes nothing.

    `only` and `skip` take the ids of checks. A finding is returned, never raised.
    """
    report = _commands.skinsmithValidate(
        *_objects(objects),
        profile=_text(profile),
        maxInfluences=max_influences,
        tolerance=_pairs(tolerances),
        only=_names(only),
        skip=_names(skip),
        skinCluster=cluster,
        wholeScene=whole_scene,
        allSkins=all_skins,
    )
    return decode(Report, report["files"][0])


def mirror(
    objects: Names | None = None,
    *,
    from_side: str = "left",
    keep_unpaired: bool = False,
    profile: str | Path | None = None,
    max_influences: int | None = None,
    tolerances: Mapping[str, float] | None = None,
    cluster: str | None = None,
    whole_scene: bool = False,
    all_skins: bool = False,
    dry_run: bool = False,
    ignore_locks: bool = False,
    force: bool = False,
) -> MirrorOutcome:
    """Copies weights from the character's `from_side`, "left" (+X) or "right", to the other.

    The cap is the cluster's own unless `max_influences` or a profile gives one. Weight on a joint
    with no mirror is an error, or with `keep_unpaired` stays on that joint.
    """
    outcome = _commands.skinsmithMirror(
        *_objects(objects),
        fromSide=from_side,
        keepUnpaired=keep_unpaired,
        profile=_text(profile),
        maxInfluences=max_influences,
        tolerance=_pairs(tolerances),
        skinCluster=cluster,
        wholeScene=whole_scene,
        allSkins=all_skins,
        dryRun=dry_run,
        ignoreLocks=ignore_locks,
        force=force,
    )
    return decode(MirrorOutcome, outcome)


def fix(
    objects: Names | None = None,
    *,
    only: Names = (),
    skip: Names = (),
    from_side: str = "left",
    profile: str | Path | None = None,
    max_influences: int | None = None,
    tolerances: Mapping[str, float] | None = None,
    cluster: str | None = None,
    whole_scene: bool = False,
    all_skins: bool = False,
    dry_run: bool = False,
    ignore_locks: bool = False,
    force: bool = False,
) -> FixOutcome:
    """Repairs what `validate` finds on whole shapes and their joints.

    A finding whose `fix` is "on-request" is repaired only if `only` names its check. `from_side`
    is the side that a repair of symmetry copies.
    """
    outcome = _commands.skinsmithFix(
        *_objects(objects),
        only=_names(only),
        skip=_names(skip),
        fromSide=from_side,
        profile=_text(profile),
        maxInfluences=max_influences,
        tolerance=_pairs(tolerances),
        skinCluster=cluster,
        wholeScene=whole_scene,
        allSkins=all_skins,
        dryRun=dry_run,
        ignoreLocks=ignore_locks,
        force=force,
    )
    return decode(FixOutcome, outcome)


def influences(
    objects: Names | None = None,
    *,
    names_only: bool = False,
    cluster: str | None = None,
    whole_scene: bool = False,
    all_skins: bool = False,
) -> InfluencesOutcome:
    """Lists each cluster's influences, and those with weight on the directly selected points.

    `names_only` reads no weights, and leaves `affected` empty.
    """
    outcome = _commands.skinsmithInfluences(
        *_objects(objects),
        namesOnly=names_only,
        skinCluster=cluster,
        wholeScene=whole_scene,
        allSkins=all_skins,
    )
    return decode(InfluencesOutcome, outcome)


def catalogue() -> Catalogue:
    """Lists the checks, the tolerances and the built-in profiles."""
    return decode(Catalogue, _commands.skinsmithValidate(catalogue=True))


def _names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]


def _objects(objects: Names | None) -> list[str]:
    if objects is None:
        return []
    # A query that found nothing must not turn into an edit of the whole scene.
    names = _names(objects)
    if not names:
        raise SkinsmithError("The list of objects is empty. Pass None to use the selection.")
    return names


def _text(path: str | Path | None) -> str | None:
    return None if path is None else str(path)


def _pairs(tolerances: Mapping[str, float] | None) -> list[tuple[str, float]]:
    return list((tolerances or {}).items())
