//! A device that fails its test if the validation layer says anything, and short ways to make things on it.

use std::fmt::Debug;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use scoria_gpu::*;

pub(crate) const RGBA: Format = Format::Rgba8Unorm;

/// Covers the target with one triangle. `uv` runs from 0 to 1.
pub(crate) const COVER: &str = "layout(location = 0) out vec2 uv;
    void main() { uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2; gl_Position = vec4(uv * 2 - 1, 0.5, 1); }";

pub(crate) struct Gpu {
    device: Option<Device>,
    messages: Arc<Mutex<Vec<String>>>,
}

impl Gpu {
    /// `SCORIA_TEST_WITHOUT_LAYER` is for machines that have no build of the layer.
    pub(crate) fn new() -> Self {
        let messages = Arc::<Mutex<Vec<String>>>::default();
        let sink = Arc::clone(&messages);
        let instance = match std::env::var_os("SCORIA_TEST_WITHOUT_LAYER") {
            Some(_) => Instance::new(),
            None => Instance::with_validation(move |message| sink.lock().unwrap().push(message.to_owned())),
        };
        Self { device: Some(instance.unwrap().default_adapter().unwrap().open().unwrap()), messages }
    }

    pub(crate) fn take_messages(&self) -> Vec<String> {
        std::mem::take(&mut self.messages.lock().unwrap())
    }

    /// Records a list and submits it.
    pub(crate) fn run(&self, record: impl FnOnce(&mut CommandList) -> Result<()>) -> Fence {
        let mut list = self.commands().unwrap();
        record(&mut list).unwrap();
        self.submit([list]).unwrap()
    }

    pub(crate) fn texture(&self, desc: TextureDesc) -> Texture {
        self.create_texture(&desc).unwrap()
    }

    pub(crate) fn target(&self, format: Format, size: [u32; 2]) -> Texture {
        self.texture(TextureDesc::d2(format, size).usage(TextureUsage::TARGET | TextureUsage::SAMPLED))
    }

    pub(crate) fn storage(&self, words: &[u32]) -> Buffer {
        self.create_buffer_with(words, BufferUsage::STORAGE).unwrap()
    }

    pub(crate) fn sampler(&self, filter: Filter) -> Sampler {
        self.create_sampler(&SamplerDesc::new(filter)).unwrap()
    }

    pub(crate) fn kernel(&self, body: &str) -> ComputePipeline {
        self.create_compute_pipeline(&ComputePipelineDesc::new(&glsl("comp", body))).unwrap()
    }

    /// Runs one workgroup.
    pub(crate) fn dispatch(&self, pipeline: &ComputePipeline, bindings: BindingsBuilder<'_>) {
        self.run(|list| {
            let mut pass = list.compute(pipeline)?;
            pass.bind(&bindings.build()?)?;
            pass.dispatch([1, 1, 1])
        });
    }

    pub(crate) fn graphics(&self, desc: GraphicsPipelineDesc) -> GraphicsPipeline {
        self.create_graphics_pipeline(&desc).unwrap()
    }

    pub(crate) fn words<'a>(&self, source: impl Into<BufferSlice<'a>>) -> Vec<u32> {
        self.read_buffer(source).unwrap()
    }

    pub(crate) fn texels<'a>(&self, source: impl Into<Region<'a>>) -> Vec<u32> {
        self.read_texture(source).unwrap()
    }
}

impl Deref for Gpu {
    type Target = Device;

    fn deref(&self) -> &Device {
        self.device.as_ref().unwrap()
    }
}

impl Drop for Gpu {
    /// The device goes first, so that objects which were never destroyed are reported too.
    fn drop(&mut self) {
        self.device = None;
        let messages = self.take_messages();
        assert!(messages.is_empty() || std::thread::panicking(), "the layer says:\n{}", messages.join("\n\n"));
    }
}

pub(crate) fn glsl(stage: &str, body: &str) -> Shader {
    Shader::compile(&format!("test.{stage}"), format!("#version 460\n{body}")).unwrap()
}

/// A pipeline that covers its target with a fragment shader.
pub(crate) fn covering(fragment: &str) -> GraphicsPipelineDesc {
    GraphicsPipelineDesc::new([&glsl("vert", COVER), &glsl("frag", fragment)])
}

/// Words that differ from each other, and from those of another seed.
pub(crate) fn distinct(seed: u32, count: usize) -> Vec<u32> {
    (1..=count as u32).map(|index| (seed << 20 | index).wrapping_mul(0x9e37_79b1)).collect()
}

/// The call must have failed, with a message that holds `words`.
#[track_caller]
pub(crate) fn refused<T: Debug>(outcome: Result<T>, words: &str) -> Error {
    let error = outcome.expect_err(words);
    assert!(error.to_string().contains(words), "`{words}` is not in: {error}");
    error
}
