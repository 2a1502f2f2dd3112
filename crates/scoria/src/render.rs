//! A diagnostic as text, with excerpts of the source.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::{Diagnostic, Location, Severity};

/// How much of a line is shown on each side of a place. Generated shaders can have lines of megabytes.
const CONTEXT_BYTES: usize = 1000;

/// The first line of a place, with the part of it that the place covers.
struct Excerpt<'a> {
    location: &'a Location,
    line: &'a str,
    marked: Range<usize>,
}

impl<'a> Excerpt<'a> {
    fn of(location: &'a Location) -> Option<Self> {
        let (source, bytes) = location.excerpt.as_ref()?;
        let text = source.text();
        let start =
            text.floor_char_boundary(bytes.start.saturating_sub(CONTEXT_BYTES)).max(source.0.line_at(bytes.start).1);
        let after = &text[bytes.start..text.floor_char_boundary(bytes.start + CONTEXT_BYTES)];
        let end = bytes.start + after.find('\n').unwrap_or(after.len());
        Some(Self { location, line: &text[start..end], marked: bytes.start - start..bytes.end.min(end) - start })
    }

    fn snippet(&self) -> Snippet<'a, Annotation<'a>> {
        Snippet::source(self.line).line_start(self.location.line as usize).path(self.location.file.as_str())
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut title = level.primary_title(self.message.as_str());
        if let Some(vuid) = &self.vuid {
            title = title.id(vuid.as_str());
        }
        let mut group = Group::with_title(title);

        let mut labels: Vec<_> = self
            .labels
            .iter()
            .filter_map(|label| Some((Excerpt::of(&label.location)?, label.message.as_str())))
            .collect();
        if let Some(primary) = self.location.as_ref().and_then(Excerpt::of) {
            let beside: Vec<_> =
                labels.extract_if(.., |(excerpt, _)| std::ptr::eq(excerpt.line, primary.line)).collect();
            let own_label = beside.iter().position(|(excerpt, _)| excerpt.marked == primary.marked);
            let mark =
                AnnotationKind::Primary.span(primary.marked.clone()).label(own_label.map(|index| beside[index].1));
            let others = beside.into_iter().enumerate().filter(|&(index, _)| Some(index) != own_label);
            let others =
                others.map(|(_, (excerpt, message))| AnnotationKind::Context.span(excerpt.marked).label(message));
            group = group.element(primary.snippet().annotation(mark).annotations(others));
        } else if let Some(location) = &self.location {
            group = group.element(origin(location));
        }
        for (excerpt, message) in labels {
            group = group
                .element(excerpt.snippet().annotation(AnnotationKind::Context.span(excerpt.marked).label(message)));
        }
        group = group.elements(self.notes.iter().map(|note| Level::NOTE.message(note.as_str())));
        group = group.elements(self.help.iter().map(|help| Level::HELP.message(help.as_str())));

        let renderer = if f.alternate() { Renderer::styled() } else { Renderer::plain() };
        f.write_str(&renderer.render(&[group]))
    }
}

fn origin(location: &Location) -> Origin<'_> {
    let origin = Origin::path(location.file.as_str());
    match (location.line as usize, location.column as usize) {
        (0, _) => origin,
        (line, 0) => origin.line(line),
        (line, column) => origin.line(line).char_column(column),
    }
}
