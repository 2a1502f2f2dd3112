// Matrices.

namespace metal {

#define SUBSCRIPT(space) \
    space Column& operator[](int i) space { return columns[i]; } \
    const space Column& operator[](int i) const space { return columns[i]; }
#define EACH_COLUMN(value) { matrix each; for (int i = 0; i < N; i++) each.columns[i] = value; return each; }

// N columns of R rows.
template<class T, int N, int R = N> struct matrix {
    typedef vec<T, R> Column;
    typedef vec<T, N> Row;
    Column columns[N];

    matrix() = default;
    explicit matrix(T diagonal) : columns{} { for (int i = 0; i < N && i < R; i++) columns[i].at[i] = diagonal; }
    template<class U> explicit matrix(matrix<U, N, R> from) { for (int i = 0; i < N; i++) columns[i] = Column(from.columns[i]); }
    template<class... More> constexpr matrix(Column a, Column b, More... more) : columns{a, b, more...} {
        static_assert(2 + sizeof...(more) == N, "too few or too many columns");
    }
    STAND_IN_EACH_SPACE(SUBSCRIPT)

    friend matrix operator+(matrix a, matrix b) EACH_COLUMN(a.columns[i] + b.columns[i])
    friend matrix operator-(matrix a, matrix b) EACH_COLUMN(a.columns[i] - b.columns[i])
    friend matrix operator*(matrix m, T scale) EACH_COLUMN(m.columns[i] * scale)
    friend matrix operator*(T scale, matrix m) { return m * scale; }
    friend Row operator*(Column v, matrix m) STAND_IN_EACH(Row, dot(v, m.columns[i]))
    friend Column operator*(matrix m, Row v) {
        Column sum = m.columns[0] * v.at[0];
        for (int i = 1; i < N; i++) sum += m.columns[i] * v.at[i];
        return sum;
    }
    template<int Count> friend matrix<T, Count, R> operator*(matrix a, matrix<T, Count, N> b) {
        matrix<T, Count, R> product;
        for (int i = 0; i < Count; i++) product.columns[i] = a * b.columns[i];
        return product;
    }
    friend void operator*=(lanes<T, R>& v, matrix m) { v = Column(v) * m; }
    template<class Right> void operator*=(Right right) { *this = *this * right; }
};

#undef SUBSCRIPT
#undef EACH_COLUMN

template<class T, int N, int R> matrix<T, R, N> transpose(matrix<T, N, R> m) {
    matrix<T, R, N> turned;
    for (int i = 0; i < N * R; i++) turned.columns[i % R].at[i / R] = m.columns[i / R].at[i % R];
    return turned;
}

template<class T, int N> T determinant(matrix<T, N, N> m) {
    if constexpr (N == 2) {
        return m[0][0] * m[1][1] - m[1][0] * m[0][1];
    } else {
        T sum = 0;
        for (int skipped = 0; skipped < N; skipped++) {
            matrix<T, N - 1, N - 1> minor;
            for (int column = 0; column < N - 1; column++)
                for (int row = 0; row < N - 1; row++) minor[column][row] = m[column + (column >= skipped)][row + 1];
            sum += (skipped % 2 ? -1 : 1) * m[skipped][0] * determinant(minor);
        }
        return sum;
    }
}

#define MATRICES(T, n) typedef matrix<T, n, 2> T##n##x2; typedef matrix<T, n, 3> T##n##x3; typedef matrix<T, n, 4> T##n##x4;
MATRICES(half, 2) MATRICES(half, 3) MATRICES(half, 4) MATRICES(float, 2) MATRICES(float, 3) MATRICES(float, 4)
#undef MATRICES

}
