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

__global__ void byRow(float* x) { x[blockIdx.y] = 0; }

__global__ void checksColumns(float* x, int cols) {
  int col = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
  if (col < cols) x[row * cols + col] = 0;
}

void rows(float* x, int rows, int cols) {
  byRow<<<dim3(1, min(rows, 65535)), 1>>>(x);  // want <<<1 x min(rows, 65535), 1>>> unknown coverage
  checksColumns<<<dim3((cols + 31) / 32, (rows + 7) / 8), dim3(32, 8)>>>(x, cols);  // want <<<cdiv(cols, 32) x cdiv(rows, 8), 32 x 8>>> unknown out-of-bounds
}

__global__ void warpSums(float* x) {
  __shared__ float sums[8];
  __shared__ float tile[64][128];
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = tile[0][0];
}

void warps(float* x) {
  warpSums<<<1, 1024>>>(x);  // want <<<1, 1024>>> unknown out-of-bounds
  warpSums<<<1, 256, 8192>>>(x);  // want <<<1, 256, 8192>>> ok
  warpSums<<<1, 256, 16384>>>(x);  // want <<<1, 256, 16384>>> unknown dynamic-smem
}

__global__ void fromOffset(float* x, int n, int first) {
  int i = first + blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = 0;
}

void halves(float* x, int n) {
  int half = (n + 511) / 512;
  fromOffset<<<half, 256>>>(x, n, 0);  // want <<<cdiv(n, 512), 256>>> ok
  fromOffset<<<half, 256>>>(x, n, half * 256);  // want <<<cdiv(n, 512), 256>>> ok
}

void padded(int n) {
  int blocks = (n + 255) / 256;
  unchecked<<<blocks, 256>>>(allocate(blocks * 256));  // want <<<cdiv(n, 256), 256>>> ok
}

__global__ void __cluster_dims__(16, 1, 1) notPortable(float* x) {}

void largeCluster(float* x) {
  notPortable<<<128, 128>>>(x);  // want <<<128, 128>>> refused cluster-size cluster-support
}
