//! The manifest, the indices and the pack of version 1, as users have stored them. Every release must pass these.

use std::fs;

use scoria_pack::Pack;
use serde_json::Value;

use super::{Project, snapshot};

fn stored(name: &str) -> Vec<u8> {
    fs::read(format!("{}/../../host/pack/tests/version-1/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The stored sources, with the index that they gave in a format.
fn stored_project(format: &str) -> (Project, Value) {
    let project = Project { folder: tempfile::tempdir().unwrap() };
    ["scoria.toml", "tint.frag"].iter().for_each(|name| project.write(name, stored(name)));
    project.edit("scoria.toml", "\"pack\"", &format!("{format:?}"));
    (project, serde_json::from_slice(&stored(&format!("index-of-{format}.json"))).unwrap())
}

/// Whether `new` has each key of `old`, with the same value. Places depend on the compiler, and need only be alike.
fn keeps(new: &Value, old: &Value, is_place: bool) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => old.iter().all(|(key, old)| {
            let is_place = is_place || ["spirv", "msl", "reflection"].contains(&key.as_str());
            new.get(key).is_some_and(|new| keeps(new, old, is_place))
        }),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| keeps(new, old, is_place))
        }
        _ if is_place => std::mem::discriminant(new) == std::mem::discriminant(old),
        _ => new == old,
    }
}

#[test]
fn the_manifest_gives_an_index_with_all_that_it_had() {
    for format in ["pack", "files"] {
        let (project, index) = stored_project(format);
        project.build(&[]);
        assert!(keeps(&project.index(), &index, false), "{:#}", project.index());
    }
}

/// Each artefact, by its shader, its values and its kind.
fn contents(pack: &[u8]) -> Vec<(String, &[u8])> {
    let mut all = Vec::new();
    for shader in Pack::new(pack).unwrap().shaders() {
        for permutation in shader.permutations() {
            let name = |kind| format!("{} {:?} {kind}", shader.name(), permutation.values());
            all.extend(shader.kinds().iter().map(|kind| (name(kind), permutation.get(kind).unwrap())));
        }
    }
    all
}

/// A build reads its earlier output for the permutations that fail, so this breaks them all.
#[test]
fn a_build_opens_the_pack_whole() {
    let ((project, _), pack) = (stored_project("pack"), stored("shaders.pack"));
    project.write("out/shaders.pack", &pack);
    project.write("tint.frag", "broken");
    project.fail(&[]);
    assert!(contents(&project.output()["shaders.pack"]) == contents(&pack));
}

#[test]
fn a_build_opens_the_index_whole() {
    let (project, index) = stored_project("files");
    project.write("out/index.json", stored("index-of-files.json"));
    let shaders = index["shaders"].as_array().unwrap();
    for permutation in shaders.iter().flat_map(|shader| shader["permutations"].as_array().unwrap()) {
        let files = permutation.as_object().unwrap().values().filter_map(Value::as_str);
        files.for_each(|name| project.write(&format!("out/{name}"), name));
    }
    let earlier = snapshot(&project.path("out"));
    project.write("tint.frag", "broken");
    project.fail(&[]);
    let (mut now, output) = (project.index(), project.output());
    for shader in now["shaders"].as_array_mut().unwrap() {
        for permutation in shader["permutations"].as_array_mut().unwrap() {
            assert_eq!(permutation.as_object_mut().unwrap().remove("failed"), Some(true.into()));
        }
    }
    assert!(keeps(&now, &index, false), "{now:#}");
    assert!(earlier.iter().all(|(name, contents)| name == "index.json" || output[name] == *contents));
}
