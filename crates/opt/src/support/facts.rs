//! What the module as a whole allows: its float controls, and how each kind of memory behaves.

use scoria_ir::eval::Scalar;
use scoria_ir::{Decor, Module, Table, Type, TypeKind, Value};
use scoria_spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryAccess, Op, StorageClass};

/// How the memory behind a pointer behaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Access {
    /// Never changes while the shader runs.
    ReadOnly,
    /// A variable that only this invocation can reach, and that overlaps no other.
    Own,
    /// Others may write it, but not so that it shows before a barrier or an atomic.
    #[default]
    Shared,
    /// A parameter or a computed pointer, which may overlap a variable of the invocation's own.
    Unknown,
    /// Volatile or coherent: every access must happen.
    Live,
}

pub(crate) struct Facts {
    /// Rounding is to nearest and denormals may stay, as the evaluator has it.
    pub default_rounding: bool,
    /// The sign of a zero may be lost.
    pub ignores_signed_zero: bool,
    /// The narrow types that have arithmetic and constants, and not only storage.
    narrow_arithmetic: Vec<Scalar>,
    variables: Table<Value, Access>,
    /// Some memory is volatile or coherent, so a pointer of unknown origin may lead there.
    pub any_live: bool,
}

fn is_live(decorations: &[Decor]) -> bool {
    decorations.iter().any(|decor| match decor.kind {
        Decoration::Volatile | Decoration::Coherent => true,
        // Demoting changes the one, and reporting a hit the other.
        Decoration::BuiltIn => {
            matches!(decor.literal().map(BuiltIn), Some(BuiltIn::HelperInvocation | BuiltIn::RayTmaxKHR))
        }
        _ => false,
    })
}

impl Facts {
    pub(crate) fn of(module: &Module) -> Self {
        let has_mode = |kinds: &[ExecutionMode]| {
            module.entry_points.iter().flat_map(|entry| &entry.modes).any(|mode| kinds.contains(&mode.kind))
        };
        let narrow = [
            (Capability::Float16, &[Scalar::F16][..]),
            (Capability::Int16, &[Scalar::I16, Scalar::U16]),
            (Capability::Int8, &[Scalar::I8, Scalar::U8]),
        ];
        let enabled = narrow.into_iter().filter(|(capability, _)| module.capabilities.contains(capability));

        // A struct may be made before its members, but only behind a pointer, where this does not look.
        let mut live_types: Table<Type, bool> = Table::default();
        let mut any_live = false;
        for ty in module.types() {
            let holds_live = match module[ty] {
                TypeKind::Array { element, .. } | TypeKind::RuntimeArray { element, .. } => live_types.lookup(element),
                TypeKind::Struct(id) => {
                    module[id].members.iter().any(|member| is_live(&member.decorations) || live_types.lookup(member.ty))
                }
                _ => false,
            };
            if holds_live {
                (*live_types.entry(ty), any_live) = (true, true);
            }
        }
        let shares_outputs = module.entry_points.iter().any(|entry| {
            matches!(
                entry.model,
                ExecutionModel::TessellationControl
                    | ExecutionModel::MeshEXT
                    | ExecutionModel::MeshNV
                    | ExecutionModel::TaskNV
            )
        });
        let mut variables = Table::default();
        for &global in &module.globals {
            let is_marked = is_live(module.decorations(global));
            any_live |= is_marked && module.pointer_class(module[global].ty) != Some(StorageClass::Input);
            let (Op::Variable, TypeKind::Pointer { class, pointee, .. }) =
                (module[global].op, module[module[global].ty])
            else {
                continue;
            };
            let is_block =
                || Decor::find(module.type_decorations(module.strip_arrays(pointee)), Decoration::Block).is_some();
            *variables.entry(global) = match class {
                // On an image, these decorations are about its texels.
                StorageClass::UniformConstant => Access::ReadOnly,
                _ if is_marked || live_types.lookup(pointee) => Access::Live,
                StorageClass::Input | StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR => {
                    Access::ReadOnly
                }
                StorageClass::Uniform if is_block() => Access::ReadOnly,
                StorageClass::Private => Access::Own,
                StorageClass::Output if !shares_outputs => Access::Own,
                _ => Access::Shared,
            };
        }
        Self {
            default_rounding: !has_mode(&[ExecutionMode::RoundingModeRTZ, ExecutionMode::DenormFlushToZero]),
            ignores_signed_zero: !has_mode(&[
                ExecutionMode::SignedZeroInfNanPreserve,
                ExecutionMode::FPFastMathDefault,
            ]),
            narrow_arithmetic: enabled.flat_map(|(_, scalars)| scalars).copied().collect(),
            variables,
            any_live,
        }
    }

    /// Whether new constants and operations of this type may be made, and mean what the evaluator says.
    #[inline]
    pub(crate) fn has_arithmetic(&self, scalar: Scalar) -> bool {
        scalar == Scalar::Bool || scalar.width() >= 32 || self.narrow_arithmetic.contains(&scalar)
    }

    /// The root of the pointer of a load or store, and how that access behaves.
    #[inline]
    pub(crate) fn access(&self, module: &Module, inst: Value) -> Option<(Value, Access)> {
        let root = module.chain_root(module.arg(inst, 0)?);
        let is_ordered =
            !module.memory_access(inst).without(MemoryAccess::Aligned | MemoryAccess::Nontemporal).is_empty();
        let access = match module[root].op {
            _ if is_ordered => Access::Live,
            Op::Variable if module.is_global(root) => self.variables.lookup(root),
            _ if is_live(module.decorations(root)) => Access::Live,
            Op::Variable => Access::Own,
            _ if self.any_live => Access::Live,
            _ if module.pointer_class(module[root].ty) == Some(StorageClass::PhysicalStorageBuffer) => Access::Shared,
            _ => Access::Unknown,
        };
        Some((root, access))
    }
}
