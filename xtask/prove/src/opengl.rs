//! Compiles and runs GLSL on an OpenGL driver, through EGL and without a window.
//!
//! Every `unsafe` block here calls OpenGL, in the context that [`OpenGl::with_context`] has made current on this thread,
//! with objects that were made in it.

use anyhow::{Context as _, Error, Result, ensure};
use glow::HasContext;
use khronos_egl as egl;
use scoria::Glsl;
use scoria_cpu::{Descriptor, Resources};
use scoria_spirv::ExecutionModel;

/// `EGL_PLATFORM_SURFACELESS_MESA`
const SURFACELESS: egl::Enum = 0x31DD;

pub(crate) struct OpenGl {
    egl: egl::DynamicInstance<egl::EGL1_5>,
    display: egl::Display,
    /// For OpenGL, and for OpenGL ES.
    contexts: [egl::Context; 2],
}

// SAFETY: EGL's displays and contexts belong to no thread, and a context is current only within `with_context`.
unsafe impl Send for OpenGl {}

impl OpenGl {
    pub(crate) fn new() -> Result<Self> {
        // SAFETY: the library is the system's EGL, and this platform takes no native display.
        let egl = unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required() }
            .map_err(|error| Error::msg(error.to_string()))?;
        // SAFETY: as above.
        let display = unsafe { egl.get_platform_display(SURFACELESS, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE]) }?;
        egl.initialize(display)?;
        let context = |api: egl::Enum, kind: egl::Int, [major, minor]: [egl::Int; 2]| -> Result<egl::Context> {
            egl.bind_api(api)?;
            let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, kind, egl::NONE];
            let config = egl.choose_first_config(display, &wanted)?.context("EGL has no configuration")?;
            let version = [egl::CONTEXT_MAJOR_VERSION, major, egl::CONTEXT_MINOR_VERSION, minor, egl::NONE];
            Ok(egl.create_context(display, config, None, &version)?)
        };
        let contexts = [
            context(egl::OPENGL_API, egl::OPENGL_BIT, [4, 5])?,
            context(egl::OPENGL_ES_API, egl::OPENGL_ES3_BIT, [3, 2])?,
        ];
        Ok(Self { egl, display, contexts })
    }

    /// Calls `work` in the context that suits a source's `#version`.
    fn with_context<T>(&self, source: &str, work: impl FnOnce(&glow::Context) -> Result<T>) -> Result<T> {
        let is_es = source.lines().next().is_some_and(|line| line.ends_with(" es"));
        self.egl.bind_api(if is_es { egl::OPENGL_ES_API } else { egl::OPENGL_API })?;
        self.egl.make_current(self.display, None, None, Some(self.contexts[usize::from(is_es)]))?;
        let address =
            |name: &str| self.egl.get_proc_address(name).map_or(std::ptr::null(), |function| function as *const _);
        // SAFETY: the addresses are those of the current context's functions.
        let outcome = work(&unsafe { glow::Context::from_loader_function(address) });
        self.egl.make_current(self.display, None, None, None)?;
        outcome
    }

    /// Compiles a shader. If it is a compute shader that has only single buffers, runs one workgroup and says so.
    pub(crate) fn run(&self, glsl: &Glsl, stage: ExecutionModel, resources: &mut Resources) -> Result<bool> {
        self.with_context(&glsl.source, |gl| {
            let kind = match stage {
                ExecutionModel::Vertex => glow::VERTEX_SHADER,
                ExecutionModel::Fragment => glow::FRAGMENT_SHADER,
                _ => glow::COMPUTE_SHADER,
            };
            let is_buffer = |descriptor| {
                matches!(resources.bindings.get(&descriptor).map(Vec::as_slice), Some([Descriptor::Buffer(_)]))
            };
            let can_run =
                kind == glow::COMPUTE_SHADER && glsl.bindings.iter().all(|it| it.descriptor.is_none_or(is_buffer));
            // SAFETY: see the module's comment.
            unsafe {
                if !can_run {
                    gl.delete_shader(compile(gl, kind, &glsl.source)?);
                    return Ok(false);
                }
                let program = link(gl, &[(kind, &glsl.source)])?;
                dispatch(gl, program, glsl, resources)?;
                gl.delete_program(program);
            }
            Ok(true)
        })
    }
}

unsafe fn compile(gl: &glow::Context, kind: u32, source: &str) -> Result<glow::Shader> {
    // SAFETY: see the module's comment.
    unsafe {
        let shader = gl.create_shader(kind).map_err(Error::msg)?;
        gl.shader_source(shader, source);
        gl.compile_shader(shader);
        ensure!(
            gl.get_shader_compile_status(shader),
            "{}",
            gl.get_shader_info_log(shader).lines().find(|it| it.contains("error")).unwrap_or("")
        );
        Ok(shader)
    }
}

/// The program is in use afterwards.
unsafe fn link(gl: &glow::Context, stages: &[(u32, &str)]) -> Result<glow::Program> {
    // SAFETY: see the module's comment.
    unsafe {
        let program = gl.create_program().map_err(Error::msg)?;
        for &(kind, source) in stages {
            let shader = compile(gl, kind, source)?;
            gl.attach_shader(program, shader);
            gl.delete_shader(shader);
        }
        gl.link_program(program);
        ensure!(gl.get_program_link_status(program), "{}", gl.get_program_info_log(program));
        gl.use_program(Some(program));
        Ok(program)
    }
}

unsafe fn dispatch(gl: &glow::Context, program: glow::Program, glsl: &Glsl, resources: &mut Resources) -> Result<()> {
    let mut buffers = std::collections::BTreeMap::new();
    // SAFETY: see the module's comment. Each mapping has its buffer's length.
    unsafe {
        for binding in &glsl.bindings {
            let is_storage = gl.get_shader_storage_block_index(program, &binding.name).is_some();
            let is_uniform = gl.get_uniform_block_index(program, &binding.name).is_some();
            let target = if is_storage { glow::SHADER_STORAGE_BUFFER } else { glow::UNIFORM_BUFFER };
            let Some(slot) = binding.slot.filter(|_| is_storage || is_uniform) else { continue };
            let buffer = *buffers.entry(binding.descriptor).or_insert(gl.create_buffer().map_err(Error::msg)?);
            gl.bind_buffer_base(target, slot, Some(buffer));
            gl.buffer_data_u8_slice(target, bytes_of(resources, binding.descriptor)?, glow::DYNAMIC_READ);
        }
        gl.dispatch_compute(1, 1, 1);
        gl.memory_barrier(glow::ALL_BARRIER_BITS);
        for (descriptor, buffer) in buffers {
            let bytes = bytes_of(resources, descriptor)?;
            gl.bind_buffer(glow::COPY_READ_BUFFER, Some(buffer));
            let mapped = gl.map_buffer_range(glow::COPY_READ_BUFFER, 0, bytes.len() as i32, glow::MAP_READ_BIT);
            ensure!(!mapped.is_null(), "a buffer cannot be mapped");
            bytes.copy_from_slice(std::slice::from_raw_parts(mapped, bytes.len()));
            gl.delete_buffer(buffer);
        }
        let error = gl.get_error();
        ensure!(error == glow::NO_ERROR, "OpenGL's error {error:#x}");
    }
    Ok(())
}

fn bytes_of(resources: &mut Resources, descriptor: Option<(u32, u32)>) -> Result<&mut [u8]> {
    let Some(descriptor) = descriptor else { return Ok(&mut resources.push_constants) };
    match resources.bindings.get_mut(&descriptor).and_then(|descriptors| descriptors.first_mut()) {
        Some(Descriptor::Buffer(bytes)) => Ok(bytes),
        _ => Err(Error::msg("a binding is not a buffer")),
    }
}

#[cfg(test)]
mod tests {
    use scoria::{Compiler, GlslDialect, Options, Source, ToGlslOptions};

    use super::*;

    /// Covers the upper half of Vulkan's framebuffer, at a depth of a quarter.
    const VERTEX: &str = "#version 450
        layout(location = 0) out Varyings { vec2 uv; flat int corner; } outputs;
        void main() {
            vec2 corners[3] = vec2[](vec2(-3.0, 0.0), vec2(3.0, 0.0), vec2(0.0, -4.0));
            outputs.uv = vec2(0.5);
            outputs.corner = -7 % (gl_InstanceIndex + 4);
            gl_Position = vec4(corners[gl_VertexIndex], 0.25, 1.0);
        }";
    const FRAGMENT: &str = "#version 450
        layout(location = 0) in Varyings { vec2 uv; flat int corner; } inputs;
        layout(location = 0) out vec4 color;
        layout(set = 1, binding = 2) uniform texture2D picture;
        layout(set = 2, binding = 0) uniform sampler nearest;
        layout(push_constant) uniform Push { layout(offset = 16) float blue; } push;
        float red(texture2D from) { return texture(sampler2D(from, nearest), inputs.uv).r; }
        void main() { color = vec4(red(picture), gl_FragCoord.z, push.blue, float(inputs.corner) / 5.0); }";

    /// The two pixels of a column, from OpenGL's bottom row up.
    unsafe fn draw(gl: &glow::Context, [vertex, fragment]: &[Glsl; 2]) -> Result<[u8; 8]> {
        let mut pixels = [0; 8];
        unsafe {
            let program =
                link(gl, &[(glow::VERTEX_SHADER, &vertex.source), (glow::FRAGMENT_SHADER, &fragment.source)])?;
            let texture = |unit: u32, height: i32, texels: &[u8]| {
                let (texture, data) = (gl.create_texture().ok(), glow::PixelUnpackData::Slice(Some(texels)));
                gl.active_texture(glow::TEXTURE0 + unit);
                gl.bind_texture(glow::TEXTURE_2D, texture);
                gl.tex_image_2d(
                    glow::TEXTURE_2D,
                    0,
                    glow::RGBA8 as i32,
                    1,
                    height,
                    0,
                    glow::RGBA,
                    glow::UNSIGNED_BYTE,
                    data,
                );
                texture
            };
            let picture = fragment.bindings.iter().find(|it| it.sampler == Some((2, 0))).unwrap();
            texture(picture.slot.unwrap(), 1, &[200, 0, 0, 0]);
            gl.uniform_1_i32(gl.get_uniform_location(program, &picture.name).as_ref(), picture.slot.unwrap() as i32);
            gl.uniform_1_f32(gl.get_uniform_location(program, "push.blue").as_ref(), 0.4);
            gl.bind_framebuffer(glow::FRAMEBUFFER, gl.create_framebuffer().ok());
            gl.framebuffer_texture_2d(
                glow::FRAMEBUFFER,
                glow::COLOR_ATTACHMENT0,
                glow::TEXTURE_2D,
                texture(7, 2, &pixels),
                0,
            );
            gl.bind_vertex_array(gl.create_vertex_array().ok());
            gl.viewport(0, 0, 1, 2);
            gl.draw_arrays(glow::TRIANGLES, 0, 3);
            gl.read_pixels(0, 0, 1, 2, glow::RGBA, glow::UNSIGNED_BYTE, glow::PixelPackData::Slice(Some(&mut pixels)));
        }
        Ok(pixels)
    }

    #[test]
    #[ignore = "needs Mesa's OpenGL through EGL"]
    fn a_draw_has_vulkans_orientation_depth_and_resources() {
        use GlslDialect::{OpenGl as Desktop, OpenGlEs as Es};
        let opengl = OpenGl::new().unwrap();
        for dialect in [Desktop(330), Desktop(410), Desktop(450), Es(300), Es(310), Es(320)] {
            let mut options = ToGlslOptions::default();
            (options.dialect, options.flip_y, options.fix_clip_space) = (dialect, true, true);
            let stages = [("a.vert", VERTEX), ("a.frag", FRAGMENT)].map(|(name, text)| {
                let compiled = Compiler::new(&Options::default()).compile(&Source::new(name, text)).unwrap();
                compiled.module.to_glsl(&options).unwrap()
            });
            let pixels = opengl.with_context(&stages[0].source, |gl| unsafe { draw(gl, &stages) }).unwrap();
            assert_eq!(pixels, [0, 0, 0, 0, 200, 64, 102, 51], "{dialect:?}");
        }
    }
}
