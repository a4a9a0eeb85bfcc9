"""A symmetric character whose two sides are weighted differently."""

from .scene_file import SceneFile


def lopsided_scene(left_joint="L_arm", at=(1, 0, 0)):
    """Vertices 0 and 3 are on the right, 2 and 5 on the left. The joints are spine, left, right."""
    scene = SceneFile()
    scene.joint("spine")
    scene.joint(left_joint, at, parent="spine")
    scene.joint("R_arm", (-1, 0, 0), parent="spine")
    scene.strip("body", 3, left=-1)
    weights = [{0: 0.5, 2: 0.5}, {0: 1.0}, {0: 0.25, 1: 0.75}] * 2
    scene.skin("skin", "body", ["spine", left_joint, "R_arm"], weights)
    return scene
