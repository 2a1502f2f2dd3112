#include "check.hlsli"

struct Base {
    static const int STEP = 3;
    int twice() { return id * 2; }
    void bump(int by = STEP) { id += by; }
    int id;
};

struct Derived : Base {
    float2 pair;
    int twice() { return Base::twice() + 1; }
    static int count();
};

int Derived::count() {
    static int calls = I(10);
    return calls++;
}

struct Packed {
    uint low : 4;
    int middle : 5;
    uint high : 28;
};

enum Color { RED, GREEN = 5, BLUE };
enum class Mode : uint { Off, On = 1u << 31 };

namespace outer {
    static const int value = 1;
    struct Box { int held; };
    int open(Box box) { return box.held; }
    namespace inner {
        static const int value = 2;
        int both() { return value * 10 + outer::value; }
    }
}

typedef float Row[2];
static int total;

void alias(inout int a, inout int b) { a += 1; b += 10; }
void apart(inout int a) { a = 1; total = 2; }
void widen(out float value) { value = 2.5; }

void run() {
    Derived derived = { I(4), 1.5, 2.5 };
    derived.bump();
    CHECK(derived.id == 7 && derived.twice() == 15 && ((Base)derived).twice() == 14);
    CHECK(Derived::count() == 10 && Derived::count() == 11);
    const Derived fixed = derived;
    fixed.bump();
    CHECK(fixed.id == 7);

    Derived several[] = { derived, 1, float2(2, 3), { { 4 }, 5, 6 } };
    several[I(1)].bump(2);
    CHECK(several[1].id == 3 && several[2].pair.y == 6 && sizeof(several) == 36);
    Row rows[2] = (float[2][2])several;
    CHECK(rows[0][1] == 1.5 && rows[1][1] == 3);
    Derived filled = (Derived)F(2.5);
    CHECK(filled.id == 2 && filled.pair.y == 2.5 && ((Derived)0).pair.x == 0);

    Packed packed = { U(17), -3, 9 };
    CHECK(packed.low == 1 && packed.middle == -3 && packed.high == 9 && sizeof(Packed) == 8);
    packed.middle += 20;
    packed.low--;
    CHECK(packed.middle == -15 && packed.low == 0 && (packed.low = 18) == 2);

    CHECK(open((outer::Box)I(4)) == 4);
    using namespace outer::inner;
    CHECK(BLUE == 6 && Color::GREEN + 1 == BLUE && uint(Mode::On) == 0x80000000 && both() == 21);

    int same = I(0), whole;
    alias(same, same);
    apart(total);
    widen(whole);
    CHECK(same == 10 && total == 1 && whole == 2);

    int sum = 0;
    for (int i = 0; i < 4; i++) {
        switch (i) {
            case 0: sum += 1;
            case 1: sum += 10; break;
            default: continue;
        }
        sum += 100;
    }
    CHECK(sum == 221);
}
