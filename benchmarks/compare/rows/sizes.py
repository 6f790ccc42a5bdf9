"""Element counts: one that fits L2, one far beyond L3, and an odd one between."""

SMALL, ODD, LARGE = 1 << 16, 1_000_003, 1 << 24
