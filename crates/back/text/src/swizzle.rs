//! `OpVectorShuffle` as swizzles.

use compact_str::CompactString;
use scoria_ir::{Module, Operand, Value};

/// The letters that name a vector's components.
pub const LANES: [&str; 4] = ["x", "y", "z", "w"];

/// Each run of lanes that a shuffle takes from one vector, with the letters for them.
pub fn runs(module: &Module, operands: &[Operand]) -> Vec<(Value, CompactString)> {
    let &[Operand::Value(first), Operand::Value(second), ref lanes @ ..] = operands else { return Vec::new() };
    let first_count = module.part_count(module[first].ty).unwrap_or(0);
    let mut runs: Vec<(Value, CompactString)> = Vec::new();
    for lane in lanes.iter().filter_map(|operand| operand.literal()) {
        let (source, lane) = match lane {
            // An undefined lane may be any.
            u32::MAX => (first, 0),
            _ if lane < first_count => (first, lane),
            _ => (second, lane - first_count),
        };
        let letter = LANES[lane as usize % LANES.len()];
        match runs.last_mut().filter(|(last, _)| *last == source) {
            Some((_, letters)) => letters.push_str(letter),
            None => runs.push((source, letter.into())),
        }
    }
    runs
}
