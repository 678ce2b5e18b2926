// usage: fake_program PTX SCENARIO. It uses fake_driver.c in one of many ways, and prints its first element.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef void *Handle;
typedef int Launcher(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void **,
                     void **);
typedef int Finder(const char *, void **, int, uint64_t, int *);

Launcher cuLaunchKernel;
int cuModuleLoadData(Handle *, const void *), cuModuleGetFunction(Handle *, Handle, const char *);
int cuModuleGetGlobal_v2(float **, size_t *, Handle, const char *), cuMemAlloc_v2(float **, size_t);
int cuStreamBeginCapture_v2(Handle, int), cuStreamEndCapture(Handle, Handle *), cuDevicePrimaryCtxReset_v2(int),
    cuCtxSynchronize(void);
int cuGraphInstantiateWithFlags(Handle *, Handle, unsigned long long), cuGraphLaunch(Handle, Handle);

static const char *scenario;
static Launcher *launcher = cuLaunchKernel;
static Handle module, function;
static float *buffer;
static int length = 4096;

static int is(const char *name) { return strcmp(scenario, name) == 0; }

static void launch(unsigned block, unsigned more_blocks, int calls) {
  for (int call = 0; call < calls; call++) {
    launcher(function, ((unsigned)length + block - 1) / block + more_blocks, 1, 1, block, 1, 1, 0, NULL,
             (void *[]){&buffer, &length}, NULL);
  }
}

static void *launch_some(void *) { return launch(32, 0, 250), NULL; }

// The text is overwritten at once, as a program may do.
static void load(const char *path) {
  static char text[1 << 20];
  FILE *file = fopen(path, "r");
  if (!file || !fread(text, 1, sizeof text - 1, file) || fclose(file)) exit(EXIT_FAILURE);
  cuModuleLoadData(&module, text);
  memset(text, 0, sizeof text);
  cuModuleGetFunction(&function, module, "sturdy");
}

static void find_launcher(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  Finder *find = (Finder *)dlsym(driver, "cuGetProcAddress_v2");
  int (*future)(void) = NULL;
  find("cuLaunchKernel", (void **)&future, 99000, 0, NULL);
  // Whoever asks for the next dlsym from here must get the first library's.
  if (future() != 42 || dlsym(RTLD_NEXT, "dlsym") != dlsym(RTLD_DEFAULT, "dlsym") || dlsym(driver, "cuLaunchKernelEx"))
    abort();
  if (is("dlsym")) launcher = (Launcher *)dlsym(driver, "cuLaunchKernel");
  if (is("lookup")) find("cuLaunchKernel", (void **)&launcher, 12000, 0, NULL);
}

static void launch_in_threads(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, launch_some, NULL);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}

static void *launch_once_cancelled(void *) { return pthread_cancel(pthread_self()), launch(32, 0, 1), NULL; }

static void cancel_a_launch(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, launch_once_cancelled, NULL);
  pthread_join(thread, NULL);
}

static void launch_in_graph(void) {
  Handle graph, executable;
  cuStreamBeginCapture_v2(NULL, 0);
  launch(64, 0, 1);
  cuStreamEndCapture(NULL, &graph);
  cuGraphInstantiateWithFlags(&executable, graph, 0);
  for (int i = 0; i < 5; i++) cuGraphLaunch(executable, NULL);
}

int main(int count, char **args) {
  if (count != 3) return EXIT_FAILURE;
  scenario = args[2];
  find_launcher();
  load(args[1]);
  cuMemAlloc_v2(&buffer, (size_t)(length + 2048) * sizeof *buffer);
  buffer += 2048;
  buffer[0] = is("slow_start") ? -100 : 7;
  if (is("pointers")) ((float **)buffer)[1] = buffer;
  float *table;
  size_t table_bytes;
  if (is("variable")) cuModuleGetGlobal_v2(&table, &table_bytes, module, "table");
  if (is("million")) length = 1;
  if (is("graph")) launch_in_graph();
  if (is("threads")) launch_in_threads();
  for (unsigned more = 1; is("shapes") && more <= 1000; more++) launch(32, more, 1);
  if (is("refused")) launch(2048, 0, 1);
  if (is("cancelled")) cancel_a_launch();
  launch(32, 0, is("million") ? 1000000 : is("slow_start") ? 10000 : is("once") ? 1 : 20);
  if (is("once")) cuCtxSynchronize();
  if (is("reset")) cuDevicePrimaryCtxReset_v2(0);
  if (is("child") && fork() == 0) execl(args[0], args[0], args[1], "plain", NULL);
  wait(NULL);
  printf("%g\n", buffer[0]);
  if ((is("killed") || is("once")) && fflush(stdout) == 0) raise(SIGKILL);
  return EXIT_SUCCESS;
}
