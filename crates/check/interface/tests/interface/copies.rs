//! Each copy rule, broken by one change to a copy that is valid.

use scoria_interface::Finding;
use scoria_interface::copy::*;

const RGBA: Format = Format { name: "RGBA8", aspects: Aspects::COLOR, block_bytes: 4, block_extent: [1; 3] };
const BC1: Format = Format { name: "BC1", block_bytes: 8, block_extent: [4, 4, 1], ..RGBA };
const DEPTH: Format = Format { name: "D32S8", aspects: Aspects::DEPTH_STENCIL, ..RGBA };
const NO_USAGE: Usage = Usage { is_source: false, is_destination: false };

const BUFFER: Buffer = Buffer { handle: 1, size: 256, usage: Usage::BOTH };
const IMAGE: Image = Image {
    handle: 1,
    dimensions: 2,
    format: RGBA,
    extent: [8, 8, 1],
    mips: 2,
    layers: 2,
    samples: 1,
    usage: Usage::BOTH,
};
const VOLUME: Image = Image { handle: 3, dimensions: 3, extent: [8; 3], layers: 1, ..IMAGE };
const PLACE: Place = Place { aspects: Aspects::COLOR, mip: 0, first_layer: 0, layer_count: 1, offset: [0; 3] };

/// A change, and the ends of the VUIDs that it must break, in order.
type Case<T> = (fn(&mut T), &'static str);

#[track_caller]
fn check_cases<T: Copy>(valid: T, check: impl Fn(T) -> Vec<Finding>, cases: &[Case<T>]) {
    assert_eq!(check(valid), []);
    for (change, expected) in cases {
        let mut changed = valid;
        change(&mut changed);
        let vuids: Vec<String> = check(changed).into_iter().filter_map(|finding| finding.vuid).collect();
        let ends: Vec<&str> = vuids.iter().map(|vuid| vuid.splitn(3, '-').last().unwrap()).collect();
        assert_eq!(ends.join(" "), *expected);
    }
}

#[derive(Clone, Copy)]
struct Copying<S, D, R> {
    from: S,
    to: D,
    region: R,
}

#[test]
fn between_buffers() {
    let region = BufferCopy { source_offset: 0, destination_offset: 64, size: 64 };
    check_cases(
        Copying { from: BUFFER, to: BUFFER, region },
        |copy| check_buffer_copy(&copy.from, &copy.to, &[copy.region], Form::Original),
        &[
            (|copy| copy.from.usage = NO_USAGE, "srcBuffer-00118"),
            (|copy| copy.to.usage = NO_USAGE, "dstBuffer-00120"),
            (|copy| copy.region.size = 0, "size-01988"),
            (|copy| copy.region.size = 65, "pRegions-00117"),
            (|copy| copy.region.size = u64::MAX, "size-00115 size-00116 pRegions-00117"),
            (|copy| copy.region.source_offset = 256, "srcOffset-00113"),
            (|copy| copy.region.destination_offset = u64::MAX, "dstOffset-00114"),
            (|copy| copy.region.destination_offset = 192, ""),
        ],
    );
}

const IMAGE_COPY: Copying<Image, Image, ImageCopy> = Copying {
    from: IMAGE,
    to: Image { handle: 2, ..IMAGE },
    region: ImageCopy { source: PLACE, destination: PLACE, extent: [4, 4, 1] },
};

#[test]
fn between_images() {
    check_cases(
        IMAGE_COPY,
        |copy| check_image_copy(&copy.from, &copy.to, &[copy.region], Form::Original, Features::default()),
        &[
            (|copy| (copy.from.usage, copy.to.usage) = (NO_USAGE, NO_USAGE), "aspect-06662 aspect-06663"),
            (|copy| copy.region.extent = [0; 3], "extent-06668 extent-06669 extent-06670 srcImage-01790"),
            (|copy| copy.region.source.aspects = Aspects(0), "srcImage-01551 aspectMask-requiredbitmask"),
            (|copy| copy.region.source.aspects = Aspects(3), "srcImage-01551 aspectMask-00167 aspectMask-00142"),
            (|copy| copy.region.destination.aspects = Aspects::DEPTH, "srcImage-01551 aspectMask-00143"),
            (|copy| copy.region.source.mip = 2, "srcSubresource-07967"),
            (|copy| copy.region.destination.first_layer = u32::MAX, "dstSubresource-07968"),
            (|copy| copy.region.source.layer_count = 0, "srcImage-08793 layerCount-01700"),
            (|copy| copy.region.source.offset = [-1, 5, 1], "srcOffset-00144 srcOffset-00145 srcImage-01787"),
            (|copy| copy.region.destination.offset = [5, -1, 1], "dstOffset-00150 dstOffset-00151 dstImage-01788"),
            (|copy| copy.to.samples = 4, "srcImage-00136"),
            (|copy| copy.to.format.block_bytes = 2, "srcImage-01548"),
            (|copy| copy.to.dimensions = 1, "srcImage-07743 dstImage-00152"),
            (|copy| copy.to.handle = 1, "pRegions-00124"),
            (|copy| (copy.to.handle, copy.region.destination.offset) = (1, [4, 0, 0]), ""),
            (|copy| (copy.to, copy.region.extent[2]) = (VOLUME, 2), "srcImage-01791"),
            (|copy| (copy.from, copy.region.extent[2]) = (VOLUME, 2), "dstImage-01792"),
            (|copy| (copy.from, copy.region.source.offset[2]) = (VOLUME, 8), "srcOffset-00147"),
            (
                |copy| (copy.to, copy.region.destination.first_layer) = (VOLUME, 1),
                "dstImage-04444 dstSubresource-07968",
            ),
            (|copy| (copy.from.format, copy.to.format, copy.region.extent[0]) = (BC1, BC1, 3), "srcImage-01728"),
            (|copy| (copy.from.format, copy.to.format, copy.region.source.offset[1]) = (BC1, BC1, 2), "pRegions-07279"),
            (|copy| (copy.from.format.block_bytes, copy.to.format) = (8, BC1), "dstOffset-00150 dstOffset-00151"),
            (|copy| (copy.from.format.block_bytes, copy.to.format, copy.region.extent) = (8, BC1, [2, 2, 1]), ""),
            (
                |copy| {
                    (copy.from.format, copy.to.format) = (DEPTH, DEPTH);
                    (copy.region.source.aspects, copy.region.destination.aspects) = (Aspects::DEPTH, Aspects::STENCIL);
                },
                "srcImage-01551",
            ),
        ],
    );
}

#[test]
fn resolving() {
    check_cases(
        Copying { from: Image { samples: 4, ..IMAGE }, ..IMAGE_COPY },
        |copy| check_resolve(&copy.from, &copy.to, &[copy.region], Form::Original, Features::default()),
        &[
            (|copy| (copy.from.samples, copy.to.samples) = (1, 2), "srcImage-00257 dstImage-00259"),
            (|copy| copy.to.format.name = "BGRA8", "srcImage-01386"),
            (|copy| copy.region.source.layer_count = 2, "layerCount-08803"),
            (|copy| copy.region.extent[0] = 9, "srcOffset-00269 dstOffset-00274"),
            (|copy| copy.region.source.aspects = Aspects::DEPTH, "aspectMask-10981 srcSubresource-11800"),
        ],
    );
}

#[test]
fn between_a_buffer_and_an_image() {
    let region = BufferImageCopy { buffer_offset: 0, row_length: 0, image_height: 0, place: PLACE, extent: [8, 8, 1] };
    check_cases(
        Copying { from: BUFFER, to: IMAGE, region },
        |copy| check_buffer_image_copy(Direction::ToImage, &copy.from, &copy.to, &[copy.region], Form::Original),
        &[
            (|copy| (copy.from.usage, copy.to.usage) = (NO_USAGE, NO_USAGE), "srcBuffer-00174 dstImage-00177"),
            (|copy| copy.to.samples = 2, "dstImage-07973"),
            (|copy| copy.region.extent[2] = 0, "imageExtent-06661 dstImage-07980"),
            (|copy| copy.region.buffer_offset = 2, "dstImage-07975 pRegions-00171"),
            (|copy| copy.region.place.layer_count = 2, "pRegions-00171"),
            (|copy| copy.region.place.mip = 1, "imageSubresource-07971 imageSubresource-07972"),
            (
                |copy| (copy.region.row_length, copy.region.image_height) = (7, 7),
                "bufferRowLength-09101 bufferImageHeight-09102",
            ),
            (|copy| copy.region.row_length = u32::MAX, "bufferRowLength-09108 pRegions-00171"),
            // The last row needs no padding.
            (|copy| (copy.region.row_length, copy.region.extent[1]) = (56, 2), ""),
            (|copy| (copy.to.format, copy.region.row_length) = (BC1, 9), "bufferRowLength-09106"),
            (|copy| (copy.to.format, copy.region.extent[1]) = (BC1, 6), "dstImage-00208"),
            (|copy| (copy.to.format, copy.region.place.aspects) = (DEPTH, Aspects::DEPTH_STENCIL), "aspectMask-09103"),
            (
                |copy| {
                    (copy.to.format, copy.region.place.aspects, copy.region.buffer_offset) =
                        (DEPTH, Aspects::STENCIL, 2)
                },
                "dstImage-07978",
            ),
        ],
    );
}

#[test]
fn each_form_has_its_own_vuids_and_regions_are_numbered() {
    let Copying { from, to, region } = IMAGE_COPY;
    let regions = [region, ImageCopy { extent: [4, 4, 0], ..region }];
    let lines = |regions: &[ImageCopy], form| {
        check_image_copy(&from, &to, regions, form, Features::default())
            .iter()
            .map(Finding::to_string)
            .collect::<Vec<_>>()
    };
    assert_eq!(lines(&[], Form::Original), ["there are no regions [VUID-vkCmdCopyImage-regionCount-arraylength]"]);
    assert_eq!(
        lines(&regions, Form::Second),
        [
            "region 1: the depth of the region is 0 [VUID-VkImageCopy2-extent-06670]",
            "region 1: the depth is 0, but both images are 2D [VUID-VkCopyImageInfo2-srcImage-01790]",
        ]
    );
}
