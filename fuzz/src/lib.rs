//! What every target does with its input: read, validate, sample, prune, write, and read again.

use skinsmith_core::profile::Profile;
use skinsmith_core::prune::Prune;
use skinsmith_core::rig::Rig;
use skinsmith_core::validate::validate;
use skinsmith_core::{Changes, Data};
use skinsmith_io::Document;

const CAP: usize = 2;
const POSES: usize = 3;

/// Any step may refuse the input. None may panic, and what is written must read back.
pub fn exercise(name: &str, bytes: &[u8]) {
    // An empty folder, so that a relative URI finds nothing.
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let Ok((document, character)) = Document::from_bytes(&path, bytes.to_vec(), Data::all()) else {
        return;
    };
    let all: Vec<usize> = (0..character.skins.len()).collect();
    let profile = Profile::default();
    validate(&character, &all, &profile);
    let _ = document.poses(&character, POSES);

    let rig = Rig::new(&character, &all);
    let mut changes = Changes::default();
    for (index, skin) in character.skins.iter().enumerate() {
        let request = Prune {
            skin,
            rig: &rig,
            points: None,
            max_influences: CAP,
            min_weight: 0.0,
            ignore_locks: true,
            tolerances: &profile.tolerances,
        };
        let Ok(pruned) = request.run() else { return };
        changes.edit_skin(index, pruned.edit);
    }
    if document.write(&character, &changes, &path).is_ok() {
        let (_, written) = Document::open(&path, Data::all()).unwrap();
        assert_eq!(written.skins.len(), character.skins.len());
    }
}
