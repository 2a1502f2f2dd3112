//! What declaring a type needs.

use scoria_ir::eval::Scalar;
use scoria_ir::{ImageType, Type, TypeKind};
use scoria_spirv::{Capability, Dim, FPEncoding, Op, StorageClass};

use super::Survey;
use super::narrow::{Block, Narrow};

impl Survey<'_> {
    /// Visits a type, and returns the narrow types that it holds.
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Narrow {
        self.types[ty].unwrap_or_else(|| self.new_type(ty))
    }

    #[inline(never)]
    fn new_type(&mut self, ty: Type) -> Narrow {
        let module = self.module;
        let mut held = Narrow::NONE;
        self.decorations(module.type_decorations(ty));
        match module[ty] {
            TypeKind::Void | TypeKind::Sampler => {}
            TypeKind::Scalar(scalar) => held = self.scalar(scalar),
            TypeKind::Vector { element, count } => {
                if count > 4 {
                    self.needs.capability(Capability::LongVectorEXT);
                }
                held = self.ty(element);
            }
            TypeKind::Matrix { column: element, .. } | TypeKind::RuntimeArray { element, .. } => {
                held = self.ty(element)
            }
            TypeKind::Array { element, length, .. } => {
                self.global(length);
                held = self.ty(element);
            }
            TypeKind::Struct(id) => {
                for member in &module[id].members {
                    self.member_decorations(&member.decorations);
                    held |= self.ty(member.ty);
                }
            }
            TypeKind::Pointer { class, .. } => {
                self.needs.item(class.info());
                self.pointees.push(ty);
            }
            TypeKind::Image(image) => self.image(image),
            TypeKind::SampledImage(image) => _ = self.ty(image),
            TypeKind::Other { op, operands } => {
                self.opcode(op);
                self.needs.item(module.pointer_class(ty).and_then(StorageClass::info));
                let components = self.operands(&module[operands]);
                self.computed |= components;
                if op == Op::TypeCooperativeMatrixKHR {
                    match module.part_type(ty, 0).and_then(|component| module.as_scalar(component)) {
                        Some(Scalar::BF16) => self.needs.capability(Capability::BFloat16CooperativeMatrixKHR),
                        Some(Scalar::E4M3 | Scalar::E5M2) => {
                            self.needs.capability(Capability::Float8CooperativeMatrixEXT)
                        }
                        _ => {}
                    }
                }
            }
        }
        self.types[ty] = Some(held);
        held
    }

    /// Visits what a pointer type points to. Memory behind an address has no variable that would answer for it.
    pub(super) fn pointee(&mut self, pointer: Type) {
        let TypeKind::Pointer { class, pointee, .. } = self.module[pointer] else { return };
        let held = self.ty(pointee);
        if class == StorageClass::PhysicalStorageBuffer {
            self.narrow_storage(held, class, Block::None);
        }
    }

    fn scalar(&mut self, scalar: Scalar) -> Narrow {
        match scalar {
            Scalar::I64 | Scalar::U64 => self.needs.capability(Capability::Int64),
            Scalar::F64 => self.needs.capability(Capability::Float64),
            _ => self.needs.item(scalar.encoding().and_then(FPEncoding::info)),
        }
        self.declared |= Narrow::of(scalar);
        Narrow::of(scalar)
    }

    fn image(&mut self, image: ImageType) {
        use Capability as C;
        let texel = self.ty(image.sampled_type);
        self.computed |= texel;
        self.needs.item(image.format.info());
        let is_storage = image.sampled == 2 && !matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT);
        match image.dim {
            Dim::Dim1D if is_storage => self.needs.capability(C::Image1D),
            Dim::Rect if is_storage => self.needs.capability(C::ImageRect),
            Dim::Buffer if is_storage => self.needs.capability(C::ImageBuffer),
            Dim::Cube if image.arrayed => {
                self.needs.capability(if is_storage { C::ImageCubeArray } else { C::SampledCubeArray });
            }
            dim => self.needs.item(dim.info()),
        }
        if is_storage && image.multisampled {
            self.needs.capability(C::StorageImageMultisample);
            if image.arrayed {
                self.needs.capability(C::ImageMSArray);
            }
        }
        match self.module.as_scalar(image.sampled_type) {
            Some(Scalar::I64 | Scalar::U64) => self.needs.capability(C::Int64ImageEXT),
            Some(Scalar::F16) => self.needs.capability(C::Float16ImageAMD),
            _ => {}
        }
    }
}
