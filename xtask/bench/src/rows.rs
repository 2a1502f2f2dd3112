//! The comparisons.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use scoria::{Compiler, DebugInfo, HlslConventions, Module, Optimization, Options, Stage};
use scoria_fs::Files;
use tempfile::TempDir;

use crate::table::Pairs;
use xtask_bench::jobs::Job;
use xtask_bench::shaderc::Shaderc;
use xtask_bench::spirv_cross::{Backend, SpirvCross};
use xtask_bench::spirv_tools::SpirvTools;
use xtask_bench::time;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Row {
    Glslc,
    Warm,
    Library,
    Opt,
    Val,
    /// These three need SPIRV-Cross's library, `spirv-cross-c-shared`, on the system.
    ToMsl,
    ToGlsl,
    ToHlsl,
    Naga,
    /// Needs GNU time.
    Memory,
}

impl Row {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Glslc => "`glslc -O`, both as processes",
            Self::Warm => "libshaderc warm in process, against a whole `scoria glslc -O` process",
            Self::Library => "libshaderc against the `scoria` crate, both warm in process",
            Self::Opt => "`spirv-opt -O` on glslc's modules, both as processes",
            Self::Val => "libSPIRV-Tools' validator on those modules, both in process",
            Self::ToMsl => "SPIRV-Cross's library from those modules to Metal, both in process",
            Self::ToGlsl => "the same, to GLSL",
            Self::ToHlsl => "the same, to HLSL",
            Self::Naga => "naga on the shaders that it takes, unoptimized, both as processes",
            Self::Memory => "peak memory of `glslc -O`, on the job where glslc's is highest",
        }
    }

    pub(crate) fn unit(self) -> &'static str {
        if matches!(self, Self::Memory) { "MiB" } else { "ms" }
    }
}

pub(crate) struct Bench {
    pub(crate) scoria: PathBuf,
    pub(crate) peers: Option<PathBuf>,
    pub(crate) scratch: TempDir,
    pub(crate) runs: u32,
    /// The optimization flag for the modules that rows start from.
    pub(crate) module_level: &'static str,
}

/// A figure, or none where the tool refuses the job.
type Figure = Result<Option<f64>>;

impl Bench {
    pub(crate) fn measure(&self, row: Row, jobs: &[&Job]) -> Result<Pairs> {
        let mut pairs = Pairs::default();
        let mut compare =
            |peer: &mut dyn FnMut() -> Figure, ours: &mut dyn FnMut() -> Figure| self.compare(&mut pairs, peer, ours);
        let optimizing = |job: &Job| self.glslc_arguments(job, "-O");
        match row {
            Row::Glslc => jobs.iter().try_for_each(|job| self.compare_tool(&mut pairs, "glslc", &optimizing(job)))?,
            Row::Warm | Row::Library => {
                let shaderc = Shaderc::load(&self.library("shaderc"))?;
                for job in jobs {
                    let (options, mut files) = (library_options(job)?, Files::new(&job.include_folders));
                    let source = files.read(&job.file)?;
                    let mut peer_files = Files::new(&job.include_folders);
                    // The first compile for a stage and a version builds libshaderc's tables.
                    let mut theirs = || {
                        Ok(shaderc.compile(job, &source, &mut peer_files, true)?.map(|compiled| compiled.milliseconds))
                    };
                    theirs()?;
                    compare(&mut theirs, &mut || match row {
                        Row::Warm => self.run(self.face("glslc").args(optimizing(job))),
                        _ => Ok(time(|| Compiler::new(&options).includer(&mut files).compile(&source).is_ok())),
                    })?;
                }
            }
            Row::Opt => {
                let [input, output] = ["in.spv", "out.spv"].map(|name| self.scratch_file(name));
                let arguments = ["-O", "--scalar-block-layout", &input, "-o", &output].map(String::from);
                for job in jobs {
                    if let Some(module) = self.peer_module(job)? {
                        std::fs::write(&input, module.to_bytes())?;
                        self.compare_tool(&mut pairs, "spirv-opt", &arguments)?;
                    }
                }
            }
            Row::Val => {
                let tools = SpirvTools::load(&self.library("SPIRV-Tools-shared"))?;
                for job in jobs {
                    let (Some(module), target) = (self.peer_module(job)?, job.target_env().parse()?) else { continue };
                    compare(&mut || tools.validate(module.words(), job.vulkan_minor), &mut || {
                        Ok(time(|| module.validate(target).is_ok()))
                    })?;
                }
            }
            Row::ToMsl => return self.translations(jobs, Backend::MSL, |it| it.to_msl(&Default::default()).is_ok()),
            Row::ToGlsl => return self.translations(jobs, Backend::GLSL, |it| it.to_glsl(&Default::default()).is_ok()),
            Row::ToHlsl => return self.translations(jobs, Backend::HLSL, |it| it.to_hlsl(&Default::default()).is_ok()),
            Row::Naga => {
                for job in jobs {
                    let Some(mut naga) = self.naga(job) else { continue };
                    compare(&mut || self.run(&mut naga), &mut || {
                        self.run(self.face("glslc").args(self.glslc_arguments(job, "-O0")))
                    })?;
                }
            }
            Row::Memory => {
                for job in jobs {
                    let peak = |mut command: Command| self.peak_memory(command.args(optimizing(job)));
                    Self::record(&mut pairs, peak(self.peer("glslc"))?, peak(self.face("glslc"))?);
                }
                pairs.measured =
                    pairs.measured.iter().copied().max_by(|a, b| a.0.total_cmp(&b.0)).into_iter().collect();
            }
        }
        Ok(pairs)
    }

    fn translations(&self, jobs: &[&Job], backend: Backend, translate: fn(&Module) -> bool) -> Result<Pairs> {
        let (peer, mut pairs) =
            (SpirvCross::load(libloading::library_filename("spirv-cross-c-shared").as_ref())?, Pairs::default());
        for job in jobs {
            let Some(module) = self.peer_module(job)? else { continue };
            self.compare(&mut pairs, &mut || peer.translate(module.words(), backend), &mut || {
                Ok(time(|| translate(&module)))
            })?;
        }
        Ok(pairs)
    }

    fn compare_tool(&self, pairs: &mut Pairs, tool: &str, arguments: &[String]) -> Result<()> {
        self.compare(pairs, &mut || self.run(self.peer(tool).args(arguments)), &mut || {
            self.run(self.face(tool).args(arguments))
        })
    }

    /// Runs the two in turns, so that a busy spell slows both.
    fn compare(
        &self,
        pairs: &mut Pairs,
        peer: &mut dyn FnMut() -> Figure,
        ours: &mut dyn FnMut() -> Figure,
    ) -> Result<()> {
        let mut best = [Some(f64::INFINITY); 2];
        for _ in 0..self.runs {
            let figures = [peer()?, ours()?];
            best = std::array::from_fn(|side| Some(best[side]?.min(figures[side]?)));
        }
        Self::record(pairs, best[0], best[1]);
        Ok(())
    }

    fn record(pairs: &mut Pairs, peer: Option<f64>, ours: Option<f64>) {
        pairs.measured.extend(peer.zip(ours));
        pairs.refused += usize::from(peer.is_some() && ours.is_none());
    }

    fn peer(&self, tool: &str) -> Command {
        Command::new(self.peers.as_ref().map_or_else(|| tool.into(), |folder| folder.join(tool)))
    }

    fn face(&self, tool: &str) -> Command {
        let mut command = Command::new(&self.scoria);
        command.arg(tool);
        command
    }

    fn library(&self, name: &str) -> PathBuf {
        let file = libloading::library_filename(name);
        self.peers.as_ref().map_or_else(|| file.clone().into(), |folder| folder.join("../lib").join(&file))
    }

    fn scratch_file(&self, name: &str) -> String {
        self.scratch.path().join(name).display().to_string()
    }

    fn glslc_arguments(&self, job: &Job, level: &str) -> Vec<String> {
        [job.glslc_arguments(), vec![level.into(), "-o".into(), self.scratch_file("out.spv")]].concat()
    }

    fn naga(&self, job: &Job) -> Option<Command> {
        let stage = match job.stage {
            Stage::Vertex => "vert",
            Stage::Fragment => "frag",
            Stage::Compute => "compute",
            _ => return None,
        };
        let mut command = Command::new("naga");
        command.args(job.defines.iter().flat_map(|(name, value)| ["-D".to_owned(), format!("{name}={value}")]));
        command.args(["--input-kind", "glsl", "--shader-stage", stage, &job.file, &self.scratch_file("out.spv")]);
        Some(command)
    }

    /// Times a process, which finds no earlier output in its way.
    fn run(&self, command: &mut Command) -> Figure {
        _ = std::fs::remove_file(self.scratch_file("out.spv"));
        // Cargo adds folders that the loader would search for every library.
        command.env_remove("LD_LIBRARY_PATH").stdout(Stdio::null()).stderr(Stdio::null());
        let start = Instant::now();
        let status = command.status().with_context(|| format!("starting {}", command.get_program().display()))?;
        Ok(status.success().then(|| start.elapsed().as_secs_f64() * 1e3))
    }

    fn peer_module(&self, job: &Job) -> Result<Option<Module>> {
        let compiled = self.run(self.peer("glslc").args(self.glslc_arguments(job, self.module_level)))?;
        compiled.map(|_| Ok(Module::from_bytes(&std::fs::read(self.scratch_file("out.spv"))?)?)).transpose()
    }

    /// A child's peak counts its parent's at the moment of `exec`, so a small program must start it.
    fn peak_memory(&self, command: &Command) -> Figure {
        let report = self.scratch_file("peak.txt");
        let arguments = ["-f", "%M", "-o", &report].map(OsStr::new).into_iter().chain([command.get_program()]);
        let ran = self.run(Command::new("time").args(arguments).args(command.get_args()))?;
        ran.map(|_| Ok(std::fs::read_to_string(&report)?.trim().parse::<f64>()? / 1024.0)).transpose()
    }
}

/// What `glslc -O` asks of the library.
fn library_options(job: &Job) -> Result<Options> {
    let mut options = Options::default();
    options.language = Some(job.language);
    (options.hlsl.conventions, options.hlsl.version) = (HlslConventions::Glslang, 2018);
    (options.stage, options.target) = (Some(job.stage), job.target_env().parse()?);
    (options.optimization, options.debug_info) = (Optimization::Speed, DebugInfo::None);
    job.defines.iter().for_each(|(name, value)| options.define(name, value));
    Ok(options)
}
