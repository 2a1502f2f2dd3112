//! The entry function: it declares the global variables, fills the inputs, calls the body, and returns the outputs.

use std::collections::BTreeMap;
use std::fmt::Write;

use scoria_ir::Value;
use scoria_spirv::{Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};
use scoria_text::{Language, Result};

use crate::printer::{Parameter, Printer};
use crate::stage_io::Merged;
use crate::types::indirect;
use crate::{Binding, unsupported};

/// The pieces of the entry function. Statements and fields have no semicolons yet.
#[derive(Default)]
pub(crate) struct Entry {
    pub(crate) arguments: Vec<String>,
    pub(crate) input_fields: Vec<String>,
    pub(crate) output_fields: Vec<String>,
    /// By whether it is an output, location and index: what shares an attribute or an attachment.
    pub(crate) merged: BTreeMap<(bool, u32, u32), Vec<Merged>>,
    pub(crate) field_names: Option<scoria_text::Namer>,
    pub(crate) prologue: Vec<String>,
    pub(crate) epilogue: Vec<String>,
    pub(crate) bindings: Vec<Binding>,
    pub(crate) sizes_buffer: Option<u32>,
}

impl Printer<'_> {
    pub(crate) fn model(&self) -> ExecutionModel {
        self.module.entry_points[0].model
    }

    pub(crate) fn has_mode(&self, kind: ExecutionMode) -> bool {
        self.module.entry_points[0].modes.iter().any(|mode| mode.kind == kind)
    }

    pub(crate) fn begin_entry(&mut self) -> Result<Entry> {
        let (module, mut entry) = (self.module, Entry::default());
        self.bind_resources(&mut entry)?;
        let mut laid_out_blocks = 0;
        for &variable in module.globals.iter().filter(|&&global| module[global].op == Op::Variable) {
            let Some(class) = module.pointer_class(module.type_of(variable)) else { continue };
            let is_output = class == StorageClass::Output && module.entry_points[0].interface.contains(&variable);
            if self.parameters.contains_key(&variable) || !is_output && !self.facts.used.contains(&variable) {
                continue;
            }
            let ty = self.pointee(variable);
            laid_out_blocks += usize::from(
                class == StorageClass::Workgroup
                    && module.type_decorations(ty).iter().any(|it| it.kind == Decoration::Block),
            );
            match class {
                _ if laid_out_blocks > 1 => return Err(unsupported("shared blocks that alias each other")),
                StorageClass::Workgroup => self.shared_variable(variable, &mut entry)?,
                StorageClass::Private => entry.prologue.push(self.variable_declaration(variable)?),
                StorageClass::Input | StorageClass::Output => self.stage_variable(variable, class, &mut entry)?,
                other => return Err(unsupported(format_args!("a variable of the storage class {other}"))),
            }
            let ty = indirect(&self.type_name(ty)?, class, '&');
            let name = self.name(variable);
            self.parameters.insert(variable, vec![Parameter { ty, name }]);
        }
        self.merge_locations(&mut entry)?;
        Ok(entry)
    }

    fn shared_variable(&mut self, variable: Value, entry: &mut Entry) -> Result<()> {
        let (ty, name) = (self.type_name(self.pointee(variable))?, self.name(variable));
        entry.prologue.push(format!("threadgroup {ty} {name}"));
        if let Some(initial) = self.module.initializer(variable) {
            let first = Self::built_in_argument("thread_index_in_threadgroup", "uint", entry);
            entry.prologue.push(format!("if ({first} == 0u) {name} = {}", self.value(initial)?));
            entry.prologue.push("threadgroup_barrier(mem_flags::mem_threadgroup)".into());
        }
        Ok(())
    }

    pub(crate) fn end_entry(&mut self, mut entry: Entry, name: &str) -> Result<String> {
        let (mut text, function) = (String::new(), self.module.entry_points[0].function);
        let has_outputs = !entry.output_fields.is_empty();
        if self.model() == ExecutionModel::Vertex
            && has_outputs
            && !entry.output_fields.iter().any(|field| field.contains("[[position"))
        {
            entry.output_fields.push("float4 spvPosition [[position]]".into());
        }
        let [input_type, output_type] = ["in", "out"].map(|suffix| self.fresh_name(&format!("{name}_{suffix}")));
        for (ty, fields) in [(&input_type, &entry.input_fields), (&output_type, &entry.output_fields)] {
            if !fields.is_empty() {
                _ = writeln!(text, "struct {ty} {{\n    {};\n}};\n", fields.join(";\n    "));
            }
        }
        if !entry.input_fields.is_empty() {
            entry.arguments.insert(0, format!("{input_type} in [[stage_in]]"));
        }
        let keyword = match self.model() {
            ExecutionModel::Vertex => "vertex",
            ExecutionModel::Fragment if self.has_mode(ExecutionMode::EarlyFragmentTests) => {
                "[[early_fragment_tests]] fragment"
            }
            ExecutionModel::Fragment => "fragment",
            _ => "kernel",
        };
        let arguments =
            entry.arguments.iter().map(|argument| format!("\n    {argument}")).collect::<Vec<_>>().join(",");
        _ = writeln!(text, "{keyword} {} {name}({arguments}) {{", if has_outputs { &output_type } else { "void" });

        let passed: Vec<&str> =
            self.global_parameters(function).iter().map(|parameter| parameter.name.as_str()).collect();
        let mut statements = entry.prologue;
        statements.push(format!("{}({})", self.function_names[&function], passed.join(", ")));
        if has_outputs {
            statements.push(format!("{output_type} out = {{}}"));
            statements.extend(entry.epilogue);
            statements.push("return out".into());
        }
        Ok(format!("{text}    {};\n}}\n", statements.join(";\n    ")))
    }
}
