use scoria_kernel::{Data, Element, device, kernel};

#[kernel]
fn closure(all: &mut [u32]) {
    let double = |x: u32| x * 2; //~ no closures: write a `for` loop
}

#[kernel]
fn string() {
    let text = "text"; //~ no strings: write bytes
}

#[kernel]
fn character() {
    let letter = 'a'; //~ no `char`: write a byte
}

#[kernel]
fn allocation() {
    let all = vec![1, 2]; //~ cannot allocate: write an array
}

#[kernel]
fn printing(x: u32) {
    println!("{x}"); //~ cannot print: write the value to a `&mut` parameter
}

#[kernel]
fn other_macro() {
    let line = line!(); //~ write a `#[device]` function
}

#[device]
fn question(x: Option<u32>) -> Option<u32> {
    Some(x? + 1) //~ no `?`: return a `bool` beside the value
}

#[kernel]
fn future() {
    let later = async { 1 }; //~ cannot wait: call a plain function
}

#[kernel]
async fn waiting() {} //~ remove `async`

#[kernel]
fn address(x: u32) {
    let pointer = &raw const x; //~ no raw pointers: write a reference
}

#[kernel]
fn pointer(x: *mut u32) {} //~ no raw pointers: write a reference or a slice

#[device]
fn function_pointer(call: fn()) {} //~ call a `#[device]` function by its name

#[device]
fn object(items: &dyn Send) {} //~ write a generic parameter

#[device]
fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) } //~ cannot recurse: write a loop
}

#[kernel]
fn inner_item() {
    fn helper() {} //~ move it out
}

#[kernel]
fn conditional() {
    #[cfg(unix)] //~ write `if cfg!(…)`
    let x = 1;
}

#[kernel]
fn binding_cases(pair: (u32, u32)) {
    if let (0, x) | (x, 0) = pair {} //~ write an arm for each
}

#[kernel]
fn result() -> u32 { //~ write its results to a `&mut` parameter
    1
}

#[kernel(unchecked)] //~ declare it as an `unsafe fn`
fn safe() {}

#[kernel(threads = 4)] //~ settings are `workgroup = …`
fn setting() {}

#[derive(Clone, Copy, Data)]
enum Color { //~ no enums or unions: write a struct, or integer constants
    Red,
}

#[derive(Clone, Copy, Element)]
struct Unordered(u32); //~ add `#[repr(C)]`

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Generic<T>(T); //~ cannot be generic

#[derive(Clone, Copy, Data)]
struct Point(f32);

#[device]
impl Default for Point { //~ write the method in a plain `impl` block
    fn default() -> Self {
        Self(0.0)
    }
}

#[device]
impl Point {
    fn convert<T>(self) {} //~ write a `#[device]` function
}

#[device]
const LIMIT: u32 = 1; //~ goes on a function or an `impl` block
