//! What would panic on the host, races, and launches that cannot be made.

use scoria_kernel::ErrorKind::{Argument, NoDevice, OutOfBounds, Panic, Race, Unsupported};
use scoria_kernel::{Device, DeviceKind, Invocation, Shared, device, kernel, shared};

use crate::support::{assert_fails, device, ran_unless_lacking};

on_each_device!(
    each_failure_has_its_line,
    failures_end_loops_and_reach_barriers,
    unchecked,
    limits,
    large_private_arrays
);

const FIRST_LINE: u32 = line!() + 6;

#[kernel]
fn fail(which: u32, n: usize, out: &mut [u32]) {
    let (private, tile) = ([[0; 2]; 3], shared::<[u32; 2]>());
    match which {
        0 => out[n] = 1,
        1 => out[0] = private[0][n],
        2 => out[0] = tile[n],
        3 => out[0] = out[..n].len() as u32,
        4 => out[n - 1..2].fill(1),
        5 => out[0] = 1 / (n as u32 - 4),
        6 => assert_eq!(n, 3),
        7 => assert!(n < 2, "too many"),
        8 => out[0] = if n > 3 { unreachable!() } else { private[0][0] },
        _ => out[1] = 5,
    }
}

fn each_failure_has_its_line(device: &Device) {
    let expected = [
        (OutOfBounds, "the len is 3 but the index is 4"),
        (OutOfBounds, "the len is 2 but the index is 4"),
        (OutOfBounds, "the len is 2 but the index is 4"),
        (OutOfBounds, "range end index 4 out of range for slice of length 3"),
        (OutOfBounds, "starts at 3 but ends at 2"),
        (Panic, "divide by zero"),
        (Panic, "assertion failed: n == 3"),
        (Panic, "too many"),
        (Panic, "`unreachable!` was reached"),
    ];
    let mut out = [7; 3];
    for (which, (kind, words)) in (0..).zip(expected) {
        assert_eq!(assert_fails(fail::launch(device, 1, which, 4, &mut out), kind, words), Some(FIRST_LINE + which));
    }
    fail::launch(device, 1, 9, 4, &mut out).unwrap();
    assert_eq!(out, [7, 5, 7]);
    assert_fails(fail::launch(device, 1, 0, 0, &mut [0; 0]), OutOfBounds, "the len is 0");
}

fn failures_end_loops_and_reach_barriers(device: &Device) {
    #[device]
    fn find(all: &[u32], wanted: u32) -> usize {
        let mut at = 0;
        loop {
            if all[at] == wanted {
                return at;
            }
            at += 1;
        }
    }
    #[kernel(workgroup = 8)]
    fn search(at: Invocation, all: &[u32], out: &mut [u32]) {
        let mut tile = shared::<[u32; 8]>();
        tile[at.index()] = find(all, at.index() as u32 + 1) as u32;
        at.barrier();
        out[at.index()] = tile[2] + 10;
    }
    let mut out = device.zeros(8).unwrap();
    assert_fails(search::launch(device, 8, &[1, 2, 3], &mut out), OutOfBounds, "the len is 3 but the index is 3");
    assert_eq!(out.read().unwrap(), [12; 8]);
}

/// The executor takes too long over that many rounds in a debug build.
#[test]
#[ignore = "needs an OpenCL driver"]
fn padding_that_cannot_leave_a_loop_is_an_error() {
    #[kernel(workgroup = 2)]
    fn collatz(at: Invocation, all: &mut [u32]) {
        let mut n = all[at.index()];
        while n != 1 {
            n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
        }
        at.barrier();
        all[at.index()] = n;
    }
    assert_fails(collatz::launch(device(DeviceKind::OpenCl), 1, &mut [27]), Panic, "`at.is_in_range()`");
}

fn unchecked(device: &Device) {
    #[kernel(unchecked)]
    unsafe fn double(at: Invocation, all: &mut [u32]) {
        let mut tile = shared::<[u32; 64]>();
        tile[at.local_index()] = all[at.index()];
        all[at.index()] = tile[at.local_index()] * 2;
    }
    let mut all = [1, 2, 3];
    // SAFETY: the range is the slice's length.
    unsafe { double::launch(device, 3, &mut all) }.unwrap();
    assert_eq!(all, [2, 4, 6]);
    assert!(!double::code().unwrap().spirv().unwrap().contains("OpULessThan"));
}

fn limits(device: &Device) {
    #[kernel(workgroup = [4096, 4096])]
    fn crowded() {}
    #[kernel]
    fn roomy(_scratch: Shared<[f32]>, _size: usize) {}
    assert_fails(crowded::launch(device, 1), Unsupported, "a workgroup of [4096, 4096, 1] is past");
    assert_fails(roomy::launch(device, 1, 1 << 28, 0), Unsupported, "1073741824 bytes of shared memory");
    assert_fails(roomy::launch(device, 1, usize::MAX, 0), Unsupported, "4 GiB");
    assert_fails(roomy::launch(device, 1u64 << 32, 1, 0), Unsupported, "does not fit");
    assert_fails(roomy::launch(device, [4, -1], 1, 0), Argument, "negative");
    assert_fails(roomy::launch(device, 1, 1, 1 << 32), Argument, "`_size`: 4294967296 does not fit");
    assert_fails(device.zeros::<u64>(usize::MAX), Unsupported, "past the device's limit");
    roomy::launch(device, 1, 1, 0).unwrap();
}

fn large_private_arrays(device: &Device) {
    #[kernel(workgroup = 256)]
    fn hoard<const ROWS: usize>(at: Invocation, all: &mut [u32]) {
        let mut table = [[0; 100]; ROWS];
        table[all[0] as usize][at.index()] = 1;
        at.barrier();
        all[at.index()] = table[all[1] as usize][at.index()];
    }
    assert_fails(hoard::<10_000>::launch(device, 1, &mut [0; 2]), Unsupported, "bytes of private memory");
    if device.kind() == DeviceKind::OpenCl {
        ran_unless_lacking(device, hoard::<100>::launch(device, 1, &mut [0; 2]), "private memory in a workgroup");
    }
}

#[test]
fn the_checked_cpu_finds_races() {
    #[kernel(workgroup = 4)]
    fn hasty(at: Invocation, out: &mut [u32]) {
        let mut tile = shared::<[u32; 4]>();
        tile[at.index()] = 1;
        out[at.index()] = tile[3 - at.index()];
    }
    #[kernel(workgroup = 4)]
    fn early(at: Invocation) {
        if at.index() == 0 {
            return;
        }
        at.barrier();
    }
    let checked = device(DeviceKind::CheckedCpu);
    assert_eq!(assert_fails(hasty::launch(checked, 4, &mut [0; 4]), Race, "data-race"), Some(line!() - 10));
    assert_eq!(assert_fails(early::launch(checked, 4), Race, "only part of the workgroup"), Some(line!() - 4));
    hasty::launch(device(DeviceKind::Cpu), 4, &mut [0; 4]).unwrap();
}

#[test]
fn what_no_macro_can_see_is_refused_at_launch() {
    #[device]
    fn ping(n: u32) -> u32 {
        if n == 0 { 0 } else { pong(n - 1) }
    }
    #[device]
    fn pong(n: u32) -> u32 {
        ping(n)
    }
    #[kernel]
    fn recursive(out: &mut u32) {
        *out = ping(3);
    }
    #[kernel]
    #[allow(const_item_mutation)]
    fn overwriting(at: Invocation) {
        const ZEROS: [u32; 2] = [0; 2];
        let copy = &mut ZEROS;
        copy[at.index()] = 1;
    }
    #[derive(Clone, Copy, scoria_kernel::Data)]
    struct ByHand(usize);
    // SAFETY: it is one integer.
    unsafe impl scoria_kernel::bytemuck::Zeroable for ByHand {}
    // SAFETY: as above.
    unsafe impl scoria_kernel::bytemuck::Pod for ByHand {}
    impl scoria_kernel::Element for ByHand {}
    #[kernel]
    fn misdescribed(_all: &[ByHand]) {}
    assert_fails(recursive::code(), Unsupported, "cannot recurse");
    assert_fails(misdescribed::code(), Unsupported, "another size on the host");
    assert_fails(overwriting::code(), Unsupported, "cannot change a constant");
    assert_fails("cuda".parse::<DeviceKind>(), NoDevice, "vulkan, opencl, cpu, checked-cpu");
}
