//! The limits that glslang's configuration files set. Most are the values of the `gl_Max…` constants.

use crate::builtins::{is_limit_constant, limit_constants};

/// Those that are no constant of the language that is compiled here. The last nine restrict only ES 1.00.
const OTHERS: &str = "MaxLights 32 MaxClipPlanes 6 MaxTextureUnits 32 MaxTextureCoords 32 \
    MaxComputeWorkGroupCountX 65535 MaxComputeWorkGroupCountY 65535 MaxComputeWorkGroupCountZ 65535 \
    MaxComputeWorkGroupSizeX 1024 MaxComputeWorkGroupSizeY 1024 MaxComputeWorkGroupSizeZ 64 \
    MaxMeshWorkGroupSizeX_NV 32 MaxMeshWorkGroupSizeY_NV 1 MaxMeshWorkGroupSizeZ_NV 1 \
    MaxTaskWorkGroupSizeX_NV 32 MaxTaskWorkGroupSizeY_NV 1 MaxTaskWorkGroupSizeZ_NV 1 \
    MaxMeshOutputVerticesEXT 256 MaxMeshOutputPrimitivesEXT 256 \
    MaxMeshWorkGroupSizeX_EXT 128 MaxMeshWorkGroupSizeY_EXT 128 MaxMeshWorkGroupSizeZ_EXT 128 \
    MaxTaskWorkGroupSizeX_EXT 128 MaxTaskWorkGroupSizeY_EXT 128 MaxTaskWorkGroupSizeZ_EXT 128 \
    MaxMeshViewCountEXT 4 MaxDualSourceDrawBuffersEXT 1 \
    nonInductiveForLoops 1 whileLoops 1 doWhileLoops 1 generalUniformIndexing 1 \
    generalAttributeMatrixVectorIndexing 1 generalVaryingIndexing 1 generalSamplerIndexing 1 \
    generalVariableIndexing 1 generalConstantMatrixVectorIndexing 1";

/// Whether glslang's configuration files have this name.
pub fn is_limit(name: &str) -> bool {
    is_limit_constant(name) || OTHERS.split_whitespace().step_by(2).any(|known| known == name)
}

/// Each limit's name and its default.
pub fn default_limits() -> impl Iterator<Item = (&'static str, i32)> {
    let mut words = OTHERS.split_whitespace();
    limit_constants().chain(std::iter::from_fn(move || Some((words.next()?, words.next()?.parse().ok()?))))
}
