// options: 16-bit
#include "check.hlsli"

struct Record {
    half small;
    float2x2 columns;
    row_major float2x2 rows;
    bool flag;
    double wide;
    void grow() { small += 1; }
};

[[vk::binding(1)]] RWByteAddressBuffer bytes;
[[vk::binding(2), vk::counter_binding(3)]] RWStructuredBuffer<Record> records;
[[vk::binding(5)]] RWByteAddressBuffer grid[2][3];
groupshared int tally;

struct Holder {
    RWByteAddressBuffer buffer;
    uint start;
    uint read(uint index) { return buffer.Load(start + 4 * index); }
};

RWByteAddressBuffer choose(bool first) { return first ? bytes : grid[1][I(2)]; }
uint next(RWStructuredBuffer<Record> buffer) { return buffer.IncrementCounter(); }
void mark(inout RWByteAddressBuffer buffer) { buffer.Store(100, 3); }
void count(inout int place) { InterlockedAdd(place, 5); }

void run() {
    Record record = { F(1.5), 1, 2, 3, 4, 5, 6, 7, 8, true, 0.1L };
    bytes.Store<Record>(8, record);
    CHECK(sizeof(Record) == 48 && bytes.Load(8) == 0x3e00);
    CHECK(asfloat(bytes.Load4(12)) == float4(1, 3, 2, 4));
    CHECK(asfloat(bytes.Load4(28)) == float4(5, 6, 7, 8));
    bytes.Store<uint16_t>(10, 7);
    Record loaded = bytes.Load<Record>(U(8));
    CHECK(loaded.small == 1.5 && loaded.columns._12 == 2 && loaded.flag && loaded.wide == 0.1L && bytes.Load<uint16_t>(10) == 7);

    records[next(records)] = loaded;
    records[0].grow();
    uint length, stride, old;
    records.GetDimensions(length, stride);
    CHECK(records[0].small == 2.5 && records.Load(0).rows._21 == 7 && records.DecrementCounter() == 0 && length * stride <= 256);

    choose(I(0) != 0).Store(4, 9);
    Holder holder = { grid[1][2], 4 };
    CHECK(holder.read(0) == 9 && grid[0][2].Load(4) == 0 && bytes.Load(4) == 0);

    bytes.InterlockedCompareExchange(0, 0, 6, old);
    bytes.InterlockedMin(0, I(-1), old);
    CHECK(old == 6 && bytes.Load(0) == 0xffffffff);
    mark(bytes);
    CHECK(bytes.Load(100) == 3);
    tally = 1;
    count(tally);
    InterlockedMax(tally, -4, old);
    CHECK(tally == 6 && old == 6);
}
