//! The best few of some candidates, with positive shares that sum to 1.
//!
//! For a Gram matrix A, the shares v on one subset that minimise vᵀAv are A⁻¹1 / gain, where
//! gain = 1ᵀA⁻¹1 and the minimum is 1 / gain. A subset whose shares are not all positive can be
//! passed over, since its constrained optimum lies on a smaller one. Subsets are walked depth
//! first, so each extends its parent's LDLᵀ factors by one row.

/// The search chooses this many places freely. Any before them go to the first candidates, which
/// keeps the number of subsets the same at any cap.
pub(super) const OPEN_SLOTS: usize = 4;
/// A subset must beat the best so far by more than rounding could.
const MARGIN: f64 = 1.0 + 1e-12;
/// A candidate adds nothing new when no more than this share of its square is left.
const DEPENDENT: f64 = 1e-12;

pub(super) struct Problem<'a> {
    /// Square, with a row for each candidate.
    pub gram: &'a [f64],
    /// How many slots each candidate takes.
    pub sizes: &'a [usize],
    pub slots: usize,
    /// The smallest share for each slot that a candidate takes.
    pub least_share: f64,
    /// The value of vᵀAv to get under.
    pub to_beat: f64,
}

/// What is left of a candidate once those chosen so far are accounted for.
#[derive(Clone, Copy, Default)]
struct Residual {
    square: f64,
    target: f64,
}

#[derive(Clone, Copy, Default)]
struct Choice {
    candidate: usize,
    pivot: f64,
    step: f64,
}

/// Working space that one thread reuses from row to row.
#[derive(Default)]
pub(super) struct Search {
    /// These two have a row for each depth, and a column for each candidate.
    residuals: Vec<Residual>,
    factors: Vec<f64>,
    path: Vec<Choice>,
    trial: Vec<(usize, f64)>,
    best: Vec<(usize, f64)>,
    best_gain: f64,
}

impl Search {
    /// The chosen candidates and their shares. Empty if no subset gets under `to_beat`.
    pub(super) fn run(&mut self, problem: &Problem) -> &[(usize, f64)] {
        let count = problem.sizes.len();
        self.residuals.resize(count * (problem.slots + 1), Residual::default());
        self.factors.resize(count * problem.slots, 0.0);
        self.path.resize(problem.slots, Choice::default());
        for (candidate, residual) in self.residuals[..count].iter_mut().enumerate() {
            *residual = Residual { square: problem.gram[candidate * (count + 1)], target: 1.0 };
        }
        self.best.clear();
        self.best_gain = MARGIN / problem.to_beat;
        self.extend(problem, 0, 0, problem.slots, 0.0);
        &self.best
    }

    fn extend(&mut self, problem: &Problem, depth: usize, first: usize, slots: usize, gain: f64) {
        let count = problem.sizes.len();
        let end = if slots > OPEN_SLOTS { first + 1 } else { count };
        for candidate in first..end {
            let Residual { square, target } = self.residuals[depth * count + candidate];
            let Some(slots) = slots.checked_sub(problem.sizes[candidate]) else { continue };
            let is_better = target * target > (self.best_gain - gain) * square;
            let can_grow = slots > 0 && candidate + 1 < count;
            if !(is_better || can_grow)
                || square <= DEPENDENT * problem.gram[candidate * (count + 1)]
            {
                continue;
            }
            let step = target / square;
            self.path[depth] = Choice { candidate, pivot: square, step };
            if is_better {
                self.keep_if_positive(problem, depth, gain + target * step);
            }
            if can_grow {
                self.eliminate(problem, depth);
                self.extend(problem, depth + 1, candidate + 1, slots, gain + target * step);
            }
        }
    }

    /// Takes the choice at `depth` out of every later candidate.
    #[inline]
    fn eliminate(&mut self, problem: &Problem, depth: usize) {
        let count = problem.sizes.len();
        let Choice { candidate, pivot, step } = self.path[depth];
        let inverse = 1.0 / pivot;
        for later in candidate + 1..count {
            let mut shared = problem.gram[candidate * count + later];
            for (above, choice) in self.path[..depth].iter().enumerate() {
                let factor = |column| self.factors[above * count + column];
                shared -= factor(candidate) * choice.pivot * factor(later);
            }
            let factor = shared * inverse;
            let Residual { square, target } = self.residuals[depth * count + later];
            self.factors[depth * count + later] = factor;
            self.residuals[(depth + 1) * count + later] =
                Residual { square: square - shared * factor, target: target - shared * step };
        }
    }

    fn keep_if_positive(&mut self, problem: &Problem, depth: usize, gain: f64) {
        let count = problem.sizes.len();
        self.trial.clear();
        for (level, &Choice { candidate, step, .. }) in self.path[..=depth].iter().enumerate().rev()
        {
            let below =
                self.trial.iter().map(|&(it, share)| self.factors[level * count + it] * share);
            let share = step / gain - below.sum::<f64>();
            if share < problem.least_share * problem.sizes[candidate] as f64 {
                return;
            }
            self.trial.push((candidate, share));
        }
        std::mem::swap(&mut self.best, &mut self.trial);
        self.best_gain = gain * MARGIN;
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::*;

    #[test]
    fn the_search_agrees_with_solving_every_subset() {
        let mut random = fastrand::Rng::with_seed(11);
        let mut search = Search::default();
        for _ in 0..60 {
            let (count, slots) = (random.usize(2..8), random.usize(1..=OPEN_SLOTS));
            let offsets = DMatrix::from_fn(9, count, |_, _| random.f64() - 0.4);
            let gram = offsets.transpose() * offsets;
            let sizes: Vec<usize> = (0..count).map(|at| 1 + usize::from(at == 2)).collect();
            let solved = (1..1_usize << count).filter_map(|mask| {
                let subset: Vec<usize> = (0..count).filter(|at| mask >> at & 1 == 1).collect();
                let inverse = gram.select_rows(&subset).select_columns(&subset).try_inverse()?;
                let fits = subset.iter().map(|&at| sizes[at]).sum::<usize>() <= slots;
                (fits && inverse.column_sum().min() > 0.0).then(|| 1.0 / inverse.sum())
            });
            let least = solved.fold(f64::INFINITY, f64::min);

            let problem = Problem {
                gram: gram.as_slice(),
                sizes: &sizes,
                slots,
                least_share: 0.0,
                to_beat: 1e9,
            };
            let mut shares = DVector::zeros(count);
            search.run(&problem).iter().for_each(|&(at, share)| shares[at] = share);
            approx::assert_relative_eq!(shares.sum(), 1.0, epsilon = 1e-9);
            approx::assert_relative_eq!(shares.dot(&(&gram * &shares)), least, epsilon = 1e-9);
            assert!(search.run(&Problem { to_beat: least * 0.999, ..problem }).is_empty());
        }
    }
}
