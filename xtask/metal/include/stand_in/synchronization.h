// Barriers, atomics, and the functions of SIMD-groups and quads. Threads take turns, so no access needs a lock.

namespace metal {

enum class mem_flags { mem_none, mem_device, mem_threadgroup, mem_texture };
inline mem_flags operator|(mem_flags a, mem_flags) { return a; }
enum memory_order { memory_order_relaxed, memory_order_seq_cst };
enum thread_scope { thread_scope_simdgroup, thread_scope_threadgroup, thread_scope_device };

inline void threadgroup_barrier(mem_flags) { stand_in::barrier(); }
inline void simdgroup_barrier(mem_flags) { stand_in::exchange(nullptr, 0); }
inline void atomic_thread_fence(mem_flags, memory_order, thread_scope) {}

template<class T> struct atomic { T value; };
typedef atomic<int> atomic_int;
typedef atomic<uint> atomic_uint;
typedef atomic<float> atomic_float;

#define UPDATE(space, T, name, next) \
    inline T atomic_##name##_explicit(space atomic<T>* at, T b, memory_order) { T a = at->value; return at->value = next, a; }
#define ATOMICS(space, T) \
    inline T atomic_load_explicit(const space atomic<T>* at, memory_order) { return at->value; } \
    inline void atomic_store_explicit(space atomic<T>* at, T value, memory_order) { at->value = value; } \
    inline bool atomic_compare_exchange_weak_explicit(space atomic<T>* at, thread T* expected, T value, memory_order, memory_order) { \
        return at->value == *expected ? (at->value = value, true) : (*expected = at->value, false); \
    } \
    UPDATE(space, T, exchange, b) UPDATE(space, T, fetch_add, a + b) UPDATE(space, T, fetch_sub, a - b)
#define INTEGER_ATOMICS(space, T) ATOMICS(space, T) \
    UPDATE(space, T, fetch_and, a & b) UPDATE(space, T, fetch_or, a | b) UPDATE(space, T, fetch_xor, a ^ b) \
    UPDATE(space, T, fetch_min, min(a, b)) UPDATE(space, T, fetch_max, max(a, b))
#define SHARED_ATOMICS(space) INTEGER_ATOMICS(space, int) INTEGER_ATOMICS(space, uint)
STAND_IN_EACH_SHARED_SPACE(SHARED_ATOMICS)
ATOMICS(device, float)

template<class T> constexpr bool can_cross_lanes = sizeof(T) <= 4 && !__is_same(T, bool);
template<class T, int N> constexpr bool can_cross_lanes<vec<T, N>> = can_cross_lanes<T>;

// What the lanes of one group of `Width` gave to one call.
template<class T, uint Width> struct gathered {
    static_assert(can_cross_lanes<T>, "Booleans and 64-bit numbers cannot cross lanes");
    stand_in::Exchange all;
    uint first, own;

    gathered(T value) : all(stand_in::exchange(&value, sizeof value)), first(all.lane / Width * Width), own(all.lane % Width) {}
    uint active() const { return all.active >> first & ((1u << Width) - 1); }
    T operator[](uint lane) const { return *(const T*)all.values[first + (lane < Width ? lane : own)]; }
    // Over the active lanes below `end`.
    template<class Combine> T fold(uint end, T empty, Combine combine) const {
        uint lanes = active() & ((1u << end) - 1);
        if (lanes == 0) return empty;
        T total = (*this)[ctz(lanes)];
        while (lanes &= lanes - 1) total = combine(total, (*this)[ctz(lanes)]);
        return total;
    }
};

template<class Bits> struct vote {
    typedef Bits vote_t;
    Bits bits;
    explicit operator Bits() const { return bits; }
};
typedef vote<ulong> simd_vote;
typedef vote<ushort> quad_vote;

#define SHUFFLE(name, Width, lane) \
    template<class T> T name(T value, ushort by) { gathered<T, Width> from(value); return from[lane]; }
#define FOLD(name, Width, end, empty, combined) \
    template<class T> T name(T value) { \
        gathered<T, Width> from(value); \
        return from.fold(end, T(empty), [](T a, T b) { return T(combined); }); \
    }
#define GROUP(group, Width) \
    SHUFFLE(group##_broadcast, Width, by) SHUFFLE(group##_shuffle, Width, by) SHUFFLE(group##_shuffle_xor, Width, from.own ^ by) \
    SHUFFLE(group##_shuffle_up, Width, from.own - by) SHUFFLE(group##_shuffle_down, Width, from.own + by) \
    SHUFFLE(group##_shuffle_rotate_down, Width, (from.own + by) % Width) \
    FOLD(group##_broadcast_first, Width, Width, 0, a) FOLD(group##_sum, Width, Width, 0, a + b) \
    FOLD(group##_product, Width, Width, 1, a * b) FOLD(group##_min, Width, Width, 0, min(a, b)) \
    FOLD(group##_max, Width, Width, 0, max(a, b)) FOLD(group##_and, Width, Width, 0, a & b) \
    FOLD(group##_or, Width, Width, 0, a | b) FOLD(group##_xor, Width, Width, 0, a ^ b) \
    FOLD(group##_prefix_inclusive_sum, Width, from.own + 1, 0, a + b) FOLD(group##_prefix_exclusive_sum, Width, from.own, 0, a + b) \
    FOLD(group##_prefix_inclusive_product, Width, from.own + 1, 1, a * b) \
    FOLD(group##_prefix_exclusive_product, Width, from.own, 1, a * b) \
    inline group##_vote group##_ballot(bool choice) { \
        gathered<uint, Width> from(choice); \
        group##_vote ballot{}; \
        for (uint lane = 0; lane < Width; lane++) ballot.bits |= (from.active() >> lane & from[lane]) << lane; \
        return ballot; \
    } \
    inline group##_vote group##_active_threads_mask() { return group##_ballot(true); } \
    inline bool group##_any(bool choice) { return group##_ballot(choice).bits != 0; } \
    inline bool group##_all(bool choice) { return !group##_any(!choice); } \
    inline bool group##_is_first() { gathered<uint, Width> from(0); return from.own == ctz(from.active()); }
GROUP(simd, stand_in::SIMD_WIDTH)
GROUP(quad, 4)
bool simd_is_helper_thread();

}

#undef UPDATE
#undef ATOMICS
#undef INTEGER_ATOMICS
#undef SHARED_ATOMICS
#undef SHUFFLE
#undef FOLD
#undef GROUP
