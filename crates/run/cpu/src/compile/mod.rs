//! Turning an entry point into a flat list of steps over rows.
//!
//! Calls are expanded in place. A value is a list of registers, one for each scalar, so taking composites
//! apart and putting them together costs nothing at run time.

mod control;
mod interface;
mod layout;
mod objects;
mod values;

use rustc_hash::FxHashMap;
use scoria_ir::{EntryPoint, Location, Module, Node, Table, Value};
use scoria_spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel};

pub(crate) use self::interface::Slot;
pub(crate) use self::layout::{Field, MatrixLayout};
pub(crate) use self::objects::{Bound, ObjectData};
pub(crate) use self::values::{Held, Pointer, Reg, Regs, Row};
use crate::machine::{MOST_LANES, Machine};
use crate::{Error, Line, Resources, Sampler, Settings};

/// How many vertices or fragments run together.
const GRAPHICS_WIDTH: usize = 256;
const MOST_STEPS: usize = 1 << 22;
/// How many bytes of rows and variables a thread may need.
const MOST_BYTES: usize = 1 << 30;

pub(crate) type Compiled<T> = Result<T, Error>;

pub(crate) enum Step {
    Do(Box<dyn Fn(&mut Machine<'_>) + Send + Sync>),
    /// Wakes the lanes that wait at `join`. If there are none, goes to the end of the region.
    Label {
        join: usize,
        region_end: usize,
    },
    /// Parks every running lane.
    Jump {
        join: usize,
    },
    /// Parks the lanes whose condition is `when`.
    Branch {
        condition: Reg,
        when: bool,
        join: usize,
        region_end: usize,
    },
    Switch {
        selector: Reg,
        cases: FxHashMap<u64, usize>,
        default: usize,
    },
    Repeat {
        header: usize,
    },
    Barrier,
}

/// What a message says about a step.
pub(crate) struct Site {
    pub line: Option<Line>,
    /// The variable or the operation.
    pub subject: String,
}

#[derive(Default)]
pub(crate) struct Program {
    pub steps: Vec<Step>,
    /// One for each step, and one for the end.
    pub sites: Vec<Site>,
    /// The word of each constant row. `None` is undefined.
    pub constants: Vec<Option<u32>>,
    pub row_count: usize,
    pub join_count: usize,
    pub objects: Vec<ObjectData>,
    pub samplers: Vec<Sampler>,
    pub inputs: Vec<Slot>,
    pub outputs: Vec<Slot>,
    /// The number of lanes.
    pub width: usize,
    pub workgroup_size: [u32; 3],
    pub subgroup_size: usize,
    pub step_limit: u64,
    pub is_checked: bool,
    /// It has atomics, fences, or volatile or coherent memory, so a loop may be waiting for other lanes.
    pub synchronizes: bool,
    /// The log of the narrowest scalar's size in bytes, up to a word.
    pub granule: u32,
}

pub(crate) struct Compiler<'m> {
    pub module: &'m Module,
    pub program: Program,
    /// The instruction that is being compiled, for messages.
    pub location: Option<Location>,
    pub subject: String,
    pub has_derivatives: bool,
    bindings: FxHashMap<(u32, u32), Vec<Bound>>,
    push_constants: u32,
    held: Table<Value, Option<Held>>,
    constant_rows: FxHashMap<Option<u32>, Row>,
    /// The rows and joins in use. A region's are free again after it.
    next_row: usize,
    next_join: usize,
    targets: FxHashMap<Node, control::Target>,
    /// Where each open call returns to.
    calls: Vec<control::Join>,
    /// The labels and branches that wait to learn where their region ends.
    unfinished: Vec<usize>,
    /// How many regions and calls are open.
    depth: usize,
}

pub(crate) fn compile(
    module: &Module,
    settings: &Settings,
    resources: &Resources,
    stages: &[ExecutionModel],
) -> Compiled<Program> {
    let mut module = module.clone();
    scoria_opt::specialize(&mut module);
    let entry = module
        .entry_points
        .get(settings.entry_point)
        .ok_or_else(|| Error::Setup("the module has no such entry point".to_owned()))?;
    if !stages.contains(&entry.model) {
        return Err(Error::Unsupported(format!("running a {} shader this way", entry.model), None));
    }
    if !settings.subgroup_size.is_power_of_two() || settings.subgroup_size > 128 {
        return Err(Error::Setup(format!(
            "a subgroup's size is a power of two up to 128, not {}",
            settings.subgroup_size
        )));
    }
    let workgroup_size = if entry.model == ExecutionModel::GLCompute {
        workgroup_size(&module, entry)?
    } else {
        [GRAPHICS_WIDTH as u32, 1, 1]
    };
    let is_narrow = |capability: &Capability| ["8", "16"].iter().any(|bits| capability.to_string().contains(bits));
    let program = Program {
        width: workgroup_size.iter().product::<u32>() as usize,
        workgroup_size,
        subgroup_size: settings.subgroup_size as usize,
        step_limit: settings.step_limit,
        is_checked: settings.is_checked,
        granule: if module.capabilities.iter().any(is_narrow) { 0 } else { 2 },
        ..Program::default()
    };
    let mut compiler = Compiler {
        module: &module,
        program,
        location: None,
        subject: String::new(),
        has_derivatives: entry.model == ExecutionModel::Fragment
            || entry.modes.iter().any(|mode| mode.kind == ExecutionMode::DerivativeGroupLinearKHR),
        bindings: FxHashMap::default(),
        push_constants: 0,
        held: Table::default(),
        constant_rows: FxHashMap::default(),
        next_row: 0,
        next_join: 0,
        targets: FxHashMap::default(),
        calls: Vec::new(),
        unfinished: Vec::new(),
        depth: 0,
    };
    compiler.bind_resources(resources)?;
    compiler.initialize_globals(entry)?;
    compiler.call(entry.function, &[])?;
    let mut program = compiler.program;
    program.sites.push(Site { line: None, subject: String::new() });
    let own_bytes: usize = program.objects.iter().map(|object| object.own_bytes(program.width)).sum();
    if own_bytes + program.row_count * program.width * 4 > MOST_BYTES {
        return Err(Error::Unsupported(format!("a batch that needs over {MOST_BYTES} bytes"), None));
    }
    Ok(program)
}

fn workgroup_size(module: &Module, entry: &EntryPoint) -> Compiled<[u32; 3]> {
    let is_size = |&&global: &&Value| {
        module.decoration(global, Decoration::BuiltIn).and_then(|decor| decor.literal())
            == Some(BuiltIn::WorkgroupSize.0)
    };
    let mode =
        entry.modes.iter().find(|mode| matches!(mode.kind, ExecutionMode::LocalSize | ExecutionMode::LocalSizeId));
    let operands = module
        .globals
        .iter()
        .filter(|&&global| module.is_constant(global))
        .find(is_size)
        .map(|&constant| module.operands(constant));
    let sides = operands.or(mode.map(|mode| &mode.operands[..])).unwrap_or_default();
    let sides: Option<Vec<u32>> =
        sides.iter().map(|side| side.literal().or_else(|| module.as_u32(side.value()?))).collect();
    let size: [u32; 3] = sides
        .and_then(|sides| sides.try_into().ok())
        .ok_or_else(|| Error::Setup("the shader has no workgroup size".to_owned()))?;
    match size.iter().map(|&side| u128::from(side)).product::<u128>() {
        lanes if (1..=MOST_LANES as u128).contains(&lanes) => Ok(size),
        lanes => {
            Err(Error::Unsupported(format!("a workgroup of {lanes} invocations: it takes 1 to {MOST_LANES}"), None))
        }
    }
}

impl Compiler<'_> {
    fn line(&self) -> Option<Line> {
        let place = self.module[self.location?];
        Some(Line { file: self.module[place.file?].to_owned(), line: place.line })
    }

    pub(crate) fn unsupported(&self, what: impl std::fmt::Display) -> Error {
        Error::Unsupported(what.to_string(), self.line())
    }

    pub(crate) fn push(&mut self, step: Step) {
        self.program.steps.push(step);
        self.program.sites.push(Site {
            line: self.line(),
            subject: if self.program.is_checked { self.subject.clone() } else { String::new() },
        });
    }

    pub(crate) fn emit(&mut self, run: impl Fn(&mut Machine<'_>) + Send + Sync + 'static) {
        self.push(Step::Do(Box::new(run)));
    }

    fn check_size(&self) -> Compiled<()> {
        if self.program.steps.len() > MOST_STEPS {
            Err(self.unsupported(format_args!("a shader of over {MOST_STEPS} steps with its calls expanded")))
        } else {
            Ok(())
        }
    }
}
