//! The JSON grammars, read into one shape.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

/// The extended sets: our name, the import name (a final dot stands for any version), the grammar
/// file, and a prefix for its operand kinds, since three sets use the same names for theirs.
const SETS: [(&str, &str, &str, &str); 16] = [
    ("GlslStd450", "GLSL.std.450", "glsl.std.450", ""),
    ("ShaderDebugInfo", "NonSemantic.Shader.DebugInfo.", "nonsemantic.shader.debuginfo", ""),
    ("DebugPrintf", "NonSemantic.DebugPrintf", "nonsemantic.debugprintf", ""),
    ("DebugBreak", "NonSemantic.DebugBreak", "nonsemantic.debugbreak", ""),
    ("ClspvReflection", "NonSemantic.ClspvReflection.", "nonsemantic.clspvreflection", ""),
    ("VkspReflection", "NonSemantic.VkspReflection.", "nonsemantic.vkspreflection", ""),
    ("GraphDebugInfo", "NonSemantic.Graph.DebugInfo.", "nonsemantic.graph.debuginfo", ""),
    ("OpenClStd", "OpenCL.std", "opencl.std.100", ""),
    ("OpenClDebugInfo", "OpenCL.DebugInfo.100", "opencl.debuginfo.100", "OpenCl"),
    ("LegacyDebugInfo", "DebugInfo", "debuginfo", "Legacy"),
    ("AmdGcnShader", "SPV_AMD_gcn_shader", "spv-amd-gcn-shader", ""),
    ("AmdShaderBallot", "SPV_AMD_shader_ballot", "spv-amd-shader-ballot", ""),
    ("AmdExplicitVertex", "SPV_AMD_shader_explicit_vertex_parameter", "spv-amd-shader-explicit-vertex-parameter", ""),
    ("AmdTrinaryMinMax", "SPV_AMD_shader_trinary_minmax", "spv-amd-shader-trinary-minmax", ""),
    ("Tosa", "TOSA.001000.1", "tosa.001000.1", ""),
    ("ArmMotionEngine", "Arm.MotionEngine.100", "arm.motion-engine.100", ""),
];

/// Extensions that add no opcode and no enumerant, so that no grammar mentions them.
const OTHER_EXTENSIONS: [&str; 4] = [
    "SPV_AMD_gpu_shader_half_float",
    "SPV_AMD_gpu_shader_int16",
    "SPV_KHR_non_semantic_info",
    "SPV_EXT_relaxed_printf_string_address_space",
];

#[derive(Deserialize)]
struct File {
    instructions: Vec<Entry>,
    #[serde(default)]
    operand_kinds: Vec<Kind>,
}

/// An instruction or an enumerant.
#[derive(Deserialize)]
pub(super) struct Entry {
    #[serde(alias = "opname", alias = "enumerant")]
    pub name: String,
    #[serde(alias = "opcode", deserialize_with = "number_or_hex")]
    pub value: u32,
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default)]
    pub class: String,
    #[serde(default, alias = "parameters")]
    pub operands: Vec<Operand>,
    #[serde(default)]
    pub capabilities: Vec<String>,
    #[serde(default)]
    pub extensions: Vec<String>,
    pub version: Option<String>,
    #[serde(rename = "lastVersion")]
    pub last_version: Option<String>,
}

impl Entry {
    /// The name, then the aliases.
    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.aliases)
    }

    /// The class as a Rust name.
    pub(super) fn class_name(&self) -> String {
        let capitalized = |word: &str| word[..1].to_uppercase() + &word[1..];
        self.class.split(['-', '_', '@']).filter(|word| !word.is_empty()).map(capitalized).collect()
    }
}

fn number_or_hex<'de, D: serde::Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    let value = serde_json::Value::deserialize(input)?;
    let number = match value.as_str() {
        Some(hex) => u32::from_str_radix(hex.trim_start_matches("0x"), 16).ok(),
        None => value.as_u64().and_then(|number| number.try_into().ok()),
    };
    number.ok_or_else(|| serde::de::Error::custom(format!("{value} is not a 32-bit number")))
}

#[derive(Deserialize)]
pub(super) struct Operand {
    pub kind: String,
    pub quantifier: Option<char>,
}

#[derive(Deserialize)]
pub(super) struct Kind {
    #[serde(rename = "kind")]
    pub name: String,
    pub category: String,
    #[serde(default)]
    pub enumerants: Vec<Entry>,
    /// Whether the name got a prefix. Such kinds are only read and printed, and need no type.
    #[serde(skip)]
    pub prefixed: bool,
}

pub(super) struct Set {
    pub name: &'static str,
    pub import_name: &'static str,
    pub instructions: Vec<Entry>,
}

pub(super) struct Grammar {
    /// In order of opcode, named without `Op`.
    pub ops: Vec<Entry>,
    pub kinds: Vec<Kind>,
    pub sets: Vec<Set>,
    pub extensions: BTreeSet<String>,
}

impl Grammar {
    pub(super) fn read(dir: &Path) -> Result<Self> {
        let File { instructions: mut ops, operand_kinds: mut kinds } = read_file(dir, "spirv.core", "")?;
        for op in &mut ops {
            for name in std::iter::once(&mut op.name).chain(&mut op.aliases) {
                name.drain(.."Op".len());
            }
            // The grammar leaves some vendors' types and constants without a class.
            if op.name.starts_with("Type") {
                op.class = "Type-Declaration".into();
            } else if op.name.starts_with("Constant") || op.name.starts_with("SpecConstant") {
                op.class = "Constant-Creation".into();
            }
        }
        let mut sets = Vec::new();
        for (name, import_name, file, prefix) in SETS {
            let file = read_file(dir, &format!("extinst.{file}"), prefix)?;
            kinds.extend(file.operand_kinds);
            sets.push(Set { name, import_name, instructions: file.instructions });
        }
        // Last, so that it matches only what no other set does.
        sets.push(Set { name: "OtherNonSemantic", import_name: "NonSemantic.", instructions: Vec::new() });

        let entries = ops.iter().chain(kinds.iter().flat_map(|kind| &kind.enumerants));
        let entries = entries.chain(sets.iter().flat_map(|set| &set.instructions));
        let mentioned = entries.flat_map(|entry| entry.extensions.iter().cloned());
        let extensions = mentioned.chain(OTHER_EXTENSIONS.map(String::from)).collect();
        Ok(Self { ops, kinds, sets, extensions })
    }
}

fn read_file(dir: &Path, stem: &str, prefix: &str) -> Result<File> {
    let path = dir.join(format!("{stem}.grammar.json"));
    let context = || format!("reading {}", path.display());
    let mut file: File = serde_json::from_slice(&fs::read(&path).with_context(context)?).with_context(context)?;
    file.instructions.sort_by_key(|entry| entry.value);
    for kind in &mut file.operand_kinds {
        kind.enumerants.sort_by_key(|entry| entry.value);
        let operands = file.instructions.iter_mut().flat_map(|entry| &mut entry.operands);
        operands.filter(|operand| operand.kind == kind.name).for_each(|operand| operand.kind.insert_str(0, prefix));
        kind.name.insert_str(0, prefix);
        kind.prefixed = !prefix.is_empty();
    }
    Ok(file)
}
