//! Inputs and outputs with locations. Metal's are single scalars and vectors, so composites are taken apart.

use scoria_ir::{Decor, TypeKind, Value};
use scoria_spirv::{BuiltIn, Decoration, ExecutionModel, StorageClass};
use scoria_text::{Expr, Language, Result};

use crate::entry::Entry;
use crate::memory::Place;
use crate::printer::Printer;
use crate::types::{Storage, vector_name};
use crate::unsupported;

/// One of the values in a vertex attribute or a colour attachment.
pub(crate) struct Merged {
    place: Place,
    component: u32,
    hint: String,
}

/// What holds for a part of a variable: its decorations, and those of all that contains it.
#[derive(Clone)]
pub(crate) struct Port<'m> {
    pub(crate) is_output: bool,
    decorations: Vec<&'m Decor>,
    hint: String,
}

impl Port<'_> {
    pub(crate) fn has(&self, kind: Decoration) -> bool {
        self.decorations.iter().any(|decor| decor.kind == kind)
    }

    fn number(&self, kind: Decoration) -> u32 {
        self.decorations.iter().rfind(|decor| decor.kind == kind).and_then(|decor| decor.literal()).unwrap_or(0)
    }
}

impl<'m> Printer<'m> {
    pub(crate) fn stage_variable(&mut self, variable: Value, class: StorageClass, entry: &mut Entry) -> Result<()> {
        let (module, name) = (self.module, self.name(variable));
        let declaration = self.variable_declaration(variable)?;
        entry.prologue.push(if module.initializer(variable).is_some() { declaration } else { declaration + " = {}" });
        let place = Place::new(Expr::atom(&name), self.pointee(variable), Storage::Plain);
        let port = Port { is_output: class == StorageClass::Output, decorations: Vec::new(), hint: name };
        let is_used = self.facts.used.contains(&variable) || module.initializer(variable).is_some();
        self.port(&place, port, module.decorations(variable), (variable, is_used), &mut 0, entry)
    }

    /// Connects a place and its parts. `source` is its variable, with whether code uses this part of it.
    fn port(
        &mut self,
        place: &Place,
        mut port: Port<'m>,
        own: &'m [Decor],
        source: (Value, bool),
        location: &mut u32,
        entry: &mut Entry,
    ) -> Result<()> {
        let (module, (variable, is_used)) = (self.module, source);
        port.decorations.extend(own);
        *location = Decor::find(own, Decoration::Location).and_then(Decor::literal).unwrap_or(*location);
        if let Some(built_in) = Decor::find(own, Decoration::BuiltIn).and_then(Decor::literal).map(BuiltIn) {
            return if is_used { self.built_in(built_in, place, &port, entry) } else { Ok(()) };
        }
        if module.lanes(place.ty).is_some() {
            *location = location.saturating_add(1);
            return self.located(place, &port, *location - 1, entry);
        }
        for (index, part) in (0..).zip(self.parts(place)?) {
            let member =
                if let TypeKind::Struct(id) = module[place.ty] { module[id].members.get(index as usize) } else { None };
            let suffix =
                member.and_then(|member| member.name).map_or(index.to_string(), |name| module[name].to_owned());
            let is_named = [None, Some(index)].iter().any(|&member| self.facts.accessed.contains(&(variable, member)));
            let is_used =
                is_used && (place.ty != self.pointee(variable) || is_named || module.initializer(variable).is_some());
            let inner = Port { hint: format!("{}_{suffix}", port.hint), ..port.clone() };
            self.port(
                &part,
                inner,
                member.map_or(&[], |member| &member.decorations),
                (variable, is_used),
                location,
                entry,
            )?;
        }
        Ok(())
    }

    fn located(&mut self, place: &Place, port: &Port<'_>, location: u32, entry: &mut Entry) -> Result<()> {
        let (component, scalar) = (port.number(Decoration::Component), self.scalar_of(place.ty)?);
        if scalar.width() == 64 || port.has(Decoration::PerVertexKHR) {
            return Err(unsupported(format_args!("`{}`, which has 64 bits or is per vertex,", port.hint)));
        }
        if port.is_output == (self.model() == ExecutionModel::Fragment) {
            let merged = Merged { place: place.clone(), component, hint: port.hint.clone() };
            entry.merged.entry((port.is_output, location, port.number(Decoration::Index))).or_default().push(merged);
            return Ok(());
        }
        let rate = [(Decoration::Sample, "sample"), (Decoration::Centroid, "centroid")]
            .into_iter()
            .find(|&(kind, _)| port.has(kind));
        let interpolation = match (rate.map(|(_, name)| name), port.has(Decoration::NoPerspective)) {
            _ if port.is_output || !scalar.is_float() => String::new(),
            _ if port.has(Decoration::Flat) => ", flat".into(),
            (None, false) => String::new(),
            (rate, is_linear) => {
                format!(", {}_{}perspective", rate.unwrap_or("center"), if is_linear { "no_" } else { "" })
            }
        };
        let suffix = if component == 0 { String::new() } else { format!("_{component}") };
        self.field(place, &port.hint, &format!("user(locn{location}{suffix}){interpolation}"), port.is_output, entry)
    }

    /// Connects a place to a field of its own.
    pub(crate) fn field(
        &mut self,
        place: &Place,
        hint: &str,
        attribute: &str,
        is_output: bool,
        entry: &mut Entry,
    ) -> Result<()> {
        let name = entry.field_name(hint);
        let field = format!("{} {name} [[{attribute}]]", self.type_name(place.ty)?);
        entry.connect(field, &name, &place.expr, is_output);
        Ok(())
    }

    /// Gives each vertex attribute and colour attachment one field, wide enough for all that is in it.
    pub(crate) fn merge_locations(&mut self, entry: &mut Entry) -> Result<()> {
        let merged = std::mem::take(&mut entry.merged);
        let is_dual_source = merged.keys().any(|&(_, _, index)| index > 0);
        for ((is_output, location, index), values) in merged {
            let shapes = values.iter().map(|value| self.lanes_of(value.place.ty)).collect::<Result<Vec<_>>>()?;
            let width = values
                .iter()
                .zip(&shapes)
                .map(|(value, (_, count))| value.component.saturating_add(*count))
                .max()
                .unwrap_or(1);
            let attribute = match (is_output, is_dual_source) {
                (false, _) => format!("attribute({location})"),
                (true, false) => format!("color({location})"),
                (true, true) => format!("color({location}), index({index})"),
            };
            let name = entry.field_name(&values[0].hint);
            let mut field = Some(format!("{} {name} [[{attribute}]]", vector_name(shapes[0].0, width)?));
            for (value, (_, count)) in values.iter().zip(shapes) {
                let letters = &"xyzw"[value.component as usize..][..count as usize];
                let part = if count == width { name.clone() } else { format!("{name}.{letters}") };
                entry.connect(field.take().unwrap_or_default(), &part, &value.place.expr, is_output);
            }
        }
        Ok(())
    }
}

impl Entry {
    fn field_name(&mut self, hint: &str) -> String {
        self.field_names.get_or_insert_with(|| scoria_text::Namer::new(crate::names::is_reserved)).name(hint)
    }

    /// Adds a field, unless it is empty, and the copy between `part` of the struct and the shader's variable.
    fn connect(&mut self, field: String, part: &str, variable: &Expr, is_output: bool) {
        let field = Some(field).filter(|field| !field.is_empty());
        if is_output {
            self.output_fields.extend(field);
            self.epilogue.push(format!("out.{part} = {variable}"));
        } else {
            self.input_fields.extend(field);
            self.prologue.push(format!("{variable} = in.{part}"));
        }
    }
}
