#include <search.h>
#include <string.h>

#include "capture.h"

// Member is one kernel node of a graph.
typedef struct Member {
  struct Member *next;
  Counts *counts;
} Member;

typedef struct {
  Handle executable;
  Member *members;
} Graph;

static void *graphs;

static int by_executable(const void *a, const void *b) { return memcmp(a, b, sizeof(Handle)); }

static void add_kernel(Graph *graph, Handle node) {
  KernelNode described = {0};
  if (driver.cuGraphKernelNodeGetParams_v2(node, &described)) return;
  Call call = {.handle = described.kernel ? described.kernel : described.function,
               .params = described.params,
               .extra = described.extra};
  memcpy(call.shape.grid, described.grid, sizeof described.grid);
  memcpy(call.shape.block, described.block, sizeof described.block);
  call.shape.smem = described.smem;
  LaunchAttribute cluster = {0}, cooperative = {0};
  driver.cuGraphKernelNodeGetAttribute(node, LAUNCH_CLUSTER, cluster.value);
  driver.cuGraphKernelNodeGetAttribute(node, LAUNCH_COOPERATIVE, cooperative.value);
  memcpy(call.shape.cluster, cluster.value, sizeof call.shape.cluster);
  call.shape.is_cooperative = cooperative.value[0] != 0;
  const Launch *launch = launch_of(&call);
  Member *member = launch ? store_allocate(sizeof *member) : NULL;
  if (!member) return;
  *member = (Member){graph->members, launch->counts};
  graph->members = member;
}

static void add_nodes(Graph *graph, Handle source) {
  size_t count = 0;
  if (driver.cuGraphGetNodes(source, NULL, &count) || count == 0) return;
  size_t bytes = count * sizeof(Handle);
  Handle *nodes = store_allocate(bytes);
  if (!nodes || driver.cuGraphGetNodes(source, nodes, &count)) count = 0;
  for (size_t i = 0; i < count; i++) {
    int type = -1;
    Handle child = NULL;
    driver.cuGraphNodeGetType(nodes[i], &type);
    if (type == NODE_KERNEL) add_kernel(graph, nodes[i]);
    if (type == NODE_GRAPH && !driver.cuGraphChildGraphNodeGetGraph(nodes[i], &child)) add_nodes(graph, child);
  }
  store_release(nodes, bytes);
}

static Graph *find_graph(Handle executable) {
  Graph **found = tfind(&executable, &graphs, by_executable);
  return found ? *found : NULL;
}

void graph_instantiated(Handle executable, Handle source) {
  // The driver reuses the handle of a graph that was destroyed.
  Graph *graph = find_graph(executable);
  if (!graph && (graph = store_allocate(sizeof *graph))) {
    graph->executable = executable;
    tsearch(graph, &graphs, by_executable);
  }
  if (!graph) return;
  while (graph->members) {
    Member *old = graph->members;
    graph->members = old->next;
    store_release(old, sizeof *old);
  }
  add_nodes(graph, source);
}

void graph_launched(Handle executable) {
  const Graph *graph = find_graph(executable);
  for (const Member *member = graph ? graph->members : NULL; member; member = member->next)
    member->counts->graph_calls++;
}
