// Runs one workgroup of kernel.metal, a thread for each invocation, on the words in its arguments, and prints them.
// SIZE is the workgroup's size, and ARGUMENTS are those of main0.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernel.metal"

static const uint3 group_size(SIZE);
static pthread_barrier_t everyone;
alignas(16) static uint words[4096];

void metal::threadgroup_barrier(mem_flags) { pthread_barrier_wait(&everyone); }

static struct {
    template<class Block> operator Block&() { return *(Block*)words; }
} buffer;

static void* invoke(void* number) {
    uint thread_index_in_threadgroup = (ulong)number, i = thread_index_in_threadgroup;
    uint3 thread_position_in_threadgroup(i % group_size.x, i / group_size.x % group_size.y, i / group_size.x / group_size.y);
    uint3 thread_position_in_grid = thread_position_in_threadgroup;
    main0(ARGUMENTS);
    return nullptr;
}

int main(int count, char** arguments) {
    for (int i = 1; i < count; i++) words[i - 1] = strtoul(arguments[i], nullptr, 10);
    ulong invocations = group_size.x * group_size.y * group_size.z;
    pthread_t threads[1024];
    pthread_barrier_init(&everyone, nullptr, invocations);
    for (ulong i = 0; i < invocations; i++) pthread_create(&threads[i], nullptr, invoke, (void*)i);
    for (ulong i = 0; i < invocations; i++) pthread_join(threads[i], nullptr);
    for (int i = 1; i < count; i++) printf("%u ", words[i - 1]);
}
