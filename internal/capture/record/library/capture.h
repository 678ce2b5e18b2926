// A preloaded library that records a program's kernel launches in the folder that GPUCFG_CAPTURE names.
//
// The hooks call the driver whatever happens here. Unless it says otherwise, all below is called between capture_enter
// and capture_leave.
#ifndef GPUCFG_CAPTURE_H
#define GPUCFG_CAPTURE_H

#include <stdio.h>

#include "driver.h"

// store.c: the lock, the caps and the files.

// Takes the one lock. It is false if nothing is to be recorded, and then there is nothing to leave.
bool capture_enter(void);
void capture_leave(void);
// Ends the recording in this process, and logs why.
void capture_stop(const char *why);

// Returns zeroed memory that is kept, or NULL past the cap.
void *store_allocate(size_t bytes);
void store_release(void *memory, size_t bytes);
// Claims room on the disk. Some is kept back for the launches that prove costly.
bool store_claim(uint64_t bytes, bool is_costly);
void store_refund(uint64_t bytes);

enum { NAME_BYTES = 64 };
// Creates a file in a subfolder of the capture, and gives its name from there. It is NULL if that fails.
FILE *store_create(char name[NAME_BYTES], const char *subfolder, const char *extension);
void store_remove(const char *name);

// Returns a stream for one line of JSON, which log_end appends to the log. It is NULL if that fails.
FILE *log_begin(void);
void log_end(FILE *line);
void log_string(FILE *line, const char *text);

// Counts are in a mapped file, so that they outlast a program that is killed.
typedef struct {
  uint64_t calls, graph_calls, refused, timed;
  // later_us is the time of the calls after the first, as far as samples stand for them. timed counts those, and the
  // first.
  double first_us, later_us;
} Counts;

// Returns new counts and their place in the file, or NULL if it is full.
Counts *store_counts(int *slot);

// images.c: the code that was loaded.

typedef struct Variable {
  struct Variable *next;
  char name[];
} Variable;

typedef struct {
  // code is NULL if it was not kept, or is unloaded.
  const char *code;
  size_t bytes;
  bool is_copy, is_library, is_unloaded;
  // owner is the file that holds or loaded it, and file where it was saved.
  char owner[NAME_BYTES], file[NAME_BYTES];
  // These are the variables that the program has looked up.
  Variable *variables;
} Image;

// These two enter by themselves, after they have asked the loader who owns the code.
void image_loaded(Handle handle, const void *code, const void *caller);
void image_loaded_from_file(Handle handle, const char *path, const void *caller);
void image_unloaded(Handle handle);
// Notes that a module, a kernel or a function has the code of another handle.
void image_shared(Handle handle, Handle parent);
void image_has_variable(Handle handle, const char *name);
Image *image_of(Handle handle);
// Writes the code to the capture, unless that was done.
void image_save(Image *image);

// launches.c: each distinct launch.

typedef struct {
  unsigned grid[3], block[3], cluster[3], smem, is_cooperative;
} Shape;

// Call is one launch as the program asks for it.
typedef struct {
  Handle handle, stream;
  Shape shape;
  void **params, **extra;
} Call;

typedef struct {
  Handle handle;
  unsigned long long context;
  Handle function;
  Image *image;
  int id, shapes, snapshots;
  // is_wanted says that its data is worth keeping.
  bool is_wanted;
  // kept is the launch whose data was kept last, and rest counts those that have no place of their own.
  struct Launch *kept, *rest;
} Kernel;

typedef struct Launch {
  Kernel *kernel;
  Shape shape;
  Counts *counts;
  int slot;
  uint64_t last_timed, next_timed;
  // spent_us is a rough total, from the latest time.
  double latest_us, spent_us;
  bool needs_no_snapshot;
} Launch;

// Returns the launch that a call is one of, or NULL.
Launch *launch_of(const Call *call);
// Counts a call that is about to be made. It returns the launch if the call is to be timed.
Launch *launch_count(const Call *call);
// Notes that the driver would not make a call.
void launch_refused(const Call *call);
// The number of streams that are being captured into graphs.
extern _Atomic int stream_captures;

// snapshot.c: the arguments of a call, and the memory that they reach.

typedef enum { ARGUMENTS_ONLY, IF_ROOM_TO_SPARE, IF_ROOM } Depth;

typedef enum { KEPT, NO_ROOM, NOT_KEPT } Outcome;

// Logs a call, and says what became of its data.
Outcome snapshot_take(const Launch *launch, const Call *call, Depth depth);

// timing.c: events around some calls.

typedef struct {
  Launch *launch;
  Handle start, end;
  // An idle GPU waits while the call is submitted. idle_since is when that began, or 0, and waited_us how long it took.
  double idle_since, waited_us;
  // calls is how many it stands for: those since the last that was timed.
  uint64_t calls;
} Timer;

// Gives a timer with no launch if it cannot be started.
Timer timer_start(Launch *launch, Handle stream);
// It enters by itself, and only after it has stopped the clock, since another thread may hold the lock for long.
void timer_stop(Timer timer, Handle stream, bool was_launched);
// These read the timers that have ended, or wait a little for all, and destroy their events.
void timers_read(void);
void timers_finish(void);
// Polls until an event or a stream is done. It is false after some time, or on an error.
bool wait_for(int (*query)(Handle), Handle handle, double seconds);

// graphs.c: the launches in graphs.

void graph_instantiated(Handle executable, Handle graph);
void graph_launched(Handle executable);

#endif
