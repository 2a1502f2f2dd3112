//! What a build writes, in each format.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::{COUNT, Project, Snapshot};

fn artefact<'a>(output: &'a Snapshot, permutation: &Value, kind: &str) -> &'a [u8] {
    &output[permutation[kind].as_str().unwrap()]
}

#[test]
fn artefacts_are_those_of_the_command_line() {
    let project = Project::new();
    assert_eq!(project.build(&[]), (11, 6));
    let (index, output) = (project.index(), project.output());
    assert_eq!(index["shaders"][0]["switches"], json!(["FOG", "UNUSED", "LIGHTS"]));
    let permutations = index["shaders"][0]["permutations"].as_array().unwrap();
    assert_eq!(permutations.len(), 10);
    for permutation in permutations {
        let fog = if permutation["values"][0] == true { "-DFOG" } else { "-DCLEAR" };
        let lights = format!("-DLIGHTS={}", permutation["values"][2]);
        let stdout = |words: &[&str]| {
            project.scoria(words).args(["lit.frag", "-O", "-Icommon", fog, &lights, "-o", "-"]).output().unwrap().stdout
        };
        assert_eq!(artefact(&output, permutation, "spirv"), stdout(&["glslc"]));
        assert_eq!(artefact(&output, permutation, "msl"), stdout(&["compile", "--to", "msl"]));
        let reflection: Value = serde_json::from_slice(artefact(&output, permutation, "reflection")).unwrap();
        assert_eq!(reflection["descriptors"][0]["members"][0]["name"], "tint");
        assert_eq!(reflection["metal"]["entry_name"], "main0");
    }
    assert_eq!(output.keys().filter(|name| name.ends_with(".spv")).count(), 6);
    assert_eq!(index["shaders"][1]["permutations"][0]["spirv"], "post/count.comp.spv");
}

#[test]
fn settings_are_the_flags_of_compile() {
    let project = Project::new();
    project.write(
        "a.vert",
        "#version 450\nlayout(constant_id = 3) const float Y = 1;\nvoid main() { gl_Position = vec4(Y); }",
    );
    project.write("a.hlsl", "float4 shade(float4 at : SV_Position) : SV_Target { return at * 2; }");
    project.write(
        "scoria.toml",
        r#"
        output = "out"
        defaults = { msl-version = 2.1, opengl = "310es" }
        shader = [
            { source = "a.vert", to = ["spvasm", "glsl"], invert-y = true, spec = { 3 = 2.5 } },
            { source = "a.vert", debug = true, optimize = "size" },
            { source = "post/count.comp", to = "opencl" },
            { source = "a.hlsl", stage = "frag", entry = "shade", optimize = true, to = ["spirv", "msl"] },
        ]"#,
    );
    project.build(&[]);
    let output = project.output();
    for (file, flags) in [
        ("a.vert.spvasm", "a.vert --invert-y --spec 3=2.5 --to spvasm"),
        ("a.vert.glsl", "a.vert --invert-y --spec 3=2.5 --to glsl --opengl 310es"),
        ("a.vert-2.spv", "a.vert -g -Os"),
        ("post/count.comp.cl", "post/count.comp --to opencl"),
        ("a.hlsl.spv", "a.hlsl -S frag -e shade -O --strip-debug"),
        ("a.hlsl.metal", "a.hlsl -S frag -e shade -O --to msl --msl-version 2.1"),
    ] {
        let expected = project.scoria(&["compile", "-o", "-"]).args(flags.split(' ')).output().unwrap().stdout;
        assert_eq!(output[file], expected, "{file}");
    }
}

#[test]
fn bytes_depend_on_neither_threads_nor_folder_nor_how_files_are_saved() {
    for format in ["files", "pack", "c-headers"] {
        let (one, other) = (Project::in_format(format), Project::in_format(format));
        for project in [&one, &other] {
            project.edit("scoria.toml", "[defaults]", "[defaults]\ndebug = true");
        }
        for name in ["scoria.toml", "lit.frag"] {
            let text = format!("\u{feff}{}", fs::read_to_string(other.path(name)).unwrap().replace('\n', "\r\n"));
            other.write(name, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        }
        one.build(&["-j1"]);
        one.build(&["-j8", other.folder.path().to_str().unwrap()]);
        assert!(one.output() == other.output() && one.output() == other.clean_output(), "{format}");
    }
}

#[test]
fn a_pack_holds_what_files_do() {
    let (files, packed) = (Project::new(), Project::in_format("pack"));
    assert_eq!(files.build(&[]), packed.build(&[]));
    let (loose, bytes) = (files.output(), &packed.output()["shaders.pack"]);
    let pack = scoria_pack::Pack::new(bytes).unwrap();
    let (loose_index, packed_index) = (files.index(), packed.index());
    for (number, shader) in pack.shaders().iter().enumerate() {
        for (row, permutation) in shader.permutations().enumerate() {
            for kind in shader.kinds() {
                let expected = artefact(&loose, &loose_index["shaders"][number]["permutations"][row], kind);
                assert_eq!(permutation.get(kind).unwrap(), expected);
                let place =
                    |key: &str| packed_index["shaders"][number]["permutations"][row][kind][key].as_u64().unwrap();
                assert_eq!(&bytes[place("offset") as usize..][..place("size") as usize], expected);
            }
        }
    }
}

#[test]
fn a_long_pack_is_the_same_whichever_thread_finishes_first() {
    let project = Project::in_format("pack");
    let lights: Vec<_> = (1..=40).collect();
    project.edit("scoria.toml", "[1, 4, 8]", &format!("{lights:?}"));
    project.build(&["-j8"]);
    let from_threads = project.output();
    // Nothing is compiled now, so the pack is written in one go.
    fs::remove_dir_all(project.path("out")).unwrap();
    assert_eq!(project.build(&["-j1"]).1, 0);
    assert!(project.output() == from_threads);
    let pack = scoria_pack::Pack::new(&from_threads["shaders.pack"]).unwrap();
    assert!(pack.shader("lit.frag").unwrap().permutations().all(|permutation| permutation.get("msl").is_ok()));
}

#[test]
fn a_list_of_sources_names_each_file_once() {
    let project = Project::new();
    project.write("other.comp", COUNT);
    project.edit("scoria.toml", "\"post/*.comp\"", r#"["post/count.comp", "**/*.comp"]"#);
    project.build(&[]);
    let names: Value = project.index()["shaders"].as_array().unwrap().iter().map(|it| it["name"].clone()).collect();
    assert_eq!(names, json!(["lit.frag", "post/count.comp", "other.comp"]));
}

#[test]
fn the_example_builds() {
    let (project, example) = (Project::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../../../examples/material"));
    for (name, contents) in super::snapshot(example.as_ref()).iter().filter(|(name, _)| !name.starts_with("build/")) {
        project.write(name, contents);
    }
    // Each switch is the same as the fourth after it.
    let manifest = fs::read_to_string(project.path("scoria.toml")).unwrap();
    let (start, switches) = manifest.split_once("[shader.permutations]\n").unwrap();
    let mut manifest = start.replace("64 }", "64");
    for (index, line) in switches.lines().enumerate() {
        manifest = format!("{}, {} = \"S{}\"", manifest.trim_end(), line.split(' ').next().unwrap(), index % 4);
    }
    project
        .write("scoria.toml", manifest + " }\npermutations = { S0 = [0, 1], S1 = [0, 1], S2 = [0, 1], S3 = [0, 1] }");
    assert_eq!((switches.lines().count(), project.build(&[])), (17, (16, 16)));
}

#[test]
#[ignore = "needs clang 19"]
fn c_headers_hold_what_files_do() {
    let (files, headers) = (Project::new(), Project::in_format("c-headers"));
    for project in [&files, &headers] {
        project.edit("scoria.toml", "UNUSED = [0, 1]", r#"UNUSED = [0, '"é??/" */']"#);
        project.build(&[]);
    }
    let program = r#"
        #include <stdio.h>
        #include "out/shaders.h"
        int main(void) {
            for (const struct scoria_artefact *it = scoria_artefacts; it->shader; it++) fwrite(it->data, 1, it->size, stdout);
            fprintf(stderr, "%s %zu", scoria_artefacts[6].values, sizeof post_count_comp_spv);
        }"#;
    headers.write("main.c", program);
    let mut clang = Command::new("clang-19");
    assert!(
        clang.args(["-std=c99", "-Wall", "-Werror", "main.c"]).current_dir(&headers.folder).status().unwrap().success()
    );
    let printed = Command::new(headers.path("a.out")).output().unwrap();

    let (index, output) = (files.index(), files.output());
    let permutations =
        index["shaders"].as_array().unwrap().iter().flat_map(|it| it["permutations"].as_array().unwrap());
    let names = permutations.flat_map(|it| [&it["spirv"], &it["msl"]]).filter_map(Value::as_str);
    assert!(printed.stdout == names.flat_map(|name| output[name].clone()).collect::<Vec<_>>());
    let size = output["post/count.comp.spv"].len();
    assert_eq!(String::from_utf8(printed.stderr).unwrap(), format!(r#"FOG=false,UNUSED="é??/" */,LIGHTS=1 {size}"#));
}

#[test]
fn stale_files_go_and_others_stay() {
    let project = Project::new();
    project.write("post/old.comp", COUNT);
    project.build(&[]);
    project.write("out/objects/a/notes.txt", "mine");
    fs::remove_file(project.path("post/old.comp")).unwrap();
    project.edit("lit.frag", "SCALE *", "SCALE * 3.0 *");
    project.edit("scoria.toml", "output =", "format = \"files\"\noutput =");
    for (old, new) in [("files", "files"), ("files", "c-headers"), ("c-headers", "pack"), ("pack", "files")] {
        project.edit("scoria.toml", old, new);
        project.build(&[]);
        let mut output = project.output();
        assert!(output.remove("objects/a/notes.txt").is_some());
        assert!(output == project.clean_output(), "{new}");
    }
}

#[test]
fn skip_compares_words() {
    let project = Project::new();
    project.edit("scoria.toml", "UNUSED = [0, 1]", r#"TYPE = ["float", "half"]"#);
    project.edit("scoria.toml", "FOG && LIGHTS == 8", "TYPE == half || !defined(FOG) || LIGHTS > 1");
    project.build(&[]);
    let permutations = project.index()["shaders"][0]["permutations"].take();
    assert_eq!((permutations.as_array().unwrap().len(), &permutations[0]["values"]), (1, &json!([true, "float", 1])));
}

/// A value's keys at every depth, with only the first item of each list.
fn shape(value: &Value) -> Value {
    match value {
        Value::Object(map) => map.iter().map(|(key, value)| (key.clone(), shape(value))).collect(),
        Value::Array(items) => items.iter().take(1).map(shape).collect(),
        _ => Value::Null,
    }
}

#[test]
fn the_index_is_as_the_manual_shows() {
    let (project, page) = (Project::new(), include_str!("../../../../../../docs/build.md"));
    project.build(&[]);
    let shown = page.split("```").find_map(|block| block.strip_prefix("json")).unwrap();
    assert_eq!(shape(&project.index()), shape(&shown.parse().unwrap()));
}
