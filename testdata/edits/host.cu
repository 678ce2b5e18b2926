// Launches of the kernels in ../sweeps, each written in another way. host.golden is this file after --fix.
__global__ void fill(float* out, float value, int n);
__global__ void vector_add(const float* a, const float* b, float* c, int n);
__global__ void saxpy_stride(float a, const float* x, float* y, int n);
__global__ void matrix_add_x_is_row(const float* a, const float* b, float* c, int n);

int setupGrid(int n, int size) {
  cudaMalloc(&partials, (n + size - 1) / size);
  return (n + size - 1) / size;
}

#define OWN_THREADS 8
#define SHARED_THREADS 8
#ifndef BUILD_THREADS
#define BUILD_THREADS 8
#endif
#define FILL(out, n) fill<<<(n + 7) / 8, 8>>>(out, 0, n)

void literal(float* out, int n) {
  fill<<<(n + 7) / 8, 8>>>(out, 1, n);  // 8 stays in this comment
}

void local_constant(float* out, int n) {
  const unsigned block = 8u;
  int blocks = (n + block - 1) / block;
  fill<<<blocks, block>>>(out, 1, n);
}

void own_macro(float* out, int n) {
  fill<<<(n + OWN_THREADS - 1) / OWN_THREADS, OWN_THREADS>>>(out, 1, n);
}

void shared_macro(float* out, int n) {
  float* scratch;
  cudaMalloc(&scratch, SHARED_THREADS * sizeof(float));
  dim3 grid((n + SHARED_THREADS - 1) / SHARED_THREADS);
  dim3 block(SHARED_THREADS);
  fill<<<grid, block>>>(out, 1, n);
}

void without_braces(float* out, int n) {
  if (n > 0)
    fill<<<(n + SHARED_THREADS - 1) / SHARED_THREADS, SHARED_THREADS>>>(out, 1, n);
}

void two_launches(float* a, float* b, int n) {
  int size = 8;
  fill<<<(n - 1) / size + 1, size>>>(a, 1, n);
  fill<<<(n - 1) / size + 1, size>>>(b, 2, n);
}

void grid_is_passed(float* out, int n) {
  int blocks = (n + 7) / 8;
  fill<<<blocks, 8>>>(out, blocks, n);
}

void one_thread(float* x, float* y, int n) {
  saxpy_stride<<<1, 1>>>(2, x, y, n);
}

void two_axes(float* a, float* b, float* c) {
  const int n = 4096;
  dim3 block(32, 32);
  dim3 grid((n + block.x - 1) / block.x, (n + block.y - 1) / block.y);
  matrix_add_x_is_row<<<grid, block>>>(a, b, c, n);
}

void count_is_allocated(float* out, int n) {
  int size = 8;
  int blocks = (n + size - 1) / size;
  Scratch scratch(blocks);
  int status = plan.resize(blocks);
  fill<<<blocks, size>>>(out, 1, n);
}

void helper_allocates(float* out, int n) {
  int size = 8;
  int blocks = setupGrid(n, size);
  fill<<<blocks, size>>>(out, 1, n);
}

void wide_arithmetic(float* out, int n) {
  const size_t size = 8;
  report(size);
  fill<<<(n + size - 1) / size, size>>>(out, 1, n);
}

void narrow_variable(float* out, int n) {
  unsigned short padded = n + 7;
  fill<<<padded / 8, 8>>>(out, 1, n);
}

void in_a_lambda(float* out, int n) {
  int blocks = (n + 7) / 8, count = n;
  report(blocks);
  auto step = [blocks, count](float* p) { fill<<<blocks, 8>>>(p, 1, count); };
  step(out);
}

void after_a_pragma(float* out, int n) {
#pragma omp critical
  fill<<<(n + SHARED_THREADS - 1) / SHARED_THREADS, SHARED_THREADS>>>(out, 1, n);
}

int pending;

void count_changes_meanwhile(float* out) {
  int blocks = (pending + 7) / 8, count = pending;
  if (!blocks) return;
  reset();
  fill<<<blocks, 8>>>(out, 1, count);
}

dim3 block_from(const char* name, dim3 block) {
  if (char* text = getenv(name)) {
    block = dim3(1, 1, 1);
    sscanf(text, "%ux%ux%u", &block.x, &block.y, &block.z);
  }
  return block;
}

void default_of_a_helper(float* out, int n) {
  dim3 block = block_from("BLOCK", 8);
  fill<<<(n + block.x - 1) / block.x, block>>>(out, 1, n);
}

void default_of_an_option(float* out, int n, int argc, char** argv) {
  int size = 8;
  if (argc > 1) size = atoi(argv[1]);
  fill<<<(n + size - 1) / size, size>>>(out, 1, n);
}

void default_in_a_choice(float* out, int n, const char* text) {
  const int size = text ? atoi(text) : 8;
  fill<<<(n + size - 1) / size, size>>>(out, 1, n);
}

int set_with_another(float* out, int n) {
  int other = 1, size = other = 8;
  fill<<<(n + size - 1) / size, size>>>(out, 1, n);
  return other;
}

// The rest must stay as they are.

void already_good(float* a, float* b, float* c, int n) {
  vector_add<<<(n + 255) / 256, 256>>>(a, b, c, n);
}

void set_by_the_build(float* out, int n) {
  fill<<<(n + BUILD_THREADS - 1) / BUILD_THREADS, BUILD_THREADS>>>(out, 1, n);
}

void in_a_macro(float* out, int count) {
  FILL(out, count);
}

void by_branch(float* out, int n, bool narrow) {
  int size = narrow ? 4 : 8;
  fill<<<(n + size - 1) / size, size>>>(out, 1, n);
}

void option_scales_the_default(float* out, int n, const char* text) {
  int size = 8;
  if (text) size = size * atoi(text);
  fill<<<(n + size - 1) / size, size>>>(out, 1, n);
}

int adjusted(int size);

void default_is_adjusted(float* out, int n, bool adjusts) {
  int size = 8;
  if (adjusts) size = adjusted(size);
  fill<<<(n + size - 1) / size, size>>>(out, 1, n);
}

void grid_ignores_the_option(float* out, int n, const char* text) {
  const int size = text ? atoi(text) : 8;
  fill<<<(n + 7) / 8, size>>>(out, 1, n);
}

int last_size;

int remembered(const char* text, int size) { return last_size = text ? atoi(text) : size; }

void default_is_kept_elsewhere(float* out, int n, const char* text) {
  const int size = remembered(text, 8);
  fill<<<(n + size - 1) / size, size>>>(out, 1, n);
}

void fills_only_a_part(float* out) {
  fill<<<100001, 8>>>(out, 1, 16000000);
}

void body_and_tail(float* out, int n) {
  int full = n / 8, rest = n - full * 8;
  fill<<<full, 8>>>(out, 1, n);
  if (rest) fill<<<1, 8>>>(out + full * 8, 2, rest);
}

void in_slices(float* out, int n) {
  int blocks = (n + 31) / 32;
  for (int slice = 0; slice < 4; slice++) fill<<<blocks, 8>>>(out + slice * blocks * 8, slice, n - slice * blocks * 8);
}
