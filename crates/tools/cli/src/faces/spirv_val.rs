//! The `spirv-val` face: checks a module, or every module in a folder.

use std::path::{Path, PathBuf};

use scoria_validate::{DescriptorLayout, Error, Options, TargetEnv, validate};

use super::Args;
use super::spirv_tools::{Parsed, parse, read_module, run_tool};
use crate::failure::Outcome;

const HELP: &str = "\
Usage: spirv-val [options] [PATH]

Checks the SPIR-V module in PATH, each .spv file under PATH if that is a folder, or standard input
if PATH is '-' or left out.

  --target-env ENV                  spv1.0 to spv1.6 (the default), vulkan1.0 to vulkan1.4, vulkan1.1spv1.4
  --relax-block-layout              VK_KHR_relaxed_block_layout; on from Vulkan 1.1
  --uniform-buffer-standard-layout  The feature uniformBufferStandardLayout
  --scalar-block-layout             The feature scalarBlockLayout
  --workgroup-scalar-block-layout   The same for blocks in Workgroup memory
  --skip-block-layout               Do not check offsets and strides
  --relax-logical-pointer           Let logical pointers be stored, selected and returned
  --relax-struct-store              Let a struct be stored as another type of the same layout
  --before-hlsl-legalization        Accept what an HLSL compiler emits before it legalizes
  --allow-localsizeid               The feature maintenance4
  --allow-offset-texture-operand    The feature maintenance8
  --allow-vulkan-32-bit-bitwise     The feature maintenance9
  --KIND-descriptor-layout SIZE:ALIGN
                                    KIND is buffer, image, sampler or tensor
  --max-LIMIT N                     LIMIT is struct-members, struct-depth, local-variables,
                                    global-variables, switch-branches, function-args,
                                    control-flow-nesting-depth, access-chain-indexes or id-bound
  --version, -h, --help
";

pub(super) fn run(args: Args) -> Outcome {
    run_tool(|| {
        let mut options = Options::default();
        let parsed = parse(args, HELP, |flag, word, args| apply_switch(&mut options, flag, word, args))?;
        let Parsed::Input(input) = parsed else { return Ok(()) };
        let failures = match check(&input, "line ", &options) {
            Err(_) if Path::new(&input).is_dir() => check_folder(Path::new(&input), &options)?,
            verdict => return verdict,
        };
        if failures.is_empty() { Ok(()) } else { Err(failures.join("\nerror: ")) }
    })
}

fn check(path: &str, place: &str, options: &Options) -> Result<(), String> {
    validate(&read_module(path)?, options).map_err(|errors| error_lines(&errors, place))
}

/// A line for each fault, with `place` before the number of its instruction.
pub(super) fn error_lines(errors: &[Error], place: &str) -> String {
    let line = |error: &Error| format!("{place}{}: {error}", error.place.as_ref().map_or(0, |place| place.number));
    errors.iter().map(line).collect::<Vec<_>>().join("\nerror: ")
}

fn check_folder(folder: &Path, options: &Options) -> Result<Vec<String>, String> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|error| format!("cannot read '{}': {error}", folder.display()))?;
    paths.sort();
    let mut failures = Vec::new();
    for path in paths {
        if path.is_dir() && !path.is_symlink() {
            failures.extend(check_folder(&path, options)?);
        } else if path.extension().is_some_and(|extension| extension == "spv") {
            let path = path.to_string_lossy();
            failures.extend(check(&path, &format!("{path}:"), options).err());
        }
    }
    Ok(failures)
}

/// Applies one of the validator's switches, given its name and its whole word. False means that it is none.
pub(super) fn apply_switch(options: &mut Options, flag: &str, word: &str, args: &mut Args) -> Result<bool, String> {
    if flag == "--target-env" {
        options.env = args.long_value(word)?.parse::<TargetEnv>().map_err(|error| error.to_string())?;
    } else if let Some(switch) = switch(options, flag) {
        *switch = true;
    } else if let Some(limit) = limit(options, flag) {
        let value = args.long_value(word)?;
        *limit = value.parse().map_err(|_| format!("'{flag}' needs a number, not '{value}'"))?;
    } else if let Some(layout) = descriptor_layout(options, flag) {
        let value = args.long_value(word)?;
        let parsed = value.split_once(':').and_then(|(size, alignment)| {
            Some(DescriptorLayout { size: size.parse().ok()?, alignment: alignment.parse().ok()? })
        });
        let parsed = parsed.filter(|layout| layout.alignment.is_power_of_two());
        *layout = Some(
            parsed.ok_or_else(|| format!("'{flag}' needs SIZE:ALIGN with a power of two for ALIGN, not '{value}'"))?,
        );
    } else {
        return Ok(false);
    }
    Ok(true)
}

fn switch<'a>(options: &'a mut Options, flag: &str) -> Option<&'a mut bool> {
    Some(match flag {
        "--relax-block-layout" => &mut options.relax_block_layout,
        "--uniform-buffer-standard-layout" => &mut options.uniform_buffer_standard_layout,
        "--scalar-block-layout" => &mut options.scalar_block_layout,
        "--workgroup-scalar-block-layout" => &mut options.workgroup_scalar_block_layout,
        "--skip-block-layout" => &mut options.skip_block_layout,
        "--relax-logical-pointer" => &mut options.relax_logical_pointer,
        "--relax-struct-store" => &mut options.relax_struct_store,
        "--before-hlsl-legalization" => &mut options.before_hlsl_legalization,
        "--allow-localsizeid" => &mut options.allow_local_size_id,
        "--allow-offset-texture-operand" => &mut options.allow_offset_texture_operand,
        "--allow-vulkan-32-bit-bitwise" => &mut options.allow_any_width_bitwise,
        _ => return None,
    })
}

fn limit<'a>(options: &'a mut Options, flag: &str) -> Option<&'a mut u32> {
    let limits = &mut options.limits;
    Some(match flag {
        "--max-struct-members" => &mut limits.struct_members,
        "--max-struct-depth" => &mut limits.struct_depth,
        "--max-local-variables" => &mut limits.local_variables,
        "--max-global-variables" => &mut limits.global_variables,
        "--max-switch-branches" => &mut limits.switch_branches,
        "--max-function-args" => &mut limits.function_args,
        "--max-control-flow-nesting-depth" => &mut limits.control_flow_nesting_depth,
        "--max-access-chain-indexes" => &mut limits.access_chain_indexes,
        "--max-id-bound" => &mut limits.id_bound,
        _ => return None,
    })
}

fn descriptor_layout<'a>(options: &'a mut Options, flag: &str) -> Option<&'a mut Option<DescriptorLayout>> {
    Some(match flag {
        "--buffer-descriptor-layout" => &mut options.buffer_descriptor_layout,
        "--image-descriptor-layout" => &mut options.image_descriptor_layout,
        "--sampler-descriptor-layout" => &mut options.sampler_descriptor_layout,
        "--tensor-descriptor-layout" => &mut options.tensor_descriptor_layout,
        _ => return None,
    })
}
