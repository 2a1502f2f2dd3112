//! Gathering the qualifiers of a declaration, and what can be checked before its kind is known.

use scoria_lower::{Access, Decorate, ExprId, Precision};
use scoria_source::{Diagnostic, Span};
use scoria_spirv::{Decoration, StorageClass};
use smallvec::SmallVec;

use super::report::suggestion;
use super::{Checker, Name};
use crate::language::Extension::{ARB_shading_language_420pack, NV_shader_noperspective_interpolation};
use crate::language::{Clients, LayoutId, NEVER, Sites, find_layout, layout_names, since};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    None,
    In,
    Out,
    InOut,
    Uniform,
    Buffer,
    Attribute,
    Varying,
    Other(StorageClass),
    Heap {
        of_samplers: bool,
    },
    /// Given by `spirv_storage_class`, and so not checked.
    Spelled(StorageClass),
}

scoria_lower::flag_set! {
    /// The qualifiers that are simply there or not.
    pub(crate) Marks(u32) {
        CONST = 0,
        FLAT = 1,
        SMOOTH = 2,
        NO_PERSPECTIVE = 3,
        EXPLICIT = 4,
        PER_VERTEX = 5,
        CENTROID = 6,
        SAMPLE = 7,
        PATCH = 8,
        PER_PRIMITIVE = 9,
        PER_VIEW = 10,
        PER_TASK = 11,
        INVARIANT = 12,
        PRECISE = 13,
        NON_UNIFORM = 14,
        /// `spirv_by_reference` and `spirv_literal`.
        BY_REFERENCE = 15,
        LITERAL = 16,
    }
}

impl Marks {
    pub(crate) const INTERPOLATION: Self =
        Self::FLAT.with(Self::SMOOTH).with(Self::NO_PERSPECTIVE).with(Self::EXPLICIT);
    pub(crate) const AUXILIARY: Self = Self::CENTROID.with(Self::SAMPLE).with(Self::PATCH);
    pub(crate) const MESH: Self = Self::PER_PRIMITIVE.with(Self::PER_VIEW).with(Self::PER_TASK);
    /// Those that only an input or an output can have.
    pub(crate) const INTERFACE: Self =
        Self::INTERPOLATION.with(Self::AUXILIARY).with(Self::MESH).with(Self::PER_VERTEX).with(Self::INVARIANT);

    pub(crate) fn decorations(self) -> impl Iterator<Item = Decorate> {
        const DECORATIONS: [(Marks, Decoration); 11] = [
            (Marks::FLAT, Decoration::Flat),
            (Marks::NO_PERSPECTIVE, Decoration::NoPerspective),
            (Marks::EXPLICIT, Decoration::ExplicitInterpAMD),
            (Marks::PER_VERTEX, Decoration::PerVertexKHR),
            (Marks::CENTROID, Decoration::Centroid),
            (Marks::SAMPLE, Decoration::Sample),
            (Marks::PATCH, Decoration::Patch),
            (Marks::PER_PRIMITIVE, Decoration::PerPrimitiveEXT),
            (Marks::PER_VIEW, Decoration::PerViewNV),
            (Marks::PER_TASK, Decoration::PerTaskNV),
            (Marks::INVARIANT, Decoration::Invariant),
        ];
        DECORATIONS.iter().filter(move |(mark, _)| self.has(*mark)).map(|(_, decoration)| Decorate::flag(*decoration))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Qualifier {
    Storage(Storage),
    Precision(Precision),
    Mark(Marks),
    Access(Access),
}

/// One item of `layout(…)`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LayoutItem {
    pub(crate) id: LayoutId,
    pub(crate) value: u32,
    pub(crate) name: Name,
    sites: Sites,
}

#[derive(Clone, Debug)]
pub(crate) struct Qualifiers {
    pub(crate) span: Span,
    pub(crate) is_empty: bool,
    pub(crate) storage: Storage,
    pub(crate) marks: Marks,
    pub(crate) precision: Option<Precision>,
    pub(crate) access: Access,
    pub(crate) layout: SmallVec<[LayoutItem; 2]>,
    /// The one layout item that need not be a constant.
    pub(crate) heap_offset: Option<ExprId>,
    /// Those given by number.
    pub(crate) decorations: Vec<Decorate>,
}

impl Qualifiers {
    #[inline]
    pub(crate) fn new(span: Span) -> Self {
        Self {
            span,
            is_empty: true,
            storage: Storage::None,
            marks: Marks::NONE,
            precision: None,
            access: Access::NONE,
            layout: SmallVec::new(),
            heap_offset: None,
            decorations: Vec::new(),
        }
    }

    /// The last layout item that `pick` accepts: a later one overrides an earlier.
    pub(crate) fn find<T>(&self, pick: impl Fn(LayoutId) -> Option<T>) -> Option<T> {
        self.layout.iter().rev().find_map(|item| pick(item.id))
    }

    pub(crate) fn value(&self, id: LayoutId) -> Option<u32> {
        self.layout.iter().rev().find(|item| item.id == id).map(|item| item.value)
    }

    pub(crate) fn has(&self, id: LayoutId) -> bool {
        self.value(id).is_some()
    }

    pub(crate) fn row_major(&self) -> Option<bool> {
        self.find(|id| if let LayoutId::RowMajor(is) = id { Some(is) } else { None })
    }

    /// The decorations that layout items and `spirv_decorate` stand for directly.
    pub(crate) fn plain_decorations(&self) -> Vec<Decorate> {
        let mut all = self.decorations.clone();
        for item in self.layout.iter().rev() {
            let decorate = match item.id {
                LayoutId::Component => Decorate::word(Decoration::Component, item.value),
                LayoutId::Set => Decorate::word(Decoration::DescriptorSet, item.value),
                LayoutId::Binding => Decorate::word(Decoration::Binding, item.value),
                LayoutId::Valued(decoration) => Decorate::word(decoration, item.value),
                LayoutId::Decoration(decoration) => Decorate::flag(decoration),
                _ => continue,
            };
            if all.iter().all(|known| known.0 != decorate.0) {
                all.push(decorate);
            }
        }
        all
    }
}

impl Checker<'_> {
    pub(crate) fn add_qualifier(&mut self, all: &mut Qualifiers, qualifier: Qualifier, name: Name) {
        let clashes = match qualifier {
            Qualifier::Storage(Storage::In) if all.storage == Storage::Out => return all.storage = Storage::InOut,
            Qualifier::Storage(Storage::Out) if all.storage == Storage::In => return all.storage = Storage::InOut,
            Qualifier::Storage(storage) => std::mem::replace(&mut all.storage, storage) != Storage::None,
            Qualifier::Precision(precision) => all.precision.replace(precision).is_some(),
            Qualifier::Access(access) => {
                self.has_write_only |= access.has(Access::WRITE_ONLY);
                let repeats = all.access.has(access);
                all.access |= access;
                repeats
            }
            Qualifier::Mark(mark) => {
                self.check_mark(all, mark, name);
                let group = [Marks::INTERPOLATION, Marks::AUXILIARY].into_iter().find(|group| group.has(mark));
                let clashes = all.marks.has(group.unwrap_or(mark));
                all.marks |= mark;
                clashes
            }
        };
        if clashes {
            self.error(name.span, format!("{} repeats or contradicts an earlier qualifier", self.quoted(name)));
        }
    }

    fn check_mark(&mut self, earlier: &Qualifiers, mark: Marks, name: Name) {
        self.has_precise |= mark == Marks::PRECISE;
        if mark == Marks::NO_PERSPECTIVE {
            self.require(since(0, NEVER).or(NV_shader_noperspective_interpolation), name.span, "`noperspective`");
        }
        let comes_first = Marks::PRECISE | Marks::INVARIANT | Marks::INTERPOLATION | Marks::AUXILIARY;
        if mark.has(comes_first) && (earlier.storage != Storage::None || earlier.precision.is_some()) {
            let what = format!("{} after a storage or precision qualifier", self.quoted(name));
            self.require(since(420, 310).or(ARB_shading_language_420pack), name.span, what);
        }
    }

    pub(crate) fn add_layout(&mut self, all: &mut Qualifiers, name: Name, value: Option<ExprId>) {
        let text = self.text(name.symbol);
        let Some((id, sites, needs)) = find_layout(text).or_else(|| find_layout(&text.to_ascii_lowercase())) else {
            let error = Diagnostic::error(name.span, format!("there is no layout qualifier named `{text}`"));
            self.report(suggestion(text, layout_names()).into_iter().fold(error, Diagnostic::help));
            return;
        };
        if !needs.is_met(&self.language) {
            self.lacks(needs, name.span, &self.quoted(name));
            return;
        }
        if id == LayoutId::HeapOffset {
            all.heap_offset = value;
        }
        let number = value.filter(|_| id != LayoutId::HeapOffset).map_or(Some(0), |value| self.natural(value));
        let problem = match (id, number) {
            (LayoutId::DriverPacking, _) if self.language.client != Clients::RELAXED => "is not available in SPIR-V",
            (LayoutId::Set, Some(1..)) if self.language.client == Clients::OPENGL => "is not available in OpenGL",
            _ if id.takes_value() && value.is_none() => "needs a value",
            _ if !id.takes_value() && value.is_some() => "takes no value",
            (LayoutId::Component, Some(4..)) => "must be from 0 to 3",
            (LayoutId::Valued(Decoration::Index), Some(2..)) => "must be 0 or 1",
            (LayoutId::Set, Some(64..)) => "must be less than 64",
            (LayoutId::LocalSize(_) | LayoutId::DescriptorSize, Some(0)) => "must be at least 1",
            (LayoutId::Align | LayoutId::BufferReferenceAlign | LayoutId::DescriptorStride, Some(number))
                if !number.is_power_of_two() =>
            {
                "must be a power of two"
            }
            _ => return all.layout.push(LayoutItem { id, value: number.unwrap_or(1), name, sites }),
        };
        self.error(name.span, format!("{} {problem}", self.quoted(name)));
    }

    /// Reports each qualifier that a declaration of this kind cannot have.
    #[inline]
    pub(crate) fn check_site(&mut self, qualifiers: &Qualifiers, site: Sites, marks: Marks, what: &str) {
        for item in qualifiers.layout.iter().filter(|item| !item.sites.has(site)) {
            self.error(item.name.span, format!("{} does not apply to {what}", self.quoted(item.name)));
        }
        let misplaced = qualifiers.marks.without(marks);
        if !misplaced.is_empty() {
            let kind = match misplaced {
                Marks::CONST => "`const`",
                Marks::INVARIANT => "`invariant`",
                Marks::PRECISE => "`precise`",
                Marks::NON_UNIFORM => "`nonuniformEXT`",
                _ if misplaced.has(Marks::INTERFACE) => "a qualifier of inputs and outputs",
                _ => "this qualifier",
            };
            self.error(qualifiers.span, format!("{kind} does not apply to {what}"));
        }
    }

    /// The value of a constant integer that is not negative.
    pub(crate) fn natural(&mut self, value: ExprId) -> Option<u32> {
        let (number, span) = (self.program.integer(value), self.program[value].span);
        let natural = number.and_then(|number| u32::try_from(number).ok());
        match number {
            _ if natural.is_some() => {}
            Some(number) => self.reject(span, format!("expected a number from 0 to {}, found {number}", u32::MAX)),
            None if self.ty(value).is_integer_scalar() => self.reject(span, "this must be a constant"),
            None => _ = self.mismatch(value, "a constant integer"),
        }
        natural
    }
}
