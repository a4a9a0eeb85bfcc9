//! Border points that coincide, within one mesh or between two.

use super::{MOST_COINCIDENT, Part, Surface};
use crate::Character;
use crate::rig::Rig;
use crate::spatial::{BoxTree, Item};

pub struct Seams {
    border: Vec<u32>,
    tree: BoxTree,
    tolerance: f64,
}

impl Seams {
    pub fn new(surface: &Surface, tolerance: f64) -> Self {
        let border = surface.border_points();
        let items = border.iter().map(|&id| Item { id, position: *surface.position(id) });
        Self { tree: BoxTree::of_items(items.collect()), border, tolerance }
    }

    /// The part's border points, ascending, numbered through the surface. Repeats are left out.
    pub fn border_of(&self, part: &Part) -> &[u32] {
        let before = |limit: u32| self.border.partition_point(|&point| point < limit);
        &self.border[before(part.points.start)..before(part.points.end)]
    }

    /// Puts the other border points at a point's position in `found`. Those of another character,
    /// or of another cluster on the same shape, don't form a seam with it.
    pub fn partners(
        &self,
        surface: &Surface,
        rig: &Rig,
        character: &Character,
        point: u32,
        found: &mut Vec<u32>,
    ) {
        self.tree.gather(surface.position(point), self.tolerance, MOST_COINCIDENT, found);
        let own = surface.locate(point).0.skin;
        let group = |skin: usize| {
            character.skins[skin].influences.first().map(|first| rig.group(first.joint))
        };
        found.retain(|&other| {
            let skin = surface.locate(other).0.skin;
            let separate_shapes = || character.skins[skin].paths != character.skins[own].paths;
            other != point && (skin == own || (group(skin) == group(own) && separate_shapes()))
        });
    }
}
