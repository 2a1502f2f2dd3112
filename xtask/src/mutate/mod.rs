//! `cargo xtask mutate CASES`: changes one operand of valid modules, and compares our verdicts on
//! the results with those of Khronos's `spirv-val`.

mod mutation;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use scoria_spirv::{AssembleOptions, TargetEnv, assemble, bytes_from_words};
use scoria_validate::{Error, Options, validate};

/// How many modules one `spirv-val` process gets.
const BATCH: usize = 100;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Valid modules, one a line, as JSON with `id`, `env` and `asm`; `-` is standard input.
    cases: PathBuf,
    #[arg(long, default_value_t = 50_000)]
    count: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Also drop, repeat and move whole instructions, change opcodes and add decorations.
    #[arg(long)]
    reshape: bool,
    /// The tool to compare with.
    #[arg(long, default_value = "spirv-val")]
    reference: PathBuf,
    /// Fail if a smaller percentage of verdicts agree.
    #[arg(long, default_value_t = 98.0)]
    floor: f64,
    /// Keep the modules that the two disagree on in this folder.
    #[arg(long)]
    keep: Option<PathBuf>,
}

#[derive(serde::Deserialize)]
struct Case {
    id: String,
    env: String,
    asm: String,
}

struct Original {
    id: String,
    env: TargetEnv,
    words: Vec<u32>,
}

struct Mutant<'a> {
    number: usize,
    original: &'a Original,
    words: Vec<u32>,
}

enum Verdict {
    Valid,
    Invalid(String),
    Crashed,
}

#[derive(Default)]
struct Tally {
    both_accept: usize,
    both_reject: usize,
    only_we_reject: usize,
    only_they_reject: usize,
    their_crashes: usize,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let originals = read_cases(&args.cases)?;
    ensure!(!originals.is_empty(), "there are no cases");
    let (mut random, mut tally) = (mutation::Random::new(args.seed), Tally::default());
    let mut batches = BTreeMap::<TargetEnv, Vec<Mutant<'_>>>::new();
    for number in 0..args.count {
        let original = &originals[random.below(originals.len())];
        let batch = batches.entry(original.env).or_default();
        let change = if args.reshape && random.below(3) > 0 { mutation::reshape } else { mutation::change_operand };
        batch.push(Mutant { number, original, words: change(&original.words, &mut random)? });
        if batch.len() == BATCH {
            compare(args, &std::mem::take(batch), &mut tally)?;
        }
    }
    batches.values().try_for_each(|batch| compare(args, batch, &mut tally))?;

    let Tally { both_accept, both_reject, only_we_reject, only_they_reject, their_crashes } = tally;
    let percent = 100.0 * (both_accept + both_reject) as f64 / args.count as f64;
    println!("{percent:.2}% of {} verdicts agree: both accept {both_accept}, both reject {both_reject}", args.count);
    println!(
        "only we reject {only_we_reject}; only spirv-val rejects {only_they_reject}, and it crashes on {their_crashes}"
    );
    ensure!(percent >= args.floor, "that is below the floor of {}%", args.floor);
    Ok(())
}

fn read_cases(path: &Path) -> Result<Vec<Original>> {
    let input: Box<dyn BufRead> = match path.to_str() {
        Some("-") => Box::new(io::stdin().lock()),
        _ => Box::new(BufReader::new(fs::File::open(path).with_context(|| format!("reading {}", path.display()))?)),
    };
    let original = |line: io::Result<String>| {
        let Case { id, env, asm } = serde_json::from_str(&line?)?;
        let env: TargetEnv = env.parse()?;
        let options = AssembleOptions { version: Some(env.spirv_version()), ..AssembleOptions::default() };
        let words = assemble(asm, &options).with_context(|| format!("assembling {id}"))?;
        Ok(Original { id, env, words })
    };
    input.lines().map(original).collect()
}

/// Prints a line for each disagreement. A panic of ours ends the run.
fn compare(args: &Args, batch: &[Mutant<'_>], tally: &mut Tally) -> Result<()> {
    for (mutant, theirs) in batch.iter().zip(reference_verdicts(args, batch)?) {
        let options = Options { scalar_block_layout: true, ..Options::new(mutant.original.env) };
        let (count, disagreement) = match (validate(&mutant.words, &options), theirs) {
            (Ok(()), Verdict::Valid) => (&mut tally.both_accept, None),
            (Err(ours), Verdict::Invalid(theirs)) => (&mut tally.both_reject, other_rule(&ours, &theirs)),
            (Err(errors), Verdict::Valid) => (&mut tally.only_we_reject, Some(format!("only we: {}", errors[0]))),
            (Ok(()), Verdict::Invalid(error)) => (&mut tally.only_they_reject, Some(format!("only they: {error}"))),
            (_, Verdict::Crashed) => (&mut tally.their_crashes, None),
        };
        *count += 1;
        let Some(disagreement) = disagreement else { continue };
        println!(
            "{} {} {} {}",
            mutant.number,
            mutant.original.id,
            mutant.original.env,
            disagreement.replace('\n', " ")
        );
        if let Some(folder) = &args.keep {
            fs::create_dir_all(folder)?;
            save(mutant, folder)?;
        }
    }
    Ok(())
}

/// A note, if their error names a VUID that none of ours does.
fn other_rule(ours: &[Error], theirs: &str) -> Option<String> {
    let vuid = theirs.split(['[', ']']).find(|part| part.starts_with("VUID-"))?;
    ours.iter()
        .all(|error| error.vuid.as_deref() != Some(vuid))
        .then(|| format!("other rule: {vuid}, where we say: {}", ours[0]))
}

fn save(mutant: &Mutant<'_>, folder: &Path) -> io::Result<()> {
    fs::write(folder.join(format!("{}.spv", mutant.number)), bytes_from_words(&mutant.words))
}

/// `batch` is all for one environment.
fn reference_verdicts(args: &Args, batch: &[Mutant<'_>]) -> Result<Vec<Verdict>> {
    let Some(first) = batch.first() else { return Ok(Vec::new()) };
    let folder = tempfile::tempdir()?;
    batch.iter().try_for_each(|mutant| save(mutant, folder.path()))?;
    let mut command = Command::new(&args.reference);
    command.args(["--scalar-block-layout", "--target-env", first.original.env.name()]).arg(folder.path());
    let output = command.output().with_context(|| format!("running {}", args.reference.display()))?;
    if !matches!(output.status.code(), Some(0 | 1)) {
        if batch.len() == 1 {
            return Ok(vec![Verdict::Crashed]);
        }
        let (front, back) = batch.split_at(batch.len() / 2);
        return Ok(reference_verdicts(args, front)?.into_iter().chain(reference_verdicts(args, back)?).collect());
    }
    let text = String::from_utf8_lossy(&output.stderr);
    let verdict = |mutant: &Mutant<'_>| {
        let start = format!("error: {}.spv:", folder.path().join(mutant.number.to_string()).display());
        let error = text.split_once(&start).and_then(|(_, rest)| rest.split("\nerror: ").next());
        error.map_or(Verdict::Valid, |error| Verdict::Invalid(error.trim().to_owned()))
    };
    Ok(batch.iter().map(verdict).collect())
}
