"""Running pure functions on devices: shape buckets, the pmapped call, the mesh and the compile cache."""
