//! From HLSL source to a finished IR module, or to preprocessed text.

use scoria_hlsl::{Conventions, Hlsl, KEYWORDS, RegisterShift, RegisterSlot, Slot};
use scoria_ir::Module;
use scoria_source::Preprocessor;
use scoria_spirv::ExecutionModel;

use crate::front::{FrontEnd, finish, resolve_resources};
use crate::{
    BufferLayout, Compiled, Compiler, Diagnostic, Error, HlslConventions, Language, Optimization, Options,
    ResourceKind, Source, Stage,
};

pub(crate) const HLSL: FrontEnd = FrontEnd { language: Language::Hlsl, keywords: &KEYWORDS };

impl Compiler<'_> {
    pub(crate) fn compile_hlsl(&mut self, source: &Source) -> Result<Compiled, Error> {
        let (stage, keeps_lines) = (self.hlsl_stage(source)?, self.options.debug_info.has_lines());
        let (module, warnings) = self.hlsl_module(source, stage, keeps_lines)?;
        self.emit_hlsl(module, stage, warnings).map_err(|error| {
            // Much of HLSL is wrong only if it is still there after inlining, such as a derivative in a vertex shader.
            // A second compile keeps the lines, so that the same fault is found with its place.
            let again = (!keeps_lines).then(|| self.hlsl_module(source, stage, true).ok()).flatten();
            again.and_then(|(module, warnings)| self.emit_hlsl(module, stage, warnings).err()).unwrap_or(error)
        })
    }

    fn emit_hlsl(
        &mut self,
        mut module: Module,
        stage: Option<Stage>,
        warnings: Vec<Diagnostic>,
    ) -> Result<Compiled, Error> {
        let options = self.options;
        resolve_resources(&mut module)?;
        finish(&mut module, stage, Language::Hlsl, options)?;
        // Those checks see the module before it is complete.
        if options.validate_each_pass || self.is_specializing() {
            complete(&mut module);
        }
        self.emit(module, warnings, complete)
    }

    pub(crate) fn preprocess_hlsl(&mut self, source: &Source) -> Result<(String, Vec<Diagnostic>), Error> {
        let front = front_options(self.options, self.hlsl_stage(source)?, &[]);
        Ok(self.read(source, HLSL, |input, session| {
            scoria_source::preprocess_to_text(Preprocessor::new(input, &Hlsl::new(&front), session), session)
        }))
    }

    pub(crate) fn hlsl_stage(&mut self, source: &Source) -> Result<Option<Stage>, Error> {
        let options = self.options;
        if !matches!(options.hlsl.version, 2016..=2018 | 2021) {
            return Err(Error::message(format!(
                "{} is not a version of HLSL: 2016 to 2018, or 2021",
                options.hlsl.version
            )));
        }
        if options.target.is_opengl() {
            return Err(Error::message("HLSL cannot be compiled for OpenGL"));
        }
        let front = front_options(options, Stage::from_file_name(source.name()), &[]);
        if options.hlsl.library { Ok(None) } else { self.stage(source, HLSL, &Hlsl::new(&front)) }
    }

    fn hlsl_module(
        &mut self,
        source: &Source,
        stage: Option<Stage>,
        line_info: bool,
    ) -> Result<(Module, Vec<Diagnostic>), Error> {
        let (shifts, register_slots) = (register_shifts(self.options, stage), &register_slots(self.options, stage));
        let front = scoria_hlsl::Options { line_info, register_slots, ..front_options(self.options, stage, &shifts) };
        let (module, diagnostics) =
            self.read(source, HLSL, |input, session| scoria_hlsl::compile(input, &front, session));
        let warnings = self.judge(diagnostics)?;
        Ok((module.ok_or_else(|| Error::message("the front end failed and gave no reason"))?, warnings))
    }
}

/// The steps that must see the module as it will be written. Real shaders hold much code that they never run.
fn complete(module: &mut Module) {
    scoria_finish::spread_non_uniform(module);
    scoria_finish::use_constant_offsets(module);
    scoria_finish::declare_derivative_groups(module);
    scoria_finish::declare_requirements(module);
}

fn register_shifts(options: &Options, stage: Option<Stage>) -> Vec<RegisterShift> {
    let shifts = options.binding_shifts.iter().filter(|shift| shift.stage.is_none() || shift.stage == stage);
    let of_register = |shift: &crate::BindingShift| {
        let class = match shift.kind {
            ResourceKind::UniformBuffer => b'b',
            ResourceKind::Sampler => b's',
            ResourceKind::Texture => b't',
            ResourceKind::UnorderedAccess => b'u',
            _ => return None,
        };
        Some(RegisterShift { class, space: shift.set, by: shift.by })
    };
    shifts.filter_map(of_register).collect()
}

fn register_slots(options: &Options, stage: Option<Stage>) -> Vec<RegisterSlot> {
    let bindings = options.hlsl.register_bindings.iter().filter(|it| it.stage.is_none() || it.stage == stage);
    bindings.map(|it| RegisterSlot { register: it.register, slot: Slot { set: it.set, binding: it.binding } }).collect()
}

pub(crate) fn front_options<'a>(
    options: &'a Options,
    stage: Option<Stage>,
    shifts: &'a [RegisterShift],
) -> scoria_hlsl::Options<'a> {
    let hlsl = &options.hlsl;
    let (is_dxc, optimizing) = (hlsl.conventions == HlslConventions::Dxc, options.optimization != Optimization::None);
    let slot = |place: Option<(u32, u32)>| place.map(|(set, binding)| Slot { set, binding });
    scoria_hlsl::Options {
        stage: stage.map(execution_model),
        spirv: options.target.spirv,
        entry_name: &options.entry_point,
        source_entry: options.source_entry_point.as_deref().unwrap_or(&options.entry_point),
        conventions: if is_dxc { Conventions::Dxc } else { Conventions::Glslang },
        version: hlsl.version,
        shader_model: hlsl.shader_model,
        has_16bit_types: hlsl.sixteen_bit_types,
        expands_before_pasting: hlsl.legacy_macro_expansion || !is_dxc,
        layout: match hlsl.layout {
            BufferLayout::Relaxed => scoria_hlsl::BufferLayout::Relaxed,
            BufferLayout::OpenGl => scoria_hlsl::BufferLayout::OpenGl,
            BufferLayout::Direct3D => scoria_hlsl::BufferLayout::Direct3D,
            BufferLayout::Scalar => scoria_hlsl::BufferLayout::Scalar,
        },
        row_major: hlsl.row_major,
        unknown_image_formats: hlsl.unknown_image_formats,
        direct3d_position_w: hlsl.direct3d_position_w,
        zero_based_ids: [hlsl.zero_based_vertex_id, hlsl.zero_based_instance_id],
        shifts,
        shifts_automatic_bindings: hlsl.shift_automatic_bindings,
        default_set: options.default_set,
        globals_slot: slot(hlsl.globals_binding),
        heap_slots: hlsl.heap_bindings.map(slot),
        register_slots: &[],
        records_semantics: hlsl.record_semantics,
        demotes_on_discard: hlsl.demote_on_discard,
        sorts_semantics: hlsl.sort_semantics,
        warns_of_truncation: hlsl.warn_of_truncation,
        line_info: false,
        debugger: options.debug_info.debugger(),
        optimizing,
        // glslang's automatic bindings follow the order of the module's variables.
        keeps_unused_resources: !optimizing || options.preserve_bindings || !is_dxc && options.auto_bindings,
    }
}

fn execution_model(stage: Stage) -> ExecutionModel {
    match stage {
        Stage::Vertex => ExecutionModel::Vertex,
        Stage::TessellationControl => ExecutionModel::TessellationControl,
        Stage::TessellationEvaluation => ExecutionModel::TessellationEvaluation,
        Stage::Geometry => ExecutionModel::Geometry,
        Stage::Fragment => ExecutionModel::Fragment,
        Stage::Compute => ExecutionModel::GLCompute,
        Stage::Task => ExecutionModel::TaskEXT,
        Stage::Mesh => ExecutionModel::MeshEXT,
        Stage::RayGeneration => ExecutionModel::RayGenerationKHR,
        Stage::Intersection => ExecutionModel::IntersectionKHR,
        Stage::AnyHit => ExecutionModel::AnyHitKHR,
        Stage::ClosestHit => ExecutionModel::ClosestHitKHR,
        Stage::Miss => ExecutionModel::MissKHR,
        Stage::Callable => ExecutionModel::CallableKHR,
    }
}
