//! `scoria compile --to msl`: the pipeline checks, the translation, and the report for a host.

use scoria::{Diagnostic, Error, Location, Module, Severity};
use scoria_interface::{Shader, check_pipeline};
use scoria_spirv::TargetEnv;
use serde_json::{Map, Value, json};

use super::check::read_layout;
use super::report::{diagnostic_of, plain_error};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Metal")]
pub(super) struct MetalArgs {
    /// The version of MSL, from 1.2 to 3.2; 3.0 by default.
    #[arg(long, value_name = "M.N", value_parser = version)]
    msl_version: Option<(u8, u8)>,
    /// Put each descriptor set in an argument buffer.
    #[arg(long)]
    msl_argument_buffers: bool,
    /// Keep this set out of argument buffers.
    #[arg(long, value_name = "SET")]
    msl_discrete_set: Vec<u32>,
    /// Make texel buffers texture_buffers, not 2D textures.
    #[arg(long)]
    msl_native_texture_buffers: bool,
    /// The pipeline layout. The shader is checked against it, and argument buffers get all of its bindings.
    #[arg(long, value_name = "FILE.toml")]
    layout: Option<String>,
}

fn version(text: &str) -> Result<(u8, u8), &'static str> {
    let version = text.split_once('.').and_then(|(major, minor)| Some((major.parse().ok()?, minor.parse().ok()?)));
    version.filter(|version| ((1, 2)..=(3, 2)).contains(version)).ok_or("expected a version from 1.2 to 3.2")
}

impl MetalArgs {
    pub(super) fn is_given(&self) -> bool {
        let has_values = self.msl_version.is_some() || self.layout.is_some() || !self.msl_discrete_set.is_empty();
        has_values || self.msl_argument_buffers || self.msl_native_texture_buffers
    }

    /// The source. `results` gets what a host needs to know.
    pub(super) fn translate(
        &self,
        name: &str,
        module: &Module,
        entry: &str,
        results: &mut Map<String, Value>,
    ) -> Result<String, Error> {
        let reflection = scoria_interface::reflect(module.words()).map_err(|error| plain_error(error.to_string()))?;
        let entries = &reflection.entry_points;
        let entry = entries.iter().find(|found| entries.len() == 1 || found.name == entry);
        let entry = entry.ok_or_else(|| plain_error("choose an entry point of the module with --entry"))?;
        let layout = self.layout.as_deref().map(read_layout).transpose()?;
        let findings =
            check_pipeline(&[Shader { name, module: &reflection, entry }], layout.as_ref(), TargetEnv::Vulkan1_4);
        if let [first, rest @ ..] = &findings[..] {
            let mut error = Error::from(diagnostic_of(first));
            error.extend(rest.iter().map(diagnostic_of));
            return Err(error);
        }

        let defaults = scoria_msl::Options::default();
        let options = scoria_msl::Options {
            version: self.msl_version.unwrap_or(defaults.version),
            entry_point: Some(entry.name.clone()),
            argument_buffers: self.msl_argument_buffers,
            discrete_sets: self.msl_discrete_set.clone(),
            native_texture_buffers: self.msl_native_texture_buffers,
            layout,
            ..defaults
        };
        let ir = scoria_spirv_reader::read(module.words()).map_err(|error| plain_error(error.to_string()))?;
        let translation = scoria_msl::translate(ir, &options).map_err(|error| {
            let mut diagnostic = Diagnostic::new(Severity::Error, error.message);
            diagnostic.location = error.place.map(|(file, line)| Location::new(&file, line, 0));
            diagnostic
        })?;

        let bindings = translation.bindings.iter().map(|found| {
            let (set, binding) = found.descriptor.unzip();
            let mut object = json!({
                "name": found.name, "set": set, "binding": binding, "argument_buffer": found.argument_buffer,
                "buffer": found.buffer, "texture": found.texture, "sampler": found.sampler, "size_slot": found.size_slot,
            });
            object.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
            object
        });
        let report = json!({
            "entry_name": translation.entry_name,
            "workgroup_size": entry.workgroup_size.map(|size| size.map(|axis| axis.value)),
            "bindings": bindings.collect::<Value>(),
            "sizes_buffer": translation.sizes_buffer,
        });
        results.insert("metal".into(), report);
        Ok(translation.source)
    }
}
