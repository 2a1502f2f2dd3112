//! The entry point: where a kernel's arguments come from, and which invocations run its body.
//!
//! Buffers are numbered in set 0 as their parameters are, and the status follows them. Everything else is one array of
//! words: the range, the first workgroup of this dispatch, and then each parameter's scalars or lengths. Those are
//! push constants if they fit, and else one more buffer.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Decor, EntryPoint, Flags, Member, Mode, Module, StructData, Type, Value};
use scoria_opt::lowering::built_in_input;
use scoria_spirv::{BuiltIn, Class, Decoration, ExecutionMode, ExecutionModel, StorageClass, Version};

use super::checks::Checks;
use super::{Failure, Flow, Lowerer, Place, STATUS_WORDS, Stop, Val};
use crate::Result;
use crate::tree::{Definition, Parameter, ParameterKind};
use crate::ty::Ty;

/// Every Vulkan device has room for these as push constants.
pub(crate) const MOST_PUSHED_WORDS: usize = 32;

/// The words before those of the parameters.
const OWN_WORDS: u64 = 6;

/// The most words of arguments, each of which is read by an instruction of its own.
const MOST_WORDS: u64 = 4096;

/// What a kernel's code depends on, of all that a launch gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub(crate) workgroup: [u32; 3],
    /// Along the axes past these, the range is one.
    pub(crate) rank: usize,
    /// Whether the range ends inside a workgroup.
    pub(crate) is_padded: bool,
    /// Whether it takes several dispatches.
    pub(crate) is_split: bool,
    /// Those of each `Shared` parameter in turn.
    pub(crate) shared_lengths: Vec<usize>,
}

pub(crate) struct Lowered {
    pub(crate) module: Module,
    pub(crate) failures: Vec<Failure>,
    pub(crate) shared_bytes: u64,
}

/// An invocation's place in the launch. The vectors have three lanes.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub(crate) global: Value,
    pub(crate) local: Value,
    pub(crate) group: Value,
    pub(crate) local_index: Value,
    pub(crate) range: Value,
    pub(crate) group_size: Value,
    pub(crate) is_in_range: Value,
}

pub(crate) fn lower(name: &str, definition: &Definition, variant: &Variant) -> Result<Lowered> {
    // Padding is of no use unless invocations work together, and then need not run at all.
    let mut lowerer = Lowerer::kernel(name, definition, variant, false)?;
    if variant.is_padded && lowerer.cooperation.exists() {
        lowerer = Lowerer::kernel(name, definition, variant, true)?;
    }
    let shared_bytes = lowerer.cooperation.shared.iter().map(|place| place.ty.size()).sum();
    let mut module = lowerer.builder.finish();
    if !definition.is_fast_math {
        keep_roundings(&mut module);
    }
    Ok(Lowered { module, failures: lowerer.checks.failures, shared_bytes })
}

/// Rust never fuses or reorders operations on floats.
fn keep_roundings(module: &mut Module) {
    let mut operations = Vec::new();
    if let Some(body) = module[module.entry_points[0].function].body {
        module.walk_insts(body, &mut |inst| {
            let is_arithmetic = module[inst].op.info().is_some_and(|info| info.class == Class::Arithmetic);
            let is_float = module.lanes(module[inst].ty).is_some_and(|(scalar, _)| scalar.is_float());
            operations.extend((is_arithmetic && is_float).then_some(inst));
        });
    }
    operations.into_iter().for_each(|inst| module[inst].flags |= Flags::NO_CONTRACTION);
}

/// Reads the array of words in order.
struct Words {
    block: Value,
    next: u32,
}

impl Words {
    fn read(&mut self, builder: &mut Builder) -> Value {
        let path = [0, self.next].map(|index| builder.const_u32(index));
        let word = builder.access_chain(Type::U32, self.block, &path);
        self.next += 1;
        builder.load(word)
    }
}

impl Lowerer {
    fn new(name: &str, definition: &Definition, workgroup: [u32; 3]) -> Self {
        let mut builder = Builder::new(Module::new(Version::V1_6));
        let [name, main] = [name, "main"].map(|name| builder.intern_name(name));
        let function = builder.new_function(Some(name), Type::VOID, &[]);
        let modes = vec![Mode::new(ExecutionMode::LocalSize, &workgroup)];
        let model = ExecutionModel::GLCompute;
        builder.entry_points.push(EntryPoint { model, function, name: main, interface: Vec::new(), modes });
        builder.begin_function(function);
        let unset = builder.undef(Type::U32);
        Self {
            builder,
            position: Position {
                global: unset,
                local: unset,
                group: unset,
                local_index: unset,
                range: unset,
                group_size: unset,
                is_in_range: unset,
            },
            cooperation: Default::default(),
            checks: Checks {
                are_on: definition.is_checked,
                is_in_range: None,
                status: unset,
                has_failed: unset,
                rounds_since: unset,
                failures: Vec::new(),
            },
            types: Default::default(),
            tables: Default::default(),
            table_write: None,
            cells: Vec::new(),
            frame: Default::default(),
            callers: Vec::new(),
            loop_depth: 0,
            stale_loop: None,
            site: definition.function.site,
        }
    }

    fn kernel(name: &str, definition: &Definition, variant: &Variant, runs_padding: bool) -> Result<Self> {
        let mut this = Self::new(name, definition, variant.workgroup);
        match this.entry_point(definition, variant, runs_padding) {
            Err(Stop::Refused(error)) => Err(error),
            _ => Ok(this),
        }
    }

    fn entry_point(&mut self, definition: &Definition, variant: &Variant, runs_padding: bool) -> Flow<()> {
        self.set_site(definition.function.site);
        let mut words = self.own_buffers(&definition.parameters)?;
        self.position = self.find_position(&mut words, variant);
        let arguments = self.arguments(&definition.parameters, &mut words, &variant.shared_lengths)?;
        let is_in_range = variant.is_padded.then_some(self.position.is_in_range);
        self.checks.is_in_range = is_in_range.filter(|_| runs_padding);

        let mut outcome = Ok(Val::UNIT);
        self.when(is_in_range.filter(|_| !runs_padding), |this| outcome = this.inline(&definition.function, arguments));
        if let Err(refusal @ Stop::Refused(_)) = outcome {
            return Err(refusal);
        }
        if let Some(site) = self.table_write {
            self.site = site;
            return self.refuse("kernels cannot change a constant: copy it with `let mut` first");
        }
        self.order_buffers();
        Ok(())
    }

    /// Declares the status and the words.
    fn own_buffers(&mut self, parameters: &[Parameter]) -> Flow<Words> {
        let (mut count, mut buffers) = (OWN_WORDS, 0);
        for parameter in parameters {
            match &parameter.kind {
                ParameterKind::Value(ty) => count = count.saturating_add(ty.words()),
                ParameterKind::Memory { rank, .. } => (count, buffers) = (count + *rank as u64, buffers + 1),
                ParameterKind::Invocation | ParameterKind::Shared { .. } => {}
            }
        }
        if count > MOST_WORDS {
            return self.refuse("a kernel's arguments are too large to pass by value: take the arrays by reference");
        }
        let words = |count: usize| Ty::Array(Ty::USIZE.into(), count);
        self.checks.status = self.block("status", &words(STATUS_WORDS), Some(buffers), true);
        self.checks.has_failed = self.zeroed_variable(Type::BOOL);
        self.checks.rounds_since = self.zeroed_variable(Type::U32);
        let binding = (count as usize > MOST_PUSHED_WORDS).then_some(buffers + 1);
        Ok(Words { block: self.block("arguments", &words(count as usize), binding, false), next: 0 })
    }

    fn find_position(&mut self, words: &mut Words, variant: &Variant) -> Position {
        let [range, first_group] =
            [(); 2].map(|()| self.assemble(&Ty::Vector(Scalar::U32, 3), &mut |this| words.read(&mut this.builder)));
        let sides = variant.workgroup.map(|side| self.builder.const_u32(side));
        let group_size = self.construct(&Ty::Vector(Scalar::U32, 3), &sides);
        let [local, mut group, mut global] =
            [BuiltIn::LocalInvocationId, BuiltIn::WorkgroupId, BuiltIn::GlobalInvocationId]
                .map(|built_in| self.built_in(built_in, self.builder.type_of(range)));
        if variant.is_split {
            group = self.compute([group, first_group], |[group, first]| group + first);
            global = self.compute([group, group_size, local], |[group, size, local]| group * size + local);
        }
        let local_index = match variant.workgroup {
            [_, 1, 1] => self.builder.extract(local, 0),
            _ => self.built_in(BuiltIn::LocalInvocationIndex, Type::U32),
        };
        let is_flat = |axis: usize| axis >= variant.rank;
        let is_thin = |axis: usize| variant.workgroup[axis] == 1;
        let (range, group) = (self.with_lanes(range, 1, is_flat), self.with_lanes(group, 0, is_flat));
        let local = self.with_lanes(local, 0, is_thin);
        let global = self.with_lanes(global, 0, |axis| is_flat(axis) && is_thin(axis));
        let is_in_range = match variant.is_padded {
            true => self.compute([global, range], |[global, range]| {
                let [x, y, z] = [0, 1, 2].map(|axis| global.part(axis).less(range.part(axis)));
                x & y & z
            }),
            false => self.builder.const_bool(true),
        };
        Position { global, local, group, local_index, range, group_size, is_in_range }
    }

    /// A position with a constant in the lanes that are known to hold it.
    fn with_lanes(&mut self, vector: Value, number: u32, is_known: impl Fn(usize) -> bool) -> Value {
        let lanes = [0, 1, 2].map(|axis| match is_known(axis) {
            true => self.builder.const_u32(number),
            false => self.builder.extract(vector, axis as u32),
        });
        self.construct(&Ty::Vector(Scalar::U32, 3), &lanes)
    }

    pub(crate) fn built_in(&mut self, built_in: BuiltIn, ty: Type) -> Value {
        let variable = built_in_input(&mut self.builder, built_in, ty);
        self.builder.load(variable)
    }

    fn arguments(&mut self, parameters: &[Parameter], words: &mut Words, mut shared: &[usize]) -> Flow<Vec<Val>> {
        let (mut arguments, mut binding) = (Vec::new(), 0);
        for Parameter { name, kind } in parameters {
            arguments.push(match kind {
                ParameterKind::Invocation => Val::Invocation,
                ParameterKind::Value(ty) => {
                    self.check_type(ty)?;
                    Val::Data(self.assemble(ty, &mut |this| words.read(&mut this.builder)), ty.clone())
                }
                ParameterKind::Memory { ty, rank, is_writable, has_host_layout } => {
                    if !has_host_layout {
                        return self.refuse("a buffer's type has another size on the host: use `#[derive(Element)]`");
                    }
                    self.check_type(ty)?;
                    let block = self.block(name, ty, Some(binding), *is_writable);
                    self.cooperation.writable_buffers.extend(is_writable.then_some(block));
                    binding += 1;
                    let lengths = (0..*rank).map(|_| words.read(&mut self.builder)).collect();
                    Val::Reference(Place { lengths, ..Place::of_variable(block, ty.clone()).field(0, ty.clone()) })
                }
                ParameterKind::Shared { element, rank } => {
                    let sides = shared.split_off(..*rank).unwrap_or_default();
                    let count = sides.iter().fold(1, |count: usize, &side| count.saturating_mul(side));
                    let array = self.shared(name, Ty::Array(element.clone().into(), count.max(1)))?;
                    let length = |&side: &usize| self.builder.const_u32(side.try_into().unwrap_or(u32::MAX));
                    let lengths = sides.iter().map(length).collect();
                    Val::Reference(Place { ty: Ty::Slice(element.clone().into()), lengths, ..array })
                }
            });
        }
        Ok(arguments)
    }

    /// A storage buffer that holds one `ty` or, without a binding, the push constants.
    fn block(&mut self, name: &str, ty: &Ty, binding: Option<u32>, is_writable: bool) -> Value {
        let mut member = Member::new(self.buffer_type(ty));
        member.name = Some(self.builder.intern_name("data"));
        member.decorations.push(Decor::with(Decoration::Offset, 0));
        member.decorations.extend((!is_writable && binding.is_some()).then(|| Decoration::NonWritable.into()));
        let type_name = Some(self.builder.intern_name(&format!("{name}_block")));
        let data = StructData { name: type_name, members: vec![member], decorations: vec![Decoration::Block.into()] };
        let block = self.builder.new_struct(data);
        let Some(binding) = binding else { return self.global(name, StorageClass::PushConstant, block, None) };
        let variable = self.global(name, StorageClass::StorageBuffer, block, None);
        self.builder.decorate(variable, Decor::with(Decoration::DescriptorSet, 0));
        self.builder.decorate(variable, Decor::with(Decoration::Binding, binding));
        // Only buffers that nothing writes can be the same.
        self.builder.decorate(variable, Decoration::Restrict);
        variable
    }

    pub(super) fn global(&mut self, name: &str, class: StorageClass, ty: Type, initializer: Option<Value>) -> Value {
        let (variable, name) = (self.builder.new_variable(class, ty, initializer), self.builder.intern_name(name));
        self.builder.set_name(variable, name);
        self.builder.entry_points[0].interface.push(variable);
        variable
    }
}
