"""Pattern files and the memory file, as arrays and headers."""
