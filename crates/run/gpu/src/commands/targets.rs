//! What a pass renders to.

use ash::vk;
use smallvec::SmallVec;

use super::{Clear, Recorder};
use crate::pipeline::TargetFormats;
use crate::resources::Numbers;
use crate::{Aspect, Result, TextureUsage, TextureView};

const LAYOUT: vk::ImageLayout = vk::ImageLayout::ATTACHMENT_OPTIMAL;

/// A texture or a view that a pass renders to: one mip level, with [`TextureUsage::TARGET`].
///
/// With several layers, shaders choose among them through `gl_Layer`.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Target<'a> {
    view: &'a TextureView,
    clear: Option<Clear>,
    resolve: Option<&'a TextureView>,
}

impl<'a> Target<'a> {
    /// A target that is cleared first.
    pub fn clear(view: &'a impl AsRef<TextureView>, value: impl Into<Clear>) -> Self {
        Self { clear: Some(value.into()), ..Self::load(view) }
    }

    /// A target that is drawn over as it is.
    pub fn load(view: &'a impl AsRef<TextureView>) -> Self {
        Self { view: view.as_ref(), clear: None, resolve: None }
    }

    /// Resolves its samples into another target when the pass ends: to their mean for floats, and else to the first.
    pub fn resolve(self, view: &'a impl AsRef<TextureView>) -> Self {
        Self { resolve: Some(view.as_ref()), ..self }
    }
}

/// The checked targets of a pass.
pub(super) struct Targets {
    /// Those that are resolved into as well.
    pub(super) views: SmallVec<[TextureView; 4]>,
    colors: SmallVec<[vk::RenderingAttachmentInfo<'static>; 4]>,
    depth: Option<vk::RenderingAttachmentInfo<'static>>,
    pub(super) formats: TargetFormats,
    /// The width, the height and the number of layers.
    pub(super) extent: [u32; 3],
}

fn extent_of(TextureView(view): &TextureView) -> [u32; 3] {
    let [width, height, _] = view.image.mip_size(view.subresources.mips.start);
    [width, height, view.subresources.layers.len() as u32]
}

impl Targets {
    pub(super) fn new(recorder: &Recorder, targets: &[Target<'_>]) -> Result<Self> {
        let first = targets.first().ok_or_else(|| error!(Misuse, "there are no targets"))?.view;
        let formats = TargetFormats { colors: SmallVec::new(), depth: None, samples: first.0.image.desc.samples };
        let mut this =
            Self { views: SmallVec::new(), colors: SmallVec::new(), depth: None, formats, extent: extent_of(first) };
        for (index, target) in targets.iter().enumerate() {
            this.add(recorder, target).map_err(|error| error.about(format_args!("target {index}")))?;
        }
        let limits = recorder.context.limits();
        for (what, count, most) in [
            ("color targets", this.colors.len() as u32, limits.max_color_attachments),
            ("layers", this.extent[2], limits.max_framebuffer_layers),
        ] {
            ensure!(count <= most, Unsupported, "there are {count} {what}, but the device's limit is {most}");
        }
        Ok(this)
    }

    fn add(&mut self, recorder: &Recorder, target: &Target<'_>) -> Result<()> {
        let desc = &target.view.0.image.desc;
        let (format, samples, first) = (desc.format, desc.samples, self.formats.samples);
        self.add_view(recorder, target.view, "it")?;
        ensure!(samples == first, Misuse, "its sample count is {samples}, but that of target 0 is {first}");
        let mut info = vk::RenderingAttachmentInfo::default().image_view(target.view.0.raw).image_layout(LAYOUT);
        if let Some(value) = target.clear {
            info = info.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(value.raw_for(format)?);
        }
        if let Some(view) = target.resolve {
            let into = &view.0.image.desc;
            self.add_view(recorder, view, "what it resolves into")?;
            ensure!(samples > 1 && into.samples == 1, Misuse, "it must have several samples, and resolve into one");
            ensure!(into.format == format, Misuse, "it is {format:?}, but resolves into {:?}", into.format);
            let has_mean = format.has(Aspect::Color) && format.numbers() == Numbers::Float;
            let mode = if has_mean { vk::ResolveModeFlags::AVERAGE } else { vk::ResolveModeFlags::SAMPLE_ZERO };
            info = info.resolve_mode(mode).resolve_image_view(view.0.raw).resolve_image_layout(LAYOUT);
        }
        if format.has(Aspect::Color) {
            self.colors.push(info);
            self.formats.colors.push(format);
        } else {
            ensure!(self.depth.is_none(), Misuse, "the pass already has a depth target");
            (self.depth, self.formats.depth) = (Some(info), Some(format));
        }
        Ok(())
    }

    fn add_view(&mut self, recorder: &Recorder, view: &TextureView, subject: &str) -> Result<()> {
        view.require(&recorder.context, TextureUsage::TARGET, subject)?;
        let (mips, extent, first) = (view.0.subresources.mips.len(), extent_of(view), self.extent);
        ensure!(mips == 1, Misuse, "{subject} has {mips} mip levels: make a view of one");
        ensure!(
            extent == first,
            Misuse,
            "{subject} has the width, height and layers {extent:?}, but target 0 {first:?}"
        );
        ensure!(!self.views.iter().any(|other| other.overlaps(view)), Misuse, "{subject} overlaps another target");
        self.views.push(view.clone());
        Ok(())
    }

    pub(super) fn area(&self) -> vk::Rect2D {
        vk::Extent2D { width: self.extent[0], height: self.extent[1] }.into()
    }

    /// Starts the pass. No barrier can go inside it, so it counts as writing everything, and finds every image at rest.
    pub(super) fn begin(&mut self, recorder: &mut Recorder) {
        recorder.start_command();
        recorder.hazards.access_all(true);
        for TextureView(view) in &self.views {
            recorder.held.add(&view.identity, view);
            recorder.set_layout(&view.image, &view.subresources, LAYOUT);
        }
        recorder.rest_images();
        recorder.ready();
        self.begin_rendering(recorder);
        self.colors.iter_mut().chain(&mut self.depth).for_each(|info| info.load_op = vk::AttachmentLoadOp::LOAD);
    }

    /// Interrupts the pass with a barrier.
    pub(super) fn restart(&self, recorder: &mut Recorder) {
        recorder.end_rendering();
        recorder.barrier(vk::PipelineStageFlags2::NONE);
        self.begin_rendering(recorder);
    }

    fn begin_rendering(&self, recorder: &mut Recorder) {
        let mut info = vk::RenderingInfo::default()
            .render_area(self.area())
            .layer_count(self.extent[2])
            .color_attachments(&self.colors);
        if let Some(depth) = &self.depth {
            info = info.depth_attachment(depth);
            if self.formats.depth.is_some_and(|format| format.has(Aspect::Stencil)) {
                info = info.stencil_attachment(depth);
            }
        }
        // SAFETY: the targets were checked, are held, and are in their layout. The buffer is outside any pass.
        unsafe { recorder.context.raw.cmd_begin_rendering(recorder.raw, &info) };
        recorder.is_rendering = true;
    }
}
