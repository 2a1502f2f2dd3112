// Metal's keywords and scalars, and the little of C++'s library that Metal has.

#include "runtime.h"

#define __METAL_VERSION__ 320

#ifdef __OPENCL_CPP_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
// Metal copies structs out of constant memory, and OpenCL's `__constant` cannot, so it is a part of `__global`. That
// lets one mistake through: taking `constant` memory as `const device`.
#define device __global
#define constant const __attribute__((opencl_global_host))
#define thread __private
#define threadgroup __local
#define STAND_IN_EACH_SPACE(DO) DO(thread) DO(device) DO(threadgroup)
#define STAND_IN_EACH_SHARED_SPACE(DO) DO(device) DO(threadgroup)
// OpenCL's own keywords and types are free in Metal.
#define atomic_float atomic_float_
#define atomic_int atomic_int_
#define atomic_uint atomic_uint_
#define generic generic_
#define global global_
#define local local_
#define pipe pipe_
#define read_only read_only_
#define read_write read_write_
#define write_only write_only_
#else
typedef _Float16 half;
#define device
#define constant const
#define thread
#define threadgroup
#define STAND_IN_EACH_SPACE(DO) DO()
#define STAND_IN_EACH_SHARED_SPACE(DO) DO()
#endif

// Vectors are classes here, which `volatile` would lock.
#define volatile
#define coherent
#define kernel
#define vertex
#define fragment
#define is_function_constant_defined(name) false

typedef unsigned char uchar, uint8_t;
typedef unsigned short ushort, uint16_t;
typedef unsigned int uint, uint32_t;
typedef unsigned long ulong, uint64_t, size_t;
typedef long ptrdiff_t;

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

namespace stand_in {
// `copy->*operand` is the operand's value, in no address space.
struct Copy { template<class T> friend constexpr T operator->*(Copy, T value) { return value; } };
constexpr Copy copy;
}

namespace std {
template<class T> struct initializer_list {
    const T* first;
    size_t count;
    const T* begin() const;
};
}

namespace metal {

using std::initializer_list;

template<bool, class T = void> struct enable_if {};
template<class T> struct enable_if<true, T> { typedef T type; };
template<bool Holds, class T = void> using enable_if_t = typename enable_if<Holds, T>::type;
template<class T> struct is_integral { static constexpr bool value = __is_integral(T); };
template<class T> struct numeric_limits { static T min(), max(), lowest(), infinity(); };

template<class T, size_t N> struct array {
    T items[N];
    const T& operator[](size_t index) const { return items[index]; }
};

template<class To, class From> To as_type(From from) {
    static_assert(sizeof(To) == sizeof(From), "as_type keeps the size");
    return __builtin_bit_cast(To, from);
}

struct os_log { template<class Format, class... Values> void log(const Format&, Values...) const {} };
#define os_log_default os_log()

}
