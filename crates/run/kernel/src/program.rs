//! A kernel after compiling, before any device has seen it.

use std::collections::BTreeSet;
use std::fmt;

use scoria::{Target, ToMslOptions, ToOpenClOptions};
use scoria_ir::eval::Scalar;
use scoria_ir::{Decor, Mode, Module};
use scoria_spirv::{Decoration, ExecutionMode, GlslStd450};

use crate::argument::Argument;
use crate::launch::workgroup_for;
use crate::lower::{Failure, Lowered, Variant, lower};
use crate::refine::{body, disguise_idioms, refine};
use crate::tree::{Definition, Kernel, Parameter, ParameterKind};
use crate::{Error, Result};

const STACK_BYTES: usize = 64 << 20;

pub(crate) struct Program {
    pub(crate) name: &'static str,
    pub(crate) module: Module,
    pub(crate) spirv: scoria::Module,
    /// Those that a launch gives an argument for.
    pub(crate) parameters: Vec<Parameter>,
    /// The bindings that its code uses, in order.
    pub(crate) bindings: Vec<u32>,
    pub(crate) status_binding: u32,
    pub(crate) shared_bytes: u64,
    pub(crate) is_fast_math: bool,
    /// Why it is not valid for Vulkan, though the other devices can run it.
    pub(crate) beyond_vulkan: Option<Error>,
    failures: Vec<Failure>,
}

impl Program {
    /// The walks recurse as deeply as the kernel nests, so they get a stack that does not depend on the caller's.
    pub(crate) fn new(name: &'static str, definition: fn() -> Definition, variant: &Variant) -> Result<Self> {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            let thread = thread.spawn_scoped(scope, || Self::compile(name, definition(), variant));
            let thread = thread.map_err(|error| error!(Driver, "cannot start a thread to compile on: {error}"))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn compile(name: &'static str, definition: Definition, variant: &Variant) -> Result<Self> {
        let Lowered { mut module, failures, shared_bytes } = lower(name, &definition, variant)?;
        scoria_ir::verify(&module).map_err(own_fault)?;
        refine(&mut module, variant.workgroup, definition.is_fast_math);
        let spirv = write(&mut module)?;
        let beyond_vulkan = double_function(&module);
        if beyond_vulkan.is_none() {
            spirv.validate(Target::VULKAN_1_3).map_err(own_fault)?;
        }

        let Definition { mut parameters, is_fast_math, .. } = definition;
        parameters.retain(|parameter| !matches!(parameter.kind, ParameterKind::Invocation));
        let buffers = parameters.iter().filter(|parameter| matches!(parameter.kind, ParameterKind::Memory { .. }));
        let binding = |&global| module.decoration(global, Decoration::Binding).and_then(Decor::literal);
        let mut bindings: Vec<u32> = module.globals.iter().filter_map(binding).collect();
        bindings.sort_unstable();
        let status_binding = buffers.count() as u32;
        Ok(Self {
            name,
            module,
            spirv,
            parameters,
            bindings,
            status_binding,
            shared_bytes,
            is_fast_math,
            beyond_vulkan,
            failures,
        })
    }

    /// Its SPIR-V for a Vulkan driver. Unless that is told to keep them, it may assume that no float is a NaN, an
    /// infinity or a negative zero.
    pub(crate) fn for_vulkan(&self, keeps_special_floats: bool) -> Result<scoria::Module> {
        let (mut module, mut widths) = (self.module.clone(), BTreeSet::new());
        disguise_idioms(&mut module);
        module.walk_insts(body(&module), &mut |inst| {
            let floats = module.lanes(module[inst].ty).filter(|(scalar, _)| scalar.is_float());
            widths.extend(floats.filter(|_| keeps_special_floats).map(|(scalar, _)| scalar.width()));
        });
        let modes = widths.into_iter().map(|width| Mode::new(ExecutionMode::SignedZeroInfNanPreserve, &[width]));
        module.entry_points[0].modes.extend(modes);
        let spirv = write(&mut module)?;
        spirv.validate(Target::VULKAN_1_3).map_err(own_fault).map(|()| spirv)
    }

    pub(crate) fn can_fail(&self) -> bool {
        self.bindings.contains(&self.status_binding)
    }

    /// What a launch has come to, by the words of its status buffer.
    pub(crate) fn outcome(&self, [number, first, second]: [u32; 3]) -> Result<()> {
        let Some(index) = number.checked_sub(1) else { return Ok(()) };
        let unknown = || error!(Driver, "something has overwritten the kernel's status");
        Err(self.failures.get(index as usize).map_or_else(unknown, |failure| failure.error([first, second])))
    }
}

fn write(module: &mut Module) -> Result<scoria::Module> {
    scoria_finish::declare_requirements(module);
    scoria::Module::from_words(scoria_spirv_writer::write(module).map_err(own_fault)?).map_err(own_fault)
}

fn own_fault(error: impl fmt::Display) -> Error {
    error!(Unsupported, "Scoria cannot compile this kernel: {error}")
}

/// Vulkan has trigonometry, powers and logarithms only up to 32 bits.
fn double_function(module: &Module) -> Option<Error> {
    let mut error = None;
    module.walk_insts(body(module), &mut |inst| {
        let is_missing = |function: GlslStd450| (GlslStd450::Sin.0..=GlslStd450::Log2.0).contains(&function.0);
        if module.glsl_inst(inst).is_some_and(is_missing) && module.as_scalar(module[inst].ty) == Some(Scalar::F64) {
            let missing =
                error!(Unsupported, "Vulkan has no trigonometry, powers or logarithms for `f64`: cast to `f32`");
            let location = module[inst].location.and_then(|it| Some((module[it].file?, module[it].line)));
            error.get_or_insert(
                location.into_iter().fold(missing, |error, (file, line)| error.at_line(&module[file], line)),
            );
        }
    });
    error
}

/// What a kernel compiles to, for any range that fills its workgroups. By default those are 64 by 1 by 1.
#[derive(Clone, Debug)]
pub struct Code(scoria::Module);

impl Code {
    /// The module, which can be translated with options of your own.
    pub fn module(&self) -> &scoria::Module {
        &self.0
    }

    /// As SPIR-V's text form.
    pub fn spirv(&self) -> Result<String> {
        self.0.disassemble().map_err(own_fault)
    }

    /// As Metal.
    pub fn msl(&self) -> Result<String> {
        self.0.to_msl(&ToMslOptions::default()).map(|msl| msl.source).map_err(|error| error!(Unsupported, "{error}"))
    }

    /// As OpenCL C.
    pub fn opencl(&self) -> Result<String> {
        let translation = self.0.to_opencl(&ToOpenClOptions::default());
        translation.map(|opencl| opencl.source).map_err(|error| error!(Unsupported, "{error}"))
    }
}

pub fn code<K: Kernel>(shared: &[Argument<'_>]) -> Result<Code> {
    let (workgroup, shared_lengths) = (workgroup_for(K::workgroup(), 1)?, Argument::shared_lengths(shared));
    let variant = Variant { workgroup, rank: 3, is_padded: false, is_split: false, shared_lengths };
    Program::new(K::NAME, K::definition, &variant).map(|program| Code(program.spirv))
}
