//! The commands that copy, each in both forms.

use ash::vk::{self, BufferUsageFlags, Format, ImageAspectFlags as Aspect, ImageLayout as Layout, ImageUsageFlags};
use scoria_interface::copy;

use super::Case;
use crate::support::{FIRST_LAYER, FORMS, FOUR_BY_FOUR, Form, Gpu, ImageInfo, Level, color_image, whole};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Command {
    CopyBuffer,
    CopyImage,
    CopyBufferToImage,
    CopyImageToBuffer,
    ResolveImage,
    BlitImage,
}

/// The source or the destination: an image or a buffer, as the command has it.
#[derive(Clone, Copy)]
struct Side {
    image: ImageInfo,
    part: vk::ImageSubresourceLayers,
    offset: vk::Offset3D,
    /// The layout that a barrier puts it in, and the one that the command gives.
    actual: Layout,
    layout: Layout,
    usage: BufferUsageFlags,
    byte: u64,
}

impl Side {
    fn one_dimensional(&mut self) {
        (self.image.image_type, self.image.extent.height) = (vk::ImageType::TYPE_1D, 1);
    }

    fn volume(&mut self) {
        (self.image.image_type, self.image.extent.depth, self.image.array_layers) = (vk::ImageType::TYPE_3D, 4, 1);
    }

    fn multisampled(&mut self) {
        (self.image.samples, self.image.mip_levels) = (vk::SampleCountFlags::TYPE_4, 1);
    }

    fn depth(&mut self) {
        (self.image.format, self.part.aspect_mask) = (Format::D32_SFLOAT_S8_UINT, Aspect::DEPTH);
    }

    fn compressed(&mut self) {
        self.image.format = Format::BC1_RGBA_UNORM_BLOCK;
    }

    fn without_usage(&mut self) {
        (self.image.usage, self.usage) = (ImageUsageFlags::SAMPLED, BufferUsageFlags::UNIFORM_BUFFER);
    }

    fn stay_in(&mut self, layout: Layout) {
        (self.actual, self.layout) = (layout, layout);
    }
}

/// One command with one region, between buffers of 1,024 bytes or images of 16 by 16.
#[derive(Clone, Copy)]
struct Scene {
    command: Command,
    from: Side,
    to: Side,
    is_in_place: bool,
    extent: vk::Extent3D,
    size: u64,
    row_length: u32,
    image_height: u32,
    region_count: u32,
    has_regions: bool,
}

impl Scene {
    fn new(command: Command) -> Self {
        let side = |layout| Side {
            image: color_image(),
            part: FIRST_LAYER,
            offset: vk::Offset3D::default(),
            actual: layout,
            layout,
            usage: BufferUsageFlags::TRANSFER_SRC | BufferUsageFlags::TRANSFER_DST,
            byte: 0,
        };
        let (mut from, to) = (side(Layout::TRANSFER_SRC_OPTIMAL), side(Layout::TRANSFER_DST_OPTIMAL));
        if command == Command::ResolveImage {
            from.multisampled();
        }
        let extent = FOUR_BY_FOUR;
        Self {
            command,
            from,
            to,
            is_in_place: false,
            extent,
            size: 64,
            row_length: 0,
            image_height: 0,
            region_count: 1,
            has_regions: true,
        }
    }

    fn both(&mut self, change: fn(&mut Side)) {
        change(&mut self.from);
        change(&mut self.to);
    }

    /// The image of a command that has one.
    fn image(&mut self) -> &mut Side {
        if self.command == Command::CopyBufferToImage { &mut self.to } else { &mut self.from }
    }

    fn buffer(&mut self) -> &mut Side {
        if self.command == Command::CopyBufferToImage { &mut self.from } else { &mut self.to }
    }

    fn run(mut self, gpu: &Gpu<'_>, form: Form) {
        gpu.record(|commands| {
            let make = |side: Side| {
                let image = gpu.image(&side.image);
                let range =
                    whole(Aspect::from_raw(copy::Format::from_vulkan(side.image.format.as_raw()).unwrap().aspects.0));
                if side.image.usage != ImageUsageFlags::SAMPLED {
                    gpu.transition(commands, form, (image, range), [Layout::UNDEFINED, side.actual]);
                }
                (image, gpu.buffer(1024, side.usage))
            };
            let source = make(self.from);
            let destination = if self.is_in_place { source } else { make(self.to) };
            unsafe { self.call(gpu, commands, form, [source.0, destination.0], [source.1, destination.1]) };
        });
    }

    unsafe fn call(
        &mut self,
        gpu: &Gpu<'_>,
        commands: vk::CommandBuffer,
        form: Form,
        images: [vk::Image; 2],
        buffers: [vk::Buffer; 2],
    ) {
        let (image, buffer) = (*self.image(), *self.buffer());
        let Self { from, to, extent, region_count, has_regions, .. } = *self;
        let ([src_image, dst_image], [src_buffer, dst_buffer]) = (images, buffers);
        let (src_image_layout, dst_image_layout, filter) = (from.layout, to.layout, vk::Filter::NEAREST);
        /// Calls either form, from the members of its region and of its `2` structure.
        macro_rules! call {
            ($original:ident($region:ident), $second:ident($info:ident, $region2:ident), $($argument:ident),* $(; $last:ident)?, { $($member:ident: $value:expr),* }) => {{
                let original = vk::$region { $($member: $value),* };
                let second = vk::$region2 { $($member: $value,)* ..Default::default() };
                let p_regions = if has_regions { &raw const second } else { std::ptr::null() };
                let info = vk::$info { $($argument,)* $($last,)? region_count, p_regions, ..Default::default() };
                let p_regions = if has_regions { &raw const original } else { std::ptr::null() };
                match form {
                    Form::Original => unsafe { (gpu.fp_v1_0().$original)(commands, $($argument,)* region_count, p_regions $(, $last)?) },
                    Form::Second => unsafe { gpu.$second(commands, &info) },
                }
            }};
        }
        macro_rules! between_images {
            ($($names:tt)*) => {
                call!($($names)*, src_image, src_image_layout, dst_image, dst_image_layout, {
                    src_subresource: from.part, src_offset: from.offset, dst_subresource: to.part, dst_offset: to.offset,
                    extent: extent
                })
            };
        }
        macro_rules! with_buffer {
            ($($names:tt)*) => {
                call!($($names)*, {
                    buffer_offset: buffer.byte, buffer_row_length: self.row_length, buffer_image_height: self.image_height,
                    image_subresource: image.part, image_offset: image.offset, image_extent: extent
                })
            };
        }
        let corners = [vk::Offset3D::default(), vk::Offset3D { x: 4, y: 4, z: 1 }];
        match self.command {
            Command::CopyBuffer => call!(
                cmd_copy_buffer(BufferCopy), cmd_copy_buffer2(CopyBufferInfo2, BufferCopy2), src_buffer, dst_buffer,
                { src_offset: from.byte, dst_offset: to.byte, size: self.size }
            ),
            Command::CopyImage => {
                between_images!(cmd_copy_image(ImageCopy), cmd_copy_image2(CopyImageInfo2, ImageCopy2))
            }
            Command::ResolveImage => {
                between_images!(cmd_resolve_image(ImageResolve), cmd_resolve_image2(ResolveImageInfo2, ImageResolve2))
            }
            Command::CopyBufferToImage => with_buffer!(
                cmd_copy_buffer_to_image(BufferImageCopy),
                cmd_copy_buffer_to_image2(CopyBufferToImageInfo2, BufferImageCopy2),
                src_buffer,
                dst_image,
                dst_image_layout
            ),
            Command::CopyImageToBuffer => with_buffer!(
                cmd_copy_image_to_buffer(BufferImageCopy),
                cmd_copy_image_to_buffer2(CopyImageToBufferInfo2, BufferImageCopy2),
                src_image,
                src_image_layout,
                dst_buffer
            ),
            Command::BlitImage => call!(
                cmd_blit_image(ImageBlit), cmd_blit_image2(BlitImageInfo2, ImageBlit2),
                src_image, src_image_layout, dst_image, dst_image_layout; filter,
                { src_subresource: from.part, src_offsets: corners, dst_subresource: to.part, dst_offsets: corners }
            ),
        }
    }
}

/// A rule, what makes the twin out of the plain scene, and what then breaks the rule.
///
/// A rule is the command's own, or after `Region-` that of its regions' structure, or after `Part-` that of
/// `VkImageSubresourceLayers`. `a|b` gives one for each form, `*` stands for the image's argument, and a `+` says that a
/// feature brings it, at the start, or lifts it, at the end.
type Row = (&'static str, fn(&mut Scene), fn(&mut Scene));

fn plain(_: &mut Scene) {}

fn lines(scene: &mut Scene) {
    scene.both(Side::one_dimensional);
    scene.extent.height = 1;
}

fn volumes(scene: &mut Scene) {
    scene.both(Side::volume);
}

fn blocks(scene: &mut Scene) {
    scene.both(Side::compressed);
}

fn depths(scene: &mut Scene) {
    scene.both(Side::depth);
}

fn in_place(scene: &mut Scene) {
    scene.both(|side| side.stay_in(Layout::GENERAL));
    (scene.is_in_place, scene.to.offset.x, scene.to.byte) = (true, 4, 64);
}

const REGIONS: [Row; 2] = [
    ("regionCount-arraylength", plain, |s| s.region_count = 0),
    ("pRegions-parameter", plain, |s| s.has_regions = false),
];

const COPY_BUFFER: &[Row] = &[
    ("srcBuffer-00118", plain, |s| s.from.without_usage()),
    ("dstBuffer-00120", plain, |s| s.to.without_usage()),
    ("Region-size-01988", plain, |s| s.size = 0),
    ("srcOffset-00113", plain, |s| s.from.byte = 1024),
    ("dstOffset-00114", plain, |s| s.to.byte = 1024),
    ("size-00115", |s| s.from.byte = 960, |s| s.size += 1),
    ("size-00116", |s| s.to.byte = 960, |s| s.size += 1),
    ("pRegions-00117", in_place, |s| s.size += 1),
];

const COPY_IMAGE: &[Row] = &[
    ("aspect-06662", plain, |s| s.from.without_usage()),
    ("aspect-06663", plain, |s| s.to.without_usage()),
    ("srcImage-01548", |s| s.to.image.format = Format::R32_UINT, |s| s.to.image.format = Format::R16_UINT),
    ("srcImage-01551+", |s| s.both(|side| side.image.format = Format::R32_SFLOAT), |s| s.from.depth()),
    ("srcImage-01548", depths, |s| s.to.image.format = Format::D16_UNORM),
    ("srcImage-09247", blocks, |s| s.to.image.format = Format::ASTC_8X8_UNORM_BLOCK),
    ("srcImage-00136", |s| s.both(Side::multisampled), |s| s.to.image.samples = vk::SampleCountFlags::TYPE_1),
    ("srcImage-07743+", lines, |s| s.to.image = color_image()),
    ("srcImage-08793", plain, |s| s.to.part.layer_count = 2),
    ("srcImage-01790", plain, |s| s.extent.depth = 2),
    ("srcImage-01791", |s| s.to.volume(), |s| s.extent.depth = 2),
    ("dstImage-01792", |s| s.from.volume(), |s| s.extent.depth = 2),
    ("+pRegions-12201", depths, |s| s.to.part.aspect_mask = Aspect::STENCIL),
    ("pRegions-00124", in_place, |s| s.to.offset.x = 3),
    ("Region-extent-06668", plain, |s| s.extent.width = 0),
    ("Region-extent-06669", plain, |s| s.extent.height = 0),
    ("Region-extent-06670", plain, |s| s.extent.depth = 0),
    ("Part-aspectMask-requiredbitmask", plain, |s| s.from.part.aspect_mask = Aspect::empty()),
    ("Part-aspectMask-00167", plain, |s| s.from.part.aspect_mask |= Aspect::DEPTH),
    ("Part-layerCount-01700", plain, |s| s.both(|side| side.part.layer_count = 0)),
    ("aspectMask-00142", plain, |s| s.from.part.aspect_mask = Aspect::DEPTH),
    ("aspectMask-00143", plain, |s| s.to.part.aspect_mask = Aspect::DEPTH),
    ("srcSubresource-07967", |s| s.from.part.mip_level = 1, |s| s.from.part.mip_level = 2),
    ("dstSubresource-07967", |s| s.to.part.mip_level = 1, |s| s.to.part.mip_level = 2),
    ("srcSubresource-07968", |s| s.from.part.base_array_layer = 1, |s| s.from.part.base_array_layer = 2),
    ("dstSubresource-07968", |s| s.to.part.base_array_layer = 1, |s| s.to.part.base_array_layer = 2),
    ("srcImage-04443", volumes, |s| s.from.part.base_array_layer = 1),
    ("dstImage-04444", volumes, |s| s.to.part.base_array_layer = 1),
    ("srcOffset-00144", |s| s.from.offset.x = 12, |s| s.from.offset.x = 13),
    ("srcOffset-00145", plain, |s| s.from.offset.y = -1),
    ("srcOffset-00147", volumes, |s| s.from.offset.z = 4),
    ("dstOffset-00150", |s| s.to.offset.x = 12, |s| s.to.part.mip_level = 1),
    ("dstOffset-00151", plain, |s| s.to.offset.y = 13),
    ("dstOffset-00153", volumes, |s| s.to.offset.z = 4),
    ("srcImage-00146", lines, |s| s.from.offset.y = 1),
    ("dstImage-00152", lines, |s| s.to.offset.y = 1),
    ("srcImage-01785", lines, |s| s.from.offset.z = 1),
    ("dstImage-01786", lines, |s| s.to.offset.z = 1),
    ("srcImage-01787", plain, |s| s.from.offset.z = 1),
    ("dstImage-01788", plain, |s| s.to.offset.z = 1),
    ("pRegions-07278", blocks, |s| s.from.offset.x = 2),
    ("pRegions-07279", blocks, |s| s.from.offset.y = 2),
    ("pRegions-07281", blocks, |s| s.to.offset.x = 2),
    ("pRegions-07282", blocks, |s| s.to.offset.y = 2),
    ("srcImage-01728", blocks, |s| s.extent.width = 3),
    ("srcImage-01729", blocks, |s| s.extent.height = 3),
    ("srcImageLayout-00128", plain, |s| s.from.actual = Layout::GENERAL),
    ("dstImageLayout-00133", plain, |s| s.to.actual = Layout::GENERAL),
    ("srcImageLayout-01917", plain, |s| s.from.stay_in(Layout::TRANSFER_DST_OPTIMAL)),
    ("dstImageLayout-01395", plain, |s| s.to.stay_in(Layout::TRANSFER_SRC_OPTIMAL)),
];

const WITH_BUFFER: &[Row] = &[
    ("*-07973", plain, |s| s.image().multisampled()),
    ("Region-imageExtent-06659", plain, |s| s.extent.width = 0),
    ("Region-imageExtent-06660", plain, |s| s.extent.height = 0),
    ("Region-imageExtent-06661", plain, |s| s.extent.depth = 0),
    ("Region-aspectMask-09103", depths, |s| s.image().part.aspect_mask |= Aspect::STENCIL),
    ("Region-bufferRowLength-09101", |s| s.row_length = 4, |s| s.row_length = 3),
    ("Region-bufferImageHeight-09102", |s| s.image_height = 4, |s| s.image_height = 3),
    ("bufferRowLength-09106", blocks, |s| s.row_length = 6),
    ("bufferImageHeight-09107", blocks, |s| s.image_height = 6),
    ("bufferRowLength-09108", blocks, |s| s.row_length = 1 << 30),
    ("imageSubresource-09105", plain, |s| s.image().part.aspect_mask = Aspect::DEPTH),
    ("imageSubresource-07967", plain, |s| s.image().part.mip_level = 2),
    ("imageSubresource-07968", plain, |s| s.image().part.layer_count = 3),
    ("*-07983", volumes, |s| s.image().part.base_array_layer = 1),
    ("imageOffset-09104", volumes, |s| s.image().offset.z = 4),
    ("*-07979", lines, |s| s.extent.height = 2),
    ("*-07980", plain, |s| s.extent.depth = 2),
    ("*-07274", blocks, |s| s.image().offset.x = 2),
    ("*-07275", blocks, |s| s.image().offset.y = 2),
    ("*-00207", blocks, |s| s.extent.width = 3),
    ("*-00208", blocks, |s| s.extent.height = 3),
    ("*-07975", |s| s.buffer().byte = 4, |s| s.buffer().byte = 2),
    ("*-07978", depths, |s| s.buffer().byte = 2),
];

const BUFFER_TO_IMAGE: &[Row] = &[
    ("srcBuffer-00174", plain, |s| s.from.without_usage()),
    ("dstImage-00177", plain, |s| s.to.without_usage()),
    ("pRegions-00171", |s| s.from.byte = 960, |s| s.row_length = 5),
    ("imageSubresource-07971|pRegions-06223", plain, |s| s.to.offset.x = 13),
    ("imageSubresource-07972|pRegions-06224", plain, |s| s.to.offset.y = 13),
    ("dstImageLayout-00180", plain, |s| s.to.actual = Layout::GENERAL),
    ("dstImageLayout-01396", plain, |s| s.to.stay_in(Layout::TRANSFER_SRC_OPTIMAL)),
];

const IMAGE_TO_BUFFER: &[Row] = &[
    ("srcImage-00186", plain, |s| s.from.without_usage()),
    ("dstBuffer-00191", plain, |s| s.to.without_usage()),
    ("pRegions-00183", |s| s.to.byte = 960, |s| s.from.part.layer_count = 2),
    ("imageSubresource-07971|imageOffset-00197", plain, |s| s.from.offset.x = 13),
    ("imageSubresource-07972|imageOffset-00198", plain, |s| s.from.offset.y = 13),
    ("srcImageLayout-00189", plain, |s| s.from.actual = Layout::GENERAL),
    ("srcImageLayout-01397", plain, |s| s.from.stay_in(Layout::TRANSFER_DST_OPTIMAL)),
];

const RESOLVE: &[Row] = &[
    ("srcImage-06762", plain, |s| s.from.without_usage()),
    ("dstImage-06764", plain, |s| s.to.without_usage()),
    ("srcImage-00257", plain, |s| s.from.image = color_image()),
    ("dstImage-00259", plain, |s| s.to.multisampled()),
    ("srcImage-01386", plain, |s| s.to.image.format = Format::B8G8R8A8_UNORM),
    ("Region-aspectMask-10981|Region-maintenance10-10994", plain, depths),
    ("Region-layerCount-08803", plain, |s| s.to.part.layer_count = 2),
    ("srcSubresource-11800", plain, |s| s.both(|side| side.image.format = Format::D16_UNORM)),
    ("dstSubresource-11801", plain, |s| s.both(|side| side.image.format = Format::D16_UNORM)),
    ("srcSubresource-01709", plain, |s| s.from.part.mip_level = 1),
    ("dstSubresource-01710", plain, |s| s.to.part.mip_level = 2),
    ("srcSubresource-01711", plain, |s| s.from.part.base_array_layer = 2),
    ("dstSubresource-01712", plain, |s| s.to.part.base_array_layer = 2),
    ("srcImage-04447", |s| s.to.volume(), |s| s.to.part.base_array_layer = 1),
    ("srcOffset-00269", plain, |s| s.from.offset.x = 13),
    ("srcOffset-00270", plain, |s| s.from.offset.y = 13),
    ("srcImage-00273", plain, |s| s.from.offset.z = 1),
    ("dstOffset-00274", plain, |s| s.to.offset.x = 13),
    ("dstOffset-00275", plain, |s| s.to.offset.y = 13),
    ("dstOffset-00277", |s| s.to.volume(), |s| s.to.offset.z = 4),
    ("dstImage-00276", plain, |s| s.to.one_dimensional()),
    ("dstImage-00278", plain, |s| s.to.offset.z = 1),
    ("srcOffset-00272", plain, |s| {
        s.from.image = color_image();
        s.from.volume();
        s.from.offset.z = 4;
    }),
    ("srcImage-00271", plain, |s| {
        s.from.image = color_image();
        s.from.one_dimensional();
    }),
    ("srcImageLayout-00260", plain, |s| s.from.actual = Layout::GENERAL),
    ("dstImageLayout-00262", plain, |s| s.to.actual = Layout::GENERAL),
    ("srcImageLayout-01400", plain, |s| s.from.stay_in(Layout::TRANSFER_DST_OPTIMAL)),
    ("dstImageLayout-01401", plain, |s| s.to.stay_in(Layout::TRANSFER_SRC_OPTIMAL)),
];

const BLIT: &[Row] = &[
    ("srcImageLayout-00221", plain, |s| s.from.actual = Layout::GENERAL),
    ("dstImageLayout-00226", plain, |s| s.to.actual = Layout::GENERAL),
    ("srcImageLayout-01398", plain, |s| s.from.stay_in(Layout::TRANSFER_DST_OPTIMAL)),
    ("dstImageLayout-01399", plain, |s| s.to.stay_in(Layout::TRANSFER_SRC_OPTIMAL)),
];

pub(super) fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (command, region, rows) in [
        (Command::CopyBuffer, "VkBufferCopy", [&REGIONS, COPY_BUFFER].concat()),
        (Command::CopyImage, "VkImageCopy", [&REGIONS, COPY_IMAGE].concat()),
        (Command::CopyBufferToImage, "VkBufferImageCopy", [&REGIONS, WITH_BUFFER, BUFFER_TO_IMAGE].concat()),
        (Command::CopyImageToBuffer, "VkBufferImageCopy", [&REGIONS, WITH_BUFFER, IMAGE_TO_BUFFER].concat()),
        (Command::ResolveImage, "VkImageResolve", [&REGIONS, RESOLVE].concat()),
        (Command::BlitImage, "", [&REGIONS[1..], BLIT].concat()),
    ] {
        for form in FORMS {
            cases.extend(rows.iter().map(|&row| case(command, region, form, row)));
        }
    }
    cases
}

fn case(command: Command, region: &str, form: Form, (rules, twin, wrong): Row) -> Case {
    let image = if command == Command::CopyBufferToImage { "dstImage" } else { "srcImage" };
    let rule = rules.split('|').cycle().nth(form as usize).unwrap().trim_matches('+').replace('*', image);
    let rule = match (rule.split_once('-').unwrap(), form) {
        (("Part", rest), _) => format!("VkImageSubresourceLayers-{rest}"),
        (("Region", rest), Form::Original) => format!("{region}-{rest}"),
        (("Region", rest), Form::Second) => format!("{region}2-{rest}"),
        (_, Form::Original) => format!("vkCmd{command:?}-{rule}"),
        (_, Form::Second) => format!("Vk{command:?}Info2-{rule}"),
    };
    let case = Case::new(&rule, move |gpu, is_wrong| {
        let mut scene = Scene::new(command);
        twin(&mut scene);
        if is_wrong {
            wrong(&mut scene);
        }
        scene.run(gpu, form);
    });
    match rules.as_bytes() {
        [b'+', ..] => case.at(Level::Lenient),
        [.., b'+'] => case.lifted(),
        _ => case,
    }
}
