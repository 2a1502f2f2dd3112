//! Loading shaders, which needs no device.

use std::fs;

use scoria_gpu::scoria::{Compiler, Source};
use scoria_gpu::{ErrorKind, Format, Layout, Shader};

use crate::support::refused;

#[test]
fn sources_with_includes_and_modules_load_from_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("body.glsl"), "void main() {}").unwrap();
    fs::write(
        path("a.comp"),
        "\u{feff}#version 450\r\n#extension GL_GOOGLE_include_directive : require\r\n#include \"body.glsl\"\r\n",
    )
    .unwrap();
    Shader::load(path("a.comp")).unwrap();

    let source = Source::new("b.comp", "#version 450\nvoid main() {}");
    let bytes = Compiler::new(&Shader::options()).compile(&source).unwrap().module.to_bytes();
    fs::write(path("whole.spv"), &bytes).unwrap();
    fs::write(path("cut.spv"), &bytes[..10]).unwrap();
    Shader::load(path("whole.spv")).unwrap();
    refused(Shader::load(path("cut.spv")), "cut.spv");
    refused(Shader::load(path("absent.comp")), "absent.comp");
}

#[test]
fn a_compile_error_keeps_its_diagnostics() {
    let error = refused(Shader::compile("bad.frag", "#version 450\nvoid main() { nothing = 1; }"), "nothing");
    assert_eq!((error.kind(), error.diagnostics()[0].location.as_ref().unwrap().line), (ErrorKind::Shader, 2));
}

#[test]
fn a_bad_layout_file_gives_its_line() {
    refused(Layout::from_toml("[[binding]]\nset = 0\nbinding = 0\ntype = \"bucket\"\nstages = [\"all\"]"), "line 4");
}

#[test]
fn qualifiers_name_formats() {
    let found = ["rgba8", "rg16_snorm", "rgb10_a2ui", "r11f_g11f_b10f", "r64ui", ""].map(Format::from_qualifier);
    let known = [Format::Rgba8Unorm, Format::Rg16Snorm, Format::Rgb10A2Uint, Format::Rg11B10Float].map(Some);
    assert_eq!(found[..], [&known[..], &[None; 2]].concat());
}
