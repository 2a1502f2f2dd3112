//! The warnings that `scoria check` adds to the compiler's.

use scoria::{Diagnostic, Location, Module, Severity, Source};
use scoria_opt::Pass;

/// What the analysis of uniformity needs. None of it removes code.
const PREPARATION: [Pass; 4] = [Pass::Inline, Pass::LocalizeGlobals, Pass::SplitAggregates, Pass::Promote];

/// A module that the reader does not take gets none.
pub(super) fn warnings(module: &Module, severity: Severity) -> Vec<Diagnostic> {
    let Ok(mut module) = scoria_spirv_reader::read(module.words()) else { return Vec::new() };
    let mut found = scoria_lint::unset_reads(&module);
    scoria_opt::prepare(&mut module, &PREPARATION);
    found.extend(scoria_lint::divergent_operations(&module));
    let diagnostic = |warning: scoria_lint::Warning| {
        let mut diagnostic = Diagnostic::new(severity, warning.message);
        diagnostic.location = warning.location.and_then(|location| place(&module, location));
        let cause = warning.cause.and_then(|(remark, location)| Some((remark, place(&module, location)?)));
        diagnostic.notes.extend(cause.map(|(remark, at)| format!("{}:{}: {remark}", at.file, at.line)));
        diagnostic
    };
    found.into_iter().map(diagnostic).collect()
}

/// With an excerpt, if the module has the file's text and no `#line` renumbers it.
fn place(module: &scoria_ir::Module, location: scoria_ir::Location) -> Option<Location> {
    let at = module[location];
    let name = &module[at.file?];
    let text = module.sources.iter().find(|source| source.file == at.file).and_then(|source| source.text.as_deref());
    let excerpt = text.filter(|text| !text.contains("#line")).and_then(|text| {
        let mut lines = text.split_inclusive('\n');
        let start: usize = lines.by_ref().take(at.line.checked_sub(1)? as usize).map(str::len).sum();
        let line = lines.next()?;
        let range = start + line.len() - line.trim_start().len()..start + line.trim_end().len();
        Some(Location::in_source(&Source::new(name, text), range))
    });
    Some(excerpt.unwrap_or_else(|| Location::new(name, at.line, at.column)))
}
