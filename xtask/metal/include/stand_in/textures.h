// Textures and samplers. The texels of a first level can be read and written; sampling can only be checked.

namespace metal {

enum class access { sample, read, write, read_write };
enum memory_coherence { memory_coherence_threadgroup, memory_coherence_device };
enum class component { x, y, z, w };
struct sampler { ulong handle; };
struct bias { explicit bias(float) {} };
struct level { explicit level(float) {} };
struct min_lod_clamp { explicit min_lod_clamp(float) {} };
struct gradient2d { gradient2d(float2, float2) {} };
struct gradient3d { gradient3d(float3, float3) {} };
struct gradientcube { gradientcube(float3, float3) {} };

// The type of an argument that a shape does not take.
struct absent {};

#define CHECKED(condition) const { static_assert(condition); stand_in::cannot_run(); }
#define SAMPLES CHECKED(Access == access::sample)
#define COMPARES CHECKED(Access == access::sample && __is_same(Texel, float))
#define WITH_EACH_LEVEL(name, checked, ...) \
    Texel name(sampler, __VA_ARGS__, Offset = {}) checked \
    Texel name(sampler, __VA_ARGS__, level, Offset = {}) checked \
    Texel name(sampler, __VA_ARGS__, bias, Offset = {}) checked \
    Texel name(sampler, __VA_ARGS__, Gradient, Offset = {}) checked \
    Texel name(sampler, __VA_ARGS__, min_lod_clamp, Offset = {}) checked \
    Texel name(sampler, __VA_ARGS__, bias, min_lod_clamp, Offset = {}) checked \
    Texel name(sampler, __VA_ARGS__, Gradient, min_lod_clamp, Offset = {}) checked

// `Layer` is `uint` for an array, and else nothing.
template<class T, class Texel, access Access, class Place, class Offset, class Gradient, class... Layer> struct sampled {
    WITH_EACH_LEVEL(sample, SAMPLES, Place, Layer...)
    WITH_EACH_LEVEL(sample_compare, COMPARES, Place, Layer..., float)
    vec<T, 4> gather(sampler, Place, Layer..., Offset = {}) SAMPLES
    vec<T, 4> gather(sampler, Place, Layer..., Offset, component) CHECKED(!__is_same(Texel, float))
    vec<T, 4> gather(sampler, Place, Layer..., component) CHECKED(__is_same(Offset, absent) && !__is_same(Texel, float))
    vec<T, 4> gather_compare(sampler, Place, Layer..., float, Offset = {}) COMPARES
    float calculate_clamped_lod(sampler, Place) SAMPLES
    float calculate_unclamped_lod(sampler, Place) SAMPLES
};

template<class T, access Access, class... Layer> struct sampled_1d {
    vec<T, 4> sample(sampler, float, Layer...) SAMPLES
};

#define TEXEL_UPDATE(name, next) \
    Texel atomic_##name(Index index, Slice... slice, Texel b) const { \
        static_assert(Access == access::read_write && __is_integral(T)); \
        Texel a = read(index, slice...); \
        return write(next, index, slice...), a; \
    }

// `Slice` is a `uint` for a face, and one for a layer.
template<class T, class Texel, access Access, class Index, class... Slice> struct texels {
    stand_in::Image* image;

    // The last argument is a level, or a sample.
    Texel read(Index index, Slice... slice, uint last = 0) const {
        static_assert(Access != access::write, "the texture cannot be read");
        return *(Texel*)find(last, index, slice...);
    }
    void write(Texel texel, Index index, Slice... slice, uint last = 0) const {
        static_assert(Access == access::write || Access == access::read_write, "the texture cannot be written");
        *(Texel*)find(last, index, slice...) = texel;
    }
    void fence() const { static_assert(Access == access::read_write); }

    Texel atomic_load(Index index, Slice... slice) const { return read(index, slice...); }
    void atomic_store(Texel texel, Index index, Slice... slice) const { write(texel, index, slice...); }
    bool atomic_compare_exchange_weak(Index index, Slice... slice, thread Texel* expected, Texel texel) const {
        Texel found = read(index, slice...);
        return found.x == expected->x ? (write(texel, index, slice...), true) : (*expected = found, false);
    }
    TEXEL_UPDATE(exchange, b) TEXEL_UPDATE(fetch_add, a + b) TEXEL_UPDATE(fetch_sub, a - b) TEXEL_UPDATE(fetch_and, a & b)
    TEXEL_UPDATE(fetch_or, a | b) TEXEL_UPDATE(fetch_xor, a ^ b) TEXEL_UPDATE(fetch_min, min(a, b)) TEXEL_UPDATE(fetch_max, max(a, b))

    uint get_width(uint level = 0) const { return max(image->width >> level, 1u); }
    uint get_height(uint level = 0) const { static_assert(sizeof(Index) > 4); return max(image->height >> level, 1u); }
    uint get_depth(uint level = 0) const { static_assert(sizeof(Index) > 8); return max(image->depth >> level, 1u); }
    uint get_array_size() const { static_assert(sizeof...(Slice) > 0); return image->layers / (sizeof...(Slice) > 1 ? 6 : 1); }
    uint get_num_mip_levels() CHECKED(true)
    uint get_num_samples() CHECKED(true)

private:
    static uint3 widen(uint x) { return uint3(x, 0, 0); }
    static uint3 widen(uint2 xy) { return uint3(xy, 0); }
    static uint3 widen(uint3 xyz) { return xyz; }
    uint4* find(uint level, Index index, uint layer = 0, uint cube = 0) const {
        if (level != 0 || sizeof(T) != 4) stand_in::cannot_run();
        uint3 at = widen(index);
        return (uint4*)(image + 1) + (((cube * 6 + layer) * image->depth + at.z) * image->height + at.y) * image->width + at.x;
    }
};

#define LIST(...) __VA_ARGS__
#define TEXTURE(name, Default, bases) \
    template<class T, access Access = access::Default, memory_coherence = memory_coherence_threadgroup> struct name : LIST bases { \
        static_assert(sizeof(T) == 2 || sizeof(T) == 4, "a texture holds numbers of 16 or 32 bits"); \
    };
#define COLOR T, vec<T, 4>, Access
#define DEPTH T, T, Access
#define PLANAR(prefix, KIND) \
    TEXTURE(prefix##2d, sample, (texels<KIND, uint2>, sampled<KIND, float2, int2, gradient2d>)) \
    TEXTURE(prefix##2d_array, sample, (texels<KIND, uint2, uint>, sampled<KIND, float2, int2, gradient2d, uint>)) \
    TEXTURE(prefix##2d_ms, read, (texels<KIND, uint2>)) \
    TEXTURE(prefix##2d_ms_array, read, (texels<KIND, uint2, uint>)) \
    TEXTURE(prefix##cube, sample, (texels<KIND, uint2, uint>, sampled<KIND, float3, absent, gradientcube>)) \
    TEXTURE(prefix##cube_array, sample, (texels<KIND, uint2, uint, uint>, sampled<KIND, float3, absent, gradientcube, uint>))
PLANAR(texture, COLOR)
PLANAR(depth, DEPTH)
TEXTURE(texture1d, sample, (texels<COLOR, uint>, sampled_1d<T, Access>))
TEXTURE(texture1d_array, sample, (texels<COLOR, uint, uint>, sampled_1d<T, Access, uint>))
TEXTURE(texture3d, sample, (texels<COLOR, uint3>, sampled<COLOR, float3, int3, gradient3d>))
TEXTURE(texture_buffer, read, (texels<COLOR, uint>))

}

#undef CHECKED
#undef SAMPLES
#undef COMPARES
#undef WITH_EACH_LEVEL
#undef TEXEL_UPDATE
#undef LIST
#undef TEXTURE
#undef COLOR
#undef DEPTH
#undef PLANAR
