// Needs libstdc++ to have been loaded: see hazards.c.
namespace {
struct Guard {
    volatile int &count;
    ~Guard() { count = count + 1; }
};

__attribute__((noinline)) void descend(int depth, volatile int &count) {
    Guard guard{count};
    if (depth == 0)
        throw depth;
    descend(depth - 1, count);
}
} // namespace

extern "C" int throw_through(int frames) {
    volatile int count = 0;
    try {
        descend(frames - 1, count);
    } catch (int) {
        return count;
    }
    return -1;
}
