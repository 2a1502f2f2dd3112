#include "check.hlsli"

template<typename T> T larger(T a, T b) { return a > b ? a : b; }
template<typename T> int size(T value) { return 1; }
template<typename T, int N> int size(vector<T, N> value) { return N; }
template<typename T, uint N> T last(T values[N]) { return values[N - 1]; }
template<int N> int factorial() { return N * factorial<N - 1>(); }
template<> int factorial<0>() { return 1; }

template<typename T> T later(T a);
int early() { return later(I(2)); }
template<typename T> T later(T a) { return a + 1; }

template<typename A, typename B> struct is_same { static const bool value = false; };
template<typename A> struct is_same<A, A> { static const bool value = true; };
template<bool B, typename T = void> struct enable_if {};
template<typename T> struct enable_if<true, T> { using type = T; };
template<typename T> typename enable_if<is_same<T, int>::value, int>::type pick(T a) { return 1; }
template<typename T> typename enable_if<!is_same<T, int>::value, int>::type pick(T a) { return 2; }

template<typename T, int N = 2>
struct Stack {
    T items[N];
    int count;
    void push(T item) { items[count++] = item; }
    T operator[](int index) { return items[index]; }
    Stack operator+(Stack other) {
        Stack sum = this;
        for (int i = 0; i < N; i++) sum.items[i] += other[i];
        return sum;
    }
    bool operator()(T item) { return all(items[0] == item); }
    operator int() { return count; }
    template<typename U> U first() { return (U)items[0]; }
    // Never called, so never checked.
    int broken() { return items[0].missing; }
};

template<typename T> using Pair = Stack<T, 2>;
template<typename T, int N> T top(Stack<T, N> stack) { return stack[stack.count - 1]; }

void run() {
    CHECK(larger(F(1.5), 2) == 2 && larger<int>(F(1.5), 0) == 1 && size(F(1)) >= 1 && size(int3(1, 2, 3)) == 3);
    int values[3] = { 1, 2, I(3) };
    CHECK(last(values) == 3 && factorial<5>() == 120 && early() == 3 && pick(I(1)) == 1 && pick(F(1)) == 2);
    _Static_assert(is_same<Pair<vector<float, 2>>, Stack<float2> >::value, "an alias is its type");

    Pair<float> stack = (Pair<float>)0;
    stack.push(F(1.5));
    stack.push(4);
    CHECK((stack + stack)[1] == 8 && stack(1.5) && stack.first<int>() == 1 && top(stack) == 4 && (int)stack == 2);
}
