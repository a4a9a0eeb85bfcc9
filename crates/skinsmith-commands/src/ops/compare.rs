//! The compare command. It plans the edit that would make the first character into the second, which
//! the driver measures and never makes.

use rayon::prelude::*;
use serde_json::{Value, json};
use skinsmith_core::components::selection_strings;
use skinsmith_core::ops::compare::{Compare, Compared};
use skinsmith_core::rig::{Rigged, share_bind_pose};
use skinsmith_core::{Character, Data, Geometry, Skin, Term, wording};

use super::copy::{MAP, joint_map};
use super::save::{EVERY_SKIN, read_whole, unread};
use crate::driver::{EditPlan, Plan, SkinPlan};
use crate::error::refuse;
use crate::options::shared::{FRAME_RANGE, NO_DAMAGE, POSES};
use crate::options::{Kind, Opt, Typed};
use crate::outcome::SkinName;
use crate::scope::namesakes::{named, pair_off};
use crate::{Error, FileHost, Given, Host, Operation, Writes};

const OTHER: Opt = Opt::new(
    Term::new("other"),
    "oth",
    Kind::File,
    "The character or saved weights to compare with.",
)
.typed(Typed::Operand);
const TOLERANCE: Opt = Opt::new(
    Term::new("tolerance"),
    "tol",
    Kind::Number("W"),
    "The most that two weights may differ. The default is the formats' own rounding.",
);
const RENAME: Opt =
    MAP.about("Rename the other's joints, where * is any text. Or a .toml file of such pairs.");
const POSES_TO_MEASURE: &[Opt] = &[
    NO_DAMAGE,
    POSES.about("Measure over this file's animation, matched by joint name."),
    FRAME_RANGE.about("Measure over these frames."),
];
const NEEDS: Data = Data::WEIGHTS.union(Data::POINTS).union(Data::FACES).union(Data::LABELS);

pub const OPERATION: Operation = Operation {
    name: "compare",
    about: "Say which weights differ between two characters or saved files, and how far the skin moves.",
    examples: "\
Examples:
  skinsmith compare hero.ma hero.skin
  skinsmith compare hero.ma hero.glb --mesh body --tolerance 0.01
  skinsmith compare old.fbx new.fbx --format html > changes.html

Exit status: 0 the same; 1 different; 2 could not run.",
    options: &[&[OTHER, TOLERANCE, RENAME], EVERY_SKIN, POSES_TO_MEASURE],
    writes: Writes::Hypothetically,
    needs: |_| NEEDS,
    plan,
};

fn plan(host: &mut dyn Host, given: &Given) -> Result<Plan, Error> {
    let Some(path) = given.path(&OTHER) else {
        refuse!("Name the file to compare with, with {}.", given.name(&OTHER));
    };
    let (tolerance, map) = (given.number(&TOLERANCE), &joint_map(given, host)?);
    if let Some(tolerance) = tolerance.filter(|it| !(0.0..=1.0).contains(it)) {
        refuse!("{} takes a weight from 0 to 1, not {tolerance}.", given.name(&TOLERANCE));
    }
    let mut other = FileHost::beside(host, path, NEEDS, given)?.outline()?;
    let everything = Vec::from_iter(0..other.skins.len());
    share_bind_pose(&mut other, &everything);
    let (character, skins) = read_whole(host, given, NEEDS)?;
    let partners = partners(&character, &other);
    let pairs: Vec<(usize, usize)> =
        skins.iter().filter_map(|&it| Some((it, partners[it]?))).collect();
    let (here, there) = (&Rigged::new(&character), &Rigged::new(&other));
    let compare = |&(skin, other_skin): &(usize, usize)| {
        Compare { character: here, skin, other: there, other_skin, map, tolerance }.run()
    };
    let results: Vec<_> = host.compute(|| pairs.par_iter().map(compare).collect());

    let (mut plan, mut differing) = (EditPlan::default(), Vec::new());
    for (&(index, partner), compared) in pairs.iter().zip(results) {
        let compared = compared.or_else(|cause| refuse!("{cause}"))?;
        let (skin, partner) = (&character.skins[index], &other.skins[partner]);
        let (name, points) =
            (SkinName::of(skin), Vec::from_iter(compared.differing.iter().map(|it| it.0)));
        if skin.renumbered_by.is_none() {
            differing.extend(selection_strings(
                &skin.shape,
                skin.geometry,
                name.component_kind,
                &points,
            ));
        }
        plan.fails |= !compared.is_same();
        plan.skins.push(SkinPlan {
            skin: index,
            changed: points.len(),
            fields: fields(&compared, partner, &points),
            text: describe(&name, &compared),
            plain: None,
        });
        plan.changes.edit_skin(index, compared.edit);
        plan.changes.add_influences(index, compared.added_influences);
    }

    let is_whole = skins.len() == character.skins.len();
    let only_here = lone(&character, skins.iter().filter(|&&it| partners[it].is_none()), &other);
    let unclaimed = everything.iter().filter(|&&it| is_whole && !partners.contains(&Some(it)));
    let only_there = lone(&other, unclaimed, &character);
    plan.fails |= pairs.is_empty() || !only_here.is_empty() || !only_there.is_empty();
    let (file, verdict) = (path.display(), if plan.fails { "Differs from" } else { "The same as" });
    plan.text = format!("{verdict} {file}.\n");
    for (side, shapes) in [("Not in", &only_here), ("Only in", &only_there)] {
        if !shapes.is_empty() {
            plan.text += &format!("{side} {file}: {}.\n", wording::list(shapes, "and"));
        }
    }
    let unread: Vec<String> = unread(&character).chain(unread(&other)).collect();
    plan.text.extend(unread.iter().map(|part| format!("Not read, so not compared: {part}\n")));
    plan.fields = json!({
        "same": !plan.fails,
        "only_here": only_here,
        "only_there": only_there,
        "differing": differing,
        "unread": unread,
    });
    Ok(Plan::Edit(Box::new(EditPlan { character, ..plan })))
}

/// For each skin, its version in the other. Exporters rename meshes, so one left on each side is a pair.
fn partners(character: &Character, other: &Character) -> Vec<Option<usize>> {
    let mut partners = pair_off(&Vec::from_iter(character.skins.iter().map(named)), &other.skins);
    let own = character.meshes_and(&[]).filter(|&it| partners[it].is_none());
    let theirs = other.meshes_and(&[]).filter(|&it| !partners.contains(&Some(it)));
    if let (&[own], &[theirs]) = (&Vec::from_iter(own)[..], &Vec::from_iter(theirs)[..]) {
        partners[own] = Some(theirs);
    }
    partners
}

/// The shapes of these skins. NURBS and lattices count only if the other has any, as no export does.
fn lone<'a>(
    own: &Character,
    skins: impl Iterator<Item = &'a usize>,
    other: &Character,
) -> Vec<String> {
    let is_mesh = |skin: &Skin| skin.geometry == Geometry::Mesh;
    let has_more = !other.skins.iter().all(is_mesh);
    let skins = skins.map(|&skin| &own.skins[skin]).filter(|skin| has_more || is_mesh(skin));
    let may_be_unread = |skin: &&Skin| skin.referenced_file.is_some() && !other.unread.is_empty();
    skins.filter(|skin| !may_be_unread(skin)).map(|skin| skin.shape.clone()).collect()
}

fn fields(compared: &Compared, partner: &Skin, points: &[u32]) -> Value {
    let renamed =
        compared.renamed.iter().map(|[here, there]| json!({ "here": here, "there": there }));
    json!({
        "same": compared.is_same(),
        "other_shape": partner.shape,
        "match": if compared.is_by_index { "index" } else { "position" },
        "aligned": compared.is_aligned,
        "tolerance": compared.tolerance,
        "largest": compared.largest,
        "points": points,
        "joints": compared.joints,
        "influences_only_here": compared.lone_influences[0],
        "influences_only_there": compared.lone_influences[1],
        "renamed_joints": Vec::from_iter(renamed),
        "moved_joints": compared.moved_joints,
        "moved_points": compared.moved_points,
        "points_only_here": compared.lone_points[0],
        "points_only_there": compared.lone_points[1],
        "other_method": compared.has_other_method,
    })
}

fn describe(name: &SkinName, compared: &Compared) -> String {
    const MOST_JOINTS: usize = 10;
    let (largest, count) = (wording::number(compared.largest), compared.differing.len());
    let mut lines = vec![match count {
        0 if compared.lone_points != [0, 0] => {
            "no weights differ where both have a point.".to_owned()
        }
        0 if compared.largest == 0.0 => "the weights are exactly the same.".to_owned(),
        0 => format!("the weights are the same to within {largest}."),
        _ => format!("the weights of {} differ, by up to {largest}.", name.points(count)),
    }];
    for joint in compared.joints.iter().take(MOST_JOINTS) {
        let (points, largest) = (name.points(joint.points), wording::number(joint.largest));
        lines.push(format!("{}: {points}, by up to {largest}.", joint.name));
    }
    let renamed = Vec::from_iter(compared.renamed.iter().map(|[a, b]| format!("{a} as {b}")));
    let more = Vec::from_iter(compared.joints.iter().skip(MOST_JOINTS).map(|it| it.name.clone()));
    let lists = [
        ("Also", &more),
        ("Influences that the other lacks", &compared.lone_influences[0]),
        ("Influences that only the other has", &compared.lone_influences[1]),
        ("The other knows", &renamed),
        ("Bound in another place, or at another angle", &compared.moved_joints),
    ];
    let lists = lists.into_iter().filter(|each| !each.1.is_empty());
    lines.extend(lists.map(|(what, all)| format!("{what}: {}.", wording::list(all, "and"))));
    let remarks = name.remarks(&[
        ("The other has moved", compared.moved_points, "."),
        ("The other lacks", compared.lone_points[0], "."),
        ("Only the other has", compared.lone_points[1], "."),
        (
            "Left out of the measurement:",
            count - compared.edit.len(),
            " on joints that only the other has.",
        ),
    ]);
    let notes = [
        (!remarks.is_empty(), remarks.trim_start()),
        (compared.has_other_method, "The skinning methods differ."),
        (
            compared.is_aligned,
            "The other stands elsewhere or at another size, and was aligned first.",
        ),
    ];
    lines.extend(notes.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()));
    lines.join("\n  ")
}
