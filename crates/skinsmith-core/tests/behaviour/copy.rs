//! Copying by index, matching joints and binding more of them.

use skinsmith_core::ops::copy::*;
use skinsmith_core::rig::{Rigged, added_influence};
use skinsmith_core::*;

use crate::support::*;

/// Copies the source's first skin to the character's last, and gives that as it ends up.
pub fn copy(
    source: &Character,
    character: &Character,
    map: &[&str],
    adjust: impl Fn(CopyWeights) -> CopyWeights,
) -> Result<(Skin, Copied), CopyError> {
    let target = match character.unskinned.is_empty() {
        true => Target::Skin(character.skins.len() - 1),
        false => Target::Shape(0),
    };
    let copied = adjust(CopyWeights {
        character: &Rigged::new(character),
        target,
        points: None,
        source: &Rigged::new(source),
        from: &[0],
        matching: Matching::Auto,
        map: &JointMap::from_pairs(map).unwrap(),
        max_influences: None,
        ignore_locks: false,
        tolerances: &Tolerances::default(),
    })
    .run()?;
    let mut changes = Changes::default();
    copied.clone().add_to(&mut changes);
    let skin = match (target, changes.new_skins.pop()) {
        (Target::Skin(at), _) => {
            edited(&changes.with_added_influences(at, &character.skins[at]), &copied.edit)
        }
        (_, new) => new.map(|new| Skin::new("new", new.influences, new.weights)).unwrap(),
    };
    Ok((skin, copied))
}

fn named(character: &Character, skin: &Skin, point: u32) -> Vec<(String, f64)> {
    let row = skin.weights.row(PointIndex(point)).entries();
    row.map(|(it, weight)| (character.skeleton[skin.joint(it)].name.clone(), weight)).collect()
}

fn takers(source: &Character, character: &Character, map: &[&str]) -> Vec<(String, MatchedBy)> {
    let joints = copy(source, character, map, |it| it).unwrap().1.joints;
    joints.into_iter().map(|it| (character.skeleton[it.1].name.clone(), it.2)).collect()
}

fn body() -> Character {
    character(torso(), &[dense(&[0.1, 0.2, 0.3, 0.15, 0.25])])
}

fn renamed(names: [&str; 5], step: Matrix) -> Character {
    let mut skeleton = torso();
    for (joint, name) in skeleton.joints.iter_mut().zip(names) {
        let world = step * joint.world.clone().unwrap();
        *joint = Joint { parent: joint.parent, ..Joint::new(name, world) };
    }
    character(skeleton, &[dense(&[1.0])])
}

#[test]
fn a_copy_by_index_is_exact_whatever_the_sums() {
    for seed in 0..10 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut rows: Vec<Pairs> = (0..40).map(|_| random_row(&mut random, 5, 5)).collect();
        rows.extend([vec![], vec![(1, 0.3), (2, -1e-9)]]);
        let mut source = character(torso(), &rows);
        source.skins[0].blend_weights = (0..42).map(|_| random.f64()).collect();
        let mut wrecked = character(torso(), &vec![dense(&[1.0]); 42]);
        wrecked.skins[0].blend_weights = vec![0.0; 42];
        wrecked.skins[0].maintained_cap = Some(2);
        let (skin, copied) = copy(&source, &wrecked, &[], |it| it).unwrap();
        assert_eq!(skin.weights, source.skins[0].weights);
        let shares: Vec<f64> = copied.blend_weights.iter().map(|it| it.1).collect();
        assert_eq!(shares, source.skins[0].blend_weights);
        assert!(copy(&source, &source.clone(), &[], |it| it).unwrap().1.edit.is_empty());
    }
}

#[test]
fn locks_a_soft_selection_and_a_cap_are_honoured() {
    let source = character(torso(), &vec![dense(&[0.0, 0.0, 0.75, 0.25]); 2]);
    let mut target = character(torso(), &vec![dense(&[0.8, 0.2]); 2]);
    const HALF: &[(PointIndex, f64)] = &[(PointIndex(1), 0.5)];
    let soft = copy(&source, &target, &[], |it| CopyWeights { points: Some(HALF), ..it });
    let soft = soft.unwrap().0;
    assert_eq!(values(&soft, 0), [0.8, 0.2, 0.0, 0.0, 0.0]);
    assert_close(&values(&soft, 1), &[0.4, 0.1, 0.375, 0.125, 0.0], 1e-12);

    target.skins[0].influences[1].locked = true;
    let locked = copy(&source, &target, &[], |it| it).unwrap().0;
    assert_close(&values(&locked, 0), &[0.0, 0.2, 0.6, 0.2, 0.0], 1e-12);
    let capped = copy(&source, &target, &[], |it| CopyWeights { max_influences: Some(2), ..it });
    assert_close(&values(&capped.unwrap().0, 0), &[0.0, 0.2, 0.8, 0.0, 0.0], 1e-12);
}

#[test]
fn joints_match_by_name_then_label_then_position_wherever_the_skeleton_stands() {
    use MatchedBy::*;
    let step = Matrix::new_rotation(Vector::x()) * Matrix::new_scaling(2.0);
    let mut target = renamed(["a:spine", "a:Chest", "a:j1", "a:L_arm", "a:j2"], step);
    let mut source = body();
    source.skeleton.joints[4].label = skinsmith_core::Label::other(Side::Right, "arm");
    target.skeleton.joints[4].label = skinsmith_core::Label::other(Side::Right, "arm");
    let expected = [
        ("a:spine", Name),
        ("a:Chest", Name),
        ("a:j1", Position),
        ("a:L_arm", Name),
        ("a:j2", Label),
    ];
    assert_eq!(takers(&source, &target, &[]), expected.map(|it| (it.0.to_owned(), it.1)));
}

#[test]
fn weight_with_no_match_stops_the_copy_and_the_suggested_map_mends_it() {
    let mut target = renamed(["spine", "chest", "neck", "L_arm1", "R_arm1"], Matrix::identity());
    target.skins[0].influences.truncate(3);
    for arm in &mut target.skeleton.joints[3..] {
        arm.world = Ok(Matrix::new_translation(&Vector::new(0.0, 0.0, 50.0)));
    }
    let error = copy(&body(), &target, &[], |it| it).unwrap_err();
    assert_eq!(
        error.to_string(),
        "body has no joint to match R_arm (1 vertex) or L_arm (1 vertex)."
    );
    assert_eq!(error.suggested_map(), ["R_arm=R_arm1", "L_arm=L_arm1"]);

    let (skin, copied) =
        copy(&body(), &target, &["*_arm=*_arm1", "neck=chest", "x=y"], |it| it).unwrap();
    let expected = [("spine", 0.1), ("chest", 0.5), ("L_arm1", 0.15), ("R_arm1", 0.25)];
    assert_eq!(named(&target, &skin, 0), expected.map(|it| (it.0.to_owned(), it.1)));
    assert_eq!((copied.added_influences.len(), copied.idle_rules), (2, vec!["x".to_owned()]));
    assert!(matches!(copy(&body(), &target, &["neck=nekc"], |it| it), Err(CopyError::Map(_))));
    let unweighted = character(torso(), &[dense(&[0.5, 0.5])]);
    assert!(copy(&unweighted, &target, &[], |it| it).is_ok());
}

#[test]
fn a_joint_that_the_map_leads_to_still_takes_its_namesake_in_another_case() {
    let step = Matrix::new_translation(&Vector::x());
    let target = renamed(["spine", "Chest", "neck", "L_arm", "R_arm"], step);
    assert_eq!(takers(&body(), &target, &["neck=Chest"])[1], ("Chest".to_owned(), MatchedBy::Name));
}

#[test]
fn a_second_character_in_the_scene_keeps_to_its_own_joints() {
    let mut scene = body();
    let other = renamed(["b:spine", "b:chest", "b:neck", "b:L_arm", "b:R_arm"], Matrix::identity());
    let joints = other.skeleton.joints.into_iter();
    scene
        .skeleton
        .joints
        .extend(joints.map(|it| Joint { parent: it.parent.map(|_| JointIndex(5)), ..it }));
    let mut coat = skin("coat", &scene.skeleton, &[dense(&[1.0])]);
    coat.influences = vec![coat.influences[5].clone()];
    scene.skins.push(coat);
    assert!(takers(&scene, &scene, &[]).iter().all(|it| it.0.starts_with("b:")));

    let (world, mesh) = (Ok(Matrix::identity()), Ok(Mesh::default()));
    let points = Ok(vec![Position::origin()]);
    scene.unskinned.push(Shape { name: "hat".into(), paths: Vec::new(), world, points, mesh });
    assert!(takers(&scene, &scene, &[]).iter().all(|it| !it.0.starts_with("b:")));
    assert!(takers(&scene, &scene, &["neck=b:neck"]).iter().all(|it| it.0.starts_with("b:")));
}

#[test]
fn an_added_joint_keeps_the_skin_where_it_is_in_a_pose() {
    let rest = body();
    let mut posed = rest.clone();
    let turn = Matrix::new_rotation(Vector::new(0.3, 0.5, 0.7)).append_translation(&Vector::x());
    posed.skeleton.joints.iter_mut().for_each(|it| it.world = it.world.clone().map(|at| turn * at));
    let bind = |skin: &Skin, joint: usize| skin.influences[joint].inverse_bind.clone().unwrap();
    let gap = |character: &Character, skin: &Skin, joint: usize, expected: Matrix| {
        let added = added_influence(character, skin, JointIndex::new(joint)).unwrap();
        (added.inverse_bind.unwrap() - expected).amax()
    };

    // With no skin to tell, it follows a bound joint above it, or else one below.
    for (bound, added) in [(0, 3), (3, 0), (3, 4)] {
        let mut alone = posed.clone();
        alone.skins[0].influences = vec![rest.skins[0].influences[bound].clone()];
        assert!(gap(&alone, &alone.skins[0], added, bind(&rest.skins[0], added)) < 1e-9);
    }

    // Another skin knows where a bent joint rests, though it was bound somewhere else.
    posed.skeleton.joints[3].world = Ok(turn * turn);
    let mut coat = rest.skins[0].clone();
    coat.influences.truncate(2);
    coat.influences
        .iter_mut()
        .for_each(|it| it.inverse_bind = it.inverse_bind.clone().map(|m| m * turn));
    assert!(gap(&posed, &coat, 3, bind(&rest.skins[0], 3) * turn) < 1e-9);
}
