//! The rules of Vulkan's copy and resolve commands: plain data in, findings out.
//!
//! They cover what a command's arguments decide, as Vulkan 1.1 to 1.4 have it, for formats of one plane. The rules of
//! image layouts are in [`crate::sync`].

mod buffer_image;
mod buffers;
mod images;
mod place;

use std::fmt;

pub use self::buffer_image::{BufferImageCopy, Direction, check_buffer_image_copy};
pub use self::buffers::{BufferCopy, check_buffer_copy};
pub use self::images::{ImageCopy, check_image_copy, check_resolve};
pub use self::place::Place;
use crate::Finding;

/// Which of a command's two forms was called, since each has VUIDs of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// As in `vkCmdCopyImage`.
    Original,
    /// As in `vkCmdCopyImage2`.
    Second,
}

/// The features that allow more copies between images.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// Between images of any two types.
    pub maintenance5: bool,
    /// Between color and depth or stencil.
    pub maintenance8: bool,
    /// Resolving depth and stencil.
    pub maintenance10: bool,
}

/// `VkImageAspectFlags`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Aspects(pub u32);

impl Aspects {
    pub const COLOR: Self = Self(1);
    pub const DEPTH: Self = Self(2);
    pub const STENCIL: Self = Self(4);
    pub const DEPTH_STENCIL: Self = Self(6);

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl fmt::Display for Aspects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::COLOR => f.write_str("color"),
            Self::DEPTH => f.write_str("depth"),
            Self::STENCIL => f.write_str("stencil"),
            Self::DEPTH_STENCIL => f.write_str("depth and stencil"),
            Self(bits) => write!(f, "{bits:#x}"),
        }
    }
}

/// What copies need to know of a `VkFormat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub name: &'static str,
    pub aspects: Aspects,
    /// The bytes of a block in a buffer. For a format with depth, those of the depth alone.
    pub block_bytes: u32,
    /// The texels of a block along each axis.
    pub block_extent: [u32; 3],
}

impl Format {
    /// The bytes in a buffer of a block of one aspect.
    pub fn bytes_of(&self, aspect: Aspects) -> u32 {
        if aspect == Aspects::STENCIL { 1 } else { self.block_bytes }
    }

    pub fn is_compressed(&self) -> bool {
        self.block_extent != [1; 3]
    }

    /// How many blocks cover `extent` along each axis.
    pub fn blocks(&self, extent: [u32; 3]) -> [u32; 3] {
        std::array::from_fn(|axis| extent[axis].div_ceil(self.block_extent[axis]))
    }
}

/// Which of the two transfer usages a resource has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    pub is_source: bool,
    pub is_destination: bool,
}

impl Usage {
    pub const BOTH: Self = Self { is_source: true, is_destination: true };
}

#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    /// Equal only for the same buffer.
    pub handle: u64,
    pub size: u64,
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug)]
pub struct Image {
    /// Equal only for the same image.
    pub handle: u64,
    /// 1, 2 or 3.
    pub dimensions: u32,
    pub format: Format,
    pub extent: [u32; 3],
    pub mips: u32,
    pub layers: u32,
    pub samples: u32,
    pub usage: Usage,
}

impl Image {
    pub fn mip_extent(&self, mip: u32) -> [u32; 3] {
        self.extent.map(|side| side.checked_shr(mip).unwrap_or(0).max(1))
    }
}

/// The fault of a command whose `pRegions` is null, though it counts some. `command` is its name after `vkCmd`.
pub fn null_regions(command: &'static str, form: Form) -> Vec<Finding> {
    let mut rules = Rules::new(command, "", form, 1);
    rules.command(false, "pRegions-parameter", || "pRegions is null".into());
    rules.findings
}

const SIDES: [&str; 3] = ["width", "height", "depth"];

/// Gathers the findings of one command. A message is worded only when its rule is broken.
struct Rules {
    /// The command's name after `vkCmd`.
    command: &'static str,
    /// The name of its regions' structure.
    structure: &'static str,
    form: Form,
    /// The region under test, where there are several.
    region: Option<usize>,
    findings: Vec<Finding>,
}

impl Rules {
    fn new(command: &'static str, structure: &'static str, form: Form, region_count: usize) -> Self {
        let mut rules = Self { command, structure, form, region: None, findings: Vec::new() };
        rules.command(region_count > 0, "regionCount-arraylength", || "there are no regions".into());
        rules
    }

    /// A rule of the command. Like the two below, it returns whether the rule holds.
    fn command(&mut self, holds: bool, rule: &str, fault: impl FnOnce() -> String) -> bool {
        if !holds {
            let owner = match self.form {
                Form::Original => format!("vkCmd{}", self.command),
                Form::Second => format!("Vk{}Info2", self.command),
            };
            self.named(false, &owner, rule, fault);
        }
        holds
    }

    /// A rule of the region's structure.
    fn structure(&mut self, holds: bool, rule: &str, fault: impl FnOnce() -> String) -> bool {
        if !holds {
            let suffix = if self.form == Form::Second { "2" } else { "" };
            self.named(false, &format!("{}{suffix}", self.structure), rule, fault);
        }
        holds
    }

    fn named(&mut self, holds: bool, owner: &str, rule: &str, fault: impl FnOnce() -> String) -> bool {
        if !holds {
            let region = self.region.map_or(String::new(), |index| format!("region {index}: "));
            self.findings.push(Finding::error(region + &fault()).breaking(format!("VUID-{owner}-{rule}")));
        }
        holds
    }

    fn each_region<R>(&mut self, regions: &[R], mut check: impl FnMut(&mut Self, &R)) {
        for (index, region) in regions.iter().enumerate() {
            self.region = (regions.len() > 1).then_some(index);
            check(self, region);
        }
        self.region = None;
    }

    fn usage(&mut self, source: (Usage, &str), destination: (Usage, &str)) {
        self.command(source.0.is_source, source.1, || "the source lacks the usage TRANSFER_SRC".into());
        self.command(destination.0.is_destination, destination.1, || {
            "the destination lacks the usage TRANSFER_DST".into()
        });
    }

    fn extent_is_not_empty(&mut self, extent: [u32; 3], rules: [&str; 3]) {
        for axis in 0..3 {
            self.structure(extent[axis] != 0, rules[axis], || format!("the {} of the region is 0", SIDES[axis]));
        }
    }

    /// No region's source may meet any region's destination.
    fn no_overlap<R>(&mut self, regions: &[R], rule: &str, reads_what_is_written: impl Fn(&R, &R) -> bool) {
        self.each_region(regions, |rules, reader| {
            let is_apart = !regions.iter().any(|writer| reads_what_is_written(reader, writer));
            rules.command(is_apart, rule, || "the source and the destination overlap".into());
        });
    }
}

/// Whether two runs, each a start and a length, have anything in common.
fn runs_overlap(a: (i128, i128), b: (i128, i128)) -> bool {
    a.0.max(b.0) < (a.0 + a.1).min(b.0 + b.1)
}
