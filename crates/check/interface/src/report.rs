//! A [`Reflection`] as text for people.

use std::fmt::{self, Formatter};

use scoria_spirv::{BuiltIn, Decoration, StorageClass};

use crate::{Decorations, EntryPoint, Reflection, Type, TypeId, Variable};

impl fmt::Display for Reflection {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "SPIR-V {}", self.version)?;
        self.entry_points.iter().try_for_each(|entry| self.write_entry_point(f, entry))?;

        section(f, "descriptors", self.sorted_descriptors(), |f, (variable, descriptor)| {
            write!(f, "  set {}, binding {}: {}", descriptor.set, descriptor.binding, descriptor.ty)?;
            match descriptor.count {
                Some(count) if descriptor.is_array => write!(f, " x {count}")?,
                Some(_) => {}
                None => write!(f, " x unsized")?,
            }
            self.write_resource(f, variable)
        })?;
        section(f, "push constants", self.push_constants().collect(), |f, (variable, bytes)| {
            write!(f, "  bytes {bytes:?}")?;
            self.write_resource(f, variable)
        })?;
        section(f, "specialization constants", self.spec_constants.iter().collect(), |f, constant| {
            let name = constant.name.as_ref().map_or(String::new(), |name| format!(" {name}"));
            writeln!(f, "  {}: {}{name} = {}", constant.spec_id, constant.type_name(), constant.default_value())
        })?;
        section(f, "needs", self.requirements(), |f, requirement| {
            writeln!(f, "  {}, for {}", requirement.alternatives(), requirement.cause)
        })
    }
}

/// Writes nothing if there are no items.
fn section<T>(
    f: &mut Formatter<'_>,
    title: &str,
    items: Vec<T>,
    mut write: impl FnMut(&mut Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    if !items.is_empty() {
        writeln!(f, "\n{title}")?;
    }
    items.into_iter().try_for_each(|item| write(f, item))
}

impl Reflection {
    fn write_entry_point(&self, f: &mut Formatter<'_>, entry: &EntryPoint) -> fmt::Result {
        writeln!(f, "\nentry point {}: {}", entry.name, entry.stage)?;
        if let Some(size) = entry.workgroup_size {
            let axes = size.map(|constant| {
                let value = constant.value.map_or("?".into(), |value| value.to_string());
                self.spec_id(constant).map_or_else(|| value.clone(), |id| format!("{value} (constant {id})"))
            });
            writeln!(f, "  workgroup size {}", axes.join(" x "))?;
        }
        if let bytes @ 1.. = self.workgroup_memory(entry) {
            writeln!(f, "  workgroup memory {bytes} bytes")?;
        }
        for (class, word) in [(StorageClass::Input, "in"), (StorageClass::Output, "out")] {
            let mut variables: Vec<&Variable> = self.stage_variables(entry, class).collect();
            variables.sort_by_key(|variable| variable.decorations.get(Decoration::Location));
            for variable in variables {
                write!(
                    f,
                    "  {word} {} {}{}",
                    self.types.name(variable.ty),
                    variable.name,
                    placement(&variable.decorations)
                )?;
                writeln!(f, "{}", if entry.uses(variable) { "" } else { ", unused" })?;
                self.write_members(f, variable.ty, 2)?;
            }
        }
        Ok(())
    }

    /// Ends a resource's line, and lists its members.
    fn write_resource(&self, f: &mut Formatter<'_>, variable: &Variable) -> fmt::Result {
        write!(f, ", {} {}", self.types.name(variable.ty), variable.name)?;
        let element = self.types.unwrap_arrays(variable.ty).0;
        match self.types[element] {
            Type::Image(image) => image.format_name().map_or(Ok(()), |format| write!(f, ", {format}"))?,
            Type::Struct(_) if variable.class != StorageClass::PushConstant => {
                write!(f, ", {} bytes", self.types.size(element))?
            }
            _ => {}
        }
        for (kind, word) in [(Decoration::NonWritable, "readonly"), (Decoration::NonReadable, "writeonly")] {
            if self.is_wholly(variable, kind) {
                write!(f, ", {word}")?;
            }
        }
        match self.users(variable) {
            users if users.is_empty() => write!(f, ", unused")?,
            users if self.entry_points.len() > 1 => write!(f, ", used by {}", users.join(" and "))?,
            _ => {}
        }
        writeln!(f, "{}", placement(&variable.decorations))?;
        self.write_members(f, element, 2)
    }

    fn write_members(&self, f: &mut Formatter<'_>, ty: TypeId, depth: usize) -> fmt::Result {
        for member in self.types.block(ty).iter().flat_map(|block| &block.members) {
            write!(
                f,
                "{}{} {}{}",
                "  ".repeat(depth),
                self.types.name(member.ty),
                member.name,
                placement(&member.decorations)
            )?;
            if let Type::Array { stride: Some(stride), .. } = self.types[member.ty] {
                write!(f, ", array stride {stride}")?;
            }
            writeln!(f)?;
            self.write_members(f, member.ty, depth + 1)?;
        }
        Ok(())
    }
}

/// The decorations that say where something lies, each after a comma.
fn placement(decorations: &Decorations) -> String {
    const NUMBERED: [(Decoration, &str); 6] = [
        (Decoration::Location, "location"),
        (Decoration::Component, "component"),
        (Decoration::Index, "index"),
        (Decoration::InputAttachmentIndex, "input attachment"),
        (Decoration::Offset, "offset"),
        (Decoration::MatrixStride, "matrix stride"),
    ];
    let numbered = NUMBERED.iter().filter_map(|&(kind, word)| Some(format!(", {word} {}", decorations.get(kind)?)));
    let built_in = decorations.get(Decoration::BuiltIn).map(|built_in| format!(", built-in {}", BuiltIn(built_in)));
    numbered.chain(built_in).chain(decorations.has(Decoration::RowMajor).then(|| ", row major".into())).collect()
}
