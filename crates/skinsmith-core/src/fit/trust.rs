//! How far to follow the animation.
//!
//! A fit to a clip alone is best on that clip, and can be much worse than the plain prune in a pose
//! that the clip never shows. A fit to free turns of the joints is the other way round. Trust is the
//! weight of the first against the second. The fit takes as much as it can while the character, as a
//! whole, stays ahead of the plain prune under free turns.

use rayon::prelude::*;

use super::SkinFit;
use super::row::RowFitter;
use super::separation::Motion;
use crate::Pose;

/// Of the lead that a fit with no animation has over the plain prune, the share that may be given
/// up. The rest makes up for a fit's being a little rougher at the same RMS error.
const LEAD_TO_SPEND: f64 = 0.8;
/// The trust on open borders. They may meet a mesh that is fitted in another run, so it can't
/// depend on the rest of the character. It is on the careful side for a typical clip.
pub(super) const ON_BORDERS: f64 = 10.0;
/// The trust that any animation gets, even where the plain prune leaves no lead to spend.
const LEAST: f64 = 3.0;
/// The levels that are tried: none, the least, and then each this many times the last.
const LEVELS: usize = 16;
const LEVEL_RATIO: f64 = 1.5;
/// About how many rows decide for all.
const SAMPLE: usize = 2048;

fn level(number: usize) -> f64 {
    if number == 0 { 0.0 } else { LEAST * LEVEL_RATIO.powi(number as i32 - 1) }
}

/// The trust for every point that is not on a border.
pub(super) fn choose(skins: &[SkinFit], animation: &[Pose]) -> f64 {
    if animation.is_empty() {
        return 0.0;
    }
    let stride = skins.iter().map(|skin| skin.rows.len()).sum::<usize>().div_ceil(SAMPLE).max(1);
    let leads_in = |skin: &SkinFit| -> Vec<[f64; LEVELS]> {
        let motion = Motion::new(skin.request.skin, skin.request.rig, animation);
        let lead = |fitter: &mut RowFitter, &(point, plain): &_| {
            fitter.start(point, plain);
            let plain_error = fitter.jointed_error();
            std::array::from_fn(|number| {
                let is_fixed = number > 0 && skin.is_on_border(point);
                fitter.solve(if is_fixed { ON_BORDERS } else { level(number) });
                plain_error - fitter.jointed_error()
            })
        };
        // One row at random from each stride, since a mesh's numbering has periods of its own.
        let pick = |(number, rows): (usize, &[_])| {
            rows[(number.wrapping_mul(0x9e37_79b9) >> 16 & 0xffff) % rows.len()]
        };
        let sample: Vec<_> = skin.rows.chunks(stride).enumerate().map(pick).collect();
        sample
            .par_iter()
            .with_min_len(128)
            .map_init(|| RowFitter::new(skin, &motion), lead)
            .collect()
    };
    let rows: Vec<_> = skins.par_iter().flat_map_iter(leads_in).collect();
    let lead = |number: usize| rows.iter().map(|row| row[number]).sum::<f64>();
    let least = lead(0) * (1.0 - LEAD_TO_SPEND);
    (1..LEVELS).take_while(|&number| lead(number) >= least).last().map_or(LEAST, level)
}
