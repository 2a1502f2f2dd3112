use std::fs;
use std::path::Path;

use scoria::{Compiler, Options};
use scoria_fs::{Files, depfile};

/// Writes the files, preprocesses the first, and returns its tokens, or the first error.
fn preprocess(contents: &[(&str, &str)], files: impl FnOnce(&Path) -> Files) -> String {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in contents {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut files = files(folder.path());
    let source = files.read(folder.path().join(contents[0].0)).unwrap();
    match Compiler::new(&Options::default()).includer(&mut files).preprocess(&source) {
        Ok(done) => done.text.lines().filter(|line| !line.starts_with('#')).collect(),
        Err(error) => error.diagnostics()[0].message.replace(folder.path().to_str().unwrap(), "").replace('\\', "/"),
    }
}

#[test]
fn quotes_look_beside_the_includer_first_and_angles_do_not() {
    let contents = [
        ("src/main.vert", "#include \"a.h\"\n#include <a.h>\n#include \"b.h\""),
        ("src/a.h", "beside,"),
        ("src/b.h/is-a-folder", ""),
        ("first/a.h", "first,"),
        ("second/a.h", "second,"),
        ("second/b.h", "b"),
    ];
    assert_eq!(preprocess(&contents, |root| Files::new([root.join("first"), root.join("second")])), "beside,first,b");
}

#[test]
fn outer_folders_are_searched_on_request() {
    let contents =
        [("src/main.vert", "#include \"sub/a.h\""), ("src/sub/a.h", "#include \"b.h\""), ("src/b.h", "outer")];
    let files = |root: &Path| Files::new([root.join("other")]);
    assert_eq!(preprocess(&contents, |root| files(root).searching_outer_folders()), "outer");
    assert_eq!(preprocess(&contents, files), "cannot include `b.h`: it is not in '/src/sub' or '/other'");
}

#[test]
fn pragma_once_knows_a_file_by_any_path_but_not_its_copy() {
    let header = "#pragma once\nx";
    let main = "#include \"a.h\"\n#include \"sub/../a.h\"\n#include \"sub/a.h\"";
    let contents = [("main.vert", main), ("a.h", header), ("sub/a.h", header)];
    assert_eq!(preprocess(&contents, |root| Files::new([root])), "xx");
}

#[test]
fn names_stay_names_in_a_depfile() {
    let rule = depfile("out dir/a.spv", [r"C:\shaders\a.frag", "$#:.h", r"back\ slash", "new\nline"]);
    assert_eq!(rule, r"out\ dir/a.spv: C:\shaders\a.frag $$\#\:.h back\\\ slash new?line".to_owned() + "\n");
}
