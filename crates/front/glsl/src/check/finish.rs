//! What can be checked and settled only at the end of the file, and then the hand-over to lowering.

use scoria_ir::Module;
use scoria_lower::{EmitOptions, Entry, Extent, FunctionId, Role, StmtId, emit};
use scoria_source::Span;
use scoria_spirv::{ExecutionModel, SourceLanguage, Version};

use super::Checker;
use super::calls::Call;
use crate::language::{Extension, Stage};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    NotYet,
    Open,
    Done,
}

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
            entry_name: self.options.entry_name,
            language: if self.language.is_es { SourceLanguage::ESSL } else { SourceLanguage::GLSL },
            language_version: self.language.version,
            storage_buffer_class: self.spirv() >= Version::V1_3 || self.pragmas.storage_buffer_class,
            line_info: self.options.line_info,
            forward_locals: self.options.optimizing && !self.options.line_info,
        };
        let entry = Entry { function, model: self.execution_model(), modes, prologue, workgroup_size };
        let module = emit(&self.program, &entry, &options, self.session);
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
        let mut calls = std::mem::take(&mut self.calls);
        let caller = |call: &Call| call.caller.unwrap_or(entry);
        calls.sort_by_key(caller);
        let callees = |of: FunctionId| {
            calls[calls.partition_point(|call| caller(call) < of)..].iter().take_while(move |call| caller(call) == of)
        };
        let mut visits = vec![Visit::NotYet; self.signatures.len()];
        for root in std::iter::once(entry).chain(calls.iter().map(caller)) {
            let mut path = Vec::new();
            if visits[root.index()] == Visit::NotYet {
                visits[root.index()] = Visit::Open;
                path.push((root, callees(root)));
            }
            while let Some((function, rest)) = path.last_mut() {
                let Some(&Call { callee, span, .. }) = rest.next() else {
                    visits[function.index()] = Visit::Done;
                    path.pop();
                    continue;
                };
                let name = self.program[callee].name;
                match visits[callee.index()] {
                    Visit::Done => {}
                    Visit::Open => self
                        .reject(span, format!("this call of `{}` is recursive, which GLSL forbids", self.text(name))),
                    Visit::NotYet => {
                        if root == entry && self.program[callee].body.is_none() {
                            self.error(span, format!("`{}` is called but never defined", self.text(name)));
                        }
                        visits[callee.index()] = Visit::Open;
                        path.push((callee, callees(callee)));
                    }
                }
            }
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
