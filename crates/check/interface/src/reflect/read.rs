//! Reading a module's declarations into a [`Reflection`].

use rustc_hash::FxHashMap;
use scoria_ir::eval::Scalar;
use scoria_spirv::{
    BuiltIn, Capability, Class, Decoration, Dim, ExecutionMode, ExecutionModel, FPEncoding, ImageFormat, Instruction,
    Module, Op, SourceLanguage, StorageClass, decode_string, string_word_count,
};

use super::constants::Constants;
use super::usage::Usage;
use super::{
    Constant, Decorations, EntryPoint, Image, Length, Member, ReflectError, Reflection, SpecConstant, Struct, Type,
    TypeId, Types, Variable,
};
use crate::Stage;

/// Describes the module in `words`.
pub fn reflect(words: &[u32]) -> Result<Reflection, ReflectError> {
    read(words, true)
}

impl Reflection {
    /// Describes what [`Self::specialize`] made. Its code is the same, so that is not read again.
    pub fn of_specialized(&self, words: &[u32]) -> Result<Self, ReflectError> {
        let mut specialized = read(words, false)?;
        for (entry, original) in specialized.entry_points.iter_mut().zip(&self.entry_points) {
            entry.used.clone_from(&original.used);
        }
        Ok(specialized)
    }
}

fn read(words: &[u32], reads_code: bool) -> Result<Reflection, ReflectError> {
    let module = Module::new(words)?;
    let mut reader = Reader::default();
    let mut code_start = None;
    for instruction in module.instructions() {
        let instruction = instruction?;
        if instruction.op == Op::Function {
            if !reads_code {
                break;
            }
            code_start.get_or_insert(instruction.offset);
            reader.usage.declare_function(instruction.result().unwrap_or_default());
        } else if code_start.is_none() {
            reader.declaration(instruction)?;
        }
    }
    if let Some(start) = code_start {
        reader.usage.read_code(module.instructions_from(start).flatten());
    }
    let entry_points = reader.entries.iter().map(|entry| reader.entry_point(entry)).collect::<Result<_, _>>()?;
    let Reader { source_language, capabilities, extensions, variables, spec_constants, types, .. } = reader;
    Ok(Reflection {
        version: module.header.version,
        source_language,
        capabilities,
        extensions,
        entry_points,
        variables,
        spec_constants,
        types,
    })
}

/// An id, or one member of a struct.
type Target = (u32, Option<u32>);

/// The operands of an `OpEntryPoint`.
struct Entry<'a> {
    model: ExecutionModel,
    function: u32,
    name: String,
    interface: &'a [u32],
}

#[derive(Default)]
struct Reader<'a> {
    source_language: Option<SourceLanguage>,
    capabilities: Vec<Capability>,
    extensions: Vec<String>,
    entries: Vec<Entry<'a>>,
    /// By function: `LocalSize` or `LocalSizeId`, with its operands.
    local_sizes: FxHashMap<u32, (ExecutionMode, [u32; 3])>,
    /// The constant that is the `WorkgroupSize` built-in, which overrides those modes.
    workgroup_size: Option<u32>,
    names: FxHashMap<Target, &'a [u32]>,
    decorations: FxHashMap<Target, Decorations>,
    types: Types,
    forward_pointers: Vec<TypeId>,
    constants: Constants,
    spec_constants: Vec<SpecConstant>,
    variables: Vec<Variable>,
    usage: Usage,
}

impl<'a> Reader<'a> {
    fn declaration(&mut self, instruction: Instruction<'a>) -> Result<(), ReflectError> {
        let op = instruction.op;
        let malformed = ReflectError::Malformed { op, offset: instruction.offset };
        match (op, instruction.words) {
            (Op::Capability, &[capability]) => self.capabilities.push(Capability(capability)),
            (Op::Source, [language, ..]) => self.source_language = Some(SourceLanguage(*language)),
            (Op::Extension, name) => self.extensions.push(decode_string(name)),
            (Op::ExtInstImport, [id, name @ ..]) if decode_string(name).contains("DebugInfo") => {
                self.usage.debug_sets.push(*id);
            }
            (Op::EntryPoint, &[model, function, ref rest @ ..]) => {
                let (name, interface) = rest.split_at(string_word_count(rest).ok_or(malformed)?);
                self.entries.push(Entry {
                    model: ExecutionModel(model),
                    function,
                    name: decode_string(name),
                    interface,
                });
            }
            (Op::ExecutionMode | Op::ExecutionModeId, &[function, mode, x, y, z]) => {
                if let mode @ (ExecutionMode::LocalSize | ExecutionMode::LocalSizeId) = ExecutionMode(mode) {
                    self.local_sizes.insert(function, (mode, [x, y, z]));
                }
            }
            (Op::Name, [id, name @ ..]) => _ = self.names.insert((*id, None), name),
            (Op::MemberName, [id, member, name @ ..]) => _ = self.names.insert((*id, Some(*member)), name),
            (Op::Decorate, [id, kind, rest @ ..]) => {
                self.decorate((*id, None), Decoration(*kind), rest.first().copied())
            }
            (Op::MemberDecorate, [id, member, kind, rest @ ..]) => {
                self.decorate((*id, Some(*member)), Decoration(*kind), rest.first().copied());
            }
            (Op::GroupDecorate, [group, ids @ ..]) => ids.iter().for_each(|&id| self.apply_group(*group, (id, None))),
            (Op::GroupMemberDecorate, [group, pairs @ ..]) => {
                pairs.as_chunks().0.iter().for_each(|&[id, member]| self.apply_group(*group, (id, Some(member))));
            }
            (Op::TypeForwardPointer, [id, _]) => self.forward_pointers.push(TypeId(*id)),
            (Op::Variable, &[pointer, id, class, ..]) => {
                let Type::Pointer { pointee } = self.types[TypeId(pointer)] else { return Err(malformed) };
                self.variable(id, StorageClass(class), pointee);
            }
            (Op::UntypedVariableKHR, &[_, id, class, ty, ..]) => self.variable(id, StorageClass(class), TypeId(ty)),
            (_, words) => match (op.info().map(|info| info.class), words) {
                (Some(Class::ConstantCreation), [ty, id, operands @ ..]) => {
                    self.constant(op, TypeId(*ty), *id, operands)
                }
                (_, &[id, ref operands @ ..]) if op.info().is_some_and(|info| info.name().starts_with("Type")) => {
                    let ty = self.ty(op, id, operands).filter(|_| !self.types.contains(TypeId(id))).ok_or(malformed)?;
                    self.types.insert(TypeId(id), ty)?;
                }
                _ => {}
            },
        }
        Ok(())
    }

    fn decorate(&mut self, target: Target, kind: Decoration, literal: Option<u32>) {
        let decorations = self.decorations.entry(target).or_default();
        if !decorations.has(kind) {
            decorations.0.push((kind, literal));
        }
    }

    fn apply_group(&mut self, group: u32, target: Target) {
        for (kind, literal) in self.decorations_of((group, None)).0 {
            self.decorate(target, kind, literal);
        }
    }

    fn decorations_of(&self, target: Target) -> Decorations {
        self.decorations.get(&target).cloned().unwrap_or_default()
    }

    fn name_of(&self, target: Target) -> Option<String> {
        self.names.get(&target).map(|words| decode_string(words)).filter(|name| !name.is_empty())
    }

    /// None if the declaration is malformed. Parts must be declared first, so only pointers can make a cycle.
    fn ty(&self, op: Op, id: u32, operands: &[u32]) -> Option<Type> {
        let scalar = |scalar: Option<Scalar>| {
            Some(scalar.map_or(Type::Other(op), |scalar| Type::Numeric { scalar, rows: 1, columns: 1 }))
        };
        let numeric = |id: u32| match self.types[TypeId(id)] {
            Type::Numeric { scalar, rows, .. } => Some((scalar, rows)),
            _ => None,
        };
        let part =
            |id: u32| Some(TypeId(id)).filter(|id| self.types.contains(*id) || self.forward_pointers.contains(id));
        if !matches!(op, Op::TypePointer | Op::TypeUntypedPointerKHR) && self.forward_pointers.contains(&TypeId(id)) {
            return None;
        }
        let array = |element, length| {
            let stride = self.decorations_of((id, None)).get(Decoration::ArrayStride);
            Some(Type::Array { element: part(element)?, length, stride })
        };
        match (op, operands) {
            (Op::TypeBool, _) => scalar(Some(Scalar::Bool)),
            (Op::TypeInt, &[width, signed]) => scalar(Scalar::int(width, signed != 0)),
            (Op::TypeFloat, [width, rest @ ..]) => {
                scalar(Scalar::from_float_type(*width, rest.first().copied().map(FPEncoding)))
            }
            (Op::TypeVector, &[component, rows]) => {
                Some(numeric(component).map_or(Type::Other(op), |(scalar, _)| Type::Numeric {
                    scalar,
                    rows,
                    columns: 1,
                }))
            }
            (Op::TypeMatrix, &[column, columns]) => {
                numeric(column).map(|(scalar, rows)| Type::Numeric { scalar, rows, columns })
            }
            (Op::TypeArray, &[element, length]) => array(element, Length::Sized(self.constants.get(length))),
            (Op::TypeRuntimeArray, &[element]) => array(element, Length::Unsized),
            (Op::TypeStruct, members) => {
                let member = |(index, &ty): (u32, &u32)| {
                    let name = self.name_of((id, Some(index))).unwrap_or_else(|| format!("_m{index}"));
                    Some(Member { name, ty: part(ty)?, decorations: self.decorations_of((id, Some(index))) })
                };
                let members = (0..).zip(members).map(member).collect::<Option<_>>()?;
                Some(Type::Struct(Struct {
                    name: self.name_of((id, None)),
                    members,
                    decorations: self.decorations_of((id, None)),
                }))
            }
            (Op::TypeImage, &[texel, dim, depth, arrayed, multisampled, sampled, format, ..]) => {
                Some(Type::Image(Image {
                    scalar: numeric(texel).map_or(Scalar::F32, |(scalar, _)| scalar),
                    dim: Dim(dim),
                    is_depth: depth == 1,
                    is_arrayed: arrayed != 0,
                    is_multisampled: multisampled != 0,
                    is_storage: sampled == 2,
                    has_sampler: false,
                    format: ImageFormat(format),
                }))
            }
            (Op::TypeSampledImage, &[image]) => match self.types[TypeId(image)] {
                Type::Image(image) => Some(Type::Image(Image { has_sampler: true, ..image })),
                _ => None,
            },
            (Op::TypeSampler, _) => Some(Type::Sampler),
            (Op::TypePointer, &[_, pointee]) => Some(Type::Pointer { pointee: TypeId(pointee) }),
            _ => Some(Type::Other(op)),
        }
    }

    fn constant(&mut self, op: Op, ty: TypeId, id: u32, operands: &[u32]) {
        self.constants.define(op, id, self.types.scalar(ty), operands);
        let Some(decorations) = self.decorations.get(&(id, None)) else { return };
        if decorations.get(Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.0) {
            self.workgroup_size = Some(id);
        }
        if let (Some(spec_id), Some((scalar, default_bits))) =
            (decorations.get(Decoration::SpecId), self.constants.scalar(id))
        {
            self.spec_constants.push(SpecConstant {
                id,
                spec_id,
                name: self.name_of((id, None)),
                ty,
                scalar,
                default_bits,
            });
        }
    }

    fn variable(&mut self, id: u32, class: StorageClass, ty: TypeId) {
        let own_name = self.name_of((id, None));
        let name = own_name.clone().or_else(|| self.types.block(ty)?.name.clone());
        let name = name.unwrap_or_else(|| format!("%{id}"));
        self.variables.push(Variable { id, name, own_name, class, ty, decorations: self.decorations_of((id, None)) });
        self.usage.declare_variable(id);
    }

    fn entry_point(&self, entry: &Entry<'_>) -> Result<EntryPoint, ReflectError> {
        let name = entry.name.clone();
        let Some(stage) = Stage::from_model(entry.model) else {
            return Err(ReflectError::NotAShader { entry_point: name });
        };
        let built_in = self.workgroup_size.and_then(|id| <[u32; 3]>::try_from(self.constants.parts(id)).ok());
        let workgroup_size = match (built_in, self.local_sizes.get(&entry.function)) {
            _ if !matches!(stage, Stage::Compute | Stage::Task | Stage::Mesh) => None,
            (Some(ids), _) | (_, Some(&(ExecutionMode::LocalSizeId, ids))) => {
                Some(ids.map(|id| self.constants.get(id)))
            }
            (_, literals) => {
                literals.map(|(_, sizes)| sizes.map(|size| Constant { value: Some(size), specialized_by: None }))
            }
        };
        let mut listed = entry.interface.to_vec();
        listed.sort_unstable();
        Ok(EntryPoint { name, stage, workgroup_size, listed, used: self.usage.reached_from(entry.function) })
    }
}
