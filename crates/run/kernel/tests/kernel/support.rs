use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::OnceLock;

use scoria_kernel::{Device, DeviceKind, ErrorKind, Result};

pub(crate) fn device(kind: DeviceKind) -> &'static Device {
    static DEVICES: [OnceLock<Device>; 4] = [const { OnceLock::new() }; 4];
    DEVICES[kind as usize].get_or_init(|| Device::new(kind).unwrap())
}

/// Makes three tests of each function that takes a device.
macro_rules! on_each_device {
    ($($test:ident),* $(,)?) => {
        on_each_device!(@on cpu CheckedCpu [] $($test)*);
        on_each_device!(@on vulkan Vulkan [#[ignore = "needs a Vulkan driver"]] $($test)*);
        on_each_device!(@on opencl OpenCl [#[ignore = "needs an OpenCL driver"]] $($test)*);
    };
    (@on $module:ident $kind:ident $attributes:tt $($test:ident)*) => {
        mod $module {
            $(on_each_device!(@test $kind $attributes $test);)*
        }
    };
    (@test $kind:ident [$($attribute:tt)*] $test:ident) => {
        #[test]
        $($attribute)*
        fn $test() {
            super::$test($crate::support::device(scoria_kernel::DeviceKind::$kind));
        }
    };
}

/// Runs a function for each input, in a kernel and on the host. Gives the inputs with both results.
macro_rules! both_ways {
    ($device:expr, $inputs:expr, |$input:tt: $from:ty| -> $to:ty $body:block) => {{
        #[scoria_kernel::device]
        fn function($input: $from) -> $to $body

        #[scoria_kernel::kernel]
        fn each(at: scoria_kernel::Invocation, inputs: &[$from], results: &mut [$to]) {
            results[at.index()] = function(inputs[at.index()]);
        }

        let inputs: Vec<$from> = $inputs.into_iter().collect();
        let mut results = vec![<$to as scoria_kernel::bytemuck::Zeroable>::zeroed(); inputs.len()];
        each::launch($device, inputs.len(), &inputs, &mut results).unwrap();
        inputs.into_iter().zip(results).map(|(input, result)| (input, result, function(input)))
    }};
}

/// Asserts that they print the same, which tells the zeros apart and makes all NaNs equal.
macro_rules! agree {
    ($($arguments:tt)*) => {
        let printed = both_ways!($($arguments)*).map(|it| [format!("{:?}", it.0), format!("{:?}", it.1), format!("{:?}", it.2)]);
        $crate::support::assert_agree(printed.collect());
    };
}

/// Each row is an input, the kernel's result and the host's. A failure lists the first fault in each part.
#[track_caller]
pub(crate) fn assert_agree(rows: Vec<[String; 3]>) {
    let mut faults = BTreeMap::new();
    for [input, found, expected] in &rows {
        let parts = found.split(", ").zip(expected.split(", ")).enumerate();
        for (part, (found, expected)) in parts.filter(|(_, (found, expected))| found != expected) {
            faults.entry(part).or_insert_with(|| format!("for {input}, {found} is not {expected}"));
        }
    }
    assert!(!rows.is_empty() && faults.is_empty(), "{faults:#?}");
}

pub(crate) fn pairs<T: Copy>(values: &[T]) -> Vec<[T; 2]> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b])).collect()
}

#[track_caller]
pub(crate) fn assert_fails<T: Debug>(outcome: Result<T>, kind: ErrorKind, words: &str) -> Option<u32> {
    let error = outcome.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{:?}: {error}", error.kind());
    error.location().map(|(_, line)| line)
}

/// Whether a launch ran. Only OpenCL may lack the feature, and must then name it.
#[track_caller]
pub(crate) fn ran_unless_lacking<T: Debug>(device: &Device, outcome: Result<T>, extension: &str) -> bool {
    if outcome.is_err() && device.kind() == DeviceKind::OpenCl {
        assert_fails(outcome, ErrorKind::Unsupported, extension);
        return false;
    }
    outcome.unwrap();
    true
}
