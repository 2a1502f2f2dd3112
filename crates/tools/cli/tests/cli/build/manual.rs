//! The examples of `docs/build.md`.

use serde_json::Value;

use super::Project;

const PAGE: &str = include_str!("../../../../../../docs/build.md");

fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    PAGE.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// The page's manifest, with sources for it.
pub(super) fn project() -> Project {
    let project = Project::new();
    project.write("scoria.toml", blocks("toml").collect::<String>());
    project.write("material.frag", super::LIT);
    project
}

pub(super) fn commands() -> impl Iterator<Item = &'static str> {
    blocks("sh").flat_map(str::lines).filter(|line| line.starts_with("scoria build"))
}

#[track_caller]
pub(super) fn run(project: &Project, command: &str) {
    let words = shlex::split(command).unwrap();
    let result = project.command(&[]).args(&words[2..]).output().unwrap();
    assert!(result.status.success(), "{command}: {}", String::from_utf8_lossy(&result.stderr));
}

/// The keys of a value and of all within it, with only the first item of each list.
fn shape(value: &Value) -> Value {
    match value {
        Value::Object(map) => map.iter().map(|(key, value)| (key.clone(), shape(value))).collect(),
        Value::Array(items) => items.iter().take(1).map(shape).collect(),
        _ => Value::Null,
    }
}

#[test]
fn the_manuals_examples_work() {
    let project = project();
    commands().filter(|command| !command.contains("--remote")).for_each(|command| run(&project, command));
    let index: Value = std::fs::read_to_string(project.path("build/shaders/index.json")).unwrap().parse().unwrap();
    assert_eq!(shape(&index), shape(&blocks("json").next().unwrap().parse().unwrap()));
    assert_eq!(index["shaders"][0]["permutations"].as_array().unwrap().len(), 9);
}
