//! The commands that copy, resolve and blit.

use std::sync::Arc;

use ash::vk;
use scoria_interface::Finding;
use scoria_interface::copy::{self, BufferCopy, BufferImageCopy, Direction, Form, ImageCopy, Place};
use scoria_interface::sync::{CopyRole, ImageLayout};

use super::recording::Effects;
use super::regions::Region;
use crate::call::{self, Call};
use crate::raw;
use crate::report::Object;
use crate::resources::Image;

/// A command's `regionCount` and `pRegions`.
type Regions<R> = (u32, *const R);

/// An image, with the layout that the command says it is in.
type InLayout = (vk::Image, vk::ImageLayout);

/// What differs among the commands from one image to another.
struct BetweenImages {
    roles: [CopyRole; 2],
    rules: fn(&copy::Image, &copy::Image, &[ImageCopy], Form, copy::Features) -> Vec<Finding>,
}

const COPY: BetweenImages = BetweenImages { roles: CopyRole::COPY, rules: copy::check_image_copy };
const RESOLVE: BetweenImages = BetweenImages { roles: CopyRole::RESOLVE, rules: copy::check_resolve };
const BLIT: BetweenImages = BetweenImages { roles: CopyRole::BLIT, rules: |_, _, _, _, _| Vec::new() };

/// A command that is being checked, with the objects that its reports name.
struct Checker<'a, 'call> {
    call: &'a mut Call<'call>,
    commands: vk::CommandBuffer,
    resources: [Object; 2],
    form: Form,
}

impl Checker<'_, '_> {
    fn report(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.call.report("", &[Object::of(self.commands), self.resources[0], self.resources[1]], findings);
    }

    /// None if there is nothing to check further.
    unsafe fn regions<T, R: Region<T>>(&mut self, (count, first): Regions<R>) -> Option<Vec<T>> {
        if first.is_null() && count != 0 {
            let command = self.call.command.trim_start_matches("vkCmd").trim_end_matches('2');
            self.report(copy::null_regions(command, R::FORM));
            return None;
        }
        // SAFETY: the caller's.
        unsafe {
            raw::slice(first, count).iter().map(|region| (!region.is_rotated()).then(|| region.plain())).collect()
        }
    }

    fn claim(
        &mut self,
        effects: &mut Effects,
        role: CopyRole,
        (image, layout): (&Arc<Image>, vk::ImageLayout),
        places: impl Iterator<Item = Place>,
    ) {
        let layout = ImageLayout(layout.as_raw());
        self.report(role.check(self.form, layout));
        places
            .for_each(|place| effects.of(image).claim(&image.described, &place.into(), role.claim(self.form, layout)));
    }
}

fn count_remaining_layers(place: &mut Place, image: &Image) {
    if place.layer_count == vk::REMAINING_ARRAY_LAYERS {
        place.layer_count = image.described.layers.saturating_sub(place.first_layer).max(1);
    }
}

unsafe fn between_buffers<R: Region<BufferCopy>>(
    call: &mut Call<'_>,
    commands: vk::CommandBuffer,
    handles: [vk::Buffer; 2],
    regions: Regions<R>,
) {
    let buffers = handles.map(|buffer| call.device.objects.buffers.get(buffer));
    let mut copy = Checker { call, commands, resources: handles.map(Object::of), form: R::FORM };
    // SAFETY: the caller's.
    if let (Some(regions), [Some(source), Some(destination)]) = (unsafe { copy.regions(regions) }, buffers) {
        copy.report(copy::check_buffer_copy(&source, &destination, &regions, R::FORM));
    }
}

unsafe fn between_images<R: Region<ImageCopy>>(
    call: &mut Call<'_>,
    commands: vk::CommandBuffer,
    kind: &BetweenImages,
    sides: [InLayout; 2],
    regions: Regions<R>,
) {
    let (images, features) =
        (sides.map(|(image, _)| call.device.objects.images.get(image)), call.device.abilities.copies);
    let mut copy = Checker { call, commands, resources: sides.map(|(image, _)| Object::of(image)), form: R::FORM };
    // SAFETY: the caller's.
    let (Some(mut regions), [Some(source), Some(destination)]) = (unsafe { copy.regions(regions) }, images) else {
        return;
    };
    for region in &mut regions {
        count_remaining_layers(&mut region.source, &source);
        count_remaining_layers(&mut region.destination, &destination);
    }
    copy.report((kind.rules)(&source.described, &destination.described, &regions, R::FORM, features));
    let mut effects = Effects::default();
    copy.claim(&mut effects, kind.roles[0], (&source, sides[0].1), regions.iter().map(|region| region.source));
    copy.claim(
        &mut effects,
        kind.roles[1],
        (&destination, sides[1].1),
        regions.iter().map(|region| region.destination),
    );
    effects.record(copy.call, commands);
}

unsafe fn between_buffer_and_image<R: Region<BufferImageCopy>>(
    call: &mut Call<'_>,
    commands: vk::CommandBuffer,
    direction: Direction,
    (buffer, (image, layout)): (vk::Buffer, InLayout),
    regions: Regions<R>,
) {
    let known = call.device.objects.buffers.get(buffer).zip(call.device.objects.images.get(image));
    let mut copy = Checker { call, commands, resources: [Object::of(buffer), Object::of(image)], form: R::FORM };
    // SAFETY: the caller's.
    let (Some(mut regions), Some((buffer, image))) = (unsafe { copy.regions(regions) }, known) else { return };
    regions.iter_mut().for_each(|region| count_remaining_layers(&mut region.place, &image));
    copy.report(copy::check_buffer_image_copy(direction, &buffer, &image.described, &regions, R::FORM));
    let role = if direction == Direction::ToImage { CopyRole::FROM_BUFFER } else { CopyRole::TO_BUFFER };
    let mut effects = Effects::default();
    copy.claim(&mut effects, role, (&image, layout), regions.iter().map(|region| region.place));
    effects.record(copy.call, commands);
}

/// Declares the hook of a command that is recorded. `$check` runs with `$call`, and the next layer gets the arguments.
macro_rules! hook {
    (
        $command:expr => $table:ident.$next:ident,
        fn $name:ident($call:ident, $commands:ident, $($argument:ident: $ty:ty),*) $check:block
    ) => {
        pub(crate) unsafe extern "system" fn $name($commands: vk::CommandBuffer, $($argument: $ty),*) {
            // SAFETY: the application's arguments.
            unsafe {
                call::check($commands, $command, |$call| $check, |next| (next.$table.$next)($commands, $($argument),*));
            }
        }
    };
}

hook! {
    "vkCmdCopyBuffer" => v1_0.cmd_copy_buffer,
    fn copy_buffer(call, commands, from: vk::Buffer, to: vk::Buffer, count: u32, regions: *const vk::BufferCopy) {
        between_buffers(call, commands, [from, to], (count, regions));
    }
}

hook! {
    "vkCmdCopyBuffer2" => v1_3.cmd_copy_buffer2,
    fn copy_buffer2(call, commands, info: *const vk::CopyBufferInfo2<'_>) {
        let info = &*info;
        between_buffers(call, commands, [info.src_buffer, info.dst_buffer], (info.region_count, info.p_regions));
    }
}

hook! {
    "vkCmdCopyBufferToImage" => v1_0.cmd_copy_buffer_to_image,
    fn copy_buffer_to_image(
        call, commands, buffer: vk::Buffer, image: vk::Image, layout: vk::ImageLayout,
        count: u32, regions: *const vk::BufferImageCopy
    ) {
        between_buffer_and_image(call, commands, Direction::ToImage, (buffer, (image, layout)), (count, regions));
    }
}

hook! {
    "vkCmdCopyBufferToImage2" => v1_3.cmd_copy_buffer_to_image2,
    fn copy_buffer_to_image2(call, commands, info: *const vk::CopyBufferToImageInfo2<'_>) {
        let info = &*info;
        let resources = (info.src_buffer, (info.dst_image, info.dst_image_layout));
        between_buffer_and_image(call, commands, Direction::ToImage, resources, (info.region_count, info.p_regions));
    }
}

hook! {
    "vkCmdCopyImageToBuffer" => v1_0.cmd_copy_image_to_buffer,
    fn copy_image_to_buffer(
        call, commands, image: vk::Image, layout: vk::ImageLayout, buffer: vk::Buffer,
        count: u32, regions: *const vk::BufferImageCopy
    ) {
        between_buffer_and_image(call, commands, Direction::ToBuffer, (buffer, (image, layout)), (count, regions));
    }
}

hook! {
    "vkCmdCopyImageToBuffer2" => v1_3.cmd_copy_image_to_buffer2,
    fn copy_image_to_buffer2(call, commands, info: *const vk::CopyImageToBufferInfo2<'_>) {
        let info = &*info;
        let resources = (info.dst_buffer, (info.src_image, info.src_image_layout));
        between_buffer_and_image(call, commands, Direction::ToBuffer, resources, (info.region_count, info.p_regions));
    }
}

/// Declares the hooks of both forms of a command from one image to another.
macro_rules! hooks_between_images {
    (
        $kind:ident, $command:literal,
        $name:ident => $next:ident($region:ty $(, $extra:ident: $extra_ty:ty)?),
        $name2:ident => $next2:ident($info:ident)
    ) => {
        hook! {
            $command => v1_0.$next,
            fn $name(
                call, commands, from: vk::Image, from_layout: vk::ImageLayout, to: vk::Image,
                to_layout: vk::ImageLayout, count: u32, regions: *const $region $(, $extra: $extra_ty)?
            ) {
                between_images(call, commands, &$kind, [(from, from_layout), (to, to_layout)], (count, regions));
            }
        }

        hook! {
            concat!($command, "2") => v1_3.$next2,
            fn $name2(call, commands, info: *const vk::$info<'_>) {
                let info = &*info;
                let sides = [(info.src_image, info.src_image_layout), (info.dst_image, info.dst_image_layout)];
                between_images(call, commands, &$kind, sides, (info.region_count, info.p_regions));
            }
        }
    };
}

hooks_between_images! {
    COPY, "vkCmdCopyImage",
    copy_image => cmd_copy_image(vk::ImageCopy),
    copy_image2 => cmd_copy_image2(CopyImageInfo2)
}

hooks_between_images! {
    RESOLVE, "vkCmdResolveImage",
    resolve_image => cmd_resolve_image(vk::ImageResolve),
    resolve_image2 => cmd_resolve_image2(ResolveImageInfo2)
}

hooks_between_images! {
    BLIT, "vkCmdBlitImage",
    blit_image => cmd_blit_image(vk::ImageBlit, filter: vk::Filter),
    blit_image2 => cmd_blit_image2(BlitImageInfo2)
}
