//! Checking Metal source as C++ for OpenCL, which has address spaces.

use anyhow::Result;

use crate::clang::{Clang, adapted, complaints, threadgroup_variable};

pub struct Checker(Clang);

impl Checker {
    pub fn new() -> Result<Self> {
        Clang::new(&["-xclcpp", "-cl-std=clc++2021", "-cl-no-stdinc", "-cl-single-precision-constant"]).map(Self)
    }

    /// Clang's errors, if there are any.
    pub fn errors(&self, source: &str) -> Result<Option<String>> {
        let file = tempfile::NamedTempFile::with_suffix(".metal")?;
        std::fs::write(&file, adapted(source, as_opencl))?;
        complaints(self.0.command_with_library().args(["-fsyntax-only", "-ferror-limit=3"]).arg(file.path()))
    }
}

/// Respells the uses of address spaces that OpenCL allows only in other words.
fn as_opencl(line: &str) -> Option<String> {
    if let Some(variable) = line.strip_prefix("constant ") {
        return Some(format!("const __global {variable}"));
    }
    if let Some((ty, name, lengths)) = threadgroup_variable(line) {
        return Some(format!("    typedef {ty} {name}_type{lengths}; auto& {name} = *(threadgroup {name}_type*)0;"));
    }
    // Clang refuses `?:` on classes in different address spaces.
    if line.contains(" ? ") {
        return Some(line.replace(" ? ", " ? stand_in::copy->*").replace(" : ", " : stand_in::copy->*"));
    }
    let qualifiers = [") const constant", ") constant"];
    let (method, rest) = qualifiers.into_iter().find_map(|qualifier| line.rsplit_once(qualifier))?;
    Some(format!("{method}) __constant{rest}"))
}
