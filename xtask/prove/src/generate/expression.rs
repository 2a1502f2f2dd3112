//! Random expressions without side effects.

use super::program::{Generator, Variable};
use super::types::{Base, Ty};

/// Forms for each kind of result. `#` is an operand of the result's type, `@` a scalar of its base, `?` a
/// Boolean with as many lanes, `T` the type's name, and `I`, `U` and `F` operands of those bases.
#[rustfmt::skip]
const INTEGER: &[&str] = &[
    "(# + #)", "(# - #)", "(# * #)", "(# + @)", "(@ * #)", "(# & #)", "(# | #)", "(# ^ #)", "(~#)", "(- #)",
    "(# << (U & 31u))", "(# >> (I & 31))", "((# & T(65535)) / ((# & T(15)) + T(1)))", "((# & T(65535)) % ((# & T(7)) + T(1)))",
    "min(#, #)", "max(#, @)", "clamp(#, T(2), T(9))", "mix(#, #, ?)", "bitfieldReverse(#)", "bitfieldExtract(#, 3, 5)",
    "bitfieldInsert(#, #, 4, 9)", "T(bitCount(#))", "T(findMSB(#))", "T(findLSB(#))", "T(?)", "T(I)", "T(U)", "T(sign(I))", "T(abs(I))",
];
#[rustfmt::skip]
const FLOAT: &[&str] = &[
    "clamp(# + #, -500.0, 500.0)", "clamp(# - @, -500.0, 500.0)", "trunc(clamp(# * #, -500.0, 500.0))", "trunc(clamp(# * @, -500.0, 500.0))",
    "trunc(clamp(fma(#, #, #), -500.0, 500.0))", "trunc(# / 4.0)", "(- #)", "abs(#)", "sign(#)", "floor(#)", "ceil(#)", "min(#, #)", "max(#, @)",
    "step(#, #)", "mix(#, #, ?)", "T(?)", "T(I >> 24)", "T(U & 255u)",
];
const BOOL: &[&str] = &[
    "(!#)",
    "(# && #)",
    "(# || #)",
    "(# ^^ #)",
    "(I < I)",
    "(U >= U)",
    "(F <= F)",
    "(I > I)",
    "(F != F)",
    "((U & 1u) == 0u)",
    "T(I)",
];
const BOOL_VECTOR: &[&str] =
    &["not(#)", "lessThan(I, I)", "greaterThanEqual(U, U)", "lessThan(F, F)", "equal(#, #)", "notEqual(U, U)", "T(U)"];

impl Generator {
    pub(super) fn literal(&mut self, ty: &Ty) -> String {
        let small = if self.one_in(2) { self.rng.i32(0..3) } else { self.rng.i32(-9..40) };
        let number = match ty {
            Ty::Lanes(Base::Bool, 1) => self.rng.bool().to_string(),
            Ty::Lanes(Base::Int, 1) => {
                format!("({})", if self.one_in(12) { self.rng.i32(i32::MIN + 1..) } else { small })
            }
            Ty::Lanes(Base::Uint, 1) => format!("{}u", if self.one_in(12) { self.rng.u32(..) } else { small as u32 }),
            Ty::Lanes(Base::Float, 1) => format!("({small}.0)"),
            _ => return self.constructor(ty, Self::literal),
        };
        if self.is_past_declarations { format!("L({number})") } else { number }
    }

    fn constructor(&mut self, ty: &Ty, mut part: impl FnMut(&mut Self, &Ty) -> String) -> String {
        let parts: Vec<String> = ty.parts(&self.structs).iter().map(|ty| part(self, ty)).collect();
        format!("{ty}({})", parts.join(", "))
    }

    /// A part of a variable that has type `ty`, and the variable's name. Swizzles do not repeat a lane.
    pub(super) fn place(
        &mut self,
        ty: &Ty,
        depth: usize,
        allows: impl Fn(&Variable) -> bool,
    ) -> Option<(String, String)> {
        let holders: Vec<&Variable> =
            self.variables.iter().filter(|variable| allows(variable) && variable.ty.holds(ty, &self.structs)).collect();
        // Later variables are the locals, which the optimizer has most to do with.
        let count = holders.len().checked_sub(1)?;
        let variable = holders[self.rng.usize(..=count).max(self.rng.usize(..=count))].clone();
        Some((self.select(variable.name.clone(), &variable.ty, ty, depth), variable.name))
    }

    fn select(&mut self, value: String, from: &Ty, wanted: &Ty, depth: usize) -> String {
        match (from, wanted) {
            (&Ty::Lanes(base, count), &Ty::Lanes(_, wanted_count))
                if count > 1 && (wanted_count > 1 || self.rng.bool()) =>
            {
                if count == wanted_count && self.rng.bool() {
                    return value;
                }
                let (mut lanes, taken) = (
                    self.pick(&["xyzw", "rgba"])[..count].chars().collect::<Vec<char>>(),
                    self.rng.usize(wanted_count..=count),
                );
                self.rng.shuffle(&mut lanes);
                let swizzle: String = lanes[..taken].iter().collect();
                self.select(
                    format!("{value}.{swizzle}"),
                    &Ty::Lanes(base, taken),
                    wanted,
                    if taken == wanted_count { depth } else { 0 },
                )
            }
            _ if from == wanted => value,
            _ => {
                let parts = from.parts(&self.structs);
                let holders: Vec<usize> =
                    (0..parts.len()).filter(|&index| parts[index].holds(wanted, &self.structs)).collect();
                let index = self.pick(&holders);
                let selector = match from {
                    Ty::Lanes(..) | Ty::Matrix { .. } | Ty::Array(..) if depth > 0 && self.one_in(3) => {
                        format!("[{} % {}u]", self.expression(&Ty::UINT, depth - 1), parts.len())
                    }
                    _ => from.selector(index),
                };
                self.select(value + &selector, &parts[index], wanted, depth)
            }
        }
    }

    pub(super) fn expression(&mut self, ty: &Ty, depth: usize) -> String {
        if depth == 0 || self.one_in(4) {
            let place = if self.one_in(5) { None } else { self.place(ty, depth, |_| true) };
            return place.map_or_else(|| self.literal(ty), |(place, _)| place);
        }
        let (depth, size) = (depth - 1, self.rng.usize(2..=4));
        let operand = |generator: &mut Self, ty: Ty| generator.expression(&ty, depth);
        match (ty, self.rng.usize(..12)) {
            (_, 0) => {
                format!("({} ? {} : {})", operand(self, Ty::BOOL), operand(self, ty.clone()), operand(self, ty.clone()))
            }
            (_, 1) => {
                let whole = self.any_type(1);
                let whole = if whole.holds(ty, &self.structs) { whole } else { Ty::Array(Box::new(ty.clone()), 2) };
                let value = operand(self, whole.clone());
                self.select(value, &whole, ty, depth)
            }
            (&Ty::Matrix { columns, rows }, 2 | 3) => {
                format!("transpose({})", operand(self, Ty::Matrix { columns: rows, rows: columns }))
            }
            (Ty::Matrix { .. }, 4) => format!("{ty}({})", operand(self, Ty::FLOAT)),
            (Ty::Matrix { .. }, 5) => format!("{ty}({})", operand(self, Ty::Matrix { columns: size, rows: 6 - size })),
            (&Ty::Lanes(Base::Bool, 1), 2) => {
                let compared = self.any_type(1);
                format!(
                    "({} {} {})",
                    operand(self, compared.clone()),
                    self.pick(&["==", "!="]),
                    operand(self, compared)
                )
            }
            (&Ty::Lanes(Base::Bool, 1), 3) => {
                format!("{}({})", self.pick(&["any", "all"]), operand(self, Ty::Lanes(Base::Bool, size)))
            }
            (&Ty::Lanes(Base::Int, count), 2) => format!("{ty}({})", operand(self, Ty::Lanes(Base::Float, count))),
            (&Ty::Lanes(Base::Float, count), 2 | 3) => {
                let vector = operand(self, Ty::Lanes(Base::Float, size));
                let product = match (count, self.rng.bool()) {
                    (1, _) => format!("dot({vector}, {})", operand(self, Ty::Lanes(Base::Float, size))),
                    (rows, true) => format!("{} * {vector}", operand(self, Ty::Matrix { columns: size, rows })),
                    (columns, false) => format!("{vector} * {}", operand(self, Ty::Matrix { columns, rows: size })),
                };
                format!("trunc(clamp({product}, -500.0, 500.0))")
            }
            (&Ty::Lanes(base, count @ 3..), 4) => {
                format!("{ty}({}, {})", operand(self, Ty::Lanes(base, count - 2)), operand(self, Ty::Lanes(base, 2)))
            }
            (&Ty::Lanes(base, count @ 2..), 5) => {
                let swizzle: String = (0..count).map(|_| self.pick(&['x', 'y', 'z', 'w'][..size])).collect();
                format!("{}.{swizzle}", operand(self, Ty::Lanes(base, size)))
            }
            (&Ty::Lanes(base, count), choice) if count == 1 || choice > 6 => self.operation(base, count, depth),
            _ => self.constructor(ty, |generator, part| generator.expression(part, depth.min(1))),
        }
    }

    fn operation(&mut self, base: Base, count: usize, depth: usize) -> String {
        let forms = match base {
            Base::Int | Base::Uint => INTEGER,
            Base::Float => FLOAT,
            Base::Bool if count == 1 => BOOL,
            Base::Bool => BOOL_VECTOR,
        };
        let (form, mut text) = (self.pick(forms), String::new());
        for (position, c) in form.char_indices() {
            // Capitals are placeholders only where they stand alone.
            let is_in_word = form[..position].ends_with(char::is_alphabetic)
                || form[position + 1..].starts_with(char::is_alphabetic);
            text += &match c {
                'T' if !is_in_word => Ty::Lanes(base, count).to_string(),
                'I' if !is_in_word => self.expression(&Ty::Lanes(Base::Int, count), depth),
                'U' if !is_in_word => self.expression(&Ty::Lanes(Base::Uint, count), depth),
                'F' if !is_in_word => self.expression(&Ty::Lanes(Base::Float, count), depth),
                '?' => self.expression(&Ty::Lanes(Base::Bool, count), depth),
                '#' => self.expression(&Ty::Lanes(base, count), depth),
                '@' => self.expression(&Ty::Lanes(base, 1), depth),
                _ => c.to_string(),
            };
        }
        text
    }
}
