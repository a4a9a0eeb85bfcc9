"""The packaged module, outside the checkout, in a Maya that has never had it."""

import json
import os
import shutil
import stat
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from stand_in.modules import EXTENSION, PLATFORM
from support.case import strip_scene

BUILT = Path(os.environ["STAND_IN_LIBRARY"]).parent
PLUG_INS = f"plug-ins/0-{PLATFORM}"
MAYA = """
import importlib, json, os, sys
import maya.standalone
maya.standalone.initialize()
from maya import cmds
from stand_in.session import session
from stand_in.ui.state import ui
session.interactive = True
session.faults.untrusted = os.environ.get("UNTRUSTED", "")
for folder in sys.argv[1:]:
    sys.path.insert(0, folder)
    importlib.import_module("install_skinsmith").onMayaDroppedPythonFile("")
    sys.path.remove(folder)
if not sys.argv[1:]:
    cmds.loadPlugin("skinsmith")
print(json.dumps({
    "said": ui.dialogs + [text for _, text in session.messages],
    "menu": cmds.menu("skinsmithMenu", exists=True),
    "autoload": cmds.pluginInfo("skinsmith", query=True, autoload=True),
}))
"""
PIPELINE = """
import json, sys
import maya.standalone
maya.standalone.initialize()
from maya import cmds, mel
from stand_in.session import session
import skinsmith
session.interactive = True
cmds.file(sys.argv[1], open=True, force=True)
changed = skinsmith.transfer("A", "X").changed
mel.eval("skinsmithTransferWindow")
print(json.dumps({
    "changed": changed,
    "window": cmds.workspaceControl(skinsmith.windows.TransferWindow.name, exists=True),
    "script": skinsmith.__file__,
    "library": cmds.pluginInfo("skinsmith", query=True, path=True),
}))
"""


class Install(unittest.TestCase):
    def setUp(self):
        self.home = Path(tempfile.mkdtemp(prefix="skinsmith é "))
        self.addCleanup(shutil.rmtree, self.home)
        self.modules = self.home / "maya/0/modules"

    def download(self, name):
        shutil.copytree(BUILT / "skinsmith", self.home / name / "skinsmith", copy_function=link)
        shutil.copy(BUILT / "skinsmith.mod", self.home / name)
        return self.home / name / "skinsmith"

    def start_maya(self, *dropped, script=MAYA, **variables):
        places = {"MAYA_APP_DIR": str(self.home / "maya"), "MAYA_MODULE_PATH": str(self.modules)}
        command = [sys.executable, "-c", script, *map(str, dropped)]
        environment = {**os.environ, **places, **variables}
        return json.loads(subprocess.check_output(command, env=environment, cwd=self.home))

    def test_a_package_on_the_module_path_works_from_wherever_it_is(self):
        module = self.download("studio tools")
        self.modules = module.parent
        scene = self.home / "scene.ma"
        scene.write_text(strip_scene({"A": 1.0}).text(), encoding="utf-8")
        found = self.start_maya(scene, script=PIPELINE)
        self.assertEqual(found["changed"], 8)
        self.assertTrue(found["window"])
        self.assertEqual(Path(found["script"]), module / "scripts/skinsmith/__init__.py")
        self.assertEqual(Path(found["library"]), module / PLUG_INS / f"skinsmith.{EXTENSION}")

    def test_one_drop_gives_the_menu_now_and_after_the_download_is_gone(self):
        download = self.download("first")
        found = self.start_maya(download)
        self.assertEqual((found["menu"], found["autoload"], len(found["said"])), (True, True, 1))
        shutil.rmtree(download.parent)
        self.assertTrue(self.start_maya()["menu"])

    def test_a_second_version_replaces_the_first_and_asks_for_a_restart(self):
        first, second = self.download("first"), self.download("second")
        (first / "old.txt").touch()
        (second / "new.txt").touch()
        self.assertIn("Restart Maya", self.start_maya(first, second)["said"][1])
        self.assertEqual([each.name for each in self.modules.rglob("*.txt")], ["new.txt"])

    def test_an_update_clears_away_the_library_that_the_last_one_could_not_delete(self):
        (self.modules / ".skinsmith-update-x").mkdir(parents=True)
        (self.modules / ".skinsmith-update-x/0").touch()
        self.start_maya(self.download("first"))
        self.assertEqual(sorted(os.listdir(self.modules)), ["skinsmith", "skinsmith.mod"])

    def test_a_refused_load_names_the_folder_to_trust_and_works_once_it_is_trusted(self):
        download = self.download("first")
        for denial in ("error", "silence"):
            found = self.start_maya(download, UNTRUSTED=denial)
            (said,) = found["said"]
            self.assertRegex(said, "(?s)is installed, but Maya did not load.*Security")
            self.assertIn((self.modules / "skinsmith" / PLUG_INS).as_posix(), said.splitlines())
            self.assertFalse(found["menu"] or found["autoload"])
        self.assertTrue(self.start_maya()["menu"])

    def test_a_failed_copy_is_not_blamed_on_security(self):
        self.modules.parent.mkdir(parents=True)
        self.modules.touch()
        (said,) = self.start_maya(self.download("first"))["said"]
        self.assertIn("was not installed", said)
        self.assertNotIn("Security", said)

    def test_a_read_only_package_gives_a_copy_that_can_be_replaced(self):
        download = self.download("first")
        for path, mode in [(download / "scripts", 0o555), (download / "LICENSE-MIT", 0o444)]:
            self.addCleanup(path.chmod, path.stat().st_mode)
            path.chmod(mode)
        self.assertTrue(self.start_maya(download)["menu"])
        self.assertTrue(all(it.stat().st_mode & stat.S_IWUSR for it in self.modules.rglob("*")))

    def test_half_a_package_installs_nothing(self):
        download = self.download("first")
        (download.parent / "skinsmith.mod").unlink()
        self.assertIn("Unpack the whole zip", self.start_maya(download)["said"][0])
        self.assertFalse(self.modules.exists())

    def test_a_package_for_another_maya_installs_nothing(self):
        download = self.download("other")
        (download / PLUG_INS).rename(download / f"plug-ins/2024-{PLATFORM}")
        found = self.start_maya(download)
        self.assertIn("holds no plug-in for Maya 0", found["said"][0])
        self.assertFalse(found["menu"] or self.modules.exists())


def link(source, target):
    """The library is large, and the installer finds the package from its own real path."""
    (os.symlink if source.endswith(".so") else shutil.copy)(source, target)
