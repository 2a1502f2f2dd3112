//! Everything outside functions: the preamble, types, constants and variables.

use scoria_ir::eval::Scalar;
use scoria_ir::{EntryPoint, Flags, ImageType, Member, Mode, Source, StructData, Type, TypeKind, Value, Values};
use scoria_spirv::{
    AddressingModel, Capability, Decoration, Dim, ExecutionMode, ExecutionModel, FPEncoding, ImageFormat, Instruction,
    MOST_TYPE_DEPTH, MemoryModel, Nesting, Op, SourceLanguage, StorageClass, decode_string, string_word_count,
};
use smallvec::SmallVec;

use crate::{Def, Read, Reader, fault, word, words_from};

/// Of a long vector. Passes list a vector's components.
const MOST_COMPONENTS: u32 = 1 << 16;

impl Reader<'_> {
    /// `all` is every instruction outside functions, for looking ahead.
    pub(crate) fn read_global(&mut self, inst: &Instruction<'_>, all: &[Instruction<'_>]) -> Read<()> {
        let text = |index: usize| decode_string(words_from(inst, index));
        match inst.op {
            Op::Capability => self.module.require_capability(Capability(word(inst, 0)?)),
            Op::Extension => self.module.require_extension(&text(0)),
            Op::MemoryModel => {
                self.module.addressing_model = AddressingModel(word(inst, 0)?);
                self.module.memory_model = MemoryModel(word(inst, 1)?);
            }
            Op::ExtInstImport => {
                let set = self.module.ext_set(&text(1));
                self.define(inst, word(inst, 0)?, Def::Set(set))?;
            }
            Op::String => {
                let name = self.name_at(inst, 1);
                self.define(inst, word(inst, 0)?, Def::String(name))?;
            }
            Op::Source => self.module.sources.push(Source {
                language: SourceLanguage(word(inst, 0)?),
                version: word(inst, 1)?,
                file: inst
                    .words
                    .get(2)
                    .and_then(|&id| if let Def::String(file) = self.def(id) { Some(file) } else { None }),
                text: (inst.words.len() > 3).then(|| text(3)),
            }),
            Op::SourceContinued => {
                if let Some(source) = self.module.sources.last_mut() {
                    source.text.get_or_insert_default().push_str(&text(0));
                }
            }
            Op::SourceExtension => self.module.source_extensions.push(text(0)),
            Op::ModuleProcessed => self.module.processes.push(text(0)),
            // The writer makes function types from the functions.
            Op::Nop | Op::Line | Op::NoLine | Op::TypeFunction => {}
            Op::TypeForwardPointer => self.read_forward_pointer(inst, all)?,
            _ => match Self::info(inst)? {
                info if info.has_result_type => {
                    let (id, value) = (word(inst, 1)?, self.read_global_value(inst)?);
                    self.define(inst, id, Def::Value(value))?;
                    self.annotate(value, id)?;
                    if self.module[value].flags.has(Flags::DECORATED)
                        && self.module.is_interned(value)
                        && !self.module.globals.contains(&value)
                    {
                        self.module.globals.push(value);
                    }
                }
                info if info.has_result && info.name().starts_with("Type") => {
                    let ty = self.read_type(inst)?;
                    self.measure(inst, ty)?;
                    self.define(inst, word(inst, 0)?, Def::Type(ty))?;
                }
                _ => return Err(fault(inst, "it is not supported outside a function")),
            },
        }
        Ok(())
    }

    pub(crate) fn read_entry_point_or_mode(&mut self, inst: &Instruction<'_>) -> Read<()> {
        let Def::Function(function) = self.def(word(inst, usize::from(inst.op == Op::EntryPoint))?) else {
            return Err(fault(inst, "it does not name a function"));
        };
        if inst.op == Op::EntryPoint {
            let name_words = string_word_count(words_from(inst, 2)).unwrap_or(inst.words.len());
            let interface =
                words_from(inst, 2 + name_words).iter().map(|&id| self.value(inst, id)).collect::<Read<_>>()?;
            let (model, name) = (ExecutionModel(word(inst, 0)?), self.name_at(inst, 2));
            self.module.entry_points.push(EntryPoint { model, function, name, interface, modes: Vec::new() });
        } else {
            let mode = Mode { kind: ExecutionMode(word(inst, 1)?), operands: self.operands(inst)?[2..].into() };
            for entry in self.module.entry_points.iter_mut().filter(|entry| entry.function == function) {
                entry.modes.push(mode.clone());
            }
        }
        Ok(())
    }

    /// Makes the pointer now, to a struct that gets its members when its turn comes.
    fn read_forward_pointer(&mut self, inst: &Instruction<'_>, all: &[Instruction<'_>]) -> Read<()> {
        let id = word(inst, 0)?;
        let is_definition = |later: &&Instruction<'_>| later.op == Op::TypePointer && later.words.first() == Some(&id);
        let ahead = &all[all.partition_point(|earlier| earlier.offset < inst.offset)..];
        let definition = ahead.iter().find(is_definition).ok_or_else(|| fault(inst, "the pointer is never defined"))?;
        let pointee = word(definition, 2)?;
        if matches!(self.def(pointee), Def::Unknown) {
            let placeholder = self.module.new_struct(StructData::default());
            self.define(inst, pointee, Def::Type(placeholder))?;
        }
        let ty = self.read_type(definition)?;
        self.measure(definition, ty)?;
        self.define(inst, id, Def::Type(ty))
    }

    /// Refuses a type that later walks could not finish: one that holds itself, or nests past the limits.
    fn measure(&mut self, inst: &Instruction<'_>, ty: Type) -> Read<()> {
        let module = &self.module;
        let part_count = module.struct_data(ty).map_or(1, |data| data.members.len() as u32);
        let parts = (0..part_count).filter_map(|index| module.part_type(ty, index));
        let parts: Option<SmallVec<[Nesting; 8]>> = parts.map(|part| self.nestings.lookup(part)).collect();
        let parts = parts.ok_or_else(|| fault(inst, "it holds a struct that is not defined yet"))?;
        let nesting = if parts.is_empty() { Nesting::default() } else { Nesting::around(parts) };
        *self.nestings.entry(ty) = Some(nesting);
        nesting.check(MOST_TYPE_DEPTH).map_err(|message| fault(inst, message))
    }

    fn read_type(&mut self, inst: &Instruction<'_>) -> Read<Type> {
        let id = word(inst, 0)?;
        if inst.op == Op::TypeStruct {
            return self.read_struct(inst, id);
        }
        let mut decorations = self.annotations_of(id, &mut [])?.1;
        let mut stride = || decorations.extract_if(.., |decor| decor.kind == Decoration::ArrayStride).last()?.literal();
        let scalar = |known: Option<Scalar>| {
            known.map(TypeKind::Scalar).ok_or_else(|| fault(inst, "this width or encoding is not supported"))
        };
        let kind = match inst.op {
            Op::TypeVoid => TypeKind::Void,
            Op::TypeBool => TypeKind::Scalar(Scalar::Bool),
            Op::TypeInt => scalar(Scalar::int(word(inst, 1)?, word(inst, 2)? != 0))?,
            Op::TypeFloat => {
                scalar(Scalar::from_float_type(word(inst, 1)?, inst.words.get(2).copied().map(FPEncoding)))?
            }
            Op::TypeVector | Op::TypeMatrix if !(2..=MOST_COMPONENTS).contains(&word(inst, 2)?) => {
                return Err(fault(inst, format_args!("it must have from 2 to the limit of {MOST_COMPONENTS} parts")));
            }
            Op::TypeVector => TypeKind::Vector { element: self.type_at(inst, 1)?, count: word(inst, 2)? },
            Op::TypeMatrix => TypeKind::Matrix { column: self.type_at(inst, 1)?, count: word(inst, 2)? },
            Op::TypeArray => {
                TypeKind::Array { element: self.type_at(inst, 1)?, length: self.value_at(inst, 2)?, stride: stride() }
            }
            Op::TypeRuntimeArray => TypeKind::RuntimeArray { element: self.type_at(inst, 1)?, stride: stride() },
            Op::TypePointer => TypeKind::Pointer {
                class: StorageClass(word(inst, 1)?),
                pointee: self.type_at(inst, 2)?,
                stride: stride(),
            },
            Op::TypeImage if inst.words.len() == 8 => TypeKind::Image(ImageType {
                sampled_type: self.type_at(inst, 1)?,
                dim: Dim(inst.words[2]),
                depth: inst.words[3] as u8,
                arrayed: inst.words[4] != 0,
                multisampled: inst.words[5] != 0,
                sampled: inst.words[6] as u8,
                format: ImageFormat(inst.words[7]),
            }),
            Op::TypeSampler => TypeKind::Sampler,
            Op::TypeSampledImage => TypeKind::SampledImage(self.type_at(inst, 1)?),
            op => {
                let operands = self.operands(inst)?;
                let ty = self.module.other_type(op, &operands);
                return Ok(if decorations.is_empty() { ty } else { self.module.decorated_type(ty, decorations) });
            }
        };
        let ty = self.module.intern_type(kind);
        // SPIR-V lets only aggregates and pointers be declared twice, so the others have no twin to differ from.
        let has_twins =
            matches!(kind, TypeKind::Array { .. } | TypeKind::RuntimeArray { .. } | TypeKind::Pointer { .. });
        Ok(if decorations.is_empty() || !has_twins { ty } else { self.module.decorated_type(ty, decorations) })
    }

    fn read_struct(&mut self, inst: &Instruction<'_>, id: u32) -> Read<Type> {
        let member = |&member: &u32| self.ty(inst, member).map(Member::new);
        let members = words_from(inst, 1).iter().map(member).collect::<Read<Vec<Member>>>()?;
        let data = self.struct_data(id, members)?;
        let Def::Type(placeholder) = self.def(id) else { return Ok(self.module.new_struct(data)) };
        let undefined =
            self.module.struct_data_mut(placeholder).filter(|_| self.nestings.lookup(placeholder).is_none());
        *undefined.ok_or_else(|| fault(inst, "its id is defined twice"))? = data;
        Ok(placeholder)
    }

    fn read_global_value(&mut self, inst: &Instruction<'_>) -> Read<Value> {
        let ty = self.type_at(inst, 0)?;
        let scalar = self.module.as_scalar(ty).ok_or(());
        let scalar = || scalar.map_err(|()| fault(inst, "its type is not a scalar"));
        let bits = match inst.op {
            Op::ConstantTrue | Op::SpecConstantTrue => 1,
            _ => words_from(inst, 2).iter().take(2).rev().fold(0, |bits, &word| bits << 32 | u64::from(word)),
        };
        Ok(match inst.op {
            Op::Constant | Op::ConstantTrue | Op::ConstantFalse => self.module.const_scalar(scalar()?, bits),
            Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                self.module.new_spec_constant(scalar()?, bits)
            }
            Op::ConstantNull => self.module.const_null(ty),
            Op::ConstantComposite | Op::SpecConstantComposite => {
                let parts = words_from(inst, 2).iter().map(|&id| self.value(inst, id)).collect::<Read<Values>>()?;
                self.module.const_composite(ty, &parts)
            }
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                let (value, operands) = (self.value_at(inst, 1)?, self.operands(inst)?);
                self.module[value].ty = ty;
                self.module.rewrite(value, inst.op, &operands);
                self.module.globals.push(value);
                value
            }
            Op::Undef
            | Op::SpecConstantOp
            | Op::ConstantCompositeReplicateEXT
            | Op::SpecConstantCompositeReplicateEXT => {
                let operands = self.operands(inst)?;
                self.module.intern_global(inst.op, ty, &operands)
            }
            op => {
                let operands = self.operands(inst)?;
                self.module.new_global(op, ty, &operands)
            }
        })
    }
}
