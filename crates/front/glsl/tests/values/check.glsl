// Each shader here checks itself. It leaves the line of its first failed check in `failed`, which
// starts as 0, and adds 1 to `finished` at its end. `zero` is 0, but no compiler can know that.
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Words {
    uint failed;
    uint finished;
    int zero;
    EXTRA_MEMBERS
};

#define CHECK(condition) if (!(condition) && failed == 0u) failed = uint(__LINE__)
