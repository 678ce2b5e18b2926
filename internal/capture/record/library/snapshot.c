#include <string.h>

#include "capture.h"

enum { MOST_PARAMS = 1024, MOST_REGIONS = 256, CHUNK_BYTES = 4 << 20 };

// Region is an allocation that an argument points into, or a variable of the module.
typedef struct {
  Address start;
  size_t bytes;
  const char *variable;
  char file[NAME_BYTES];
} Region;

typedef struct {
  size_t offset, bytes;
  const unsigned char *value;
} Param;

typedef struct {
  Param params[MOST_PARAMS];
  Region regions[MOST_REGIONS];
  // These are where the pointers among the arguments point, up to the end of their allocations, and the variables.
  Region targets[MOST_REGIONS];
  size_t param_count, region_count, target_count;
  // lack says why the data was not kept, as a code that package capture knows.
  const char *lack;
} Snapshot;

// Finds the block of bytes that a call may pass in place of a pointer to each parameter.
static const unsigned char *packed_params(const Call *call, size_t *bytes) {
  const unsigned char *packed = NULL;
  for (void **item = call->extra; item && (uintptr_t)item[0] != EXTRA_END; item += 2) {
    if ((uintptr_t)item[0] == EXTRA_BUFFER) packed = item[1];
    if ((uintptr_t)item[0] == EXTRA_SIZE) *bytes = *(size_t *)item[1];
  }
  return packed;
}

static bool find_params(Snapshot *snapshot, Handle function, const Call *call) {
  size_t packed_bytes = 0;
  const unsigned char *packed = packed_params(call, &packed_bytes);
  for (Param param; !driver.cuFuncGetParamInfo(function, snapshot->param_count, &param.offset, &param.bytes);) {
    bool is_packed = packed && param.offset + param.bytes <= packed_bytes;
    param.value = call->params ? call->params[snapshot->param_count] : is_packed ? packed + param.offset : NULL;
    if (!param.value || snapshot->param_count == MOST_PARAMS) return false;
    snapshot->params[snapshot->param_count++] = param;
  }
  return true;
}

static void add_region(Snapshot *snapshot, Region region, Address target) {
  if (snapshot->target_count == MOST_REGIONS) {
    snapshot->lack = "many-buffers";
    return;
  }
  snapshot->targets[snapshot->target_count++] =
      (Region){.start = target, .bytes = region.start + region.bytes - target};
  for (size_t i = 0; i < snapshot->region_count; i++) {
    if (snapshot->regions[i].start == region.start) return;
  }
  snapshot->regions[snapshot->region_count++] = region;
  unsigned type = 0;
  driver.cuPointerGetAttribute(&type, POINTER_MEMORY_TYPE, region.start);
  if (type == MEMORY_HOST) snapshot->lack = "host-memory";
}

// The driver is asked only about words in the range of a process's addresses.
static bool find_allocation(Region *region, Address address) {
  return address >> 32 && !(address >> 48) && !driver.cuMemGetAddressRange_v2(&region->start, &region->bytes, address);
}

static void find_buffers(Snapshot *snapshot) {
  for (const Param *param = snapshot->params; param < snapshot->params + snapshot->param_count; param++) {
    for (size_t at = -param->offset % sizeof(Address); at + sizeof(Address) <= param->bytes; at += sizeof(Address)) {
      Region region = {0};
      Address address;
      memcpy(&address, param->value + at, sizeof address);
      if (find_allocation(&region, address)) add_region(snapshot, region, address);
    }
  }
}

static void find_variables(Snapshot *snapshot, const Kernel *kernel) {
  Handle module = NULL;
  if (driver.cuFuncGetModule(&module, kernel->function)) return;
  for (const Variable *variable = kernel->image->variables; variable; variable = variable->next) {
    Region region = {.variable = variable->name};
    if (!driver.cuModuleGetGlobal_v2(&region.start, &region.bytes, module, variable->name)) {
      add_region(snapshot, region, region.start);
    }
  }
}

static bool download(void *into, Address from, size_t bytes, Handle stream) {
  return !driver.cuMemcpyDtoHAsync_v2(into, from, bytes, stream) && !driver.cuStreamSynchronize(stream);
}

// A table of pointers, or an array of structs with some, shows them near its start.
static bool holds_pointers(const Region *target, Handle stream) {
  static Address words[512];
  size_t bytes = target->bytes < sizeof words ? target->bytes : sizeof words;
  size_t count = download(words, target->start, bytes, stream) ? bytes / sizeof *words : 0;
  Region region;
  for (size_t i = 0; i < count; i++) {
    if (find_allocation(&region, words[i])) return true;
  }
  return false;
}

// Returns why the region was not saved, or NULL.
static const char *save_region(Region *region, Handle stream, unsigned char *chunk) {
  FILE *file = store_create(region->file, "data", "bin");
  if (!file) return "disk";
  const char *lack = NULL;
  for (size_t done = 0; done < region->bytes && !lack; done += CHUNK_BYTES) {
    size_t bytes = region->bytes - done < CHUNK_BYTES ? region->bytes - done : CHUNK_BYTES;
    if (!download(chunk, region->start + done, bytes, stream)) {
      lack = "unreadable";
    } else if (fwrite(chunk, 1, bytes, file) != bytes) {
      lack = "disk";
    }
  }
  return fclose(file) && !lack ? "disk" : lack;
}

// Earlier work may be waiting for something that the program does only after this launch. So the wait has an end,
// and once that was reached, it is a short one.
static bool drain(Handle stream) {
  static double patience = 10;
  if (wait_for(driver.cuStreamQuery, stream, patience)) return true;
  patience = 0.01;
  return false;
}

static const char *save_regions(Snapshot *snapshot, Handle stream) {
  if (!drain(stream)) return "busy";
  for (size_t i = 0; i < snapshot->target_count; i++) {
    if (holds_pointers(&snapshot->targets[i], stream)) return "pointers";
  }
  unsigned char *chunk = store_allocate(CHUNK_BYTES);
  const char *lack = chunk ? NULL : "memory";
  for (size_t i = 0; i < snapshot->region_count && !lack; i++) lack = save_region(&snapshot->regions[i], stream, chunk);
  store_release(chunk, CHUNK_BYTES);
  return lack;
}

static const char *save_within_cap(Snapshot *snapshot, Handle stream, Depth depth) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < snapshot->region_count; i++) bytes += snapshot->regions[i].bytes;
  if (!store_claim(bytes, depth == IF_ROOM)) return "disk";
  const char *lack = save_regions(snapshot, stream);
  if (!lack) return NULL;
  for (size_t i = 0; i < snapshot->region_count; i++) {
    if (snapshot->regions[i].file[0]) store_remove(snapshot->regions[i].file);
  }
  store_refund(bytes);
  return lack;
}

static void log_snapshot(const Snapshot *snapshot, int slot) {
  FILE *line = log_begin();
  if (!line) return;
  fprintf(line, "{\"slot\":%d,\"call\":{\"lack\":\"%s\",\"params\":[", slot, snapshot->lack ? snapshot->lack : "");
  for (size_t i = 0; i < snapshot->param_count; i++) {
    const Param *param = &snapshot->params[i];
    fprintf(line, "%s{\"offset\":%zu,\"hex\":\"", i ? "," : "", param->offset);
    for (size_t at = 0; at < param->bytes; at++) fprintf(line, "%02x", param->value[at]);
    fputs("\"}", line);
  }
  fputs("],\"regions\":[", line);
  for (size_t i = 0; i < snapshot->region_count; i++) {
    const Region *region = &snapshot->regions[i];
    fprintf(line, "%s{\"address\":%llu,\"bytes\":%zu,\"file\":\"%s\",\"variable\":", i ? "," : "",
            (unsigned long long)region->start, region->bytes, snapshot->lack ? "" : region->file);
    log_string(line, region->variable ? region->variable : "");
    fputs("}", line);
  }
  fputs("]}}", line);
  log_end(line);
}

Outcome snapshot_take(const Launch *launch, const Call *call, Depth depth) {
  // It is too large for the stack of a program's thread, and the lock guards it.
  static Snapshot snapshot;
  snapshot.param_count = snapshot.region_count = snapshot.target_count = 0;
  snapshot.lack = NULL;
  if (!find_params(&snapshot, launch->kernel->function, call)) return NOT_KEPT;
  find_buffers(&snapshot);
  if (depth != ARGUMENTS_ONLY) find_variables(&snapshot, launch->kernel);
  if (!snapshot.lack)
    snapshot.lack = depth == ARGUMENTS_ONLY ? "not-chosen" : save_within_cap(&snapshot, call->stream, depth);
  log_snapshot(&snapshot, launch->slot);
  return !snapshot.lack ? KEPT : strcmp(snapshot.lack, "disk") == 0 ? NO_ROOM : NOT_KEPT;
}
