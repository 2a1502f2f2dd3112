//! Reducing source text: whole statements first, level by level, and then the pieces of those that are left.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::remove_most;
use crate::tokens::{Token, after_unit, join, split, statements};

/// The longest run of neighbouring tokens or groups that is tried for removal, apart from whole clauses.
const MAX_RUN: usize = 4;

/// The smallest text that can be found on which `still_fails` holds. It is taken to hold on `text`.
pub fn reduce_source(text: &str, still_fails: &mut dyn FnMut(&str) -> bool) -> String {
    let mut reducer =
        Reducer { tokens: split(text), best: text.to_owned(), refused: FxHashSet::default(), still_fails };
    let comments = (0..reducer.tokens.len()).filter(|&index| reducer.tokens[index].is_comment());
    reducer.remove_most(comments.map(|index| index..index + 1).collect());
    loop {
        let before = reducer.best.clone();
        // The edits that can take the most away for the fewest tests come first.
        while reducer.remove_most(reducer.statements_at(0)) | reducer.shorten_a_call() {}
        while reducer.remove_statements() {}
        reducer.trim();
        if reducer.best == before {
            return before;
        }
    }
}

struct Reducer<'a> {
    tokens: Vec<Token<'a>>,
    best: String,
    /// The hashes of the candidates that did not fail.
    refused: FxHashSet<u64>,
    still_fails: &'a mut dyn FnMut(&str) -> bool,
}

impl Reducer<'_> {
    fn try_without(&mut self, ranges: &[Range<usize>]) -> bool {
        let mut present = vec![true; self.tokens.len()];
        ranges.iter().for_each(|range| present[range.clone()].fill(false));
        let text = join(self.tokens.iter().copied().zip(present));
        let hash = FxBuildHasher.hash_one(&text);
        if self.refused.contains(&hash) || !(self.still_fails)(&text) {
            self.refused.insert(hash);
            return false;
        }
        self.best = text;
        true
    }

    /// Takes tokens out, and passes their line breaks on as [`join`] does.
    fn commit(&mut self, ranges: &[Range<usize>]) {
        let mut present = vec![true; self.tokens.len()];
        ranges.iter().for_each(|range| present[range.clone()].fill(false));
        let (mut present, mut line_break) = (present.into_iter(), None);
        self.tokens.retain_mut(|token| {
            line_break = Some(token.space).filter(|space| space.contains('\n')).or(line_break);
            let stays = present.next() == Some(true);
            if stays {
                token.space = line_break.take().unwrap_or(token.space);
            }
            stays
        });
    }

    fn remove_most(&mut self, ranges: Vec<Range<usize>>) -> bool {
        let gone = remove_most(ranges, |gone| self.try_without(gone));
        self.commit(&gone);
        !gone.is_empty()
    }

    /// One sweep from the outermost level in. Says whether anything went.
    fn remove_statements(&mut self) -> bool {
        let mut any = false;
        for depth in 0.. {
            let ranges = self.statements_at(depth);
            if ranges.is_empty() {
                break;
            }
            any |= self.remove_most(ranges);
        }
        any
    }

    fn statements_at(&self, depth: usize) -> Vec<Range<usize>> {
        let mut level = statements(&self.tokens, 0..self.tokens.len());
        for _ in 0..depth {
            let mut inner = Vec::new();
            for Range { start: mut at, end } in level {
                while let Some(after) = after_unit(&self.tokens[..end], at) {
                    if self.tokens[at].text == "{" {
                        inner.extend(statements(&self.tokens, at + 1..after - 1));
                    }
                    at = after;
                }
            }
            level = inner;
        }
        level
    }

    /// Makes one call go to an earlier function, which cuts out the chain of calls that led there.
    fn shorten_a_call(&mut self) -> bool {
        let text_at = |index: usize| self.tokens.get(index).map_or("", |token| token.text);
        let is_definition = |&at: &usize| after_unit(&self.tokens, at + 1).is_some_and(|end| text_at(end) == "{");
        let named = (0..self.tokens.len()).filter(|&at| self.tokens[at].is_word() && text_at(at + 1) == "(");
        let (mut definitions, calls): (Vec<usize>, Vec<usize>) = named.partition(is_definition);
        let declarations = self.statements_at(0);
        // `if (…) {` looks the same, but comes after the first brace of its declaration.
        definitions.retain(|&at| {
            let start = declarations[declarations.partition_point(|range| range.end <= at)].start;
            !self.tokens[start..at].iter().any(|token| token.text == "{")
        });
        let functions: Vec<&str> = definitions.iter().map(|&at| self.tokens[at].text).collect();
        for at in calls.into_iter().rev() {
            let callee = self.tokens[at].text;
            for &earlier in &functions[..functions.iter().position(|&name| name == callee).unwrap_or(0)] {
                self.tokens[at].text = earlier;
                if self.try_without(&[]) {
                    return true;
                }
            }
            self.tokens[at].text = callee;
        }
        false
    }

    /// Tries the edits that start at each token. They change nothing before it, so the sweep can go on.
    fn trim(&mut self) {
        for start in (0..self.tokens.len()).rev() {
            while let Some(edit) = self.edits_from(start).into_iter().find(|edit| self.try_without(edit)) {
                self.commit(&edit);
            }
            self.try_constant(start);
        }
    }

    /// Ranges to remove together, larger edits first.
    fn edits_from(&self, start: usize) -> Vec<[Range<usize>; 2]> {
        // The ends of the units from here to the end of the statement or the group.
        let mut ends = Vec::new();
        let mut at = start;
        while let Some(end) = after_unit(&self.tokens, at).filter(|_| self.tokens[at].text != ";") {
            ends.push(end);
            if self.tokens[std::mem::replace(&mut at, end)].text == "{" {
                break;
            }
        }
        let until_comma = ends.iter().find(|&&end| self.tokens.get(end).is_some_and(|next| next.text == ","));
        let runs = ends.last().into_iter().chain(until_comma).chain(ends.iter().take(MAX_RUN).rev());
        let mut edits: Vec<_> = runs.map(|&end| [start..end, end..end]).collect();

        // A group, with whatever introduces it, gives way to all of its contents or to one argument.
        let starts = std::iter::once(start).chain(ends.iter().copied());
        for (open, &end) in starts.zip(&ends).take(MAX_RUN).filter(|&(open, &end)| end > open + 1) {
            edits.push([start..open + 1, end - 1..end]);
            let mut first = open + 1;
            let units = std::iter::successors(Some(first), |&at| after_unit(&self.tokens, at));
            for at in units.filter(|&at| self.tokens[open].text == "(" && matches!(self.tokens[at].text, "," | ")")) {
                edits.push([start..first, at..end]);
                first = at + 1;
            }
        }
        edits
    }

    /// Puts a number in place of a name or a call, which frees whatever defines it.
    fn try_constant(&mut self, at: usize) {
        let Some(&name) =
            self.tokens.get(at).filter(|token| token.text.starts_with(|first: char| first.is_alphabetic()))
        else {
            return;
        };
        let has_arguments = self.tokens.get(at + 1).is_some_and(|next| matches!(next.text, "(" | "["));
        let end = after_unit(&self.tokens, at + 1).filter(|_| has_arguments).unwrap_or(at + 1);
        let edit = [at + 1..end, end..end];
        for constant in ["1", "1.0", "true"].into_iter().filter(|_| name.text != "true") {
            self.tokens[at].text = constant;
            if self.try_without(&edit) {
                return self.commit(&edit);
            }
        }
        self.tokens[at] = name;
    }
}
