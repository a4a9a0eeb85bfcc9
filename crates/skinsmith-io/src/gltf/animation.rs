//! Samples a file's animations.

use nalgebra::SVector;
use skinsmith_core::{Pose, Poses};

use super::accessor::{Elements, damaged};
use super::nodes::{self, Local};
use super::schema::{Animation, Interpolation, Property, Sampler};
use super::source::Source;
use super::{CENTIMETRES_PER_METRE, item};
use crate::Problem;
use crate::exported::{Joints, Take, Tree, in_centimetres, sample};

/// glTF has times but no frames.
const SAMPLES_PER_SECOND: f64 = 30.0;

pub(super) fn poses(
    source: &Source,
    tree: &Tree,
    joints: &Joints,
    limit: usize,
) -> Result<Option<Poses>, Problem> {
    source.restart_count();
    let (mut clips, mut takes) = (Vec::new(), Vec::new());
    for (index, animation) in source.root.animations.iter().enumerate() {
        let channels = channels(source, animation, joints)?;
        let ranges = channels.iter().map(|channel| channel.times.range());
        if let Some((start, end)) = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) {
            let name = animation.name.clone().filter(|name| !name.is_empty());
            clips.push((name.unwrap_or_else(|| format!("animation {index}")), channels));
            takes.push(Take::between(start, end, SAMPLES_PER_SECOND));
        }
    }
    let rest = nodes::rest_locals(&source.root);
    let pose = |(clip, channels): &(String, Vec<Channel<'_>>), frame: f64| {
        let time = frame / SAMPLES_PER_SECOND;
        let mut locals = rest.clone();
        channels.iter().for_each(|channel| channel.apply(time, &mut locals[channel.node]));
        let all = nodes::worlds(tree, &locals);
        let name = format!("{clip}, {time:.2} s");
        let world = |&node: &usize| in_centimetres(all[node], CENTIMETRES_PER_METRE, &name);
        Ok(Pose { worlds: joints.nodes.iter().map(world).collect::<Result<_, _>>()?, name })
    };
    sample(&takes, limit, |take, frames| frames.iter().map(|&at| pose(&clips[take], at)).collect())
}

struct Channel<'a> {
    node: usize,
    times: Times<'a>,
    values: Values<'a>,
}

enum Values<'a> {
    Translation(Elements<'a, 3>),
    Rotation(Elements<'a, 4>),
    Scale(Elements<'a, 3>),
}

/// At least one key, in order.
struct Times<'a> {
    seconds: Elements<'a, 1>,
    interpolation: Interpolation,
}

/// The channels that move the skeleton.
fn channels<'a>(
    source: &'a Source,
    animation: &Animation,
    joints: &Joints,
) -> Result<Vec<Channel<'a>>, Problem> {
    let mut channels = Vec::new();
    for channel in &animation.channels {
        let Some(node) = channel.target.node else { continue };
        if channel.target.path == Property::Other || !*item(&joints.moves_skeleton, node, "node")? {
            continue;
        }
        let sampler = item(&animation.samplers, channel.sampler, "sampler")?;
        let times = Times::new(source, sampler)?;
        let values = match channel.target.path {
            Property::Rotation => Values::Rotation(times.values(source, sampler.output)?),
            Property::Scale => Values::Scale(times.values(source, sampler.output)?),
            _ => Values::Translation(times.values(source, sampler.output)?),
        };
        channels.push(Channel { node, times, values });
    }
    Ok(channels)
}

impl Channel<'_> {
    fn apply(&self, time: f64, local: &mut Local) {
        local.matrix = None;
        match &self.values {
            Values::Translation(values) => local.translation = self.times.blend(values, time),
            Values::Scale(values) => local.scale = self.times.blend(values, time),
            Values::Rotation(values) if self.times.interpolation == Interpolation::Linear => {
                let (before, after, along) = self.times.locate(time);
                let [from, to] = [before, after].map(|key| nodes::rotation(values.get(key)));
                local.rotation = from.try_slerp(&to, along, f64::EPSILON).unwrap_or(from);
            }
            Values::Rotation(values) => {
                local.rotation = nodes::rotation(self.times.blend(values, time).into());
            }
        }
    }
}

impl<'a> Times<'a> {
    fn new(source: &'a Source, sampler: &Sampler) -> Result<Self, Problem> {
        let seconds = Elements::new(source, sampler.input)?;
        let in_order = seconds.iter().all(|[time]| time.is_finite()) && seconds.iter().is_sorted();
        if seconds.count == 0 || !in_order {
            return Err(damaged(sampler.input, "is not a list of times in order"));
        }
        Ok(Self { seconds, interpolation: sampler.interpolation })
    }

    fn values<const N: usize>(
        &self,
        source: &'a Source,
        accessor: usize,
    ) -> Result<Elements<'a, N>, Problem> {
        let values = Elements::new(source, accessor)?;
        let per_key = if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        if values.count < per_key * self.seconds.count {
            return Err(damaged(accessor, "has fewer values than its animation has keys"));
        }
        Ok(values)
    }

    fn at(&self, key: usize) -> f64 {
        self.seconds.get(key)[0]
    }

    fn range(&self) -> (f64, f64) {
        (self.at(0), self.at(self.seconds.count - 1))
    }

    /// The keys on either side of a time, and how far it is from the first to the second.
    fn locate(&self, time: f64) -> (usize, usize, f64) {
        // Keys are in single precision, so a sample meant to fall on one has to be too.
        let time = f64::from(time as f32);
        let (mut before, mut beyond) = (0, self.seconds.count);
        while beyond - before > 1 {
            let middle = before.midpoint(beyond);
            *(if self.at(middle) <= time { &mut before } else { &mut beyond }) = middle;
        }
        if beyond == self.seconds.count || time <= self.at(before) {
            return (before, before, 0.0);
        }
        (before, beyond, (time - self.at(before)) / (self.at(beyond) - self.at(before)))
    }

    fn blend<const N: usize>(&self, values: &Elements<'_, N>, time: f64) -> SVector<f64, N> {
        let value = |at: usize| SVector::from(values.get(at));
        let (before, after, t) = self.locate(time);
        match self.interpolation {
            Interpolation::Step => value(before),
            Interpolation::Linear => value(before).lerp(&value(after), t),
            // Hermite. Each key is a tangent in, a value and a tangent out.
            Interpolation::CubicSpline => {
                let duration = self.at(after) - self.at(before);
                let eased = t * t * (3.0 - 2.0 * t);
                value(3 * before + 1).lerp(&value(3 * after + 1), eased)
                    + value(3 * before + 2) * (duration * t * (t - 1.0) * (t - 1.0))
                    + value(3 * after) * (duration * t * t * (t - 1.0))
            }
        }
    }
}
