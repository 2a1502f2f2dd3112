// options: 2018
#include "check.hlsli"

void run() {
    int count = I(0);
    bool both = count > 0 && ++count > 0;
    int chosen = count > 0 ? count : count++;
    CHECK(!both && chosen == 1 && count == 2);
    CHECK((int2(I(0), 1) ? 5 : int2(6, 7)) == int2(6, 5));
    CHECK((bool2(true, I(0)) || false) == bool2(true, false));
    for (int i = 0; i < 2; i++) {}
    for (int i = 0; i < 3; i++) {}
    CHECK(i == 3);
}
