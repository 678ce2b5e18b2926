// Faults between a launch and its kernel, each beside a launch that is right.

__global__ void once(float* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = 0;
}

__global__ void strided(float* x, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) x[i] = 0;
}

__global__ void unchecked(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 0; }

void capped(float* x, int n) {
  int blocks = min((n + 255) / 256, 4096);
  once<<<blocks, 256>>>(x, n);  // want <<<min(cdiv(n, 256), 4096), 256>>> unknown coverage
  strided<<<blocks, 256>>>(x, n);  // want <<<min(cdiv(n, 256), 4096), 256>>> ok
  once<<<(n + 511) / 512, 256>>>(x, n);  // want <<<cdiv(n, 512), 256>>> unknown coverage
  once<<<4096, 256>>>(x, n);  // want <<<4096, 256>>> unknown
}

void spare(float* x, int n) {
  unchecked<<<(n + 255) / 256, 256>>>(x);  // want <<<cdiv(n, 256), 256>>> unknown out-of-bounds
  once<<<(n + 255) / 256, 256>>>(x, n);  // want <<<cdiv(n, 256), 256>>> ok
}

void whole(float* x, int n) {
  if (n % 256 != 0) return;
  unchecked<<<(n + 255) / 256, 256>>>(x);  // want <<<cdiv(n, 256), 256>>> ok
}

void remembered(float* x, int n) {
  static int blocks = (n + 255) / 256;
  static int threads = 256;
  once<<<blocks, 256>>>(x, n);  // want <<<cdiv(n, 256), 256>>> unknown stale-size
  once<<<(n + 255) / 256, threads>>>(x, n);  // want <<<cdiv(n, 256), 256>>> ok
}

__global__ void staged(float* x) {
  __shared__ float stage[128];
  stage[threadIdx.x] = x[threadIdx.x];
}

__global__ void firstWarps(float* x) {
  __shared__ float stage[128];
  if (threadIdx.x < 128) stage[threadIdx.x] = x[threadIdx.x];
}

#if WIDE_STAGE
#define STAGE 256
#else
#define STAGE 128
#endif
__global__ void configured(float* x) {
  __shared__ float stage[STAGE];
  stage[threadIdx.x] = x[threadIdx.x];
}

void shared(float* x) {
  staged<<<1, 256>>>(x);  // want <<<1, 256>>> unknown out-of-bounds
  staged<<<1, 128>>>(x);  // want <<<1, 128>>> ok
  firstWarps<<<1, 256>>>(x);  // want <<<1, 256>>> ok
  configured<<<1, 256>>>(x);  // want <<<1, 256>>> ok
  configured<<<1, 512>>>(x);  // want <<<1, 512>>> unknown out-of-bounds
}

template <int Threads> __global__ void total(float* x) {
  typedef cub::BlockReduce<float, Threads> Reduce;
  __shared__ typename Reduce::TempStorage storage;
  x[0] = Reduce(storage).Sum(x[threadIdx.x]);
}

template <int BLOCK_SIZE> __global__ void row(float* x, int cols) {
  for (int i = threadIdx.x; i < cols; i += BLOCK_SIZE) x[i] += 1;
}

void builtFor(float* x, int cols) {
  total<128><<<1, 256>>>(x);  // want <<<1, 256>>> unknown kernel-shape
  total<256><<<1, 256>>>(x);  // want <<<1, 256>>> ok
  row<256><<<1, 128>>>(x, cols);  // want <<<1, 128>>> unknown kernel-shape
  row<128><<<1, 128>>>(x, cols);  // want <<<1, 128>>> ok
}

__global__ void __cluster_dims__(4, 1, 1) clustered(float* x) {}

void clusters(float* x, int n) {
  clustered<<<130, 128>>>(x);  // want <<<130, 128>>> refused cluster-grid cluster-support
  clustered<<<132, 128>>>(x);  // want <<<132, 128>>> unknown cluster-support
}

void cooperative(void** arguments, int n) {
  cudaLaunchCooperativeKernel((void*)once, (n + 255) / 256, 256, arguments);  // want <<<cdiv(n, 256), 256>>> unknown cooperative-size
}

struct Tile {
  char flag;
  double cells[80][80];
};

template <typename T, int Items> void instantiated(T* x) {
  fill<<<8, 64, Items * sizeof(T)>>>(x);  // want <<<8, 64, Items * sizeof_T>>> refused dynamic-smem
}
template void instantiated<float, 8192>(float*);
template void instantiated<double, 8192>(double*);

void ofStruct(float* x) {
  fill<<<8, 64, sizeof(Tile)>>>(x);  // want <<<8, 64, 51208>>> refused dynamic-smem
}

void almostGuarded(float* x, int n) {
  if (n < 0) return;
  once<<<(n + 255) / 256, 256>>>(x, n);  // want <<<cdiv(n, 256), 256>>> unknown empty-grid
}

#define DEFINE_CLEAR(name, threads) \
  void name(float* x, int n) { once<<<(n + threads - 1) / threads, threads>>>(x, n); }
DEFINE_CLEAR(clearWide, 2048)  // want <<<cdiv(n, 2048), 2048>>> refused block-size
