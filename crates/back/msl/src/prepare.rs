//! What happens before printing: choosing the entry point, and removing what Metal cannot say.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_ir::{Decor, Function, Module, Operand, Type, TypeKind, Value};
use scoria_opt::{Pass, Step};
use scoria_spirv::{BuiltIn, Decoration, Dim, ExecutionModel, Op, StorageClass};
use scoria_text::Result;

use crate::{Error, Options, unsupported};

/// How code uses an image variable, which decides its type in Metal.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ImageUse {
    pub(crate) compares: bool,
    pub(crate) reads: bool,
    pub(crate) writes: bool,
}

pub(crate) struct Facts {
    /// The variables that the input's code names. Hosts number resources by these, whatever is removed later.
    pub(crate) used: FxHashSet<Value>,
    /// Callees first.
    pub(crate) functions: Vec<Function>,
    /// The global variables that each function names, itself or through its callees, in order.
    pub(crate) reached: FxHashMap<Function, Vec<Value>>,
    pub(crate) images: FxHashMap<Value, ImageUse>,
    /// The buffers whose sizes are asked for.
    pub(crate) measured: FxHashSet<Value>,
    /// The members of stage variables that code names; none stands for all of them.
    pub(crate) accessed: FxHashSet<(Value, Option<u32>)>,
    /// Variables that the input may lack: one for the buffer of sizes, and built-ins that some instructions need.
    pub(crate) sizes: Value,
    pub(crate) frag_coord: Value,
    pub(crate) lane: Value,
    pub(crate) lane_count: Value,
}

pub(crate) fn prepare(module: &mut Module, options: &Options) -> Result<Facts> {
    choose_entry_point(module, options)?;
    let mut used = FxHashSet::default();
    for_each_inst(module, &module.reachable_functions(), |_, inst| used.extend(variables_named(module, inst)));

    let keep = scoria_opt::Options { preserve_bindings: true, preserve_interface: true, ..Default::default() };
    let passes = if hides_origins(module) {
        &[Pass::Inline, Pass::LocalizeGlobals, Pass::SplitAggregates, Pass::Promote, Pass::Simplify, Pass::DeadCode][..]
    } else {
        &[]
    };
    let steps: Vec<Step> = [Pass::StripNonSemantic].iter().chain(passes).copied().map(Step::Pass).collect();
    scoria_opt::run(module, &steps, &keep, &mut |_, _, _| {});

    let sizes = module.new_variable(StorageClass::Uniform, Type::U32, None);
    let float4 = module.vector_type(Type::F32, 4);
    let frag_coord = built_in(module, BuiltIn::FragCoord, float4);
    let lane = built_in(module, BuiltIn::SubgroupLocalInvocationId, Type::U32);
    let lane_count = built_in(module, BuiltIn::SubgroupSize, Type::U32);
    let (reached, images, measured, accessed) = Default::default();
    let mut facts = Facts {
        used,
        functions: module.reachable_functions(),
        reached,
        images,
        measured,
        accessed,
        sizes,
        frag_coord,
        lane,
        lane_count,
    };
    for function in facts.functions.clone() {
        let mut reached = Vec::new();
        for_each_inst(module, &[function], |_, inst| facts.survey(module, inst, &mut reached));
        reached.sort_unstable();
        reached.dedup();
        facts.used.extend(&reached);
        facts.reached.insert(function, reached);
    }
    Ok(facts)
}

fn choose_entry_point(module: &mut Module, options: &Options) -> Result<()> {
    let is_wanted =
        |entry: &scoria_ir::EntryPoint| options.entry_point.as_ref().is_none_or(|name| module[entry.name] == **name);
    let name = options.entry_point.as_ref().map_or(String::new(), |name| format!(" `{name}`"));
    let entry = module.entry_points.iter().find(|entry| is_wanted(entry)).cloned();
    let entry = entry.ok_or_else(|| Error::new(format!("the module has no entry point{name}")))?;
    if !matches!(entry.model, ExecutionModel::Vertex | ExecutionModel::Fragment | ExecutionModel::GLCompute) {
        return Err(unsupported(format_args!("the {} stage", entry.model)));
    }
    module.entry_points = vec![entry];
    module
        .functions()
        .for_each(|function| module[function].decorations.retain(|decor| decor.kind != Decoration::LinkageAttributes));
    Ok(())
}

fn for_each_inst(module: &Module, functions: &[Function], mut visit: impl FnMut(Function, Value)) {
    for &function in functions {
        if let Some(body) = module[function].body {
            module.walk_insts(body, &mut |inst| visit(function, inst));
        }
    }
}

fn variables_named(module: &Module, inst: Value) -> impl Iterator<Item = Value> {
    module.value_operands(inst).filter(|&value| module.is_global(value) && module[value].op == Op::Variable)
}

/// Whether a handle or a pointer into a buffer passes through a parameter or a variable. Metal's type for it depends on
/// the resource that it came from, so that must be made plain.
fn hides_origins(module: &Module) -> bool {
    let hides = |&value: &Value| match module[module.type_of(value)] {
        TypeKind::Pointer {
            class: StorageClass::Function | StorageClass::Private | StorageClass::Workgroup,
            pointee,
            ..
        } => !module.is_data(pointee),
        _ => !module.is_data(module.type_of(value)),
    };
    let is_private = |value: &&Value| module.pointer_class(module.type_of(**value)) == Some(StorageClass::Private);
    let functions = module.reachable_functions();
    let returns_handle = |&function: &Function| {
        module[function].return_type != Type::VOID && !module.is_data(module[function].return_type)
    };
    let values = functions.iter().flat_map(|&function| module[function].params.iter().chain(&module[function].locals));
    values.chain(module.globals.iter().filter(is_private)).any(hides) || functions.iter().any(returns_handle)
}

/// The module's variable for a built-in input, or else a new one.
fn built_in(module: &mut Module, built_in: BuiltIn, ty: Type) -> Value {
    let decor = Decor::with(Decoration::BuiltIn, built_in.0);
    let declared = module.globals.iter().copied().find(|&global| module.decorations(global).contains(&decor));
    declared.unwrap_or_else(|| {
        let variable = module.new_variable(StorageClass::Input, ty, None);
        let name = module.intern_name(&format!("gl_{built_in}"));
        module.decorate(variable, decor);
        module.set_name(variable, name);
        variable
    })
}

/// The variable that a pointer or a handle comes from.
pub(crate) fn origin(module: &Module, mut value: Value) -> Value {
    while matches!(
        module[value].op,
        Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::Load
            | Op::CopyObject
            | Op::SampledImage
            | Op::Image
            | Op::ImageTexelPointer
    ) && let Some(from) = module.arg(value, 0)
    {
        value = from;
    }
    value
}

impl Facts {
    fn survey(&mut self, module: &Module, inst: Value, reached: &mut Vec<Value>) {
        let op = module[inst].op;
        for variable in variables_named(module, inst) {
            reached.push(variable);
            let index = module.arg(inst, 1).filter(|_| matches!(op, Op::AccessChain | Op::InBoundsAccessChain));
            self.accessed.insert((variable, index.and_then(|index| module.as_u32(index))));
        }
        if let Some(Operand::Function(callee)) = module.operands(inst).first() {
            reached.extend(self.reached.get(callee).into_iter().flatten());
        }
        let Some(first) = module.arg(inst, 0) else { return };
        let mut image_use = |note: fn(&mut ImageUse)| note(self.images.entry(origin(module, first)).or_default());
        match op {
            Op::ArrayLength => {
                self.measured.insert(origin(module, first));
                reached.push(self.sizes);
            }
            Op::ImageRead if matches!(module[module.type_of(first)], TypeKind::Image(image) if image.dim == Dim::SubpassData) =>
            {
                reached.push(self.frag_coord);
            }
            Op::GroupNonUniformInverseBallot
            | Op::GroupNonUniformBallotBitCount
            | Op::GroupNonUniformBallotFindLSB
            | Op::GroupNonUniformBallotFindMSB
            | Op::GroupNonUniformRotateKHR => reached.extend([self.lane, self.lane_count]),
            Op::ImageRead => image_use(|found| found.reads = true),
            Op::ImageWrite => image_use(|found| found.writes = true),
            Op::ImageTexelPointer => image_use(|found| (found.reads, found.writes) = (true, true)),
            Op::ImageSampleDrefImplicitLod
            | Op::ImageSampleDrefExplicitLod
            | Op::ImageSampleProjDrefImplicitLod
            | Op::ImageSampleProjDrefExplicitLod
            | Op::ImageDrefGather => image_use(|found| found.compares = true),
            _ => {}
        }
    }
}
