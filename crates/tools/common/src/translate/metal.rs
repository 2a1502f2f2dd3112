//! The flags of a translation to Metal.

use scoria::{Diagnostic, Error, MslIndices, MslPlatform, ToMslOptions};
use serde_json::{Map, Value};

use super::Request;
use crate::reports;

/// A set and binding, or none for the push constants, with its indices.
type Choice = (Option<(u32, u32)>, MslIndices);

#[derive(Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Metal")]
pub(super) struct MetalArgs {
    /// The version of MSL, from 1.2 to 3.2; 3.0 by default.
    #[arg(long, value_name = "M.N", value_parser = version)]
    msl_version: Option<(u8, u8)>,
    /// Translate for iOS, not macOS.
    #[arg(long)]
    msl_ios: bool,
    /// Put each descriptor set in an argument buffer.
    #[arg(long)]
    msl_argument_buffers: bool,
    /// Keep this set out of argument buffers.
    #[arg(long, value_name = "SET")]
    msl_discrete_set: Vec<u32>,
    /// Put this set's argument buffer in device memory.
    #[arg(long, value_name = "SET")]
    msl_device_set: Vec<u32>,
    /// Add the offsets of the layout's dynamic buffers in the shader.
    #[arg(long)]
    msl_dynamic_offsets: bool,
    /// Choose a resource's indices, as in 0.1=texture:3,sampler:2 or push=buffer:8.
    #[arg(long, value_name = "SET.BINDING=KIND:N,…", value_parser = indices)]
    msl_index: Vec<Choice>,
    /// Make texel buffers texture_buffers, not 2D textures.
    #[arg(long)]
    msl_native_texture_buffers: bool,
    /// Make 1D images 2D textures of one row.
    #[arg(long)]
    msl_textures_1d_as_2d: bool,
    /// Read input attachments from the colour attachments.
    #[arg(long)]
    msl_framebuffer_fetch: bool,
    /// Draw each view to a layer.
    #[arg(long)]
    msl_multiview: bool,
    /// Make a subgroup a quad.
    #[arg(long)]
    msl_quad_subgroups: bool,
    /// Make signed arithmetic wrap, which Metal does not promise.
    #[arg(long)]
    msl_wrap_signed_integers: bool,
    /// Add a static_assert for each offset and stride in a buffer.
    #[arg(long)]
    msl_assert_layouts: bool,
}

fn version(text: &str) -> Result<(u8, u8), &'static str> {
    let version = text.split_once('.').and_then(|(major, minor)| Some((major.parse().ok()?, minor.parse().ok()?)));
    version.filter(|version| ((1, 2)..=(3, 2)).contains(version)).ok_or("expected a version from 1.2 to 3.2")
}

fn indices(text: &str) -> Result<Choice, &'static str> {
    let number = |text: &str| text.parse::<u32>().map_err(|_| "expected a number");
    let (place, choices) = text.split_once('=').ok_or("expected `=` after the binding")?;
    let descriptor = match place.split_once('.') {
        Some((set, binding)) => Some((number(set)?, number(binding)?)),
        None if place == "push" => None,
        None => return Err("expected SET.BINDING or `push` before `=`"),
    };
    let mut indices = MslIndices::default();
    for choice in choices.split(',') {
        match choice.split_once(':') {
            Some(("buffer", index)) => indices.buffer = Some(number(index)?),
            Some(("texture", index)) => indices.texture = Some(number(index)?),
            Some(("sampler", index)) => indices.sampler = Some(number(index)?),
            _ => return Err("expected buffer:N, texture:N or sampler:N"),
        }
    }
    Ok((descriptor, indices))
}

impl MetalArgs {
    pub(super) fn is_given(&self) -> bool {
        *self != Self::default()
    }

    pub(super) fn translate(
        &self,
        request: &Request<'_>,
        fix_clip_space: bool,
        results: &mut Map<String, Value>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<String, Error> {
        let mut options = self.options();
        options.layout.clone_from(&request.layout);
        (options.entry_point, options.flip_y, options.fix_clip_space) =
            (request.entry_point(), request.flip_y, fix_clip_space);
        let msl = request.module.to_msl(&options)?;
        results.insert("metal".into(), reports::metal(&msl));
        warnings.extend(msl.warnings);
        Ok(msl.source)
    }

    fn options(&self) -> ToMslOptions {
        let mut options = ToMslOptions::default();
        options.version = self.msl_version.unwrap_or(options.version);
        options.platform = if self.msl_ios { MslPlatform::Ios } else { MslPlatform::MacOs };

        options.argument_buffers = self.msl_argument_buffers;
        options.discrete_sets.clone_from(&self.msl_discrete_set);
        options.device_sets.clone_from(&self.msl_device_set);
        options.dynamic_offsets = self.msl_dynamic_offsets;
        options.indices = self.msl_index.iter().copied().collect();
        options.native_texture_buffers = self.msl_native_texture_buffers;
        options.textures_1d_as_2d = self.msl_textures_1d_as_2d;
        options.framebuffer_fetch = self.msl_framebuffer_fetch;
        options.multiview = self.msl_multiview;
        options.quad_subgroups = self.msl_quad_subgroups;
        options.wrap_signed_integers = self.msl_wrap_signed_integers;
        options.assert_layouts = self.msl_assert_layouts;
        options
    }
}
