// Vectors and packed vectors. Swizzles are properties.

#define STAND_IN_EACH(Result, value) { Result each{}; for (int i = 0; i < N; i++) each.at[i] = value; return each; }

namespace metal {

template<class T, int N> struct vec;

#define SWIZZLE(name, count) \
    constexpr vec<T, count> get_##name() const { return pick<count, last_lane(#name[0], #name[1], #name[count - 2], #name[count - 1])>(letters(name)); } \
    void put_##name(vec<T, count> value) { get_##name(); for (int i = 0; i < count; i++) at[lane(letters(name), i)] = value.at[i]; } \
    __declspec(property(get = get_##name, put = put_##name)) vec<T, count> name;
#define letters(name) (#name[0] | #name[1] << 8 | #name[2] << 16 | #name[sizeof #name - 2] << 24)
#define SWIZZLES3(abc) SWIZZLE(abc, 3) SWIZZLE(abc##x, 4) SWIZZLE(abc##y, 4) SWIZZLE(abc##z, 4) SWIZZLE(abc##w, 4)
#define SWIZZLES2(ab) SWIZZLE(ab, 2) SWIZZLES3(ab##x) SWIZZLES3(ab##y) SWIZZLES3(ab##z) SWIZZLES3(ab##w)
#define SWIZZLES(a, index) \
    constexpr T get_##a() const { static_assert(index < N, "the vector has no such lane"); return at[index]; } \
    void put_##a(T value) { get_##a(), at[index] = value; } \
    __declspec(property(get = get_##a, put = put_##a)) T a; \
    SWIZZLES2(a##x) SWIZZLES2(a##y) SWIZZLES2(a##z) SWIZZLES2(a##w)
#define SUBSCRIPT(space) \
    space T& operator[](int i) space& { return at[i]; }

constexpr int lane(int letters, int position) { return ((letters >> 8 * position & 0xff) - 'w' + 3) % 4; }
constexpr int last_lane(int a, int b, int c, int d) {
    int lanes = 1 << lane(a, 0) | 1 << lane(b, 0) | 1 << lane(c, 0) | 1 << lane(d, 0);
    return 31 - __builtin_clz(lanes);
}

template<class T, int N> struct lanes {
    T at[N];

    STAND_IN_EACH_SPACE(SUBSCRIPT)
    constexpr T operator[](int i) const& { return at[i]; }
    constexpr T operator[](int i) && { return at[i]; }
    SWIZZLES(x, 0) SWIZZLES(y, 1) SWIZZLES(z, 2) SWIZZLES(w, 3)

    template<int Count, int Last> constexpr vec<T, Count> pick(int letters) const {
        static_assert(Last < N, "the vector has no such lane");
        vec<T, Count> picked{};
        for (int i = 0; i < Count; i++) picked.at[i] = at[lane(letters, i)];
        return picked;
    }
};

#undef SWIZZLE
#undef letters
#undef SWIZZLES3
#undef SWIZZLES2
#undef SWIZZLES
#undef SUBSCRIPT

// `Vector` is there so that its operators are found for this too.
template<class T, int N, class Vector = vec<T, N>> struct packed_vec : lanes<T, N> {
    packed_vec() = default;
    constexpr packed_vec(Vector from) : lanes<T, N>(from) {}
    template<class A, class B, class... More> constexpr packed_vec(A a, B b, More... more) : packed_vec(Vector(a, b, more...)) {}
};

#define ARITHMETIC(op, is_allowed) \
    friend constexpr vec operator op(vec a, vec b) { static_assert(is_allowed); STAND_IN_EACH(vec, a.at[i] op b.at[i]) } \
    friend vec operator op##=(lanes<T, N>& a, vec b) { return vec(a = vec(a) op b); }
#define COMPARISON(op) friend constexpr Mask operator op(vec a, vec b) STAND_IN_EACH(Mask, a.at[i] op b.at[i])

template<class T, int N> struct alignas(sizeof(T) * (N == 3 ? 4 : N)) vec : lanes<T, N> {
    typedef vec<bool, N> Mask;

    vec() = default;
    constexpr vec(T all) : lanes<T, N>{} { for (int i = 0; i < N; i++) this->at[i] = all; }
    constexpr vec(packed_vec<T, N> from) : lanes<T, N>(from) {}
    template<class U> constexpr explicit vec(lanes<U, N> from) : lanes<T, N>{} {
        for (int i = 0; i < N; i++) this->at[i] = T(from.at[i]);
    }
    template<class A, class B, class... More> constexpr vec(A a, B b, More... more) : lanes<T, N>{} {
        static_assert((decltype(count(a))::value + decltype(count(b))::value + (0 + ... + decltype(count(more))::value)) == N, "too few or too many lanes");
        int next = append(append(0, a), b);
        ((next = append(next, more)), ...);
    }

    ARITHMETIC(+, true) ARITHMETIC(-, true) ARITHMETIC(*, true) ARITHMETIC(/, true) ARITHMETIC(%, __is_integral(T))
    ARITHMETIC(&, __is_integral(T)) ARITHMETIC(|, __is_integral(T)) ARITHMETIC(^, __is_integral(T))
    ARITHMETIC(<<, __is_integral(T)) ARITHMETIC(>>, __is_integral(T))
    COMPARISON(==) COMPARISON(!=) COMPARISON(<) COMPARISON(>) COMPARISON(<=) COMPARISON(>=) COMPARISON(&&) COMPARISON(||)
    friend constexpr vec operator-(vec a) STAND_IN_EACH(vec, -a.at[i])
    friend constexpr vec operator~(vec a) STAND_IN_EACH(vec, ~a.at[i])
    friend constexpr Mask operator!(vec a) STAND_IN_EACH(Mask, !a.at[i])

private:
    template<int Count> struct number { static constexpr int value = Count; };
    static number<1> count(T);
    template<int Count> static number<Count> count(lanes<T, Count>);
    constexpr int append(int next, T value) { return this->at[next] = value, next + 1; }
    template<int Count> constexpr int append(int next, lanes<T, Count> part) {
        for (int i = 0; i < Count; i++) this->at[next + i] = part.at[i];
        return next + Count;
    }
};

#undef ARITHMETIC
#undef COMPARISON

// The assertions also put the classes in the precompiled header.
#define VECTOR(T, n) \
    typedef vec<T, n> T##n; \
    typedef packed_vec<T, n> packed_##T##n; \
    static_assert(sizeof(T##n) == sizeof(T) * (n + n % 2) && sizeof(packed_##T##n) == sizeof(T) * n);
#define VECTORS(T) VECTOR(T, 2) VECTOR(T, 3) VECTOR(T, 4)
VECTORS(bool) VECTORS(char) VECTORS(uchar) VECTORS(short) VECTORS(ushort) VECTORS(int) VECTORS(uint)
VECTORS(long) VECTORS(ulong) VECTORS(half) VECTORS(float)
#undef VECTOR
#undef VECTORS

}
