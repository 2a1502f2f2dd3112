//! Writing shaders to files that `scoria check` and `scoria compile` take. Files are named by their contents.

use std::fmt::Write;
use std::fs;
use std::hash::{BuildHasher, Hash};
use std::path::Path;

use rustc_hash::FxBuildHasher;
use scoria_interface::{Shader, scalar_json};
use scoria_spirv::bytes_from_words;

use super::Layout;
use crate::abilities::Abilities;
use crate::report;

/// The module as the application gave it.
pub(super) fn module(folder: &Path, words: &[u32]) {
    write(folder, &format!("{}.spv", name(words)), &bytes_from_words(words));
}

/// The module with the stage's constants fixed in it, and the layout that it was used with.
pub(super) fn stage(
    folder: &Path,
    words: &[u32],
    shader: Shader<'_>,
    values: &[u64],
    layout: Option<&Layout>,
    abilities: &Abilities,
) {
    let (module, entry) = (name(words), shader.entry);
    let mut text = format!("# The {} entry point {:?} of {module}.spv\n", entry.stage, entry.name);
    _ = write!(text, "# --target-env {}", abilities.validation.env);
    for (constant, &bits) in shader.module.spec_constants.iter().zip(values) {
        _ = write!(text, " --spec {}={}", constant.spec_id, scalar_json(constant.scalar, bits));
    }
    let mut described = layout.map(|layout| typed_for(shader, layout)).unwrap_or_default();
    described.device = abilities.described.clone();
    _ = write!(text, "\n{}", described.to_toml(|_| None));

    let stem = format!("{module}-{}-{}", entry.stage, name(&text));
    write(folder, &format!("{stem}.spv"), &bytes_from_words(&shader.module.specialize(words, values)));
    write(folder, &format!("{stem}.layout.toml"), text.as_bytes());
}

/// A layout file has no mutable bindings, so each gets the type that the shader gives it.
fn typed_for(shader: Shader<'_>, layout: &Layout) -> scoria_interface::PipelineLayout {
    let mut described = layout.described.clone();
    for binding in described.bindings.iter_mut().filter(|known| layout.untyped.contains(&(known.set, known.binding))) {
        let mut used = shader.module.descriptors().filter(|(variable, _)| shader.entry.uses(variable));
        let declared = used.find(|(_, found)| (found.set, found.binding) == (binding.set, binding.binding));
        binding.ty = declared.map_or(binding.ty, |(_, found)| found.ty);
    }
    described
}

fn name(contents: impl Hash) -> String {
    format!("{:016x}", FxBuildHasher.hash_one(contents))
}

fn write(folder: &Path, name: &str, bytes: &[u8]) {
    let path = folder.join(name);
    if let Err(error) = fs::create_dir_all(folder).and_then(|()| fs::write(&path, bytes)) {
        report::warn(&format!("cannot write '{}': {error}", path.display()));
    }
}
