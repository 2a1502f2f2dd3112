//! Image layouts: which are the same, and which a copy can use.

use std::fmt;

use super::Claim;
use crate::Finding;
use crate::copy::Form;

/// A `VkImageLayout`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageLayout(pub i32);

const GENERAL: i32 = 1;
const TRANSFER_SOURCE: i32 = 6;
const TRANSFER_DESTINATION: i32 = 7;
const SHARED_PRESENT: i32 = 1_000_111_000;
const READ_ONLY: i32 = 1_000_314_000;
const ATTACHMENT: i32 = 1_000_314_001;

/// Each layout's value and name, and the general one that it stands for: for color or depth, and for stencil.
const LAYOUTS: [(i32, &str, Option<[i32; 2]>); 19] = [
    (0, "UNDEFINED", None),
    (GENERAL, "GENERAL", None),
    (2, "COLOR_ATTACHMENT_OPTIMAL", Some([ATTACHMENT; 2])),
    (3, "DEPTH_STENCIL_ATTACHMENT_OPTIMAL", Some([ATTACHMENT; 2])),
    (4, "DEPTH_STENCIL_READ_ONLY_OPTIMAL", Some([READ_ONLY; 2])),
    (5, "SHADER_READ_ONLY_OPTIMAL", Some([READ_ONLY; 2])),
    (TRANSFER_SOURCE, "TRANSFER_SRC_OPTIMAL", None),
    (TRANSFER_DESTINATION, "TRANSFER_DST_OPTIMAL", None),
    (8, "PREINITIALIZED", None),
    (1_000_001_002, "PRESENT_SRC_KHR", None),
    (SHARED_PRESENT, "SHARED_PRESENT_KHR", None),
    (1_000_117_000, "DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL", Some([READ_ONLY, ATTACHMENT])),
    (1_000_117_001, "DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL", Some([ATTACHMENT, READ_ONLY])),
    (1_000_241_000, "DEPTH_ATTACHMENT_OPTIMAL", Some([ATTACHMENT; 2])),
    (1_000_241_001, "DEPTH_READ_ONLY_OPTIMAL", Some([READ_ONLY; 2])),
    (1_000_241_002, "STENCIL_ATTACHMENT_OPTIMAL", Some([ATTACHMENT; 2])),
    (1_000_241_003, "STENCIL_READ_ONLY_OPTIMAL", Some([READ_ONLY; 2])),
    (READ_ONLY, "READ_ONLY_OPTIMAL", None),
    (ATTACHMENT, "ATTACHMENT_OPTIMAL", None),
];

impl ImageLayout {
    pub const UNDEFINED: Self = Self(0);

    /// Whether the two are the same for the stencil aspect, or else for the others.
    pub(super) fn matches(self, other: Self, is_stencil: bool) -> bool {
        let general = |Self(value)| {
            let meanings = LAYOUTS.iter().find(|row| row.0 == value).and_then(|row| row.2);
            meanings.map_or(value, |meanings| meanings[usize::from(is_stencil)])
        };
        self == other || general(self) == general(other)
    }
}

impl fmt::Display for ImageLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match LAYOUTS.iter().find(|row| row.0 == self.0) {
            Some((_, name, _)) => f.write_str(name),
            None => write!(f, "the layout {}", self.0),
        }
    }
}

/// An image's part in a command that copies, with the rules for its layout.
#[derive(Clone, Copy, Debug)]
pub struct CopyRole {
    /// What the VUIDs of each form start with.
    owners: [&'static str; 2],
    is_source: bool,
    /// That the image is in the layout, and that the layout is one for copies.
    rules: [&'static str; 2],
}

impl CopyRole {
    pub const COPY: [Self; 2] =
        Self::both(["vkCmdCopyImage", "VkCopyImageInfo2"], ["00128", "01917"], ["00133", "01395"]);
    pub const BLIT: [Self; 2] =
        Self::both(["vkCmdBlitImage", "VkBlitImageInfo2"], ["00221", "01398"], ["00226", "01399"]);
    pub const RESOLVE: [Self; 2] =
        Self::both(["vkCmdResolveImage", "VkResolveImageInfo2"], ["00260", "01400"], ["00262", "01401"]);
    pub const TO_BUFFER: Self = Self {
        owners: ["vkCmdCopyImageToBuffer", "VkCopyImageToBufferInfo2"],
        is_source: true,
        rules: ["00189", "01397"],
    };
    pub const FROM_BUFFER: Self = Self {
        owners: ["vkCmdCopyBufferToImage", "VkCopyBufferToImageInfo2"],
        is_source: false,
        rules: ["00180", "01396"],
    };

    const fn both(owners: [&'static str; 2], source: [&'static str; 2], destination: [&'static str; 2]) -> [Self; 2] {
        [Self { owners, is_source: true, rules: source }, Self { owners, is_source: false, rules: destination }]
    }

    /// What the command says by giving this layout.
    pub fn claim(self, form: Form, layout: ImageLayout) -> Claim {
        let argument = if self.is_source { "srcImageLayout" } else { "dstImageLayout" };
        Claim { owner: self.owners[form as usize], argument, rule: self.rules[0], layout }
    }

    /// The layout must be one that copies can use.
    pub fn check(self, form: Form, layout: ImageLayout) -> Option<Finding> {
        let best = if self.is_source { TRANSFER_SOURCE } else { TRANSFER_DESTINATION };
        (![best, GENERAL, SHARED_PRESENT].contains(&layout.0)).then(|| {
            let claim = Claim { rule: self.rules[1], ..self.claim(form, layout) };
            let message = format!("{} is {layout}, but must be {} or GENERAL", claim.argument, ImageLayout(best));
            Finding::error(message).breaking(claim.vuid())
        })
    }
}
