//! `scoria.h`: validation, reflection and translation. Options are flags, so new ones leave the header alone.

use std::ffi::{CString, c_char};

use clap::Parser;
use scoria::{Diagnostic, Error, Module, PipelineLayout, Source, Target};
use scoria_common::translate::{Destination, Request, TranslateArgs};
use scoria_common::{plain_error, target_of};
use serde_json::{Map, Value};

use crate::{raw, worker};

#[derive(Parser)]
struct Reflect {}

#[derive(Parser)]
struct Validate {
    #[arg(long)]
    target_env: Option<Target>,
    #[arg(long)]
    entry: Option<String>,
    #[arg(long)]
    layout_text: Option<String>,
}

#[derive(Parser)]
struct Translate {
    #[command(flatten)]
    input: Validate,
    #[arg(long)]
    to: Destination,
    #[arg(long)]
    invert_y: bool,
    #[command(flatten)]
    flags: TranslateArgs,
}

#[derive(Default)]
struct Made {
    source: String,
    json: Map<String, Value>,
    warnings: Vec<Diagnostic>,
}

impl Validate {
    /// The module's request, once it is valid and has the entry point that was named.
    fn request<'a>(&'a self, module: &'a Module) -> Result<Request<'a>, Error> {
        module.validate(self.target_env.unwrap_or_else(|| target_of(module)))?;
        if self.entry.is_some() || self.layout_text.is_some() {
            let entries = reflect(module)?.entry_points;
            if let Some(name) = self.entry.as_ref().filter(|&name| entries.iter().all(|entry| entry.name != *name)) {
                return Err(plain_error(format!("the module has no entry point named `{name}`")));
            }
            if self.entry.is_none() && entries.len() > 1 && entries.iter().all(|entry| entry.name != "main") {
                return Err(plain_error("the module has several entry points: choose one with `--entry`"));
            }
        }
        let layout = self.layout_text.as_ref().map(|text| PipelineLayout::parse(&Source::new("layout", text)));
        Ok(Request {
            module,
            entry: self.entry.as_deref().unwrap_or("main"),
            layout: layout.transpose()?,
            flip_y: false,
        })
    }

    fn run(self, module: &Module) -> Result<Made, Error> {
        let request = self.request(module)?;
        let check = |layout| scoria::batch::check_layout(module, layout, request.entry_point().as_deref());
        Ok(Made { warnings: request.layout.as_ref().map_or(Ok(Vec::new()), check)?, ..Made::default() })
    }
}

impl Reflect {
    fn run(self, module: &Module) -> Result<Made, Error> {
        let json = reflect(module)?.to_json().as_object_mut().map(std::mem::take).unwrap_or_default();
        Ok(Made { json, ..Made::default() })
    }
}

impl Translate {
    fn run(self, module: &Module) -> Result<Made, Error> {
        self.flags.check(Some(self.to))?;
        let (request, mut made) = (Request { flip_y: self.invert_y, ..self.input.request(module)? }, Made::default());
        made.source = self.flags.translate(self.to, &request, &mut made.json, &mut made.warnings)?;
        Ok(made)
    }
}

fn reflect(module: &Module) -> Result<scoria_interface::Reflection, Error> {
    scoria_interface::reflect(module.words()).map_err(|error| plain_error(error.to_string()))
}

fn parse<Flags: Parser>(words: &[String]) -> Result<Flags, Error> {
    let command = Flags::command().no_binary_name(true).disable_help_flag(true);
    command.try_get_matches_from(words).and_then(|matches| Flags::from_arg_matches(&matches)).map_err(|error| {
        // The later paragraphs are about a command line.
        let text = error.to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        plain_error(cause.split_whitespace().collect::<Vec<_>>().join(" "))
    })
}

/// `scoria_result`
struct Outcome {
    is_ok: bool,
    source: CString,
    json: CString,
    messages: CString,
}

impl Outcome {
    fn new(is_ok: bool, made: Made, diagnostics: &[Diagnostic]) -> Self {
        let messages: String = made.warnings.iter().chain(diagnostics).map(|it| format!("{it}\n")).collect();
        let json = format!("{:#}\n", Value::from(made.json));
        Self { is_ok, source: raw::to_c(&made.source), json: raw::to_c(&json), messages: raw::to_c(&messages) }
    }

    fn failure(error: &Error) -> Self {
        Self::new(false, Made::default(), error.diagnostics())
    }
}

/// # Safety
///
/// The header's.
unsafe fn call<Flags: Parser>(
    code: *const u8,
    size: usize,
    options: *const *const c_char,
    work: fn(Flags, &Module) -> Result<Made, Error>,
) -> *mut Outcome {
    // SAFETY: the caller's. The list is read only up to its null pointer.
    let (bytes, words) = unsafe {
        let words = (0..).map_while(|index| raw::string(*options.as_ref().map(|_| options.add(index))?));
        (raw::items(code, size), words.map(|word| word.to_string_lossy().into_owned()).collect::<Vec<_>>())
    };
    let outcome = worker::run(|| match parse(&words).and_then(|flags| work(flags, &Module::from_bytes(bytes)?)) {
        Ok(made) => Outcome::new(true, made, &[]),
        Err(error) => Outcome::failure(&error),
    });
    raw::give(outcome.unwrap_or_else(|message| {
        let messages = raw::to_c(&format!("error: {message}\n"));
        Outcome { messages, ..Outcome::new(false, Made::default(), &[]) }
    }))
}

#[unsafe(no_mangle)]
extern "C" fn scoria_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scoria_validate(code: *const u8, size: usize, options: *const *const c_char) -> *mut Outcome {
    // SAFETY: the header's.
    unsafe { call(code, size, options, Validate::run) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scoria_reflect(code: *const u8, size: usize, options: *const *const c_char) -> *mut Outcome {
    // SAFETY: the header's.
    unsafe { call(code, size, options, Reflect::run) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scoria_translate(code: *const u8, size: usize, options: *const *const c_char) -> *mut Outcome {
    // SAFETY: the header's.
    unsafe { call(code, size, options, Translate::run) }
}

#[unsafe(no_mangle)]
extern "C" fn scoria_result_ok(result: Option<&Outcome>) -> bool {
    result.is_some_and(|result| result.is_ok)
}

#[unsafe(no_mangle)]
extern "C" fn scoria_result_source(result: Option<&Outcome>) -> *const c_char {
    result.map_or(c"", |result| &result.source).as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn scoria_result_json(result: Option<&Outcome>) -> *const c_char {
    result.map_or(c"{}\n", |result| &result.json).as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn scoria_result_messages(result: Option<&Outcome>) -> *const c_char {
    result.map_or(c"", |result| &result.messages).as_ptr()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scoria_result_release(result: *mut Outcome) {
    // SAFETY: the header's.
    unsafe { raw::release(result) }
}
