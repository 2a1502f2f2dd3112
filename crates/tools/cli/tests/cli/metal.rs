//! Metal output. Each shader in `metal` has its flags in its first line, and its translation beside it.
//! `UPDATE_EXPECT=1` rewrites those. The other tests put translations through clang.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use xtask_metal::{Checker, Memory, Outcome, Runner};

use crate::answers::{answers, words};

fn tests() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests")
}

/// The source, and the report for a host.
fn translate(path: &Path, flags: &[&str]) -> (String, Value) {
    let mut scoria = Command::new(env!("CARGO_BIN_EXE_scoria"));
    scoria.args(["compile", "--to=msl", "--json"]).arg(path.file_name().unwrap()).args(flags);
    let output = scoria.current_dir(path.parent().unwrap()).output().unwrap();
    assert!(output.status.success(), "{}: {}", path.display(), String::from_utf8_lossy(&output.stderr));
    (String::from_utf8(output.stdout).unwrap(), serde_json::from_slice(&output.stderr).unwrap())
}

fn translate_case(path: &Path, more_flags: &[&str]) -> (String, Value) {
    let text = std::fs::read_to_string(path).unwrap();
    let flags = text.lines().next().unwrap().split_once("flags:").unwrap().1.split_whitespace();
    translate(path, &flags.chain(more_flags.iter().copied()).collect::<Vec<_>>())
}

fn cases() -> Vec<PathBuf> {
    let paths = std::fs::read_dir(tests().join("metal")).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it != "metal" && it != "toml")).collect();
    assert!(!cases.is_empty());
    cases
}

#[test]
fn shaders_give_their_translations() {
    for path in cases() {
        let (source, report) = translate_case(&path, &[]);
        let warning = |found: &Value| format!("// warning: {}\n", found["message"].as_str().unwrap());
        let warnings: String = report["diagnostics"].as_array().unwrap().iter().map(warning).collect();
        expect_test::expect_file![path.with_added_extension("metal")].assert_eq(&(warnings + &source));
    }
}

#[test]
#[ignore = "needs clang"]
fn translations_have_the_right_types_and_layouts() {
    let checker = Checker::new().unwrap();
    for path in cases() {
        for level in ["-O0", "-O"] {
            let (source, _) = translate_case(&path, &[level, "--msl-assert-layouts"]);
            assert_eq!(checker.errors(&source).unwrap(), None, "{} {level}\n{source}", path.display());
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn planted_mistakes_are_caught() {
    let checker = Checker::new().unwrap();
    for (case, right, wrong) in [
        ("functions.comp", "value, device Counts&", "value, thread Counts&"),
        ("functions.comp", "value, device Counts&", "value, constant Counts&"),
        ("functions.comp", "threadgroup uint (&tile)", "device uint (&tile)"),
        ("functions.comp", "thread uint& total", "threadgroup uint& total"),
        ("functions.comp", "constant Settings& settings, ", "device Settings& settings, "),
        ("atomics.comp", "(device atomic_uint*)", "(threadgroup atomic_uint*)"),
        ("atomics.comp", "(device atomic_int*)", "(device int*)"),
        ("layouts.comp", "packed_float4", "float4"),
        ("layouts.comp", "spvPadded<float, 16>", "spvPadded<float, 8>"),
        ("layouts.comp", "transpose(", "("),
        ("textures.frag", "depth2d<", "texture2d<"),
        ("textures.frag", "texture2d_array<", "texture2d<"),
        ("textures.frag", "access::write", "access::read"),
        ("textures.frag", "level(", "("),
        ("textures.frag", ".xy", ".xyz"),
    ] {
        let (source, _) = translate_case(&tests().join("metal").join(case), &["--msl-assert-layouts"]);
        assert!(source.contains(right), "{case} lacks {right}");
        assert!(checker.errors(&source.replace(right, wrong)).unwrap().is_some(), "{case} with {wrong}");
    }
}

#[test]
#[ignore = "needs clang"]
fn every_member_of_an_argument_buffer_is_at_eight_times_its_id() {
    let checker = Checker::new().unwrap();
    for (name, set, ids) in [
        ("texture-table.frag", 0, 451),
        ("storage-images.comp", 0, 8),
        ("every-descriptor.comp", 0, 13),
        ("bindless.vert", 1, 10_016),
    ] {
        let shader = tests().join("files/scenarios").join(name);
        let layout = shader.with_extension("layout.toml");
        let (source, _) = translate(&shader, &["--msl-argument-buffers", "--layout", layout.to_str().unwrap()]);
        let ty = format!("spvDescriptorSetBuffer{set}");
        let mut assertions = format!("static_assert(sizeof({ty}) == 8 * {ids});\n");
        for (declaration, rest) in source.lines().filter_map(|line| line.split_once(" [[id(")) {
            let (member, id) = (declaration.rsplit(' ').next().unwrap(), rest.split(')').next().unwrap());
            assertions += &format!("static_assert(__builtin_offsetof({ty}, {member}) == 8 * {id});\n");
        }
        assert_eq!(checker.errors(&(source + &assertions)).unwrap(), None, "{name}");
    }
}

#[test]
#[ignore = "needs clang"]
fn kernels_give_their_answers() {
    let runner = Runner::new().unwrap();
    let bytes = |text: &str| words(text).into_iter().flat_map(u32::to_le_bytes).collect::<Vec<u8>>();
    for answer in answers() {
        let Some((input, expected)) = answer.header("input").zip(answer.header("expect")) else { continue };
        for level in ["-O0", "-O"] {
            let (source, report) = translate(&answer.path, &[level]);
            let size = serde_json::from_value(report["metal"]["workgroup_size"].clone()).unwrap();
            let mut memory = Memory { buffers: [(0, bytes(input))].into(), ..Memory::default() };
            assert_eq!(runner.run(&source, size, &mut memory).unwrap(), Outcome::Ran);
            assert_eq!(memory.buffers[&0], bytes(expected), "{} {level}\n{source}", answer.path.display());
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn doubles_convert_as_the_processor_does() {
    const COUNT: usize = 4096;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("convert.comp");
    let shader = format!(
        "#version 450\nlayout(binding = 0) buffer Data {{ double numbers[]; }};\n\
         void main() {{ for (int i = 0; i < {COUNT}; i++) numbers[i] = double(float(numbers[i])); }}"
    );
    std::fs::write(&path, shader).unwrap();
    // Every exponent that a float has and some beyond, with fractions that often lie halfway between two floats.
    let mut random = fastrand::Rng::with_seed(64);
    let mut numbers = vec![0.0, -0.0, f64::INFINITY, f64::MIN, f64::MIN_POSITIVE, f64::NAN, f64::from(f32::MAX)];
    numbers.resize_with(COUNT, || {
        let fraction = random.u64(..1 << 52) & u64::MAX << random.u32(..53);
        f64::from_bits(random.u64(..2) << 63 | random.u64(865..1160) << 52 | fraction)
    });
    let bytes = |numbers: &[f64]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<u8>>();
    let mut memory = Memory { buffers: [(0, bytes(&numbers))].into(), ..Memory::default() };
    assert_eq!(Runner::new().unwrap().run(&translate(&path, &[]).0, [1; 3], &mut memory).unwrap(), Outcome::Ran);
    numbers.iter_mut().for_each(|number| *number = f64::from(*number as f32));
    assert!(memory.buffers[&0] == bytes(&numbers));
}
