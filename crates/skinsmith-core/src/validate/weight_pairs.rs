//! Rows that should agree with each other: mirrored points, and both sides of a seam.

use super::scene::Subject;
use super::symmetry::images_of;
use super::{Check, Finding, Group, Run, Severity};
use crate::blocks::in_blocks;
use crate::prefetch::{LEAD, prefetched};
use crate::rig::Rig;
use crate::surface::Seams;
use crate::{Data, JointIndex, Known, PointIndex, Side, Skin, Unknown, wording};

pub(super) const WEIGHT_SYMMETRY: Check = Check {
    id: "weight-symmetry",
    group: Group::Weights,
    severity: Severity::Warning,
    needs: Data::WEIGHTS.union(Data::POINTS),
    about: "Mirrored points have mirrored weights.",
    run: Run::Skin(weight_symmetry),
};

fn weight_symmetry(subject: Subject) -> Known<Vec<Finding>> {
    let (part, scene) = (subject.part()?, subject.scene);
    let (surface, skins) = (&scene.surface, &scene.character.skins);
    scene.rig.require_sides_along_x()?;
    let is_paired = |joint: JointIndex| scene.rig.side(joint).opposite().is_some();
    let is_lopsided = |joint: JointIndex| scene.rig.side(joint) == Side::None;
    let joints = || subject.skin.influences.iter().map(|influence| influence.joint);
    if joints().any(is_lopsided) && !joints().any(is_paired) {
        return Err(Unknown::because("its joints have no left and right pairs"));
    }

    let tolerances = subject.tolerances();
    let images = images_of(subject)?;
    let prefetch = |point: usize| {
        if let Some(later) = images.get(point + LEAD) {
            subject.skin.weights.prefetch_offset(later.0.wrapping_sub(part.points.start));
        }
        if part.points.contains(&images[point].0) {
            subject.skin.weights.row(PointIndex(images[point].0 - part.points.start)).prefetch();
        }
    };
    let blocks = in_blocks(images.len(), |span| {
        let (mut comparer, mut found) = (Comparer::default(), Vec::new());
        let (mut points, mut largest) = (Vec::new(), 0.0_f64);
        let due = span.filter(|&point| !surface.is_repeat(part.points.start + point as u32));
        for point in prefetched(due, prefetch) {
            let mut gap_to = |image: u32| {
                let (other, image) = surface.locate(image);
                let here = (subject.skin, PointIndex::new(point));
                comparer.gap(here, (&skins[other.skin], image), Some(&scene.rig))
            };
            let own = part.points.start + point as u32;
            surface.list_images(own, images[point], tolerances.symmetry, &mut found);
            if found.len() > 1 && found.iter().any(|image| part.points.contains(image)) {
                found.retain(|image| part.points.contains(image));
            }
            // Of several coincident images, one that agrees is the true one.
            let gap = found.iter().filter_map(|&image| gap_to(image)).reduce(f64::min);
            if let Some(gap) = gap.filter(|&gap| gap > tolerances.weight_difference) {
                points.push(point as u32);
                largest = largest.max(gap);
            }
        }
        (points, largest)
    });
    let largest = wording::number(blocks.iter().map(|block| block.1).fold(0.0, f64::max));
    let points = surface.with_repeats(part, blocks.into_iter().flat_map(|block| block.0).collect());
    Ok(subject.flag_points(points, |count| {
        format!("The weights of {count} differ from their mirror images by up to {largest}. Mirror the weights, if it was not meant.")
    }))
}

pub(super) const SEAM_WEIGHTS: Check = Check {
    id: "seam-weights",
    group: Group::Weights,
    severity: Severity::Warning,
    needs: Data::WEIGHTS.union(Data::POINTS).union(Data::FACES),
    about: "Border points that coincide have the same weights, unless both are rigid.",
    run: Run::Mesh(seam_weights),
};

fn seam_weights(subject: Subject) -> Known<Vec<Finding>> {
    subject.mesh()?;
    let (part, scene) = (subject.part()?, subject.scene);
    let seams: &Seams = scene.seams.as_ref().ok_or_else(Unknown::not_read)?;
    let border = seams.candidates(part);
    let blocks = in_blocks(border.len(), |span| {
        let mut comparer = Comparer::default();
        let mut partners = Vec::new();
        let mut opens = |point: &&u32| {
            seams.partners(&scene.surface, &scene.rig, scene.character, **point, &mut partners);
            let here = (subject.skin, PointIndex(**point - part.points.start));
            let is_rigid =
                |(skin, point): (&Skin, PointIndex)| skin.weights.row(point).influence_count() == 1;
            partners.iter().any(|&partner| {
                let (other, partner) = scene.surface.locate(partner);
                let there = (&scene.character.skins[other.skin], partner);
                let is_copy = other.skin == part.skin
                    && subject.skin.weights.row(here.1) == subject.skin.weights.row(partner);
                !(is_copy || (is_rigid(here) && is_rigid(there)))
                    && comparer
                        .gap(here, there, None)
                        .is_some_and(|gap| gap > subject.tolerances().weight_difference)
            })
        };
        border[span]
            .iter()
            .filter(&mut opens)
            .map(|point| point - part.points.start)
            .collect::<Vec<_>>()
    });
    Ok(subject.flag_points(scene.surface.with_repeats(part, blocks.concat()), |count| {
        format!("A seam will open at {count}, whose weights differ from those across it. Give both sides the same weights.")
    }))
}

/// Compares rows joint by joint, since two skins number their influences differently.
#[derive(Default)]
struct Comparer {
    /// By joint. Only those in `touched` are not zero.
    differences: Vec<f64>,
    touched: Vec<usize>,
}

impl Comparer {
    /// The largest difference on any joint, after mirroring the first row if a rig is given.
    /// `None` when a row is empty or invalid, which other checks report, or when a one-sided
    /// joint leaves a row with no mirror image.
    fn gap(
        &mut self,
        a: (&Skin, PointIndex),
        b: (&Skin, PointIndex),
        mirror: Option<&Rig>,
    ) -> Option<f64> {
        self.touched.drain(..).for_each(|joint| self.differences[joint] = 0.0);
        for ((skin, point), sign) in [(a, 1.0), (b, -1.0)] {
            let row = skin.weights.row(point);
            if row.influence_count() == 0 || !row.sum().is_finite() {
                return None;
            }
            for (influence, weight) in row.positive() {
                let joint = skin.joint(influence);
                let image = mirror.map_or(Some(joint), |rig| rig.mirror(joint))?;
                let joint = if sign > 0.0 { image } else { joint }.get();
                if joint >= self.differences.len() {
                    self.differences.resize(joint + 1, 0.0);
                }
                self.differences[joint] += sign * weight;
                self.touched.push(joint);
            }
        }
        // All are finite, so `f64::max` would spend its time looking for NaN.
        let gaps = self.touched.iter().map(|&joint| self.differences[joint].abs());
        Some(gaps.fold(0.0, |most, gap| if gap > most { gap } else { most }))
    }
}
