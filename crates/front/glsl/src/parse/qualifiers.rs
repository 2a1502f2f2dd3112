//! The qualifiers before a type.

use scoria_lower::{Access, Precision};
use scoria_source::TokenKind;
use scoria_spirv::StorageClass as Class;

use super::{Parsed, Parser};
use crate::check::{Marks, Qualifier, Qualifiers, Storage, Word};
use crate::language::Keyword;

/// What a keyword says, if it is a qualifier that stands alone.
fn qualifier(keyword: Keyword) -> Option<Qualifier> {
    use Keyword::*;
    use Qualifier as Q;
    Some(match keyword {
        In => Q::Storage(Storage::In),
        Out => Q::Storage(Storage::Out),
        InOut => Q::Storage(Storage::InOut),
        Uniform => Q::Storage(Storage::Uniform),
        Buffer => Q::Storage(Storage::Buffer),
        Shared => Q::Storage(Storage::Other(Class::Workgroup)),
        ResourceHeap => Q::Storage(Storage::Heap { of_samplers: false }),
        SamplerHeap => Q::Storage(Storage::Heap { of_samplers: true }),
        Attribute => Q::Storage(Storage::Attribute),
        Varying => Q::Storage(Storage::Varying),
        RayPayload | RayPayloadNv => Q::Storage(Storage::Other(Class::RayPayloadKHR)),
        RayPayloadIn | RayPayloadInNv => Q::Storage(Storage::Other(Class::IncomingRayPayloadKHR)),
        HitAttribute | HitAttributeNv => Q::Storage(Storage::Other(Class::HitAttributeKHR)),
        CallableData | CallableDataNv => Q::Storage(Storage::Other(Class::CallableDataKHR)),
        CallableDataIn | CallableDataInNv => Q::Storage(Storage::Other(Class::IncomingCallableDataKHR)),
        HitObjectAttribute => Q::Storage(Storage::Other(Class::HitObjectAttributeEXT)),
        HitObjectAttributeNv => Q::Storage(Storage::Other(Class::HitObjectAttributeNV)),
        TaskPayloadShared => Q::Storage(Storage::Other(Class::TaskPayloadWorkgroupEXT)),
        TileImage => Q::Storage(Storage::Other(Class::TileImageEXT)),
        Highp => Q::Precision(scoria_lower::Precision::Full),
        Mediump | Lowp => Q::Precision(scoria_lower::Precision::Relaxed),
        Const => Q::Mark(Marks::CONST),
        Flat => Q::Mark(Marks::FLAT),
        Smooth => Q::Mark(Marks::SMOOTH),
        NoPerspective => Q::Mark(Marks::NO_PERSPECTIVE),
        ExplicitInterpolation => Q::Mark(Marks::EXPLICIT),
        PerVertex | PerVertexNv => Q::Mark(Marks::PER_VERTEX),
        Centroid => Q::Mark(Marks::CENTROID),
        Sample => Q::Mark(Marks::SAMPLE),
        Patch => Q::Mark(Marks::PATCH),
        PerPrimitive | PerPrimitiveNv => Q::Mark(Marks::PER_PRIMITIVE),
        PerView => Q::Mark(Marks::PER_VIEW),
        PerTask => Q::Mark(Marks::PER_TASK),
        Invariant => Q::Mark(Marks::INVARIANT),
        Precise => Q::Mark(Marks::PRECISE),
        NonUniform => Q::Mark(Marks::NON_UNIFORM),
        SubgroupUniform => Q::Mark(Marks::NONE),
        SpirvByReference => Q::Mark(Marks::BY_REFERENCE),
        SpirvLiteral => Q::Mark(Marks::LITERAL),
        ReadOnly => Q::Access(Access::READ_ONLY),
        WriteOnly => Q::Access(Access::WRITE_ONLY),
        Restrict => Q::Access(Access::RESTRICT),
        Volatile => Q::Access(Access::VOLATILE),
        Coherent => Q::Access(Access::COHERENT),
        DeviceCoherent => Q::Access(Access::DEVICE_COHERENT),
        QueueFamilyCoherent => Q::Access(Access::QUEUE_FAMILY_COHERENT),
        WorkgroupCoherent => Q::Access(Access::WORKGROUP_COHERENT),
        SubgroupCoherent => Q::Access(Access::SUBGROUP_COHERENT),
        ShaderCallCoherent => Q::Access(Access::SHADER_CALL_COHERENT),
        NonPrivate => Q::Access(Access::NON_PRIVATE),
        NonTemporal => Q::Access(Access::NON_TEMPORAL),
        _ => return None,
    })
}

impl Parser<'_, '_> {
    pub(super) fn at_qualifier(&mut self) -> bool {
        use Keyword::*;
        match self.token.word {
            Word::Keyword(NonUniform | SubgroupUniform) => self.peek().kind != TokenKind::LeftParen,
            Word::Keyword(Layout | Subroutine) => true,
            Word::Keyword(SpirvDecorate | SpirvDecorateId | SpirvDecorateString | SpirvStorageClass) => true,
            Word::Keyword(keyword) => qualifier(keyword).is_some(),
            _ => false,
        }
    }

    pub(super) fn qualifiers(&mut self) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::new(self.token.span);
        while self.at_qualifier()
            && let Word::Keyword(keyword) = self.token.word
        {
            let name = self.any_word()?;
            qualifiers.is_empty = false;
            match (keyword, qualifier(keyword)) {
                (_, Some(qualifier)) => self.c.add_qualifier(&mut qualifiers, qualifier, name),
                (Keyword::Layout, _) => self.layout(&mut qualifiers)?,
                (Keyword::Subroutine, _) => {
                    self.c.error(name.span, "SPIR-V does not have subroutines");
                    return Err(super::Stop);
                }
                _ => self.spirv_qualifier(keyword, name, &mut qualifiers)?,
            }
        }
        Ok(qualifiers)
    }

    fn layout(&mut self, qualifiers: &mut Qualifiers) -> Parsed<()> {
        self.expect(TokenKind::LeftParen)?;
        self.comma_list(TokenKind::RightParen, |this| {
            let name = this.any_word()?;
            let value = if this.eat(TokenKind::Equal) { Some(this.assignment()?) } else { None };
            this.c.add_layout(qualifiers, name, value);
            Ok(())
        })
    }

    /// `precision highp float;`
    pub(super) fn default_precision(&mut self) -> Parsed<()> {
        let start = self.advance().span;
        let precision = match self.token.word {
            Word::Keyword(Keyword::Highp) => Precision::Full,
            Word::Keyword(Keyword::Mediump | Keyword::Lowp) => Precision::Relaxed,
            _ => return Err(self.expected("`highp`, `mediump` or `lowp`")),
        };
        self.advance();
        let ty = self.type_specifier()?;
        self.c.set_default_precision(ty, precision, self.since(start));
        self.expect(TokenKind::Semicolon)
    }
}
