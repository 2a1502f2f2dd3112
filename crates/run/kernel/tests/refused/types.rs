use scoria_kernel::{Atomic, Data, Device, Element, Invocation, kernel, shared};

fn unmarked(x: u32) -> u32 {
    x
}

#[kernel]
fn plain_function(x: &mut u32) {
    *x = unmarked(1); //~ put `#[device]` on it
}

#[kernel]
fn standard_function(x: &mut u32) {
    *x = std::mem::take(x); //~ write a method or an operator
}

#[kernel]
fn method(all: &mut [u32]) {
    all.sort(); //~ write it out in a `#[device]` function
}

#[kernel]
fn checked_arithmetic(x: u32) {
    let sum = x.checked_add(1); //~ a kernel cannot call this method
}

#[kernel]
fn option() {
    let maybe = Some(1u32); //~ write numbers, `bool`, vectors, arrays, tuples
}

#[kernel]
fn collection() {
    let all = Vec::<u32>::new(); //~ kernels cannot use a `Vec<u32>`
}

#[kernel]
fn boxed() {
    let one = Box::new(1u32); //~ write numbers, vectors, arrays, slices
}

#[kernel]
fn widest(x: u32) {
    let wide = x as u128; //~ kernels cannot hold a `u128`
}

#[kernel]
fn owned(all: Vec<u32>) {} //~ kernels cannot hold a `Vec<u32>`

#[kernel]
fn sizes(all: &[usize]) {} //~ numbers of a fixed width, such as `&[u32]`

#[kernel]
fn flags(all: &mut [bool]) {} //~ numbers of a fixed width

#[kernel]
fn fixed(tile: scoria_kernel::Shared<[u32; 4]>) {} //~ call `shared()` in the body

#[kernel]
fn small_atomic() {
    let count = shared::<Atomic<u8>>(); //~ there is no atomic `u8`
}

#[derive(Clone, Copy)]
struct Underived {
    x: f32,
}

#[kernel]
fn underived() {
    let value = Underived { x: 1.0 }; //~ a struct with `#[derive(Data)]`
}

#[derive(Clone, Copy, PartialEq, Data)]
struct Meters(f32);

#[kernel]
fn overloaded(a: Meters, b: Meters) {
    let same = a == b; //~ write a method in a `#[device]` block
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Padded(u8, u32); //~ order its fields from the widest down

#[kernel]
fn mismatch(at: Invocation, all: &mut [f32]) {
    all[0] = at.index(); //~ expected `f32`, found `usize`
}

#[kernel]
fn fill(all: &mut [u32]) {}

fn wrong_arguments(device: &Device) {
    fill::launch(device, 1, &[1u32]); //~ pass a mutable reference
    fill::launch(device, 1, &mut [1f32]); //~ cannot be passed for a kernel's `&mut [u32]`
}

#[kernel(unchecked)]
unsafe fn daring() {}

fn careless(device: &Device) {
    daring::launch(device, 1); //~ is unsafe and requires
}
