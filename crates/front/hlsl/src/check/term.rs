//! Expressions with their HLSL types, and the small steps that every rule builds them with.

use scoria_lower::{Constness, ExprId, ExprKind, Extent, Role, StmtKind, Traits, Variable, VariableId};
use scoria_source::{Span, Symbol};
use scoria_spirv::{GlslStd450, Op, StorageClass};
use smallvec::SmallVec;

use crate::front::{Checked, Front, Name, Reported};
use crate::scopes::Entity;
use crate::types::{Base, Form, Ty};

/// The deepest place that is named twice rather than loaded once.
const MOST_REPEATED_DEPTH: u16 = 4;

/// Whether and how an expression can be assigned to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    ReadOnly,
    Writable,
    /// It has no address, and is written as this entry of [`Front::parts`] says.
    Part(u32),
}

/// An expression. `id` always gives its value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub(crate) id: ExprId,
    pub(crate) ty: Ty,
    pub(crate) place: Place,
}

pub(crate) type Terms = SmallVec<[Term; 4]>;

impl Term {
    pub(crate) fn read_only(self) -> Self {
        Self { place: Place::ReadOnly, ..self }
    }

    pub(crate) fn writable(self) -> Self {
        Self { place: Place::Writable, ..self }
    }
}

pub(crate) fn ids(terms: &[Term]) -> SmallVec<[ExprId; 8]> {
    terms.iter().map(|term| term.id).collect()
}

impl Front<'_> {
    /// Gives a new expression its type, which alone decides its precision.
    #[inline]
    pub(crate) fn term(&mut self, id: ExprId, ty: Ty) -> Term {
        self.program[id].precision = self.precision(ty);
        Term { id, ty, place: Place::ReadOnly }
    }

    #[inline]
    pub(crate) fn add(&mut self, kind: ExprKind, ty: Ty) -> Term {
        let id = self.program.add(kind, self.types.lowered(ty), self.here);
        self.term(id, ty)
    }

    pub(crate) fn error_term(&mut self) -> Term {
        self.add(ExprKind::Error, Ty::ERROR)
    }

    pub(crate) fn span(&self, term: Term) -> Span {
        self.program[term.id].span
    }

    #[inline]
    pub(crate) fn constant(&mut self, ty: Ty, scalars: &[u64]) -> Term {
        let id = self.program.constant(self.types.lowered(ty), scalars, self.here);
        self.term(id, ty)
    }

    pub(crate) fn uint(&mut self, value: u32) -> Term {
        self.constant(Ty::UINT, &[value.into()])
    }

    pub(crate) fn literal_integer(&mut self, value: i64) -> Term {
        self.constant(Base::LiteralInt.ty(), &[value as u64])
    }

    pub(crate) fn literal_float(&mut self, value: f64) -> Term {
        self.constant(Base::LiteralFloat.ty(), &[value.to_bits()])
    }

    /// An operand of an instruction that is one of its own words.
    pub(crate) fn word_operand(&mut self, word: u32) -> Term {
        self.add(ExprKind::Literal(word), Ty::VOID)
    }

    pub(crate) fn instruction(&mut self, op: Op, ty: Ty, operands: &[Term]) -> Term {
        let operands = self.program.list(&ids(operands));
        self.add(ExprKind::Instruction(op, operands), ty)
    }

    pub(crate) fn standard(&mut self, instruction: GlslStd450, ty: Ty, operands: &[Term]) -> Term {
        let operands = self.program.list(&ids(operands));
        self.add(ExprKind::Standard(instruction, operands), ty)
    }

    /// Puts a value together from its parts or components. A lone scalar is itself.
    pub(crate) fn compose(&mut self, ty: Ty, parts: &[Term]) -> Term {
        if let ([only], true) = (parts, self.types.lowered(ty).is_scalar()) {
            return Term { ty, ..only.read_only() };
        }
        let parts = self.program.list(&ids(parts));
        self.add(ExprKind::Construct(parts), ty)
    }

    /// The lowered part `index` of `whole`, which has the type `ty`. It can be written if `whole` has an address.
    pub(crate) fn part(&mut self, whole: Term, index: u32, ty: Ty) -> Term {
        let id = self.program.part(whole.id, index, self.here);
        let part = self.term(id, ty);
        if whole.place == Place::Writable { part.writable() } else { part }
    }

    pub(crate) fn address(&mut self, place: Term) -> Term {
        self.add(ExprKind::Address(place.id), Ty::VOID)
    }

    /// Evaluates `first`, and then gives `last`.
    pub(crate) fn then(&mut self, first: Term, last: Term) -> Term {
        let last = self.settle(last);
        let id = self.program.sequence(first.id, last.id);
        self.term(id, last.ty)
    }

    /// Evaluates each of `steps`, as a balanced tree, and gives the last.
    pub(crate) fn in_order(&mut self, steps: &[Term]) -> Term {
        match steps {
            [] => self.nothing(),
            [only] => *only,
            _ => {
                let (first, last) = steps.split_at(steps.len() / 2);
                let (first, last) = (self.in_order(first), self.in_order(last));
                self.then(first, last)
            }
        }
    }

    /// An expression that does nothing and has no value.
    pub(crate) fn nothing(&mut self) -> Term {
        Term { ty: Ty::VOID, ..self.uint(0) }
    }

    /// Lets a value appear more than once while it is evaluated once, where it first appears.
    pub(crate) fn share(&mut self, value: Term) -> Term {
        if matches!(self.program[value.id].kind, ExprKind::Shared(_)) {
            return value;
        }
        let id = self.program.share(value.id);
        self.term(id, value.ty)
    }

    /// Lets the parts of a value be taken one by one. A simple place stays one, so that only those are loaded.
    pub(crate) fn reusable(&mut self, value: Term) -> Term {
        if self.is_repeatable(value) && self.program.storage(value.id).is_some() { value } else { self.share(value) }
    }

    /// Whether evaluating it twice would change nothing and cost little.
    pub(crate) fn is_repeatable(&self, term: Term) -> bool {
        self.program[term.id].depth <= MOST_REPEATED_DEPTH && !self.has_effects(term)
    }

    pub(crate) fn has_effects(&self, term: Term) -> bool {
        self.program[term.id].traits.has(Traits::EFFECTS)
    }

    pub(crate) fn is_constant(&self, term: Term) -> bool {
        self.program[term.id].constness == Constness::Constant
    }

    pub(crate) fn read(&mut self, variable: VariableId, ty: Ty) -> Term {
        let id = self.program.read(variable, self.here);
        self.term(id, ty)
    }

    pub(crate) fn new_variable(
        &mut self,
        name: Option<Symbol>,
        ty: Ty,
        role: Role,
        storage: StorageClass,
    ) -> VariableId {
        let precision = self.precision(self.types.innermost(ty));
        let variable = Variable::new(name, self.here, self.types.lowered(ty), role, storage);
        self.program.add_variable(Variable { precision, ..variable })
    }

    /// A local variable that no source names.
    pub(crate) fn temporary(&mut self, ty: Ty) -> Term {
        let variable = self.new_variable(None, ty, Role::Local, StorageClass::Function);
        let declaration = self.program.add_stmt(StmtKind::Declare(variable, None), self.here);
        if self.context.function.is_some() { &mut self.stmts } else { &mut self.prologue }.push(declaration);
        self.read(variable, ty).writable()
    }

    /// The value that a name stands for.
    #[inline]
    pub(crate) fn mention(&mut self, name: Name, entity: Entity) -> Checked<Term> {
        match entity {
            Entity::Variable { id, ty, is_writable } => {
                let first_own =
                    self.context.function.map_or(usize::MAX, |it| self.functions[it.index()].first_variable);
                if id.index() < first_own && self.program[id].role == Role::Local {
                    return self.fail(format!("`{}` belongs to another function", self.text(name.symbol)));
                }
                let variable = self.read(id, ty);
                Ok(if is_writable { variable.writable() } else { variable })
            }
            Entity::Value(value) => Ok(Term { id: self.program.mention(value.id, self.here), ..value }),
            Entity::Field(record, index) => {
                let object = self.this()?;
                self.field(object, record, index)
            }
            Entity::Unknown => Err(Reported),
            _ => self.fail(format!("`{}` is not a value", self.text(name.symbol))),
        }
    }

    pub(crate) fn this(&mut self) -> Checked<Term> {
        match self.context.this {
            Some(this) => Ok(Term { id: self.program.mention(this.id, self.here), ..this }),
            None => self.fail("this needs an object, and there is none outside a method that is not static"),
        }
    }

    /// The value of a constant integer or boolean.
    pub(crate) fn constant_integer(&mut self, term: Term) -> Checked<i64> {
        let Some(numeric) = self.types.numeric(term.ty).filter(|it| it.count() == 1 && !it.base.is_float()) else {
            return self.mismatch(term, "an integer");
        };
        match self.program.scalars(term.id).filter(|_| self.is_constant(term)) {
            Some(&[bits]) if numeric.base.scalar().is_signed() => Ok(numeric.base.scalar().sign_extend(bits)),
            Some(&[bits]) => Ok(bits as i64),
            _ => Err(self.error_at(self.span(term), "this must be a constant")),
        }
    }

    pub(crate) fn constant_u32(&mut self, term: Term) -> Checked<u32> {
        let value = self.constant_integer(term)?;
        u32::try_from(value).map_err(|_| self.error_at(self.span(term), format!("{value} is out of range here")))
    }

    pub(crate) fn array_length(&mut self, length: Term) -> Checked<Extent> {
        let is_integer =
            self.types.numeric(length.ty).is_some_and(|it| it.form == Form::Scalar && it.base.is_integer());
        if is_integer && self.program[length.id].constness == Constness::Specialized {
            return self.program.extent(length.id).ok_or(Reported);
        }
        match self.constant_integer(length)? {
            count @ 1..=0x7fff_ffff => Ok(Extent::Fixed(count as u32)),
            count => Err(self.error_at(
                self.span(length),
                format!("an array's size must be from 1 to {}, and this is {count}", i32::MAX),
            )),
        }
    }
}
