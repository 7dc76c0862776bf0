"""The compiled heart: arrays in, blocks out. docs/kernel.md explains the method."""
