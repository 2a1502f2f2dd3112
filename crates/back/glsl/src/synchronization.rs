//! Atomics and barriers. Vulkan's GLSL can state any scope and semantics; the plain functions are used where they say
//! the same, and for OpenGL wherever they say at least as much.

use scoria_ir::Value;
use scoria_ir::eval::Scalar;
use scoria_spirv::{ExecutionModel, MemoryModel, MemorySemantics, Op, Scope};
use scoria_text::shading::{ORDERS, Shading, known_operand};
use scoria_text::{Expr, Result, Statement, image_type};

use crate::features::{COMPUTE, MEMORY_SCOPES, STORAGE_IMAGES, since, vulkan};
use crate::printer::Printer;
use crate::subgroups::BASIC;
use crate::unsupported;

const BUFFERS: u32 = MemorySemantics::UniformMemory.0;
const SHARED: u32 = MemorySemantics::WorkgroupMemory.0;
const IMAGES: u32 = MemorySemantics::ImageMemory.0;
const OUTPUTS: u32 = MemorySemantics::OutputMemory.0;
const STORAGE: u32 = BUFFERS | SHARED | IMAGES | OUTPUTS;
const ACQUIRE_RELEASE: u32 = MemorySemantics::AcquireRelease.0;
const SEQUENTIAL: u32 = MemorySemantics::SequentiallyConsistent.0;

/// The names of the bits of semantics, which GLSL takes as two masks: storage, and the rest.
const STORAGE_NAMES: [(u32, &str); 4] =
    [(BUFFERS, "Buffer"), (SHARED, "Shared"), (IMAGES, "Image"), (OUTPUTS, "Output")];
const ORDER_NAMES: [(u32, &str); 6] = [
    (MemorySemantics::Acquire.0, "Acquire"),
    (MemorySemantics::Release.0, "Release"),
    (ACQUIRE_RELEASE | SEQUENTIAL, "AcquireRelease"),
    (MemorySemantics::MakeAvailable.0, "MakeAvailable"),
    (MemorySemantics::MakeVisible.0, "MakeVisible"),
    (MemorySemantics::Volatile.0, "Volatile"),
];

fn scope_name(scope: Scope) -> Result<Expr> {
    match scope {
        Scope::ShaderCallKHR => Ok(Expr::atom("gl_ScopeShaderCallEXT")),
        Scope::Device | Scope::Workgroup | Scope::Subgroup | Scope::Invocation => {
            Ok(Expr::format(format_args!("gl_Scope{scope}")))
        }
        Scope::QueueFamily => Ok(Expr::atom("gl_ScopeQueueFamily")),
        _ => Err(unsupported(format_args!("the scope {scope}"))),
    }
}

fn semantics_names(semantics: u32) -> [Expr; 2] {
    let mask = |prefix: &str, names: &[(u32, &str)], none: &str| {
        let held =
            names.iter().filter(|(bits, _)| semantics & bits != 0).map(|(_, name)| Expr::atom([prefix, name].concat()));
        held.reduce(|all, next| all.binary("|", &next)).unwrap_or_else(|| Expr::atom([prefix, none].concat()))
    };
    [mask("gl_StorageSemantics", &STORAGE_NAMES, "None"), mask("gl_Semantics", &ORDER_NAMES, "Relaxed")]
}

/// The plain function that orders at least this memory at this scope.
fn plain_fence(scope: Scope, storage: u32) -> &'static str {
    match (scope, storage) {
        (Scope::Subgroup, BUFFERS) => "subgroupMemoryBarrierBuffer",
        (Scope::Subgroup, SHARED) => "subgroupMemoryBarrierShared",
        (Scope::Subgroup, IMAGES) => "subgroupMemoryBarrierImage",
        (Scope::Subgroup, _) => "subgroupMemoryBarrier",
        (_, BUFFERS) => "memoryBarrierBuffer",
        (_, SHARED) => "memoryBarrierShared",
        (_, IMAGES) => "memoryBarrierImage",
        (Scope::Workgroup, _) => "groupMemoryBarrier",
        _ => "memoryBarrier",
    }
}

impl Printer<'_> {
    pub(crate) fn uses_vulkan_memory_model(&self) -> bool {
        self.options.vulkan && self.module.memory_model == MemoryModel::Vulkan
    }

    fn known(&self, inst: Value, position: usize) -> Result<u32> {
        known_operand(self.module, inst, position).map_err(unsupported)
    }

    pub(crate) fn atomic(&mut self, inst: Value) -> Result<Expr> {
        let (module, op) = (self.module, self.module[inst].op);
        let verb = match op {
            Op::AtomicIAdd | Op::AtomicFAddEXT => "Add",
            Op::AtomicSMin | Op::AtomicUMin | Op::AtomicFMinEXT => "Min",
            Op::AtomicSMax | Op::AtomicUMax | Op::AtomicFMaxEXT => "Max",
            Op::AtomicCompareExchange => "CompSwap",
            Op::AtomicAnd | Op::AtomicOr | Op::AtomicXor | Op::AtomicExchange | Op::AtomicLoad | Op::AtomicStore => {
                op.info().map_or("", |info| info.name().trim_start_matches("Op").trim_start_matches("Atomic"))
            }
            _ => return Err(unsupported(op)),
        };
        let pointer = module.arg(inst, 0).ok_or_else(|| unsupported(op))?;
        let is_texel = module[pointer].op == Op::ImageTexelPointer;
        let scalar = module.pointee(module[pointer].ty).and_then(|ty| module.as_scalar(ty));
        self.require_atomic(op, scalar.ok_or_else(|| unsupported("an atomic operation on a vector"))?, is_texel)?;

        let mut args = if is_texel { self.texel(pointer)? } else { vec![self.place(pointer, false)?] };
        let semantics_count = if op == Op::AtomicCompareExchange { 2 } else { 1 };
        args.extend(self.values(&module.operands(inst)[2 + semantics_count..])?.into_iter().rev());
        let (scope, semantics) = (Scope(self.known(inst, 1)?), self.known(inst, 2)?);
        let is_ordered = semantics & !STORAGE & (ORDERS | MemorySemantics::Volatile.0) != 0 && semantics & STORAGE != 0;
        let plain_scope = if self.uses_vulkan_memory_model() { Scope::QueueFamily } else { Scope::Device };
        if is_ordered || self.options.vulkan && (scope != plain_scope || matches!(op, Op::AtomicLoad | Op::AtomicStore))
        {
            self.require("an atomic operation that orders memory", MEMORY_SCOPES)?;
            args.push(scope_name(scope)?);
            for position in 2..2 + semantics_count {
                args.extend(semantics_names(if is_ordered { self.known(inst, position)? } else { 0 }));
            }
        }
        Ok(Expr::call(&[if is_texel { "imageAtomic" } else { "atomic" }, verb].concat(), &args))
    }

    fn texel(&mut self, pointer: Value) -> Result<Vec<Expr>> {
        let (module, operands) = (self.module, self.module.operands(pointer));
        let image = module.arg(pointer, 0).ok_or_else(|| unsupported(Op::ImageTexelPointer))?;
        let has_samples = image_type(module, module[image].ty).is_some_and(|image| image.multisampled);
        let mut args = vec![self.place(image, module[pointer].flags.has(scoria_ir::Flags::NON_UNIFORM))?];
        args.extend(self.values(&operands[1..operands.len() - usize::from(!has_samples)])?);
        Ok(args)
    }

    fn require_atomic(&mut self, op: Op, scalar: Scalar, is_texel: bool) -> Result<()> {
        let of_place = if is_texel { since(420, 320).or_es(310, "GL_OES_shader_image_atomic") } else { COMPUTE };
        self.require("an atomic operation", of_place)?;
        let needs = match scalar {
            Scalar::I64 | Scalar::U64 => vulkan("GL_EXT_shader_atomic_int64"),
            Scalar::F32 if is_texel && op == Op::AtomicExchange => return Ok(()),
            _ if scalar == Scalar::F16 || matches!(op, Op::AtomicFMinEXT | Op::AtomicFMaxEXT) => {
                vulkan("GL_EXT_shader_atomic_float2")
            }
            Scalar::F32 | Scalar::F64 => vulkan("GL_EXT_shader_atomic_float"),
            _ => return Ok(()),
        };
        self.require(format_args!("an atomic operation on {}", scalar.glsl_spelling().0), needs)
    }

    pub(crate) fn barrier(&mut self, inst: Value) -> Result<Statement> {
        let (execution, first) = match self.module[inst].op {
            Op::ControlBarrier => (Some(Scope(self.known(inst, 0)?)), 1),
            Op::MemoryBarrier => (None, 0),
            op => return Err(unsupported(op)),
        };
        let (scope, semantics) = (Scope(self.known(inst, first)?), self.known(inst, first + 1)?);
        let storage = if semantics & ORDERS == 0 { 0 } else { semantics & STORAGE };
        let is_control = self.stage() == ExecutionModel::TessellationControl;
        let is_plain = execution == Some(Scope::Workgroup)
            && (storage == 0 || scope == Scope::Workgroup && storage == if is_control { OUTPUTS } else { SHARED });
        if self.uses_vulkan_memory_model() && !is_plain {
            self.require("a barrier", MEMORY_SCOPES)?;
            let mut args = execution.into_iter().chain([scope]).map(scope_name).collect::<Result<Vec<Expr>>>()?;
            args.extend(semantics_names(semantics));
            let name = if execution.is_some() { "controlBarrier" } else { "memoryBarrier" };
            return Ok(Statement::Value(Expr::call(name, &args)));
        }

        let mut calls = Vec::new();
        let waits_for_subgroup = execution == Some(Scope::Subgroup);
        let is_covered = is_plain || waits_for_subgroup && scope == Scope::Subgroup;
        if (storage != 0 || execution.is_none()) && !is_covered {
            let has_workgroups =
                !matches!(self.stage(), ExecutionModel::Fragment | ExecutionModel::Vertex) && !is_control;
            let scope = if scope == Scope::Workgroup && !has_workgroups { Scope::Device } else { scope };
            self.require("a memory barrier", if scope == Scope::Subgroup { BASIC } else { STORAGE_IMAGES })?;
            calls.push(plain_fence(scope, if has_workgroups || storage != SHARED { storage } else { STORAGE }));
        }
        if waits_for_subgroup {
            self.require("a subgroup barrier", BASIC)?;
        }
        calls.extend(execution.map(|_| if waits_for_subgroup { "subgroupBarrier" } else { "barrier" }));
        Ok(Statement::Effects(calls.into_iter().map(|name| format!("{name}()")).collect()))
    }
}
