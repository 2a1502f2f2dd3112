//! Spelling suggestions.

/// Longer words get no suggestion, which bounds the cost.
const MAX_LENGTH: usize = 100;

/// The first candidate among those nearest to `word`, if any is near enough to be what the user meant.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > MAX_LENGTH {
        return None;
    }
    let allowed = (word.len() / 3).min(4);
    candidates
        .into_iter()
        .filter(|&candidate| candidate != word && candidate.len().abs_diff(word.len()) <= allowed)
        .map(|candidate| (distance(word.as_bytes(), candidate.as_bytes()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// The insertions, deletions, substitutions and swaps of neighbours that turn `a` into `b`, ignoring case.
fn distance(a: &[u8], b: &[u8]) -> usize {
    let same = |i: usize, j: usize| a[i].eq_ignore_ascii_case(&b[j]);
    let mut previous: Vec<usize> = (0..=b.len()).collect();
    let (mut before_previous, mut row) = (previous.clone(), previous.clone());
    for i in 0..a.len() {
        row[0] = i + 1;
        for j in 0..b.len() {
            row[j + 1] = (previous[j] + usize::from(!same(i, j))).min(previous[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j) {
                row[j + 1] = row[j + 1].min(before_previous[j - 1] + 1);
            }
        }
        (before_previous, previous, row) = (previous, row, before_previous);
    }
    previous[b.len()]
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn suggests_only_what_is_near() {
        let names = ["normalize", "length", "x", "UV"];
        assert_eq!(closest("normalise", names), Some("normalize"));
        assert_eq!(closest("lenght", names), Some("length"));
        assert_eq!(closest("uv", names), Some("UV"));
        assert_eq!(closest("y", names), None);
        assert_eq!(closest("length", names), None);
    }
}
