//! The instructions that open a module: requirements, entry points, modes and sources.

use scoria_ir::{EntryPoint, Operand};
use scoria_spirv::{Op, StorageClass, Version};

use crate::Writer;
use crate::section::{Section, Words};

/// The most bytes of source text in one instruction, with room for its other operands.
const SOURCE_PIECE: usize = 4 * (u16::MAX as usize - 8);

impl Writer<'_> {
    pub(crate) fn requirements(&self) -> Section {
        let mut section = Section::with_capacity(64);
        for capability in &self.module.capabilities {
            section.push(Op::Capability, &[capability.0]);
        }
        for extension in &self.module.extensions {
            section.push_with_string(Op::Extension, &[], extension, &[]);
        }
        section
    }

    /// The memory model, the entry points and their modes.
    pub(crate) fn entry_points(&mut self) -> Section {
        let module = self.module;
        let mut section = Section::with_capacity(64);
        section.push(Op::MemoryModel, &[module.addressing_model.0, module.memory_model.0]);
        for entry in &module.entry_points {
            let head = [entry.model.0, self.function_id(entry.function)];
            section.push_with_string(Op::EntryPoint, &head, &module[entry.name], &self.interface(entry));
        }
        for (index, entry) in module.entry_points.iter().enumerate() {
            // A mode belongs to the function, which entry points may share.
            if module.entry_points[..index].iter().any(|earlier| earlier.function == entry.function) {
                continue;
            }
            for mode in &entry.modes {
                let has_ids = mode.operands.iter().any(|operand| !matches!(operand, Operand::Literal(_)));
                let op = if has_ids { Op::ExecutionModeId } else { Op::ExecutionMode };
                section.push_parts(op, &[self.function_id(entry.function), mode.kind.0], &self.words(&mode.operands));
            }
        }
        section
    }

    fn interface(&mut self, entry: &EntryPoint) -> Words {
        let module = self.module;
        let is_listed = |class: Option<StorageClass>| {
            module.version >= Version::V1_4 || matches!(class, Some(StorageClass::Input | StorageClass::Output))
        };
        let listed = entry.interface.iter().filter(|&&variable| is_listed(module.pointer_class(module[variable].ty)));
        listed.map(|&variable| self.value_id(variable)).collect()
    }

    pub(crate) fn sources(&mut self) -> Section {
        let mut section = Section::default();
        for source in &self.module.sources {
            let mut head = Words::from_slice(&[source.language.0, source.version]);
            head.extend(source.file.map(|file| self.string_id(file)));
            let Some(mut text) = source.text.as_deref().filter(|_| source.file.is_some()) else {
                section.push(Op::Source, &head);
                continue;
            };
            let mut op = Op::Source;
            while op == Op::Source || !text.is_empty() {
                let (piece, rest) = text.split_at(text.floor_char_boundary(SOURCE_PIECE));
                section.push_with_string(op, &head, piece, &[]);
                (op, text) = (Op::SourceContinued, rest);
                head.clear();
            }
        }
        for extension in &self.module.source_extensions {
            section.push_with_string(Op::SourceExtension, &[], extension, &[]);
        }
        section
    }

    pub(crate) fn processes(&self) -> Section {
        let mut section = Section::default();
        for process in self.module.processes.iter().filter(|_| self.module.version >= Version::V1_1) {
            section.push_with_string(Op::ModuleProcessed, &[], process, &[]);
        }
        section
    }
}
