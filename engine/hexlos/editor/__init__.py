"""`hexlos edit`: the viewer with brushes, on a map that is not built, and Save."""
