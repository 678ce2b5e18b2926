#include <stdlib.h>
#include <time.h>

#include "capture.h"

enum { MOST_TIMERS = 4096 };

// The timers that are out, in a ring, the oldest first.
static Timer timers[MOST_TIMERS];
static unsigned oldest, count;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

bool wait_for(int (*query)(Handle), Handle handle, double seconds) {
  const struct timespec pause = {.tv_nsec = 100000};
  double end = now() + seconds;
  int result = query(handle);
  while (result == NOT_READY && now() < end) {
    nanosleep(&pause, NULL);
    result = query(handle);
  }
  return result == SUCCESS;
}

static void destroy(Timer timer) {
  if (timer.start) driver.cuEventDestroy_v2(timer.start);
  if (timer.end) driver.cuEventDestroy_v2(timer.end);
}

static void read_oldest(void) {
  Timer timer = timers[oldest];
  oldest = (oldest + 1) % MOST_TIMERS;
  count--;
  float ms = 0;
  if (driver.cuEventElapsedTime(&ms, timer.start, timer.end) == SUCCESS) {
    Counts *counts = timer.launch->counts;
    const double least_us = 1;
    double us = 1e3 * ms - timer.waited_us;
    timer.launch->latest_us = us > least_us ? us : least_us;
    if (counts->timed) {
      counts->later_us += (double)timer.calls * timer.launch->latest_us;
      counts->timed += timer.calls;
    } else {
      counts->first_us = timer.launch->latest_us;
      counts->timed = 1;
    }
  }
  destroy(timer);
}

void timers_read(void) {
  while (count && !stream_captures && driver.cuEventQuery(timers[oldest].end) != NOT_READY) read_oldest();
}

void timers_finish(void) {
  const double patience = 2;
  double end = now() + patience;
  while (count && !stream_captures) {
    wait_for(driver.cuEventQuery, timers[oldest].end, end - now());
    read_oldest();
  }
  // During a capture the events may not be asked about, and their context may be gone afterwards.
  count = 0;
}

static void finish_at_exit(void) {
  if (!capture_enter()) return;
  timers_finish();
  capture_leave();
}

Timer timer_start(Launch *launch, Handle stream) {
  // Registered after the runtime's own handler, it runs before that.
  static bool is_registered;
  if (!is_registered) is_registered = atexit(finish_at_exit) == 0;
  timers_read();
  // A call that blocks returns only after its kernel, which is no waiting of the GPU's.
  const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
  bool is_idle = (!blocking || *blocking != '1') && driver.cuStreamQuery(stream) == SUCCESS;
  Timer timer = {.launch = launch, .calls = launch->counts->calls - launch->last_timed};
  launch->last_timed = launch->counts->calls;
  if (count < MOST_TIMERS && !driver.cuEventCreate(&timer.start, 0) && !driver.cuEventCreate(&timer.end, 0) &&
      !driver.cuEventRecord(timer.start, stream)) {
    timer.idle_since = is_idle ? now() : 0;
    return timer;
  }
  destroy(timer);
  return (Timer){0};
}

void timer_stop(Timer timer, Handle stream, bool was_launched) {
  if (timer.idle_since > 0) timer.waited_us = 1e6 * (now() - timer.idle_since);
  bool is_timed = was_launched && !stream_captures && driver.cuEventRecord(timer.end, stream) == SUCCESS;
  if (!capture_enter()) return;
  if (is_timed && count < MOST_TIMERS) {
    timers[(oldest + count++) % MOST_TIMERS] = timer;
  } else {
    destroy(timer);
  }
  capture_leave();
}
