#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "capture.h"

enum { MOST_SHAPES = 256, MOST_SNAPSHOTS = 3 };

// Every call is timed at first, and then one in about this many of all that were made.
enum { SAMPLING = 8 };

// A launch is costly from this share of the time so far.
static const double costly_share = 0.05;

_Atomic int stream_captures;
static void *kernels, *launches;
static int kernel_count;
static double spent_us;

static int by_handle_and_context(const void *a, const void *b) { return memcmp(a, b, offsetof(Kernel, function)); }

static int by_kernel_and_shape(const void *a, const void *b) {
  return memcmp(a, b, offsetof(Launch, shape) + sizeof(Shape));
}

static int function_attribute(const Kernel *kernel, int attribute) {
  int value = 0;
  driver.cuFuncGetAttribute(&value, attribute, kernel->function);
  return value;
}

static void log_gpu(FILE *line) {
  int device = 0, major = 0, minor = 0, sms = 0;
  char name[256] = "";
  driver.cuCtxGetDevice(&device);
  driver.cuDeviceGetName(name, sizeof name, device);
  driver.cuDeviceGetAttribute(&major, DEVICE_MAJOR, device);
  driver.cuDeviceGetAttribute(&minor, DEVICE_MINOR, device);
  driver.cuDeviceGetAttribute(&sms, DEVICE_SMS, device);
  fprintf(line, "{\"ordinal\":%d,\"cc\":\"%d.%d\",\"sms\":%d,\"name\":", device, major, minor, sms);
  log_string(line, name);
  fputs("}", line);
}

static void log_kernel(const Kernel *kernel, const char *symbol) {
  static const Image unknown;
  const Image *image = kernel->image ? kernel->image : &unknown;
  FILE *line = log_begin();
  if (!line) return;
  fprintf(line, "{\"id\":%d,\"kernel\":{\"regs\":%d,\"static_smem\":%d,\"code\":\"%s\",\"is_library\":%s,\"owner\":",
          kernel->id, function_attribute(kernel, FUNC_REGS), function_attribute(kernel, FUNC_STATIC_SMEM), image->file,
          image->is_library ? "true" : "false");
  log_string(line, image->owner);
  fputs(",\"symbol\":", line);
  log_string(line, symbol);
  fputs(",\"gpu\":", line);
  log_gpu(line);
  fputs("}}", line);
  log_end(line);
}

static Kernel *new_kernel(Kernel described) {
  // The handle is a CUfunction or a CUkernel, and only trying tells which.
  const char *symbol = NULL;
  described.function = described.handle;
  if (driver.cuFuncGetName(&symbol, described.function) &&
      (driver.cuKernelGetFunction(&described.function, described.handle) ||
       driver.cuFuncGetName(&symbol, described.function))) {
    return NULL;
  }
  // Else a lazy load would count as the first call's time.
  driver.cuFuncLoad(described.function);
  Handle module = NULL;
  driver.cuFuncGetModule(&module, described.function);
  // A graph may name the same kernel by its function.
  if (!image_of(module)) image_shared(module, described.handle);
  described.image = image_of(module);
  const char *wanted = getenv("GPUCFG_KERNEL");
  described.is_wanted =
      described.image && (wanted && *wanted ? strstr(symbol, wanted) != NULL : !described.image->is_library);
  if (described.image && (described.is_wanted || !described.image->is_library)) image_save(described.image);
  described.id = kernel_count++;
  Kernel *kernel = store_allocate(sizeof *kernel);
  if (!kernel) {
    capture_stop("it reached --max-memory");
    return NULL;
  }
  *kernel = described;
  tsearch(kernel, &kernels, by_handle_and_context);
  log_kernel(kernel, symbol);
  return kernel;
}

static Kernel *kernel_of(Handle handle) {
  Kernel key = {.handle = handle};
  if (driver.cuCtxGetId(NULL, &key.context)) return NULL;
  Kernel **found = tfind(&key, &kernels, by_handle_and_context);
  if (found && !((*found)->image && (*found)->image->is_unloaded)) return *found;
  if (found) tdelete(&key, &kernels, by_handle_and_context);
  return new_kernel(key);
}

static void log_sides(FILE *line, const char *name, const unsigned sides[3]) {
  fprintf(line, "\"%s\":[%u,%u,%u],", name, sides[0], sides[1], sides[2]);
}

static void log_launch(const Launch *launch, bool is_rest) {
  const Kernel *kernel = launch->kernel;
  FILE *line = log_begin();
  if (!line) return;
  fprintf(line, "{\"id\":%d,\"slot\":%d,\"launch\":{", kernel->id, launch->slot);
  log_sides(line, "grid", launch->shape.grid);
  log_sides(line, "block", launch->shape.block);
  log_sides(line, "cluster", launch->shape.cluster);
  fprintf(line,
          "\"dynamic_smem\":%u,\"max_dynamic_smem\":%d,\"carveout\":%d,\"cooperative\":%s,\"non_portable_cluster\":%s,"
          "\"varies\":%s}}",
          launch->shape.smem, function_attribute(kernel, FUNC_MAX_DYNAMIC_SMEM),
          function_attribute(kernel, FUNC_CARVEOUT), launch->shape.is_cooperative ? "true" : "false",
          function_attribute(kernel, FUNC_NON_PORTABLE_CLUSTER) ? "true" : "false", is_rest ? "true" : "false");
  log_end(line);
}

static Launch *new_launch(Launch described, const Call *call) {
  Kernel *kernel = described.kernel;
  Launch *launch = store_allocate(sizeof *launch);
  if (!launch) capture_stop("it reached --max-memory");
  described.counts = launch ? store_counts(&described.slot) : NULL;
  if (!described.counts) {
    store_release(launch, sizeof *launch);
    return NULL;
  }
  *launch = described;
  if (++kernel->shapes > MOST_SHAPES) {
    kernel->rest = launch;
    launch->needs_no_snapshot = true;
  } else {
    tsearch(launch, &launches, by_kernel_and_shape);
  }
  log_launch(launch, kernel->rest == launch);
  if (kernel->image && kernel->image->file[0]) snapshot_take(launch, call, ARGUMENTS_ONLY);
  return launch;
}

Launch *launch_of(const Call *call) {
  // In its usual mode, the driver ends a capture on another thread for some harmless calls.
  int mode = CAPTURE_RELAXED;
  if (stream_captures) driver.cuThreadExchangeStreamCaptureMode(&mode);
  Launch key = {.kernel = kernel_of(call->handle), .shape = call->shape};
  Launch *launch = NULL;
  if (key.kernel) {
    Launch **found = tfind(&key, &launches, by_kernel_and_shape);
    launch = found ? *found : key.kernel->rest ? key.kernel->rest : new_launch(key, call);
  }
  if (stream_captures) driver.cuThreadExchangeStreamCaptureMode(&mode);
  return launch;
}

static double threads_of(const Shape *shape) {
  double threads = 1;
  for (int axis = 0; axis < 3; axis++) threads *= (double)shape->grid[axis] * shape->block[axis];
  return threads;
}

// Which launches matter shows only later, and a call may be the last. So a kernel's first launch is kept while there
// is room to spare, and so is a much larger one. After that a launch must have proved costly.
static Depth depth_for(const Launch *launch) {
  enum { MUCH_LARGER = 4, MUCH_COSTLIER = 2 };
  const Kernel *kernel = launch->kernel;
  const Launch *kept = kernel->kept;
  if (!kernel->is_wanted || !kernel->image->file[0] || launch->needs_no_snapshot ||
      kernel->snapshots == MOST_SNAPSHOTS) {
    return ARGUMENTS_ONLY;
  }
  if (launch->counts->calls == 1) {
    return !kept || threads_of(&launch->shape) >= MUCH_LARGER * threads_of(&kept->shape) ? IF_ROOM_TO_SPARE
                                                                                         : ARGUMENTS_ONLY;
  }
  bool is_costly =
      launch->spent_us > costly_share * spent_us && (!kept || launch->spent_us > MUCH_COSTLIER * kept->spent_us);
  return is_costly ? IF_ROOM : ARGUMENTS_ONLY;
}

static void consider_snapshot(Launch *launch, const Call *call) {
  Depth depth = depth_for(launch);
  if (depth == ARGUMENTS_ONLY) return;
  Outcome outcome = snapshot_take(launch, call, depth);
  launch->needs_no_snapshot = outcome != NO_ROOM || depth == IF_ROOM;
  if (outcome == KEPT) {
    launch->kernel->kept = launch;
    launch->kernel->snapshots++;
  }
}

Launch *launch_count(const Call *call) {
  int is_capturing = 0;
  // Such a call runs nothing. It is counted when its graph is launched.
  if (stream_captures && (driver.cuStreamIsCapturing(call->stream, &is_capturing) || is_capturing)) return NULL;
  Launch *launch = launch_of(call);
  if (!launch) return NULL;
  uint64_t calls = ++launch->counts->calls;
  launch->spent_us += launch->latest_us;
  spent_us += launch->latest_us;
  if (stream_captures || calls < launch->next_timed) return NULL;
  launch->next_timed = calls + calls / SAMPLING + 1;
  consider_snapshot(launch, call);
  return launch;
}

void launch_refused(const Call *call) {
  Launch *launch = launch_of(call);
  if (!launch) return;
  launch->counts->refused++;
  // The program may try again with another shape.
  if (launch->kernel->kept == launch && launch->counts->refused == launch->counts->calls) launch->kernel->kept = NULL;
}
