//! How often a few shaders allocate, which is steady where timings are not. `UPDATE_EXPECT=1` records new counts.

use std::path::Path;

use scoria::*;

/// Releases of Rust and of dependencies move the counts a little.
const SLACK: f64 = 0.05;

fn read(path: &str) -> Source {
    Source::new(path, std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)).unwrap())
}

fn counts(path: &str) -> [(&'static str, u64); 4] {
    let (source, mut options) = (read(path), Options::default());
    options.target = "vulkan1.2".parse().unwrap();
    options.define("MAX_LIGHTS", "64");
    for switch in ["NORMAL_MAP", "LOCAL_LIGHTS", "SHADOWS", "SOFT_SHADOWS", "ENVIRONMENT", "FOG"] {
        options.define(switch, "1");
    }
    let mut includer = |include: Include<'_>| Ok(read(&format!("examples/material/common/{}", include.name)));
    let mut compile =
        |options: &Options| Compiler::new(options).includer(&mut includer).compile(&source).unwrap().module;
    let count = |work: &mut dyn FnMut()| allocation_counter::measure(work).count_total;
    let (module, mut optimizing) = (compile(&options), options.clone());
    optimizing.optimization = Optimization::Speed;
    [
        ("compile", count(&mut || drop(compile(&options)))),
        ("optimized", count(&mut || drop(compile(&optimizing)))),
        ("validate", count(&mut || module.validate(options.target).unwrap())),
        ("to-msl", count(&mut || drop(module.to_msl(&Default::default()).unwrap()))),
    ]
}

#[test]
fn allocation_counts_are_as_recorded() {
    let shaders = [
        "examples/plasma.frag",
        "examples/material/material.frag",
        "crates/scoria/tests/translate/majorness.comp.hlsl",
    ];
    let recorded = read("crates/scoria/tests/allocations.txt");
    let mut recorded = recorded.text().lines().filter_map(|line| line.rsplit(' ').next()?.parse::<u64>().ok());
    let mut table = String::new();
    for (path, (step, count)) in shaders.into_iter().flat_map(|path| counts(path).map(|count| (path, count))) {
        let near = recorded.next().filter(|&known| known.abs_diff(count) as f64 <= SLACK * known as f64);
        table += &format!("{path} {step} {}\n", near.unwrap_or(count));
    }
    expect_test::expect_file!["../allocations.txt"].assert_eq(&table);
}
