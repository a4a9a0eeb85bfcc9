//! Finds room for new attributes: over the old ones where nothing else reads those bytes, and
//! otherwise at the end of a buffer.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::accessor::{Component, Span};
use super::new_sets::Encoded;
use super::patched::{Patch, Patched};
use super::read::SkinnedMesh;
use super::schema::{Meshopt, Root};
use super::source::Source;
use crate::Problem;

/// A buffer view's `target` for vertex attributes.
const ARRAY_BUFFER: u32 = 34962;
const NUMBERS_PER_VERTEX: usize = 4;

pub(super) struct Storage<'a> {
    source: &'a Source,
    pub(super) json: Value,
    /// Those that changed.
    pub(super) buffers: BTreeMap<usize, Patched<'a>>,
    /// The new content of each compressed view that changed, decoded.
    views: BTreeMap<usize, Vec<u8>>,
    /// For each accessor, whether one part alone reads its bytes.
    private: Vec<bool>,
    /// Meshes that shared an accessor, and were edited alike, go on sharing one.
    appended: FxHashMap<Encoded, usize>,
}

impl<'a> Storage<'a> {
    pub(super) fn new(source: &'a Source, json: Value, meshes: &[SkinnedMesh]) -> Self {
        let users = users(&source.root, meshes);
        let private = overlapped(&source.root).into_iter().zip(users);
        let private = private.map(|(overlapped, users)| !overlapped && users == 1).collect();
        let (buffers, views) = Default::default();
        Self { source, json, buffers, views, private, appended: FxHashMap::default() }
    }

    /// Stores an attribute that replaces accessor `old`, and returns the accessor that holds it.
    /// If it needs new room, that is in the buffer of accessor `near`.
    pub(super) fn store(
        &mut self,
        data: Encoded,
        old: Option<usize>,
        near: usize,
    ) -> Result<usize, Problem> {
        let root = &self.source.root;
        let fits = |&old: &usize| {
            let accessor = &root.accessors[old];
            self.private[old]
                && accessor.sparse.is_none()
                && compression(root, old).is_none_or(|(_, meshopt)| meshopt.can_be_rewritten())
                && accessor.component_type == data.component as u32
        };
        match old.filter(fits).and_then(|old| Some((old, Span::of(root, &root.accessors[old])?))) {
            Some((old, span)) => self.overwrite(data, old, span).map(|()| old),
            None => {
                self.append(data, Span::of(root, &root.accessors[near]).map_or(0, |s| s.buffer))
            }
        }
    }

    fn overwrite(&mut self, data: Encoded, accessor: usize, span: Span) -> Result<(), Problem> {
        let stated = &mut self.json["accessors"][accessor];
        for (bound, pick) in [("min", f64::min as fn(f64, f64) -> f64), ("max", f64::max)] {
            if let Some(stated) = stated.get_mut(bound) {
                *stated = bounds(&data, pick);
            }
        }
        let (source, root) = (self.source, &self.source.root);
        let Span { buffer, start, stride, element_size, .. } = span;
        let patch = Patch { start, stride, element_size, bytes: data.bytes };
        match compression(root, accessor) {
            None => self.buffer(buffer)?.patch(patch),
            Some((view, _)) => {
                let decoded = match self.views.entry(view) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(source.view(view)?.to_vec()),
                };
                patch.apply(decoded, root.buffer_views[view].byte_offset);
            }
        }
        Ok(())
    }

    /// Encodes the compressed views that changed: over their old bytes if they fit, and into the
    /// plain copy too if the file has one.
    pub(super) fn compress_views(&mut self) -> Result<(), Problem> {
        let root = &self.source.root;
        for (index, decoded) in std::mem::take(&mut self.views) {
            let view = &root.buffer_views[index];
            let Some(meshopt) = &view.extensions.meshopt else { continue };
            let (encoded, mut offset) = (meshopt.encode(&decoded), meshopt.byte_offset);
            let length = encoded.len();
            if self.source.buffer(view.buffer).is_ok() {
                self.buffer(view.buffer)?.patch(Patch::whole(view.byte_offset, decoded));
            }
            let others = root.buffer_views.iter().filter_map(|it| it.extensions.meshopt.as_ref());
            let sharers =
                others.filter(|it| (it.buffer, it.byte_offset) == (meshopt.buffer, offset)).count();
            if length <= meshopt.byte_length && sharers == 1 {
                self.buffer(meshopt.buffer)?.patch(Patch::whole(offset, encoded));
            } else {
                offset = self.extend(meshopt.buffer, &encoded)?;
            }
            let extensions =
                self.json["bufferViews"][index]["extensions"].as_object_mut().into_iter().flatten();
            for (_, stated) in
                extensions.filter(|it| it.0.ends_with("_meshopt_compression") && it.1.is_object())
            {
                (stated["byteOffset"], stated["byteLength"]) = (offset.into(), length.into());
            }
        }
        Ok(())
    }

    fn append(&mut self, data: Encoded, buffer: usize) -> Result<usize, Problem> {
        if let Some(&accessor) = self.appended.get(&data) {
            return Ok(accessor);
        }
        let mut view = self.append_bytes(&data.bytes, buffer)?;
        view["target"] = ARRAY_BUFFER.into();
        let mut accessor = json!({
            "bufferView": self.push("bufferViews", view),
            "componentType": data.component as u32,
            "count": data.bytes.len() / (NUMBERS_PER_VERTEX * data.component.size()),
            "type": "VEC4",
        });
        if data.normalized {
            accessor["normalized"] = true.into();
        }
        let index = self.push("accessors", accessor);
        self.appended.insert(data, index);
        Ok(index)
    }

    /// Returns the accessor of these matrices of floats.
    pub(super) fn append_matrices(&mut self, data: &[u8], buffer: usize) -> Result<usize, Problem> {
        let view = self.append_bytes(data, buffer)?;
        let accessor = json!({
            "bufferView": self.push("bufferViews", view),
            "componentType": Component::F32 as u32,
            "count": data.len() / size_of::<[f32; 16]>(),
            "type": "MAT4",
        });
        Ok(self.push("accessors", accessor))
    }

    /// Returns the accessor of this vertex attribute, with the bounds that positions must state.
    pub(super) fn append_floats<const N: usize>(
        &mut self,
        data: &[[f32; N]],
        buffer: usize,
    ) -> Result<usize, Problem> {
        let bytes: Vec<u8> = data.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect();
        let mut view = self.append_bytes(&bytes, buffer)?;
        view["target"] = ARRAY_BUFFER.into();
        let bound = |pick: fn(f32, f32) -> f32| -> Vec<f64> {
            let extreme = |axis: usize| data.iter().map(|it| it[axis]).reduce(pick);
            (0..N).map(|axis| extreme(axis).unwrap_or_default().into()).collect()
        };
        let accessor = json!({
            "bufferView": self.push("bufferViews", view),
            "componentType": Component::F32 as u32,
            "count": data.len(),
            "type": format!("VEC{N}"),
            "min": bound(f32::min),
            "max": bound(f32::max),
        });
        Ok(self.push("accessors", accessor))
    }

    /// Returns a buffer view of them.
    fn append_bytes(&mut self, data: &[u8], buffer: usize) -> Result<Value, Problem> {
        // A buffer that stands in for compressed views may hold nothing else.
        let mut views = self.source.root.buffer_views.iter().filter(|view| view.buffer == buffer);
        let buffer =
            views.find_map(|view| view.extensions.meshopt.as_ref()).map_or(buffer, |it| it.buffer);
        let start = self.extend(buffer, data)?;
        Ok(json!({ "buffer": buffer, "byteOffset": start, "byteLength": data.len() }))
    }

    /// Returns where they start.
    fn extend(&mut self, buffer: usize, data: &[u8]) -> Result<usize, Problem> {
        let start = self.buffer(buffer)?.extend(data);
        self.json["buffers"][buffer]["byteLength"] = (start + data.len()).into();
        Ok(start)
    }

    /// Adds to one of the file's top-level lists, and returns the new item's number.
    pub(super) fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = match self.json[list].take() {
            Value::Array(items) => items,
            _ => Vec::new(),
        };
        items.push(item);
        let index = items.len() - 1;
        self.json[list] = items.into();
        index
    }

    fn buffer(&mut self, index: usize) -> Result<&mut Patched<'a>, Problem> {
        Ok(match self.buffers.entry(index) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Patched::new(self.source.buffer(index)?)),
        })
    }
}

/// The accessor's view, if that is compressed.
fn compression(root: &Root, accessor: usize) -> Option<(usize, &Meshopt)> {
    let view = root.accessors[accessor].buffer_view?;
    Some((view, root.buffer_views.get(view)?.extensions.meshopt.as_ref()?))
}

fn bounds(data: &Encoded, pick: fn(f64, f64) -> f64) -> Value {
    let elements = data.bytes.chunks_exact(NUMBERS_PER_VERTEX * data.component.size());
    let elements = elements.map(|bytes| data.component.decode::<NUMBERS_PER_VERTEX>(bytes));
    let extreme = elements.reduce(|a, b| std::array::from_fn(|at| pick(a[at], b[at])));
    let number = |value: f64| match data.component {
        Component::F32 => json!(value),
        _ => json!(value as u32),
    };
    extreme.unwrap_or_default().into_iter().map(number).collect()
}

/// For each accessor, how many would notice a change to it: skinned parts, and any other use as
/// a vertex attribute or in an animation.
fn users(root: &Root, meshes: &[SkinnedMesh]) -> Vec<usize> {
    let mut users = vec![0; root.accessors.len()];
    let mut count = |accessor: usize| users.get_mut(accessor).into_iter().for_each(|n| *n += 1);
    let mut is_skinned = vec![false; root.meshes.len()];
    for skinned in meshes {
        is_skinned[skinned.mesh] = true;
        skinned.parts.iter().flat_map(|part| part.sets.as_flattened()).for_each(|&a| count(a));
    }
    for (mesh, is_skinned) in root.meshes.iter().zip(is_skinned) {
        for (name, &accessor) in mesh.primitives.iter().flat_map(|each| &each.attributes) {
            if !(is_skinned && super::primitive::is_skin_attribute(name)) {
                count(accessor);
            }
        }
    }
    root.animations.iter().flat_map(|each| &each.samplers).for_each(|each| count(each.output));
    users
}

/// For each accessor, whether it may share bytes with another. Interleaved ones share none.
fn overlapped(root: &Root) -> Vec<bool> {
    let located = root.accessors.iter().enumerate();
    let mut spans: Vec<(usize, Span)> =
        located.filter_map(|(index, accessor)| Some((index, Span::of(root, accessor)?))).collect();
    spans.sort_by_key(|(_, span)| (span.buffer, span.start));
    let mut overlapped = vec![false; root.accessors.len()];
    let mut rest = &mut spans[..];
    while let Some(&(_, first)) = rest.first() {
        let mut end = first.end;
        let touches = |(_, span): &&(usize, Span)| {
            let touches = span.buffer == first.buffer && span.start < end;
            end = end.max(span.end);
            touches
        };
        let length = rest.iter().take_while(touches).count().max(1);
        let run;
        (run, rest) = rest.split_at_mut(length);
        if length > 1 && !are_interleaved(run, first) {
            run.iter().for_each(|&(index, _)| overlapped[index] = true);
        }
    }
    overlapped
}

/// Whether spans that begin at or after `first` each keep to a lane of their own within its stride.
fn are_interleaved(run: &mut [(usize, Span)], first: Span) -> bool {
    let lane = |span: &Span| (span.start - first.start) % first.stride;
    run.sort_by_key(|(_, span)| lane(span));
    let limits = run.iter().skip(1).map(|(_, next)| lane(next)).chain([first.stride]);
    run.iter().zip(limits).all(|((_, span), limit)| {
        span.stride == first.stride && span.element_size <= limit - lane(span)
    })
}
