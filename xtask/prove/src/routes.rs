//! Sends a module through a text back end, and runs what comes out beside the reference.
//!
//! Vulkan's GLSL and HLSL are compiled back and run on the executor. OpenGL's GLSL and OpenCL C go to drivers,
//! and Metal to clang.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use scoria::{Compiler, GlslDialect, Hlsl, Module, Options, Source, Target, ToGlslOptions, ToHlslOptions};
use scoria_cpu::{Descriptor, Place, Resources};
use scoria_opencl::Accesses;
use scoria_spirv::{BuiltIn, ExecutionModel};

use crate::compare::{Trial, load, output_of};
use crate::metal::Metal;
use crate::opengl::OpenGl;

/// Past every set that a shader has, so that what is added there is not compared.
const SPARE_SET: u32 = 31;

/// The compiler that reads a translation back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reader {
    Scoria,
    Glslang,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Route {
    Glsl(Reader),
    Hlsl(Reader, (u8, u8)),
    OpenGl(u32),
    OpenGlEs(u32),
    Metal,
    OpenCl(Accesses),
}

/// The routes that take no other process.
pub(crate) const QUICK: [Route; 3] =
    [Route::Glsl(Reader::Scoria), Route::Hlsl(Reader::Scoria, (6, 6)), Route::Hlsl(Reader::Scoria, (5, 1))];
pub(crate) const SLOW: [Route; 9] = [
    Route::Glsl(Reader::Glslang),
    Route::Hlsl(Reader::Glslang, (6, 0)),
    Route::OpenGl(450),
    Route::OpenGl(330),
    Route::OpenGlEs(320),
    Route::OpenGlEs(300),
    Route::Metal,
    Route::OpenCl(Accesses::Trusted),
    Route::OpenCl(Accesses::Guarded),
];

/// How far a route got without finding a difference.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    Ran,
    /// It was compiled, but is not a compute shader with resources that the route can bind.
    Compiled,
    Refused(String),
    /// The tool that would check it lacks this.
    Beyond(String),
}

impl Reach {
    fn of(has_run: bool) -> Self {
        if has_run { Self::Ran } else { Self::Compiled }
    }
}

/// What the slow routes need.
struct Tools {
    glslang: PathBuf,
    opengl: Mutex<OpenGl>,
    metal: Metal,
    opencl: Mutex<scoria_opencl::Device>,
}

#[derive(Default)]
pub(crate) struct Routes {
    /// Only the routes whose names start with this are taken.
    only: String,
    tools: Option<Tools>,
    tally: Mutex<BTreeMap<(Route, Reach), usize>>,
}

impl Routes {
    /// The default has only the quick routes.
    pub(crate) fn with_tools(only: Option<&str>) -> Result<Self> {
        let tools = Tools {
            glslang: crate::reference_folder()?.join("glslang"),
            opengl: Mutex::new(OpenGl::new()?),
            metal: Metal::new()?,
            opencl: Mutex::new(scoria_opencl::Device::new()?),
        };
        Ok(Self { only: only.unwrap_or_default().to_lowercase(), tools: Some(tools), ..Self::default() })
    }

    pub(crate) fn has_tools(&self) -> bool {
        self.tools.is_some()
    }

    /// Says how the first route that differs does.
    pub(crate) fn check(&self, routes: &[Route], module: &Module, trial: &Trial) -> Result<(), String> {
        let stage = load(module.words())?.entry_points[0].model;
        for &route in routes.iter().filter(|route| format!("{route:?}").to_lowercase().starts_with(&self.only)) {
            let reach = self.take(route, module, stage, trial).map_err(|how| format!("{route:?}: {how}"))?;
            *self.tally.lock().unwrap_or_else(PoisonError::into_inner).entry((route, reach)).or_default() += 1;
        }
        Ok(())
    }

    pub(crate) fn report(self, is_verbose: bool) {
        let tally = self.tally.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut totals: BTreeMap<Route, [usize; 4]> = BTreeMap::new();
        for ((route, reach), count) in tally {
            let column = match reach {
                Reach::Ran => 0,
                Reach::Compiled => 1,
                Reach::Refused(_) => 2,
                Reach::Beyond(_) => 3,
            };
            totals.entry(route).or_default()[column] += count;
            if let (Reach::Refused(why) | Reach::Beyond(why), true) = (reach, is_verbose) {
                println!("{count:6} {route:?}: {why}");
            }
        }
        for (route, [ran, compiled, refused, beyond]) in totals {
            println!(
                "{route:?}: {ran} ran the same, {compiled} only compiled, {refused} refused by name, {beyond} beyond the checker"
            );
        }
    }

    fn take(&self, route: Route, module: &Module, stage: ExecutionModel, trial: &Trial) -> Result<Reach, String> {
        let refused = |error: scoria::Error| Ok(Reach::Refused(error.diagnostics()[0].message.clone()));
        let mut options = ToGlslOptions::default();
        options.push_constants_as_block = stage == ExecutionModel::GLCompute;
        options.dialect = match route {
            Route::Glsl(_) => GlslDialect::Vulkan,
            Route::OpenGl(version) => GlslDialect::OpenGl(version),
            Route::OpenGlEs(version) => GlslDialect::OpenGlEs(version),
            Route::Metal => {
                return module
                    .to_msl(&Metal::options())
                    .map_or_else(refused, |msl| self.tools()?.metal.check(&msl, trial).map(Reach::of));
            }
            Route::OpenCl(accesses) => {
                let device = self.tools()?.opencl.lock().unwrap_or_else(PoisonError::into_inner);
                return crate::opencl::check(&device, module, accesses, trial);
            }
            Route::Hlsl(reader, model) => {
                let mut options = ToHlslOptions::default();
                options.shader_model = model;
                return module
                    .to_hlsl(&options)
                    .map_or_else(refused, |hlsl| self.run_hlsl(reader, &hlsl, stage, trial));
            }
        };
        let glsl = match module.to_glsl(&options) {
            Ok(glsl) => glsl,
            Err(error) => return refused(error),
        };
        if let Route::Glsl(reader) = route {
            let back = self.read_back(reader, &Source::new(&format!("back.{}", extension(stage)), glsl.source))?;
            return trial.check(&load(&back)?).map(|()| Reach::Ran);
        }
        let opengl = self.tools()?.opengl.lock().unwrap_or_else(PoisonError::into_inner);
        let mut resources = trial.inputs().clone();
        match opengl.run(&glsl, stage, &mut resources).map_err(|error| format!("{error:#}")) {
            Ok(true) => trial.check_resources(&resources).map(|()| Reach::Ran),
            Ok(false) => Ok(Reach::Compiled),
            Err(why) if DRIVER_LIMITS.iter().any(|words| why.contains(words)) => {
                Ok(Reach::Beyond("an extension or a limit of the driver".to_owned()))
            }
            Err(why) => Err(why),
        }
    }

    fn tools(&self) -> Result<&Tools, String> {
        self.tools.as_ref().ok_or_else(|| "this route needs glslang, OpenGL, OpenCL and clang".to_owned())
    }

    fn run_hlsl(&self, reader: Reader, hlsl: &Hlsl, stage: ExecutionModel, trial: &Trial) -> Result<Reach, String> {
        if let Some(what) = beyond_reader(reader, &hlsl.source) {
            return Ok(Reach::Beyond(what.to_owned()));
        }
        let mut inputs = trial.inputs().clone();
        let Some(text) = with_vulkan_places(hlsl, &mut inputs) else {
            return Ok(Reach::Beyond("a draw's bases, or components".to_owned()));
        };
        let back = self.read_back(reader, &Source::new(&format!("back.{}.hlsl", extension(stage)), text))?;
        trial.check_on(&load(&back)?, &inputs, place_in_hlsl).map(|()| Reach::Ran)
    }

    fn read_back(&self, reader: Reader, source: &Source) -> Result<Vec<u32>, String> {
        if reader == Reader::Scoria {
            let mut options = Options::default();
            options.target = Target::VULKAN_1_3;
            (options.hlsl.direct3d_position_w, options.hlsl.sixteen_bit_types) = (true, true);
            options.hlsl.layout = scoria::BufferLayout::Direct3D;
            let compiled = Compiler::new(&options).compile(source).map_err(|error| error.to_string())?;
            return Ok(compiled.module.words().to_vec());
        }
        let run = || {
            let scratch = tempfile::tempdir()?;
            let file = scratch.path().join(source.name());
            std::fs::write(&file, source.text())?;
            let mut command = Command::new(&self.tools().map_err(anyhow::Error::msg)?.glslang);
            command.args(["-V", "--target-env", "vulkan1.3", "-e", "main", "--hlsl-dx-position-w"]).arg(file);
            output_of(&mut command, &scratch.path().join("back.spv"))
        };
        run().map_err(|error| error.to_string())?
    }
}

/// Direct3D has no point size, and blends with a second source at the next target.
fn place_in_hlsl(place: Place) -> Option<Place> {
    match place {
        Place::BuiltIn { built_in: BuiltIn::PointSize, .. } => None,
        Place::Location { location, component, index } => {
            Some(Place::Location { location: location + index, component, index: 0 })
        }
        _ => Some(place),
    }
}

/// How Mesa refuses valid GLSL. It takes the location of an array of blocks for one of each member.
const DRIVER_LIMITS: [&str; 3] = ["' unsupported in", "Too many", "explicit member locations are not allowed"];

/// What a reader is known to get wrong or to lack, if the source has it.
fn beyond_reader(reader: Reader, source: &str) -> Option<&'static str> {
    let any_line = |words: [&str; 2]| source.lines().any(|line| words.iter().all(|word| line.contains(word)));
    let measures_bytes = |line: &str| {
        let buffer = line.trim_start().split_once(".GetDimensions(").map(|(buffer, _)| buffer);
        buffer.is_some_and(|buffer| source.contains(&format!("ByteAddressBuffer {buffer} ")))
    };
    let limits = match reader {
        Reader::Scoria => vec![(any_line([".Interlocked", "64("]), "64-bit atomics on bytes")],
        Reader::Glslang => vec![
            (source.contains("NonUniformResourceIndex"), "NonUniformResourceIndex"),
            (any_line(["Buffer", "] : register("]), "arrays of buffers"),
            (source.to_ascii_uppercase().contains("SV_STENCILREF"), "the stencil reference"),
            (source.contains("] : TEXCOORD"), "locations for arrays"),
            (source.lines().any(measures_bytes), "a buffer's size in bytes"),
        ],
    };
    limits.into_iter().find(|(is_present, _)| *is_present).map(|(_, what)| what)
}

fn extension(stage: ExecutionModel) -> &'static str {
    match stage {
        ExecutionModel::Vertex => "vert",
        ExecutionModel::Fragment => "frag",
        _ => "comp",
    }
}

/// The source with attributes that put each resource and stage variable back where the module had it. What had no
/// descriptor gets one in `inputs`. None if it needs a draw's bases, which the executor does not have.
fn with_vulkan_places(hlsl: &Hlsl, inputs: &mut Resources) -> Option<String> {
    let mut bindings = hlsl.bindings.iter();
    let mut text = String::new();
    for line in hlsl.source.lines() {
        if line.contains(" : register(") {
            let found = bindings.next()?;
            let (set, binding) = found.descriptor.unwrap_or((SPARE_SET, found.register));
            let bytes = match found.name.as_str() {
                "SPIRV_Cross_VertexInfo" => return None,
                "SPIRV_Cross_NumWorkgroups" => [1_u32; 4].map(u32::to_le_bytes).concat(),
                _ => inputs.push_constants.clone(),
            };
            inputs.bindings.extend((set == SPARE_SET).then(|| ((set, binding), vec![Descriptor::Buffer(bytes)])));
            text += &format!("[[vk::binding({binding}, {set})]] ");
        } else if let Some((_, location)) = line.split_once(" : TEXCOORD") {
            text += &format!("[[vk::location({})]] ", location.trim_end_matches(';').parse::<u32>().ok()?);
        }
        text.extend([line, "\n"]);
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_shaders(routes: &Routes, list: &[Route]) {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
        let paths: Vec<PathBuf> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        for path in &paths {
            let source = Source::new(path.to_str().unwrap(), std::fs::read(path).unwrap());
            let module = match path.extension().unwrap() == "spvasm" {
                true => Module::assemble(&source, None).unwrap(),
                false => Module::from_words(routes.read_back(Reader::Scoria, &source).unwrap()).unwrap(),
            };
            let trial = Trial::new(&load(module.words()).unwrap(), 0..1).unwrap();
            assert_eq!(routes.check(list, &module, &trial), Ok(()), "{}", path.display());
        }
        assert_eq!(routes.tally.lock().unwrap()[&(list[0], Reach::Ran)], paths.len());
    }

    #[test]
    fn formulas_give_what_their_instructions_do() {
        check_shaders(&Routes::default(), &[Route::Hlsl(Reader::Scoria, (6, 6)), Route::Glsl(Reader::Scoria)]);
    }

    #[test]
    #[ignore = "needs glslang, Mesa's OpenGL through EGL, and an OpenCL driver"]
    fn other_compilers_read_the_formulas_alike() {
        check_shaders(
            &Routes::with_tools(None).unwrap(),
            &[Route::Glsl(Reader::Glslang), Route::OpenCl(Accesses::Trusted)],
        );
    }
}
