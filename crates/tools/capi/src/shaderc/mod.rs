//! `shaderc.h`: libshaderc's functions, with its numbers and its form of messages.

mod includes;
mod outcome;
mod setters;
mod settings;
mod values;

use std::ffi::{CStr, c_char, c_int, c_uint};

use scoria::{Compiler, Error, Language, Module, Source, Stage, Target};

use self::includes::{Host, Inclusions};
use self::outcome::{Outcome, Status};
use self::settings::Settings;
use self::values::Kind;
use crate::{raw, worker};

/// A compiler has no state, but each has an address of its own.
type Handle = u8;

#[unsafe(no_mangle)]
extern "C" fn shaderc_compiler_initialize() -> *mut Handle {
    raw::give(0)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shaderc_compiler_release(compiler: *mut Handle) {
    // SAFETY: the header's.
    unsafe { raw::release(compiler) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Product {
    Binary,
    Assembly,
    Preprocessed,
}

struct Job<'a> {
    product: Product,
    text: &'a [u8],
    kind: Kind,
    name: &'a CStr,
    entry: &'a CStr,
    settings: &'a Settings,
}

impl Job<'_> {
    fn run(&self) -> Outcome {
        let name = self.name.to_string_lossy();
        let work = |caller: &_| {
            let outcome = self.compile(&Source::new(&name, self.text), &mut Inclusions::new(self.name, caller));
            outcome.unwrap_or_else(|error| Outcome::new(Status::CompilationError, &[], &name, error.diagnostics()))
        };
        let mut host = Host::new(self.settings.callbacks);
        let outcome = worker::run_with(work, |request| host.answer(&request));
        outcome.unwrap_or_else(|message| Outcome::refusal(Status::InternalError, &name, message))
    }

    fn compile(&self, source: &Source, includer: &mut Inclusions<'_>) -> Result<Outcome, Error> {
        let mut options = self.settings.resolve()?;
        if options.language == Some(Language::Hlsl) {
            options.entry_point = self.entry.to_string_lossy().into_owned();
        }
        options.stage = self.kind.stage;
        let success = |bytes: &[u8], warnings: &[_]| Outcome::new(Status::Success, bytes, source.name(), warnings);
        if self.product == Product::Preprocessed {
            // Looking for the stage would ask the host for each file twice.
            options.stage.get_or_insert(Stage::Vertex);
            let done = Compiler::new(&options).includer(includer).preprocess(source)?;
            return Ok(success(done.text.as_bytes(), &done.warnings));
        }
        if !self.kind.is_forced {
            let declared = scoria::batch::declared_stage(&mut Compiler::new(&options).includer(includer), source)?;
            options.stage = declared.or(options.stage);
        }
        if options.stage.is_none() {
            return Ok(Outcome::new(Status::InvalidStage, &[], source.name(), &[]));
        }
        let done = Compiler::new(&options).includer(includer).compile(source)?;
        Ok(match self.product {
            Product::Assembly => success(done.module.disassemble()?.as_bytes(), &done.warnings),
            _ => success(bytemuck::cast_slice(done.module.words()), &done.warnings),
        })
    }
}

macro_rules! compile_into {
    ($($function:ident => $product:ident,)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $function(
            _: *const Handle,
            text: *const u8,
            size: usize,
            kind: c_int,
            name: *const c_char,
            entry: *const c_char,
            settings: Option<&Settings>,
        ) -> *mut Outcome {
            // SAFETY: the header's.
            let (text, name, entry) = unsafe { (raw::items(text, size), raw::string(name), raw::string(entry)) };
            let Some(name) = name else {
                return raw::give(Outcome::refusal(Status::CompilationError, "shaderc", "the source's name is null"));
            };
            let settings = match settings {
                Some(settings) => settings,
                None => &Settings::default(),
            };
            let (kind, entry) = (Kind::from(kind), entry.unwrap_or(c"main"));
            raw::give(Job { product: Product::$product, text, kind, name, entry, settings }.run())
        }
    )*};
}

compile_into! {
    shaderc_compile_into_spv => Binary,
    shaderc_compile_into_spv_assembly => Assembly,
    shaderc_compile_into_preprocessed_text => Preprocessed,
}

/// As in libshaderc, the module is SPIR-V 1.0 whatever the options say.
#[unsafe(no_mangle)]
unsafe extern "C" fn shaderc_assemble_into_spv(
    _: *const Handle,
    text: *const u8,
    size: usize,
    _: Option<&Settings>,
) -> *mut Outcome {
    const NAME: &str = "assembly";
    // SAFETY: the header's.
    let text = unsafe { raw::items(text, size) };
    let outcome = worker::run(|| match Module::assemble(&Source::new(NAME, text), Some(Target::VULKAN_1_0)) {
        Ok(module) => Outcome::new(Status::Success, bytemuck::cast_slice(module.words()), NAME, &[]),
        Err(error) => Outcome::new(Status::InvalidAssembly, &[], NAME, error.diagnostics()),
    });
    raw::give(outcome.unwrap_or_else(|message| Outcome::refusal(Status::InternalError, NAME, message)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shaderc_get_spv_version(version: *mut c_uint, revision: *mut c_uint) {
    // SAFETY: the header's.
    unsafe {
        raw::store(version, 0x0001_0600);
        raw::store(revision, 1);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shaderc_parse_version_profile(
    text: *const c_char,
    version: *mut c_int,
    profile: *mut c_int,
) -> bool {
    // SAFETY: the header's.
    unsafe {
        let parsed = raw::string(text).and_then(|text| values::version_and_profile(text.to_str().ok()?));
        let Some((number, index)) = parsed else { return false };
        raw::store(version, number);
        raw::store(profile, index);
    }
    true
}
