//! Each module in `modules/` is read, compared with the IR beside it, and written back as valid SPIR-V.
//! `UPDATE_EXPECT=1` rewrites the expected files.

use std::path::{Path, PathBuf};

use scoria_spirv::{AssembleOptions, Op, TargetEnv, Version};

fn modules() -> Vec<(PathBuf, Vec<u32>)> {
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/modules")).unwrap();
    let inputs = files.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "spvasm");
    let options = AssembleOptions { version: Some(Version::V1_3), ..AssembleOptions::default() };
    let mut modules: Vec<_> = inputs
        .map(|path| (path.clone(), scoria_spirv::assemble(std::fs::read_to_string(path).unwrap(), &options).unwrap()))
        .collect();
    modules.sort();
    assert!(!modules.is_empty());
    modules
}

fn validate(words: &[u32]) -> Result<(), String> {
    scoria_validate::validate(words, &scoria_validate::Options::new(TargetEnv::Universal1_3))
        .map_err(|errors| errors[0].to_string())
}

fn write(mut module: scoria_ir::Module) -> Vec<u32> {
    scoria_opt::legalize(&mut module);
    scoria_spirv_writer::write(&module).unwrap()
}

#[test]
fn modules_are_read_as_expected_and_written_back_valid() {
    for (path, words) in modules() {
        println!("{}", path.display());
        validate(&words).unwrap();
        let module = scoria_spirv_reader::read(&words).unwrap();
        scoria_ir::verify(&module).unwrap();
        let text = module.to_string();
        expect_test::expect_file![path.with_extension("ir")].assert_eq(&text);
        assert_eq!(scoria_ir::parse(&text).unwrap().to_string(), text);
        validate(&write(module)).unwrap();
    }
}

#[test]
fn a_module_cut_short_or_with_a_changed_word_never_panics() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (_, words) in modules() {
        let refused = (0..words.len()).filter(|&length| scoria_spirv_reader::read(&words[..length]).is_err()).count();
        assert!(refused > words.len() / 2);
        for _ in 0..2000 {
            let mut changed = words.clone();
            changed[rng.usize(5..words.len())] =
                if rng.bool() { rng.u32(..words[3]) } else { words[rng.usize(..words.len())] };
            let read = scoria_spirv_reader::read(&changed);
            let names_what_the_ir_lacks =
                read.as_ref().is_err_and(|error| error.place.is_some_and(|(op, _)| op == Op::ExtInst));
            if validate(&changed).is_ok() && !names_what_the_ir_lacks {
                let mut module = read.unwrap();
                scoria_ir::verify(&module).unwrap();
                scoria_opt::run(
                    &mut module,
                    &[scoria_opt::Step::Recipe(scoria_opt::Recipe::Speed)],
                    &Default::default(),
                    &mut |_, _, _| {},
                );
                validate(&write(module)).unwrap();
            }
        }
    }
}
