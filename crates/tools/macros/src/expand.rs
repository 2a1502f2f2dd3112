//! Compiles the shader, and writes the Rust that stands for it.

use std::path::{Path, PathBuf};

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use scoria::{Compiled, Compiler, DebugInfo, Diagnostic, Optimization, Options, Severity};
use scoria_fs::Files;
use scoria_interface::Reflection;
use syn::{Error, Result};

use crate::request::{ModuleHeading, Request};
use crate::structs;

pub(crate) fn expand(request: &Request) -> Result<TokenStream> {
    let mut shader = Shader::new(request);
    let Compiled { module, warnings, .. } = shader.compile(&request.options)?;
    let dependencies = shader.dependencies()?;
    let warnings = warnings.iter().map(|warning| rust_warning(warning, request.path.span()));
    let words = module.words();
    let words = quote!({
        #(#dependencies)*
        #(#warnings)*
        const WORDS: &[::core::primitive::u32] = &[#(#words),*];
        WORDS
    });
    let Some(ModuleHeading { attributes, visibility, name }) = &request.module else { return Ok(words) };

    let reflection = shader.reflect()?;
    let workgroup_size = workgroup_size(&reflection);
    let structs = structs::declare(&reflection, &request.derives).map_err(|message| shader.error(message))?;
    let summary = format!("The shader `{}`.", request.path.value());
    Ok(quote! {
        #[doc = #summary]
        #[doc = ""]
        #(#attributes)*
        #[allow(dead_code, non_camel_case_types, non_snake_case)]
        #visibility mod #name {
            /// The SPIR-V module.
            pub const WORDS: &[::core::primitive::u32] = #words;
            #workgroup_size
            #structs
        }
    })
}

struct Shader<'a> {
    request: &'a Request,
    /// The package's folder. Names start from it, so that a module does not depend on where that is.
    root: PathBuf,
    files: Files,
}

impl<'a> Shader<'a> {
    fn new(request: &'a Request) -> Self {
        let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| ".".into()));
        Self { request, files: Files::new(&request.folders).relative_to(&root), root }
    }

    fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::new(self.request.path.span(), message)
    }

    fn compile(&mut self, options: &Options) -> Result<Compiled> {
        let path = self.request.path.value();
        let source = self.files.read(&path).map_err(|error| {
            self.error(format!("cannot read '{path}' in the package's folder, '{}': {error}", self.root.display()))
        })?;
        Compiler::new(options).includer(&mut self.files).compile(&source).map_err(|error| {
            let errors = error.diagnostics().iter().filter(|it| it.severity == Severity::Error);
            let all = errors.map(|it| self.error(without_severity(it))).reduce(|mut all, next| {
                all.combine(next);
                all
            });
            all.unwrap_or_else(|| self.error(error))
        })
    }

    /// The optimizer drops names and unused blocks, and the program's types must not depend on that.
    fn reflect(&mut self) -> Result<Reflection> {
        let mut options = self.request.options.clone();
        (options.optimization, options.debug_info, options.validate) = (Optimization::None, DebugInfo::Names, false);
        scoria_interface::reflect(self.compile(&options)?.module.words()).map_err(|error| self.error(error))
    }

    /// Stable Rust tracks a file only if it is included. An unused constant leaves nothing in the program.
    fn dependencies(&self) -> Result<Vec<TokenStream>> {
        let track = |name: &Path| {
            let path = std::path::absolute(self.root.join(name)).map_err(|error| self.error(error))?;
            let text = path.to_str().ok_or_else(|| self.error(format!("the path {path:?} is not Unicode")))?;
            Ok(quote!(
                const _: &[::core::primitive::u8] = ::core::include_bytes!(#text);
            ))
        };
        self.files.paths().map(track).collect()
    }
}

/// The Rust compiler says `error` or `warning` itself.
fn without_severity(diagnostic: &Diagnostic) -> String {
    let text = diagnostic.to_string();
    text.trim_start_matches(&diagnostic.severity.to_string()).trim_start_matches(": ").to_owned()
}

/// In stable Rust, a macro can warn only by using something deprecated.
fn rust_warning(diagnostic: &Diagnostic, place: Span) -> TokenStream {
    let note = without_severity(diagnostic);
    quote_spanned!(place=> {
        #[deprecated(note = #note)]
        const SHADER_WARNING: () = ();
        const _: () = SHADER_WARNING;
    })
}

fn workgroup_size(reflection: &Reflection) -> Option<TokenStream> {
    let [entry] = &reflection.entry_points[..] else { return None };
    let sizes: Vec<u32> = entry.workgroup_size?.iter().map(|size| size.value).collect::<Option<_>>()?;
    Some(quote! {
        /// The invocations of one workgroup, with specialization constants at their defaults.
        pub const WORKGROUP_SIZE: [::core::primitive::u32; 3] = [#(#sizes),*];
    })
}

#[cfg(all(test, feature = "glsl"))]
mod tests {
    #[test]
    fn faults_are_explained() {
        let mut transcript = String::new();
        for arguments in [
            r#""tests/errors/undeclared.frag""#,
            r#""tests/errors/tint.glsl""#,
            r#"mod sums = "tests/errors/overlap.comp""#,
            r#"concat!("a", ".frag")"#,
            r#""a.frag", optimise = "speed""#,
            r#""a.frag", optimize = "fast""#,
            r#""a.frag", stage = "pixel""#,
            r#""a.frag", debug = true, debug = false"#,
            r#""a.frag", include = "common""#,
            r#""a.frag", derive = [Hash]"#,
        ] {
            transcript += &format!("include_shader!({arguments})\n");
            let errors = syn::parse_str(arguments).and_then(|request| super::expand(&request)).unwrap_err();
            errors.into_iter().for_each(|error| transcript += &format!("{error}\n\n"));
        }
        expect_test::expect_file!["../tests/errors/expected.txt"].assert_eq(&transcript.replace('\\', "/"));
    }
}
