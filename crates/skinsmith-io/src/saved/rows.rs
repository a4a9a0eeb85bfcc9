//! A skin's weights in a .skin file: for each point, its number and an object from joints to weights.
//!
//! They are streamed both ways. A list for each point would take most of the time and the memory.

use std::borrow::Cow;
use std::fmt;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use skinsmith_core::limits::MAX_INFLUENCES;
use skinsmith_core::{Entry, InfluenceIndex, Weights};

pub(super) struct NamedWeights<'a> {
    /// What the influences of `weights` stand for.
    pub joints: Vec<Cow<'a, str>>,
    pub weights: Cow<'a, Weights>,
}

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl Serialize for NamedWeights<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        struct Object<'a>(Vec<(&'a str, f64)>);
        impl Serialize for Object<'_> {
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.collect_map(self.0.iter().copied())
            }
        }
        // By name, so that the order of the influences makes no difference.
        let rows = self.weights.rows().map(|row| {
            let held = row.entries().filter(|entry| entry.1 != 0.0);
            let mut named = Vec::from_iter(held.map(|it| (&*self.joints[it.0.get()], it.1)));
            named.sort_by_key(|entry| entry.0);
            Object(named)
        });
        out.collect_seq(rows.enumerate())
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for NamedWeights<'a> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut read = Reading::default();
        Part::Points(&mut read).deserialize(input)?;
        Ok(Self { joints: read.joints.into_iter().collect(), weights: Cow::Owned(read.weights) })
    }
}

#[derive(Default)]
struct Reading<'de> {
    joints: IndexSet<Cow<'de, str>, FxBuildHasher>,
    weights: Weights,
    entries: Vec<Entry>,
}

/// The three levels of the list, from the outside in.
enum Part<'r, 'de> {
    Points(&'r mut Reading<'de>),
    Point(&'r mut Reading<'de>),
    Weights(&'r mut Reading<'de>),
}

impl<'de> DeserializeSeed<'de> for Part<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Part<'_, 'de> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Points(_) => "a list of points",
            Self::Point(_) => "a point's number and its weights",
            Self::Weights(_) => "joints with their weights",
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        match self {
            Self::Points(read) => while list.next_element_seed(Part::Point(read))?.is_some() {},
            Self::Point(read) => {
                let due = read.weights.len();
                let lacking = || de::Error::custom(format!("point {due} lacks its weights"));
                let point: usize = list.next_element()?.ok_or_else(lacking)?;
                if point != due {
                    let cause = format!("it has weights for point {point} where {due} is due");
                    return Err(de::Error::custom(cause));
                }
                list.next_element_seed(Part::Weights(read))?.ok_or_else(lacking)?;
            }
            Self::Weights(_) => return Err(de::Error::invalid_type(de::Unexpected::Seq, &self)),
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self::Weights(read) = self else {
            return Err(de::Error::invalid_type(de::Unexpected::Map, &self));
        };
        // JSON has only `null` for a weight that is not finite.
        while let Some((Name(name), weight)) = map.next_entry::<_, Option<f64>>()? {
            let (joint, _) = read.joints.insert_full(name);
            if joint >= MAX_INFLUENCES {
                return Err(de::Error::custom(format!("over {MAX_INFLUENCES} joints have weight")));
            }
            read.entries.push((InfluenceIndex::new(joint), weight.unwrap_or(f64::NAN)));
        }
        read.entries.sort_by_key(|entry| entry.0);
        read.weights.push_row(read.entries.drain(..));
        Ok(())
    }
}
