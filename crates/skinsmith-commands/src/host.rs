//! What the commands need from Maya or from a file.

use std::path::{Path, PathBuf};

use rayon::ThreadPool;
use skinsmith_core::{ChangeKinds, Changes, Character, Data, PointIndex, Poses};

use crate::Scope;

/// A failure inside the host. Its text is shown to the user as it is.
pub type HostError = Box<dyn std::error::Error + Send + Sync>;

/// Selected points, ascending, each with its soft selection weight from 0 to 1.
pub type Selection = Vec<(PointIndex, f64)>;

/// What is selected on one skin.
#[derive(Clone, Debug, Default)]
pub struct Selected {
    /// A position in [`Character::skins`].
    pub skin: usize,
    /// `None` when the whole object is selected.
    pub points: Option<Selection>,
    /// The half that symmetry adds. A point on the seam may be in both halves.
    pub mirrored: Selection,
}

/// Frames in the scene's own time unit, both ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameRange {
    pub start: f64,
    pub end: f64,
}

/// A command calls `outline`, then `selection` and `load` as it needs, then `apply` at most once.
/// All calls come from the thread that called the command.
pub trait Host {
    /// The skeleton and every skin, with their names, influences and settings. The [`Data`] of
    /// a skin may be left for `load`.
    fn outline(&mut self) -> Result<Character, HostError>;

    /// Stands for `outline` where paths, hierarchy and locks are enough. The joints' matrices,
    /// channels and labels, and the influences' bind matrices, may be left for `load_joints`.
    /// Skins that neither `scope` nor the [selection](Self::selection) reaches may be left out.
    fn names(&mut self, _scope: &Scope, _rich: bool) -> Result<Character, HostError> {
        self.outline()
    }

    /// After `names`, a joint's name may be unique only among joints. This gives each influence
    /// the name that the host itself takes.
    fn load_influence_names(&mut self, _character: &mut Character) -> Result<(), HostError> {
        Ok(())
    }

    fn load_joints(&mut self, _character: &mut Character) -> Result<(), HostError> {
        Ok(())
    }

    /// After `outline`, for a command that may bind any joint: the values of those in hierarchies
    /// that no skin uses. A file needs [`Data::SPARE_JOINTS`] instead.
    fn load_spare_joints(&mut self, _character: &mut Character) -> Result<(), HostError> {
        Ok(())
    }

    /// After `outline`, names the [`Character::unskinned`] meshes, and returns the positions of
    /// those that are selected. `selection` then passes over them. A file needs
    /// [`Data::UNSKINNED`] instead.
    fn list_unskinned(&mut self, _character: &mut Character) -> Result<Vec<usize>, HostError> {
        Ok(Vec::new())
    }

    /// Fills in one unskinned mesh, with its UVs if they are `wanted`.
    fn load_shape(
        &mut self,
        _character: &mut Character,
        _shape: usize,
        _wanted: Data,
    ) -> Result<(), HostError> {
        Ok(())
    }

    /// What the user selected, or gave as objects: one entry for each cluster on each shape.
    /// `None` when there is nothing of the kind, so that the command covers the whole scene.
    /// Soft selection and symmetry are included only if `rich`.
    fn selection(
        &mut self,
        _character: &Character,
        _rich: bool,
    ) -> Result<Option<Vec<Selected>>, HostError> {
        Ok(None)
    }

    /// Fills in `wanted` on one skin. If `rows` is given, ascending, the other rows may be left
    /// empty. `rows` may name points that the cluster lacks: the host skips them.
    fn load(
        &mut self,
        _character: &mut Character,
        _skin: usize,
        _wanted: Data,
        _rows: Option<&[PointIndex]>,
    ) -> Result<(), HostError> {
        Ok(())
    }

    /// Stands for `load` where the weights of `rows` are only looked at. The skin's point count
    /// and members may be left unread.
    fn glance(
        &mut self,
        character: &mut Character,
        skin: usize,
        rows: &[PointIndex],
    ) -> Result<(), HostError> {
        self.load(character, skin, Data::WEIGHTS, Some(rows))
    }

    /// For a host that numbers its edges but leaves them out of `load`: the
    /// [edges](skinsmith_core::Mesh::edges) of a mesh, with at least those that end at `points`.
    fn edges_at(
        &mut self,
        _skin: usize,
        _points: &[PointIndex],
    ) -> Result<Option<Vec<[u32; 2]>>, HostError> {
        Ok(None)
    }

    /// At most `limit` poses, evenly spread over the range. Without a range, a file gives its own
    /// animation if it has any, and Maya gives `None`.
    fn poses(
        &mut self,
        character: &Character,
        frames: Option<FrameRange>,
        limit: usize,
    ) -> Result<Option<Poses>, HostError>;

    /// The file that the character came from.
    fn file(&self) -> Result<Option<PathBuf>, HostError> {
        Ok(None)
    }

    /// The other files that the character's own is made of, where they were found.
    fn companions(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Says that the command reads this file too. It fails if the host would write over it.
    fn protect(&self, _input: &Path) -> Result<(), HostError> {
        Ok(())
    }

    /// `apply` gets no other kind of change.
    fn writable(&self) -> ChangeKinds;

    /// Comes before `apply`, with the same changes, for work that can go on while they are
    /// measured. It changes nothing, since `apply` may not follow.
    fn prepare(&mut self, _character: &Character, _changes: &Changes) -> Result<(), HostError> {
        Ok(())
    }

    /// Makes all of the changes, or none. `character` still holds the values from before them,
    /// but may have lost its points and faces.
    /// A dry run never calls this. It is called even when nothing changes, since a file host
    /// must still write its output.
    fn apply(&mut self, character: &Character, changes: &Changes) -> Result<(), HostError>;

    /// The host's own threads, if it has them.
    fn pool(&self) -> Option<&ThreadPool> {
        None
    }
}

impl dyn Host + '_ {
    /// Runs the arithmetic.
    pub(crate) fn compute<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self.pool() {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}
