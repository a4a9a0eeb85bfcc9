"""A test case with Maya's interface running, and ways to read it."""

from stand_in.session import session
from stand_in.ui import user
from stand_in.ui.state import ui
from support.case import MayaTest, cmds


def flag(control, name):
    ui.idle()
    return cmds.control(control, query=True, **{name: True})


def lines(scroll_list):
    return flag(scroll_list, "allItems") or []


def selected():
    return cmds.ls(selection=True)


def hilited():
    ui.idle()
    return sorted(cmds.ls(hilite=True))


def warnings():
    return [text for kind, text in session.messages if kind == "warning"]


def menu(command):
    user.click(f"Skinsmith{command}Item")


def unload():
    cmds.flushUndo()
    if cmds.pluginInfo("skinsmith", query=True, loaded=True):
        cmds.unloadPlugin("skinsmith")
    ui.idle()


class WindowTest(MayaTest):
    # The start of the names of the window's controls.
    window = ""

    def setUp(self):
        session.interactive = True
        ui.reset()
        super().setUp()
        session.messages.clear()
        self.addCleanup(unload)

    def tearDown(self):
        self.assertEqual(session.undo.open_chunks, 0)
        self.assertTrue(session.undo.enabled)

    def click(self, role):
        user.click(self.window + role)

    def enter(self, role, value):
        user.enter(self.window + role, value)

    def status(self):
        return flag(self.window + "Status", "text")

    def assertComplains(self, pattern):
        """One line, in the window and on the command line."""
        self.assertRegex(self.status(), pattern)
        self.assertEqual(warnings()[-1], self.status())
        self.assertNotIn("\n", self.status())
