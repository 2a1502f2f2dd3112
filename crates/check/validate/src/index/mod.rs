//! The index of a module: one record for each instruction, and its functions, blocks, entry points
//! and decorations.
//!
//! Every table has a blank first row that stands for "nothing". Following an id that is missing, or
//! an operand that is not there, leads to that row and from it only to itself, so a rule can ask
//! any question of any module without checking first.

mod calls;
mod decorations;
mod features;
mod node;
mod read;
mod sections;
mod shape;

use std::cell::OnceCell;
use std::ops::Range;

use scoria_spirv::{
    AddressingModel, Capability, Disassembler, ExtSet, Extension, MemoryModel, Op, StorageClass, Version,
};

pub(crate) use calls::EntryPoint;
pub(crate) use decorations::Decorated;
pub(crate) use node::Node;
pub(crate) use shape::{Contains, Form, Scalar, Shape};

use crate::Options;
use crate::stages::Stages;

/// What an id can be used as. Uses of a plain `Value`, which are most, need no further checks.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Role {
    /// A label, a string, an import or a decoration group; or an instruction without a result.
    #[default]
    Other,
    Value,
    Type,
    Function,
    /// A pointer that has no address, and so few uses.
    LogicalPointer,
    /// A value with 8-bit or 16-bit parts, in a module that can only store and convert those.
    StorageOnly,
    /// The result of `OpSampledImage`.
    SampledImage,
    NonSemantic,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Record {
    index: u32,
    /// Where its operands start in the module's words, after the result type and the result.
    operands: u32,
    /// The index of its result type.
    ty: u32,
    /// The block that it is in, or 0.
    block: u32,
    /// `contains` and `shape` describe a type, or a value's type.
    contains: Contains,
    shape: Shape,
    op: Op,
    operand_count: u16,
    role: Role,
    is_decorated: bool,
}

const _: () = assert!(size_of::<Record>() == 32);

#[derive(Clone, Default)]
pub(crate) struct Block {
    pub function: u32,
    /// The indexes of its first and last instructions.
    pub label: u32,
    pub terminator: u32,
}

#[derive(Clone, Default)]
pub(crate) struct Function {
    /// The indexes of its instructions, from `OpFunction` to `OpFunctionEnd`.
    pub nodes: Range<u32>,
    pub blocks: Range<u32>,
    /// Its part of the module's `calls`.
    calls: Range<usize>,
    /// The entry points that reach it, and their stages.
    entry_points: Vec<usize>,
    pub stages: Stages,
}

pub(crate) struct Module<'a> {
    pub options: &'a Options,
    pub version: Version,
    pub addressing: AddressingModel,
    pub memory_model: MemoryModel,
    /// The size of an image or a sampler in memory, if `OpSamplerImageAddressingModeNV` gives one.
    pub handle_bytes: u32,
    pub blocks: Vec<Block>,
    pub functions: Vec<Function>,
    pub entry_points: Vec<EntryPoint<'a>>,
    binary: scoria_spirv::Module<'a>,
    records: Vec<Record>,
    /// For each id, the index of its definition.
    by_id: Vec<u32>,
    /// The index of the first instruction after the annotations, and after the types and globals.
    globals: Range<u32>,
    features: features::Features,
    /// The id of each `OpExtInstImport`, in order, with its set.
    imports: Vec<(u32, ExtSet)>,
    /// Each execution mode's function id and index, sorted.
    modes: Vec<(u32, u32)>,
    /// Sorted by target.
    decorations: Vec<Decorated<'a>>,
    /// The index of each `OpFunctionCall`.
    calls: Vec<u32>,
    disassembler: OnceCell<Disassembler>,
}

impl<'a> Module<'a> {
    /// An empty index, for `read` to fill.
    pub(crate) fn new(binary: scoria_spirv::Module<'a>, options: &'a Options) -> Self {
        Self {
            options,
            version: binary.header.version,
            addressing: AddressingModel::Logical,
            memory_model: MemoryModel::Simple,
            handle_bytes: 0,
            blocks: vec![Block::default()],
            functions: vec![Function::default()],
            entry_points: Vec::new(),
            binary,
            records: vec![Record::default()],
            by_id: Vec::new(),
            globals: 0..0,
            features: features::Features::default(),
            imports: Vec::new(),
            modes: Vec::new(),
            decorations: Vec::with_capacity(24),
            calls: Vec::new(),
            disassembler: OnceCell::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn node(&self, index: u32) -> Node<'_> {
        Node { module: self, record: &self.records[index as usize] }
    }

    /// The blank row, where a fault of the whole module is reported.
    pub(crate) fn nothing(&self) -> Node<'_> {
        self.node(0)
    }

    /// The definition of an id.
    #[inline(always)]
    pub(crate) fn def(&self, id: u32) -> Node<'_> {
        self.node(self.by_id.get(id as usize).copied().unwrap_or(0))
    }

    #[inline]
    pub(crate) fn nodes(&self, indexes: Range<u32>) -> impl DoubleEndedIterator<Item = Node<'_>> + Clone {
        let records = self.records.get(indexes.start as usize..indexes.end as usize).unwrap_or_default();
        records.iter().map(|record| Node { module: self, record })
    }

    #[inline]
    pub(crate) fn all(&self) -> impl DoubleEndedIterator<Item = Node<'_>> + Clone {
        self.nodes(1..self.records.len() as u32)
    }

    /// What comes before the types: from the capabilities to the annotations.
    pub(crate) fn preamble(&self) -> impl Iterator<Item = Node<'_>> + Clone {
        self.nodes(1..self.globals.start)
    }

    /// The types, constants and variables outside functions.
    pub(crate) fn globals(&self) -> impl Iterator<Item = Node<'_>> + Clone {
        self.nodes(self.globals.clone())
    }

    /// One more than the index of the last of `globals`.
    pub(crate) fn globals_end(&self) -> usize {
        self.globals.end as usize
    }

    /// Whether the capability is declared, or implied by one that is.
    #[inline]
    pub(crate) fn has(&self, capability: Capability) -> bool {
        self.features.has(capability)
    }

    pub(crate) fn has_any(&self, capabilities: &[Capability]) -> bool {
        capabilities.iter().any(|&capability| self.has(capability))
    }

    pub(crate) fn has_extension(&self, extension: Extension) -> bool {
        self.features.has_extension(extension)
    }

    pub(crate) fn imports(&self, set: ExtSet) -> bool {
        self.imports.iter().any(|&(_, imported)| imported == set)
    }

    #[inline]
    pub(crate) fn is_vulkan(&self) -> bool {
        self.options.env.is_vulkan()
    }

    /// Whether pointers, other than those into physical storage buffers, have no address.
    #[inline]
    pub(crate) fn is_logical(&self) -> bool {
        matches!(self.addressing, AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64)
    }

    /// Whether the limits on what can be done with logical pointers apply.
    #[inline]
    pub(crate) fn restricts_pointers(&self) -> bool {
        self.is_logical() && !self.options.relax_logical_pointer && !self.options.before_hlsl_legalization
    }

    /// Whether memory of this storage class has offsets and strides.
    pub(crate) fn is_laid_out(&self, class: StorageClass) -> bool {
        match class {
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer => true,
            StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR => true,
            StorageClass::Workgroup => self.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
            _ => false,
        }
    }

    /// Made when the first message needs it.
    pub(crate) fn disassembler(&self) -> &Disassembler {
        self.disassembler.get_or_init(|| Disassembler::new(&self.binary, true))
    }
}
