//! Declaring variables: locals, statics, group-shared memory and specialization constants.

use scoria_lower::{Constness, Contents, Decorate, ExprKind, Role, StmtKind, VariableId};
use scoria_spirv::{Decoration, SelectionControl, StorageClass};

use super::Term;
use crate::annotations::{Annotations, AttributeKind, Modifiers};
use crate::front::{Checked, Front, Name, Reported};
use crate::parse::Site;
use crate::scopes::Entity;
use crate::types::{Form, Kind, Ty};

/// A variable as its declaration gives it.
#[derive(Clone, Copy)]
pub(crate) struct Declared {
    pub(crate) name: Name,
    pub(crate) ty: Ty,
    pub(crate) annotations: Annotations,
}

pub(crate) enum Initializer {
    Value(Term),
    List(Vec<Term>),
}

impl Front<'_> {
    /// Checks that a variable or a field can have this type.
    pub(crate) fn require_storable(&mut self, ty: Ty) -> Checked<()> {
        self.require_complete(ty)?;
        match ty {
            Ty::ERROR => Err(Reported),
            Ty::VOID | Ty::STRING => self.fail(format!("nothing can hold a `{}` here", self.show(ty))),
            _ if self.program.types.holds(self.types.lowered(ty), Contents::UNSIZED) => {
                self.fail("this array needs a size: only a global array of resources may lack one")
            }
            _ => Ok(()),
        }
    }

    /// Checks that a value of this type is only bytes.
    pub(crate) fn require_data(&mut self, ty: Ty) -> Checked<()> {
        self.require_storable(ty)?;
        if self.holds_handles(ty) {
            self.fail(format!("`{}` holds a resource, which has no bytes", self.show(ty)))
        } else {
            Ok(())
        }
    }

    /// Checks that a buffer can hold a value of this type.
    pub(crate) fn require_layout(&mut self, ty: Ty, modifiers: Modifiers) -> Checked<()> {
        self.require_data(ty)?;
        if self.is_unstorable_matrix(ty, modifiers) {
            let message = "a matrix of integers or booleans that a buffer stores by columns is not supported";
            return self.fail_with_help(message, "declare it `row_major`");
        }
        Ok(())
    }

    /// Makes a variable, and says what its name is to mean.
    pub(crate) fn variable(
        &mut self,
        declared: &Declared,
        initializer: Option<Initializer>,
        site: Site,
    ) -> Checked<Entity> {
        let annotations = &declared.annotations;
        let is_global = site != Site::Function;
        if self.has_attribute(annotations, AttributeKind::BuiltInInput)
            || self.has_attribute(annotations, AttributeKind::BuiltInOutput)
        {
            return self.spelled_built_in(declared);
        }
        let is_specialized = self.has_attribute(annotations, AttributeKind::ConstantId);
        // glslang takes `const` with a value for `static const`.
        let is_static = annotations.has(Modifiers::STATIC | Modifiers::GROUP_SHARED)
            || annotations.has(Modifiers::CONST)
                && initializer.is_some()
                && is_global
                && self.options.follows_glslang();
        if is_global && !is_static && !is_specialized && declared.ty != Ty::STRING {
            return self.global_uniform(declared, initializer, site);
        }
        let (ty, _) = self.unwrapped(declared.ty);
        let value = initializer.map(|initializer| self.initial_value(ty, initializer));
        // A variable whose value is wrong is still declared, unless its uses would need that value.
        let value = match value {
            Some(Err(Reported)) if !annotations.has(Modifiers::CONST) && self.leaves(ty).is_some() => None,
            value => value.transpose()?,
        };
        let ty = value.map_or(ty, |value| self.adopted_type(ty, value));
        match value {
            _ if ty == Ty::STRING => return Ok(Entity::Value(value.unwrap_or_else(|| self.nothing()))),
            _ if is_specialized => return self.specialization_constant(declared, value),
            Some(value)
                if annotations.has(Modifiers::CONST) && self.program[value.id].constness != Constness::Runtime =>
            {
                return Ok(Entity::Value(value.read_only()));
            }
            _ => self.require_storable(ty)?,
        }
        let (role, storage) = match is_static {
            true if annotations.has(Modifiers::GROUP_SHARED) => (Role::Global, StorageClass::Workgroup),
            true => (Role::Global, StorageClass::Private),
            false => (Role::Local, StorageClass::Function),
        };
        let id = self.new_variable(Some(declared.name.symbol), ty, role, storage);
        self.program[id].precise = annotations.has(Modifiers::PRECISE);
        self.has_precise |= self.program[id].precise;
        match storage {
            StorageClass::Function => self.start_local(id, ty, value)?,
            StorageClass::Private => self.start_static(id, ty, value)?,
            _ if value.is_some() => {
                self.warn(self.here, "`groupshared` memory has no initial value, so this one is ignored")
            }
            _ => self.require_data(ty)?,
        }
        Ok(Entity::Variable { id, ty, is_writable: !annotations.has(Modifiers::CONST) })
    }

    /// A variable takes its size from its value, and an image its format.
    fn adopted_type(&mut self, declared: Ty, value: Term) -> Ty {
        match (self.types.kind(declared), self.program.types.as_image(self.program[value.id].ty)) {
            (Kind::Texture(texture), Some(image)) if image != self.image(texture) => {
                self.ty(Kind::Texture(crate::types::Texture { format: Some(image.format), ..texture }))
            }
            _ => value.ty,
        }
    }

    fn start_local(&mut self, id: VariableId, ty: Ty, value: Option<Term>) -> Checked<()> {
        if let Some(value) = value {
            if matches!(self.types.kind(ty), Kind::RayQuery { .. }) {
                return self.fail("a `RayQuery` cannot be copied");
            }
            let variable = self.read(id, ty);
            self.note_non_uniform(variable, value);
        }
        self.push_stmt(StmtKind::Declare(id, value.map(|value| value.id)));
        Ok(())
    }

    /// A static variable starts as zero. One in a function gets a run-time value when it is first reached.
    fn start_static(&mut self, id: VariableId, ty: Ty, value: Option<Term>) -> Checked<()> {
        let fixed = value.filter(|value| self.program[value.id].constness != Constness::Runtime);
        let needs_zero = value.is_none() && !self.holds_handles(ty);
        self.program[id].initializer =
            fixed.or_else(|| needs_zero.then(|| self.add(ExprKind::Zero, ty))).map(|it| it.id);
        let Some(value) = value.filter(|_| fixed.is_none()) else { return Ok(()) };
        let variable = self.read(id, ty).writable();
        let store = self.store(variable, value)?;
        if self.context.function.is_none() {
            self.prologue.push(self.program.add_stmt(StmtKind::Evaluate(store.id), self.here));
            return Ok(());
        }
        let flag = self.new_variable(None, Ty::BOOL, Role::Global, StorageClass::Private);
        let [yes, no] = [1, 0].map(|bits| self.constant(Ty::BOOL, &[bits]));
        self.program[flag].initializer = Some(yes.id);
        let is_first = self.read(flag, Ty::BOOL).writable();
        let clear = self.store(is_first, no)?;
        let both = self.then(store, clear);
        let then = self.program.add_stmt(StmtKind::Evaluate(both.id), self.here);
        self.push_stmt(StmtKind::If { condition: is_first.id, then, otherwise: None, control: SelectionControl::None });
        Ok(())
    }

    /// `T S::name = …;`, in the scope of `S`.
    pub(crate) fn initialize_static_member(
        &mut self,
        declared: &Declared,
        initializer: Option<Initializer>,
    ) -> Checked<()> {
        let name = declared.name;
        let (id, ty, is_writable) = match self.scopes.member(self.context.scope, name.symbol) {
            Some(Entity::Variable { id, ty, is_writable }) if self.program[id].role == Role::Global => {
                (id, ty, is_writable)
            }
            Some(Entity::Value(_) | Entity::Unknown) if initializer.is_none() => return Ok(()),
            _ => {
                return self.fail(format!("there is no static member `{}` that lacks a value", self.text(name.symbol)));
            }
        };
        let value = initializer.map(|initializer| self.initial_value(ty, initializer)).transpose()?;
        if let Some(value) = value.filter(|value| !is_writable && self.is_constant(*value)) {
            self.scopes.bind(self.context.scope, name, Entity::Value(value));
        }
        self.start_static(id, ty, value)
    }

    /// The variable that a condition declares, as an assignment.
    pub(crate) fn condition_variable(&mut self, name: Name, ty: Ty, value: Term) -> Checked<Term> {
        self.require_storable(ty)?;
        let variable = self.temporary(ty);
        let id = self.program.root_variable(variable.id).ok_or(Reported)?;
        self.declare(name, Entity::Variable { id, ty, is_writable: true });
        self.assign(variable, value)
    }

    fn specialization_constant(&mut self, declared: &Declared, value: Option<Term>) -> Checked<Entity> {
        let number = self.attribute_number(&declared.annotations, AttributeKind::ConstantId).ok_or(Reported)?;
        let is_scalar = |value: &Term| self.types.numeric(value.ty).is_some_and(|numeric| numeric.form == Form::Scalar);
        let Some(default) = value.filter(|value| is_scalar(value) && self.is_constant(*value)) else {
            return self.fail("a specialization constant must be a scalar with a constant default");
        };
        let id = self.new_variable(Some(declared.name.symbol), default.ty, Role::Specialization, StorageClass::Private);
        self.program[id].initializer = Some(default.id);
        self.program[id].decorations.push(Decorate::word(Decoration::SpecId, number));
        Ok(Entity::Variable { id, ty: default.ty, is_writable: false })
    }
}
