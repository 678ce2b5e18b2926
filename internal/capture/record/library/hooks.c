#include "hooks.h"

#include <dlfcn.h>
#include <string.h>

#include "capture.h"

#define AS_NUMBER(symbol, ...) symbol##_number,
enum { HOOKS(AS_NUMBER) HOOK_COUNT };

typedef struct {
  const char *symbol, *name;
  int version;
  bool is_per_thread;
  void *own;
} Hook;

static const Hook hooks[HOOK_COUNT];

static int no_driver(void) { return NOT_INITIALIZED; }

static void *original(int number) {
  static void *_Atomic found[HOOK_COUNT];
  if (!found[number]) found[number] = driver_symbol(hooks[number].symbol, true);
  return found[number] ? found[number] : (void *)no_driver;
}

#define ORIGINAL(symbol) ((__typeof__(&symbol))original(symbol##_number))

#define RECORD(action)     \
  do {                     \
    if (capture_enter()) { \
      action;              \
      capture_leave();     \
    }                      \
  } while (0)

// These define a hook that records before it calls the driver, or after that has succeeded.
#define BEFORE(symbol, parameters, arguments, action) \
  EXPORTED int symbol parameters {                    \
    RECORD(action);                                   \
    return ORIGINAL(symbol) arguments;                \
  }
#define AFTER(symbol, parameters, arguments, action) \
  EXPORTED int symbol parameters {                   \
    int result = ORIGINAL(symbol) arguments;         \
    if (result == SUCCESS) RECORD(action);           \
    return result;                                   \
  }

#define LOADER(symbol, parameters, arguments, note, source)                    \
  EXPORTED int symbol parameters {                                             \
    int result = ORIGINAL(symbol) arguments;                                   \
    if (result == SUCCESS) note(*loaded, source, __builtin_return_address(0)); \
    return result;                                                             \
  }
LOADER(cuModuleLoad, (Handle *loaded, const char *path), (loaded, path), image_loaded_from_file, path)
LOADER(cuModuleLoadData, (Handle *loaded, const void *code), (loaded, code), image_loaded, code)
LOADER(cuModuleLoadFatBinary, (Handle *loaded, const void *code), (loaded, code), image_loaded, code)
LOADER(cuModuleLoadDataEx, (Handle *loaded, const void *code, unsigned count, int *options, void **values),
       (loaded, code, count, options, values), image_loaded, code)
#define LIBRARY_OPTIONS int *jit, void **jit_values, unsigned jit_count, int *options, void **values, unsigned count
LOADER(cuLibraryLoadData, (Handle *loaded, const void *code, LIBRARY_OPTIONS),
       (loaded, code, jit, jit_values, jit_count, options, values, count), image_loaded, code)
LOADER(cuLibraryLoadFromFile, (Handle *loaded, const char *path, LIBRARY_OPTIONS),
       (loaded, path, jit, jit_values, jit_count, options, values, count), image_loaded_from_file, path)
BEFORE(cuModuleUnload, (Handle module), (module), image_unloaded(module))
BEFORE(cuLibraryUnload, (Handle library), (library), image_unloaded(library))
AFTER(cuLibraryGetModule, (Handle *module, Handle library), (module, library), image_shared(*module, library))
AFTER(cuLibraryGetKernel, (Handle *kernel, Handle library, const char *name), (kernel, library, name),
      image_shared(*kernel, library))
AFTER(cuKernelGetFunction, (Handle *function, Handle kernel), (function, kernel), image_shared(*function, kernel))
#define VARIABLE_LOOKUP(symbol)                                                                                     \
  AFTER(symbol, (Address *address, size_t *bytes, Handle owner, const char *name), (address, bytes, owner, name), \
        image_has_variable(owner, name))
VARIABLE_LOOKUP(cuModuleGetGlobal_v2)
VARIABLE_LOOKUP(cuLibraryGetGlobal)

// A program may end without its exit handlers, so times are read whenever it has waited.
AFTER(cuCtxSynchronize, (void), (), timers_read())
AFTER(cuCtxSynchronize_v2, (Handle context), (context), timers_read())
AFTER(cuStreamSynchronize, (Handle stream), (stream), timers_read())
AFTER(cuStreamSynchronize_ptsz, (Handle stream), (stream), timers_read())
AFTER(cuEventSynchronize, (Handle event), (event), timers_read())
AFTER(cuMemcpyDtoH_v2, (void *to, Address from, size_t bytes), (to, from, bytes), timers_read())

// Events end with their context.
BEFORE(cuCtxDestroy, (Handle context), (context), timers_finish())
BEFORE(cuCtxDestroy_v2, (Handle context), (context), timers_finish())
BEFORE(cuDevicePrimaryCtxReset, (int device), (device), timers_finish())
BEFORE(cuDevicePrimaryCtxReset_v2, (int device), (device), timers_finish())
BEFORE(cuDevicePrimaryCtxRelease, (int device), (device), timers_finish())
BEFORE(cuDevicePrimaryCtxRelease_v2, (int device), (device), timers_finish())

AFTER(cuGraphInstantiate_v2, (Handle *executable, Handle graph, Handle *node, char *log, size_t bytes),
      (executable, graph, node, log, bytes), graph_instantiated(*executable, graph))
#define INSTANTIATION(symbol, Options)                                                              \
  AFTER(symbol, (Handle *executable, Handle graph, Options options), (executable, graph, options), \
        graph_instantiated(*executable, graph))
INSTANTIATION(cuGraphInstantiateWithFlags, unsigned long long)
INSTANTIATION(cuGraphInstantiateWithParams, void *)
INSTANTIATION(cuGraphInstantiateWithParams_ptsz, void *)
AFTER(cuGraphLaunch, (Handle executable, Handle stream), (executable, stream), graph_launched(executable))
AFTER(cuGraphLaunch_ptsz, (Handle executable, Handle stream), (executable, stream), graph_launched(executable))

// Names a stream so that the functions without _ptsz take it.
static Handle plain_stream(int number, Handle stream) {
  return !stream && hooks[number].is_per_thread ? STREAM_PER_THREAD : stream;
}

// Counting first, under the lock, keeps a capture from starting in the middle of a copy.
#define CAPTURE_BEGINNING(symbol, parameters, arguments) \
  EXPORTED int symbol parameters {                       \
    RECORD(stream_captures++);                           \
    int result = ORIGINAL(symbol) arguments;             \
    if (result != SUCCESS) RECORD(stream_captures--);    \
    return result;                                       \
  }
#define CAPTURE_TO_GRAPH(symbol)                                                                                \
  CAPTURE_BEGINNING(symbol, (Handle stream, Handle graph, Handle *nodes, void *edges, size_t count, int mode), \
                    (stream, graph, nodes, edges, count, mode))
CAPTURE_BEGINNING(cuStreamBeginCapture, (Handle stream), (stream))
CAPTURE_BEGINNING(cuStreamBeginCapture_ptsz, (Handle stream), (stream))
CAPTURE_BEGINNING(cuStreamBeginCapture_v2, (Handle stream, int mode), (stream, mode))
CAPTURE_BEGINNING(cuStreamBeginCapture_v2_ptsz, (Handle stream, int mode), (stream, mode))
CAPTURE_TO_GRAPH(cuStreamBeginCaptureToGraph)
CAPTURE_TO_GRAPH(cuStreamBeginCaptureToGraph_ptsz)

static bool is_capturing(Handle stream) {
  int status = 0;
  RECORD(driver.cuStreamIsCapturing(stream, &status));
  return status != 0;
}

// A capture may end although the call fails.
#define CAPTURE_ENDING(symbol)                                                                 \
  EXPORTED int symbol(Handle stream, Handle *graph) {                                          \
    Handle plain = plain_stream(symbol##_number, stream);                                      \
    bool was_capturing = is_capturing(plain);                                                  \
    int result = ORIGINAL(symbol)(stream, graph);                                              \
    if (was_capturing && !is_capturing(plain)) RECORD(stream_captures -= stream_captures > 0); \
    return result;                                                                             \
  }
CAPTURE_ENDING(cuStreamEndCapture)
CAPTURE_ENDING(cuStreamEndCapture_ptsz)

static Timer before_launch(const Call *call) {
  Timer timer = {0};
  if (!capture_enter()) return timer;
  Launch *timed = launch_count(call);
  if (timed) timer = timer_start(timed, call->stream);
  capture_leave();
  return timer;
}

static int after_launch(const Call *call, Timer timer, int result) {
  if (timer.launch) timer_stop(timer, call->stream, result == SUCCESS);
  if (result != SUCCESS) RECORD(launch_refused(call));
  return result;
}

#define SIDES unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned smem
#define LAUNCH(symbol)                                                                                                 \
  EXPORTED int symbol(Handle handle, SIDES, Handle stream, void **params, void **extra) {                              \
    Call call = {                                                                                                      \
        handle, plain_stream(symbol##_number, stream), {{gx, gy, gz}, {bx, by, bz}, {0}, smem, false}, params, extra}; \
    Timer timer = before_launch(&call);                                                                                \
    return after_launch(&call, timer, ORIGINAL(symbol)(handle, gx, gy, gz, bx, by, bz, smem, stream, params, extra));  \
  }
LAUNCH(cuLaunchKernel)
LAUNCH(cuLaunchKernel_ptsz)

#define COOPERATIVE_LAUNCH(symbol)                                                                                   \
  EXPORTED int symbol(Handle handle, SIDES, Handle stream, void **params) {                                          \
    Call call = {                                                                                                    \
        handle, plain_stream(symbol##_number, stream), {{gx, gy, gz}, {bx, by, bz}, {0}, smem, true}, params, NULL}; \
    Timer timer = before_launch(&call);                                                                              \
    return after_launch(&call, timer, ORIGINAL(symbol)(handle, gx, gy, gz, bx, by, bz, smem, stream, params));       \
  }
COOPERATIVE_LAUNCH(cuLaunchCooperativeKernel)
COOPERATIVE_LAUNCH(cuLaunchCooperativeKernel_ptsz)

static Shape shape_of(const LaunchConfig *config) {
  Shape shape = {.smem = config->smem};
  memcpy(shape.grid, config->grid, sizeof shape.grid);
  memcpy(shape.block, config->block, sizeof shape.block);
  for (unsigned i = 0; config->attributes && i < config->count; i++) {
    const LaunchAttribute *attribute = &config->attributes[i];
    if (attribute->id == LAUNCH_CLUSTER) memcpy(shape.cluster, attribute->value, sizeof shape.cluster);
    if (attribute->id == LAUNCH_COOPERATIVE) shape.is_cooperative = attribute->value[0] != 0;
  }
  return shape;
}

#define CONFIGURED_LAUNCH(symbol)                                                                         \
  EXPORTED int symbol(const LaunchConfig *config, Handle handle, void **params, void **extra) {           \
    if (!config) return ORIGINAL(symbol)(config, handle, params, extra);                                  \
    Call call = {handle, plain_stream(symbol##_number, config->stream), shape_of(config), params, extra}; \
    Timer timer = before_launch(&call);                                                                   \
    return after_launch(&call, timer, ORIGINAL(symbol)(config, handle, params, extra));                   \
  }
CONFIGURED_LAUNCH(cuLaunchKernelEx)
CONFIGURED_LAUNCH(cuLaunchKernelEx_ptsz)

// A later CUDA may give a name other parameters. So a function is replaced only if the driver gives the very same one
// for the version that a hook was written for.
static void *stand_in(const char *name, void *function) {
  for (const Hook *hook = hooks; function && hook < hooks + HOOK_COUNT; hook++) {
    void *known = NULL;
    if (strcmp(hook->name, name) != 0 || !driver_load()) continue;
    driver.cuGetProcAddress_v2(name, &known, hook->version,
                               hook->is_per_thread ? LOOKUP_PER_THREAD_STREAM : LOOKUP_LEGACY_STREAM, NULL);
    if (known == function && original((int)(hook - hooks)) != (void *)no_driver) return hook->own;
  }
  return function;
}

EXPORTED int cuGetProcAddress(const char *name, void **function, int version, uint64_t flags) {
  int result = ORIGINAL(cuGetProcAddress)(name, function, version, flags);
  if (result == SUCCESS) *function = stand_in(name, *function);
  return result;
}

EXPORTED int cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags, int *status) {
  int result = ORIGINAL(cuGetProcAddress_v2)(name, function, version, flags, status);
  if (result == SUCCESS) *function = stand_in(name, *function);
  return result;
}

#define AS_HOOK(symbol, name, version, is_per_thread) {#symbol, name, version, is_per_thread, (void *)symbol},
static const Hook hooks[HOOK_COUNT] = {HOOKS(AS_HOOK)};

static __attribute__((noinline)) void *find_symbol(void *handle, const char *symbol) {
  for (int number = 0; number < HOOK_COUNT; number++) {
    if (strcmp(hooks[number].symbol, symbol) != 0) continue;
    // The caller's own lookup comes last, so that dlerror speaks of that.
    void *drivers = driver_symbol(symbol, false);
    void *found = system_dlsym()(handle, symbol);
    return found && found == drivers ? hooks[number].own : found;
  }
  return system_dlsym()(handle, symbol);
}

// What RTLD_NEXT and RTLD_DEFAULT find depends on who asks. This must compile to a jump, which keeps the caller's
// address.
EXPORTED void *dlsym(void *handle, const char *symbol) {
  if (handle == RTLD_NEXT || handle == RTLD_DEFAULT) return system_dlsym()(handle, symbol);
  return find_symbol(handle, symbol);
}
