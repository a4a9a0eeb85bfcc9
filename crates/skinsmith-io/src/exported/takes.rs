//! Chooses the frames at which a file's animation is sampled.

use skinsmith_core::{Pose, Poses};

use crate::Problem;

/// A run of whole frames.
pub(crate) struct Take {
    first_frame: f64,
    frames: usize,
}

impl Take {
    /// The whole frames between two times in seconds. There is always at least one.
    pub(crate) fn between(start: f64, end: f64, frames_per_second: f64) -> Self {
        const MAX_FRAMES: f64 = 1e9;
        let first_frame = (start * frames_per_second).round();
        let steps = ((end * frames_per_second).round() - first_frame).clamp(0.0, MAX_FRAMES);
        Self { first_frame, frames: steps as usize + 1 }
    }

    /// `count` frames, evenly spread with both ends included. A lone one is the middle frame.
    fn spread(&self, count: usize) -> Vec<f64> {
        let along = |step: usize| if count == 1 { 0.5 } else { step as f64 / (count - 1) as f64 };
        let last = (self.frames - 1) as f64;
        (0..count).map(|step| self.first_frame + (along(step) * last).round()).collect()
    }
}

/// At most `limit` poses. `poses_at` is given a position in `takes` and the frames wanted of it.
pub(crate) fn sample(
    takes: &[Take],
    limit: usize,
    mut poses_at: impl FnMut(usize, &[f64]) -> Result<Vec<Pose>, Problem>,
) -> Result<Option<Poses>, Problem> {
    let mut poses = Vec::new();
    for (index, count) in shares(takes, limit).into_iter().enumerate() {
        if count > 0 {
            poses.extend(poses_at(index, &takes[index].spread(count))?);
        }
    }
    let source = match takes.len() {
        1 => "the file's animation".to_owned(),
        count if count > limit => format!("the first {limit} of the file's {count} takes"),
        count => format!("the file's {count} takes"),
    };
    Ok((!poses.is_empty()).then_some(Poses { source, poses }))
}

/// Every take gets one pose, however short it is, and the rest go by length.
fn shares(takes: &[Take], limit: usize) -> Vec<usize> {
    let mut frames_left: u128 = takes.iter().map(|take| take.frames as u128 - 1).sum();
    let mut poses_left = (limit.saturating_sub(takes.len()) as u128).min(frames_left);
    let share = |(index, take): (usize, &Take)| {
        let frames = take.frames as u128 - 1;
        let extra = (poses_left * frames).checked_div(frames_left).unwrap_or(0);
        frames_left -= frames;
        poses_left -= extra;
        usize::from(index < limit) + extra as usize
    };
    takes.iter().enumerate().map(share).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_take_is_sampled_and_no_frame_twice() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..500 {
            let takes: Vec<Take> = (0..random.usize(1..6))
                .map(|_| Take::between(1.0, 1.0 + random.f64().powi(3) * 9.0, 24.0))
                .collect();
            let limit = random.usize(takes.len()..300);
            let shares = shares(&takes, limit);
            let frames: usize = takes.iter().map(|take| take.frames).sum();
            assert_eq!(shares.iter().sum::<usize>(), limit.min(frames));
            for (take, count) in takes.iter().zip(shares) {
                let chosen = take.spread(count);
                assert!(chosen[0] >= 24.0 && chosen.is_sorted_by(|a, b| a < b));
            }
        }
    }
}
