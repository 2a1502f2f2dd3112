//! A random compute shader with no undefined behaviour, and one right answer on every device.
//!
//! Every variable is initialized, every index, divisor and shift is forced into range, and every loop has a
//! counter of its own. Floats stay small and are cut to whole numbers after each product, so their arithmetic
//! is exact. An expression has at most one side effect, and each invocation writes only its own record.

use fastrand::Rng;

use super::statement::Context;
use super::types::{Base, Ty};

pub(super) const INVOCATIONS: usize = 4;

/// Defining `OPAQUE` hides the literals in functions from constant folding, and changes no result.
const LITERALS: &str = "#ifdef OPAQUE
bool L(bool x) { return x; } int L(int x) { return x; } uint L(uint x) { return x; } float L(float x) { return x; }
#else
#define L(x) x
#endif";

#[derive(Clone)]
pub(super) struct Variable {
    pub name: String,
    pub ty: Ty,
    pub is_writable: bool,
}

#[derive(Clone)]
pub(super) struct Signature {
    pub name: String,
    pub result: Option<Ty>,
    /// Each with its qualifier: `in`, `out` or `inout`.
    pub params: Vec<(&'static str, Ty)>,
    /// About how many statements a call runs.
    pub cost: usize,
}

pub(super) struct Generator {
    pub rng: Rng,
    pub text: String,
    pub structs: Vec<Vec<Ty>>,
    pub functions: Vec<Signature>,
    pub variables: Vec<Variable>,
    /// The result type of the function that is being written, and what it has cost so far.
    pub result: Option<Ty>,
    pub cost: usize,
    pub is_past_declarations: bool,
    pub is_in_main: bool,
    indent: usize,
    names: usize,
}

pub(super) struct Program {
    pub text: String,
    /// A compiler may copy such a word as it is, or as 0 or 1, so it has to be one of those.
    pub has_stored_booleans: bool,
}

pub(super) fn program(seed: u64) -> Program {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        text: String::new(),
        structs: Vec::new(),
        functions: Vec::new(),
        variables: Vec::new(),
        result: None,
        cost: 0,
        is_past_declarations: false,
        is_in_main: false,
        indent: 0,
        names: 0,
    };
    generator.declarations();
    generator.line(LITERALS);
    generator.is_past_declarations = true;
    let is_stored_boolean =
        |variable: &Variable| variable.name.contains('[') && variable.ty.holds(&Ty::BOOL, &generator.structs);
    let has_stored_booleans = generator.variables.iter().any(is_stored_boolean);
    for _ in 0..generator.rng.usize(0..4) {
        generator.function();
    }
    generator.main();
    Program { text: generator.text, has_stored_booleans }
}

impl Generator {
    pub(super) fn line(&mut self, text: &str) {
        self.indent -= usize::from(text.starts_with('}'));
        self.text.extend(std::iter::repeat_n("    ", self.indent).chain([text, "\n"]));
        self.indent += usize::from(text.ends_with('{'));
    }

    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub(super) fn one_in(&mut self, count: usize) -> bool {
        self.rng.usize(..count) == 0
    }

    pub(super) fn new_name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub(super) fn declare(&mut self, name: &str, ty: &Ty, is_writable: bool) {
        self.variables.push(Variable { name: name.to_owned(), ty: ty.clone(), is_writable });
    }

    pub(super) fn any_type(&mut self, depth: usize) -> Ty {
        let ty = match self.rng.usize(..if depth == 0 { 8 } else { 12 }) {
            0..=3 => Ty::Lanes(self.pick(&[Base::Bool, Base::Int, Base::Int, Base::Uint, Base::Uint, Base::Float]), 1),
            4..=6 => Ty::Lanes(self.pick(&Base::ALL), self.rng.usize(2..=4)),
            7 => Ty::Matrix { columns: self.rng.usize(2..=4), rows: self.rng.usize(2..=4) },
            8 | 9 if !self.structs.is_empty() => Ty::Struct(self.rng.usize(..self.structs.len())),
            _ => {
                let element = self.any_type(depth - 1);
                // glslang fills a constant array that holds one array with garbage.
                let least = if let Ty::Array(..) = element { 2 } else { 1 };
                Ty::Array(Box::new(element), self.rng.usize(least..=4))
            }
        };
        if ty.scalar_count(&self.structs) > 24 { self.any_type(depth) } else { ty }
    }

    fn declarations(&mut self) {
        self.line("#version 450");
        self.line("#extension GL_EXT_control_flow_attributes : require");
        self.line("#extension GL_EXT_scalar_block_layout : require");
        self.line(&format!("layout(local_size_x = {INVOCATIONS}) in;"));
        for index in 0..self.rng.usize(1..=3) {
            let members: Vec<Ty> = (0..self.rng.usize(1..=4)).map(|_| self.any_type(2)).collect();
            let fields: String = members.iter().enumerate().map(|(index, ty)| format!(" {ty} m{index};")).collect();
            self.line(&format!("struct S{index} {{{fields} }};"));
            self.structs.push(members);
        }
        self.line(&format!("layout(std430, binding = 0) buffer Sums {{ uint sums[{INVOCATIONS}]; }};"));
        self.declare("sums[gl_LocalInvocationIndex]", &Ty::UINT, true);
        self.line(
            "void note(uint value) { sums[gl_LocalInvocationIndex] = sums[gl_LocalInvocationIndex] * 31u + value; }",
        );
        for (binding, storage) in [(1, "buffer"), (2, "uniform")] {
            let layout = self.pick(&["std140", "scalar", "std430"][..if storage == "buffer" { 3 } else { 2 }]);
            self.line(&format!("layout({layout}, binding = {binding}) {storage} Block{binding} {{"));
            for _ in 0..self.rng.usize(2..=4) {
                let (name, ty, order) =
                    (self.new_name("b"), self.any_type(2), self.pick(&["row_major", "column_major"]));
                self.line(&format!("layout({order}) {ty} {name}[{INVOCATIONS}];"));
                self.declare(&format!("{name}[gl_LocalInvocationIndex]"), &ty, storage == "buffer");
            }
            self.line("};");
        }
        for id in 0..self.rng.usize(..4) {
            let (name, kind) = (self.new_name("g"), self.rng.usize(..3));
            let ty = if kind == 0 { Ty::Lanes(self.pick(&Base::ALL), 1) } else { self.any_type(2) };
            let (qualifier, value) =
                ([&format!("layout(constant_id = {id}) const "), "const ", ""][kind].to_owned(), self.literal(&ty));
            self.line(&format!("{qualifier}{ty} {name} = {value};"));
            self.declare(&name, &ty, kind == 2);
        }
    }

    fn function(&mut self) {
        let (name, outer) = (self.new_name("f"), self.variables.len());
        let params: Vec<(&str, Ty)> =
            (0..self.rng.usize(..4)).map(|_| (self.pick(&["in", "in", "out", "inout"]), self.any_type(1))).collect();
        let names: Vec<String> = params.iter().map(|_| self.new_name("p")).collect();
        let list: Vec<String> =
            params.iter().zip(&names).map(|((qualifier, ty), name)| format!("{qualifier} {ty} {name}")).collect();
        (self.result, self.cost) = ((!self.one_in(4)).then(|| self.any_type(1)), 0);
        self.line(&format!(
            "{} {name}({}) {{",
            self.result.as_ref().map_or("void".to_owned(), Ty::to_string),
            list.join(", ")
        ));
        for ((qualifier, ty), name) in params.iter().zip(&names) {
            if *qualifier == "out" {
                let value = self.expression(ty, 1);
                self.line(&format!("{name} = {value};"));
            }
            self.declare(name, ty, true);
        }
        self.statements(4, Context::default());
        self.return_statement();
        self.line("}");
        self.variables.truncate(outer);
        self.functions.push(Signature { name, result: self.result.take(), params, cost: self.cost });
    }

    fn main(&mut self) {
        (self.result, self.cost, self.is_in_main) = (None, 0, true);
        self.line("void main() {");
        self.line("note(1u);");
        let first = self.variables.len();
        (0..3).for_each(|_| self.declaration());
        let count = self.rng.usize(3..9);
        self.statements(count, Context::default());
        for Variable { name, ty, .. } in self.variables.split_off(first) {
            self.note_all(&name, &ty);
        }
        self.line("}");
    }

    /// Adds every scalar of a value to the invocation's checksum.
    pub(super) fn note_all(&mut self, value: &str, ty: &Ty) {
        match ty {
            Ty::Lanes(Base::Float, 1) => self.line(&format!("note(uint(int({value})));")),
            Ty::Lanes(_, 1) => self.line(&format!("note(uint({value}));")),
            _ => ty
                .parts(&self.structs)
                .iter()
                .enumerate()
                .for_each(|(index, part)| self.note_all(&format!("{value}{}", ty.selector(index)), part)),
        }
    }
}
