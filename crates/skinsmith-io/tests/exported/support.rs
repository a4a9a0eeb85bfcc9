//! What the tests of both formats share.

use std::path::{Path, PathBuf};

use skinsmith_core::{Changes, Character, Data, Edit, InfluenceIndex, PointIndex, Weights};
use skinsmith_io::{Document, Error};

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn fixture(name: &str) -> PathBuf {
    repository().join("fixtures/formats").join(name)
}

pub fn open_bytes(bytes: impl Into<Vec<u8>>) -> Result<(Document, Character), Error> {
    Document::from_bytes(Path::new("input"), bytes.into(), Data::all())
}

/// The message with which the content is refused.
pub fn refusal(bytes: impl Into<Vec<u8>>) -> String {
    open_bytes(bytes).err().expect("the content should be refused").to_string()
}

/// Changes that give the first points of the first skin these rows.
pub fn new_rows<R: AsRef<[(u16, f64)]>>(rows: impl IntoIterator<Item = R>) -> Changes {
    let mut edit = Edit::default();
    for (point, row) in Weights::from_rows(rows).rows().enumerate() {
        edit.push_sorted(PointIndex::new(point), row);
    }
    Changes { weights: vec![(0, edit)], ..Changes::default() }
}

pub fn open(path: &Path) -> (Document, Character) {
    Document::open(path, Data::all()).unwrap_or_else(|error| panic!("{error}"))
}

/// Normalised rows of up to `widest` random influences, for about half of all points.
pub fn random_changes(character: &Character, widest: usize, seed: u64) -> Changes {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut changes = Changes::default();
    for (index, skin) in character.skins.iter().enumerate() {
        let mut edit = Edit::default();
        for point in 0..skin.weights.len() {
            if random.bool() {
                continue;
            }
            let count = random.usize(1..=widest);
            let chosen: Vec<InfluenceIndex> =
                random.choose_multiple(skin.influence_indices(), count);
            let values: Vec<f64> = chosen.iter().map(|_| 0.1 + random.f64()).collect();
            let sum: f64 = values.iter().sum();
            edit.push(
                PointIndex::new(point),
                chosen.into_iter().zip(values.iter().map(|v| v / sum)),
            );
        }
        changes.edit_skin(index, edit);
    }
    changes
}

/// Writes the changes and reads the result. Changed rows must be within `tolerance` of what was
/// meant, and all else exactly as it was.
pub fn assert_round_trip(
    input: &Path,
    output: &Path,
    changes: &Changes,
    tolerance: f64,
) -> Character {
    let (document, before) = open(input);
    let poses_before = document.poses(&before, 3).unwrap();
    document.write(&before, changes, output).unwrap();
    let (document, after) = open(output);
    assert_eq!(before.skins.len(), after.skins.len());
    for (index, (old, new)) in before.skins.iter().zip(&after.skins).enumerate() {
        let edit = changes.weights.iter().find(|each| each.0 == index).map(|each| &each.1);
        let mut changed = edit.into_iter().flat_map(Edit::rows).peekable();
        for (point, (was, is)) in old.weights.rows().zip(new.weights.rows()).enumerate() {
            let Some((_, meant)) = changed.next_if(|row| row.0.get() == point) else {
                assert_eq!(was, is, "{} point {point}", input.display());
                continue;
            };
            for &influence in meant.influences.iter().chain(is.influences) {
                let error = (meant.weight(influence) - is.weight(influence)).abs();
                assert!(error <= tolerance, "{} point {point}: {meant:?}, {is:?}", input.display());
            }
            assert!(new.format_sum_faults.iter().flatten().all(|fault| fault.get() != point));
        }
        assert!(old.points == new.points && old.mesh == new.mesh, "{}", input.display());
    }
    let worlds = |poses: Option<skinsmith_core::Poses>| -> Vec<_> {
        poses.into_iter().flat_map(|all| all.poses).map(|pose| pose.worlds).collect()
    };
    assert!(worlds(poses_before) == worlds(document.poses(&after, 3).unwrap()));
    after
}
