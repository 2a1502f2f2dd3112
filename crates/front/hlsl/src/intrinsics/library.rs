//! The predeclared things that are simplest to say in HLSL itself. Each is read when it is first named.

use scoria_source::{Input, NoIncludes, Preprocessor, SourceFile};

use crate::Hlsl;
use crate::front::{Front, Name};
use crate::scopes::{Entity, ScopeId};

/// Each name, and its declarations.
static LIBRARY: &[(&str, &str)] = &[
    ("RayDesc", "struct RayDesc { float3 Origin; float TMin; float3 Direction; float TMax; };"),
    ("BuiltInTriangleIntersectionAttributes", "struct BuiltInTriangleIntersectionAttributes { float2 barycentrics; };"),
    ("RAY_FLAG", "typedef uint RAY_FLAG;"),
    ("COMMITTED_STATUS", "typedef uint COMMITTED_STATUS;"),
    ("CANDIDATE_TYPE", "typedef uint CANDIDATE_TYPE;"),
    (
        "lit",
        "float4 lit(float light, float halfway, float power) {
            return float4(1, max(light, 0), min(light, halfway) < 0 ? 0 : pow(halfway, power), 1);
        }",
    ),
    ("dst", "float4 dst(float4 a, float4 b) { return float4(1, a.y * b.y, a.z, b.w); }"),
    ("D3DCOLORtoUBYTE4", "int4 D3DCOLORtoUBYTE4(float4 color) { return int4(color.zyxw * 255.001953); }"),
    (
        "msad4",
        "uint4 msad4(uint reference, uint2 source, uint4 sums) {
            uint4 wanted = unpack_u8u32(reference);
            uint4 windows = uint4(source.x, source.x >> uint3(8, 16, 24) | source.y << uint3(24, 16, 8));
            [unroll] for (int i = 0; i < 4; i++)
                sums[i] += dot(uint4(abs(int4(wanted) - int4(unpack_u8u32(windows[i])))), uint4(wanted != 0));
            return sums;
        }",
    ),
    (
        "AddUint64",
        "uint2 AddUint64(uint2 a, uint2 b) { uint low = a.x + b.x; return uint2(low, a.y + b.y + (low < a.x)); }
        uint4 AddUint64(uint4 a, uint4 b) { return uint4(AddUint64(a.xy, b.xy), AddUint64(a.zw, b.zw)); }",
    ),
    ("dot2add", "float dot2add(half2 a, half2 b, float sum) { return sum + dot(float2(a), float2(b)); }"),
    (
        "dot4add_u8packed",
        "uint dot4add_u8packed(uint a, uint b, uint sum) { return sum + dot(unpack_u8u32(a), unpack_u8u32(b)); }",
    ),
    (
        "dot4add_i8packed",
        "int dot4add_i8packed(uint a, uint b, int sum) { return sum + dot(unpack_s8s32(a), unpack_s8s32(b)); }",
    ),
    ("unpack_u8u32", "uint4 unpack_u8u32(uint bytes) { return bytes >> uint4(0, 8, 16, 24) & 255; }"),
    ("unpack_s8s32", "int4 unpack_s8s32(uint bytes) { return int(bytes) << int4(24, 16, 8, 0) >> 24; }"),
    ("unpack_u8u16", "uint16_t4 unpack_u8u16(uint bytes) { return uint16_t4(unpack_u8u32(bytes)); }"),
    ("unpack_s8s16", "int16_t4 unpack_s8s16(uint bytes) { return int16_t4(unpack_s8s32(bytes)); }"),
    ("pack_u8", "uint pack_u8(uint4 a) { a = (a & 255) << uint4(0, 8, 16, 24); return a.x | a.y | a.z | a.w; }"),
    ("pack_s8", "uint pack_s8(int4 a) { return pack_u8(a); }"),
    ("pack_clamp_u8", "uint pack_clamp_u8(int4 a) { return pack_u8(clamp(a, 0, 255)); }"),
    ("pack_clamp_s8", "uint pack_clamp_s8(int4 a) { return pack_u8(clamp(a, -128, 127)); }"),
    ("WaveActiveAllEqualBool", "bool WaveActiveAllEqualBool(bool a) { return WaveActiveAllEqual(a); }"),
    ("QuadAny", "bool QuadAny(bool a) { a = or(a, QuadReadAcrossX(a)); return or(a, QuadReadAcrossY(a)); }"),
    ("QuadAll", "bool QuadAll(bool a) { a = and(a, QuadReadAcrossX(a)); return and(a, QuadReadAcrossY(a)); }"),
    (
        "WaveMultiPrefixCountBits",
        "uint WaveMultiPrefixCountBits(bool a, uint4 mask) { return WaveMultiPrefixSum(uint(a), mask); }",
    ),
    (
        // The standard patterns for 1, 2, 4, 8 and 16 samples, one after another, in sixteenths of a pixel.
        "__SamplePosition",
        "float2 __SamplePosition(uint count, uint index) {
            static const float2 positions[31] = {
                0, 0, 4, 4, -4, -4, -2, -6, 6, -2, -6, 2, 2, 6,
                1, -3, -1, 3, 5, 1, -3, -5, -5, 5, -7, -1, 3, 7, 7, -7,
                1, 1, -1, -3, -3, 2, 4, -1, -5, -2, 2, 5, 5, 3, 3, -5,
                -2, 6, 0, -7, -4, -6, -6, 4, -8, 0, 7, -4, 6, 7, -7, -8,
            };
            return positions[and(and(countbits(count) == 1, count <= 16), index < count) ? count - 1 + index : 0] / 16;
        }",
    ),
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    LIBRARY.iter().map(|(name, _)| *name).filter(|name| !name.starts_with('_'))
}

impl Front<'_> {
    pub(super) fn read_library(&mut self, text: &str, name: Name) -> Option<Entity> {
        let (_, source) = LIBRARY.iter().find(|(known, _)| *known == text)?;
        if source.contains("16_t") && !self.options.has_16bit_types {
            return None;
        }
        let (dialect, mut includer) = (Hlsl::new(self.options), NoIncludes);
        let input = Input::new(SourceFile::new("<built-in>", source.as_bytes()), &mut includer);
        let start = self.tokens.append(Preprocessor::new(input, &dialect, self.session), self.session);
        let trial = self.trial.take();
        _ = self.library_declarations(start);
        self.trial = trial;
        self.scopes.member(ScopeId::LIBRARY, name.symbol)
    }

    /// What the library declares by this name.
    pub(super) fn library_entity(&mut self, name: &str) -> crate::front::Checked<(Name, Entity)> {
        let name = Name { symbol: self.intern(name), span: self.here };
        self.predeclared(name).map(|entity| (name, entity)).ok_or(crate::front::Reported)
    }
}
