# The kernel launches of this project. `gpucfg check` proves each one legal for
# every size and GPU below. Keys are the flags' names; see `gpucfg check --help`.
version: 1

gpu: [t4, a100, rtx-4090]

# The launches in the source code, found with nothing typed; see `gpucfg scan --help`.
scan:
  paths: [.]
  # exclude: [third_party]
  # enable: [index-overflow, empty-grid]
  # baseline: gpucfg-baseline.json
  # Give each input the range that it must work for. That holds wherever it has this name.
  # vars:
  #   NAME: 1..LARGEST

# A launch that a scan cannot follow is described under `launches`; see docs/launch-file.md.
