//! Which stages can make which accesses to memory.

use crate::Finding;

// The stages, as `VkPipelineStageFlagBits2`.
const DRAW_INDIRECT: u64 = 0x2;
const VERTEX_INPUT: u64 = 0x4;
const FRAGMENT_SHADER: u64 = 0x80;
const FRAGMENT_TESTS: u64 = 0x300;
const COLOR_OUTPUT: u64 = 0x400;
const ALL_TRANSFER: u64 = 0x1000;
const HOST: u64 = 0x4000;
const ALL_GRAPHICS: u64 = 0x8000;
const ALL_COMMANDS: u64 = 0x1_0000;
const COPY_RESOLVE_OR_BLIT: u64 = 0x7 << 32;
const CLEAR: u64 = 0x8 << 32;
const INDEX_INPUT: u64 = 0x10 << 32;
const ATTRIBUTE_INPUT: u64 = 0x20 << 32;
const PRE_RASTERIZATION: u64 = 0x40 << 32;
const GRAPHICS: u64 = ALL_GRAPHICS | ALL_COMMANDS;
const SHADERS: u64 = 0x8f8 | PRE_RASTERIZATION | GRAPHICS;
/// `ALL_GRAPHICS` makes no transfers, but the Khronos layer lets it pass, so programs rely on it.
const TRANSFER: u64 = ALL_TRANSFER | COPY_RESOLVE_OR_BLIT | GRAPHICS;
/// Those of core Vulkan. An extension's stage is taken to make any access.
const KNOWN_STAGES: u64 = 0x1_ffff | 0x7f << 32;

/// The accesses of core Vulkan: the bit, its name, the stages that make it, and its rule in the `2` structures.
const ACCESSES: [(u64, &str, u64, &str); 18] = [
    (0x1, "INDIRECT_COMMAND_READ", DRAW_INDIRECT | GRAPHICS, "03900"),
    (0x2, "INDEX_READ", INDEX_INPUT | VERTEX_INPUT | GRAPHICS, "03901"),
    (0x4, "VERTEX_ATTRIBUTE_READ", ATTRIBUTE_INPUT | VERTEX_INPUT | GRAPHICS, "03902"),
    (0x8, "UNIFORM_READ", SHADERS, "03904"),
    (0x10, "INPUT_ATTACHMENT_READ", FRAGMENT_SHADER | GRAPHICS, "03903"),
    (0x20, "SHADER_READ", SHADERS, "07454"),
    (0x40, "SHADER_WRITE", SHADERS, "03909"),
    (0x80, "COLOR_ATTACHMENT_READ", FRAGMENT_SHADER | COLOR_OUTPUT | GRAPHICS, "03910"),
    (0x100, "COLOR_ATTACHMENT_WRITE", COLOR_OUTPUT | GRAPHICS, "03911"),
    (0x200, "DEPTH_STENCIL_ATTACHMENT_READ", FRAGMENT_SHADER | FRAGMENT_TESTS | GRAPHICS, "03912"),
    (0x400, "DEPTH_STENCIL_ATTACHMENT_WRITE", FRAGMENT_TESTS | GRAPHICS, "03913"),
    (0x800, "TRANSFER_READ", TRANSFER, "03914"),
    (0x1000, "TRANSFER_WRITE", TRANSFER | CLEAR, "03915"),
    (0x2000, "HOST_READ", HOST, "03916"),
    (0x4000, "HOST_WRITE", HOST, "03917"),
    (0x1 << 32, "SHADER_SAMPLED_READ", SHADERS, "03905"),
    (0x2 << 32, "SHADER_STORAGE_READ", SHADERS, "03906"),
    (0x4 << 32, "SHADER_STORAGE_WRITE", SHADERS, "03907"),
];

/// What a barrier is on.
#[derive(Clone, Copy, Debug)]
pub enum Barrier {
    Memory,
    Buffer,
    Image,
}

/// Where a pair of masks is given.
#[derive(Clone, Copy, Debug)]
pub enum Scope {
    /// In the command of this name, which has one stage mask for all its barriers.
    Command(&'static str, Barrier),
    /// In a `VkMemoryBarrier2` or its like.
    Second(Barrier),
    Dependency,
    SecondDependency,
}

#[derive(Clone, Copy, Debug)]
pub enum Half {
    Source,
    Destination,
}

impl Scope {
    fn vuid(self, half: Half, second_rule: &str) -> String {
        let either = |rules: [&'static str; 2]| rules[half as usize];
        let mask = either(["srcAccessMask", "dstAccessMask"]);
        match self {
            Self::Command(command, barrier) => {
                let rule = either(match barrier {
                    Barrier::Memory => ["srcAccessMask-02815", "dstAccessMask-02816"],
                    Barrier::Buffer => ["pBufferMemoryBarriers-02817", "pBufferMemoryBarriers-02818"],
                    Barrier::Image => ["pImageMemoryBarriers-02819", "pImageMemoryBarriers-02820"],
                });
                format!("VUID-{command}-{rule}")
            }
            Self::Second(Barrier::Memory) => format!("VUID-VkMemoryBarrier2-{mask}-{second_rule}"),
            Self::Second(barrier) => format!("VUID-Vk{barrier:?}MemoryBarrier2-{mask}-{second_rule}"),
            Self::Dependency => format!("VUID-VkSubpassDependency-{mask}-{}", either(["00868", "00869"])),
            Self::SecondDependency => format!("VUID-VkSubpassDependency2-{mask}-{}", either(["03088", "03089"])),
        }
    }
}

/// A finding for each of `accesses` that none of `stages` makes.
pub fn check_accesses(scope: Scope, half: Half, stages: u64, accesses: u64) -> impl Iterator<Item = Finding> {
    let doubted = if stages & !KNOWN_STAGES != 0 { 0 } else { accesses };
    let unsupported = ACCESSES.iter().filter(move |&&(bit, _, makers, _)| doubted & bit != 0 && stages & makers == 0);
    unsupported.map(move |&(_, name, _, rule)| {
        let side = ["source", "destination"][half as usize];
        let message =
            format!("the {side} accesses include {name}, but none of the {side} stages ({stages:#x}) makes it");
        Finding::error(message).breaking(scope.vuid(half, rule))
    })
}
