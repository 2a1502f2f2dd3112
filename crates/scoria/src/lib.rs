//! Scoria compiles GLSL and HLSL to SPIR-V, and optimizes and validates SPIR-V.
//!
//! ```
//! use scoria::{Compiler, Optimization, Options, Source};
//!
//! let source = Source::new("fill.frag", "
//!     #version 450
//!     layout(location = 0) out vec4 color;
//!     void main() { color = vec4(SHADE); }
//! ");
//! let mut options = Options::default();
//! options.optimization = Optimization::Speed;
//! options.define("SHADE", "0.5");
//!
//! let compiled = Compiler::new(&options).compile(&source)?;
//! let words: &[u32] = compiled.module.words();
//! # assert_eq!(words[0], 0x0723_0203);
//! # Ok::<(), scoria::Error>(())
//! ```
//!
//! The crate does no I/O and keeps no global state, and the same input always gives the same bytes. `#include` finds
//! files through an [`Includer`]; the crate `scoria-fs` has one that reads them from disk.
//!
//! The cargo features `glsl` and `hlsl`, both on by default, provide [`Compiler::compile`] and
//! [`Compiler::preprocess`] for those languages.
//! `to-msl`, `to-glsl`, `to-hlsl` and `to-opencl`, also on by default, provide [`Module::to_msl`] and its like, and
//! [`PipelineLayout`].

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(all(feature = "glsl", feature = "hlsl", feature = "translate"))]
#[doc(hidden)]
pub mod batch;
mod compiler;
mod diagnostic;
#[cfg(any(feature = "glsl", feature = "hlsl"))]
mod front;
#[cfg(feature = "glsl")]
mod glsl;
mod glsl_options;
#[cfg(feature = "hlsl")]
mod hlsl;
mod hlsl_options;
#[cfg(feature = "translate")]
mod layout;
mod module;
mod options;
mod render;
mod source;
mod specialize;
mod stage;
mod target;
#[cfg(feature = "translate")]
mod translate;

pub use compiler::{Compiled, Compiler, PassEvent, Preprocessed};
pub use diagnostic::{Diagnostic, Error, Label, Location, Severity};
pub use glsl_options::RelaxedRules;
pub use hlsl_options::{BufferLayout, HlslConventions, HlslSourceOptions};
#[cfg(feature = "translate")]
pub use layout::PipelineLayout;
pub use module::Module;
pub use options::{BindingShift, DebugInfo, Language, Optimization, Options, ResourceKind, Warnings};
pub use source::{Include, Includer, Source};
pub use specialize::ConstantValue;
pub use stage::Stage;
pub use target::Target;
#[cfg(feature = "to-glsl")]
pub use translate::glsl::{Glsl, GlslBinding, GlslDialect, ToGlslOptions};
#[cfg(feature = "to-hlsl")]
pub use translate::hlsl::{Hlsl, HlslBinding, ToHlslOptions};
#[cfg(feature = "to-msl")]
pub use translate::msl::{Msl, MslBinding, MslIndices, MslPlatform, ToMslOptions};
#[cfg(feature = "to-opencl")]
pub use translate::opencl::{OpenCl, OpenClArgument, OpenClArgumentKind, ToOpenClOptions};
