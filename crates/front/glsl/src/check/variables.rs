//! Declaring variables and constants.

use scoria_lower::{
    Access, Constness, Contents, Decorate, ExprId, ExprKind, Extent, List, Role, StmtKind, Type, TypeKind, Variable,
    VariableId,
};
use scoria_spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::{Arrayed, Checker, Entity, Marks, Name, Qualifiers, Storage, Wanted};
use crate::language::Extension::*;
use crate::language::{LayoutId, NEVER, Sites, since};

/// What is known of a variable beyond what lowering needs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Facts {
    pub(crate) is_const: bool,
    pub(crate) is_used: bool,
    pub(crate) marks: Marks,
    /// For an array with no size, the least that the constants which index it allow.
    pub(crate) least_length: u32,
    /// Whether it is an array of descriptors whose size the application decides.
    pub(crate) stays_unsized: bool,
    pub(crate) arrayed: Option<Arrayed>,
    pub(crate) built_in: Option<BuiltIn>,
    /// The location by which calls find a payload.
    pub(crate) location: Option<u32>,
}

/// The qualifiers that any variable can have.
pub(super) const COMMON_MARKS: Marks = Marks::PRECISE.with(Marks::NON_UNIFORM);

impl Checker<'_> {
    pub(crate) fn add_variable(&mut self, variable: Variable, facts: Facts) -> VariableId {
        if self.holds(variable.ty, Contents::BUFFER_POINTER) && !matches!(variable.role, Role::HeapBlock { .. }) {
            self.error(variable.span, "only a `resourceheap` block can hold a `buffer_type`");
        }
        self.facts.push(facts);
        self.program.add_variable(variable)
    }

    /// Adds a variable, with what its qualifiers say of any variable.
    pub(super) fn add_qualified(
        &mut self,
        mut variable: Variable,
        qualifiers: &Qualifiers,
        facts: Facts,
    ) -> VariableId {
        variable.precision = self.precision(qualifiers, variable.ty, variable.span);
        if !qualifiers.is_empty {
            variable.precise = qualifiers.marks.has(Marks::PRECISE);
            variable.non_uniform = qualifiers.marks.has(Marks::NON_UNIFORM);
            variable.access |= qualifiers.access;
            variable.decorations.extend(qualifiers.plain_decorations());
        }
        self.add_variable(variable, facts)
    }

    /// Gives the statement that initializes the variable, if one is needed.
    pub(crate) fn declare_variable(
        &mut self,
        qualifiers: &Qualifiers,
        ty: Type,
        name: Name,
        value: Option<ExprId>,
    ) -> Option<StmtKind> {
        let is_global = self.scopes.is_global();
        if is_global && qualifiers.decorations.is_empty() && self.is_built_in_name(name) {
            if !self.redeclare_built_in_constant(qualifiers, name, value) {
                self.redeclare_built_in(qualifiers, ty, name);
            }
            return None;
        }
        let ty = if qualifiers.marks.has(Marks::PER_VIEW) { self.size_views(ty, 1) } else { ty };
        let (ty, value) = self.initialize(ty, value, name);
        if value.is_none() && self.give_size(ty, name) || self.link_variable(qualifiers, ty, name, value) {
            return None;
        }
        self.check_access(qualifiers, ty);
        if qualifiers.storage == Storage::None || !is_global {
            self.forbid(
                name.span,
                [(qualifiers.storage != Storage::None, "only a global can have this storage qualifier")],
            );
            return self.declare_plain(qualifiers, ty, name, value);
        }
        if qualifiers.storage == Storage::Uniform && self.is_loose_uniform(ty) {
            return self.declare_loose_uniform(qualifiers, ty, name, value);
        }
        let class = self.storage_class(qualifiers, false);
        let mut variable = Variable::new(Some(name.symbol), name.span, ty, Role::Interface, class);
        let mut facts = Facts { marks: qualifiers.marks, ..Facts::default() };
        match (qualifiers.storage, class) {
            (Storage::Spelled(_), _) => self.spelled_storage(qualifiers, &mut variable),
            (_, StorageClass::Input | StorageClass::Output) => {
                self.interface_variable(qualifiers, &mut variable, &mut facts)
            }
            (Storage::Uniform | Storage::Buffer, _) => self.handle_variable(qualifiers, &mut variable),
            _ => self.other_storage(qualifiers, &mut variable, &mut facts, Sites::NONE),
        }
        variable.initializer = value.filter(|value| !self.ty(*value).is_error());
        let is_zeroed = |value: ExprId| class == StorageClass::Workgroup && self.program[value].kind == ExprKind::Zero;
        let rule =
            (variable.initializer.is_some_and(|it| !is_zeroed(it)), "this kind of variable cannot have an initializer");
        self.forbid(name.span, [rule]);
        let id = self.add_qualified(variable, qualifiers, facts);
        self.declare(name, Entity::Variable(id));
        self.fit_arrayed(id);
        self.note_capture(qualifiers, id);
        None
    }

    /// Completes a type from its initializer, and converts the initializer to it.
    fn initialize(&mut self, mut ty: Type, value: Option<ExprId>, name: Name) -> (Type, Option<ExprId>) {
        if let Some(value) = value.filter(|_| ty.shape().is_none()) {
            ty = if self.ty(value).is_error() && self.is_unsized(ty) {
                Type::ERROR
            } else {
                self.sized_like(ty, self.ty(value))
            };
            let is_zero = self.program[value].kind == ExprKind::Zero;
            let rule = (
                self.holds(ty, Contents::SPECIALIZED) && !is_zero,
                "an array whose size can be specialized cannot be initialized",
            );
            self.forbid(name.span, [rule]);
        }
        if !self.check_complete(ty, name.span, value.is_none()) {
            ty = Type::ERROR;
        }
        (ty, value.map(|value| self.coerce(value, ty)))
    }

    /// Takes a second declaration of an unsized array as giving it its size, if that is what it is.
    fn give_size(&mut self, ty: Type, name: Name) -> bool {
        let Some((element, length)) = self.program.types.as_array(ty) else { return false };
        let Some((Entity::Variable(id), _)) = self.scopes.find_here(name.symbol) else { return false };
        if self.language.is_es || self.program.types.as_array(self.program[id].ty) != Some((element, Extent::Unsized)) {
            return false;
        }
        self.resize(id, length, name.span);
        true
    }

    pub(crate) fn resize(&mut self, id: VariableId, length: Extent, span: scoria_source::Span) {
        let least = self.facts[id.index()].least_length;
        if matches!(length, Extent::Fixed(length) if length < least) {
            self.error(span, format!("this size is too small for the index {} that was used before", least - 1));
        }
        let element = self.program.types.part(self.program[id].ty, 0);
        self.program[id].ty = self.program.types.array(element, length);
    }

    /// Whether an opaque type is one that a function may have a variable of.
    pub(super) fn can_be_local(&self, ty: Type) -> bool {
        let types = &self.program.types;
        matches!(types.kind(types.innermost(ty)), TypeKind::Handle(op) if op != Op::TypeAccelerationStructureKHR)
    }

    /// A variable or constant with no storage qualifier.
    fn declare_plain(
        &mut self,
        qualifiers: &Qualifiers,
        ty: Type,
        name: Name,
        value: Option<ExprId>,
    ) -> Option<StmtKind> {
        let (is_const, is_global) = (qualifiers.marks.has(Marks::CONST), self.scopes.is_global());
        if !qualifiers.is_empty {
            let site = Sites::CONSTANT.when(is_const && is_global);
            self.check_site(qualifiers, site, COMMON_MARKS | Marks::CONST, "a variable with no storage qualifier");
        }
        if ty.shape().is_none() {
            let is_opaque = self.program.is_opaque(ty);
            let rules = [
                (is_opaque && !self.can_be_local(ty), "a variable of an opaque type must be `uniform`"),
                (is_opaque && value.is_some(), "a variable of an opaque type cannot be initialized"),
                (self.language.is_es && self.is_unsized(ty), "this array needs a size"),
                (is_const && self.program.types.as_reference(ty).is_some(), "a reference cannot be `const`"),
            ];
            self.forbid(name.span, rules);
        }
        if is_const && self.declare_constant(qualifiers, name, value) {
            return None;
        }
        let (role, class) =
            if is_global { (Role::Global, StorageClass::Private) } else { (Role::Local, StorageClass::Function) };
        let variable = Variable::new(Some(name.symbol), name.span, ty, role, class);
        let id = self.add_qualified(variable, qualifiers, Facts { is_const, ..Facts::default() });
        self.declare(name, Entity::Variable(id));
        if !is_global {
            return Some(StmtKind::Declare(id, value));
        }
        let value = value.filter(|value| !self.ty(*value).is_error())?;
        if self.program[value].constness != Constness::Runtime {
            self.program[id].initializer = Some(value);
            return None;
        }
        let needs = since(0, NEVER).or(EXT_shader_non_constant_global_initializers);
        self.require(needs, name.span, "a global's initializer that is not constant");
        let target = self.program.read(id, name.span);
        Some(StmtKind::Evaluate(self.program.assign(target, value, name.span)))
    }

    /// Declares a `const` as a name for its value, unless that is known only at run time.
    fn declare_constant(&mut self, qualifiers: &Qualifiers, name: Name, value: Option<ExprId>) -> bool {
        let mut value = value.unwrap_or_else(|| self.error(name.span, "a `const` needs an initializer"));
        let ty = self.ty(value);
        if self.program[value].constness == Constness::Runtime && !ty.is_error() {
            if self.scopes.is_global() {
                self.error(name.span, "a global `const` needs a constant initializer");
            } else {
                let needs = since(420, NEVER).or(ARB_shading_language_420pack);
                self.require(needs, name.span, "a `const` whose initializer is not constant");
            }
            return false;
        }
        if let Some(id) = qualifiers.value(LayoutId::ConstantId).filter(|_| !ty.is_error()) {
            let rules = [
                (!ty.is_scalar(), "a specialization constant must be a scalar"),
                (self.program.scalars(value).is_none(), "a specialization constant's default must be known"),
                (!self.resources.constant_ids.insert(id), "another constant already has this `constant_id`"),
            ];
            if self.forbid(name.span, rules) {
                let constant = self.specialization(Some(name), id, value);
                value = self.program.read(constant, name.span);
            }
        }
        let value = self.program.mention(value, name.span);
        self.program[value].precision = self.precision(qualifiers, ty, name.span);
        self.declare(name, Entity::Constant(value));
        true
    }

    pub(crate) fn specialization(&mut self, name: Option<Name>, id: u32, default: ExprId) -> VariableId {
        let (ty, span) = (self.ty(default), self.program[default].span);
        let constant = Variable {
            initializer: Some(default),
            decorations: vec![Decorate::word(Decoration::SpecId, id)],
            ..Variable::new(name.map(|name| name.symbol), span, ty, Role::Specialization, StorageClass::Private)
        };
        self.add_variable(constant, Facts::default())
    }

    /// `while (bool more = …)`: gives a declaration for before the loop, and a condition that assigns.
    pub(crate) fn declare_condition(
        &mut self,
        qualifiers: &Qualifiers,
        ty: Type,
        name: Name,
        value: ExprId,
    ) -> (StmtKind, ExprId) {
        let Some(StmtKind::Declare(variable, Some(value))) = self.declare_variable(qualifiers, ty, name, Some(value))
        else {
            return (StmtKind::Block(List::EMPTY), self.condition(value));
        };
        let target = self.program.read(variable, name.span);
        let condition = self.program.assign(target, value, name.span);
        (StmtKind::Declare(variable, None), self.condition(condition))
    }

    /// `invariant gl_Position;` and its like.
    pub(crate) fn requalify(&mut self, qualifiers: &Qualifiers, name: Name) {
        if self.redeclare_built_in_constant(qualifiers, name, None) {
            return;
        }
        self.check_site(
            qualifiers,
            Sites::NONE,
            Marks::INVARIANT | Marks::PRECISE,
            "a variable that is already declared",
        );
        let (id, member) = match self.scopes.find(name.symbol).or_else(|| self.built_in_variable(name)) {
            Some(Entity::Variable(id)) => (id, None),
            Some(Entity::Member(id, member)) => (id, Some(member as usize)),
            Some(_) => return self.reject(name.span, format!("{} is not a variable", self.quoted(name))),
            None => {
                self.unknown_name(name, Wanted::Variable);
                return;
            }
        };
        let is_interface = matches!(self.program[id].storage, StorageClass::Input | StorageClass::Output);
        let rules = [
            (
                qualifiers.storage != Storage::None
                    || qualifiers.precision.is_some()
                    || qualifiers.access != Access::NONE,
                "only `invariant` and `precise` can be added to a variable",
            ),
            (qualifiers.marks.has(Marks::INVARIANT) && !is_interface, "only an input or an output can be `invariant`"),
        ];
        self.forbid(name.span, rules);
        let (precise, decorations) = match member.zip(self.program.types.as_struct(self.program[id].ty)) {
            Some((member, block)) => {
                let member = &mut self.program.types[block].members[member];
                (&mut member.precise, &mut member.decorations)
            }
            None => {
                let variable = &mut self.program[id];
                (&mut variable.precise, &mut variable.decorations)
            }
        };
        *precise |= qualifiers.marks.has(Marks::PRECISE);
        let invariant = Decorate::flag(Decoration::Invariant);
        if qualifiers.marks.has(Marks::INVARIANT) && !decorations.contains(&invariant) {
            decorations.push(invariant);
        }
    }
}
