// usage: app [SCENARIO]. A small program for `gpucfg run`. testdata/capture/saved is a capture of it with no scenario.
#include <cstdio>
#include <cstring>
#include <thread>
#include <vector>

__constant__ int repeats;

__global__ void transpose(float* out, const float* in, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < side && y < side) out[x * side + y] = in[y * side + x];
}

__global__ void sum_rows(float* sums, const int* starts, const float* values, int rows) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int k = 0; k < repeats; k++)
    for (int i = starts[row]; i < starts[row + 1]; i++) sum = 0.5f * sum + values[i];
  sums[row] = sum;
}

// Right only with 64 threads, which a buffer of zeros hides.
__global__ void double_baked(float* v, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) v[i] *= 2;
}

__global__ void follow(float* const* rows) { rows[blockIdx.x][threadIdx.x] += 1; }

__global__ void halve(float* v) { v[blockIdx.x * blockDim.x + threadIdx.x] /= 2; }

template <class T>
static T* upload(const std::vector<T>& host) {
  T* device;
  cudaMalloc(&device, host.size() * sizeof(T));
  cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice);
  return device;
}

static void launch_in_graph(float* v) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  halve<<<7, 64, 0, stream>>>(v);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph);
  for (int i = 0; i < 5; i++) cudaGraphLaunch(executable, stream);
}

int main(int count, char** args) {
  auto is = [&](const char* scenario) { return count > 1 && !strcmp(args[1], scenario); };
  const int side = is("large") ? 4096 : 96, n = side * side, rows = side * 8, twenty = 20;
  std::vector<float> values(n);
  std::vector<int> starts(rows + 1);
  for (int i = 0; i < n; i++) values[i] = i % 251;
  for (int row = 0; row <= rows; row++) starts[row] = row * (n / rows);
  float *in = upload(values), *out = upload(std::vector<float>(n)), *zeros = upload(std::vector<float>(n));
  int* device_starts = upload(starts);
  float** table = upload(std::vector<float*>{in, out});
  cudaMemcpyToSymbol(repeats, &twenty, sizeof twenty);

  auto steps = [&] {
    for (int step = 0; step < 20; step++) {
      transpose<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(out, in, side);
      double_baked<<<n / 64, 64>>>(zeros, n);
    }
  };
  steps();
  sum_rows<<<(rows + 1023) / 1024, 1024>>>(zeros, device_starts, out, rows);
  follow<<<2, 32>>>(table);
  if (is("thread")) std::thread(steps).join();
  if (is("graph")) launch_in_graph(out);
  if (is("refused")) double_baked<<<1, 2048>>>(out, n), cudaGetLastError();
  for (int i = 0; is("million") && i < 1000000; i++) double_baked<<<1, 64>>>(out, 0);
  cudaMemcpy(values.data(), zeros, rows * sizeof(float), cudaMemcpyDeviceToHost);
  printf("%g %s\n", values[rows - 1], cudaGetErrorName(cudaDeviceSynchronize()));
  if (is("reset")) cudaDeviceReset();
}
