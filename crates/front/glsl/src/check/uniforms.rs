//! OpenGL's uniforms outside blocks and its atomic counters. OpenGL's SPIR-V has both as they are, and Vulkan's relaxed
//! rules gather them into blocks.

use std::ops::Range;

use rustc_hash::FxHashMap;
use scoria_lower::{
    Access, Block, Constness, Contents, Decorate, ExprId, Extent, Member, Role, StmtKind, Type, TypeKind, Variable,
    VariableId,
};
use scoria_source::{Diagnostic, Span};
use scoria_spirv::{Decoration, StorageClass as Class};

use super::variables::COMMON_MARKS;
use super::{Checker, Entity, Facts, Name, Qualifiers};
use crate::language::{Clients, LayoutId, Sites};

/// How many handles one uniform may hold, since each becomes a variable.
const MOST_HANDLES: usize = 4096;

#[derive(Default)]
pub(super) struct Uniforms {
    locations: Vec<Range<u64>>,
    default_block: Option<VariableId>,
    counters: FxHashMap<u32, CounterBinding>,
}

#[derive(Default)]
struct CounterBinding {
    next_offset: u32,
    taken: Vec<Range<u32>>,
    block: Option<VariableId>,
}

fn overlaps<T: PartialOrd>(taken: &[Range<T>], new: &Range<T>) -> bool {
    taken.iter().any(|other| other.start < new.end && new.start < other.end)
}

impl Checker<'_> {
    /// Whether a `uniform` of this type is one that plain Vulkan GLSL lacks, and this shader may have.
    pub(super) fn is_loose_uniform(&self, ty: Type) -> bool {
        let is_handle = self.program.is_opaque(ty) && !self.holds(ty, Contents::STRUCT | Contents::COUNTER);
        self.language.client != Clients::VULKAN && !is_handle && !ty.is_error()
    }

    /// Gives the statement that fills the variable, if one is needed.
    pub(super) fn declare_loose_uniform(
        &mut self,
        qualifiers: &Qualifiers,
        ty: Type,
        name: Name,
        value: Option<ExprId>,
    ) -> Option<StmtKind> {
        let value = value.filter(|value| !self.ty(*value).is_error());
        let is_constant = |value: ExprId| self.program[value].constness != Constness::Runtime;
        let rules = [
            (value.is_some() && self.language.is_es, "in ES, a uniform cannot have an initializer"),
            (!value.is_none_or(is_constant), "a uniform's initializer must be a constant"),
            (
                self.holds(ty, Contents::COUNTER) && self.holds(ty, Contents::STRUCT),
                "an atomic counter cannot be in a struct",
            ),
        ];
        if !self.forbid(name.span, rules) {
            self.declare(name, Entity::Unknown);
        } else if self.holds(ty, Contents::COUNTER) {
            self.declare_counter(qualifiers, ty, name);
        } else if self.language.client == Clients::OPENGL {
            self.declare_located_uniform(qualifiers, ty, name, value);
        } else {
            return self.declare_gathered_uniform(qualifiers, ty, name, value);
        }
        None
    }

    fn declare_located_uniform(&mut self, qualifiers: &Qualifiers, ty: Type, name: Name, value: Option<ExprId>) {
        let is_opaque = self.program.is_opaque(ty);
        let site = if is_opaque { Sites::HANDLE } else { Sites::LOOSE_UNIFORM };
        self.check_site(qualifiers, site, COMMON_MARKS, "a uniform outside a block");
        let mut variable = Variable::new(Some(name.symbol), name.span, ty, Role::Interface, Class::UniformConstant);
        variable.initializer = value;
        if !self.locate_uniform(qualifiers, &mut variable) && !is_opaque {
            self.lacks_location(qualifiers, name.span);
        }
        let id = self.add_qualified(variable, qualifiers, Facts::default());
        self.declare(name, Entity::Variable(id));
    }

    /// Gives one of OpenGL's uniforms the location that it declares, and says whether it declares one.
    pub(super) fn locate_uniform(&mut self, qualifiers: &Qualifiers, variable: &mut Variable) -> bool {
        let Some(first) = qualifiers.value(LayoutId::Location) else { return false };
        let locations = first.into()..self.leaves(variable.ty).saturating_add(first.into());
        let is_taken = overlaps(&self.uniforms.locations, &locations);
        self.forbid(variable.span, [(is_taken, "another uniform already has one of this uniform's locations")]);
        self.uniforms.locations.push(locations);
        variable.decorations.push(Decorate::word(Decoration::Location, first));
        true
    }

    /// How many things that are neither arrays nor structs a type holds.
    fn leaves(&self, ty: Type) -> u64 {
        self.program.types.summary(ty).leaves.into()
    }

    fn declare_gathered_uniform(
        &mut self,
        qualifiers: &Qualifiers,
        ty: Type,
        name: Name,
        value: Option<ExprId>,
    ) -> Option<StmtKind> {
        self.check_site(qualifiers, Sites::LOOSE_UNIFORM, COMMON_MARKS, "a uniform outside a block");
        let ignored = [(qualifiers.has(LayoutId::Location), "location"), (value.is_some(), "initializer")];
        for (_, what) in ignored.into_iter().filter(|(is_there, _)| *is_there) {
            self.report(Diagnostic::warning(name.span, format!("under Vulkan, a uniform's {what} is ignored")));
        }
        let block = self.uniforms.default_block.unwrap_or_else(|| {
            let slot = self.options.default_block;
            let binding = slot.binding.or_else(|| {
                (!self.options.auto_bindings).then(|| {
                    let error = Diagnostic::error(name.span, "the block that gathers such uniforms needs a binding");
                    self.report(error.help("give it one, or ask for automatic bindings"));
                    0
                })
            });
            self.gathering_block(slot.name, Class::Uniform, slot.set, binding, name.span)
        });
        self.uniforms.default_block = Some(block);
        let mut member = Member::new(name.symbol, name.span, self.without_handles(ty));
        member.precision = self.precision(qualifiers, ty, name.span);
        let index = self.gather(block, member);
        if !self.program.is_opaque(ty) {
            self.declare(name, Entity::Member(block, index));
            return None;
        }

        // The uniform is put together again in a private variable, which the legalization of resources takes apart.
        let variable = Variable::new(Some(name.symbol), name.span, ty, Role::Global, Class::Private);
        let copy = self.add_variable(variable, Facts { is_const: true, ..Facts::default() });
        self.declare(name, Entity::Variable(copy));
        let rules = [
            (!self.options.auto_bindings, "the textures in a uniform struct need automatic bindings"),
            (self.holds(ty, Contents::UNSIZED | Contents::SPECIALIZED), "this array needs a fixed size"),
            (self.leaves(ty) > MOST_HANDLES as u64, "a uniform that holds textures cannot have over 4,096 parts"),
        ];
        self.forbid(name.span, rules).then(|| {
            let whole = self.program.read(block, name.span);
            let data = self.program.part(whole, index, name.span);
            let value = self.with_handles(ty, data, self.text(name.symbol).to_owned());
            let target = self.program.read(copy, name.span);
            StmtKind::Evaluate(self.program.assign(target, value, name.span))
        })
    }

    /// `ty` with an `int` in the place of each handle, which is the layout that glslang gives it.
    fn without_handles(&mut self, ty: Type) -> Type {
        if !self.program.is_opaque(ty) {
            return ty;
        }
        let types = &self.program.types;
        let plain = match types.as_struct(types.innermost(ty)) {
            Some(id) => {
                let (name, mut members) = (types[id].name, types[id].members.clone());
                members.iter_mut().for_each(|member| member.ty = self.without_handles(member.ty));
                let id = self.program.types.declare(name, None);
                self.program.types.define(id, members)
            }
            None => Type::INT,
        };
        self.program.types.with_innermost(ty, plain)
    }

    /// A value of `ty` whose data is that of `data`, and whose handles are new uniforms named after their paths.
    fn with_handles(&mut self, ty: Type, data: ExprId, path: String) -> ExprId {
        let (span, types) = (self.program[data].span, &self.program.types);
        if !self.program.is_opaque(ty) {
            return data;
        }
        let paths: Vec<String> = match types.kind(ty) {
            TypeKind::Array(_, Extent::Fixed(length)) => (0..length).map(|index| format!("{path}[{index}]")).collect(),
            TypeKind::Struct(id) => {
                types[id].members.iter().map(|it| format!("{path}.{}", self.text(it.name))).collect()
            }
            _ => {
                let name = Some(self.session.names.intern(&path));
                let handle = Variable::new(name, span, ty, Role::Interface, Class::UniformConstant);
                let handle = self.add_variable(handle, Facts::default());
                return self.program.read(handle, span);
            }
        };
        let part = |(index, path)| {
            let data = self.program.part(data, index, span);
            self.with_handles(self.program.types.part(ty, index), data, path)
        };
        let parts: Vec<ExprId> = (0..).zip(paths).map(part).collect();
        self.program.construct(ty, &parts, span)
    }

    /// A new block with no instance name and, so far, no members.
    fn gathering_block(
        &mut self,
        name: &str,
        class: Class,
        set: Option<u32>,
        binding: Option<u32>,
        span: Span,
    ) -> VariableId {
        let is_storage = class == Class::StorageBuffer;
        let layout = Some(if is_storage { self.resources.buffer_layout } else { self.resources.uniform_layout });
        let name = Some(self.session.names.intern(name));
        let id = self.program.types.declare(name, Some(Block { layout, is_storage, reference_align: None }));
        let mut variable = Variable::new(None, span, self.program.types.define(id, Vec::new()), Role::Interface, class);
        variable.decorations.extend(set.map(|set| Decorate::word(Decoration::DescriptorSet, set)));
        variable.decorations.extend(binding.map(|binding| Decorate::word(Decoration::Binding, binding)));
        self.add_variable(variable, Facts::default())
    }

    /// Gives the member's index.
    fn gather(&mut self, block: VariableId, member: Member) -> u32 {
        let id = self.program.types.as_struct(self.program[block].ty).expect("a block is a struct");
        let members = &mut self.program.types[id].members;
        members.push(member);
        members.len() as u32 - 1
    }

    pub(crate) fn counter_type(&mut self, span: Span) -> Type {
        if self.language.client.has(Clients::OPENGL_STYLE) {
            return self.program.types.intern(TypeKind::Counter);
        }
        self.error(span, "Vulkan does not have atomic counters: use `atomicAdd` on a buffer");
        Type::ERROR
    }

    /// `layout(binding = 1, offset = 8) uniform atomic_uint;` says where that binding's next counter goes.
    pub(crate) fn declare_nothing(&mut self, qualifiers: &Qualifiers, ty: Type) {
        let place = qualifiers.value(LayoutId::Binding).zip(qualifiers.value(LayoutId::Offset));
        if let Some((binding, offset)) = place.filter(|_| self.holds(ty, Contents::COUNTER)) {
            self.uniforms.counters.entry(binding).or_default().next_offset = offset;
        }
    }

    fn declare_counter(&mut self, qualifiers: &Qualifiers, ty: Type, name: Name) {
        self.check_site(qualifiers, Sites::COUNTER, COMMON_MARKS, "an atomic counter");
        let (binding, size) = (qualifiers.value(LayoutId::Binding), self.leaves(ty).saturating_mul(4));
        let counters = self.uniforms.counters.entry(binding.unwrap_or(0)).or_default();
        let offset = qualifiers.value(LayoutId::Offset).unwrap_or(counters.next_offset);
        counters.next_offset = u32::try_from(size).map_or(u32::MAX, |size| offset.saturating_add(size));
        let bytes = offset..counters.next_offset;
        let (is_taken, block) = (overlaps(&counters.taken, &bytes), counters.block);
        counters.taken.push(bytes);
        let rules = [
            (binding.is_none() && !self.options.auto_bindings, "this needs `layout(binding = …)`"),
            (self.is_unsized(ty), "this array needs a size"),
            (!offset.is_multiple_of(4), "an atomic counter's offset must be a multiple of 4"),
            (is_taken, "this counter overlaps another"),
        ];
        self.forbid(name.span, rules);
        let binding = binding.unwrap_or(0);
        if self.language.client == Clients::OPENGL {
            let mut variable = Variable::new(Some(name.symbol), name.span, ty, Role::Interface, Class::AtomicCounter);
            variable.decorations =
                vec![Decorate::word(Decoration::Binding, binding), Decorate::word(Decoration::Offset, offset)];
            let id = self.add_variable(variable, Facts::default());
            return self.declare(name, Entity::Variable(id));
        }

        let block = block.unwrap_or_else(|| {
            let slot = self.options.counter_blocks;
            let kept = (!self.options.auto_bindings).then_some(binding);
            self.gathering_block(&format!("{}_{binding}", slot.name), Class::StorageBuffer, slot.set, kept, name.span)
        });
        self.uniforms.counters.entry(binding).or_default().block = Some(block);
        let stored = self.program.types.with_innermost(ty, Type::UINT);
        let member = Member::new(name.symbol, name.span, stored);
        let index =
            self.gather(block, Member { offset: Some(offset), access: Access::COHERENT | Access::VOLATILE, ..member });
        let whole = self.program.read(block, name.span);
        let counter = self.program.part(whole, index, name.span);
        self.program[counter].ty = ty;
        self.declare(name, Entity::Constant(counter));
    }
}
