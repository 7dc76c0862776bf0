"""The formats of `export`. Each function plans one file, so its size is known beforehand."""
