//! What instructions need: by opcode, by their enumerants, and by the types that they work on.

use scoria_ir::eval::Scalar;
use scoria_ir::{ExtSet, Flags, Operand, Type, TypeKind, Value};
use scoria_spirv::{
    Capability, Category, Class, Decoration, Dim, GlslStd450, GroupOperation, ImageFormat, ImageOperands, MemoryModel,
    Op, OperandKind, Operands, Scope, Version,
};
use smallvec::SmallVec;

use super::Survey;
use super::narrow::Narrow;

/// Which rules look at each instruction with some opcode. Most opcodes need a look only when first met.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct OpcodeRules {
    /// An instruction with this many operands or more has an enumerant or a scope among them.
    enumerants_from: Option<u8>,
    class: Option<Class>,
}

impl Survey<'_> {
    #[inline]
    pub(super) fn instruction(&mut self, value: Value) {
        let module = self.module;
        let (inst, operands) = (module[value], module.operands(value));
        let mut held = self.ty(inst.ty);
        held |= self.operands(operands);
        if held != Narrow::NONE && !self.only_moves(value) {
            self.computed |= held;
        }
        if inst.flags.has(Flags::NON_UNIFORM | Flags::DECORATED) {
            self.needs.item(Decoration::NonUniform.info().filter(|_| inst.flags.has(Flags::NON_UNIFORM)));
            self.decorations(module.decorations(value));
        }
        let rules = self.opcode(inst.op);
        if rules.enumerants_from.is_some_and(|count| operands.len() >= count.into()) {
            self.enumerants(inst.op, operands);
        }
        match (inst.op, rules.class) {
            (Op::Variable, _) => self.variable(inst.ty),
            (Op::AccessChain | Op::InBoundsAccessChain, _) => self.access_chain(value),
            (Op::ExtInst, _) => self.extended_instruction(value),
            (Op::ImageRead | Op::ImageSparseRead | Op::ImageWrite, _) => self.storage_image_access(value),
            (Op::Dot, _) if inst.ty == Type::scalar(Scalar::BF16) => {
                self.needs.capability(Capability::BFloat16DotProductKHR);
            }
            (Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat, _) => {
                self.integer_dot_product(value);
            }
            (Op::TraceRayKHR, _) => self.constant_enumerant(value, 1, OperandKind::RayFlags),
            (Op::RayQueryInitializeKHR, _) => self.constant_enumerant(value, 2, OperandKind::RayFlags),
            (Op::CooperativeMatrixLoadKHR, _) => {
                self.constant_enumerant(value, 1, OperandKind::CooperativeMatrixLayout)
            }
            (Op::CooperativeMatrixStoreKHR, _) => {
                self.constant_enumerant(value, 2, OperandKind::CooperativeMatrixLayout)
            }
            (_, Some(Class::Atomic)) => self.atomic(value),
            (_, Some(Class::Conversion)) => self.conversion(value),
            _ => {}
        }
    }

    /// Whether the capabilities for storing a narrow type allow the instruction.
    fn only_moves(&self, value: Value) -> bool {
        let module = self.module;
        let moved = match module[value].op {
            Op::FConvert | Op::SConvert | Op::UConvert | Op::CopyObject => return true,
            Op::Load => Some(value),
            Op::Store => module.arg(value, 1),
            _ => None,
        };
        moved
            .is_some_and(|moved| !matches!(module[module.type_of(moved)], TypeKind::Struct(_) | TypeKind::Array { .. }))
    }

    #[inline]
    pub(super) fn opcode(&mut self, op: Op) -> OpcodeRules {
        let Some(index) = op.index() else { return OpcodeRules::default() };
        self.opcodes[index].unwrap_or_else(|| {
            let rules = self.new_opcode(op);
            *self.opcodes[index].insert(rules)
        })
    }

    #[inline(never)]
    fn new_opcode(&mut self, op: Op) -> OpcodeRules {
        let Some(info) = op.info() else { return OpcodeRules::default() };
        // The grammar has no way to say that these need both of their capabilities.
        if info.capabilities().contains(&Capability::RayTracingMotionBlurNV) && info.name().contains("Motion") {
            info.capabilities().iter().for_each(|&capability| self.needs.capability(capability));
        }
        self.needs.item(Some(info));
        let first = info.operands().iter().position(|spec| {
            spec.kind == OperandKind::IdScope || matches!(spec.kind.category(), Category::ValueEnum | Category::BitEnum)
        });
        // A variable's storage class is also its type's.
        let first = first.filter(|_| op != Op::Variable);
        OpcodeRules { enumerants_from: first.map(|index| index as u8 + 1), class: Some(info.class) }
    }

    fn enumerants(&mut self, op: Op, operands: &[Operand]) {
        let words: SmallVec<[u32; 16]> = operands.iter().map(|operand| operand.literal().unwrap_or_default()).collect();
        for operand in Operands::new(op, &words).flatten() {
            let word = words[operand.start];
            match operand.kind {
                OperandKind::IdScope if op != Op::ReadClockKHR => {
                    if let Some(scope) = operands[operand.start].value().and_then(|scope| self.module.as_u32(scope)) {
                        self.scope(Scope(scope));
                    }
                }
                OperandKind::GroupOperation if word <= GroupOperation::ExclusiveScan.0 => {
                    if op
                        .info()
                        .is_some_and(|info| info.capabilities().contains(&Capability::GroupNonUniformArithmetic))
                    {
                        self.needs.capability(Capability::GroupNonUniformArithmetic);
                    }
                }
                OperandKind::ImageOperands => self.image_operands(op, ImageOperands(word)),
                kind => self.enumerant(kind, word),
            }
        }
    }

    pub(super) fn enumerant(&mut self, kind: OperandKind, word: u32) {
        match kind.category() {
            Category::ValueEnum => self.needs.item(kind.enumerant(word)),
            Category::BitEnum => {
                let mut bits = word;
                while bits != 0 {
                    self.needs.item(kind.enumerant(1 << bits.trailing_zeros()));
                    bits &= bits - 1;
                }
            }
            _ => {}
        }
    }

    /// An operand that is an enumerant given as a constant. The grammar knows it only as an id.
    fn constant_enumerant(&mut self, value: Value, index: usize, kind: OperandKind) {
        if let Some(word) = self.module.arg(value, index).and_then(|operand| self.module.as_u32(operand)) {
            self.enumerant(kind, word);
        }
    }

    fn scope(&mut self, scope: Scope) {
        self.needs.item(scope.info());
        if scope == Scope::Device && self.module.memory_model == MemoryModel::Vulkan {
            self.needs.capability(Capability::VulkanMemoryModelDeviceScope);
        }
    }

    fn image_operands(&mut self, op: Op, mask: ImageOperands) {
        self.enumerant(OperandKind::ImageOperands, mask.0);
        if mask.intersects(ImageOperands::Bias | ImageOperands::Lod) {
            match op {
                Op::ImageGather | Op::ImageSparseGather => self.needs.capability(Capability::ImageGatherBiasLodAMD),
                Op::ImageRead | Op::ImageSparseRead | Op::ImageWrite => {
                    self.needs.capability(Capability::ImageReadWriteLodAMD);
                }
                _ => {}
            }
        }
    }

    fn operand_type(&self, value: Value, index: usize) -> Type {
        self.module.arg(value, index).map_or(Type::VOID, |operand| self.module.type_of(operand))
    }

    fn storage_image_access(&mut self, value: Value) {
        if let TypeKind::Image(image) = self.module[self.operand_type(value, 0)]
            && image.format == ImageFormat::Unknown
            && image.dim != Dim::SubpassData
        {
            self.needs.capability(match self.module[value].op {
                Op::ImageWrite => Capability::StorageImageWriteWithoutFormat,
                _ => Capability::StorageImageReadWithoutFormat,
            });
        }
    }

    fn extended_instruction(&mut self, value: Value) {
        let module = self.module;
        let Some((set, number)) = module.ext_inst(value) else { return };
        if set == ExtSet::GLSL {
            return self.needs.item(GlslStd450(number).info());
        }
        let name = module.ext_set_name(set);
        if name.starts_with("SPV_") {
            self.needs.named_extension(name);
        } else if name.starts_with("NonSemantic.") && module.version < Version::V1_6 {
            self.needs.named_extension("SPV_KHR_non_semantic_info");
        }
    }

    fn integer_dot_product(&mut self, value: Value) {
        self.needs.capability(match self.module.lanes(self.operand_type(value, 0)) {
            Some((_, 1)) => Capability::DotProductInput4x8BitPacked,
            Some((Scalar::I8 | Scalar::U8, 4)) => Capability::DotProductInput4x8Bit,
            _ => Capability::DotProductInputAll,
        });
    }

    fn atomic(&mut self, value: Value) {
        use Capability as C;
        let inst = self.module[value];
        let ty = if inst.op == Op::AtomicStore { self.operand_type(value, 3) } else { inst.ty };
        let Some((scalar, count)) = self.module.lanes(ty) else { return };
        self.needs.capability(match (inst.op, scalar) {
            (_, Scalar::I64 | Scalar::U64) => C::Int64Atomics,
            (_, Scalar::F16) if count > 1 => C::AtomicFloat16VectorNV,
            (Op::AtomicFAddEXT, Scalar::F16) => C::AtomicFloat16AddEXT,
            (Op::AtomicFAddEXT, Scalar::F32) => C::AtomicFloat32AddEXT,
            (Op::AtomicFAddEXT, Scalar::F64) => C::AtomicFloat64AddEXT,
            (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, Scalar::F16) => C::AtomicFloat16MinMaxEXT,
            (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, Scalar::F32) => C::AtomicFloat32MinMaxEXT,
            (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, Scalar::F64) => C::AtomicFloat64MinMaxEXT,
            _ => return,
        });
    }

    /// A numeric conversion may also change what a cooperative matrix is used as.
    fn conversion(&mut self, value: Value) {
        let module = self.module;
        let matrix_use = |ty: Type| match module[ty] {
            TypeKind::Other { op: Op::TypeCooperativeMatrixKHR, operands } => {
                module.as_bits(module[operands].get(4)?.value()?)
            }
            _ => None,
        };
        if let Some(to) = matrix_use(module.type_of(value))
            && matrix_use(self.operand_type(value, 0)).is_some_and(|from| from != to)
        {
            self.needs.item(Op::CooperativeMatrixConvertNV.info().map(|info| &**info));
        }
    }
}
