//! Vulkan's locations and components: every input and output has its own.

use rustc_hash::FxHashMap;
use scoria_spirv::{Decoration, Op, StorageClass};

use super::Entry;
use crate::fault::Check;
use crate::index::{Contains, Form, Node};
use crate::stages::{self, Stages};
use crate::want::NUMBER;

/// No device has nearly this many locations, so those beyond are not tracked.
const TRACKED: u64 = 4096;

/// Whether the variable has an outer array with one element for each vertex.
fn is_arrayed(stage: Stages, variable: Node<'_>) -> bool {
    let is_input = variable.storage_class() == Some(StorageClass::Input);
    match stage {
        stages::CONTROL => !variable.has(Decoration::Patch),
        stages::EVALUATION => is_input && !variable.has(Decoration::Patch),
        stages::GEOMETRY => is_input,
        stages::FRAGMENT => variable.has(Decoration::PerVertexKHR),
        _ => false,
    }
}

/// The components that are taken in one numbering of locations.
#[derive(Default)]
struct Slots(Vec<u8>);

pub(super) fn check(entry: &Entry<'_>) -> Check {
    let stage = entry.point.stage;
    if !stage.intersects(stages::VERTEX.or(stages::TESSELLATION).or(stages::GEOMETRY).or(stages::FRAGMENT)) {
        return Ok(());
    }
    let mut variables: Vec<_> = entry.interface().collect();
    variables.sort_unstable_by_key(|variable| variable.index());
    variables.dedup();
    let mut numberings = FxHashMap::<_, Slots>::default();
    for variable in variables {
        let class = StorageClass(variable.word(0));
        if matches!(class, StorageClass::Input | StorageClass::Output | StorageClass::TileImageEXT) {
            // Patches, streams and the second source of blending are each numbered apart.
            let is_patch =
                variable.has(Decoration::Patch) || variable.data_type().without_array().has_anywhere(Decoration::Patch);
            let [index, stream] =
                [Decoration::Index, Decoration::Stream].map(|it| variable.decoration(it).unwrap_or(0));
            numberings.entry((class, is_patch, index == 1, stream)).or_default().assign(stage, variable)?;
        }
    }
    Ok(())
}

impl Slots {
    fn assign(&mut self, stage: Stages, variable: Node<'_>) -> Check {
        let ty = if is_arrayed(stage, variable) { variable.data_type().without_array() } else { variable.data_type() };
        if variable.has(Decoration::BuiltIn) || ty.without_arrays().has_anywhere(Decoration::BuiltIn) {
            return Ok(());
        }
        if let Some(location) = variable.decoration(Decoration::Location) {
            vulkan!(
                variable,
                !ty.has_anywhere(Decoration::Location),
                "Location-04918",
                "{variable} has a Location, so the members of {ty} must not"
            );
            return self.take(variable, ty, location.into(), variable.decoration(Decoration::Component)).map(drop);
        }
        let vuid = match variable.storage_class() {
            Some(StorageClass::TileImageEXT) => "TileImageEXT-08723",
            _ if ty.is_struct() => "Location-04917",
            _ => "Location-04916",
        };
        vulkan!(variable, ty.has(Decoration::Block), vuid, "{variable} needs a Location");
        for (at, member) in ty.args(0).enumerate() {
            let Some(location) = ty.member_decoration(at, Decoration::Location) else {
                fail!(variable, vuid = "Location-04919", "{variable} has no Location, so member {at} of {ty} needs one")
            };
            self.take(variable, member, location.into(), ty.member_decoration(at, Decoration::Component))?;
        }
        Ok(())
    }

    /// Takes the slots of a `ty` from `location` on, and gives the location after them.
    fn take<'a>(&mut self, variable: Node<'a>, ty: Node<'a>, mut location: u64, component: Option<u32>) -> Check<u64> {
        if location >= TRACKED {
            return Ok(location);
        }
        match (ty.shape().form, ty.op()) {
            (Form::Matrix, _) | (_, Op::TypeArray | Op::TypeRuntimeArray) => {
                for _ in 0..ty.length().unwrap_or(1) {
                    let start = location;
                    location = self.take(variable, ty.element(), start, component)?;
                    if location == start {
                        break;
                    }
                }
            }
            (_, Op::TypeStruct) => {
                for (at, member) in ty.args(0).enumerate() {
                    vulkan!(
                        variable,
                        ty.member_decoration(at, Decoration::Location).is_none(),
                        "Location-04918",
                        "the members of {ty} cannot have a Location here"
                    );
                    location = self.take(variable, member, location, None)?;
                }
                // An empty struct counts as one location, so that every step of this walk advances.
                location += u64::from(ty.len() == 0);
            }
            (Form::Pointer, _) | (_, Op::TypeImage) => location = self.take_components(variable, location, 0, 4)?,
            _ => {
                require!(
                    variable,
                    ty.is(NUMBER.or_vector()) || ty.contains(Contains::BOOL),
                    "{ty} cannot be given a location"
                );
                let count = u32::from(ty.shape().count) * if ty.shape().width == 64 { 2 } else { 1 };
                location = self.take_components(variable, location, component.unwrap_or(0) % 4, count.max(1))?;
            }
        }
        Ok(location)
    }

    fn take_components(&mut self, variable: Node<'_>, location: u64, first: u32, count: u32) -> Check<u64> {
        let vuid = match variable.storage_class() {
            Some(StorageClass::Input) => "OpEntryPoint-08721",
            Some(StorageClass::Output) => "OpEntryPoint-08722",
            _ => "TileImageEXT-08723",
        };
        let end = location + u64::from((first + count).div_ceil(4));
        self.0.resize(self.0.len().max(end as usize), 0);
        for slot in first..first + count {
            let (location, component) = (location as usize + slot as usize / 4, slot % 4);
            vulkan!(
                variable,
                self.0[location] >> component & 1 == 0,
                vuid,
                "{variable} overlaps another variable at location {location}, component {component}"
            );
            self.0[location] |= 1 << component;
        }
        Ok(end)
    }
}
