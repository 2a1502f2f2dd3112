//! What a module declares to the outside: entry points, variables, types and specialization constants.

mod constants;
mod read;
mod specialize;
mod types;
mod usage;

use std::fmt;
use std::ops::Range;

use scoria_ir::eval::Scalar;
use scoria_spirv::{Capability, Decoration, Dim, ModuleError, Op, SourceLanguage, StorageClass, Version};

pub use self::constants::Constant;
pub use self::read::reflect;
pub use self::specialize::{MapEntry, SPECIALIZED_VUID};
pub(crate) use self::types::numeric_name;
pub use self::types::{Image, Length, Member, Struct, Type, TypeId, Types};
use crate::{DescriptorType, Stage};

/// Why some words cannot be described. Reflection does not validate, and reads what it can of an invalid module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReflectError {
    Outline(ModuleError),
    Malformed { op: Op, offset: usize },
    TypeTooComplex { id: u32 },
    NotAShader { entry_point: String },
}

impl fmt::Display for ReflectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Outline(error) => error.fmt(f),
            Self::Malformed { op, offset } => write!(f, "the {op} at word {offset} is malformed"),
            Self::TypeTooComplex { id } => write!(
                f,
                "the type %{id} is past the limit of {} levels or {} nested members",
                types::MAX_DEPTH,
                types::MAX_NESTED_MEMBERS
            ),
            Self::NotAShader { entry_point } => write!(f, "the entry point `{entry_point}` is not a shader stage"),
        }
    }
}

impl std::error::Error for ReflectError {}

impl From<ModuleError> for ReflectError {
    fn from(error: ModuleError) -> Self {
        Self::Outline(error)
    }
}

#[derive(Clone, Debug)]
pub struct Reflection {
    pub version: Version,
    pub source_language: Option<SourceLanguage>,
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<String>,
    pub entry_points: Vec<EntryPoint>,
    /// The global variables, in the module's order.
    pub variables: Vec<Variable>,
    pub spec_constants: Vec<SpecConstant>,
    pub types: Types,
}

#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub name: String,
    pub stage: Stage,
    pub workgroup_size: Option<[Constant; 3]>,
    /// The ids, sorted, of the variables that `OpEntryPoint` lists, and of those that its code names.
    listed: Vec<u32>,
    used: Vec<u32>,
}

impl EntryPoint {
    /// Whether the variable is statically used: named by code that the entry point can call.
    pub fn uses(&self, variable: &Variable) -> bool {
        self.used.binary_search(&variable.id).is_ok()
    }

    /// Whether the variable is part of its interface, used or not.
    pub fn lists(&self, variable: &Variable) -> bool {
        self.listed.binary_search(&variable.id).is_ok()
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub id: u32,
    /// Its own name, or else its block's, or else its id as `%12`.
    pub name: String,
    pub own_name: Option<String>,
    pub class: StorageClass,
    /// The type that it holds.
    pub ty: TypeId,
    pub decorations: Decorations,
}

/// Decorations, each with its first literal.
#[derive(Clone, Debug, Default)]
pub struct Decorations(Vec<(Decoration, Option<u32>)>);

impl Decorations {
    pub fn has(&self, kind: Decoration) -> bool {
        self.0.iter().any(|&(known, _)| known == kind)
    }

    pub fn get(&self, kind: Decoration) -> Option<u32> {
        self.0.iter().find(|&&(known, _)| known == kind)?.1
    }
}

/// What a variable needs of a descriptor set layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    pub set: u32,
    pub binding: u32,
    pub ty: DescriptorType,
    /// None for an array without a size.
    pub count: Option<u32>,
    pub is_array: bool,
}

#[derive(Clone, Debug)]
pub struct SpecConstant {
    /// The id of its instruction.
    pub id: u32,
    pub spec_id: u32,
    pub name: Option<String>,
    pub ty: TypeId,
    pub scalar: Scalar,
    pub default_bits: u64,
}

impl Reflection {
    /// The variables that have bindings, in the module's order.
    pub fn descriptors(&self) -> impl Iterator<Item = (&Variable, Descriptor)> {
        self.variables.iter().filter_map(|variable| Some((variable, self.descriptor(variable)?)))
    }

    /// The plainest type of descriptor that can stand behind the variable, if it is a resource.
    pub fn descriptor_type(&self, variable: &Variable) -> Option<DescriptorType> {
        Some(match (variable.class, &self.types[self.types.unwrap_arrays(variable.ty).0]) {
            (StorageClass::StorageBuffer, _) => DescriptorType::StorageBuffer,
            (StorageClass::Uniform, Type::Struct(block)) if block.decorations.has(Decoration::BufferBlock) => {
                DescriptorType::StorageBuffer
            }
            (StorageClass::Uniform, _) => DescriptorType::UniformBuffer,
            (StorageClass::UniformConstant, Type::Sampler) => DescriptorType::Sampler,
            (StorageClass::UniformConstant, Type::Image(image)) => match (image.dim, image.is_storage) {
                (Dim::SubpassData, _) => DescriptorType::InputAttachment,
                (Dim::Buffer, true) => DescriptorType::StorageTexelBuffer,
                (Dim::Buffer, false) => DescriptorType::UniformTexelBuffer,
                (_, true) => DescriptorType::StorageImage,
                _ if image.has_sampler => DescriptorType::CombinedImageSampler,
                _ => DescriptorType::SampledImage,
            },
            (_, Type::Other(Op::TypeAccelerationStructureKHR)) => DescriptorType::AccelerationStructure,
            (_, Type::Other(Op::TypeTensorARM)) => DescriptorType::Tensor,
            _ => return None,
        })
    }

    fn descriptor(&self, variable: &Variable) -> Option<Descriptor> {
        let lengths = self.types.unwrap_arrays(variable.ty).1;
        Some(Descriptor {
            set: variable.decorations.get(Decoration::DescriptorSet).unwrap_or(0),
            binding: variable.decorations.get(Decoration::Binding)?,
            ty: self.descriptor_type(variable)?,
            count: lengths.iter().try_fold(1_u32, |count, length| Some(count.saturating_mul(length.count()?))),
            is_array: !lengths.is_empty(),
        })
    }

    /// The push-constant blocks, each with the bytes from its first member to the end of its last.
    pub fn push_constants(&self) -> impl Iterator<Item = (&Variable, Range<u64>)> {
        self.variables.iter().filter(|variable| variable.class == StorageClass::PushConstant).filter_map(|variable| {
            let start = self.types.block(variable.ty)?.members.iter().filter_map(Member::offset).min()?;
            Some((variable, u64::from(start)..self.types.size(variable.ty)))
        })
    }

    /// The inputs or the outputs of an entry point, built-in ones included.
    pub fn stage_variables<'a>(
        &'a self,
        entry: &'a EntryPoint,
        class: StorageClass,
    ) -> impl Iterator<Item = &'a Variable> {
        self.variables.iter().filter(move |variable| variable.class == class && entry.lists(variable))
    }

    /// Whether the variable has the decoration, or is a block whose members all have it.
    pub fn is_wholly(&self, variable: &Variable, kind: Decoration) -> bool {
        let members = self.types.block(variable.ty).map_or(&[][..], |block| &block.members);
        variable.decorations.has(kind)
            || !members.is_empty() && members.iter().all(|member| member.decorations.has(kind))
    }

    /// The bytes of workgroup memory that the entry point uses, not counting any padding that a device adds.
    pub fn workgroup_memory(&self, entry: &EntryPoint) -> u64 {
        let shared =
            self.variables.iter().filter(|variable| variable.class == StorageClass::Workgroup && entry.uses(variable));
        shared.fold(0, |total: u64, variable| match self.types.block(variable.ty) {
            // Explicitly laid out blocks all alias each other.
            Some(block) if block.decorations.has(Decoration::Block) => total.max(self.types.size(variable.ty)),
            _ => total.saturating_add(self.types.size(variable.ty)),
        })
    }
}
