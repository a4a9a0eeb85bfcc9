//! A character with what follows from all of its skins, for an operation that runs once for each.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::OnceLock;

use super::Rig;
use crate::{Character, Geometry};

pub struct Rigged<'a> {
    character: &'a Character,
    of_meshes: Rig<'a>,
    longest_row: OnceLock<usize>,
}

impl<'a> Rigged<'a> {
    pub fn new(character: &'a Character) -> Self {
        Self { character, of_meshes: Rig::new(character, &[]), longest_row: OnceLock::new() }
    }

    pub fn longest_row(&self) -> usize {
        let each = self.skins.iter().map(|skin| skin.weights.longest_row());
        *self.longest_row.get_or_init(|| each.max().unwrap_or(0))
    }

    /// What [`Rig::new`] gives, which takes time in proportion to all the character's skins.
    pub fn rig(&self, chosen: &[usize]) -> Cow<'_, Rig<'a>> {
        match chosen.iter().all(|&skin| self.skins[skin].geometry == Geometry::Mesh) {
            true => Cow::Borrowed(&self.of_meshes),
            false => Cow::Owned(Rig::new(self.character, chosen)),
        }
    }
}

impl Deref for Rigged<'_> {
    type Target = Character;

    fn deref(&self) -> &Character {
        self.character
    }
}
