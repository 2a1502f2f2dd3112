//! Pairs of measurements, and their line in the table.

pub(crate) const HEADING: &str = "| Comparison | Jobs | Peer | Scoria | Ratio | Worst job |\n|---|---|---|---|---|---|";

#[derive(Default)]
pub(crate) struct Pairs {
    /// The peer's figure, then Scoria's.
    pub(crate) measured: Vec<(f64, f64)>,
    /// Jobs that the peer does and Scoria does not. Those that the peer refuses are left out.
    pub(crate) refused: usize,
}

impl Pairs {
    /// The figures are means over the jobs, and the ratio is that of their sums.
    pub(crate) fn line(&self, title: &str, unit: &str) -> String {
        let count = self.measured.len();
        let jobs = if self.refused == 0 { count.to_string() } else { format!("{count}, and {} REFUSED", self.refused) };
        if count == 0 {
            return format!("| {title} | {jobs} | | | | |");
        }
        let (peer, ours) = self.measured.iter().fold((0.0, 0.0), |sums, pair| (sums.0 + pair.0, sums.1 + pair.1));
        let worst = self.measured.iter().map(|(peer, ours)| peer / ours).fold(f64::INFINITY, f64::min);
        let mean = |sum: f64| format!("{:.3} {unit}", sum / count as f64);
        format!("| {title} | {jobs} | {} | {} | {:.1} | {worst:.1} |", mean(peer), mean(ours), peer / ours)
    }
}
