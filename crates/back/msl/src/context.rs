//! What the passes know and decide besides the module itself.

use scoria_ir::{Location, Module, Table, Value};
use scoria_opt::lowering::isolate_entry_point;
use scoria_spirv::{ExecutionMode, ExecutionModel};
use scoria_text::{Error, Result};

use crate::bind::{Resource, Slots};
use crate::defaults::Defaults;
use crate::layout::Layout;
use crate::raise::Textures;
use crate::{AuxiliaryBuffers, Options, unsupported};

pub(crate) struct Context<'a> {
    pub options: &'a Options<'a>,
    pub stage: ExecutionModel,
    pub defaults: Defaults,
    pub warnings: Vec<Error>,
    /// The variables that the input's code names. Hosts number resources by these, whatever is removed later.
    pub used: Table<Value, bool>,

    pub resources: Vec<Resource>,
    pub textures: Textures,
    pub auxiliary_buffers: AuxiliaryBuffers,
    pub slots: Slots,
    pub layout: Layout,

    /// The arguments of the entry function that are not resources.
    pub arguments: Vec<Field>,
    /// The members of its `[[stage_in]]` argument, and of its result.
    pub inputs: Vec<Field>,
    pub outputs: Vec<Field>,
    /// The variables that never change, which stand outside any function.
    pub tables: Vec<Value>,
    /// The variables that the entry function declares for the functions that it calls.
    pub hoisted: Vec<Value>,
}

/// A variable that Metal fills or takes, by this attribute.
pub(crate) struct Field {
    pub variable: Value,
    pub attribute: String,
}

impl<'a> Context<'a> {
    /// Also removes all entry points but the one that the options ask for.
    pub(crate) fn new(module: &mut Module, options: &'a Options<'a>) -> Result<Self> {
        isolate_entry_point(module, options.entry_point.as_deref(), options.stage).map_err(Error::new)?;
        let stage = module.entry_points[0].model;
        if !matches!(stage, ExecutionModel::Vertex | ExecutionModel::Fragment | ExecutionModel::GLCompute) {
            return Err(unsupported(format_args!("the {stage} stage")));
        }
        Ok(Self {
            options,
            stage,
            defaults: Defaults::new(module),
            warnings: Vec::new(),
            used: Table::default(),
            resources: Vec::new(),
            textures: Textures::default(),
            auxiliary_buffers: AuxiliaryBuffers::default(),
            slots: Slots::default(),
            layout: Layout::default(),
            arguments: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            tables: Vec::new(),
            hoisted: Vec::new(),
        })
    }

    /// Says once, at its first place, that the translation does less than the shader asks.
    pub(crate) fn warn(&mut self, module: &Module, location: Option<Location>, message: impl Into<String>) {
        let warning = Error::new(message).at(module, location);
        if self.warnings.iter().all(|known| known.message != warning.message) {
            self.warnings.push(warning);
        }
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = &Field> {
        self.arguments.iter().chain(&self.inputs).chain(&self.outputs)
    }
}

pub(crate) fn has_mode(module: &Module, kind: ExecutionMode) -> bool {
    module.entry_points[0].modes.iter().any(|mode| mode.kind == kind)
}
