//! Names, members, swizzles, indices and lengths; and what may be assigned to.

use scoria_lower::{
    Access, BinaryOp, Constness, Contents, ExprId, ExprKind, Extent, Family, Role, Scalar, StructId, Swizzle, Type,
    TypeKind,
};
use scoria_source::{Diagnostic, Span};
use scoria_spirv::{BuiltIn, Op, StorageClass};

use super::report::suggestion;
use super::{Arrayed, Checker, Entity, Name, Wanted};
use crate::language::Extension::*;
use crate::language::{NEVER, Stage, since, with};

const SWIZZLE_SETS: [&[u8; 4]; 3] = [b"xyzw", b"rgba", b"stpq"];

impl Checker<'_> {
    pub(crate) fn identifier(&mut self, name: Name) -> ExprId {
        let Some(entity) = self.scopes.find(name.symbol).or_else(|| self.built_in_variable(name)) else {
            return self.unknown_name(name, Wanted::Variable);
        };
        match entity {
            Entity::Variable(variable) => {
                self.facts[variable.index()].is_used = true;
                self.program.read(variable, name.span)
            }
            Entity::Constant(value) => self.program.mention(value, name.span),
            Entity::Member(block, index) => {
                self.facts[block.index()].is_used = true;
                let block = self.program.read(block, name.span);
                self.member_of(block, index, name.span)
            }
            Entity::Function(function) => self.function_name(function, name),
            Entity::Type(_) | Entity::Unknown => self.program.error(name.span),
        }
    }

    fn member_of(&mut self, whole: ExprId, index: u32, span: Span) -> ExprId {
        self.check_built_in_member(self.ty(whole), index, span);
        self.program.part(whole, index, span)
    }

    pub(crate) fn field(&mut self, whole: ExprId, name: Name) -> ExprId {
        let (ty, span) = (self.ty(whole), self.program[whole].span.to(name.span));
        match self.program.types.kind(ty) {
            TypeKind::Struct(id) => self.named_member(whole, id, name, span),
            TypeKind::Reference(id) | TypeKind::BufferType(id) => {
                let block = self.program.types.intern(TypeKind::Struct(id));
                let block = self.program.add(ExprKind::Dereference(whole), block, span);
                self.named_member(block, id, name, span)
            }
            TypeKind::Numeric(_) if !ty.is_matrix() => self.swizzle(whole, name, span),
            _ if self.program.types.family(ty) == Some(Family::LongVector) => self.swizzle(whole, name, span),
            TypeKind::Error => whole,
            _ => self.error(name.span, format!("`{}` has no member {}", self.show(ty), self.quoted(name))),
        }
    }

    fn named_member(&mut self, whole: ExprId, id: StructId, name: Name, span: Span) -> ExprId {
        let members = &self.program.types[id].members;
        let is_it = |&index: &usize| members.get(index).is_some_and(|member| member.name == name.symbol);
        let likely = self.member_positions.get(&name.symbol).copied();
        if let Some(index) = likely.into_iter().chain(0..members.len()).find(is_it) {
            return self.member_of(whole, index as u32, span);
        }
        let help = suggestion(self.text(name.symbol), members.iter().map(|member| self.text(member.name)));
        let message = format!("`{}` has no member {}", self.show_type_of(whole), self.quoted(name));
        self.report(help.into_iter().fold(Diagnostic::error(name.span, message), Diagnostic::help))
    }

    fn swizzle(&mut self, whole: ExprId, name: Name, span: Span) -> ExprId {
        let (ty, letters) = (self.ty(whole), self.text(name.symbol).as_bytes());
        let size = self.program.types.length(ty).and_then(Extent::nominal).unwrap_or(1);
        let set = SWIZZLE_SETS.into_iter().find(|set| set.contains(&letters[0])).unwrap_or(SWIZZLE_SETS[0]);
        let lane = |letter: &u8| set.iter().position(|known| known == letter).map_or(u8::MAX, |lane| lane as u8);
        let swizzle = Swizzle::new(letters.iter().map(lane));
        if letters.len() > 4 || swizzle.lanes().iter().any(|lane| u32::from(*lane) >= size.min(4)) {
            let error =
                Diagnostic::error(name.span, format!("`{}` has no component {}", self.show(ty), self.quoted(name)));
            let [a, b, c] = SWIZZLE_SETS.map(|set| String::from_utf8_lossy(&set[..size.min(4) as usize]));
            return self.report(error.help(format!("a swizzle is up to four letters of `{a}`, of `{b}` or of `{c}`")));
        }
        if ty.is_scalar() {
            self.require(since(420, NEVER).or(ARB_shading_language_420pack), name.span, "a swizzle of a scalar");
        }
        self.program.swizzle(whole, swizzle, span)
    }

    pub(crate) fn index(&mut self, whole: ExprId, index: ExprId, span: Span) -> ExprId {
        let ty = self.ty(whole);
        if !self.ty(index).is_integer_scalar() {
            return self.mismatch(index, "an integer as an index");
        }
        self.check_readable(index);
        let length = self.program.types.length(ty).filter(|_| self.program.types.as_struct(ty).is_none());
        match (length, self.program.integer(index)) {
            (None, _) if ty.is_error() => whole,
            (None, _) => self
                .reference_arithmetic(BinaryOp::Add, whole, index, span)
                .unwrap_or_else(|| self.error(span, format!("`{}` cannot be indexed", self.show(ty)))),
            (Some(length), Some(known)) => {
                let limit = if let Extent::Fixed(length) = length { length } else { i32::MAX as u32 };
                let Some(known) = u32::try_from(known).ok().filter(|known| *known < limit) else {
                    return self.error(span, format!("the index {known} is out of range for `{}`", self.show(ty)));
                };
                if self.is_unsized(ty) {
                    self.grow(whole, known + 1);
                }
                self.program.index(whole, index, span)
            }
            (Some(_), None) => {
                self.check_run_time_index(whole, span);
                // SPIR-V reads every index as signed.
                let is_narrow = self.ty(index).as_scalar().is_some_and(|it| it.width() < 32 && !it.is_signed());
                let index = if is_narrow { self.program.convert(index, Scalar::U32) } else { index };
                self.program.index(whole, index, span)
            }
        }
    }

    /// Notes that an array with no size has at least `length` elements.
    fn grow(&mut self, array: ExprId, length: u32) {
        let least = match self.program[array].kind {
            ExprKind::Variable(variable) => &mut self.facts[variable.index()].least_length,
            ExprKind::Part(whole, member) => match self.program.types.as_struct(self.ty(whole)) {
                Some(id) => self.member_lengths.entry((id, member)).or_default(),
                None => return,
            },
            _ => return,
        };
        *least = length.max(*least);
    }

    /// Whether `array` is the last member of a block whose size the application decides.
    pub(crate) fn is_run_time_array(&self, array: ExprId) -> bool {
        let ExprKind::Part(whole, member) = self.program[array].kind else { return false };
        self.program.types.as_struct(self.ty(whole)).is_some_and(|id| self.ends_open(id, member))
    }

    fn check_run_time_index(&mut self, array: ExprId, span: Span) {
        if !self.is_unsized(self.ty(array)) || self.is_run_time_array(array) {
            return;
        }
        if let ExprKind::Variable(variable) = self.program[array].kind {
            let descriptors = [StorageClass::UniformConstant, StorageClass::Uniform, StorageClass::StorageBuffer];
            let facts = &mut self.facts[variable.index()];
            if facts.arrayed.is_some() || matches!(self.program[variable].role, Role::Heap { .. }) {
                return;
            } else if descriptors.contains(&self.program[variable].storage) {
                facts.stays_unsized = true;
                self.require(with(EXT_nonuniform_qualifier), span, "a run-time index into an array of unknown size");
                return;
            }
        }
        self.error(span, "an array needs a size before it is indexed with anything but a constant");
    }

    pub(crate) fn method(&mut self, whole: ExprId, name: Name) -> ExprId {
        let (ty, span) = (self.ty(whole), self.program[whole].span.to(name.span));
        let types = &self.program.types;
        let length = types.length(ty).filter(|_| types.as_struct(ty).is_none() && self.text(name.symbol) == "length");
        let length = match (length, types.family(ty)) {
            (None, _) if ty.is_error() => return whole,
            (None, _) => {
                return self.error(name.span, format!("`{}` has no method {}", self.show(ty), self.quoted(name)));
            }
            (Some(Extent::Fixed(length)), _) => self.program.uint(length, span),
            (Some(Extent::Specialized { value, .. }), _) => self.program.mention(value, span),
            (_, Some(family)) => {
                let is_nv = family == Family::CooperativeMatrixNv;
                let op = if is_nv { Op::CooperativeMatrixLengthNV } else { Op::CooperativeMatrixLengthKHR };
                let operand = self.program.add(ExprKind::TypeId, ty, span);
                self.program.instruction(op, Type::UINT, &[operand], span)
            }
            _ if self.is_run_time_array(whole) && self.program.storage(whole) == Some(StorageClass::StorageBuffer) => {
                self.program.add(ExprKind::RuntimeLength(whole), Type::UINT, span)
            }
            _ => return self.error(span, "this array's size is not known, so it has no `length()`"),
        };
        self.program[length].precision = scoria_lower::Precision::Full;
        self.program.convert(length, Scalar::I32)
    }

    /// Reports a target that cannot be assigned to.
    pub(crate) fn check_writable(&mut self, target: ExprId) -> bool {
        let ty = self.ty(target);
        self.allow_write_through_reference(target);
        let Some(problem) = self.write_problem(target) else { return !ty.is_error() };
        if !ty.is_error() {
            let span = self.program[target].span;
            self.error(span, format!("`{}` cannot be assigned to: {problem}", self.session.sources.text(span)));
        }
        false
    }

    /// glslang lets code write to a `readonly` block through a reference that has no name, and shaders do. A driver must then not
    /// be told that nothing writes there.
    fn allow_write_through_reference(&mut self, target: ExprId) {
        let root = self.program.root(target);
        let (ExprKind::Dereference(reference), Some(id)) =
            (self.program[root].kind, self.program.types.as_struct(self.ty(root)))
        else {
            return;
        };
        let is_temporary = self.program.storage(reference).is_none();
        let block = &mut self.program.types[id];
        let is_reference = block.block.is_some_and(|block| block.reference_align.is_some());
        if is_temporary && is_reference && block.members.iter().all(|member| member.access.has(Access::READ_ONLY)) {
            block.members.iter_mut().for_each(|member| member.access = member.access.without(Access::READ_ONLY));
            let message = "this writes through a `readonly` reference, so its block is taken to be writable";
            self.report(Diagnostic::warning(self.program[target].span, message));
        }
    }

    fn write_problem(&self, target: ExprId) -> Option<&'static str> {
        let program = &self.program;
        let Some(storage) = program.storage(target) else {
            return Some(if program[target].constness == Constness::Runtime {
                "it is not a variable"
            } else {
                "it is a constant"
            });
        };
        let facts = program.root_variable(target).map(|variable| &self.facts[variable.index()]);
        let stage = self.language.stage;
        Some(match storage {
            StorageClass::Input => "it is an input",
            StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::PushConstant => "it is uniform",
            StorageClass::ShaderRecordBufferKHR => "a shader record is read-only",
            StorageClass::HitAttributeKHR if stage != Stage::Intersection => {
                "only an intersection shader writes attributes"
            }
            _ if facts.is_some_and(|facts| facts.is_const) => "it is `const`",
            _ if matches!(program[target].kind, ExprKind::Swizzle(_, it) if it.repeats()) => {
                "it names a component twice"
            }
            StorageClass::Function if self.ty(target).shape().is_some() => return None,
            _ if program.access(target).has(Access::READ_ONLY) => "it is `readonly`",
            _ if self.holds(self.ty(target), Contents::OPAQUE) => "its type is opaque",
            _ if self.is_unsized(self.ty(target)) => "its size is not known",
            _ if stage == Stage::TessellationControl
                && facts.is_some_and(|facts| facts.arrayed == Some(Arrayed::OutputVertices))
                && !self.is_own_vertex(target) =>
            {
                "an output vertex must be indexed with `gl_InvocationID`"
            }
            _ => return None,
        })
    }

    fn is_own_vertex(&self, target: ExprId) -> bool {
        let chain = std::iter::successors(Some(target), |expr| self.program.whole_of(*expr));
        let first_step = chain.filter(|expr| self.program.whole_of(*expr).is_some()).last();
        match first_step.map(|step| self.program[step].kind) {
            Some(ExprKind::Index(_, index)) => {
                matches!(self.program[index].kind, ExprKind::Variable(it) if self.facts[it.index()].built_in == Some(BuiltIn::InvocationId))
            }
            step => step.is_none(),
        }
    }
}
