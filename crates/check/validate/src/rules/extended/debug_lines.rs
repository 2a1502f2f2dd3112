//! The lines and columns in debug information must be inside the source text that it carries.

use rustc_hash::FxHashMap;
use scoria_spirv::{DebugInfo, ExtSet, Op, string_bytes};

use super::debug_info::{self, Is, kind_of, pattern};
use crate::fault::{Check, Report};
use crate::index::{Module, Node};

pub(in crate::rules) fn check(module: &Module<'_>, report: &mut Report) {
    for set in [ExtSet::ShaderDebugInfo, ExtSet::OpenClDebugInfo].into_iter().filter(|&set| module.imports(set)) {
        check_set(module, set, report);
    }
}

fn check_set(module: &Module<'_>, set: ExtSet, report: &mut Report) {
    // For each `DebugSource` that has text, the length of each line.
    let (mut sources, mut current) = (FxHashMap::<u32, Vec<u32>>::default(), 0);
    for inst in module.globals() {
        let text = match kind_of(inst, set) {
            Some(DebugInfo::DebugSource) => {
                current = inst.index();
                inst.arg(3)
            }
            Some(DebugInfo::DebugSourceContinued) => inst.arg(2),
            _ => continue,
        };
        if text.op() == Op::String && text.word(0) != 0 {
            measure(text, sources.entry(current).or_insert_with(|| vec![0]));
        }
    }
    for inst in module.all() {
        if let Some(kind) = kind_of(inst, set) {
            report.note(position(inst, set, kind, &sources));
        }
    }
}

fn measure(text: Node<'_>, lines: &mut Vec<u32>) {
    for byte in string_bytes(text.words()) {
        match lines.last_mut() {
            Some(length) if byte != b'\n' => *length += 1,
            _ => lines.push(0),
        }
    }
}

fn position(inst: Node<'_>, set: ExtSet, kind: DebugInfo, sources: &FxHashMap<u32, Vec<u32>>) -> Check {
    let operands = pattern(kind, set).0;
    let Some(at) = operands.windows(3).position(|run| run == [Is::Source, Is::Number, Is::Number]) else {
        return Ok(());
    };
    let number = |after_source: usize| debug_info::number(inst, 2 + at + after_source, set).unwrap_or(0);
    let (start, end) = if kind == DebugInfo::DebugLine {
        let (start, end) = ((number(1), number(3)), (number(2), number(4)));
        require!(inst, start.0 > 0, "lines count from 1");
        require!(
            inst,
            start <= end,
            "the range ends at {}:{}, before it starts at {}:{}",
            end.0,
            end.1,
            start.0,
            start.1
        );
        (start, end)
    } else {
        ((number(1), number(2)), (0, 0))
    };
    let Some(lines) = sources.get(&inst.arg(2 + at).index()) else { return Ok(()) };
    for (line, column) in [start, end].into_iter().filter(|&(line, _)| line > 0) {
        let Some(&length) = lines.get(line as usize - 1) else {
            fail!(inst, "line {line} is past the {} lines of the source text", lines.len())
        };
        require!(inst, column <= length + 1, "column {column} is past the end of line {line}, which is {length} long");
    }
    Ok(())
}
