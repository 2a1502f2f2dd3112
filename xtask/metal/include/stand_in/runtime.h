// What a running kernel asks of runtime.cpp.

namespace stand_in {

// Small, so that a workgroup of few threads has several.
constexpr unsigned SIMD_WIDTH = 8;

struct Thread {
    unsigned index;
    unsigned group_size[3];
};

// A value from each lane of a SIMD-group, and the mask of those that took part.
struct Exchange {
    unsigned lane, active;
    unsigned char values[SIMD_WIDTH][32];
};

// Its first level. The texels follow, each as four words.
struct Image {
    unsigned width, height, depth, layers;
};

// Calls the kernel. It is made for each one.
void invoke(Thread);

// The contents of the file that holds a buffer or a texture.
void* resource(const char* kind, unsigned index);
void barrier();
Exchange exchange(const void* value, unsigned size);
[[noreturn]] void cannot_run();

}
