//! What HLSL predeclares: functions, constants, and the methods of its objects.
//!
//! All of it is static tables, which cost nothing until a shader names an entry.

mod atomics;
mod buffers;
mod library;
mod math;
mod rays;
mod sampling;
mod table;
mod textures;
mod vulkan;
mod waves;

use scoria_lower::{ByClass, Decorate, ExprKind, Role};
use scoria_spirv::{BuiltIn, Decoration, ExecutionModel, GlslStd450, Op, StorageClass, Version};

use self::atomics::Atomic;
use self::table::{CONSTANTS, INTRINSICS, MISSING};
use crate::check::{Term, Terms};
use crate::front::{Checked, Front, Name};
use crate::scopes::{Entity, ScopeId};
use crate::types::{Argument, Base, Kind, Numeric, Ty};

type Rule = fn(&mut Front<'_>, &[Term]) -> Checked<Term>;
type GenericRule = fn(&mut Front<'_>, &[Argument], &[Term]) -> Checked<Term>;

pub(crate) struct Intrinsic {
    name: &'static str,
    /// The fewest and the most arguments.
    counts: (u8, u8),
    meaning: Meaning,
}

#[derive(Clone, Copy)]
enum Meaning {
    /// Works on each component of arguments that are brought to one type.
    Each(Domain, Operation),
    Custom(Rule),
    /// Takes a template's arguments too.
    Generic(GenericRule),
    Input(BuiltIn, Ty),
    /// The scope and the semantics of the memory that it orders, and whether the group waits.
    Barrier(u32, u32, bool),
    Atomic(Atomic),
}

/// The component types that an operation has. Others are converted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Domain {
    Any,
    /// Anything but a boolean.
    Number,
    Integer,
    /// Any floating-point type.
    Float,
    /// A floating-point type that is not `double`.
    Single,
    /// Computed as this type, and converted back.
    Through(Base),
    Only(Base),
}

/// What is done to scalars or vectors of one type.
#[derive(Clone, Copy)]
enum Operation {
    Standard(ByClass<GlslStd450>),
    Core(Op),
    /// Gives booleans.
    Test(Op),
    /// An operation across the wave, with its group operation if it takes one.
    Wave(ByClass<Op>, Option<u32>),
    Formula(Rule),
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    INTRINSICS.iter().map(|intrinsic| intrinsic.name).chain(library::names())
}

/// Advice for a name that HLSL has and this compile does not.
pub(crate) fn why_missing(name: &str) -> Option<&'static str> {
    MISSING.iter().find(|(prefixes, _)| prefixes.split(' ').any(|prefix| name.starts_with(prefix))).map(|row| row.1)
}

impl Front<'_> {
    /// Gives `name` its meaning in one of the two predeclared scopes, if it has one there.
    pub(crate) fn predeclare(&mut self, scope: ScopeId, name: Name) -> Option<Entity> {
        if self.scopes.is_known_absent(scope, name.symbol) {
            return None;
        }
        let prefix = if scope == ScopeId::VULKAN { "vk::" } else { "" };
        let entity = self.predeclared_entity(&[prefix, self.text(name.symbol)].concat(), name);
        match entity {
            Some(entity) => self.scopes.bind(scope, name, entity),
            None => self.scopes.note_absent(scope, name.symbol),
        }
        entity
    }

    fn predeclared_entity(&mut self, text: &str, name: Name) -> Option<Entity> {
        if let Some(ty) = self.type_named(text) {
            Some(ty)
        } else if let Some(intrinsic) = INTRINSICS.iter().find(|intrinsic| intrinsic.name == text) {
            Some(Entity::Intrinsic(intrinsic))
        } else if let Some((_, value)) = CONSTANTS.iter().find(|(known, _)| *known == text) {
            Some(Entity::Value(self.uint(*value)))
        } else if let "ResourceDescriptorHeap" | "SamplerDescriptorHeap" = text {
            let ty = self.ty(Kind::Heap { of_samplers: text.starts_with('S') });
            Some(Entity::Value(self.constant(ty, &[0])))
        } else if text == "vk" {
            Some(Entity::Namespace(ScopeId::VULKAN))
        } else {
            self.read_library(text, name)
        }
    }

    fn require_count(&mut self, name: &str, (fewest, most): (u8, u8), given: usize) -> Checked<()> {
        if (usize::from(fewest)..=usize::from(most)).contains(&given) {
            return Ok(());
        }
        let wanted = if fewest == most { fewest.to_string() } else { format!("{fewest} to {most}") };
        self.fail(format!("`{name}` takes {wanted} argument{}, not {given}", if most == 1 { "" } else { "s" }))
    }

    pub(crate) fn call_intrinsic(
        &mut self,
        intrinsic: &Intrinsic,
        explicit: &[Argument],
        arguments: &[Term],
    ) -> Checked<Term> {
        self.require_count(intrinsic.name, intrinsic.counts, arguments.len())?;
        let result = match intrinsic.meaning {
            Meaning::Generic(rule) => rule(self, explicit, arguments),
            _ if !explicit.is_empty() => self.fail(format!("`{}` is not a template", intrinsic.name)),
            Meaning::Each(domain, operation) => self.each(domain, operation, arguments),
            Meaning::Custom(rule) => rule(self, arguments),
            Meaning::Input(built_in, ty) => Ok(self.built_in_input(built_in, ty)),
            Meaning::Barrier(scope, semantics, waits) => Ok(self.barrier(scope, semantics, waits)),
            Meaning::Atomic(atomic) => self.atomic(atomic, arguments[0], &arguments[1..]),
        };
        result.map(Term::read_only)
    }

    /// A method of a texture, a buffer or another predeclared object.
    pub(crate) fn object_method(
        &mut self,
        object: Term,
        name: Name,
        explicit: &[Argument],
        arguments: &[Term],
    ) -> Checked<Term> {
        match (self.types.kind(object.ty), self.text(name.symbol), arguments) {
            (Kind::Buffer(buffer), ..) => self.buffer_method(object, buffer, name, explicit, arguments),
            (Kind::Texture(texture), ..) => self.texture_method(object, texture, name, arguments),
            (Kind::RayQuery { flags }, ..) => self.ray_query_method(object, flags, name, arguments),
            (Kind::Stream(_, vertex), "Append", &[value]) => self.append_vertex(vertex, value),
            (Kind::Stream(..), "RestartStrip", []) => Ok(self.effect(Op::EndPrimitive, Ty::VOID, &[])),
            (Kind::Stream(..), ..) => self.unknown_member(object.ty, name, &["Append", "RestartStrip"]),
            (Kind::Pointer(pointee, _), "Get", []) => Ok(self.pointee(object, pointee)),
            _ => self.unknown_member(object.ty, name, &[]),
        }
    }

    /// The type that `arguments` meet in, within `domain`.
    fn type_within(&mut self, domain: Domain, arguments: &[Term]) -> Checked<Numeric> {
        let common = self.common_type(arguments)?;
        let common = self.settled_type(common, arguments);
        let base = match (domain, common.base) {
            (Domain::Only(base), _) => base,
            (Domain::Integer, base) if base.is_float() && self.options.follows_glslang() => Base::Uint,
            (Domain::Integer, base) if base.is_float() => {
                return self.fail(format!("this takes integers, not `{}`", self.show(common.ty())));
            }
            (Domain::Number | Domain::Integer, Base::Bool) => Base::Int,
            (Domain::Any | Domain::Number | Domain::Integer, base) => base,
            (Domain::Single, Base::Double) => Base::Float,
            (_, base) if base.is_float() => base,
            _ => Base::Float,
        };
        Ok(common.with_base(base))
    }

    /// The arguments in the one type that they meet in.
    fn unify(&mut self, domain: Domain, arguments: &[Term]) -> Checked<(Numeric, Terms)> {
        let common = self.type_within(domain, arguments)?;
        Ok((common, arguments.iter().map(|argument| self.convert(*argument, common.ty())).collect::<Checked<_>>()?))
    }

    fn each(&mut self, domain: Domain, operation: Operation, arguments: &[Term]) -> Checked<Term> {
        let (common, mut operands) = self.unify(domain, arguments)?;
        let Domain::Through(base) = domain else {
            return self.by_rows(common, &operands, &mut |this, rows| this.operate(operation, rows));
        };
        operands.iter_mut().for_each(|operand| *operand = self.with_base(*operand, base));
        let result = self.by_rows(common, &operands, &mut |this, rows| this.operate(operation, rows))?;
        Ok(self.with_base(result, common.base))
    }

    fn operate(&mut self, operation: Operation, operands: &[Term]) -> Checked<Term> {
        let (ty, numeric) = (operands[0].ty, self.number_of(operands[0])?);
        Ok(match operation {
            Operation::Standard(choices) => self.standard(choices.get(numeric.base.scalar()), ty, operands),
            Operation::Core(op) => self.instruction(op, ty, operands),
            Operation::Test(op) => self.instruction(op, numeric.with_base(Base::Bool).ty(), operands),
            Operation::Wave(choices, group) => self.wave(choices.get(numeric.base.scalar()), ty, group, operands),
            Operation::Formula(rule) => {
                let shared: Terms = operands.iter().map(|operand| self.share(*operand)).collect();
                let result = rule(self, &shared)?;
                // A formula may use its operands in any order.
                let ordered = shared.iter().copied().filter(|operand| self.has_effects(*operand));
                self.in_order(&ordered.chain([result]).collect::<Terms>())
            }
        })
    }

    /// An instruction that changes something, or depends on what has changed.
    pub(crate) fn effect(&mut self, op: Op, ty: Ty, operands: &[Term]) -> Term {
        let effect = self.instruction(op, ty, operands);
        self.program[effect.id].traits |= scoria_lower::Traits::EFFECTS;
        effect
    }

    pub(crate) fn barrier(&mut self, scope: u32, semantics: u32, waits: bool) -> Term {
        let operands = [scoria_spirv::Scope::Workgroup.0, scope, semantics].map(|word| self.uint(word));
        match waits {
            true => self.effect(Op::ControlBarrier, Ty::VOID, &operands),
            false => self.effect(Op::MemoryBarrier, Ty::VOID, &operands[1..]),
        }
    }

    /// From SPIR-V 1.6 on, a discarded invocation goes on as a helper, as it does in Direct3D.
    pub(crate) fn discard(&mut self) -> Term {
        let demotes = self.options.spirv >= Version::V1_6 || self.options.demotes_on_discard;
        self.effect(if demotes { Op::DemoteToHelperInvocation } else { Op::Kill }, Ty::VOID, &[])
    }

    /// The value of a built-in input, whose variable has the type that it is first asked for in.
    pub(crate) fn built_in_input(&mut self, built_in: BuiltIn, ty: Ty) -> Term {
        let variable = self.built_ins.get(&built_in).copied().unwrap_or_else(|| {
            let id = self.new_variable(None, ty, Role::Global, StorageClass::Input);
            let is_integer = self.types.base(self.types.innermost(ty)).is_some_and(Base::is_integer);
            let is_flat = is_integer && self.options.stage == Some(ExecutionModel::Fragment);
            let decorations = &mut self.program[id].decorations;
            decorations.push(Decorate::word(Decoration::BuiltIn, built_in.0));
            decorations.extend(is_flat.then(|| Decorate::flag(Decoration::Flat)));
            id
        });
        self.built_ins.insert(built_in, variable);
        self.read(variable, ty)
    }

    /// The two members of the struct that an instruction gives.
    fn struct_result(&mut self, kind: ExprKind, members: [Ty; 2]) -> [Term; 2] {
        let ty = self.result_struct(members);
        let both = self.program.add(kind, ty, self.here);
        let both = Term { id: self.program.share(both), ..self.nothing() };
        [0, 1].map(|index| self.part(both, index, members[index as usize]))
    }
}
