// Measures the cycles that one warp takes for each of a chain of dependent integer instructions.
//   nvcc -O3 -arch=sm_90 chains.cu -o chains && ./chains
#include <cstdint>
#include <cstdio>

constexpr int kSteps = 256, kChain = 16;

#define CHAIN(name, Word, code, kind)                                                                   \
  __global__ void name(Word start, Word operand, unsigned *out) {                                       \
    Word v = start + threadIdx.x;                                                                       \
    long long began = clock64();                                                                        \
    _Pragma("unroll 1") for (int step = 0; step < kSteps; step++) {                                     \
      _Pragma("unroll") for (int i = 0; i < kChain;                                                     \
                             i++) asm volatile(code : "+" kind(v) : kind(operand + step), kind(start)); \
    }                                                                                                   \
    out[32] = unsigned(clock64() - began), out[threadIdx.x] = unsigned(v);                              \
  }
CHAIN(product, uint32_t, "mad.lo.u32 %0, %0, %0, %1;", "r")
CHAIN(high_product, uint32_t, "mul.hi.u32 %0, %0, %1;", "r")
CHAIN(wide_product, uint32_t,
      "{.reg .b64 w; .reg .b32 l, h; mul.wide.u32 w, %0, %0; mov.b64 {l, h}, w; xor.b32 %0, l, h;}", "r")
CHAIN(compare_select, uint32_t, "{.reg .pred p; setp.lt.u32 p, %0, %1; selp.b32 %0, %1, %2, p;}", "r")
CHAIN(long_remainder, uint64_t, "{.reg .b64 d; or.b64 d, %0, %1; rem.u64 %0, %2, d;}", "l")

int main() {
  unsigned *out;
  cudaMallocHost(&out, 33 * sizeof *out);
  printf("chain,cycles\n");
  auto report = [&](const char *name, auto kernel) {
    for (int run = 0; run < 2; run++) kernel<<<1, 32>>>(~0ull, 1001, out);
    cudaDeviceSynchronize();
    printf("%s,%.1f\n", name, double(out[32]) / kSteps / kChain);
  };
  report("product", product);
  report("high-product", high_product);
  report("wide-product-and-xor", wide_product);
  report("compare-and-select", compare_select);
  report("or-and-long-remainder", long_remainder);
}
