// Measures the cycles that one warp takes for a step of dependent products, behind a branch that some lanes take.
//   nvcc -O3 -arch=sm_90 branches.cu -o branches && ./branches
#include <cstdio>

constexpr int kSteps = 4096, kChain = 16;

__device__ unsigned chain(unsigned v) {
#pragma unroll
  for (int i = 0; i < kChain; i++) v = v * v + 12345;
  return v;
}

template <bool branches> __global__ void walk(unsigned lanes, unsigned* out) {
  unsigned v = threadIdx.x, mask = lanes;
  long long start = clock64();
#pragma unroll 1
  for (int step = 0; step < kSteps; step++, mask = mask << 1 | mask >> 31) {
    if (!branches || (mask >> threadIdx.x & 1)) v = chain(v);
  }
  out[32] = unsigned(clock64() - start), out[threadIdx.x] = v;
}

int main() {
  unsigned* out;
  cudaMallocHost(&out, 33 * sizeof *out);
  printf("lanes,cycles\n");
  auto report = [&](const char* name, auto kernel, unsigned lanes) {
    for (int run = 0; run < 2; run++) kernel<<<1, 32>>>(lanes, out);
    cudaDeviceSynchronize();
    printf("%s,%.1f\n", name, double(out[32]) / kSteps);
  };
  report("no-branch", walk<false>, ~0u);
  report("all", walk<true>, ~0u);
  report("none", walk<true>, 0);
  report("half", walk<true>, 0x55555555);
}
