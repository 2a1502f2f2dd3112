//! Patterns. Binding has no effects and its reads are masked, so it is done before the pattern is known to match.

use scoria_ir::Value;

use super::{Flow, Lowerer, Place, Spot, Val, compare};
use crate::tree::{Compared, Operator, Pattern};

/// Whether a pattern matches, unless it always does.
type Test = Option<Value>;

impl Lowerer {
    /// `let pattern;`
    pub(super) fn declare(&mut self, pattern: &Pattern) {
        match pattern {
            Pattern::Bind { variable, name, .. } => {
                let cell = self.new_cell(Some(name));
                self.frame.variables.insert(*variable, Spot::Cell(cell));
            }
            Pattern::Parts(parts) => parts.iter().for_each(|part| self.declare(part)),
            Pattern::Fields(fields) => fields.iter().for_each(|(_, part)| self.declare(part)),
            _ => {}
        }
    }

    pub(super) fn match_pattern(&mut self, pattern: &Pattern, spot: Spot) -> Flow<Test> {
        self.matches(pattern, spot, false)
    }

    /// Once a pattern has looked through a reference, its variables `borrow` what they name.
    fn matches(&mut self, pattern: &Pattern, spot: Spot, borrows: bool) -> Flow<Test> {
        match pattern {
            Pattern::Any | Pattern::Rest => Ok(None),
            Pattern::Bind { variable, name, is_reference, inner } => {
                let value = if borrows || *is_reference { self.borrow(spot.clone()) } else { self.read(spot.clone()) }?;
                let bound = self.variable_for(name, value)?;
                self.frame.variables.insert(*variable, bound);
                self.matches(inner, spot, borrows)
            }
            Pattern::Equal(constant) => self.compare_with(spot, Operator::Equal, Some(constant)),
            Pattern::Range { start, end, is_inclusive } => {
                let above = self.compare_with(spot.clone(), Operator::GreaterOrEqual, start.as_ref())?;
                let operator = if *is_inclusive { Operator::LessOrEqual } else { Operator::Less };
                let below = self.compare_with(spot, operator, end.as_ref())?;
                Ok(self.both(above, below))
            }
            Pattern::Deref(inner) => {
                let referent = self.follow(spot)?;
                self.matches(inner, referent, false)
            }
            Pattern::Or(cases) => {
                let tests = cases.iter().map(|case| self.matches(case, spot.clone(), borrows));
                let tests: Option<Vec<Value>> = tests.collect::<Flow<Vec<Test>>>()?.into_iter().collect();
                Ok(tests.and_then(|tests| tests.into_iter().reduce(|a, b| self.compute([a, b], |[a, b]| a | b))))
            }
            Pattern::Fields(fields) => {
                let (whole, borrows) = self.look_through(spot, borrows)?;
                fields.iter().try_fold(None, |test, (name, part)| self.match_field(test, part, &whole, name, borrows))
            }
            Pattern::Parts(parts) => {
                let (whole, borrows) = self.look_through(spot, borrows)?;
                self.match_parts(parts, whole, borrows)
            }
        }
    }

    fn variable_for(&mut self, name: &'static str, value: Val) -> Flow<Spot> {
        if matches!(value, Val::Range(_) | Val::Items(_)) {
            return Ok(Spot::Held(value));
        }
        if let Val::Reference(place) = &value {
            self.name_shared(place, name);
        }
        let cell = self.new_cell(Some(name));
        self.fill_cell(cell, value).map(|()| Spot::Cell(cell))
    }

    fn look_through(&mut self, spot: Spot, borrows: bool) -> Flow<(Spot, bool)> {
        Ok(match self.open_cell(spot)? {
            Spot::Held(Val::Reference(place)) => (Spot::Memory(place), true),
            spot => (spot, borrows),
        })
    }

    fn compare_with(&mut self, spot: Spot, operator: Operator, constant: Option<&Compared>) -> Flow<Test> {
        let Some(constant) = constant else { return Ok(None) };
        let value = self.read(spot)?;
        let (value, ty) = self.data(value)?;
        let scalar = self.scalar_of(value);
        let constant = match *constant {
            Compared::Integer(number) => self.builder.const_scalar(scalar, number as u64),
            Compared::Float(number) => self.builder.const_float(scalar, number),
            Compared::Constant(ref constant) => self.plain(constant)?,
        };
        Ok(Some(self.compare_parts(operator, value, constant, &ty)))
    }

    fn match_field(&mut self, so_far: Test, pattern: &Pattern, whole: &Spot, name: &str, borrows: bool) -> Flow<Test> {
        let part = self.field(whole.clone(), name)?;
        let test = self.matches(pattern, part, borrows)?;
        Ok(self.both(so_far, test))
    }

    fn match_parts(&mut self, parts: &[Pattern], whole: Spot, borrows: bool) -> Flow<Test> {
        let count = match &whole {
            Spot::Memory(Place { ty, .. }) | Spot::Held(Val::Data(_, ty)) if ty.is_sequence() => {
                let sequence = self.memory(whole)?;
                return self.match_elements(parts, &sequence, borrows);
            }
            Spot::Memory(Place { ty, .. }) | Spot::Held(Val::Data(_, ty)) => ty.count().unwrap_or(0),
            Spot::Held(Val::Tuple(values)) => values.len(),
            Spot::Cell(cell) => self.cell_parts(*cell).len(),
            Spot::Held(_) => 0,
        };
        let rest = parts.iter().position(is_rest).unwrap_or(parts.len());
        parts.iter().enumerate().filter(|&(at, _)| at != rest).try_fold(None, |test, (at, part)| {
            let position = if at < rest { at } else { count - (parts.len() - at) };
            self.match_field(test, part, &whole, &position.to_string(), borrows)
        })
    }

    fn match_elements(&mut self, parts: &[Pattern], sequence: &Place, borrows: bool) -> Flow<Test> {
        let (rest, length) = (parts.iter().position(is_rest), self.length(sequence));
        let needed = (parts.len() - usize::from(rest.is_some())) as f64;
        let operator = if rest.is_some() { Operator::GreaterOrEqual } else { Operator::Equal };
        let fits = Some(self.compute([length], |[length]| compare(operator, length, length.like(needed))));
        let mut test = fits;
        for (at, part) in parts.iter().enumerate() {
            let index = match rest.is_some_and(|rest| at > rest) {
                true => self.compute([length], |[length]| length - (parts.len() - at) as f64),
                false => self.builder.const_u32(at as u32),
            };
            let place = match (Some(at) == rest, part) {
                (false, _) => self.element(sequence.clone(), index, fits),
                (true, Pattern::Rest) => continue,
                (true, Pattern::Bind { is_reference: false, .. }) if !borrows => {
                    return self.refuse("kernels cannot copy the rest of an array: match on a reference to it");
                }
                (true, _) => {
                    let count = self.compute([length], |[length]| length - needed);
                    self.window(sequence.clone(), index, count, fits)
                }
            };
            let matches = self.matches(part, Spot::Memory(place), borrows)?;
            test = self.both(test, matches);
        }
        Ok(test)
    }
}

fn is_rest(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Bind { inner, .. } => is_rest(inner),
        _ => matches!(pattern, Pattern::Rest),
    }
}
