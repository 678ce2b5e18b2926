// A libcuda.so.1 for the tests of capturing. Its memory is the host's, and every kernel is
// f(float* v, int n), which adds 1 to each element. It aborts on what the real driver forbids.
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void *Handle;
typedef uint64_t Address;
enum { INVALID_VALUE = 1, INVALID_HANDLE = 400, NOT_FOUND = 500, NOT_READY = 600 };

typedef struct {
  Handle function;
  unsigned grid[3], block[3], smem;
  void **params, **extra;
  Handle kernel, context;
} Node;

typedef struct {
  Handle module;
  char name[64];
} Function;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  Address start;
  size_t bytes;
} allocations[64];
static int allocation_count, is_capturing, live_events;
static _Atomic uint64_t clock_us;
static float table[4] = {1, 2, 3, 4};
static Node captured;
static Address captured_buffer;
static int captured_length;
static void *captured_params[] = {&captured_buffer, &captured_length};

static int forbidden_in_capture(void) {
  if (is_capturing) abort();
  return 0;
}

int cuInit(unsigned flags) { return (int)flags; }
int cuCtxGetDevice(int *device) { return *device = 0; }
int cuCtxGetId(Handle, unsigned long long *id) { return *id = 1, 0; }
int cuDeviceGetAttribute(int *value, int attribute, int) {
  return *value = attribute == 16 ? 132 : attribute == 75 ? 9 : 0, 0;
}
int cuDeviceGetName(char *name, int bytes, int) { return snprintf(name, (size_t)bytes, "NVIDIA H100 80GB HBM3") < 0; }
int cuThreadExchangeStreamCaptureMode(int *) { return 0; }

int cuDevicePrimaryCtxReset_v2(int) {
  if (live_events) abort();
  return 0;
}

int cuMemAlloc_v2(Address *address, size_t bytes) {
  pthread_mutex_lock(&lock);
  *address = allocations[allocation_count].start = (Address)calloc(1, bytes);
  allocations[allocation_count++].bytes = bytes;
  return pthread_mutex_unlock(&lock);
}

int cuMemGetAddressRange_v2(Address *start, size_t *bytes, Address address) {
  for (int i = 0; i < allocation_count; i++) {
    if (address - allocations[i].start < allocations[i].bytes)
      return *start = allocations[i].start, *bytes = allocations[i].bytes, 0;
  }
  return NOT_FOUND;
}

int cuPointerGetAttribute(unsigned *type, int, Address) { return *type = 2, 0; }
int cuMemcpyDtoHAsync_v2(void *to, Address from, size_t bytes, Handle) {
  return memcpy(to, (void *)from, bytes), forbidden_in_capture();
}
int cuStreamSynchronize(Handle) { return forbidden_in_capture(); }
int cuCtxSynchronize(void) { return forbidden_in_capture(); }
int cuStreamQuery(Handle) { return forbidden_in_capture(); }

int cuEventCreate(Handle *event, unsigned) { return *event = calloc(1, sizeof(uint64_t)), live_events++, 0; }
int cuEventDestroy_v2(Handle event) { return free(event), live_events--, 0; }
int cuEventRecord(uint64_t *event, Handle) { return *event = clock_us, forbidden_in_capture(); }
int cuEventQuery(Handle) { return forbidden_in_capture(); }
int cuEventElapsedTime(float *ms, const uint64_t *start, const uint64_t *end) {
  return *ms = (float)(*end - *start) / 1000, 0;
}

int cuModuleLoadData(Handle *module, const void *) { return *module = malloc(1), 0; }
int cuModuleUnload(Handle module) { return free(module), 0; }

int cuModuleGetGlobal_v2(Address *address, size_t *bytes, Handle, const char *name) {
  return *address = (Address)table, *bytes = sizeof table, strcmp(name, "table") ? NOT_FOUND : 0;
}

int cuModuleGetFunction(Function **function, Handle module, const char *name) {
  *function = calloc(1, sizeof **function);
  (*function)->module = module;
  return snprintf((*function)->name, sizeof(*function)->name, "%s", name) < 0;
}

int cuFuncGetName(const char **name, const Function *function) {
  return function ? *name = function->name, 0 : INVALID_HANDLE;
}
int cuFuncGetModule(Handle *module, const Function *function) { return *module = function->module, 0; }
int cuFuncGetAttribute(int *value, int attribute, Handle) {
  return *value = attribute == 4 ? 16 : attribute == 9 ? -1 : 0, 0;
}
int cuFuncLoad(Handle) { return 0; }
int cuKernelGetFunction(Handle *, Handle) { return INVALID_HANDLE; }

int cuFuncGetParamInfo(Handle, size_t index, size_t *offset, size_t *bytes) {
  return *offset = 8 * index, *bytes = index ? 4 : 8, index < 2 ? 0 : INVALID_VALUE;
}

// A call takes 10 us, or 1000 if the first element is negative.
static void execute(void **params) {
  pthread_mutex_lock(&lock);
  for (int i = 0; i < *(int *)params[1]; i++) (*(float **)params[0])[i] += 1;
  clock_us += **(float **)params[0] < 0 ? 1000 : 10;
  pthread_mutex_unlock(&lock);
}

int cuLaunchKernel(Handle function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned smem, Handle, void **params, void **) {
  if (!function || bx > 1024) return INVALID_VALUE;
  if (!is_capturing) return execute(params), 0;
  captured = (Node){function, {gx, gy, gz}, {bx, by, bz}, smem, captured_params, NULL, NULL, NULL};
  captured_buffer = *(Address *)params[0];
  captured_length = *(int *)params[1];
  return 0;
}

int cuStreamBeginCapture_v2(Handle, int) { return is_capturing = 1, 0; }
int cuStreamIsCapturing(Handle, int *status) { return *status = is_capturing, 0; }
int cuStreamEndCapture(Handle, Handle *graph) { return *graph = &captured, is_capturing = 0; }
int cuGraphInstantiateWithFlags(Handle *executable, Handle graph, unsigned long long) { return *executable = graph, 0; }
int cuGraphLaunch(Node *executable, Handle) { return execute(executable->params), 0; }
int cuGraphNodeGetType(Handle, int *type) { return *type = 0; }
int cuGraphKernelNodeGetParams_v2(const Node *node, Node *described) { return *described = *node, 0; }
int cuGraphKernelNodeGetAttribute(Handle, int, void *) { return 0; }
int cuGraphChildGraphNodeGetGraph(Handle, Handle *) { return INVALID_VALUE; }

int cuGraphGetNodes(Handle graph, Handle *nodes, size_t *count) {
  if (nodes) *nodes = graph;
  return *count = 1, 0;
}

static int launch_of_the_future(void) { return 42; }

// From CUDA 99 on, cuLaunchKernel takes no parameters.
int cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t, int *) {
  *function = strcmp(name, "cuLaunchKernel") ? NULL
              : version < 99000              ? (void *)cuLaunchKernel
                                             : (void *)launch_of_the_future;
  return *function ? 0 : NOT_FOUND;
}
