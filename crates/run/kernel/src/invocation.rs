//! What one run of a kernel's body knows about itself, and does with the others.

use crate::Number;
use crate::memory::{DeviceOnly, device_methods};

/// One of the runs of a kernel's body. Positions have three axes, of which the first varies fastest; along an axis
/// that the range lacks, they are zero.
///
/// A subgroup is the part of a workgroup that the hardware runs in step. Its operations take in those of its
/// invocations that reach them together.
#[derive(Clone, Copy, Debug)]
pub struct Invocation(DeviceOnly);

impl Invocation {
    device_methods! {
        /// Its position in the range.
        fn global() -> [usize; 3];
        /// Its position in its workgroup.
        fn local() -> [usize; 3];
        /// Its workgroup's position among the others.
        fn group() -> [usize; 3];
        /// Its position in the range, as one number. If it is not in the range, that is past those of all that are.
        fn index() -> usize;
        /// Its position in its workgroup, as one number.
        fn local_index() -> usize;
        /// Its workgroup's position, as one number.
        fn group_index() -> usize;
        /// The range that was launched.
        fn range() -> [usize; 3];
        /// The size of a workgroup.
        fn group_size() -> [usize; 3];
        /// How many workgroups cover the range.
        fn group_count() -> [usize; 3];
        /// Whether it is in the range. If not, it only fills up its workgroup, and its writes to buffers are dropped.
        fn is_in_range() -> bool;
        /// Waits for the rest of its workgroup, all of which must get here, and then sees what they wrote.
        fn barrier();

        /// How many invocations a subgroup has room for.
        fn subgroup_size() -> usize;
        /// Its position in its subgroup.
        fn subgroup_lane() -> usize;
        /// Its subgroup's position in the workgroup.
        fn subgroup_index() -> usize;
        /// The sum over the subgroup.
        fn subgroup_sum<T: Number>(value: T) -> T;
        /// The sum over the lanes before this one.
        fn subgroup_prefix_sum<T: Number>(value: T) -> T;
        /// The product over the subgroup.
        fn subgroup_product<T: Number>(value: T) -> T;
        /// The least value in the subgroup.
        fn subgroup_min<T: Number>(value: T) -> T;
        /// The greatest value in the subgroup.
        fn subgroup_max<T: Number>(value: T) -> T;
        /// Whether it holds for the whole subgroup.
        fn subgroup_all(condition: bool) -> bool;
        /// Whether it holds for any of the subgroup.
        fn subgroup_any(condition: bool) -> bool;
        /// A bit for each lane for which it holds.
        fn subgroup_ballot(condition: bool) -> [u32; 4];
        /// The value of the first lane.
        fn subgroup_first<T: Number>(value: T) -> T;
        /// The value of another lane, which is unspecified if that lane is not here.
        fn subgroup_shuffle<T: Number>(value: T, lane: usize) -> T;
    }
}
