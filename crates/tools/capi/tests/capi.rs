//! Installs the library, and uses it from the C and C++ programs in `c`.

#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const INSTALLER: &str = env!("CARGO_BIN_EXE_install-scoria-c");
const CC: &str = "cc -D_GNU_SOURCE -Wall -Werror -Wno-unused-function -pthread";

/// A home folder with the programs' sources, and the library in `scoria`.
struct Home(tempfile::TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        home.shell(&format!("cp '{}'/tests/c/* . && '{INSTALLER}' scoria", env!("CARGO_MANIFEST_DIR")));
        home
    }

    /// `$REAL` is the prefix of the real libshaderc.
    fn shell(&self, script: &str) -> String {
        let mut command = Command::new("sh");
        command.args(["-ec", script]).current_dir(&self.0).env("HOME", self.0.path()).env_remove("LD_LIBRARY_PATH");
        command.env("PKG_CONFIG_PATH", self.0.path().join("scoria/lib/pkgconfig"));
        let output = command.envs(reference().map(|prefix| ("REAL", prefix))).output().unwrap();
        assert!(output.status.success(), "{script}\n{}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn exports(&self, library: &str) -> BTreeSet<String> {
        let symbols = self.shell(&format!("nm --dynamic --defined-only --format=just-symbols {library}"));
        symbols.lines().filter(|name| !name.starts_with('_')).map(str::to_owned).collect()
    }
}

fn reference() -> Option<PathBuf> {
    Some(Path::new(&env::var_os("REFERENCE_BIN")?).parent()?.to_owned())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
}

#[test]
fn installing_replaces_an_earlier_release_but_not_another_libshaderc() {
    let home = Home::new();
    home.shell(&format!("'{INSTALLER}' scoria && test -f scoria/lib/libshaderc_shared.so.1"));
    home.shell("mkdir -p other/lib && echo theirs >other/lib/libshaderc.so.1");
    let refusal = home.shell(&format!("! '{INSTALLER}' other 2>&1"));
    assert_eq!(refusal, "error: 'other/lib/libshaderc.so.1' belongs to another libshaderc: choose another prefix\n");
    assert_eq!(home.shell("cat $(find other -type f)"), "theirs\n");
}

#[test]
#[ignore = "needs a C compiler and libshaderc"]
fn the_functions_and_numbers_are_libshadercs() {
    let home = Home::new();
    let ours = home.exports("scoria/lib/libscoria_c.so");
    let headers = home.shell("cat scoria/include/scoria.h scoria/include/shaderc/shaderc.h");
    let declared = headers.split('(').filter_map(|before| words(before).last());
    let declared = declared.filter(|name| name.starts_with("shaderc_") || name.starts_with("scoria_"));
    assert_eq!(ours, declared.map(str::to_owned).collect());
    let (own, shared): (BTreeSet<_>, _) = ours.into_iter().partition(|name| name.starts_with("scoria_"));
    assert_eq!((own.len(), shared), (9, home.exports("$REAL/lib/libshaderc.so")));

    // The real prototypes are declared again after ours, which C allows only if they agree.
    let theirs = home.shell("cc -E -P -I $REAL/include $REAL/include/shaderc/shaderc.h");
    let prototypes = theirs.split_inclusive(';').filter(|text| text.contains("shaderc_") && text.ends_with(");"));
    let prototypes: String = prototypes.filter(|text| !text.contains("typedef")).collect();
    let enumerations = theirs.split("enum").skip(1).filter_map(|text| Some(text.split_once('{')?.1.split_once('}')?.0));
    let names: BTreeSet<&str> = enumerations.flat_map(words).filter(|word| word.starts_with("shaderc_")).collect();
    assert!(names.len() > 180 && prototypes.matches(';').count() == 45);
    let prints: String = names.iter().map(|name| format!("printf(\"{name} %d\\n\", {name});\n")).collect();
    let program = format!("#include <shaderc/shaderc.h>\n#include <stdio.h>\n{prototypes}\nint main() {{ {prints} }}");
    fs::write(home.0.path().join("numbers.c"), program).unwrap();
    let numbers = |prefix| home.shell(&format!("{CC} -I {prefix}/include numbers.c && ./a.out"));
    assert_eq!(numbers("scoria"), numbers("$REAL"));
}

#[test]
#[ignore = "needs a C compiler and libshaderc"]
fn a_program_that_was_built_for_libshaderc_behaves_the_same() {
    let home = Home::new();
    home.shell(&format!("{CC} -I $REAL/include shaderc.c -L $REAL/lib -lshaderc -Wl,--allow-shlib-undefined"));
    home.shell("LD_LIBRARY_PATH=$REAL/lib ./a.out");
    home.shell("export LD_LIBRARY_PATH=scoria/lib && ldd a.out | grep scoria/lib && ./a.out");
}

#[test]
#[ignore = "needs a C compiler with AddressSanitizer, and pkg-config"]
fn both_libraries_work_and_leak_nothing() {
    let home = Home::new();
    for (program, package) in [("shaderc.c", "shaderc_combined"), ("own.c", "scoria")] {
        home.shell(&format!("{CC} -fsanitize=address -no-pie {program} $(pkg-config --cflags --libs {package})"));
        home.shell("LD_LIBRARY_PATH=scoria/lib ./a.out");
    }
    assert!(home.shell(". ./metal.sh").contains("fragment main0_out main0("));
}

#[test]
#[ignore = "needs clang 19, pkg-config and libshaderc"]
fn shadercs_own_cpp_header_works_with_ours() {
    Home::new().shell(
        "cp $REAL/include/shaderc/shaderc.hpp scoria/include/shaderc
        clang++-19 -std=c++11 -Wall -Wpedantic -Werror -include scoria.h -I scoria/include/shaderc wrapper.cpp \
            $(pkg-config --cflags --libs shaderc)
        LD_LIBRARY_PATH=scoria/lib ./a.out",
    );
}
