//! Vertex buffers' layouts, against the inputs of the vertex shader.

use ash::vk;
use scoria_interface::{Attribute, Scalar, Variable, check_vertex_inputs};
use scoria_spirv::StorageClass;

use crate::device::Context;
use crate::shader::Stage;
use crate::{Error, ErrorKind, Format, Result, Slot};

/// How the attributes lie in one vertex buffer.
#[derive(Clone, Debug)]
#[must_use]
pub struct VertexLayout {
    stride: u32,
    is_per_instance: bool,
    attributes: Vec<(Slot, Format, u32)>,
}

impl VertexLayout {
    /// A buffer with an element of `stride` bytes for each vertex.
    pub fn per_vertex(stride: u32) -> Self {
        Self { stride, is_per_instance: false, attributes: Vec::new() }
    }

    /// A buffer with an element of `stride` bytes for each instance.
    pub fn per_instance(stride: u32) -> Self {
        Self { is_per_instance: true, ..Self::per_vertex(stride) }
    }

    /// Feeds the shader's input from `offset` bytes into each element. A matrix takes an attribute at the location of
    /// each column. A location that the shader lacks is left out, so one layout can serve several shaders.
    pub fn attribute(mut self, input: impl Into<Slot>, format: Format, offset: u32) -> Self {
        self.attributes.push((input.into(), format, offset));
        self
    }
}

/// What a draw reads of one vertex buffer.
#[derive(Clone, Copy)]
pub(crate) struct VertexFetch {
    pub(crate) slot: usize,
    pub(crate) is_per_instance: bool,
    stride: u64,
    /// The end of the last attribute in an element.
    reach: u64,
}

impl VertexFetch {
    /// The bytes that the first `count` elements take.
    pub(crate) fn bytes_for(&self, count: u32) -> u64 {
        u64::from(count).checked_sub(1).map_or(0, |last| last * self.stride + self.reach)
    }
}

#[derive(Default)]
pub(super) struct VertexInput {
    pub(super) bindings: Vec<vk::VertexInputBindingDescription>,
    pub(super) attributes: Vec<vk::VertexInputAttributeDescription>,
    pub(super) fetches: Vec<VertexFetch>,
    /// The attributes, as the shader sees them.
    offered: Vec<Attribute>,
}

/// Each scalar of a shader's inputs: its location and component, its variable and its type.
type Inputs<'a> = [((u32, u32), &'a Variable, Scalar)];

impl VertexInput {
    pub(super) fn new(context: &Context, shader: &Stage, layouts: &[VertexLayout]) -> Result<Self> {
        let (count, most) = (layouts.len(), context.limits().max_vertex_input_bindings);
        ensure!(
            count <= most as usize,
            Unsupported,
            "there are {count} vertex buffers, but the device's limit is {most}"
        );
        let (inputs, mut this) = (shader.for_checks().scalars(StorageClass::Input), Self::default());
        for (slot, layout) in layouts.iter().enumerate() {
            this.add(context, &inputs, slot, layout)
                .map_err(|error| error.about(format_args!("vertex buffer {slot}")))?;
        }
        let findings = check_vertex_inputs(shader.for_checks(), &this.offered, false);
        Error::unless_clean(ErrorKind::Misuse, shader.name(), findings)?;
        Ok(this)
    }

    fn add(&mut self, context: &Context, inputs: &Inputs<'_>, slot: usize, layout: &VertexLayout) -> Result<()> {
        let (&VertexLayout { stride, is_per_instance, .. }, binding) = (layout, slot as u32);
        let (most, alignment) =
            (context.limits().max_vertex_input_binding_stride, context.adapter.0.vertex_stride_alignment);
        ensure!(stride <= most, Unsupported, "the stride is {stride}, but the device's limit is {most}");
        ensure!(stride % alignment == 0, Unsupported, "the device needs a stride that is a multiple of {alignment}");
        let mut reach = 0;
        for &(ref input, format, offset) in &layout.attributes {
            let about = |error: Error| error.about(format_args!("the attribute {input}"));
            check_placement(context, stride, format, offset).map_err(about)?;
            if let Some(location) = self.locate(inputs, input).map_err(about)? {
                self.attributes.push(vk::VertexInputAttributeDescription {
                    location,
                    binding,
                    format: format.raw(),
                    offset,
                });
                let (name, numbers) = (format.for_copies().name, format.numbers());
                self.offered.push(Attribute { location, format: name, numbers, wide_components: 0 });
                reach = reach.max(offset + format.block_bytes());
            }
        }
        if reach > 0 {
            let input_rate = if is_per_instance { vk::VertexInputRate::INSTANCE } else { vk::VertexInputRate::VERTEX };
            self.bindings.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
            self.fetches.push(VertexFetch { slot, is_per_instance, stride: stride.into(), reach: reach.into() });
        }
        Ok(())
    }

    /// The location that an attribute feeds, if the shader has an input there.
    fn locate(&self, inputs: &Inputs<'_>, input: &Slot) -> Result<Option<u32>> {
        let is_it = |&&((location, _), variable, _): &&(_, &Variable, _)| input.matches(location, [&variable.name]);
        let Some(&((location, _), variable, scalar)) = inputs.iter().find(is_it) else {
            ensure!(matches!(input, Slot::Number(_)), Misuse, "the shader has no such input");
            return Ok(None);
        };
        ensure!(scalar.width() <= 32, Unsupported, "`{}` has 64 bits, which no format has", variable.name);
        let is_new = self.attributes.iter().all(|known| known.location != location);
        ensure!(is_new, Misuse, "location {location} already has an attribute");
        Ok(Some(location))
    }
}

fn check_placement(context: &Context, stride: u32, format: Format, offset: u32) -> Result<()> {
    let (size, most) = (format.block_bytes(), context.limits().max_vertex_input_attribute_offset);
    let (_, features) = context.adapter.0.format_features(format.raw());
    let is_supported = features.contains(vk::FormatFeatureFlags2::VERTEX_BUFFER);
    ensure!(is_supported, Unsupported, "the device has no vertex attributes of {format:?}");
    let is_inside = offset.checked_add(size).is_some_and(|end| end <= stride);
    ensure!(is_inside, Misuse, "its {size} bytes at the offset {offset} do not fit the stride of {stride}");
    ensure!(offset <= most, Unsupported, "its offset is {offset}, but the device's limit is {most}");
    let alignment = size.min(4);
    let is_aligned = offset.is_multiple_of(alignment) && stride.is_multiple_of(alignment);
    ensure!(is_aligned, Misuse, "its offset, {offset}, and the stride, {stride}, must be multiples of {alignment}");
    Ok(())
}
