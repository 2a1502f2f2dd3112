//! Random statements: assignments, calls, and control flow with every kind of early exit.

use super::program::{Generator, Signature};
use super::types::{Base, Ty};

/// About how many statements one call may run.
const MOST_COST: usize = 600;
const MOST_DEPTH: usize = 4;

#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    depth: usize,
    can_break: bool,
    can_continue: bool,
    /// The log of how many times a statement here may run.
    repeats: u32,
}

impl Generator {
    pub(super) fn statements(&mut self, most: usize, context: Context) {
        for _ in 0..self.rng.usize(1..=most) {
            self.cost += 1 << context.repeats;
            match self.rng.usize(..if context.depth < MOST_DEPTH && self.cost < MOST_COST { 18 } else { 10 }) {
                0 | 1 => self.declaration(),
                2..=5 => self.assignment(),
                6 => {
                    let value = self.expression(&Ty::UINT, 2);
                    self.line(&format!("note({value});"));
                }
                7 | 8 => self.call_statement(context),
                9 => {
                    let condition = self.condition(context);
                    self.line(&format!("if ({condition}) {{"));
                    self.exit(context);
                    self.line("}");
                }
                10..=12 => self.branch(context),
                13..=15 => self.repeat(context),
                _ => self.switch(context),
            }
        }
    }

    fn block(&mut self, context: Context) {
        let outer = self.variables.len();
        self.statements(3, Context { depth: context.depth + 1, ..context });
        if self.one_in(6) {
            self.exit(context);
        }
        self.variables.truncate(outer);
    }

    pub(super) fn declaration(&mut self) {
        let (name, ty) = (self.new_name("v"), self.any_type(2));
        if self.one_in(5) && !ty.parts(&self.structs).is_empty() {
            self.line(&format!("{ty} {name};"));
            for (index, part) in ty.parts(&self.structs).iter().enumerate() {
                let value = self.expression(part, 1);
                self.line(&format!("{name}{} = {value};", ty.selector(index)));
            }
        } else {
            let value = self.expression(&ty, 2);
            self.line(&format!("{ty} {name} = {value};"));
        }
        self.declare(&name, &ty, true);
    }

    fn assignment(&mut self) {
        let ty = self.any_type(1);
        let Some((place, _)) = self.place(&ty, 1, |variable| variable.is_writable) else { return self.declaration() };
        let is_integer = matches!(ty, Ty::Lanes(Base::Int | Base::Uint, _));
        let (operator, value) = (
            if is_integer { self.pick(&["=", "=", "+=", "-=", "*=", "^=", "|=", "++", "--"]) } else { "=" },
            self.expression(&ty, 3),
        );
        self.line(&match operator {
            "++" => format!("{place}++;"),
            "--" => format!("--{place};"),
            _ => format!("{place} {operator} {value};"),
        });
    }

    /// A call to a function that `accepts`. No variable is given to two of its outputs.
    fn call(&mut self, context: Context, accepts: impl Fn(&Signature) -> bool) -> Option<(String, Option<Ty>)> {
        let is_affordable = |callee: &Signature| self.cost + (callee.cost << context.repeats) < 4 * MOST_COST;
        let callees: Vec<Signature> =
            self.functions.iter().filter(|callee| accepts(callee) && is_affordable(callee)).cloned().collect();
        let callee = self.rng.choice(callees)?;
        let (mut args, mut outputs) = (Vec::new(), Vec::new());
        for (qualifier, ty) in &callee.params {
            if *qualifier == "in" {
                args.push(self.expression(ty, 2));
            } else {
                // Without run-time indices, it cannot matter when the place is evaluated.
                let (place, variable) =
                    self.place(ty, 0, |variable| variable.is_writable && !outputs.contains(&variable.name))?;
                args.push(place);
                outputs.push(variable);
            }
        }
        self.cost += callee.cost << context.repeats;
        Some((format!("{}({})", callee.name, args.join(", ")), callee.result))
    }

    fn call_statement(&mut self, context: Context) {
        match self.call(context, |_| true) {
            None => self.assignment(),
            Some((call, None)) => self.line(&format!("{call};")),
            Some((call, Some(ty))) => {
                let name = self.new_name("v");
                self.line(&format!("{ty} {name} = {call};"));
                self.note_all(&name, &ty);
                self.declare(&name, &ty, true);
            }
        }
    }

    /// A condition whose second half may have a side effect, which must happen only if it is reached.
    fn condition(&mut self, context: Context) -> String {
        let first = self.expression(&Ty::BOOL, 2);
        let effect = match self.rng.usize(..8) {
            0 | 1 => self
                .call(context, |callee| callee.result.is_some())
                .and_then(|(call, ty)| Some(format!("{call} != {}", self.literal(&ty?)))),
            2 => self.place(&Ty::INT, 0, |variable| variable.is_writable).map(|(place, _)| format!("{place}++ < 5")),
            _ => None,
        };
        effect.map_or(first.clone(), |effect| format!("{first} {} {effect}", self.pick(&["&&", "||"])))
    }

    fn exit(&mut self, context: Context) {
        match self.rng.usize(..5) {
            0 | 1 if context.can_break => self.line("break;"),
            2 | 3 if context.can_continue => self.line("continue;"),
            // Leaving `main` skips the notes at its end, so that is rare.
            _ if self.is_in_main && !self.one_in(4) => self.line("note(2u);"),
            _ => self.return_statement(),
        }
    }

    pub(super) fn return_statement(&mut self) {
        let value = self.result.clone().map(|ty| format!(" {}", self.expression(&ty, 2)));
        self.line(&format!("return{};", value.unwrap_or_default()));
    }

    fn branch(&mut self, context: Context) {
        let (hint, condition) = (self.pick(&["", "", "", "[[flatten]] ", "[[branch]] "]), self.condition(context));
        self.line(&format!("{hint}if ({condition}) {{"));
        self.block(context);
        if self.rng.bool() {
            self.line("} else {");
            self.block(context);
        }
        self.line("}");
    }

    fn repeat(&mut self, context: Context) {
        let inner = Context { can_break: true, can_continue: true, repeats: context.repeats + 2, ..context };
        let (counter, hint) = (self.new_name("i"), self.pick(&["", "", "[[unroll]] ", "[[unroll]] ", "[[loop]] "]));
        let bound = if self.one_in(3) {
            format!("({} & 3)", self.expression(&Ty::INT, 1))
        } else {
            self.rng.usize(..=4).to_string()
        };
        let also = if self.one_in(4) { format!(" && ({})", self.condition(inner)) } else { String::new() };
        let step = self
            .call(inner, |callee| callee.cost < 20)
            .filter(|_| self.one_in(3))
            .map(|(call, _)| format!(", {call}"))
            .unwrap_or_default();
        let (before, head, tail) = match self.rng.usize(..7) {
            0..=2 => (
                false,
                format!("for (int {counter} = 0; {counter} < {bound}{also}; {counter}++{step}) {{"),
                "}".to_owned(),
            ),
            3 => (
                false,
                format!("for (int {counter} = {bound}; {counter} > 0{also}; {counter} -= 1) {{"),
                "}".to_owned(),
            ),
            4 => (true, format!("while ({counter}++ < {bound}{also}) {{"), "}".to_owned()),
            5 => (
                true,
                "do {".to_owned(),
                if self.one_in(3) {
                    "} while (false);".to_owned()
                } else {
                    format!("}} while (++{counter} < {bound}{also});")
                },
            ),
            _ => (true, "while (true) {".to_owned(), "}".to_owned()),
        };
        if before {
            self.line(&format!("int {counter} = 0;"));
        }
        self.line(&format!("{hint}{head}"));
        if head == "while (true) {" {
            self.line(&format!("if (++{counter} > {bound}) break;"));
        }
        self.declare(&counter, &Ty::INT, false);
        self.block(inner);
        self.line(&tail);
        if !before {
            self.variables.pop();
        }
    }

    fn switch(&mut self, context: Context) {
        let selector = self.expression(&Ty::INT, 2);
        self.line(&format!("switch ({selector} & 3) {{"));
        let mut labels = ["case 0:", "case 1:", "case 2:", "case 3:", "default:"];
        self.rng.shuffle(&mut labels);
        let count = self.rng.usize(1..=4);
        for (index, label) in labels[..count].iter().enumerate() {
            if index + 1 < count && self.one_in(5) {
                self.line(label);
                continue;
            }
            self.line(&format!("{label} {{"));
            self.block(Context { can_break: true, depth: context.depth + 1, ..context });
            if self.rng.bool() {
                self.line("break;");
            }
            self.line("}");
        }
        self.line("}");
    }
}
