"""A test case that puts the stand-in's switches back."""

import copy

from stand_in.session import Faults, Meter, session
from support.case import MayaTest


def arm(**faults):
    """Sets the faults, and starts counting calls again."""
    session.faults, session.meter = Faults(**faults), Meter()
    session.messages.clear()


class StandInTest(MayaTest):
    def setUp(self):
        super().setUp()
        arm()
        self.addCleanup(arm)
        self.addCleanup(setattr, session, "unsure", copy.copy(session.unsure))
        self.addCleanup(setattr, session, "interactive", session.interactive)
