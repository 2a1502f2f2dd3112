//! Choosing among overloads. Each language says what a conversion costs.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    None,
    Best(usize),
    /// Two candidates, neither better than the other.
    Ambiguous(usize, usize),
}

/// Finds the candidate that beats every other: no argument converts worse, and one converts better.
///
/// Each item of `costs` holds one viable candidate's costs, argument by argument.
pub fn choose<Costs: AsRef<[u8]>>(costs: &[Costs]) -> Choice {
    let beats = |a: usize, b: usize| {
        let orders = || costs[a].as_ref().iter().zip(costs[b].as_ref()).map(|(a, b)| a.cmp(b));
        orders().all(Ordering::is_le) && orders().any(Ordering::is_lt)
    };
    let Some(best) = (0..costs.len()).reduce(|best, next| if beats(next, best) { next } else { best }) else {
        return Choice::None;
    };
    match (0..costs.len()).find(|other| *other != best && !beats(best, *other)) {
        Some(rival) => Choice::Ambiguous(best, rival),
        None => Choice::Best(best),
    }
}

#[cfg(test)]
mod tests {
    use super::{Choice, choose};

    #[test]
    fn the_best_must_win_on_every_argument() {
        assert_eq!(choose::<[u8; 2]>(&[]), Choice::None);
        assert_eq!(choose(&[[1, 0], [0, 1], [0, 0]]), Choice::Best(2));
        assert_eq!(choose(&[[2, 0], [0, 1]]), Choice::Ambiguous(0, 1));
        assert_eq!(choose(&[[1, 1], [1, 1]]), Choice::Ambiguous(0, 1));
    }
}
