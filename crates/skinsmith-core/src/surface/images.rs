//! What lies at a point's mirrored position.

use super::{MOST_COINCIDENT, Surface};
use crate::Position;
use crate::spatial::mirrored;

/// A point of the surface, or one of the constants.
#[derive(Clone, Copy, PartialEq)]
pub struct Image(pub u32);

impl Image {
    pub const NONE: Self = Self(u32::MAX);
    pub const SEVERAL: Self = Self(u32::MAX - 1);
}

impl Default for Image {
    fn default() -> Self {
        Self::NONE
    }
}

impl Surface<'_> {
    /// The search ends after `most` points, so it takes 2 to tell one from several. `found` is
    /// working space.
    #[inline]
    pub fn image(&self, of: &Position, tolerance: f64, most: usize, found: &mut Vec<u32>) -> Image {
        self.tree.gather(&mirrored(of), tolerance, most, found);
        match found[..] {
            [] => Image::NONE,
            [only] => Image(only),
            _ => Image::SEVERAL,
        }
    }

    /// Puts the points that a point's `image` stands for in `found`.
    #[inline]
    pub fn list_images(&self, point: u32, image: Image, tolerance: f64, found: &mut Vec<u32>) {
        found.clear();
        match image {
            Image::NONE => {}
            Image::SEVERAL => {
                _ = self.image(self.position(point), tolerance, MOST_COINCIDENT, found)
            }
            Image(only) => found.push(only),
        }
    }
}
