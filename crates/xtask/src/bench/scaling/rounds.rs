//! Timing one job at several sizes, on a machine whose speed drifts.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::bench::memory;

const LEAST_ROUNDS: usize = 3;
const MOST_ROUNDS: usize = 15;
/// No round starts after this, once there have been the least.
const PATIENCE: Duration = Duration::from_secs(8);
/// A best time is settled once the next best is within this factor of it.
const AGREEMENT: f64 = 1.03;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub bytes: f64,
}

/// Each size's best time, beside its peak. A round runs every size once, so that a slow spell
/// meets them all. `prepare` makes a round's inputs, and is not timed.
pub fn timed_in_rounds<Input>(
    peaks: Vec<f64>,
    prepare: impl Fn() -> Vec<Input>,
    run: impl Fn(Input) -> Result<()>,
) -> Result<Vec<Cost>> {
    let (started, mut times) = (Instant::now(), vec![Vec::new(); peaks.len()]);
    for round in 1..=MOST_ROUNDS {
        for ((input, times), &peak) in prepare().into_iter().zip(&mut times).zip(&peaks) {
            memory::warm(peak as usize)?;
            let start = Instant::now();
            run(input)?;
            times.push(start.elapsed().as_secs_f64());
            times.sort_by(f64::total_cmp);
        }
        let is_settled = || times.iter().all(|times| times[1] <= times[0] * AGREEMENT);
        if round >= LEAST_ROUNDS && (is_settled() || started.elapsed() > PATIENCE) {
            break;
        }
    }
    Ok(times.iter().zip(peaks).map(|(times, bytes)| Cost { seconds: times[0], bytes }).collect())
}
