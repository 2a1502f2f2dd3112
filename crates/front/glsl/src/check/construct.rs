//! Constructors and initializer lists.

use scoria_lower::{Constness, Contents, ExprId, ExprKind, Extent, Family, Image, ImageClass, Scalar, Type, TypeKind};
use scoria_source::Span;
use scoria_spirv::{Dim, Op, Version};

use super::Checker;
use crate::language::Extension::*;
use crate::language::{NEVER, since, with};

const ADDRESS: Type = Type::scalar(Scalar::U64);
const ADDRESS_PAIR: Type = Type::vector(Scalar::U32, 2);
/// The use of a cooperative matrix that can become another.
const ACCUMULATOR: Extent = Extent::Fixed(2);

impl Checker<'_> {
    pub(crate) fn construct(&mut self, ty: Type, arguments: &mut [ExprId], span: Span) -> ExprId {
        if ty.is_error() || arguments.iter().any(|argument| self.ty(*argument).is_error()) {
            return self.program.error(span);
        }
        let types = &self.program.types;
        let made = match (types.kind(ty), &*arguments) {
            (_, []) => None,
            (TypeKind::Array(..) | TypeKind::Struct(_), _) => return self.aggregate(ty, arguments, span),
            (TypeKind::Reference(_) | TypeKind::Handle(_), [only]) => self.convert_address(ty, *only, span),
            (_, [only]) if types.as_reference(self.ty(*only)).is_some() => self.convert_address(ty, *only, span),
            (TypeKind::Image(image), [texture, sampler]) => self.combine(ty, image, [*texture, *sampler], span),
            (_, [only]) if types.family(ty).is_some_and(Family::is_matrix) => self.cooperative_matrix(ty, *only, span),
            _ => types.scalar(ty).and_then(|scalar| match self.stand_in(scalar).filter(|_| ty.shape().is_some()) {
                Some(wide) if arguments.len() > 1 || self.ty(arguments[0]) != ty => {
                    self.narrowed(ty, wide, arguments, span)
                }
                _ => self.numeric(ty, scalar, arguments, span),
            }),
        };
        made.unwrap_or_else(|| {
            let types: Vec<String> = arguments.iter().map(|argument| self.show_type_of(*argument)).collect();
            self.error(span, format!("`{}` cannot be made from ({})", self.show(ty), types.join(", ")))
        })
    }

    /// The 32-bit type that code must use for a narrow one which the shader can only store.
    fn stand_in(&self, scalar: Scalar) -> Option<Scalar> {
        let (arithmetic, wide) = match scalar {
            Scalar::F16 => (EXT_shader_explicit_arithmetic_types_float16, Scalar::F32),
            Scalar::I16 => (EXT_shader_explicit_arithmetic_types_int16, Scalar::I32),
            Scalar::U16 => (EXT_shader_explicit_arithmetic_types_int16, Scalar::U32),
            Scalar::I8 => (EXT_shader_explicit_arithmetic_types_int8, Scalar::I32),
            Scalar::U8 => (EXT_shader_explicit_arithmetic_types_int8, Scalar::U32),
            _ => return None,
        };
        (self.function.is_some() && !self.language.has(arithmetic)).then_some(wide)
    }

    /// Builds a value in 32 bits and converts it last, at run time. Anything else on a narrow type,
    /// even a constant of it, would need a capability that the device may lack.
    fn narrowed(&mut self, ty: Type, wide: Scalar, arguments: &mut [ExprId], span: Span) -> Option<ExprId> {
        let wide_type = self.program.types.with_scalar(ty, wide);
        let mut value = self.numeric(wide_type, wide, arguments, span)?;
        if self.program[value].constness != Constness::Runtime {
            value = self.program.add(ExprKind::Shared(value), wide_type, span);
        }
        Some(self.converted(value, ty))
    }

    /// How many components a constructor can take from a value of this type.
    fn component_count(&self, ty: Type) -> Option<u32> {
        let types = &self.program.types;
        match ty.shape() {
            Some(shape) => Some(shape.components()),
            None => types.length(ty).filter(|_| types.family(ty).is_some_and(Family::is_vector))?.nominal(),
        }
    }

    fn numeric(&mut self, ty: Type, scalar: Scalar, arguments: &mut [ExprId], span: Span) -> Option<ExprId> {
        let (wanted, mut given) = (self.component_count(ty)?, 0);
        let has_matrix = arguments.iter().any(|argument| self.ty(*argument).is_matrix());
        for argument in arguments.iter_mut() {
            if given >= wanted.max(1) {
                let message = format!("`{}` has {wanted} components, so this argument is one too many", self.show(ty));
                return Some(self.error(self.program[*argument].span, message));
            }
            given += self.component_count(self.ty(*argument))?;
            self.check_readable(*argument);
            while ty.is_scalar() && !self.ty(*argument).is_scalar() {
                *argument = self.program.part(*argument, 0, span);
            }
            *argument = self.convert_for_constructor(*argument, scalar);
        }
        let first = self.ty(arguments[0]);
        match arguments {
            [only] if first == ty => return Some(self.respan(*only, span)),
            [_] if first.is_scalar() || has_matrix && ty.is_matrix() => {}
            _ if has_matrix && ty.is_matrix() => return None,
            _ if given < wanted => {
                return Some(
                    self.error(span, format!("`{}` needs {wanted} components, and has {given}", self.show(ty))),
                );
            }
            _ => {}
        }
        Some(self.program.construct(ty, arguments, span))
    }

    /// No matrix holds integers or booleans, so one that is to become those is first taken apart.
    fn convert_for_constructor(&mut self, value: ExprId, scalar: Scalar) -> ExprId {
        let value = match self.ty(value).shape() {
            Some(shape) if shape.is_matrix() && (!scalar.is_float() || scalar.encoding().is_some()) => {
                self.program.construct(Type::vector(shape.scalar, 4), &[value], self.program[value].span)
            }
            _ => value,
        };
        self.program.convert(value, scalar)
    }

    /// The value of a constructor that has nothing left to do.
    fn respan(&mut self, value: ExprId, span: Span) -> ExprId {
        let value = self.as_value(value);
        self.program[value].span = span;
        value
    }

    fn aggregate(&mut self, mut ty: Type, parts: &mut [ExprId], span: Span) -> ExprId {
        if self.holds(ty, Contents::UNSIZED) && self.program.types.as_array(ty).is_some() {
            let given = self.program.types.array(self.ty(parts[0]), Extent::Fixed(parts.len() as u32));
            ty = self.sized_like(ty, given);
        }
        let wanted = match self.program.types.length(ty) {
            _ if self.program.is_opaque(ty) => return self.error(span, format!("`{}` is opaque", self.show(ty))),
            Some(Extent::Fixed(wanted)) => wanted,
            _ => return self.error(span, "an array whose size can be specialized cannot be constructed"),
        };
        if wanted as usize != parts.len() {
            return self.error(span, format!("`{}` needs {wanted} values, and has {}", self.show(ty), parts.len()));
        }
        for (index, part) in parts.iter_mut().enumerate() {
            *part = self.coerce(*part, self.program.types.part(ty, index as u32));
        }
        if parts.iter().any(|part| self.ty(*part).is_error()) {
            return self.program.error(span);
        }
        self.program.construct(ty, parts, span)
    }

    /// `ty`, with each missing size taken from the same dimension of `model`.
    pub(super) fn sized_like(&mut self, ty: Type, model: Type) -> Type {
        let types = &self.program.types;
        let (Some((element, length)), Some((inner, given))) = (types.as_array(ty), types.as_array(model)) else {
            return ty;
        };
        let element = self.sized_like(element, inner);
        self.program.types.array(element, if length == Extent::Unsized { given } else { length })
    }

    /// The type of one value in an initializer list for a `ty`.
    pub(crate) fn initializer_part(&self, ty: Type, index: usize) -> Type {
        let types = &self.program.types;
        match types.length(ty) {
            Some(Extent::Fixed(length)) if index >= length as usize => Type::ERROR,
            Some(_) => types.part(ty, index as u32),
            None => Type::ERROR,
        }
    }

    pub(crate) fn initializer_list(&mut self, ty: Type, parts: &mut [ExprId], span: Span) -> ExprId {
        if ty.is_error() {
            return self.program.error(span);
        }
        if parts.is_empty() {
            self.require(with(EXT_null_initializer), span, "an empty initializer");
            let is_unfit = self.holds(ty, Contents::OPAQUE | Contents::UNSIZED);
            self.forbid(span, [(is_unfit, "`{}` cannot initialize something opaque or unsized")]);
            return self.program.add(ExprKind::Zero, ty, span);
        }
        self.require(since(420, NEVER).or(ARB_shading_language_420pack), span, "an initializer list");
        let has_empty = parts.iter().any(|part| self.program[*part].kind == ExprKind::Zero);
        self.forbid(span, [(has_empty, "`{}` can only initialize a whole variable")]);
        match self.program.types.length(ty) {
            None => self.error(span, format!("`{}` cannot be initialized with a list", self.show(ty))),
            Some(_) => self.aggregate(ty, parts, span),
        }
    }

    /// Conversions among references, addresses and acceleration structures.
    fn convert_address(&mut self, ty: Type, value: ExprId, span: Span) -> Option<ExprId> {
        let (types, from) = (&self.program.types, self.ty(value));
        let op = match (types.kind(from), types.kind(ty)) {
            _ if from == ty && !self.program.is_opaque(ty) => return Some(self.respan(value, span)),
            (_, TypeKind::Handle(Op::TypeAccelerationStructureKHR)) if from == ADDRESS || from == ADDRESS_PAIR => {
                Op::ConvertUToAccelerationStructureKHR
            }
            (TypeKind::Reference(_), TypeKind::Reference(_)) => Op::Bitcast,
            (TypeKind::Reference(_), _) if ty == ADDRESS => match self.constant_address(value) {
                Some(address) => {
                    let address = self.program.mention(address, span);
                    return Some(self.program.convert(address, Scalar::U64));
                }
                None => Op::ConvertPtrToU,
            },
            (_, TypeKind::Reference(_)) if from == ADDRESS => Op::ConvertUToPtr,
            (TypeKind::Reference(_), _) | (_, TypeKind::Reference(_)) if from == ADDRESS_PAIR || ty == ADDRESS_PAIR => {
                self.require(with(EXT_buffer_reference_uvec2), span, "a conversion between a reference and `uvec2`");
                Op::Bitcast
            }
            _ => return None,
        };
        Some(self.program.instruction(op, ty, &[value], span))
    }

    /// The constant that a reference was made from, if it was.
    pub(super) fn constant_address(&self, mut reference: ExprId) -> Option<ExprId> {
        let program = &self.program;
        loop {
            reference = match program[reference].kind {
                ExprKind::Constant => return self.ty(reference).is_scalar().then_some(reference),
                ExprKind::Instruction(Op::Bitcast | Op::ConvertUToPtr, operands) => program[operands][0],
                ExprKind::Conditional(condition, then, otherwise) if program[condition].kind == ExprKind::Constant => {
                    if program.scalars(condition)? == [0] {
                        otherwise
                    } else {
                        then
                    }
                }
                _ => return None,
            };
        }
    }

    /// `sampler2D(texture, sampler)`.
    fn combine(&mut self, ty: Type, image: Image, parts: [ExprId; 2], span: Span) -> Option<ExprId> {
        let types = &self.program.types;
        let texture = Image { class: ImageClass::Texture, shadow: false, ..image };
        let fits = image.class == ImageClass::Combined
            && types.as_image(self.ty(parts[0])) == Some(texture)
            && matches!(types.kind(self.ty(parts[1])), TypeKind::Sampler { .. });
        let is_bare = image.dim == Dim::Buffer && self.spirv() >= Version::V1_6;
        fits.then(|| if is_bare { parts[0] } else { self.program.instruction(Op::SampledImage, ty, &parts, span) })
    }

    fn cooperative_matrix(&mut self, ty: Type, value: ExprId, span: Span) -> Option<ExprId> {
        let (types, from) = (&self.program.types, self.ty(value));
        let (target, scalar) = (types.as_generic(ty)?, types.scalar(ty)?);
        if from.is_scalar() {
            let value = self.program.convert(value, scalar);
            return Some(self.program.construct(ty, &[value], span));
        }
        let source = types
            .as_generic(from)
            .filter(|it| it.family == target.family && it.arguments[..3] == target.arguments[..3])?;
        if source.arguments == target.arguments {
            let value = self.program.convert(value, scalar);
            return Some(self.respan(value, span));
        }
        if source.arguments[3] != ACCUMULATOR || !self.language.has(NV_cooperative_matrix2) {
            return None;
        }
        // A conversion of floats can change the use as well, and needs no matrix of a third type.
        if source.element != target.element && scalar.is_float() && source.element.is_some_and(Scalar::is_float) {
            return Some(self.program.add(ExprKind::Convert(value), ty, span));
        }
        let value = self.program.convert(value, scalar);
        Some(self.program.instruction(Op::CooperativeMatrixConvertNV, ty, &[value], span))
    }
}
