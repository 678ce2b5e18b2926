// Kernels that use each family of instructions once, to hold the interpreter against a GPU.
// Most write a row of results for each instruction, so that a digest that differs names it.
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

namespace cg = cooperative_groups;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;

#define KERNEL extern "C" __global__ void
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define START u32 n = gridDim.x * blockDim.x, row = 0
#define PUT(value) out[row++ * n + X] = (value)
// One instruction, whose result has a type and a constraint.
#define OP(type, kind, text, ...) { type r; asm volatile(text ";" : "=" kind(r) : __VA_ARGS__); PUT(r); }
#define R1(name) OP(u32, "r", name " %0, %1", "r"(a))
#define R2(name) OP(u32, "r", name " %0, %1, %2", "r"(a), "r"(b))
#define R3(name) OP(u32, "r", name " %0, %1, %2, %3", "r"(a), "r"(b), "r"(c))
#define L2(name) OP(u64, "l", name " %0, %1, %2", "l"(a), "l"(b))
#define H1(name) OP(u16, "h", name " %0, %1", "h"((u16)a))
#define H2(name) OP(u16, "h", name " %0, %1, %2", "h"((u16)a), "h"((u16)b))
#define H3(name) OP(u16, "h", name " %0, %1, %2, %3", "h"((u16)a), "h"((u16)b), "h"((u16)c))

KERNEL integers(u32* out, const u32* in) {
  START;
  u32 a = in[X], b = in[n + X], c = in[2 * n + X];
  R2("add.sat.s32") R2("mul.hi.s32") R2("mul.hi.u32") R3("mad.hi.s32") R2("mul24.lo.s32") R2("min.s32") R2("max.u32") R2("min.relu.s32")
  R2("max.relu.s32") R2("max.s16x2") R2("min.u16x2") R2("add.s16x2") R1("abs.s32") R1("popc.b32") R1("brev.b32") R3("prmt.b32")
  R3("sad.u32") R3("dp4a.s32.s32") R3("dp4a.u32.u32") R3("dp2a.lo.s32.s32") R3("shf.l.wrap.b32") R3("shf.r.wrap.b32")
  OP(u32, "r", "lop3.b32 %0, %1, %2, %3, 0x96", "r"(a), "r"(b), "r"(c))
  b = b % 40, c = c % 40;
  R2("shl.b32") R2("shr.s32") R2("shr.u32") R3("bfe.u32") R3("bfe.s32") R3("shf.l.clamp.b32")
  OP(u32, "r", "bfi.b32 %0, %1, %2, %3, %4", "r"(a), "r"(~a), "r"(b), "r"(c))
  a >>= c % 32, b += 1;
  R1("clz.b32") R1("bfind.u32") R1("bfind.s32") R2("div.s32") R2("rem.s32") R2("div.u32")
}

KERNEL wide_integers(u64* out, const u32* in) {
  START;
  u64 a = (u64)in[X] << 32 | in[n + X], b = (u64)in[2 * n + X] << in[X] % 32 | 1;
  L2("mul.lo.s64") L2("mul.hi.s64") L2("mul.hi.u64") L2("div.s64") L2("rem.u64") L2("min.s64")
  OP(u64, "l", "mul.wide.s32 %0, %1, %2", "r"((u32)a), "r"((u32)b))
  OP(u64, "l", "shr.s64 %0, %1, %2", "l"(a), "r"((u32)b % 70))
}

// The bits of floats from -300 to 300, many of them small.
__device__ u32 spread(float unit) { return __float_as_uint(__fmul_rn(__fmul_rn(unit - 0.5f, unit), __fmul_rn(unit, 600))); }

KERNEL floats(u32* out, const float* in) {
  START;
  u32 a = spread(in[X]), b = spread(in[n + X]), c = spread(in[2 * n + X]);
  R2("add.rn.f32") R2("mul.rn.f32") R3("fma.rn.f32") R2("div.rn.f32") R2("min.f32") R2("max.f32") R2("add.rn.sat.f32") R1("rcp.rn.f32")
  R1("cvt.rni.f32.f32") R1("cvt.rmi.f32.f32") R1("cvt.rzi.s32.f32") R1("cvt.rni.s32.f32") R1("cvt.rzi.u32.f32") R1("cvt.rn.f32.s32") R1("cvt.sat.f32.f32") R2("copysign.f32")
  R2("cvt.rn.f16x2.f32") R2("cvt.rn.relu.f16x2.f32") R2("cvt.rn.bf16x2.f32") R2("cvt.rn.relu.bf16x2.f32")
  OP(u16, "h", "cvt.rn.f16.f32 %0, %1", "r"(a)) OP(u16, "h", "cvt.rn.relu.f16.f32 %0, %1", "r"(a)) OP(u16, "h", "cvt.rn.bf16.f32 %0, %1", "r"(a))
  PUT((signed char)__float2int_rn(fminf(127, fmaxf(-128, __uint_as_float(a)))));
}

KERNEL halves(u32* out, const float* in) {
  START;
  auto pair = [&](int at) {
    __half2 h = __floats2half2_rn(__fmul_rn(in[at] - 0.5f, 9), in[at + n] - 0.25f);
    return *(u32*)&h;
  };
  u32 a = pair(X), b = pair(n + X), c = __byte_perm(a, b, 0x5432);
  H2("add.rn.f16") H2("mul.rn.f16") H3("fma.rn.f16") H3("fma.rn.relu.f16") H2("max.f16") H1("neg.f16") H1("abs.f16") H2("add.rn.sat.f16")
  R2("add.rn.f16x2") R2("sub.rn.f16x2") R2("mul.rn.f16x2") R3("fma.rn.f16x2") R3("fma.rn.relu.f16x2") R2("min.f16x2") R1("neg.f16x2") R2("set.gt.f16x2.f16x2")
  OP(u32, "r", "cvt.f32.f16 %0, %1", "h"((u16)a)) OP(u32, "r", "cvt.rzi.s32.f16 %0, %1", "h"((u16)a))
  PUT(__hgt(__ushort_as_half(a), __ushort_as_half(b)));
}

KERNEL brain_halves(u32* out, const float* in) {
  START;
  auto pair = [&](int at) {
    __nv_bfloat162 h = __floats2bfloat162_rn(__fmul_rn(in[at] - 0.5f, 9), in[at + n] - 0.25f);
    return *(u32*)&h;
  };
  u32 a = pair(X), b = pair(n + X), c = __byte_perm(a, b, 0x5432);
  H2("add.rn.bf16") H2("mul.rn.bf16") H3("fma.rn.bf16") H3("fma.rn.relu.bf16") H2("max.bf16") H1("neg.bf16")
  R2("add.rn.bf16x2") R2("mul.rn.bf16x2") R3("fma.rn.bf16x2") R3("fma.rn.relu.bf16x2") R2("min.bf16x2") R1("abs.bf16x2")
  OP(u32, "r", "cvt.f32.bf16 %0, %1", "h"((u16)a))
  PUT(__hlt(__ushort_as_bfloat16(a), __ushort_as_bfloat16(b)));
}

KERNEL functions(float* out, const float* in) {
  START;
  float x = in[X] + 0.1f;
  PUT(expf(x)); PUT(__expf(-x)); PUT(logf(x)); PUT(__logf(x)); PUT(sinf(9 * x)); PUT(__cosf(x)); PUT(tanhf(x)); PUT(rsqrtf(x));
  PUT(sqrtf(x)); PUT(powf(x, 1.7f)); PUT(erff(x)); PUT(__fdividef(1, x)); PUT(exp((double)x)); PUT(log((double)x)); PUT(atan2((double)x, 0.3)); PUT(1 / sqrt((double)x));
}

KERNEL lanes(u32* out, const u32* in) {
  START;
  u32 a = in[X], all = ~0u, elected;
  PUT(__shfl_sync(all, a, a % 32)); PUT(__shfl_sync(all, a, 3, 8)); PUT(__shfl_up_sync(all, a, 3)); PUT(__shfl_down_sync(all, a, 5, 16));
  PUT(__shfl_xor_sync(all, a, 9)); PUT(__ballot_sync(all, a & 1)); PUT(__any_sync(all, a % 40 == 0)); PUT(__all_sync(all, a % 40));
  PUT(__match_any_sync(all, a % 5)); PUT(__reduce_add_sync(all, a)); PUT(__reduce_min_sync(all, (int)a)); PUT(__reduce_xor_sync(all, a));
  PUT(__syncthreads_count(a & 1)); PUT(__syncthreads_and(a % 200)); PUT(__syncthreads_or(a % 200 == 0));
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "=r"(elected));
  PUT(elected);
}

KERNEL atomics(u32* out, const u32* in) {
  __shared__ u32 own[8];
  u32 a = in[X], slot = a % 8;
  if (threadIdx.x < 8) own[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(own + slot, a);
  __syncthreads();
  if (threadIdx.x < 8) atomicAdd(out + threadIdx.x, own[threadIdx.x]);
  atomicMin((int*)out + 8 + slot, (int)a); atomicMax(out + 16 + slot, a); atomicXor(out + 24 + slot, a); atomicInc(out + 32 + slot, 1000);
  u32 seen = out[40 + slot], assumed;
  do { assumed = seen, seen = atomicCAS(out + 40 + slot, assumed, assumed + a); } while (seen != assumed);
}

KERNEL __cluster_dims__(2, 2, 2) cluster_ranks(u32* out, const u32* in) {
  __shared__ u32 staged[64];
  cg::cluster_group cluster = cg::this_cluster();
  u32 at = cg::this_grid().block_rank() * 64 + threadIdx.x, n = cg::this_grid().size();
  staged[threadIdx.x] = in[at];
  cluster.sync();
  dim3 inside = cluster.block_index();
  out[at] = staged[63 - threadIdx.x];
  out[n + at] = cluster.block_rank();
  out[2 * n + at] = inside.x + 10 * inside.y + 100 * inside.z + 1000 * cluster.num_blocks();
  out[3 * n + at] = cg::this_grid().cluster_rank();
}

KERNEL async_copies(u32* out, const u32* in) {
  __shared__ uint4 staged[3][64];
  u32 t = threadIdx.x;
  auto slot = [&](int row) { return (u32)__cvta_generic_to_shared(&staged[row][t]); };
  staged[1][t] = staged[2][t] = {1, 2, 3, 4};
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(slot(0)), "l"(in + 4 * X) : "memory");
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(slot(1)), "l"(in + X) : "memory");
  asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;" ::"r"(slot(2)), "l"(in + 4 * X), "r"(t % 5 * 4) : "memory");
  asm volatile("cp.async.commit_group; cp.async.wait_group 0;" ::: "memory");
  __syncthreads();
  for (int row = 0; row < 3; row++) ((uint4*)out)[row * gridDim.x * 64 + X] = staged[row][63 - t];
}

KERNEL shared_matrices(u32* out, const u32* in) {
  __shared__ __align__(16) u32 tile[32][12];
  START;
  u32 t = threadIdx.x, address = (u32)__cvta_generic_to_shared(tile[t]), r[4];
  for (int c = 0; c < 12; c++) tile[t][c] = in[X * 12 + c];
  __syncthreads();
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(address) : "memory");
  for (u32 word : r) PUT(word);
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];" : "=r"(r[0]), "=r"(r[1]) : "r"(address) : "memory");
  PUT(r[0]); PUT(r[1]);
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%4], {%0,%1,%2,%3};" ::"r"(r[0]), "r"(r[1]), "r"(r[2]), "r"(r[3]), "r"(address + 16) : "memory");
  __syncthreads();
  for (int c = 4; c < 8; c++) PUT(tile[t][c]);
}

// A tile goes through a fragment to another pitch.
KERNEL repitch(float* out, const float* in) {
  using namespace nvcuda::wmma;
  fragment<accumulator, 32, 8, 16, float> tile;
  load_matrix_sync(tile, in + 8 * blockIdx.x, 40, mem_row_major);
  store_matrix_sync(out + 8 * blockIdx.x, tile, 56, mem_row_major);
}
