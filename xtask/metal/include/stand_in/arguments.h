// What a kernel's arguments get, by the names of their attributes. One workgroup runs.

namespace stand_in {

struct Resource {
    void* contents;

    template<class Block> operator Block&() const { return *static_cast<Block*>(contents); }
    template<class Element> operator Element*() const { return static_cast<Element*>(contents); }
};

template<class T> struct Handle {
    static T at(unsigned index) {
        T handle{};
        if constexpr (!__is_same(T, metal::sampler)) handle.image = static_cast<Image*>(resource("texture", index));
        return handle;
    }
};

template<class T, size_t N> struct Handle<metal::array<T, N>> {
    static metal::array<T, N> at(unsigned first) {
        metal::array<T, N> handles;
        for (unsigned index = 0; index < N; index++) handles.items[index] = Handle<T>::at(first + index);
        return handles;
    }
};

struct Handles {
    unsigned first;

    template<class T> operator T() const { return Handle<T>::at(first); }
};

struct Arguments {
    Thread own;
    uint thread_index_in_threadgroup = own.index;
    metal::uint3 threads_per_threadgroup{own.group_size[0], own.group_size[1], own.group_size[2]};
    metal::uint3 thread_position_in_threadgroup =
        own.index / metal::uint3(1, own.group_size[0], own.group_size[0] * own.group_size[1]) % threads_per_threadgroup;
    metal::uint3 thread_position_in_grid = thread_position_in_threadgroup;
    metal::uint3 threadgroup_position_in_grid = 0, threadgroups_per_grid = 1;
    uint threads_per_simdgroup = SIMD_WIDTH, thread_execution_width = SIMD_WIDTH;
    uint thread_index_in_simdgroup = own.index % SIMD_WIDTH, simdgroup_index_in_threadgroup = own.index / SIMD_WIDTH;
    uint simdgroups_per_threadgroup = (own.group_size[0] * own.group_size[1] * own.group_size[2] + SIMD_WIDTH - 1) / SIMD_WIDTH;

    Resource buffer(unsigned index) const { return {resource("buffer", index)}; }
    Handles texture(unsigned index) const { return {index}; }
    Handles sampler(unsigned index) const { return {index}; }
};

}
