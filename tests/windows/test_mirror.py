"""Mirror Weights, from the menu and from its window."""

from support.case import cmds, rows
from support.lopsided import lopsided_scene

from .case import WindowTest, menu


class Mirroring(WindowTest):
    window = "skinsmithMirror"

    def setUp(self):
        super().setUp()
        self.open(lopsided_scene())
        self.before = rows()

    def test_the_menu_item_mirrors_the_selection_as_one_undo_step(self):
        cmds.select("body.vtx[2]")
        menu("MirrorWeights")
        self.assertRow(0, [0.25, 0, 0.75])
        self.assertRow(3, [0.5, 0, 0.5])
        cmds.undo()
        self.assertEqual(rows(), self.before)

    def test_a_dry_run_and_then_the_other_direction_over_the_scene(self):
        menu("MirrorWeightsOptions")
        self.click("Run")
        self.assertComplains("Nothing is selected")
        self.click("ReachScene")
        self.click("SideRight")
        self.click("DryRun")
        self.assertIn("would change 2 vertices", self.status())
        self.assertEqual(rows(), self.before)
        self.click("Run")
        for point in (2, 5):
            self.assertRow(point, [0.5, 0.5, 0])

    def test_a_joint_with_no_mirror_is_named_unless_kept(self):
        self.open(lopsided_scene("satchel", at=(4, 7, 0)))
        menu("MirrorWeightsOptions")
        cmds.select("body")
        self.click("Run")
        self.assertComplains("satchel")
        self.assertEqual(rows(), self.before)
        self.click("KeepUnpaired")
        self.click("Run")
        self.assertRow(0, [0.25, 0.75, 0])
