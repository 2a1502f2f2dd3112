// Word 0 gets the line of the first check that fails, word 1 is set at the end, and word 2 stays zero.
[[vk::binding(0)]] RWStructuredBuffer<uint> results;

#define CHECK(...) if (!all(__VA_ARGS__) && results[0] == 0) results[0] = __LINE__

// Numbers that no compiler can know.
#define I(value) (int(results[2]) + (value))
#define U(value) (results[2] + (value))
#define F(value) (float(results[2]) + (value))

void run();

[numthreads(1, 1, 1)]
void main() {
    run();
    results[1] = 1;
}
