//! The `spirv-opt` face. Its single passes map to the nearest of ours.

use scoria::{Compiler, ConstantValue, Module};
use scoria_opt::{Moment, Pass, Recipe, Step};

use super::Args;
use super::spirv_tools::{Parsed, parse, read_module, run_tool};
use super::spirv_val::{apply_switch, error_lines};
use crate::failure::{Outcome, first_message};
use crate::trace::Trace;
use crate::{io, process};

const HELP: &str = "\
Usage: spirv-opt [options] [FILE] -o FILE

Optimizes the SPIR-V module in FILE, or on standard input if FILE is '-' or left out.
Passes run in the order of their flags.

  -o FILE                   Write the module here; '-' is standard output.
  -O, -Os                   Optimize for speed, or for size.
  -Oconfig=FILE             Read more flags from FILE, in which '#' starts a comment.
  --legalize-hlsl           The same as -O.
  --strip-debug             Remove names, lines and sources.
  --strip-nonsemantic       Remove non-semantic instructions; so does --strip-reflect.
  --set-spec-const-default-value \"ID:VALUE ...\"
  --freeze-spec-const       Make each specialization constant its default.
  --fold-spec-const-op-composite
  --preserve-bindings, --preserve-interface, --preserve-spec-constants
                            Keep these even if no code uses them.
  --target-env ENV          The rules that the input must follow; and spirv-val's switches.
  --skip-validation         Do not validate the input.
  --print-before-all, --print-after-all, --print-all, --validate-after-all
                            Print or check the module around each pass.
  --version, -h, --help

spirv-opt's other flags for single passes run the nearest of Scoria's.
";

/// From about here, optimizing a module takes enough memory for [`process::expect_large_heap`] to pay.
const LARGE_MODULE_WORDS: usize = 2500;

/// The passes for each flag, which is given without its dashes.
fn passes(flag: &str) -> Option<&'static [Pass]> {
    Some(match flag {
        "inline-entry-points-exhaustive" | "inline-entry-points-opaque" => &[Pass::Inline],
        "private-to-local" => &[Pass::LocalizeGlobals],
        "scalar-replacement" | "convert-local-access-chains" => &[Pass::SplitAggregates],
        "ssa-rewrite"
        | "eliminate-local-multi-store"
        | "eliminate-local-single-block"
        | "eliminate-local-single-store" => &[Pass::Promote],
        "ccp"
        | "cfg-cleanup"
        | "combine-access-chains"
        | "eliminate-dead-branches"
        | "eliminate-insert-extract"
        | "if-conversion"
        | "local-redundancy-elimination"
        | "merge-blocks"
        | "reduce-load-size"
        | "redundancy-elimination"
        | "simplify-instructions"
        | "strength-reduction"
        | "loop-invariant-code-motion"
        | "code-sink" => &[Pass::Simplify],
        "eliminate-dead-inserts" | "vector-dce" => &[Pass::Simplify, Pass::DeadCode],
        "eliminate-dead-code-aggressive" => &[Pass::UnreadStores, Pass::DeadCode, Pass::DeadGlobals],
        "eliminate-dead-variables" | "remove-unused-interface-variables" => &[Pass::DeadGlobals],
        "copy-propagate-arrays" => &[Pass::HoistTables],
        "loop-unroll" => &[Pass::Unroll],
        "strip-debug" => &[Pass::StripDebug],
        "strip-nonsemantic" | "strip-reflect" => &[Pass::StripNonSemantic],
        "freeze-spec-const" => &[Pass::FreezeSpecConstants],
        "fold-spec-const-op-composite" => &[Pass::FoldSpecConstants],
        // Reading a module and writing it again does these.
        "canonicalize-ids"
        | "compact-ids"
        | "eliminate-dead-const"
        | "eliminate-dead-functions"
        | "flatten-decorations"
        | "remove-duplicates"
        | "unify-const" => &[],
        // These prepare for spirv-opt's inliner. Ours needs no preparing.
        "merge-return" | "wrap-opkill" => &[],
        _ => return None,
    })
}

#[derive(Default)]
struct Request {
    output: Option<String>,
    steps: Vec<Step>,
    keep: scoria_opt::Options,
    defaults: Vec<(u32, ConstantValue)>,
    rules: scoria_validate::Options,
    skip_validation: bool,
    trace: Trace,
}

pub(super) fn run(args: Args) -> Outcome {
    run_tool(|| {
        let mut request = Request::default();
        let Parsed::Input(input) = parse(args, HELP, |flag, word, args| request.flag(flag, word, args))? else {
            return Ok(());
        };
        let output = request.output.as_ref().ok_or("-o required")?;
        let mut words = read_module(&input)?;
        if words.len() > LARGE_MODULE_WORDS {
            process::expect_large_heap();
        }
        if !request.skip_validation {
            request.validate(&words)?;
        }
        if !request.defaults.is_empty() {
            words = with_defaults(words, &request.defaults).map_err(first_message)?;
        }
        io::write(output, &scoria_spirv::bytes_from_words(&request.optimize(&words)?))
    })
}

impl Request {
    fn flag(&mut self, flag: &str, word: &str, args: &mut Args) -> Result<bool, String> {
        match flag {
            "-o" => self.output = Some(args.long_value(word)?),
            "-O" | "--legalize-hlsl" => self.steps.push(Step::Recipe(Recipe::Speed)),
            "-Os" => self.steps.push(Step::Recipe(Recipe::Size)),
            "-Oconfig" => read_config(&args.long_value(word)?, args)?,
            "--set-spec-const-default-value" => {
                let defaults = args.long_value(word)?.split_whitespace().map(default).collect::<Result<Vec<_>, _>>()?;
                // Once frozen, a constant has no default to set.
                if !self.steps.contains(&Step::Pass(Pass::FreezeSpecConstants)) {
                    self.defaults.extend(defaults);
                }
            }
            "--preserve-bindings" => self.keep.preserve_bindings = true,
            "--preserve-interface" => self.keep.preserve_interface = true,
            "--preserve-spec-constants" => self.keep.preserve_spec_constants = true,
            "--skip-validation" => self.skip_validation = true,
            "--print-all" => (self.trace.print_before_all, self.trace.print_after_all) = (true, true),
            _ => match flag.strip_prefix("--").and_then(passes) {
                Some(passes) => self.steps.extend(passes.iter().copied().map(Step::Pass)),
                None => return Ok(self.trace.apply(flag) || apply_switch(&mut self.rules, flag, word, args)?),
            },
        }
        Ok(true)
    }

    fn validate(&self, words: &[u32]) -> Result<(), String> {
        scoria_validate::validate(words, &self.rules).map_err(|errors| error_lines(&errors, "line "))
    }

    fn optimize(&self, words: &[u32]) -> Result<Vec<u32>, String> {
        let mut module = scoria_spirv_reader::read(words).map_err(|error| error.to_string())?;
        let mut outcome = Ok(());
        scoria_opt::run(&mut module, &self.steps, &self.keep, &mut |moment, pass, module| {
            self.trace.print(pass.name(), moment == Moment::After, module);
            if moment == Moment::After && self.trace.validate_after_all && outcome.is_ok() {
                outcome = self.check(module).map_err(|fault| format!("after the pass {}: {fault}", pass.name()));
            }
        });
        outcome?;
        scoria_spirv_writer::write(&module).map_err(|error| error.to_string())
    }

    fn check(&self, module: &scoria_ir::Module) -> Result<(), String> {
        scoria_ir::verify(module).map_err(|error| error.to_string())?;
        let mut copy = module.clone();
        scoria_opt::legalize(&mut copy);
        self.validate(&scoria_spirv_writer::write(&copy).map_err(|error| error.to_string())?)
    }
}

fn read_config(path: &str, args: &mut Args) -> Result<(), String> {
    let file = scoria::Source::new(path, io::read(path)?);
    let lines = file.text().lines().map(|line| line.split_once('#').map_or(line, |(flags, _)| flags));
    let words: Vec<&str> = lines.flat_map(str::split_whitespace).collect();
    if words.iter().any(|word| word.starts_with("-Oconfig")) {
        return Err(format!("'{path}' may not hold -Oconfig"));
    }
    args.insert(words.into_iter());
    Ok(())
}

fn default(pair: &str) -> Result<(u32, ConstantValue), String> {
    let parsed = pair.split_once(':').and_then(|(id, value)| Some((id.parse().ok()?, value.parse().ok()?)));
    parsed.ok_or_else(|| format!("--set-spec-const-default-value: '{pair}' is not ID:VALUE"))
}

fn with_defaults(words: Vec<u32>, defaults: &[(u32, ConstantValue)]) -> Result<Vec<u32>, scoria::Error> {
    let mut options = scoria::Options::default();
    options.validate = false;
    defaults.iter().for_each(|&(id, value)| options.set_constant_default(id, value));
    Ok(Compiler::new(&options).optimize(&Module::from_words(words)?)?.module.words().to_vec())
}
