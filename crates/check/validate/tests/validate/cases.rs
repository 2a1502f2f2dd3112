//! Reads `tests/cases/*.txt`.
//!
//! A case starts with `== TITLE`, and is invalid unless the title starts with `valid:`. After a `|`
//! may come an environment (the default is `vulkan1.3`), a stage (`GLCompute`) and switches.
//!
//! A case that has its own `OpMemoryModel` is a whole module. The lines of any other are sorted
//! into the sections of a small module that has `%main` and the types and constants of `COMMON`.
//! Lines from an `OpFunction` on follow `%main`.

use std::fs;
use std::path::{Path, PathBuf};

use scoria_spirv::{AssembleOptions, Version, assemble};
use scoria_validate::{Options, TargetEnv};

const COMMON: &str = "
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 1
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%v2float = OpTypeVector %float 2
%v3float = OpTypeVector %float 3
%v4float = OpTypeVector %float 4
%v2int = OpTypeVector %int 2
%true = OpConstantTrue %bool
%i0 = OpConstant %int 0
%i1 = OpConstant %int 1
%u0 = OpConstant %uint 0
%u1 = OpConstant %uint 1
%u2 = OpConstant %uint 2
%u3 = OpConstant %uint 3
%f1 = OpConstant %float 1
%xy = OpConstantNull %v2float
%xyz = OpConstantNull %v3float
%xyzw = OpConstantNull %v4float
%ij = OpConstantNull %v2int
";

pub(crate) struct Case {
    pub title: String,
    pub is_valid: bool,
    pub options: Options,
    pub switches: Vec<String>,
    pub words: Vec<u32>,
}

pub(crate) fn all() -> Vec<(PathBuf, Vec<Case>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "txt")).collect();
    paths.sort();
    assert!(!paths.is_empty());
    let cases = |path: &Path| fs::read_to_string(path).unwrap().split("== ").skip(1).map(parse).collect();
    paths.into_iter().map(|path| (path.clone(), cases(&path))).collect()
}

pub(crate) fn parse(text: &str) -> Case {
    let (heading, lines) = text.split_once('\n').unwrap();
    let (title, settings) = heading.split_once(" | ").unwrap_or((heading, ""));
    let (mut options, mut stage, mut switches) = (Options::new(TargetEnv::Vulkan1_3), "GLCompute", Vec::new());
    for setting in settings.split_whitespace() {
        match setting {
            "--scalar-block-layout" => options.scalar_block_layout = true,
            "--relax-logical-pointer" => options.relax_logical_pointer = true,
            _ if setting.starts_with(char::is_uppercase) => stage = setting,
            _ => options.env = setting.parse().unwrap(),
        }
        switches.extend(setting.starts_with("--").then(|| setting.to_owned()));
    }
    let version = options.env.spirv_version();
    let text = if lines.contains("OpMemoryModel") { lines.to_owned() } else { module(lines, stage, version) };
    let words = assemble(&text, &AssembleOptions { version: Some(version), ..AssembleOptions::default() });
    let words = words.unwrap_or_else(|error| panic!("{title}: {error}\n{text}"));
    Case { title: title.to_owned(), is_valid: title.starts_with("valid:"), options, switches, words }
}

fn module(lines: &str, stage: &str, version: Version) -> String {
    let [mut features, mut modes, mut debug, mut decorations, mut globals, mut body, mut functions] =
        [const { String::new() }; 7];
    let (mut interface, mut names) = (String::new(), String::new());
    for line in lines.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        let Some(op) = words.iter().find_map(|word| word.strip_prefix("Op")) else { continue };
        let is_global_variable = op.ends_with("Variable") && words[4] != "Function";
        let section = match op {
            _ if op == "Function" || !functions.is_empty() => &mut functions,
            "Capability" | "Extension" | "ExtInstImport" => &mut features,
            "ExecutionMode" | "ExecutionModeId" => &mut modes,
            "String" => &mut debug,
            _ if op.contains("Decorat") => &mut decorations,
            _ if ["Type", "Constant", "Spec"].iter().any(|start| op.starts_with(start)) => &mut globals,
            _ if is_global_variable || line.ends_with("; global") => &mut globals,
            _ => &mut body,
        };
        *section += &format!("{line}\n");
        if is_global_variable
            && (version >= Version::V1_4 || matches!(words[4], "Input" | "Output"))
            && !line.ends_with("; unlisted")
        {
            interface += &format!(" {}", words[0]);
        }
    }
    for (id, _) in COMMON.lines().chain(lines.lines()).filter_map(|line| line.split_once(" = ")) {
        names += &format!("OpName {id} \"{}\"\n", &id[1..]);
    }
    modes += match stage {
        "GLCompute" if !modes.contains("LocalSize") => "OpExecutionMode %main LocalSize 1 1 1",
        "Fragment" => "OpExecutionMode %main OriginUpperLeft",
        _ => "",
    };
    let model = if features.contains("VulkanMemoryModel") { "Vulkan" } else { "GLSL450" };
    let addressing = if features.contains("PhysicalStorageBuffer") { "PhysicalStorageBuffer64" } else { "Logical" };
    format!(
        "OpCapability Shader\n{features}OpMemoryModel {addressing} {model}\nOpEntryPoint {stage} %main \"main\"{interface}\n\
         {modes}\n{debug}OpName %main \"main\"\n{names}{decorations}{COMMON}{globals}\
         %main = OpFunction %void None %fn\n%entry = OpLabel\n{body}OpReturn\nOpFunctionEnd\n{functions}"
    )
}
