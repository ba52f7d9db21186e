// CUDA's and HIP's built-ins, for a kernel compiled for the host. It includes no system header,
// because each would be parsed again for every kernel.
typedef __SIZE_TYPE__ size_t;
typedef emulator::Index uint3;

#define __global__ __attribute__((visibility("hidden")))
#define __device__
#define __host__
#define __forceinline__ inline
#define __grid_constant__
#define __restrict__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define EMULATOR_INLINE static inline __attribute__((always_inline))
#define EMULATOR_ITEM emulator::item_of(__builtin_frame_address(0))

#define threadIdx (EMULATOR_ITEM->thread)
#define blockIdx (EMULATOR_ITEM->block)
#define blockDim (EMULATOR_ITEM->block_size)
#define gridDim (EMULATOR_ITEM->grid_size)
constexpr int warpSize = EMULATOR_LANES;

extern "C" int printf(const char*, ...);

namespace emulator {

enum Masked : unsigned { Sync, Ballot, Shuffle };

static inline Item* meet(State state, unsigned site, Word mask, Word value = 0, unsigned source = 0) {
    Item* item = EMULATOR_ITEM;
    item->state = state, item->site = site, item->mask = mask;
    item->value = value, item->source = source;
    item->yield(item);
    return item;
}

template <class T>
static T shuffle(State state, unsigned site, Word mask, T value, unsigned source) {
    static_assert(sizeof(T) <= sizeof(Word), "the hardware shuffles at most 8 bytes");
    Word bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    __builtin_memcpy(&value, &meet(state, site, mask, bits, source)->value, sizeof value);
    return value;
}

static inline bool is_unanimous(const Item* item) { return item->ballot == item->mask; }

// The source lane of each shuffle, within segments of `width` lanes.
static inline unsigned at(unsigned index, unsigned width = warpSize) {
    return (EMULATOR_ITEM->lane & -width) | (index & (width - 1));
}
static inline unsigned up(unsigned delta, unsigned width = warpSize) {
    unsigned lane = EMULATOR_ITEM->lane;
    return lane % width >= delta ? lane - delta : lane;
}
static inline unsigned down(unsigned delta, unsigned width = warpSize) {
    unsigned lane = EMULATOR_ITEM->lane;
    return delta < width - lane % width ? lane + delta : lane;
}
static inline unsigned flip(unsigned bits, unsigned width = warpSize) {
    unsigned lane = EMULATOR_ITEM->lane;
    return (lane ^ bits) / width <= lane / width ? lane ^ bits : lane;
}

struct Loop : Turn {
    explicit Loop(unsigned site) : Turn{EMULATOR_ITEM->loop, site, 0} { EMULATOR_ITEM->loop = this; }
    ~Loop() { EMULATOR_ITEM->loop = outer; }
};

}  // namespace emulator

#define EMULATOR_CONVERGED emulator::State::AtConverged, __COUNTER__, 0
#define EMULATOR_MASKED(kind, mask) emulator::State::AtMasked, emulator::kind, unsigned(mask)
#define __threadfence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define __syncthreads() (void)emulator::meet(emulator::State::AtBarrier, __COUNTER__, 0)
#define __threadfence() (void)0
#define __threadfence_block() (void)0

#ifdef EMULATOR_HIP
#define __activemask() emulator::meet(EMULATOR_CONVERGED)->mask
#define __ballot(vote) emulator::meet(EMULATOR_CONVERGED, bool(vote))->ballot
#define __any(vote) (__ballot(vote) != 0)
#define __all(vote) emulator::is_unanimous(emulator::meet(EMULATOR_CONVERGED, bool(vote)))
#define __shfl(value, ...) emulator::shuffle(EMULATOR_CONVERGED, value, emulator::at(__VA_ARGS__))
#define __shfl_up(value, ...) emulator::shuffle(EMULATOR_CONVERGED, value, emulator::up(__VA_ARGS__))
#define __shfl_down(value, ...) emulator::shuffle(EMULATOR_CONVERGED, value, emulator::down(__VA_ARGS__))
#define __shfl_xor(value, ...) emulator::shuffle(EMULATOR_CONVERGED, value, emulator::flip(__VA_ARGS__))
#define __lane_id() (EMULATOR_ITEM->lane)
#define __builtin_amdgcn_wave_barrier() (void)emulator::meet(EMULATOR_CONVERGED)
#define __builtin_amdgcn_fence(...) (void)0
#else
#define __activemask() unsigned(emulator::meet(EMULATOR_CONVERGED)->mask)
#define __ballot_sync(mask, vote) unsigned(emulator::meet(EMULATOR_MASKED(Ballot, mask), bool(vote))->ballot)
#define __any_sync(mask, vote) (__ballot_sync(mask, vote) != 0)
#define __all_sync(mask, vote) emulator::is_unanimous(emulator::meet(EMULATOR_MASKED(Ballot, mask), bool(vote)))
#define __shfl_sync(mask, value, ...) emulator::shuffle(EMULATOR_MASKED(Shuffle, mask), value, emulator::at(__VA_ARGS__))
#define __shfl_up_sync(mask, value, ...) emulator::shuffle(EMULATOR_MASKED(Shuffle, mask), value, emulator::up(__VA_ARGS__))
#define __shfl_down_sync(mask, value, ...) emulator::shuffle(EMULATOR_MASKED(Shuffle, mask), value, emulator::down(__VA_ARGS__))
#define __shfl_xor_sync(mask, value, ...) emulator::shuffle(EMULATOR_MASKED(Shuffle, mask), value, emulator::flip(__VA_ARGS__))
static inline void __syncwarp(unsigned mask = ~0u) { emulator::meet(EMULATOR_MASKED(Sync, mask)); }

// mma.m16n8k4 on f64, with the fragments that the PTX manual gives. The lanes meet in the first one's table.
static inline void emulator_multiply_add(const double* in, double* sums) {
    const double* own[32];
    const double** all = __shfl_sync(~0u, +own, 0);
    const unsigned lane = EMULATOR_ITEM->lane;
    all[lane] = in;
    __syncwarp();
    for (unsigned slot = 0; slot < 4; slot++)
        for (unsigned depth = 0; depth < 4; depth++) {
            const double a = all[lane / 4 * 4 + depth][slot / 2], b = all[(lane % 4 * 2 + slot % 2) * 4 + depth][2];
            sums[slot] = __builtin_fma(a, b, sums[slot]);
        }
    __syncwarp();
}
#endif

EMULATOR_INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
EMULATOR_INLINE int __popcll(emulator::Word x) { return __builtin_popcountll(x); }
EMULATOR_INLINE int __clz(unsigned x) { return x ? __builtin_clz(x) : 32; }
EMULATOR_INLINE int __clzll(emulator::Word x) { return x ? __builtin_clzll(x) : 64; }
EMULATOR_INLINE int __ffs(unsigned x) { return __builtin_ffs(x); }
EMULATOR_INLINE int __ffsll(emulator::Word x) { return __builtin_ffsll(x); }
EMULATOR_INLINE int __mulhi(int a, int b) { return (long long)a * b >> 32; }
EMULATOR_INLINE unsigned __umulhi(unsigned a, unsigned b) { return (emulator::Word)a * b >> 32; }
EMULATOR_INLINE long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
EMULATOR_INLINE emulator::Word __umul64hi(emulator::Word a, emulator::Word b) {
    return (unsigned __int128)a * b >> 64;
}
static inline emulator::Word __brevll(emulator::Word x) {
    emulator::Word reversed = 0;
    for (int bit = 0; bit < 64; bit++) reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}
static inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }

// As on a GPU, a number wins over a NaN.
template <class A, class B> EMULATOR_INLINE auto min(A a, B b) { return a < b || b != b ? a : b; }
template <class A, class B> EMULATOR_INLINE auto max(A a, B b) { return a > b || b != b ? a : b; }
template <class T> EMULATOR_INLINE T abs(T x) { return x > 0 ? x : 0 - x; }
template <class T> EMULATOR_INLINE bool isnan(T x) { return __builtin_isnan(x); }
template <class T> EMULATOR_INLINE bool isinf(T x) { return __builtin_isinf(x); }
template <class T> EMULATOR_INLINE T __ldg(const T* address) { return *address; }

#define EMULATOR_MATH(name)                                                                             \
    template <class... T> EMULATOR_INLINE float name(float x, T... rest) { return __builtin_##name##f(x, rest...); } \
    template <class... T> EMULATOR_INLINE float name##f(float x, T... rest) { return name(x, rest...); } \
    template <class... T> EMULATOR_INLINE double name(double x, T... rest) { return __builtin_##name(x, rest...); }
EMULATOR_MATH(fma) EMULATOR_MATH(fabs) EMULATOR_MATH(fmod) EMULATOR_MATH(fmin) EMULATOR_MATH(fmax)
EMULATOR_MATH(sqrt) EMULATOR_MATH(hypot) EMULATOR_MATH(pow) EMULATOR_MATH(copysign) EMULATOR_MATH(erf)
EMULATOR_MATH(exp) EMULATOR_MATH(expm1) EMULATOR_MATH(log) EMULATOR_MATH(log1p)
EMULATOR_MATH(ceil) EMULATOR_MATH(floor) EMULATOR_MATH(trunc) EMULATOR_MATH(rint)
EMULATOR_MATH(sin) EMULATOR_MATH(cos) EMULATOR_MATH(tan) EMULATOR_MATH(sinh) EMULATOR_MATH(cosh) EMULATOR_MATH(tanh)
EMULATOR_MATH(asin) EMULATOR_MATH(acos) EMULATOR_MATH(atan) EMULATOR_MATH(atan2)
EMULATOR_MATH(asinh) EMULATOR_MATH(acosh) EMULATOR_MATH(atanh)
template <class T> EMULATOR_INLINE T rsqrt(T x) { return 1 / sqrt(x); }
template <class T> EMULATOR_INLINE T rhypot(T x, T y) { return 1 / hypot(x, y); }
#define rhypotf rhypot

// One item of a launch runs at a time, so plain updates are atomic.
#define EMULATOR_ATOMIC(name, updated)                           \
    template <class T, class U> static T name(T* address, U x) { \
        T old = *address;                                        \
        *address = updated;                                      \
        return old;                                              \
    }
EMULATOR_ATOMIC(atomicAdd, old + x) EMULATOR_ATOMIC(atomicSub, old - x) EMULATOR_ATOMIC(atomicExch, x)
EMULATOR_ATOMIC(atomicMin, min(old, x)) EMULATOR_ATOMIC(atomicMax, max(old, x))
EMULATOR_ATOMIC(atomicAnd, old & x) EMULATOR_ATOMIC(atomicOr, old | x) EMULATOR_ATOMIC(atomicXor, old ^ x)
template <class T, class U> static T atomicCAS(T* address, U expected, U x) {
    return *address == expected ? atomicExch(address, x) : *address;
}

// Lanes are on one control path only if they are also in the same turn of each loop.
#ifdef EMULATOR_COUNTS_TURNS
#define for(...) \
    if (emulator::Loop emulator_loop{__COUNTER__}; true) for (__VA_ARGS__) if (++emulator_loop.count)
#define while(...) \
    if (emulator::Loop emulator_loop{__COUNTER__}; true) while (__VA_ARGS__) if (++emulator_loop.count)
#endif
