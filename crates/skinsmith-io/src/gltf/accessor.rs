//! Typed, bounds-checked access to the numbers in a buffer.

use std::borrow::Cow;

use super::item;
use super::schema::{Accessor, Root, Sparse};
use super::source::Source;
use crate::Problem;

/// The values are glTF's codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

impl Component {
    pub(super) fn from_code(code: u32) -> Option<Self> {
        let all = [Self::I8, Self::U8, Self::I16, Self::U16, Self::U32, Self::F32];
        all.into_iter().find(|&component| component as u32 == code)
    }

    pub(super) fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The stored value that stands for 1 when an accessor is normalised.
    pub(super) fn one(self) -> f64 {
        match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 => u32::MAX.into(),
            Self::F32 => 1.0,
        }
    }

    pub(super) fn encode(self, value: f64, bytes: &mut Vec<u8>) {
        match self {
            Self::F32 => bytes.extend((value as f32).to_le_bytes()),
            _ => bytes.extend(&(value as i64).to_le_bytes()[..self.size()]),
        }
    }

    #[inline]
    pub(super) fn decode<const N: usize>(self, bytes: &[u8]) -> [f64; N] {
        match self {
            Self::I8 => each(bytes, i8::from_le_bytes),
            Self::U8 => each(bytes, u8::from_le_bytes),
            Self::I16 => each(bytes, i16::from_le_bytes),
            Self::U16 => each(bytes, u16::from_le_bytes),
            Self::U32 => each(bytes, u32::from_le_bytes),
            Self::F32 => each(bytes, f32::from_le_bytes),
        }
    }
}

#[inline(always)]
fn each<const N: usize, const SIZE: usize, Stored: Into<T>, T>(
    bytes: &[u8],
    from: impl Fn([u8; SIZE]) -> Stored,
) -> [T; N] {
    let chunks = &bytes.as_chunks().0[..N];
    std::array::from_fn(|at| from(chunks[at]).into())
}

/// An accessor's elements, each of `N` numbers.
pub(super) struct Elements<'a, const N: usize> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    pub(super) count: usize,
    pub(super) component: Component,
    normalized: bool,
}

impl<'a, const N: usize> Elements<'a, N> {
    pub(super) fn new(source: &'a Source, index: usize) -> Result<Self, Problem> {
        let accessor = item(&source.root.accessors, index, "accessor")?;
        let component = Component::from_code(accessor.component_type)
            .filter(|_| numbers_per_element(accessor) == Some(N))
            .ok_or_else(|| damaged(index, "has the wrong type for its use"))?;
        let Accessor { mut count, normalized, byte_offset, .. } = *accessor;
        let size = N * component.size();
        let stored = accessor.buffer_view.map(|view| {
            Self::in_view(source, view, byte_offset, count, component)?
                .ok_or_else(|| damaged(index, "reaches beyond its buffer view"))
        });
        let mut stored = stored.transpose()?;
        if stored.is_none()
            && let Some(bytes) = source.draco.elements(source, index, N, component)?
        {
            count = bytes.len() / size;
            stored = Some(Self { bytes: bytes.into(), stride: size, count, component, normalized });
        }
        source.count_numbers(count.saturating_mul(N))?;
        let mut elements = stored.unwrap_or_else(|| Self {
            bytes: vec![0; size * count].into(),
            stride: size,
            count,
            component,
            normalized,
        });
        elements.normalized = normalized;
        if let Some(sparse) = &accessor.sparse {
            elements
                .overlay(source, sparse)?
                .ok_or_else(|| damaged(index, "has bad sparse data"))?;
        }
        Ok(elements)
    }

    /// `None` if the elements don't fit in the view.
    fn in_view(
        source: &'a Source,
        index: usize,
        offset: usize,
        count: usize,
        component: Component,
    ) -> Result<Option<Self>, Problem> {
        let view = item(&source.root.buffer_views, index, "buffer view")?;
        let bytes = source.view(index)?;
        let size = N * component.size();
        let stride = view.byte_stride.filter(|&stride| stride > 0).unwrap_or(size);
        let bytes = bytes.get(offset..).and_then(|rest| rest.get(..extent(count, stride, size)?));
        let bytes = bytes.filter(|_| stride >= size).map(Cow::Borrowed);
        Ok(bytes.map(|bytes| Self { bytes, stride, count, component, normalized: false }))
    }

    fn overlay(&mut self, source: &'a Source, sparse: &Sparse) -> Result<Option<()>, Problem> {
        let Sparse { count, indices, values } = sparse;
        let Some(kind) = Component::from_code(indices.component_type) else { return Ok(None) };
        let places =
            Elements::<1>::in_view(source, indices.buffer_view, indices.byte_offset, *count, kind)?;
        let values =
            Self::in_view(source, values.buffer_view, values.byte_offset, *count, self.component)?;
        let (Some(places), Some(values)) = (places, values) else { return Ok(None) };
        source.count_numbers(count * N)?;
        let size = N * self.component.size();
        let mut dense: Vec<u8> = (0..self.count).flat_map(|at| self.element(at)).copied().collect();
        for at in 0..*count {
            let place = places.stored(at)[0] as usize;
            if place >= self.count {
                return Ok(None);
            }
            dense[place * size..][..size].copy_from_slice(values.element(at));
        }
        (self.bytes, self.stride) = (dense.into(), size);
        Ok(Some(()))
    }

    #[inline]
    fn element(&self, at: usize) -> &[u8] {
        &self.bytes[at * self.stride..][..N * self.component.size()]
    }

    /// The numbers as they are stored, even if the accessor is normalised.
    #[inline]
    pub(super) fn stored(&self, at: usize) -> [f64; N] {
        self.component.decode(&self.bytes[at * self.stride..])
    }

    /// As [`Self::stored`], for joints and indices. The usual types take no detour through doubles.
    #[inline(always)]
    pub(super) fn whole(&self, at: usize) -> [u32; N] {
        let bytes = &self.bytes[at * self.stride..];
        match self.component {
            Component::U8 => each(bytes, u8::from_le_bytes),
            Component::U16 => each(bytes, u16::from_le_bytes),
            Component::U32 => each(bytes, u32::from_le_bytes),
            _ => self.stored(at).map(|value| value as u32),
        }
    }

    /// The same for weights.
    #[inline(always)]
    pub(super) fn floats(&self, at: usize) -> [f32; N] {
        match self.component {
            Component::F32 => each(&self.bytes[at * self.stride..], f32::from_le_bytes),
            _ => self.whole(at).map(|value| value as f32),
        }
    }

    #[inline]
    pub(super) fn get(&self, at: usize) -> [f64; N] {
        let stored = self.stored(at);
        if self.normalized && self.component != Component::F32 {
            return stored.map(|value| (value / self.component.one()).max(-1.0));
        }
        stored
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = [f64; N]> {
        (0..self.count).map(|at| self.get(at))
    }
}

/// Where an accessor's elements lie.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) buffer: usize,
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) stride: usize,
    pub(super) element_size: usize,
}

impl Span {
    pub(super) fn of(root: &Root, accessor: &Accessor) -> Option<Self> {
        let view = root.buffer_views.get(accessor.buffer_view?)?;
        let component = Component::from_code(accessor.component_type)?;
        let element_size = numbers_per_element(accessor)? * component.size();
        let stride = view.byte_stride.filter(|&stride| stride > 0).unwrap_or(element_size);
        let start = view.byte_offset.checked_add(accessor.byte_offset)?;
        let end = start.checked_add(extent(accessor.count, stride, element_size)?)?;
        Some(Self { buffer: view.buffer, start, end, stride, element_size })
    }
}

/// The bytes from the start of the first element to the end of the last.
fn extent(count: usize, stride: usize, element_size: usize) -> Option<usize> {
    count
        .checked_sub(1)
        .map_or(Some(0), |steps| steps.checked_mul(stride)?.checked_add(element_size))
}

fn numbers_per_element(accessor: &Accessor) -> Option<usize> {
    match accessor.shape.as_str() {
        "SCALAR" => Some(1),
        "VEC2" => Some(2),
        "VEC3" => Some(3),
        "VEC4" | "MAT2" => Some(4),
        "MAT3" => Some(9),
        "MAT4" => Some(16),
        _ => None,
    }
}

pub(super) fn damaged(accessor: usize, fault: &str) -> Problem {
    Problem::content(format!("accessor {accessor} {fault}."))
}
