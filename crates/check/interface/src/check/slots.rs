//! Stage inputs and outputs, taken apart into the components of locations that they fill.

use std::collections::BTreeMap;

use scoria_ir::eval::Scalar;
use scoria_spirv::{Decoration, StorageClass};

use super::Shader;
use crate::{Decorations, Stage, Type, TypeId, Types, Variable};

/// Far more than any device has. Taking a huge array apart stops here.
const MAX_LOCATIONS: u32 = 1 << 14;

/// A location and one of its four 32-bit components.
pub(super) type Place = (u32, u32);

/// The scalar or vector that fills a place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot<'a> {
    pub(super) variable: &'a Variable,
    /// The innermost struct member that holds it.
    member: Option<&'a str>,
    pub(super) scalar: Scalar,
    pub(super) rows: u32,
    pub(super) is_patch: bool,
}

impl Slot<'_> {
    /// Its type and name, as in `vec3 light.direction`.
    pub(super) fn describe(&self) -> String {
        let (ty, patch) =
            (crate::reflect::numeric_name(self.scalar, self.rows, 1), if self.is_patch { "patch " } else { "" });
        let member = self.member.map_or(String::new(), |member| format!(".{member}"));
        format!("{patch}{ty} {}{member}", self.variable.name)
    }
}

/// The places that a shader's own inputs or outputs fill. Built-ins have none.
pub(super) fn slots(shader: Shader<'_>, class: StorageClass) -> BTreeMap<Place, Slot<'_>> {
    let types = &shader.module.types;
    let mut filler = Filler { types, slots: BTreeMap::new(), location: None, steps: 0 };
    for variable in shader.module.stage_variables(shader.entry, class) {
        let is_patch = shader.module.is_wholly(variable, Decoration::Patch);
        let is_per_vertex = match (shader.entry.stage, class) {
            (Stage::TessellationControl, _) | (Stage::TessellationEvaluation, StorageClass::Input) => !is_patch,
            (Stage::Geometry, StorageClass::Input) | (Stage::Mesh, StorageClass::Output) => true,
            (Stage::Fragment, StorageClass::Input) => shader.module.is_wholly(variable, Decoration::PerVertexKHR),
            _ => false,
        };
        let ty = match types[variable.ty] {
            Type::Array { element, .. } if is_per_vertex => element,
            _ => variable.ty,
        };
        filler.location = None;
        filler.decorated(
            ty,
            &variable.decorations,
            Slot { variable, member: None, scalar: Scalar::F32, rows: 1, is_patch },
        );
    }
    filler.slots
}

impl<'a> Shader<'a> {
    /// Each scalar of its own inputs or outputs, in order of place, with its variable.
    pub fn scalars(self, class: StorageClass) -> Vec<((u32, u32), &'a Variable, Scalar)> {
        let starts_scalar =
            |&((_, component), slot): &(Place, Slot<'_>)| slot.scalar.width() <= 32 || component % 2 == 0;
        slots(self, class)
            .into_iter()
            .filter(starts_scalar)
            .map(|(place, slot)| (place, slot.variable, slot.scalar))
            .collect()
    }
}

struct Filler<'a> {
    types: &'a Types,
    slots: BTreeMap<Place, Slot<'a>>,
    /// The next location, once a decoration has given one.
    location: Option<u32>,
    /// How many array elements and matrix columns have been placed.
    steps: u32,
}

impl<'a> Filler<'a> {
    fn decorated(&mut self, ty: TypeId, decorations: &Decorations, slot: Slot<'a>) {
        self.location = decorations.get(Decoration::Location).or(self.location);
        self.fill(ty, decorations.get(Decoration::Component).unwrap_or(0) % 4, slot);
    }

    fn repeat(&mut self, count: u32, mut place_one: impl FnMut(&mut Self)) {
        for _ in 0..count {
            if self.steps == MAX_LOCATIONS {
                return;
            }
            self.steps += 1;
            place_one(self);
        }
    }

    fn fill(&mut self, ty: TypeId, component: u32, slot: Slot<'a>) {
        match self.types[ty] {
            Type::Numeric { scalar, rows, columns } => {
                self.repeat(columns, |this| this.vector(component, Slot { scalar, rows, ..slot }));
            }
            Type::Pointer { .. } => self.vector(component, Slot { scalar: Scalar::U64, rows: 1, ..slot }),
            Type::Array { element, length, .. } => {
                self.repeat(length.count().unwrap_or(1), |this| this.fill(element, component, slot));
            }
            Type::Struct(ref block) => {
                let mut members = block.members.iter();
                self.repeat(block.members.len() as u32, |this| {
                    if let Some(member) = members.next() {
                        this.decorated(member.ty, &member.decorations, Slot { member: Some(&member.name), ..slot });
                    }
                });
            }
            _ => {}
        }
    }

    fn vector(&mut self, component: u32, slot: Slot<'a>) {
        let Some(location) = self.location else { return };
        let end = component + slot.rows.min(4) * slot.scalar.width().div_ceil(32);
        self.slots.extend((component..end).map(|word| ((location.saturating_add(word / 4), word % 4), slot)));
        self.location = Some(location.saturating_add(end.div_ceil(4)));
    }
}
