//! The largest inputs that hosts accept. docs/limits.md lists them for users.

/// Points in one skinned shape.
pub const MAX_POINTS: usize = 16_000_000;
/// Influences in one skin.
pub const MAX_INFLUENCES: usize = 65_000;
/// Stored weights, or face corners, in one skinned shape.
pub const MAX_ENTRIES: usize = 500_000_000;
/// Levels in a node hierarchy.
pub const MAX_DEPTH: usize = 2_000;
