//! What can be checked and settled only at the end of the file, and then the hand-over to lowering.

use scoria_ir::Module;
use scoria_lower::{CallFault, EmitOptions, Entry, Extent, FunctionId, Role, StmtId, emit};
use scoria_source::Span;
use scoria_spirv::{ExecutionModel, SourceLanguage, Version};

use super::Checker;
use crate::language::{Extension, Stage};

impl Checker<'_> {
    pub(crate) fn finish(mut self, prologue: Vec<StmtId>, end: Span) -> Option<Module> {
        let name = self.options.source_entry;
        let function = self.session.names.get(name).and_then(|name| self.overload_sets.get(&name).copied());
        let Some(function) = function.filter(|function| self.program[*function].body.is_some()) else {
            if !self.session.diagnostics.has_errors() {
                self.error(end, format!("the shader has no entry point: define `void {name}()`"));
            }
            return None;
        };
        if self.link.file > 0 {
            let used = self
                .program
                .source_extensions
                .iter()
                .filter_map(|it| Extension::from_name(self.session.names.text(*it)));
            used.for_each(|extension| self.language.extensions.insert(extension));
        }
        self.check_calls(function);
        self.finish_built_ins();
        self.finish_captures();
        let (modes, workgroup_size) = self.finish_modes(self.program[function].span);
        if self.session.diagnostics.has_errors() {
            return None;
        }
        self.size_arrays();
        if self.has_precise {
            self.program.propagate_precise();
        }
        let options = EmitOptions {
            version: self.spirv(),
            language: if self.language.is_es { SourceLanguage::ESSL } else { SourceLanguage::GLSL },
            language_version: self.language.version,
            storage_buffer_class: self.spirv() >= Version::V1_3 || self.pragmas.storage_buffer_class,
            line_info: self.options.line_info,
            debugger: self.options.debugger,
            forward_locals: self.options.optimizing && !self.options.line_info,
        };
        let name = self.session.names.intern(self.options.entry_name);
        let entry = Entry { name, function, model: self.execution_model(), modes, prologue, workgroup_size };
        let module = emit(&self.program, &[entry], &options, self.session);
        (!self.session.diagnostics.has_errors()).then_some(module)
    }

    fn execution_model(&self) -> ExecutionModel {
        let is_nv = self.language.has(Extension::NV_mesh_shader) && !self.language.has(Extension::EXT_mesh_shader);
        match self.language.stage {
            Stage::Task if is_nv => ExecutionModel::TaskNV,
            Stage::Mesh if is_nv => ExecutionModel::MeshNV,
            stage => stage.model(),
        }
    }

    /// Reports recursion anywhere, and functions that the entry point needs and no one defined.
    fn check_calls(&mut self, entry: FunctionId) {
        for (call, fault) in self.program.call_faults(std::mem::take(&mut self.calls), &[entry]) {
            let name = self.text(self.program[call.callee].name);
            let message = match fault {
                CallFault::Recursive => format!("this call of `{name}` is recursive, which GLSL forbids"),
                CallFault::Undefined => format!("`{name}` is called but never defined"),
            };
            self.reject(call.span, message);
        }
    }

    /// Gives each array that is still unsized the size that its uses imply.
    fn size_arrays(&mut self) {
        for id in self.program.variables() {
            let (variable, facts) = (&self.program[id], self.facts[id.index()]);
            if self.is_unsized(variable.ty) && !facts.stays_unsized && !matches!(variable.role, Role::Heap { .. }) {
                self.resize(id, Extent::Fixed(facts.least_length.max(1)), variable.span);
            }
        }
        self.program.types.structs().for_each(|id| self.size_members(id));
    }
}
