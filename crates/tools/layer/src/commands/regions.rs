//! The regions of the copy commands, in either form, as the rules take them.

use ash::vk;
use scoria_interface::copy::{Aspects, BufferCopy, BufferImageCopy, Form, ImageCopy, Place};

use crate::raw;

/// A region as Vulkan gives it, of which `T` is the plain form.
pub(super) trait Region<T> {
    const FORM: Form;

    fn plain(&self) -> T;

    /// Whether the region is turned on its way, which changes its rules.
    unsafe fn is_rotated(&self) -> bool {
        false
    }
}

/// Implements [`Region`] for the two forms of a structure, which have the same members.
macro_rules! region {
    ($original:ident, $second:ident => $plain:ty, |$region:ident| $convert:expr) => {
        impl Region<$plain> for vk::$original {
            const FORM: Form = Form::Original;

            fn plain(&self) -> $plain {
                let $region = self;
                $convert
            }
        }

        impl Region<$plain> for vk::$second<'_> {
            const FORM: Form = Form::Second;

            fn plain(&self) -> $plain {
                let $region = self;
                $convert
            }

            unsafe fn is_rotated(&self) -> bool {
                // SAFETY: the caller's.
                unsafe { raw::find::<vk::CopyCommandTransformInfoQCOM<'_>>(self.p_next) }.is_some()
            }
        }
    };
}

region!(BufferCopy, BufferCopy2 => BufferCopy, |region| BufferCopy {
    source_offset: region.src_offset,
    destination_offset: region.dst_offset,
    size: region.size,
});

region!(BufferImageCopy, BufferImageCopy2 => BufferImageCopy, |region| BufferImageCopy {
    buffer_offset: region.buffer_offset,
    row_length: region.buffer_row_length,
    image_height: region.buffer_image_height,
    place: place(region.image_subresource, region.image_offset),
    extent: extent(region.image_extent),
});

region!(ImageCopy, ImageCopy2 => ImageCopy, |region| ImageCopy {
    source: place(region.src_subresource, region.src_offset),
    destination: place(region.dst_subresource, region.dst_offset),
    extent: extent(region.extent),
});

region!(ImageResolve, ImageResolve2 => ImageCopy, |region| ImageCopy {
    source: place(region.src_subresource, region.src_offset),
    destination: place(region.dst_subresource, region.dst_offset),
    extent: extent(region.extent),
});

// Only a blit's subresources are checked.
region!(ImageBlit, ImageBlit2 => ImageCopy, |region| ImageCopy {
    source: place(region.src_subresource, vk::Offset3D::default()),
    destination: place(region.dst_subresource, vk::Offset3D::default()),
    extent: [0; 3],
});

fn place(layers: vk::ImageSubresourceLayers, offset: vk::Offset3D) -> Place {
    Place {
        aspects: Aspects(layers.aspect_mask.as_raw()),
        mip: layers.mip_level,
        first_layer: layers.base_array_layer,
        layer_count: layers.layer_count,
        offset: [offset.x, offset.y, offset.z].map(i64::from),
    }
}

fn extent(extent: vk::Extent3D) -> [u32; 3] {
    [extent.width, extent.height, extent.depth]
}
