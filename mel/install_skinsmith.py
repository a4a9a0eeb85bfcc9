"""Drop this file on Maya's viewport to install the module that it came in."""

from __future__ import annotations

import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from maya import cmds

NAME = "skinsmith"
DESCRIPTION = f"{NAME}.mod"
SCRATCH = ".skinsmith-update-"
EXTENSION = {"win32": "mll", "darwin": "bundle"}.get(sys.platform, "so")


def onMayaDroppedPythonFile(*_dropped_on: object) -> None:
    try:
        message = install(Path(__file__).resolve().parents[1])
    except (OSError, RuntimeError) as error:
        cmds.warning(f"Skinsmith was not installed. {error}")
    else:
        cmds.confirmDialog(title="Skinsmith", message=message, button="OK")
    finally:
        # Maya imports a dropped file by its name, so it would reuse this one for the next version.
        sys.modules.pop(__name__, None)


def install(package: Path) -> str:
    """Copies the module into this Maya year's own modules folder. Returns what to tell the user."""
    year = cmds.about(version=True)
    plug_in = next(package.glob(f"{NAME}/plug-ins/{year}-*/{NAME}.{EXTENSION}"), None)
    if not plug_in:
        raise RuntimeError(f"{package} holds no plug-in for Maya {year} on this system.")
    if not (package / DESCRIPTION).is_file():
        raise RuntimeError(f"{package} lacks {DESCRIPTION}. Unpack the whole zip.")
    modules = Path(cmds.internalVar(userAppDir=True), year, "modules")
    try:
        modules.mkdir(parents=True, exist_ok=True)
        _replace_module(package, modules)
    except OSError as error:
        raise RuntimeError(f"Check that you can write to {modules}. {error}") from error
    if NAME in sys.modules:
        return "Skinsmith is installed. Restart Maya to use this version."
    return _load(modules / DESCRIPTION, modules / plug_in.relative_to(package))


def _load(description: Path, plug_in: Path) -> str:
    """The copy is in place by now, so a failure here is Maya's refusal."""
    try:
        cmds.loadModule(load=description.as_posix())
        sys.path.append(str(description.parent / NAME / "scripts"))
        cmds.loadPlugin(plug_in.as_posix(), quiet=True)
        # A denial by Secure Plugin Loading may raise nothing.
        if not cmds.pluginInfo(NAME, query=True, loaded=True):
            raise RuntimeError("The load was denied.")
    except RuntimeError as error:
        return (
            f"Skinsmith is installed, but Maya did not load it. {str(error).strip()}\n\n"
            "If Secure Plugin Loading refused it, add this folder to the trusted plug-in locations "
            f"in Preferences > Security:\n\n{plug_in.parent.as_posix()}\n\n"
            "Then load skinsmith in the Plug-in Manager, and tick Auto load."
        )
    cmds.pluginInfo(NAME, edit=True, autoload=True)
    cmds.pluginInfo(savePluginPrefs=True)
    return "Skinsmith is installed. Its menu is in the main menu bar."


def _copy_writable(source: Path, target: Path) -> None:
    """A studio's package may be read-only, and such a copy could be neither moved nor deleted."""
    if source.is_dir():
        target.mkdir()
        for child in source.iterdir():
            _copy_writable(child, target / child.name)
    else:
        shutil.copyfile(source, target)


def _replace_module(package: Path, modules: Path) -> None:
    """By renaming, since overwriting a loaded library crashes the Maya that has it."""
    scratch = Path(tempfile.mkdtemp(prefix=SCRATCH, dir=str(modules)))
    parts = [NAME, DESCRIPTION]
    try:
        for part in parts:
            _copy_writable(package / part, scratch / part)
        # Windows can rename a loaded library, but not a folder that holds one.
        old = [*modules.glob(f"{NAME}/plug-ins/*/*"), *(modules / part for part in parts)]
        moves = [(path, scratch / str(number)) for number, path in enumerate(old) if path.exists()]
        moves += [(scratch / part, modules / part) for part in parts]
        with ExitStack() as way_back:
            for path, new_path in moves:
                path.rename(new_path)
                way_back.callback(new_path.rename, path)
            way_back.pop_all()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    # Windows can't delete a loaded library, so an earlier update may have left one behind.
    for left in modules.glob(f"{SCRATCH}*"):
        shutil.rmtree(left, ignore_errors=True)
