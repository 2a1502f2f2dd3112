//! Installs the C library from where Cargo has just built it: under its own name and libshaderc's, with the headers and
//! the pkg-config files.

use std::env::consts::OS;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use clap::Parser;

const BUILT: Option<&str> = scoria_embed::library_folder!(scoria_c);

const FORWARD: &str = "#include \"shaderc.h\"\n";
const OWN_HEADER: &str = "include/scoria.h";
const HEADERS: [(&str, &str); 4] = [
    (OWN_HEADER, include_str!("../../include/scoria.h")),
    ("include/shaderc/shaderc.h", include_str!("../../include/shaderc/shaderc.h")),
    ("include/shaderc/env.h", FORWARD),
    ("include/shaderc/status.h", FORWARD),
];

/// The release of libshaderc whose interface this has.
const SHADERC_VERSION: &str = "2026.3";

/// Each file's folder, its name, and libshaderc's names for it: Google's own, and those of Linux distributions.
const LIBRARIES: &[(&str, &str, &[&str])] = if cfg!(target_env = "msvc") {
    &[
        ("bin", "scoria_c.dll", &["shaderc_shared.dll"]),
        ("lib", "scoria_c.dll.lib", &["shaderc_shared.lib"]),
        ("lib", "scoria_c.lib", &["shaderc_combined.lib"]),
    ]
} else if cfg!(windows) {
    &[
        ("bin", "scoria_c.dll", &["libshaderc_shared.dll"]),
        ("lib", "libscoria_c.dll.a", &["libshaderc_shared.dll.a"]),
        ("lib", "libscoria_c.a", &["libshaderc_combined.a"]),
    ]
} else if cfg!(target_vendor = "apple") {
    &[
        ("lib", "libscoria_c.dylib", &["libshaderc_shared.dylib", "libshaderc_shared.1.dylib"]),
        ("lib", "libscoria_c.a", &["libshaderc_combined.a"]),
    ]
} else {
    &[
        (
            "lib",
            "libscoria_c.so",
            &["libshaderc_shared.so", "libshaderc_shared.so.1", "libshaderc.so", "libshaderc.so.1"],
        ),
        ("lib", "libscoria_c.a", &["libshaderc_combined.a"]),
    ]
};

/// Installs Scoria's C library, which also stands in for libshaderc.
#[derive(Parser)]
struct Args {
    /// The folder in which to fill `lib` and `include`.
    prefix: PathBuf,
}

enum Contents {
    Text(String),
    Copy(PathBuf),
    /// Of a file in the same folder.
    Alias(&'static str),
}

fn main() -> ExitCode {
    let outcome = install(&Args::parse().prefix);
    outcome.map_err(|message| eprintln!("error: {message}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn install(prefix: &Path) -> Result<(), String> {
    let built = BUILT.map(Path::new).filter(|built| LIBRARIES.iter().all(|(_, name, _)| built.join(name).is_file()));
    let files = files(built.ok_or("the libraries are not where they were built: start this with `cargo run`")?);
    let is_upgrade = prefix.join(OWN_HEADER).exists();
    if let Some(other) = files.iter().map(|(name, _)| prefix.join(name)).find(|path| !is_upgrade && path.exists()) {
        return Err(format!("'{}' belongs to another libshaderc: choose another prefix", other.display()));
    }
    files.iter().try_for_each(|(name, contents)| {
        let path = prefix.join(name);
        write(&path, contents).map_err(|error| format!("cannot write '{}': {error}", path.display()))
    })
}

fn files(built: &Path) -> Vec<(String, Contents)> {
    let mut files = Vec::from(HEADERS.map(|(name, text)| (name.to_owned(), Contents::Text(text.into()))));
    for &(folder, name, aliases) in LIBRARIES {
        files.push((format!("{folder}/{name}"), Contents::Copy(built.join(name))));
        files.extend(aliases.iter().map(|alias| (format!("{folder}/{alias}"), Contents::Alias(name))));
    }
    // What Rust's standard library needs, and a shared library brings with it.
    let system = match OS {
        "windows" => "-lkernel32 -lntdll -luserenv -lws2_32 -ldbghelp",
        "linux" => "-lpthread -ldl -lm",
        _ => "-lpthread -lm",
    };
    let (shared, combined) = ("-lshaderc_shared".to_owned(), format!("-lshaderc_combined {system}"));
    for (name, version, libraries) in [
        ("scoria", env!("CARGO_PKG_VERSION"), &shared),
        ("scoria_static", env!("CARGO_PKG_VERSION"), &combined),
        ("shaderc", SHADERC_VERSION, &shared),
        ("shaderc_combined", SHADERC_VERSION, &combined),
        ("shaderc_static", SHADERC_VERSION, &combined),
    ] {
        files.push((format!("lib/pkgconfig/{name}.pc"), Contents::Text(pkg_config(name, version, libraries))));
    }
    files
}

/// Its paths follow the file, so that the prefix can be moved.
fn pkg_config(name: &str, version: &str, libraries: &str) -> String {
    format!(
        "prefix=${{pcfiledir}}/../..\nlibdir=${{prefix}}/lib\nincludedir=${{prefix}}/include\n\n\
         Name: {name}\nDescription: Scoria's shader compiler\nVersion: {version}\n\
         Libs: -L${{libdir}} {libraries}\nCflags: -I${{includedir}}\n"
    )
}

fn write(path: &Path, contents: &Contents) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    // A program that has the old library loaded must not see it change.
    _ = fs::remove_file(path);
    match contents {
        Contents::Text(text) => fs::write(path, text),
        Contents::Copy(from) => fs::copy(from, path).map(drop),
        #[cfg(unix)]
        Contents::Alias(name) => std::os::unix::fs::symlink(name, path),
        #[cfg(not(unix))]
        Contents::Alias(name) => fs::copy(path.with_file_name(name), path).map(drop),
    }
}
