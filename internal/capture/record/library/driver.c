#include "driver.h"

#include <dlfcn.h>

struct Driver driver;

SymbolFinder *system_dlsym(void) {
  // dlsym has one of these versions, by the processor and the age of glibc.
  static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.17", "GLIBC_2.2.5"};
  static SymbolFinder *_Atomic found;
  for (size_t i = 0; !found && i < sizeof versions / sizeof *versions; i++) {
    found = (SymbolFinder *)dlvsym(RTLD_NEXT, "dlsym", versions[i]);
  }
  return found;
}

void *driver_symbol(const char *name, bool may_load) {
  static void *_Atomic library;
  if (!library) library = dlopen("libcuda.so.1", RTLD_LAZY | (may_load ? 0 : RTLD_NOLOAD));
  return library ? system_dlsym()(library, name) : NULL;
}

// Threads that come here at once all store the same values.
bool driver_load(void) {
  static _Atomic enum { UNKNOWN, WHOLE, LACKING } state;
  if (state == UNKNOWN && driver_symbol("cuInit", true)) {
    bool is_whole = true;
#define LOAD(name, ...)                                            \
  driver.name = (int (*)(__VA_ARGS__))driver_symbol(#name, false); \
  is_whole = is_whole && driver.name;
    DRIVER_FUNCTIONS(LOAD)
    state = is_whole ? WHOLE : LACKING;
  }
  return state == WHOLE;
}
