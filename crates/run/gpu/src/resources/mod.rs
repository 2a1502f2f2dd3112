//! Buffers, textures and samplers, and the parts of them that commands name.

mod buffer;
mod format;
mod region;
mod sampler;
mod texel_view;
mod texture;
mod view;

pub(crate) use self::buffer::{Addressable, Span};
pub use self::buffer::{Buffer, BufferSlice, BufferUsage};
pub use self::format::{Aspect, Format};
pub(crate) use self::region::Level;
pub use self::region::Region;
pub use self::sampler::{AddressMode, Border, Compare, Filter, Sampler, SamplerDesc};
pub use self::texel_view::TexelView;
pub(crate) use self::texture::{Image, Subresources};
pub use self::texture::{Texture, TextureDesc, TextureKind, TextureUsage};
pub use self::view::{TextureView, ViewDesc};
pub(crate) use scoria_interface::Numbers;

use std::ops::{Bound, RangeBounds};

/// The start of a range, and its end if it has one. The sums cannot overflow, so nothing wraps into bounds.
fn ends<T: Copy + Into<u128>>(range: &impl RangeBounds<T>) -> (u128, Option<u128>) {
    let start = match range.start_bound() {
        Bound::Included(&first) => first.into(),
        Bound::Excluded(&before) => before.into() + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => Some(last.into() + 1),
        Bound::Excluded(&end) => Some(end.into()),
        Bound::Unbounded => None,
    };
    (start, end)
}

/// A run of mip levels or layers, which may be left open at its end.
#[derive(Clone, Copy, Debug, Default)]
struct Run {
    first: u32,
    count: Option<u32>,
}

impl Run {
    fn of(range: &impl RangeBounds<u32>) -> Self {
        let (start, end) = ends(range);
        let narrow = |number: u128| u32::try_from(number).unwrap_or(u32::MAX);
        Self { first: narrow(start), count: end.map(|end| narrow(end.saturating_sub(start))) }
    }

    fn one(first: u32) -> Self {
        Self { first, count: Some(1) }
    }

    /// Its length, where there are `total` in all.
    fn count_of(self, total: u32) -> u32 {
        self.count.unwrap_or(total.saturating_sub(self.first))
    }

    /// Its range, if that is not empty and lies within `total`.
    fn within(self, total: u32, what: &str) -> crate::Result<std::ops::Range<u32>> {
        let (start, end) = (self.first, self.first.saturating_add(self.count_of(total)));
        ensure!(start < end, Misuse, "the range of {what}, {start}..{end}, is empty");
        ensure!(end <= total, Misuse, "the texture has no {what} {start}..{end}: it has {total}");
        Ok(start..end)
    }
}
