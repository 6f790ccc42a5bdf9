"""Times isokern beside NumPy, PyTorch, MLX, oneDNN and OpenBLAS. See docs/performance.md."""
