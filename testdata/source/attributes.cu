// The driver reads only the first numAttrs attributes of a launch. No grid here is a multiple of its cluster.

void counted(int n, int count) {
  cudaLaunchAttribute attributes[2];
  attributes[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim.x = 2, attributes[1].val.clusterDim.y = 1, attributes[1].val.clusterDim.z = 1;
  cudaLaunchConfig_t config = {};
  config.gridDim = 133, config.blockDim = 256;
  cudaLaunchKernelEx(&config, fill);  // want <<<133, 256>>> ok
  config.attrs = attributes;
  cudaLaunchKernelEx(&config, fill);  // want <<<133, 256>>> ok
  config.numAttrs = 1;
  cudaLaunchKernelEx(&config, fill);  // want <<<133, 256>>> ok
  config.numAttrs = 2;
  cudaLaunchKernelEx(&config, fill);  // want <<<133, 256>>> refused cluster-grid cluster-support
  config.numAttrs = n % 2 == 0 ? 2 : 1;
  cudaLaunchKernelEx(&config, fill);  // want <<<133, 256>>> unknown not-followed
  config.numAttrs = count;
  cudaLaunchKernelEx(&config, fill);  // want <<<133, 256>>> unknown not-followed
  config.attrs = attributes + 1, config.numAttrs = 1;
  cudaLaunchKernelEx(&config, fill);  // want <<<133, 256>>> refused cluster-grid cluster-support
  attributes[1].id = cudaLaunchAttributeIgnore;
  cudaLaunchKernelEx(&config, fill);  // want <<<133, 256>>> ok
}

void appended() {
  cudaLaunchAttribute attributes[4] = {}, other;
  int count = 0;
  attributes[count].id = cudaLaunchAttributeClusterDimension;
  attributes[count++].val.clusterDim = {2, 1, 1};
  other.id = cudaLaunchAttributePriority;
  cudaLaunchConfig_t config = {133, 256, 0, 0, &other, 1};
  cudaLaunchKernelEx(&config, fill);  // want <<<133, 256>>> ok
  config.attrs = attributes, config.numAttrs = count;
  cudaLaunchKernelEx(&config, fill);  // want <<<133, 256>>> refused cluster-grid cluster-support
}

void ofTheDriver(void **arguments) {
  CUlaunchAttribute attribute;
  attribute.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
  attribute.value.clusterDim.x = 2, attribute.value.clusterDim.y = 1, attribute.value.clusterDim.z = 1;
  CUlaunchConfig config = {133, 1, 1, 256, 1, 1, 0, 0, &attribute, 0};
  cuLaunchKernelEx(&config, loaded, arguments, 0);  // want <<<133, 256>>> ok
  config.numAttrs = 1;
  cuLaunchKernelEx(&config, loaded, arguments, 0);  // want <<<133, 256>>> refused cluster-grid cluster-support
}

void together(bool isTogether) {
  cudaLaunchAttribute attribute = {.id = cudaLaunchAttributeCooperative, .val = {.cooperative = 1}};
  cudaLaunchConfig_t config = {100000, 256, 0, 0, &attribute, 0};
  cudaLaunchKernelEx(&config, fill);  // want <<<100000, 256>>> ok
  config.numAttrs = 1;
  cudaLaunchKernelEx(&config, fill);  // want <<<100000, 256>>> unknown cooperative-size
  attribute.val.cooperative = isTogether;
  cudaLaunchKernelEx(&config, fill);  // want <<<100000, 256>>> unknown not-followed
}
