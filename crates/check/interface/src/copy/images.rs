//! `vkCmdCopyImage` and `vkCmdResolveImage`.

use super::place::Side;
use super::{Aspects, Features, Form, Image, Place, Rules};
use crate::Finding;

/// A `VkImageCopy` or a `VkImageResolve`.
#[derive(Clone, Copy, Debug)]
pub struct ImageCopy {
    pub source: Place,
    pub destination: Place,
    /// In the source's texels.
    pub extent: [u32; 3],
}

impl ImageCopy {
    /// Between a 2D and a 3D image, the depth counts the 2D one's layers.
    fn extent_in(&self, image: &Image, other: &Image) -> [u32; 3] {
        let [width, height, depth] = self.extent;
        [width, height, if image.dimensions == 2 && other.dimensions == 3 { 1 } else { depth }]
    }

    /// The texels that are written: a block for each block that is read.
    pub fn destination_extent(&self, source: &Image, destination: &Image) -> [u32; 3] {
        let extent = self.extent_in(destination, source);
        if source.format.block_extent == destination.format.block_extent {
            return extent;
        }
        let (blocks, limit) = (source.format.blocks(extent), destination.mip_extent(self.destination.mip));
        std::array::from_fn(|axis| {
            let block = destination.format.block_extent[axis];
            let whole = blocks[axis].saturating_mul(block);
            // The last block may hang over the image's edge.
            let room = u32::try_from(i64::from(limit[axis]) - self.destination.offset[axis]).unwrap_or(0);
            if room < whole && whole - room < block { room } else { whole }
        })
    }
}

const COPY_SOURCE: Side = Side {
    role: "source",
    aspects: "aspectMask-00142",
    mip: "srcSubresource-07967",
    layers: "srcSubresource-07968",
    volume_layers: Some("srcImage-04443"),
    bounds: ["srcOffset-00144", "srcOffset-00145", "srcOffset-00147"],
    one_row: "srcImage-00146",
    one_slice: ["srcImage-01785", "srcImage-01787"],
    whole_block_offset: Some(["pRegions-07278", "pRegions-07279", "pRegions-07280"]),
    whole_block_extent: Some(["srcImage-01728", "srcImage-01729", "srcImage-01730"]),
};

const COPY_DESTINATION: Side = Side {
    role: "destination",
    aspects: "aspectMask-00143",
    mip: "dstSubresource-07967",
    layers: "dstSubresource-07968",
    volume_layers: Some("dstImage-04444"),
    bounds: ["dstOffset-00150", "dstOffset-00151", "dstOffset-00153"],
    one_row: "dstImage-00152",
    one_slice: ["dstImage-01786", "dstImage-01788"],
    whole_block_offset: Some(["pRegions-07281", "pRegions-07282", "pRegions-07283"]),
    whole_block_extent: None,
};

const RESOLVE_SOURCE: Side = Side {
    role: "source",
    aspects: "srcSubresource-11800",
    mip: "srcSubresource-01709",
    layers: "srcSubresource-01711",
    volume_layers: None,
    bounds: ["srcOffset-00269", "srcOffset-00270", "srcOffset-00272"],
    one_row: "srcImage-00271",
    one_slice: ["srcImage-00273"; 2],
    whole_block_offset: None,
    whole_block_extent: None,
};

const RESOLVE_DESTINATION: Side = Side {
    role: "destination",
    aspects: "dstSubresource-11801",
    mip: "dstSubresource-01710",
    layers: "dstSubresource-01712",
    volume_layers: Some("srcImage-04447"),
    bounds: ["dstOffset-00274", "dstOffset-00275", "dstOffset-00277"],
    one_row: "dstImage-00276",
    one_slice: ["dstImage-00278"; 2],
    whole_block_offset: None,
    whole_block_extent: None,
};

pub fn check_image_copy(
    source: &Image,
    destination: &Image,
    regions: &[ImageCopy],
    form: Form,
    features: Features,
) -> Vec<Finding> {
    let mut rules = Rules::new("CopyImage", "VkImageCopy", form, regions.len());
    rules.usage((source.usage, "aspect-06662"), (destination.usage, "aspect-06663"));
    check_likeness(&mut rules, source, destination, features);
    rules.each_region(regions, |rules, region| {
        rules.extent_is_not_empty(region.extent, ["extent-06668", "extent-06669", "extent-06670"]);
        check_depth_and_layers(rules, source, destination, region);
        let (read, written) = (region.source.aspects, region.destination.aspects);
        let unlike = || format!("the source's aspect is {read}, but the destination's is {written}");
        if !features.maintenance8 {
            rules.command(read == written, "srcImage-01551", unlike);
        } else if read.intersects(Aspects::DEPTH_STENCIL) && written.intersects(Aspects::DEPTH_STENCIL) {
            rules.command(read == written, "pRegions-12201", unlike);
        }
        // Between 2D images a wrong depth has a rule of its own, above.
        let are_flat = (source.dimensions, destination.dimensions) == (2, 2);
        let flattened = |[width, height, depth]: [u32; 3]| [width, height, if are_flat { 1 } else { depth }];
        COPY_SOURCE.check(rules, source, &region.source, flattened(region.extent_in(source, destination)));
        let extent = flattened(region.destination_extent(source, destination));
        COPY_DESTINATION.check(rules, destination, &region.destination, extent);
    });
    if source.handle == destination.handle {
        rules.no_overlap(regions, "pRegions-00124", |reader, writer| {
            reader.source.overlaps(reader.extent, &writer.destination, writer.extent)
        });
    }
    rules.findings
}

fn check_likeness(rules: &mut Rules, source: &Image, destination: &Image, features: Features) {
    let (from, to) = (source.format, destination.format);
    let are_colors = from.aspects == Aspects::COLOR && to.aspects == Aspects::COLOR;
    let unlike = |why: &str| format!("the source is {} and the destination {}, but {why}", from.name, to.name);
    if are_colors {
        rules.command(from.block_bytes == to.block_bytes, "srcImage-01548", || {
            unlike(&format!("their blocks have {} and {} bytes", from.block_bytes, to.block_bytes))
        });
    } else if from.aspects != Aspects::COLOR && to.aspects != Aspects::COLOR {
        rules.command(from == to, "srcImage-01548", || unlike("depth and stencil are copied only within one format"));
    }
    if from.is_compressed() && to.is_compressed() {
        rules.command(from.block_extent == to.block_extent, "srcImage-09247", || {
            unlike("their blocks differ in extent")
        });
    }
    rules.command(source.samples == destination.samples, "srcImage-00136", || {
        format!("the source's sample count is {}, but the destination's is {}", source.samples, destination.samples)
    });
    let (from, to) = (source.dimensions, destination.dimensions);
    rules.command(from == to || from.min(to) == 2 || features.maintenance5, "srcImage-07743", || {
        format!("the source is {from}D, but the destination is {to}D")
    });
}

fn check_depth_and_layers(rules: &mut Rules, source: &Image, destination: &Image, region: &ImageCopy) {
    let (depth, read, written) = (region.extent[2], region.source.layer_count, region.destination.layer_count);
    let slices = |role: &str, layers: u32| format!("the depth is {depth}, but the {role}'s layer count is {layers}");
    match (source.dimensions, destination.dimensions) {
        (2, 3) => _ = rules.command(depth == read, "srcImage-01791", || slices("source", read)),
        (3, 2) => _ = rules.command(depth == written, "dstImage-01792", || slices("destination", written)),
        (2, 2) => {
            rules.command(depth == 1, "srcImage-01790", || format!("the depth is {depth}, but both images are 2D"));
        }
        _ => {}
    }
    if source.dimensions == destination.dimensions {
        rules.command(read == written, "srcImage-08793", || unlike_layers(region));
    }
}

fn unlike_layers(region: &ImageCopy) -> String {
    let (read, written) = (region.source.layer_count, region.destination.layer_count);
    format!("the source's layer count is {read}, but the destination's is {written}")
}

pub fn check_resolve(
    source: &Image,
    destination: &Image,
    regions: &[ImageCopy],
    form: Form,
    features: Features,
) -> Vec<Finding> {
    let mut rules = Rules::new("ResolveImage", "VkImageResolve", form, regions.len());
    rules.usage((source.usage, "srcImage-06762"), (destination.usage, "dstImage-06764"));
    rules.command(source.samples > 1, "srcImage-00257", || "the source is not multisampled".into());
    rules.command(destination.samples == 1, "dstImage-00259", || "the destination is multisampled".into());
    rules.command(source.format == destination.format, "srcImage-01386", || {
        format!("the source is {}, but the destination is {}", source.format.name, destination.format.name)
    });
    rules.each_region(regions, |rules, region| {
        let are_colors = [region.source, region.destination].iter().all(|place| place.aspects == Aspects::COLOR);
        let rule = if form == Form::Original { "aspectMask-10981" } else { "maintenance10-10994" };
        let takes_any = form == Form::Second && features.maintenance10;
        rules.structure(are_colors || takes_any, rule, || "only color can be resolved".into());
        let have_like_layers = region.source.layer_count == region.destination.layer_count;
        rules.structure(have_like_layers, "layerCount-08803", || unlike_layers(region));
        RESOLVE_SOURCE.check(rules, source, &region.source, region.extent);
        RESOLVE_DESTINATION.check(rules, destination, &region.destination, region.extent);
    });
    rules.findings
}
