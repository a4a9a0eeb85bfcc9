"""Undo and redo restore the same bits."""

from support.case import MayaTest, cmds, findings, row, run, state, strip_scene
from support.lopsided import lopsided_scene


def state_and_joints():
    names = ("side", "type", "otherType", "jointOrient")
    joints = cmds.ls(type="joint")
    return state(), {joint: [cmds.getAttr(f"{joint}.{name}") for name in names] for joint in joints}


class Undo(MayaTest):
    def check_round_trips(self, command, **flags):
        before = state_and_joints()
        run(command, **flags)
        after = state_and_joints()
        self.assertNotEqual(after, before)
        for _ in range(2):
            cmds.undo()
            self.assertEqual(state_and_joints(), before)
            cmds.redo()
            self.assertEqual(state_and_joints(), after)

    def test_a_mirror_from_either_side(self):
        for side in ("left", "right"):
            with self.subTest(side=side):
                self.open(lopsided_scene())
                self.check_round_trips("Mirror", fromSide=side)

    def test_each_kind_of_fix_alone_and_all_together(self):
        weights = [dict.fromkeys("ABCDE", 0.2), {"A": 0.7, "B": 0.1}, {}, {"A": 0.9, 9: 0.1}]
        scene = strip_scene(weights + [{"A": 1.0}] * 4, joints="ABCDE")
        scene.joint("stub", (0, 1, 0), '".jo" -type "double3" 10.1 20 -3', parent="A")
        checks = ["joint-labels", "stub-orient", "invalid-weights"]
        checks += ["max-influences", "weight-sums", "unweighted-vertices"]
        for only in [*([check] for check in checks), checks]:
            with self.subTest(only=only):
                self.open(scene)
                self.assertEqual(set(findings(only=only)), set(only))
                self.check_round_trips("Fix", only=only)
                self.assertEqual(findings(only=only), {})

    def test_a_fix_of_symmetry(self):
        self.open(lopsided_scene())
        self.check_round_trips("Fix", only="weight-symmetry")

    def test_a_row_that_misses_1_comes_back_under_each_normalisation_mode(self):
        for mode in range(3):
            with self.subTest(mode=mode):
                self.open(strip_scene({"A": 0.6, "B": 0.3}, f'".nw" {mode}'))
                self.check_round_trips("Transfer", source="A", target="X", percent=100 / 3)
                cmds.undo()
                self.assertEqual(row(0), {0: 0.6, 1: 0.3})

    def test_a_row_over_its_cluster_s_own_cap_comes_back(self):
        weights = {"A": 0.4, "B": 0.3, "X": 0.2, "Y": 0.1}
        self.open(strip_scene(weights, '".mmi" yes', '".mi" 2'))
        self.check_round_trips("Prune", maxInfluences=2)

    def test_locked_weights_come_back(self):
        self.open(strip_scene({"A": 0.7, "B": 0.3}))
        cmds.setAttr("A.lockInfluenceWeights", True)
        self.check_round_trips("Transfer", source="A", target="X", ignoreLocks=True)

    def test_redo_ignores_the_selection_and_names_of_the_moment(self):
        self.open(strip_scene({"A": 1.0}))
        cmds.select("body.vtx[2]")
        run("Transfer", source="A", target="X")
        cmds.undo()
        cmds.undoInfo(stateWithoutFlush=False)
        cmds.select("body.vtx[5]")
        cmds.rename("skin", "renamed")
        cmds.undoInfo(stateWithoutFlush=True)
        cmds.redo()
        self.assertEqual((row(2, "renamed"), row(5, "renamed")), ({2: 1.0}, {0: 1.0}))

    def test_what_changes_nothing_is_not_in_the_queue(self):
        self.open(strip_scene({"A": 1.0}))
        cmds.flushUndo()
        run("Validate")
        run("Influences")
        run("Prune")
        run("Transfer", source="A", target="X", dryRun=True)
        self.assertTrue(cmds.undoInfo(query=True, undoQueueEmpty=True))

    def test_a_setting_that_cannot_be_switched_off_stops_the_edit(self):
        self.open(strip_scene({"A": 1.0}, '".mmi" yes'))
        cmds.setAttr("skin.maintainMaxInfluences", lock=True)
        self.assertRefused("skin.maintainMaxInfluences can't be set", "Transfer", src="A", tgt="X")


class Loading(MayaTest):
    def test_the_plug_in_works_after_a_reload(self):
        self.open(strip_scene({"A": 1.0}))
        run("Transfer", source="A", target="X")
        cmds.flushUndo()
        cmds.unloadPlugin("skinsmith")
        self.assertFalse(cmds.pluginInfo("skinsmith", query=True, loaded=True))
        cmds.loadPlugin("skinsmith")
        self.check_commands()
        run("Transfer", source="X", target="Y")
        self.assertRow(0, [0, 0, 0, 1])

    def check_commands(self):
        expected = {f"skinsmith{name}" for name in ("Transfer", "Prune", "Validate", "Influences")}
        self.assertLessEqual(expected, set(cmds.pluginInfo("skinsmith", query=True, command=True)))
