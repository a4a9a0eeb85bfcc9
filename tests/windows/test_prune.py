"""The Prune Weights window."""

import tempfile
from pathlib import Path

from stand_in.session import session
from stand_in.ui import user
from stand_in.ui.state import ui
from support.case import ROOT, cmds, row, rows, run, state, strip_scene

import skinsmith

from .case import WindowTest, flag, menu, selected, warnings

WIDE = {"A": 0.4, "B": 0.3, "C": 0.15, "D": 0.1, "E": 0.05}
PROFILE = "skinsmithPruneProfile"


def counts(cluster="skin"):
    return [len(each) for each in rows(cluster).values()]


class Pruning(WindowTest):
    window = "skinsmithPrune"

    def setUp(self):
        super().setUp()
        scene = strip_scene([WIDE, WIDE, {"A": 1.0}, WIDE], joints="ABCDE", columns=2)
        scene.strip("ns:hüt", 2, left=5)
        scene.skin("hat", "ns:hüt", "ABCDE", [WIDE] * 4)
        self.open(scene)
        menu("PruneWeightsOptions")
        cmds.select("body.vtx[0]")

    def test_the_selection_is_pruned_as_one_undo_step(self):
        before = rows()
        self.enter("MaxInfluences", 2)
        self.click("Run")
        self.assertRow(0, [4 / 7, 3 / 7])
        self.assertEqual(counts(), [2, 5, 1, 5])
        self.assertIn("pruned 1 vertex", self.status())
        cmds.undo()
        self.assertEqual((rows(), selected()), (before, ["body.vtx[0]"]))

    def test_the_whole_mesh_and_then_the_scene(self):
        self.click("ReachMeshes")
        self.click("Run")
        self.assertEqual((counts(), counts("hat")), ([4, 4, 1, 4], [5] * 4))
        self.click("ReachScene")
        self.click("Run")
        self.assertEqual((counts("hat"), selected()), ([4] * 4, ["body.vtx[0]"]))

    def test_an_empty_selection_never_means_the_scene(self):
        cmds.select(clear=True)
        self.click("Run")
        self.assertComplains("Nothing is selected")
        self.assertEqual(counts(), [5, 5, 1, 5])

    def test_a_minimum_weight_without_a_cap(self):
        self.enter("MaxInfluences", 0)
        self.enter("MinWeight", 0.2)
        self.click("Run")
        self.assertRow(0, [4 / 7, 3 / 7])
        self.enter("MinWeight", 7.0)
        self.click("Run")
        self.assertComplains("7")

    def test_a_dry_run_says_what_would_change(self):
        before, steps = rows(), len(session.undo.done)
        self.click("ReachMeshes")
        self.click("DryRun")
        self.assertIn("would prune 3 vertices, from up to 5 influences to 4", self.status())
        self.assertEqual((rows(), len(session.undo.done)), (before, steps))

    def test_the_vertices_over_the_cap_are_selected_as_ranges(self):
        self.click("ReachScene")
        self.click("SelectOverCap")
        self.assertEqual(selected(), ["body.vtx[0:1]", "body.vtx[3]", "ns:hüt.vtx[0:3]"])
        cmds.undo()
        self.enter("MaxInfluences", 5)
        self.click("SelectOverCap")
        self.assertEqual((selected(), self.status()), (["body.vtx[0]"], "Nothing is over the cap."))

    def test_locks_hold_unless_they_are_ignored(self):
        cmds.setAttr("E.lockInfluenceWeights", True)
        self.click("Run")
        self.assertEqual(row(0)[4], 0.05)
        cmds.undo()
        self.click("IgnoreLocks")
        self.click("Run")
        self.assertNotIn(4, row(0))

    def test_a_profile_gives_the_cap_until_it_is_overridden(self):
        self.enter("MaxInfluences", 2)
        user.choose(PROFILE, "sansar")
        self.assertFalse(flag("skinsmithPruneMaxInfluences", "enable"))
        self.click("Run")
        self.assertEqual(len(row(0)), 4)
        self.click("CapFromProfile")
        self.click("Run")
        self.assertEqual(len(row(0)), 2)

    def test_a_studio_s_profile_is_browsed_for_and_remembered(self):
        self.click("BrowseProfile")
        self.assertEqual(flag(PROFILE, "select"), 1)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "mobile, é.toml")
            path.write_text("version = 1\n[limits]\nmax-influences = 3\n")
            ui.chosen_file = str(path)
            self.click("BrowseProfile")
            user.close(self.window)
            menu("PruneWeightsOptions")
            self.click("Run")
        self.assertEqual(len(row(0)), 3)
        self.click("Run")
        self.assertComplains("mobile, é.toml")

    def test_the_menu_item_uses_the_saved_options_without_the_window(self):
        self.enter("MaxInfluences", 1)
        user.close(self.window)
        menu("PruneWeights")
        self.assertEqual(counts(), [1, 5, 1, 5])
        cmds.undo()
        self.assertEqual(counts(), [5, 5, 1, 5])
        cmds.select(clear=True)
        menu("PruneWeights")
        self.assertEqual(len(warnings()), 1)


class Damage(WindowTest):
    window = "skinsmithPrune"

    def setUp(self):
        super().setUp()
        cmds.file(str(ROOT / "fixtures/robot_arm.ma"), open=True, force=True)
        menu("PruneWeightsOptions")
        self.click("ReachScene")
        self.enter("MaxInfluences", 2)

    def test_the_figures_are_shown_and_one_click_selects_the_worst_vertices(self):
        self.assertFalse(flag("skinsmithPruneSelectWorst", "enable"))
        self.click("DryRun")
        self.assertRegex(self.status(), r"(?s)Worst move: .*RMS move: .*Worst new step: ")
        worst = skinsmith.prune(max_influences=2, dry_run=True).skins[0].damage
        self.click("SelectWorst")
        names = cmds.ls(selection=True, flatten=True)
        self.assertEqual([int(name[:-1].partition("[")[2]) for name in names], worst.worst_points)
        self.assertIn(worst.worst.point, worst.worst_points)
        self.assertEqual(ui.framed, [session.selection])
        cmds.file(new=True, force=True)
        self.assertFalse(flag("skinsmithPruneSelectWorst", "enable"))

    def test_a_fit_over_frames_beats_the_plain_prune_and_leaves_the_time(self):
        before = state()
        cmds.currentTime(3)
        outcome = skinsmith.prune(max_influences=2, fit=True, frame_range=(2, 20))
        self.assertLess(outcome.skins[0].damage.rms, outcome.skins[0].plain_damage.rms)
        fitted = state()
        cmds.undo()

        self.click("Fit")
        self.click("PosesFrames")
        self.enter("Start", 2)
        self.enter("End", 20)
        self.click("Run")
        self.assertEqual((state(), cmds.currentTime(query=True)), (fitted, 3))
        self.assertRegex(self.status(), r"(?s)plain prune: .*frames 2 to 20")
        cmds.undo()
        self.assertEqual(state(), before)
        run("Prune", maxInfluences=2)
        self.assertNotEqual(state(), fitted)

    def test_the_time_slider_gives_the_frames(self):
        ui.playback_range = (-4.0, 12.0)
        self.click("PosesSlider")
        self.assertFalse(flag("skinsmithPruneStart", "enable"))
        self.click("DryRun")
        self.assertIn("frames -4 to 12", self.status())

    def test_frames_that_run_backwards_are_refused(self):
        before = state()
        self.click("PosesFrames")
        self.enter("End", -5)
        self.click("Run")
        self.assertComplains("frame")
        self.assertEqual(state(), before)
