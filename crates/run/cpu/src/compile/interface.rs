//! A stage's inputs and outputs, scalar by scalar.

use scoria_ir::eval::Scalar;
use scoria_ir::{Decor, Type, TypeKind, Value};
use scoria_spirv::{BuiltIn, Decoration, StorageClass};

use super::{Compiled, Compiler, MatrixLayout, Pointer};
use crate::machine::Sharing;
use crate::{Place, Port};

/// Where a port's value is in memory.
pub(crate) struct Slot {
    pub port: Port,
    pub object: u32,
    pub offset: u32,
    pub bytes: u32,
}

/// The next free place, while a variable's parts are laid out.
#[derive(Clone, Copy, Default)]
struct Cursor {
    location: u32,
    component: u32,
    index: u32,
}

impl Compiler<'_> {
    pub(super) fn add_ports(&mut self, variable: Value, class: StorageClass, ty: Type, object: u32) -> Compiled<()> {
        if !matches!(class, StorageClass::Input | StorageClass::Output) {
            return Ok(());
        }
        if self.module.decoration(variable, Decoration::PerVertexKHR).is_some() {
            return Err(self.unsupported("per-vertex inputs"));
        }
        let fields = self.fields(ty, MatrixLayout::NATURAL)?;
        let mut places = Vec::new();
        self.add_places(ty, self.module.decorations(variable), &mut Cursor::default(), &mut places);
        let slots = fields.iter().zip(places).map(|(field, place)| Slot {
            port: Port { place, scalar: field.scalar },
            object,
            offset: field.offset,
            bytes: field.bytes,
        });
        if class == StorageClass::Input { &mut self.program.inputs } else { &mut self.program.outputs }.extend(slots);
        Ok(())
    }

    /// A new input with the x and y of `FragCoord`, which the shader need not declare to read an attachment.
    pub(crate) fn fragment_position(&mut self) -> Pointer {
        let object = self.new_object(Sharing::Invocation, 8, Vec::new());
        let port = |component: u32| Port {
            place: Place::BuiltIn { built_in: BuiltIn::FragCoord, component },
            scalar: Scalar::F32,
        };
        self.program.inputs.extend([0, 1].map(|axis| Slot { port: port(axis), object, offset: 4 * axis, bytes: 4 }));
        self.pointer_to(object)
    }

    fn add_places(&self, ty: Type, decorations: &[Decor], cursor: &mut Cursor, places: &mut Vec<Place>) {
        let (module, number) =
            (self.module, |kind: Decoration| Decor::find(decorations, kind).and_then(Decor::literal));
        if let Some(built_in) = number(Decoration::BuiltIn).map(BuiltIn) {
            return places
                .extend((0..self.reg_count(ty) as u32).map(|component| Place::BuiltIn { built_in, component }));
        }
        cursor.location = number(Decoration::Location).unwrap_or(cursor.location);
        cursor.component = number(Decoration::Component).unwrap_or(cursor.component);
        cursor.index = number(Decoration::Index).unwrap_or(cursor.index);
        match (module[ty], module.lanes(ty)) {
            (_, Some((scalar, count))) => {
                let width = scalar.width().div_ceil(32);
                let place = |at: u32| Place::Location {
                    location: cursor.location.wrapping_add(at / 4),
                    component: at % 4,
                    index: cursor.index,
                };
                places.extend((0..count).map(|lane| place(cursor.component % 4 + lane * width)));
                cursor.location = cursor.location.wrapping_add((count * width).div_ceil(4));
            }
            (TypeKind::Struct(id), _) => {
                for member in &module[id].members {
                    cursor.component = 0;
                    self.add_places(member.ty, &member.decorations, cursor, places);
                }
            }
            _ => {
                for part in (0..module.part_count(ty).unwrap_or(0)).filter_map(|index| module.part_type(ty, index)) {
                    self.add_places(part, &[], cursor, places);
                }
            }
        }
    }
}
