//! Running a kernel as plain C++, with `runtime.cpp`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::clang::{Clang, adapted, must_succeed, package_path, threadgroup_variable};

/// The threads in a SIMD-group, as `runtime.h` has it.
pub const SIMD_WIDTH: u32 = 8;
/// The exit code of `runtime.cpp` for what the stand-in can only check.
const CANNOT_RUN: i32 = 77;

/// What a kernel reads and writes. A run updates it in place.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// By index.
    pub buffers: BTreeMap<u32, Vec<u8>>,
    pub textures: BTreeMap<u32, Texture>,
    /// The first lies at the address 2³², the second at twice that, and so on.
    pub addressed: Vec<Vec<u8>>,
}

/// The first level of a texture.
#[derive(Clone, Debug)]
pub struct Texture {
    pub size: [u32; 3],
    pub layers: u32,
    pub texels: Vec<[u32; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Ran,
    /// It samples, reads a level other than the first, or divides an integer by zero.
    CannotRun,
}

pub struct Runner(Clang);

impl Runner {
    pub fn new() -> Result<Self> {
        let clang = Clang::new(&["-xc++", "-std=c++17", "-fwrapv", "-ffp-contract=off", "-fno-exceptions"])?;
        let mut command = clang.command();
        must_succeed(command.arg("-c").arg(package_path("src/runtime.cpp")).arg("-o").arg(clang.path("runtime.o")))?;
        Ok(Self(clang))
    }

    /// Runs one workgroup of the last kernel in `source`. Function constants keep their defaults.
    pub fn run(&self, source: &str, workgroup_size: [u32; 3], memory: &mut Memory) -> Result<Outcome> {
        let scratch = tempfile::tempdir()?;
        let folder = scratch.path();
        // Only one workgroup runs, so its variables can be the program's.
        let as_static = |line: &str| threadgroup_variable(line).map(|_| line.replacen("threadgroup", "static", 1));
        fs::write(folder.join("kernel.cpp"), adapted(source, as_static) + &invocation(source)?)?;
        let mut build = self.0.command_with_library();
        build.args(["kernel.cpp", "-o", "kernel", "-xnone"]).arg(self.0.path("runtime.o"));
        must_succeed(build.current_dir(folder))?;

        memory.save(folder)?;
        let mut kernel = Command::new(folder.join("kernel"));
        let status = kernel.args(workgroup_size.map(|side| side.to_string())).current_dir(folder).status()?;
        match status.code() {
            Some(0) => memory.load(folder).map(|()| Outcome::Ran),
            Some(CANNOT_RUN) => Ok(Outcome::CannotRun),
            _ => bail!("the kernel ended with {status}"),
        }
    }
}

/// A function that calls the kernel. `arguments.h` has a member for each attribute.
fn invocation(source: &str) -> Result<String> {
    let (_, kernel) = source.rsplit_once("kernel void ").context("the source has no kernel")?;
    let (name, rest) = kernel.split_once('(').context("the kernel has no parameters")?;
    let attributes = rest.split("[[").skip(1).filter_map(|after| after.split([']', ',']).next());
    let arguments: Vec<String> = attributes.map(|attribute| format!("given.{attribute}")).collect();
    Ok(format!("void stand_in::invoke(Thread own) {{ Arguments given{{own}}; ::{name}({}); }}\n", arguments.join(", ")))
}

impl Memory {
    fn byte_files(&mut self) -> impl Iterator<Item = (String, &mut Vec<u8>)> {
        let buffers = self.buffers.iter_mut().map(|(index, bytes)| (format!("buffer{index}"), bytes));
        buffers.chain(self.addressed.iter_mut().enumerate().map(|(index, bytes)| (format!("addressed{index}"), bytes)))
    }

    fn save(&mut self, folder: &Path) -> Result<()> {
        for (name, bytes) in self.byte_files().filter(|(_, bytes)| !bytes.is_empty()) {
            fs::write(folder.join(name), bytes)?;
        }
        for (index, Texture { size, layers, texels }) in &self.textures {
            let words = size.iter().chain([layers]).chain(texels.as_flattened());
            fs::write(
                folder.join(format!("texture{index}")),
                words.flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(),
            )?;
        }
        Ok(())
    }

    fn load(&mut self, folder: &Path) -> Result<()> {
        for (name, bytes) in self.byte_files().filter(|(_, bytes)| !bytes.is_empty()) {
            *bytes = fs::read(folder.join(name))?;
        }
        for (index, texture) in &mut self.textures {
            let bytes = fs::read(folder.join(format!("texture{index}")))?;
            let after_header = bytes.as_chunks().0.iter().skip(4);
            for (word, bytes) in texture.texels.as_flattened_mut().iter_mut().zip(after_header) {
                *word = u32::from_le_bytes(*bytes);
            }
        }
        Ok(())
    }
}
