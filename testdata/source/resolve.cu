// What must be understood to know a launch's figures.
#include "tiles.h"

void locals(int width, int height) {
  int threads = 64;
  threads *= 2;
  dim3 grid;
  grid.x = width / threads + (width % threads != 0);
  grid.y = kRows;
  fill<<<grid, threads>>>(width);  // want <<<cdiv(width, 128) x 8, 128>>> ok
  fill<<<CEIL_DIV(width, TILE), dim3(TILE, TILE)>>>(width);  // want <<<cdiv(width, 16), 16 x 16>>> ok
}

void capInAHelper(int rows) {
  fill<<<dim3(3, blocksFor(rows)), kThreads>>>(rows);  // want <<<3 x min(cdiv(rows, 128), 4096), 128>>> ok
}

void branches(int cols) {
  int threads = cols < 512 ? 64 : 256;
  fill<<<cols, threads>>>(cols);  // want <<<cols, 64>>> ok | <<<cols, 256>>> ok
}

void fixedByItsCase(int n, int threads) {
  switch (threads) {
    case 128:
      fill<<<n, threads>>>(n);  // want <<<n, 128>>> ok
      break;
  }
}

void asserted(int rows) {
  assert(rows <= 65535);
  fill<<<dim3(2, rows), 64>>>(rows);  // want <<<2 x rows, 64>>> ok
}

void checkedByAMacro(int rows, int cols) {
  REQUIRE(rows < 4096, "too many rows");
  TORCH_CHECK(cols <= 1024, "too wide");
  fill<<<dim3(2, rows), cols>>>(rows);  // want <<<2 x rows, cols>>> ok
}

void returnsEarly(int cols) {
  if (cols > 1024) return;
  fill<<<200, cols>>>(cols);  // want <<<200, cols>>> ok
}

template <int Threads>
void templated(int n) {
  static_assert(Threads <= 1024);
  fill<<<n, Threads>>>(n);  // want <<<n, Threads>>> ok
}

void tensors(torch::Tensor x) {
  const int batch = x.size(0);
  fill<<<dim3(4, batch), 64>>>(batch);  // want <<<4 x batch, 64>>> unknown
}

void setThroughAPointer(int n) {
  int threads = 0, blocks = 0;
  cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, fill);
  fill<<<n, threads>>>(n);  // want <<<n, threads>>> unknown
}

void changedInALoop(int n) {
  int threads = 2048;
  while (threads > n) threads /= 2;
  fill<<<5, threads>>>(n);  // want <<<5, threads>>> unknown
}

void ceilOfAnInteger(int n) {
  fill<<<ceil(n / 256), 256>>>(n);  // want <<<n / 256, 256>>> unknown coverage
  fill<<<ceil(n / 256.0), 256>>>(n);  // want <<<cdiv(n, 256), 256>>> ok
}

void shapeFromTheCaller(dim3 block, int n) {
  fill<<<n, block>>>(n);  // want <<<n, 32 x 4>>> ok
}

void caller(int n) { shapeFromTheCaller(dim3(32, 4), n); }

void beyondTheScan(Plan &plan) {
  fill<<<plan.grid(), 64>>>(0);  // want <<<? x ? x ?, 64>>> unknown not-followed
}

void optsInForSomeKernel(Table &table) {
  cudaFuncSetAttribute(table.entry, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);
  fill<<<3, 64, 65536>>>(0);  // want <<<3, 64, 65536>>> unknown not-followed
}

struct Options {
  const float *bias = nullptr;
};

void setByTheCaller(Options options) {
  if (options.bias) fill<<<3, 4096>>>(0);  // want <<<3, 4096>>> refused block-size
}

void readFromAStream() {
  int blocks = 0, threads = 0;
  if (!(std::cin >> blocks)) return;
  std::cin >> threads;
  fill<<<blocks, threads>>>(0);  // want <<<blocks, threads>>> unknown
}
