// Runs one workgroup of a kernel, whose size is in the arguments. Its buffers and textures are files in this folder.
//
// Each thread is a coroutine that runs until it needs others. Of the lanes that wait in a SIMD-group, those that are
// earliest in the program go first, which brings them together again after a branch. The kernel must be compiled
// without optimization, so that its code is in source order and has frame pointers.
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "stand_in/runtime.h"

namespace stand_in {
namespace {

constexpr int CANNOT_RUN = 77;
constexpr size_t STACK_BYTES = 1 << 20;
constexpr unsigned TIME_LIMIT_SECONDS = 60;

enum class State { ready, at_exchange, at_barrier, done };

struct Coroutine {
    ucontext_t context;
    State state = State::ready;
    void* first_frame;
    // The return addresses that lead to where it waits, outermost first.
    std::vector<void*> position;
    Exchange exchange;
};

ucontext_t scheduler;
std::vector<Coroutine> threads;
Thread current;

void wait(State state) {
    threads[current.index].state = state;
    swapcontext(&threads[current.index].context, &scheduler);
}

void start() {
    threads[current.index].first_frame = __builtin_frame_address(0);
    invoke(current);
    wait(State::done);
}

void* map_file(const std::string& name, void* address) {
    int file = open(name.c_str(), O_RDWR);
    if (file < 0) return nullptr;
    int flags = MAP_SHARED | (address ? MAP_FIXED_NOREPLACE : 0);
    void* contents = mmap(address, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, flags, file, 0);
    if (contents == MAP_FAILED) abort();
    close(file);
    return contents;
}

// Lets the earliest lanes of the SIMD-group that starts at `first` trade values. Says whether any were waiting.
bool trade(unsigned first) {
    std::vector<Coroutine*> lanes;
    for (unsigned index = first; index < std::min<size_t>(first + SIMD_WIDTH, threads.size()); index++) {
        Coroutine& thread = threads[index];
        if (thread.state != State::at_exchange || (!lanes.empty() && lanes[0]->position < thread.position)) continue;
        if (!lanes.empty() && thread.position < lanes[0]->position) lanes.clear();
        lanes.push_back(&thread);
    }
    for (Coroutine* receiver : lanes) {
        receiver->state = State::ready;
        for (Coroutine* giver : lanes) {
            unsigned lane = giver->exchange.lane;
            receiver->exchange.active |= 1u << lane;
            memmove(receiver->exchange.values[lane], giver->exchange.values[lane], sizeof giver->exchange.values[lane]);
        }
    }
    return !lanes.empty();
}

// Makes some waiting threads ready. Says whether there were any.
bool release() {
    bool found = false;
    for (unsigned first = 0; first < threads.size(); first += SIMD_WIDTH) found |= trade(first);
    if (found) return true;
    for (Coroutine& thread : threads) {
        if (thread.state == State::at_barrier) thread.state = State::ready, found = true;
    }
    return found;
}

}

void* resource(const char* kind, unsigned index) {
    static std::map<std::string, void*> mapped;
    auto [entry, is_new] = mapped.try_emplace(kind + std::to_string(index));
    if (is_new) entry->second = map_file(entry->first, nullptr);
    return entry->second;
}

void barrier() { wait(State::at_barrier); }

Exchange exchange(const void* value, unsigned size) {
    Coroutine& thread = threads[current.index];
    thread.exchange = {current.index % SIMD_WIDTH};
    std::copy_n(static_cast<const unsigned char*>(value), size, thread.exchange.values[thread.exchange.lane]);
    thread.position.clear();
    for (auto frame = static_cast<void**>(__builtin_frame_address(0)); frame != thread.first_frame;) {
        thread.position.insert(thread.position.begin(), frame[1]);
        frame = static_cast<void**>(frame[0]);
    }
    wait(State::at_exchange);
    return thread.exchange;
}

void cannot_run() { _exit(CANNOT_RUN); }

}

int main(int, char** arguments) {
    using namespace stand_in;
    alarm(TIME_LIMIT_SECONDS);
    // Dividing an integer by zero gives Metal an unspecified value, which a shader may leave unused. It stops a CPU.
    signal(SIGFPE, [](int) { cannot_run(); });
    // The executor's addresses for buffer references.
    for (size_t index = 0; map_file("addressed" + std::to_string(index), reinterpret_cast<void*>((index + 1) << 32)); index++) {}

    for (int axis = 0; axis < 3; axis++) current.group_size[axis] = atoi(arguments[1 + axis]);
    threads.resize(current.group_size[0] * current.group_size[1] * current.group_size[2]);
    for (Coroutine& thread : threads) {
        getcontext(&thread.context);
        thread.context.uc_stack = {.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
        makecontext(&thread.context, start, 0);
    }
    do {
        for (current.index = 0; current.index < threads.size(); current.index++) {
            if (threads[current.index].state == State::ready) swapcontext(&scheduler, &threads[current.index].context);
        }
    } while (release());
}
