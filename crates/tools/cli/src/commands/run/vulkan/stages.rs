//! Running a vertex or a fragment shader by itself, beside a shader that is written to feed it or to catch its outputs.

use std::fmt::Write;

use scoria_cpu::{Outputs, Place, Port};
use scoria_gpu::{
    Aspect, Bindings, Buffer, BufferUsage, Clear, Compare, Format, GraphicsPipeline, GraphicsPipelineDesc, Shader,
    Stencil, StencilOp, Target, Texture, TextureDesc, TextureUsage, Topology, VertexLayout,
};
use scoria_interface::{Scalar, Variable};
use scoria_spirv::{BuiltIn, Decoration, StorageClass};

use super::resources::wide_format;
use super::{Job, Result};

/// The bytes of a location in a vertex buffer.
const LOCATION_BYTES: u32 = 16;

/// The components of one variable within one location.
struct Vector<'a> {
    variable: &'a Variable,
    scalar: Scalar,
    location: u32,
    components: std::ops::Range<u32>,
}

impl Vector<'_> {
    fn port(&self, component: u32) -> Port {
        Port { place: Place::Location { location: self.location, component, index: 0 }, scalar: self.scalar }
    }

    /// Declares a variable of the same place and type in GLSL.
    fn declaration(&self, direction: &str, name: &str) -> String {
        let ((scalar, prefix), first) = (self.scalar.glsl_spelling(), self.components.start);
        let ty = if self.components.len() == 1 {
            scalar.to_owned()
        } else {
            format!("{prefix}vec{}", self.components.len())
        };
        format!("layout(location = {}, component = {first}) {direction} {ty} {name};\n", self.location)
    }

    fn swizzle(&self) -> &'static str {
        &"xyzw"[self.components.start as usize..self.components.end as usize]
    }
}

impl<'a> Job<'a> {
    fn vectors(&self, class: StorageClass) -> Result<Vec<Vector<'a>>> {
        let mut vectors: Vec<Vector<'a>> = Vec::new();
        for ((location, component), variable, scalar) in self.launch.shader.scalars(class) {
            if scalar.width() != 32 || variable.decorations.get(Decoration::Index) > Some(0) {
                return Err(
                    format!("`{}` needs --device cpu: it is not 32 bits wide, or has an index", variable.name).into()
                );
            }
            match vectors.last_mut() {
                Some(last) if (last.location, last.variable.id) == (location, variable.id) => last.components.end += 1,
                _ => vectors.push(Vector { variable, scalar, location, components: component..component + 1 }),
            }
        }
        Ok(vectors)
    }

    fn used_outputs(&self) -> Result<Vec<Vector<'a>>> {
        let mut outputs = self.vectors(StorageClass::Output)?;
        outputs.retain(|output| self.launch.shader.entry.uses(output.variable));
        Ok(outputs)
    }

    /// A vertex buffer with the locations of these inputs for each invocation, if there are any.
    fn feed(&self, inputs: &[&Vector<'_>], start: fn(u32) -> VertexLayout) -> Result<Option<(VertexLayout, Buffer)>> {
        let locations: Vec<&[&Vector<'_>]> = inputs.chunk_by(|a, b| a.location == b.location).collect();
        if locations.is_empty() {
            return Ok(None);
        }
        let mut layout = start(LOCATION_BYTES * locations.len() as u32);
        for (index, vectors) in (0..).zip(&locations) {
            layout = layout.attribute(vectors[0].location, wide_format(vectors[0].scalar), LOCATION_BYTES * index);
        }
        let values = |number: usize, vectors: &[&Vector<'_>]| {
            let owner = |component: u32| vectors.iter().find(|vector| vector.components.contains(&component));
            [0, 1, 2, 3].map(|component| {
                owner(component).map_or(0, |vector| self.launch.input(number, vector.port(component)) as u32)
            })
        };
        let data: Vec<[u32; 4]> = self
            .launch
            .numbers()
            .flat_map(|number| locations.iter().map(move |vectors| values(number, vectors)))
            .collect();
        Ok(Some((layout, self.device.create_buffer_with(&data, BufferUsage::VERTEX)?)))
    }

    /// Starts a pipeline of the shader and its companion.
    fn desc(&self, companion: &Shader, feed: &Option<(VertexLayout, Buffer)>) -> GraphicsPipelineDesc {
        let desc = GraphicsPipelineDesc::new([&self.shader, companion]);
        let desc = feed.iter().fold(desc, |desc, (layout, _)| desc.vertex_buffer(layout.clone()));
        self.uploaded.lengths().fold(desc, |desc, (set, binding, length)| desc.array_length(set, binding, length))
    }

    /// `counts` are those of the vertices and of the instances.
    fn draw(
        &self,
        pipeline: &GraphicsPipeline,
        targets: &[Target<'_>],
        feed: Option<(VertexLayout, Buffer)>,
        extra: Option<Bindings>,
        counts: [u32; 2],
    ) -> Result<()> {
        let mut list = self.device.commands()?;
        let mut pass = list.render(targets)?;
        pass.set_pipeline(pipeline)?;
        self.uploaded
            .bindings(|set| pipeline.bindings(set))?
            .iter()
            .chain(&extra)
            .try_for_each(|set| pass.bind(set))?;
        feed.iter().try_for_each(|(_, buffer)| pass.set_vertex_buffer(0, buffer))?;
        pass.push_bytes(self.push_constants);
        pass.draw(0..counts[0], 0..counts[1])?;
        self.device.submit([list])?;
        Ok(())
    }

    fn target(&self, format: Format, size: [u32; 2]) -> Result<Texture> {
        Ok(self.device.create_texture(&TextureDesc::d2(format, size).usage(TextureUsage::TARGET))?)
    }

    /// Draws a point for each vertex, with a geometry shader that stores what the vertex shader gave.
    pub(super) fn shade_vertices(&self) -> Result<Outputs> {
        let (inputs, count) = (self.vectors(StorageClass::Input)?, self.launch.extent[0]);
        let feed = self.feed(&inputs.iter().collect::<Vec<_>>(), VertexLayout::per_vertex)?;
        let free_set = self.launch.shader.module.descriptors().map(|(_, found)| found.set + 1).max().unwrap_or(0);
        let (catcher, ports) = self.catcher(free_set)?;
        let desc = self.desc(&catcher, &feed).topology(Topology::Points).color(Format::R8Unorm);
        let pipeline = self.device.create_graphics_pipeline(&desc)?;
        let caught =
            self.device.create_buffer(4 * ports.len().max(1) as u64 * u64::from(count), BufferUsage::STORAGE)?;
        let bindings = pipeline.bindings(free_set).set(0, &caught).build()?;
        self.draw(
            &pipeline,
            &[Target::load(&self.target(Format::R8Unorm, [1, 1])?)],
            feed,
            Some(bindings),
            [count, 1],
        )?;

        let words = self.device.read_buffer::<u32>(&caught)?;
        let column = |index| words.iter().skip(index).step_by(ports.len()).map(|&word| Some(word.into())).collect();
        let values = ports.iter().enumerate().map(|(index, &port)| (port, column(index))).collect();
        Ok(Outputs { values, discarded: vec![false; count as usize] })
    }

    /// The geometry shader, and what each of the words that it stores for a vertex is.
    fn catcher(&self, set: u32) -> Result<(Shader, Vec<Port>)> {
        let (mut declarations, mut scalars) = (String::new(), Vec::new());
        for (index, output) in self.used_outputs()?.iter().enumerate() {
            declarations += &output.declaration("in", &format!("given{index}[]"));
            let picks = output.components.clone().zip("xyzw".chars());
            scalars.extend(picks.map(|(component, pick)| (output.port(component), format!("given{index}[0].{pick}"))));
        }
        if self.has_position() {
            let port = |component| Port {
                place: Place::BuiltIn { built_in: BuiltIn::Position, component },
                scalar: Scalar::F32,
            };
            scalars.extend((0..4).map(|component| (port(component), format!("gl_in[0].gl_Position[{component}]"))));
        }
        let mut text = format!(
            "#version 450\nlayout(points) in;\nlayout(line_strip, max_vertices = 1) out;\n\
            layout(set = {set}, binding = 0) buffer Caught {{ uint words[]; }};\n{declarations}void main() {{\n"
        );
        for (index, (port, value)) in scalars.iter().enumerate() {
            let to_bits = if port.scalar.is_float() { "floatBitsToUint" } else { "uint" };
            _ = writeln!(text, "words[gl_PrimitiveIDIn * {} + {index}] = {to_bits}({value});", scalars.len());
        }
        Ok((Shader::compile("catcher.geom", text + "}")?, scalars.into_iter().map(|(port, _)| port).collect()))
    }

    fn has_position(&self) -> bool {
        let (module, entry) = (self.launch.shader.module, self.launch.shader.entry);
        module.stage_variables(entry, StorageClass::Output).filter(|variable| entry.uses(variable)).any(|variable| {
            let members = module.types.block(variable.ty).into_iter().flat_map(|block| &block.members);
            let mut all = members.map(|member| &member.decorations).chain([&variable.decorations]);
            all.any(|decorations| decorations.get(Decoration::BuiltIn) == Some(BuiltIn::Position.0))
        })
    }

    /// Covers a target for each output location. The stencil shows which fragments were not discarded.
    pub(super) fn shade_fragments(&self) -> Result<Outputs> {
        let ([width, height, _], inputs, outputs) =
            (self.launch.extent, self.vectors(StorageClass::Input)?, self.used_outputs()?);
        let (fed, interpolated): (Vec<_>, Vec<_>) = inputs.iter().partition(|input| self.is_fed(input));
        let feed = self.feed(&fed, VertexLayout::per_instance)?;
        let instances = if feed.is_some() { width * height } else { 1 };

        let scalar_at = |location| {
            outputs.iter().find(|output| output.location == location).map_or(Scalar::F32, |output| output.scalar)
        };
        let locations = 0..outputs.last().map_or(0, |output| output.location + 1);
        let colors = locations
            .map(|location| self.target(wide_format(scalar_at(location)), [width, height]))
            .collect::<Result<Vec<_>>>()?;
        let is_supported = |format: &Format| self.device.adapter().format_support(*format).target;
        let stencil_format = Some(Format::Depth24Stencil8).filter(is_supported).unwrap_or(Format::Depth32FloatStencil8);
        let (stencil, mark) =
            (self.target(stencil_format, [width, height])?, Stencil::new(Compare::Always, StencilOp::Invert));
        let desc = self
            .desc(&self.feeder(&fed, &interpolated)?, &feed)
            .depth(stencil_format, Compare::Always)
            .stencil(mark, mark);
        let pipeline = self
            .device
            .create_graphics_pipeline(&colors.iter().fold(desc, |desc, color| desc.color(color.format())))?;
        let targets: Vec<_> =
            colors.iter().map(Target::load).chain([Target::clear(&stencil, Clear::Depth(1.0))]).collect();
        self.draw(&pipeline, &targets, feed, None, [3, instances])?;
        self.read_fragments(&outputs, &colors, &stencil)
    }

    /// Whether a fragment's input has a value for each pixel, rather than being its place in the picture.
    fn is_fed(&self, input: &Vector<'_>) -> bool {
        self.launch.is_given((input.location, input.components.start))
            || self.launch.shader.module.is_wholly(input.variable, Decoration::Flat)
            || !input.scalar.is_float()
    }

    /// A vertex shader for one triangle over the picture or, if any inputs are fed, for one over each pixel's centre.
    fn feeder(&self, fed: &[&Vector<'_>], interpolated: &[&Vector<'_>]) -> Result<Shader> {
        let [width, height, _] = self.launch.extent;
        let reach = if fed.is_empty() { "size * 2" } else { "1.25" };
        let (mut declarations, mut assignments) = (String::new(), String::new());
        for (index, input) in fed.iter().chain(interpolated).enumerate() {
            declarations += &input.declaration("out", &format!("given{index}"));
            if index < fed.len() {
                declarations += &input.declaration("in", &format!("fed{index}"));
                _ = writeln!(assignments, "given{index} = fed{index};");
            } else {
                _ = writeln!(assignments, "given{index} = vec4(place, 0, 1).{};", input.swizzle());
            }
        }
        let text = format!(
            "#version 450\n{declarations}void main() {{
                vec2 size = vec2({width}, {height}), pixel = vec2(gl_InstanceIndex % {width}, gl_InstanceIndex / {width});
                vec2 place = (pixel + vec2(gl_VertexIndex >> 1, gl_VertexIndex & 1) * {reach}) / size;
                gl_Position = vec4(place * 2 - 1, 0, 1);
                {assignments}}}"
        );
        Ok(Shader::compile("feeder.vert", text)?)
    }

    fn read_fragments(&self, vectors: &[Vector<'_>], colors: &[Texture], stencil: &Texture) -> Result<Outputs> {
        let marks = self.device.read_texture::<u8>(stencil.region().aspect(Aspect::Stencil))?;
        let mut outputs = Outputs { discarded: vec![true; self.launch.count()], ..Outputs::default() };
        self.launch.numbers().zip(marks).for_each(|(number, mark)| outputs.discarded[number] = mark == 0);
        for vector in vectors {
            let texels = self.device.read_texture::<[u32; 4]>(&colors[vector.location as usize])?;
            for component in vector.components.clone() {
                let mut values = vec![None; self.launch.count()];
                for (number, texel) in
                    self.launch.numbers().zip(&texels).filter(|(number, _)| !outputs.discarded[*number])
                {
                    values[number] = Some(texel[component as usize].into());
                }
                outputs.values.insert(vector.port(component), values);
            }
        }
        Ok(outputs)
    }
}
