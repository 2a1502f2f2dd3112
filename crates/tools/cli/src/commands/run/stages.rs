//! How each stage is launched: its invocations, their inputs, and what becomes of their outputs.

use std::collections::BTreeMap;

use scoria_cpu::{Outputs, Place, Port, Report, Resources, Settings};
use scoria_interface::{Scalar, Shader, Stage, scalar_json};
use scoria_spirv::{BuiltIn, Decoration, StorageClass};
use serde_json::{Map, Value};

use super::contents::{Reader, items};
use super::{Args, images};

/// One scalar of an output: its type, and its bits in each invocation.
type Column<'a> = (Scalar, &'a [Option<u64>]);

pub(super) struct Launch<'a> {
    pub(super) shader: Shader<'a>,
    pub(super) groups: [u32; 3],
    /// How many invocations there are along each axis.
    pub(super) extent: [u32; 3],
    /// By location and component, the bits for one invocation after another.
    inputs: BTreeMap<(u32, u32), Vec<u64>>,
}

impl<'a> Launch<'a> {
    pub(super) fn new(args: &Args, shader: Shader<'a>) -> Result<Self, String> {
        let stage = shader.entry.stage;
        let flags = [
            ("--groups", args.groups.is_some(), Stage::Compute),
            ("--size", args.size.is_some(), Stage::Fragment),
            ("--vertices", args.vertices.is_some(), Stage::Vertex),
        ];
        if let Some((flag, _, owner)) = flags.into_iter().find(|&(_, is_given, owner)| is_given && owner != stage) {
            return Err(format!("{flag} is for {owner} shaders, and this is a {stage} shader"));
        }
        let mut launch =
            Self { shader, groups: args.groups.unwrap_or([1; 3]), extent: [1; 3], inputs: BTreeMap::new() };
        for (name, values) in &args.inputs {
            launch.set_input(name, values).map_err(|error| format!("--input {name}: {error}"))?;
        }
        match (stage, shader.entry.workgroup_size) {
            (Stage::Compute, Some(size)) => {
                launch.extent =
                    std::array::from_fn(|axis| launch.groups[axis].saturating_mul(size[axis].value.unwrap_or(1)));
                return Ok(launch);
            }
            (Stage::Vertex, _) => {
                launch.extent[0] =
                    args.vertices.or(launch.inputs.values().map(|values| values.len() as u32).max()).unwrap_or(1);
            }
            (Stage::Fragment, _) => {
                let [width, height] = args.size.unwrap_or(if args.output.is_some() { [256; 2] } else { [2; 2] });
                launch.extent = [width, height, 1];
            }
            _ => {
                return Err(format!(
                    "only compute, vertex and fragment shaders can be run, and this is a {stage} shader"
                ));
            }
        }
        images::check_size(&launch.extent).map(|()| launch)
    }

    fn set_input(&mut self, name: &str, text: &str) -> Result<(), String> {
        let location = |variable: &scoria_interface::Variable| variable.decorations.get(Decoration::Location);
        let mut scalars = self.shader.scalars(StorageClass::Input);
        scalars.retain(|(_, variable, _)| {
            variable.name == name || location(variable).is_some_and(|at| name.parse() == Ok(at))
        });
        if scalars.is_empty() {
            return Err("the shader has no such input".into());
        }
        let mut count = 0;
        for item in items(text) {
            let (value, times) = item?;
            images::check_size(&[times.saturating_add(count as u32)])?;
            for _ in 0..times {
                let (place, _, scalar) = scalars[count % scalars.len()];
                self.inputs.entry(place).or_default().push(Reader::default().bits(value, scalar)?);
                count += 1;
            }
        }
        if count == 0 || count % scalars.len() != 0 {
            return Err(format!("each invocation takes {} values, but {count} are given", scalars.len()));
        }
        Ok(())
    }

    pub(super) fn run(
        &self,
        module: &scoria_ir::Module,
        settings: &Settings,
        resources: &mut Resources,
    ) -> Result<(Report, Outputs), String> {
        if self.shader.entry.stage == Stage::Compute {
            let report =
                scoria_cpu::dispatch(module, settings, self.groups, resources).map_err(|error| error.to_string())?;
            return Ok((report, Outputs::default()));
        }
        let ([width, height, _], count) = (self.extent.map(|side| side as usize), self.count());
        let inputs = |number, port| self.input(number, port);
        let (report, outputs) =
            scoria_cpu::shade(module, settings, count, &inputs, resources).map_err(|error| error.to_string())?;
        if count > width * height && !report.written.is_empty() {
            return Err(
                "fragments run in squares of four, so a shader that writes to resources needs an even --size".into()
            );
        }
        Ok((report, outputs))
    }

    /// How many invocations of a vertex or fragment shader are numbered. Fragments come in squares of four.
    pub(super) fn count(&self) -> usize {
        let [width, height, _] = self.extent.map(|side| side as usize);
        if self.shader.entry.stage == Stage::Vertex {
            width
        } else {
            width.next_multiple_of(2) * height.next_multiple_of(2)
        }
    }

    /// Whether `--input` gives values to this location and component.
    pub(super) fn is_given(&self, place: (u32, u32)) -> bool {
        self.inputs.contains_key(&place)
    }

    /// Where an invocation is in the picture. A vertex is at its number.
    fn position(&self, number: usize) -> [usize; 2] {
        if self.shader.entry.stage == Stage::Vertex {
            return [number, 0];
        }
        let (quad, quads_across) = (number / 4, self.extent[0].div_ceil(2) as usize);
        [quad % quads_across * 2 + number % 2, quad / quads_across * 2 + number / 2 % 2]
    }

    /// The invocations' numbers, row by row.
    pub(super) fn numbers(&self) -> impl Iterator<Item = usize> {
        let ([width, height, _], stage) = (self.extent.map(|side| side as usize), self.shader.entry.stage);
        (0..height).flat_map(move |y| (0..width).map(move |x| [x, y])).map(move |[x, y]| match stage {
            Stage::Vertex => x,
            _ => (y / 2 * width.div_ceil(2) + x / 2) * 4 + y % 2 * 2 + x % 2,
        })
    }

    pub(super) fn input(&self, number: usize, Port { place, scalar }: Port) -> u64 {
        let [x, y] = self.position(number);
        let centre = [x as f64 + 0.5, y as f64 + 0.5, 0.0, 1.0];
        let fraction = |component: u32| match component as usize % 4 {
            axis @ (0 | 1) => scalar.encode(centre[axis] / f64::from(self.extent[axis])),
            other => scalar.encode(centre[other]),
        };
        match place {
            Place::Location { location, component, .. } => match self.inputs.get(&(location, component)) {
                Some(values) => values[(y * self.extent[0] as usize + x) % values.len()],
                None if self.shader.entry.stage == Stage::Fragment && scalar.is_float() => fraction(component),
                None => 0,
            },
            Place::BuiltIn { built_in, component } => match built_in {
                BuiltIn::FragCoord => scalar.encode(centre[component as usize % 4]),
                BuiltIn::PointCoord => fraction(component),
                BuiltIn::SamplePosition => scalar.encode(0.5),
                BuiltIn::FrontFacing | BuiltIn::SampleMask => 1,
                BuiltIn::VertexIndex => number as u64,
                _ => 0,
            },
        }
    }

    /// The output at location 0 as a PNG file. What is discarded is transparent.
    pub(super) fn picture(&self, outputs: &Outputs) -> Result<Vec<u8>, String> {
        let channels = [0, 1, 2, 3].map(|component| {
            outputs.values.iter().find(|(port, _)| port.place == Place::Location { location: 0, component, index: 0 })
        });
        if channels[0].is_none() {
            return Err("there is no picture to save: the shader has no output at location 0".into());
        }
        let pixel = |number: usize| {
            let absent = [0, 0, 0, if outputs.discarded[number] { 0 } else { 255 }];
            std::array::from_fn::<u8, 4, _>(|index| match channels[index] {
                Some((port, values)) => values[number].map_or(0, |bits| images::channel(port.scalar, bits)),
                None => absent[index],
            })
        };
        images::encode_png([self.extent[0], self.extent[1]], &self.numbers().flat_map(pixel).collect::<Vec<_>>())
    }

    /// For each output that was stored to, its value in each invocation: null where it has none.
    pub(super) fn output_values(&self, outputs: &Outputs) -> Map<String, Value> {
        let declared = self.shader.scalars(StorageClass::Output);
        let mut by_name: BTreeMap<String, Vec<Column<'_>>> = BTreeMap::new();
        for (port, values) in &outputs.values {
            let name = match port.place {
                Place::BuiltIn { built_in, .. } => built_in.to_string(),
                Place::Location { location, component, index } => {
                    let found = declared.iter().find(|&&(place, ..)| place == (location, component) && index == 0);
                    found.map_or_else(
                        || format!("location {location}, index {index}"),
                        |(_, variable, _)| variable.name.clone(),
                    )
                }
            };
            by_name.entry(name).or_default().push((port.scalar, values));
        }
        by_name.retain(|_, scalars| scalars.iter().any(|(_, values)| values.iter().any(Option::is_some)));
        let value = |scalars: &[Column<'_>], number: usize| {
            let mut parts = scalars
                .iter()
                .map(|&(scalar, values)| Value::from(values[number].map(|bits| scalar_json(scalar, bits))));
            if scalars.len() == 1 || outputs.discarded[number] {
                parts.next().unwrap_or_default()
            } else {
                parts.collect()
            }
        };
        by_name
            .into_iter()
            .map(|(name, scalars)| (name, self.numbers().map(|number| value(&scalars, number)).collect()))
            .collect()
    }
}
