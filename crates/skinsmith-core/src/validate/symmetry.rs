//! Whether a mesh mirrors across the YZ plane. Its other half may be another mesh.

use super::scene::Subject;
use super::{Check, Finding, Group, Run, Severity};
use crate::blocks::find_all;
use crate::components::ComponentKind;
use crate::spatial::mirrored;
use crate::{Data, Geometry, Known, Position, Unknown};

pub(super) const WORLD_SYMMETRY: Check = Check {
    id: "world-symmetry",
    group: Group::Mesh,
    severity: Severity::Warning,
    needs: Data::POINTS,
    about: "Every vertex has a mirror image across the YZ plane.",
    run: Run::Mesh(world_symmetry),
};

fn world_symmetry(subject: Subject) -> Known<Vec<Finding>> {
    let part = subject.part()?;
    let alone =
        subject.scene.surface.find_points(part, |_, position| !has_image(subject, position));
    rule_out_unseen_partner(subject, alone.len() == part.points.len())?;
    Ok(subject.flag_points(alone, |count| {
        format!("There is no mirror image across the YZ plane for {count}. Use Edit Mesh > Symmetrize, if it was not meant.")
    }))
}

fn has_image(subject: Subject, position: &Position) -> bool {
    subject.scene.surface.tree.any_within(
        &mirrored(position),
        subject.tolerances().symmetry,
        |_| true,
    )
}

/// A mesh with no image at all may be the twin of one whose points are not known.
fn rule_out_unseen_partner(subject: Subject, wholly_alone: bool) -> Known<()> {
    let twin = subject.scene.character.skins.iter().filter(|_| wholly_alone).find(|other| {
        other.geometry == Geometry::Mesh
            && other.points.is_err()
            && other.weights.len() == subject.skin.weights.len()
    });
    twin.map_or(Ok(()), |twin| {
        Err(Unknown::because(format!(
            "its other half may be {}, whose points are not known",
            twin.shape
        )))
    })
}

pub(super) const TOPOLOGICAL_SYMMETRY: Check = Check {
    id: "topological-symmetry",
    group: Group::Mesh,
    severity: Severity::Warning,
    needs: Data::POINTS.union(Data::FACES),
    about: "Every face has a counterpart on the other side, wherever its vertices lie.",
    run: Run::Mesh(topological_symmetry),
};

fn topological_symmetry(subject: Subject) -> Known<Vec<Finding>> {
    let (part, mesh) = (subject.part_with_faces()?, subject.mesh()?);
    let mirror = subject.scene.topological_mirror.get().ok_or_else(Unknown::not_read)?;
    // An exporter that splits vertices also picks each quad's diagonal, with no eye to symmetry.
    let mut is_matched = vec![mesh.split_at_seams; part.points.len()];
    if mesh.split_at_seams {
        let alone = subject.scene.surface.find_points(part, |_, at| !has_image(subject, at));
        alone.into_iter().for_each(|point| is_matched[point as usize] = false);
    }
    let is_exporters_diagonal =
        |face: usize| mesh.face(face).iter().all(|&point| is_matched[point as usize]);
    let faces = find_all(part.faces.len(), |face| {
        !mirror.has_image(part.faces.start + face) && !is_exporters_diagonal(face)
    });
    let everywhere = faces.len() == part.faces.len();
    rule_out_unseen_partner(subject, everywhere)?;
    Ok(subject.flag(ComponentKind::Face, faces, |count| {
        if everywhere {
            format!("No mirror image was found for any of its {count}. Centre the mesh on the YZ plane, if it is meant to be symmetric.")
        } else {
            format!("The topology differs between the sides at {count}. Use Mesh > Mirror, if it was not meant.")
        }
    }))
}
